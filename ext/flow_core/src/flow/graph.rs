//! The bodies that an entry point reaches, and which calls lead from one to another.

use std::collections::VecDeque;
use std::sync::Arc;

use super::body::{Body, Call, Link};
use crate::Name;
use crate::infer::Routine;

/// Nodes in one flow. Real apps reach a few thousand.
pub(super) const MOST_NODES: usize = 20_000;

/// A position in `Graph::nodes`.
pub type NodeId = usize;

pub const ENTRY: NodeId = 0;

#[derive(Debug)]
pub struct Node {
    pub routine: Routine,
    pub body: Arc<Body>,
    /// The node of each of the body's links. None past `MOST_NODES`, and past an enqueue that the question does not follow.
    pub edges: Vec<Option<NodeId>>,
    /// Reached with no enqueue on the way.
    pub inline: bool,
    /// What is known of this instance of the routine, in words. Only for a document.
    pub context: Option<Name>,
    /// For a save, the columns that it may change. None where that is not known.
    pub changes: Option<Vec<Name>>,
}

#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub is_cut: bool,
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Node {
    /// Each link that leads to a node.
    pub fn links(&self) -> impl Iterator<Item = (&Link, NodeId)> {
        self.body.links.iter().zip(&self.edges).filter_map(|(link, edge)| Some((link, (*edge)?)))
    }

    /// The nodes that one of its calls can run, the likeliest first.
    pub fn callees(&self, call: &Call) -> impl Iterator<Item = NodeId> + use<'_> {
        self.edges[call.links.clone()].iter().flatten().copied()
    }
}

impl Graph {
    /// Whether the node runs on the same class as the entry.
    pub fn is_own(&self, node: NodeId) -> bool {
        self[node].routine.receiver == self[ENTRY].routine.receiver
    }

    /// The nodes that run before the response, along the links that `follow` lets through.
    pub fn reachable(&self, follow: impl FnMut(NodeId, &Link) -> bool) -> Vec<NodeId> {
        self.reachable_from([ENTRY], follow)
    }

    /// The same from these nodes, which come first.
    pub fn reachable_from(
        &self,
        starts: impl IntoIterator<Item = NodeId>,
        mut follow: impl FnMut(NodeId, &Link) -> bool,
    ) -> Vec<NodeId> {
        let mut seen = vec![false; self.nodes.len()];
        let mut is_new = |node: NodeId| !std::mem::replace(&mut seen[node], true);
        let mut found: Vec<NodeId> = starts.into_iter().filter(|&node| is_new(node)).collect();
        let mut next = 0;
        while let Some(&from) = found.get(next) {
            for (link, to) in self[from].links() {
                if !link.enqueued && follow(from, link) && is_new(to) {
                    found.push(to);
                }
            }
            next += 1;
        }
        found
    }

    /// The fewest calls on other objects that lead to each node.
    pub(super) fn depths(&self) -> Vec<u32> {
        let (mut depths, mut waiting) = (vec![u32::MAX; self.nodes.len()], VecDeque::from([ENTRY]));
        depths[ENTRY] = 0;
        while let Some(from) = waiting.pop_front() {
            for (link, to) in self[from].links() {
                let depth = depths[from] + u32::from(link.leaves_self);
                if depth < depths[to] {
                    depths[to] = depth;
                    if link.leaves_self { waiting.push_back(to) } else { waiting.push_front(to) }
                }
            }
        }
        depths
    }

    pub fn inline_bodies(&self) -> impl Iterator<Item = &Body> {
        self.nodes.iter().filter(|node| node.inline).map(|node| &*node.body)
    }

    pub(super) fn mark_inline(&mut self) {
        for node in &mut self.nodes {
            node.inline = false;
        }
        for id in self.reachable(|_, _| true) {
            self.nodes[id].inline = true;
        }
    }
}
