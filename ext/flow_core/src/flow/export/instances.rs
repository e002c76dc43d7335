//! Which nodes of a graph are one step of a document: instances of a routine that do the same, however far one looks.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::operations;
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::rails::Cause;

/// For each node, the first that is the same step. An action is shown in its request's step.
pub(super) fn merged(graph: &Graph) -> Vec<NodeId> {
    let all = || 0..graph.nodes.len();
    let mut firsts: Vec<NodeId> = all().collect();
    regroup(all(), &mut firsts, |node, _| graph[node].body.heading.id);
    let mut shared = with_company(all(), &firsts);
    regroup(shared.iter().copied(), &mut firsts, |node, firsts| {
        (firsts[node], operations::fingerprint(&graph[node].body))
    });
    // Two that are written alike still differ if their calls lead to steps that differ.
    loop {
        shared = with_company(shared.iter().copied(), &firsts);
        let callees = |node: NodeId, firsts: &[NodeId]| {
            let mut callees: Vec<_> = graph[node].links().map(|(link, to)| (link.call, firsts[to])).collect();
            callees.sort_unstable();
            callees.dedup();
            (firsts[node], callees)
        };
        if !regroup(shared.iter().copied(), &mut firsts, callees) {
            break;
        }
    }
    if let Some((_, action)) = graph[ENTRY].links().find(|(link, _)| link.cause == Some(Cause::Action))
        && graph[action].body.heading.id == graph[ENTRY].body.heading.id
    {
        let action = firsts[action];
        firsts.iter_mut().filter(|first| **first == action).for_each(|first| *first = ENTRY);
    }
    firsts
}

/// Gives each of the nodes the first that has the same key. False if that changed nothing.
fn regroup<K: Hash + Eq>(
    nodes: impl Iterator<Item = NodeId>,
    firsts: &mut [NodeId],
    key: impl Fn(NodeId, &[NodeId]) -> K,
) -> bool {
    let mut groups = FxHashMap::default();
    let regrouped: Vec<_> = nodes.map(|node| (node, *groups.entry(key(node, firsts)).or_insert(node))).collect();
    let mut has_changed = false;
    for (node, first) in regrouped {
        has_changed |= std::mem::replace(&mut firsts[node], first) != first;
    }
    has_changed
}

/// Those of the nodes that are not alone in their group.
fn with_company(nodes: impl Iterator<Item = NodeId> + Clone, firsts: &[NodeId]) -> Vec<NodeId> {
    let mut is_shared = vec![false; firsts.len()];
    for node in nodes.clone() {
        is_shared[firsts[node]] |= firsts[node] != node;
    }
    nodes.filter(|&node| is_shared[firsts[node]]).collect()
}
