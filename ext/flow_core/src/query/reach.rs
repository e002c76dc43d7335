//! Every route and job that can reach a target, each with its best path.

use std::collections::BTreeSet;

use super::paths::{arrival, hops};
use super::survey::Survey;
use super::target::Target;
use crate::Result;
use crate::document::effects::Timing;
use crate::document::query::{Hop, Position, Reach, Reacher};
use crate::flow::Flows;
use crate::flow::graph::{ENTRY, Graph};
use crate::flow::summary::effects::{Horizon, Place, Search, Site};
use crate::rails::Sql;
use crate::workers::Interrupt;

pub fn reach(flows: &Flows, target: &str, interrupt: &Interrupt) -> Result<Reach> {
    let target = Target::parse(flows, target)?;
    let survey = Survey::of(flows, Horizon::PastEnqueues, interrupt, |flow, horizon| {
        let graph = &flow.graph;
        Sighting { way: best_way(graph, horizon, &target), writes: target.writes(graph), gaps: target.gaps(graph) }
    })?;
    let (mut entries, mut not_followed) = (vec![], BTreeSet::new());
    for (endpoint, Sighting { way, writes, gaps }) in survey.answers {
        not_followed.extend(gaps);
        entries.extend(way.map(|Way { certain, crosses_enqueue, path }| Reacher {
            endpoint,
            certain,
            crosses_enqueue,
            writes: writes.into_iter().map(Sql::name).collect::<BTreeSet<_>>().into_iter().collect(),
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

/// What one flow shows of the target.
struct Sighting {
    way: Option<Way>,
    writes: BTreeSet<Sql>,
    gaps: Vec<Position>,
}

/// A certain way is better than a guess, then one without an enqueue, then a shorter one.
fn best_way(graph: &Graph, horizon: Horizon, target: &Target) -> Option<Way> {
    let matches: Vec<Option<bool>> = graph.nodes.iter().map(|node| target.is_node(node)).collect();
    if let Some(certain) = matches[ENTRY] {
        return Some(Way { certain, crosses_enqueue: false, path: vec![arrival(&graph[ENTRY].body.heading)] });
    }
    if matches.iter().all(Option::is_none) && !graph.nodes.iter().any(|node| target.may_stand_in(node)) {
        return None;
    }
    // The first node that the operation runs and that is the target, and whether it is sure to be.
    let callee = |place: Place| {
        let call = place.op.as_call()?;
        graph[place.node].callees(call).find_map(|node| Some((node, matches[node]? && call.is_certain())))
    };
    let search = Search::of(graph, horizon, &|place| callee(place).is_some() || target.is_op(graph, place));
    let way = |site: Site| {
        let (mut path, callee) = (hops(graph, &search.path(&site)), callee(site.place));
        let crosses_enqueue = site.timing == Timing::Deferred || path.iter().any(|hop| hop.enqueues);
        path.extend(callee.map(|(node, _)| arrival(&graph[node].body.heading)));
        Way { certain: site.certain && callee.is_none_or(|(_, certain)| certain), crosses_enqueue, path }
    };
    search.sites().map(way).min_by_key(|way| (!way.certain, way.crosses_enqueue, way.path.len()))
}
