//! The gems' code that bears on a flow and is not modelled.

use indexmap::{IndexMap, IndexSet};

use crate::document::Unmodelled;
use crate::flow::graph::Graph;
use crate::infer::{Code, World};

/// A macro bears on the flows that run its class's filters or callbacks, and a mixin on those that run any of its code.
pub fn of(world: &World, graph: &Graph) -> Vec<Unmodelled> {
    let inline = || graph.nodes.iter().filter(|node| node.inline);
    let runs_hooks = |code| matches!(code, Code::Request(_) | Code::Sequence(_));
    let classes: IndexSet<_> =
        inline().map(|node| (node.routine.receiver.class(), runs_hooks(node.routine.code))).collect();
    let declared = classes
        .into_iter()
        .flat_map(|(class, with_macros)| world.rails.unmodelled_in(&world.program, class, with_macros));
    let mut first = IndexMap::new();
    for mark in inline().flat_map(|node| node.body.unmodelled.iter().copied()).chain(declared) {
        first.entry(mark.name).or_insert(mark);
    }
    first.into_values().collect()
}
