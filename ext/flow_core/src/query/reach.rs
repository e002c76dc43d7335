//! Every route and job that can reach a target, each with its best path.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::survey::{Survey, hop};
use super::target::Target;
use crate::document::effects::{Effects, Site, Timing};
use crate::document::query::{Hop, Position, Reach, Reacher};
use crate::document::{Document, Operation, Step};
use crate::flow::Flows;
use crate::workers::Interrupt;
use crate::{Name, Result};

pub fn reach(flows: &Flows, target: &str, interrupt: &Interrupt) -> Result<Reach> {
    let target = Target::parse(flows, target)?;
    let survey = Survey::of(flows, interrupt, |flow| Search::of(flow, &target))?;
    let (mut entries, mut not_followed) = (vec![], BTreeSet::new());
    for (endpoint, Search { way, writes, gaps }) in survey.answers {
        not_followed.extend(gaps);
        entries.extend(way.map(|Way { certain, crosses_enqueue, path }| Reacher {
            endpoint,
            certain,
            crosses_enqueue,
            writes: writes.into_iter().collect(),
            path,
        }));
    }
    match target.unknown {
        Some(refusal) if entries.is_empty() => Err(refusal),
        _ => Ok(Reach {
            target: target.name,
            entries,
            not_followed: not_followed.into_iter().collect(),
            diagnostics: survey.diagnostics,
        }),
    }
}

struct Way {
    certain: bool,
    crosses_enqueue: bool,
    path: Vec<Hop>,
}

#[derive(Default)]
struct Search {
    way: Option<Way>,
    writes: BTreeSet<Name>,
    gaps: Vec<Position>,
}

impl Search {
    fn of(flow: &Document, target: &Target) -> Self {
        let (mut search, mut has_operation) = (Self::default(), false);
        let mut steps = FxHashMap::default();
        for step in &flow.steps {
            steps.extend(step.id.zip(target.is_step(step).map(|certain| (step, certain))));
            Operation::walk(&step.operations, &mut |operation| {
                has_operation |= target.is_operation(step, operation);
                search.writes.extend(target.writes(operation));
                search.gaps.extend(target.may_hide_behind(operation).then(|| Position::of(step, operation)));
            });
        }
        if let Some((entry, certain)) = flow.steps.first().and_then(|entry| Some((entry, target.is_step(entry)?))) {
            search.way = Some(Way { certain, crosses_enqueue: false, path: vec![arrival(entry)] });
        } else if has_operation || !steps.is_empty() {
            search.way = best_way(flow, target, &steps);
        }
        search
    }
}

/// A certain way is better than a guess, then one without an enqueue, then a shorter one.
fn best_way(flow: &Document, target: &Target, steps: &FxHashMap<Name, (&Step, bool)>) -> Option<Way> {
    let callee = |operation: &Operation| operation.links().find_map(|id| steps.get(&id).copied());
    let effects = Effects::seeking(flow, &|step, it| callee(it).is_some() || target.is_operation(step, it));
    let way = |site: &Site| {
        let mut path: Vec<_> = effects.calls(site).into_iter().map(hop).collect();
        let callee = callee(site.operation);
        let crosses_enqueue = site.timing == Timing::Deferred || path.iter().any(|hop| hop.enqueues);
        let certain = site.certain && callee.is_none_or(|(_, certain)| certain && site.operation.is_certain());
        path.extend(callee.map(|(step, _)| arrival(step)));
        Way { certain, crosses_enqueue, path }
    };
    effects.sought.iter().map(way).min_by_key(|way| (!way.certain, way.crosses_enqueue, way.path.len()))
}

fn arrival(step: &Step) -> Hop {
    hop((step, &Operation { line: step.line, ..Operation::default() }))
}
