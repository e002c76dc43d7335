//! The filters that have effects. One that comes or goes is the cause of many changes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::behaviour::effects_of;
use super::gates::Gate;
use crate::Name;
use crate::document::query::{Change, EffectName, PlacedChange, Position};
use crate::flow::body::{Call, Op};
use crate::flow::graph::{ENTRY, Graph};
use crate::flow::summary::effects::{Place, call_text};
use crate::query::filters::filters;

pub struct WorkingFilter {
    position: Position,
    effects: FxHashSet<EffectName>,
}

pub type WorkingFilters = IndexMap<Name, WorkingFilter>;

/// Those that are methods, and are not among `gates`.
pub fn of(graph: &Graph, gates: &[Gate]) -> WorkingFilters {
    let mut found = WorkingFilters::new();
    for (op, call, _) in filters(graph, ENTRY) {
        let name = call_text(call);
        if call.method.is_some() && gates.iter().all(|gate| gate.name != name) {
            let position = Place { node: ENTRY, op }.position(graph);
            found.insert(name, WorkingFilter { position, effects: effects_behind(graph, call) });
        }
    }
    found
}

fn effects_behind(graph: &Graph, filter: &Call) -> FxHashSet<EffectName> {
    let mut effects = FxHashSet::default();
    for node in graph.reachable_from(graph[ENTRY].callees(filter), |_, _| true) {
        Op::walk(&graph[node].body.ops, &mut |op| effects.extend(op.as_call().into_iter().flat_map(effects_of)));
    }
    effects
}

/// Each filter that came or went with its effects. Those that another filter has taken over were only moved.
pub fn compare(old: &WorkingFilters, new: &WorkingFilters) -> (Vec<PlacedChange>, FxHashSet<EffectName>) {
    let (mut changes, mut effects) = (vec![], FxHashSet::default());
    for (has, lacks, is_lost) in [(old, new, true), (new, old, false)] {
        let is_elsewhere = |effect: &EffectName| lacks.values().any(|other| other.effects.contains(effect));
        for (&filter, working) in has {
            if !lacks.contains_key(&filter) && !working.effects.iter().all(is_elsewhere) {
                let change = if is_lost { Change::FilterLost { filter } } else { Change::FilterGained { filter } };
                changes.push(change.at(working.position));
                effects.extend(&working.effects);
            }
        }
    }
    (changes, effects)
}
