//! Everything that one entry point can reach, at any depth.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Flows;
use super::body::{Body, Link};
use crate::Name;
use crate::infer::{RequestFacts, Routine, Staged};
use crate::rails::is_rescued_by;

/// Steps in one flow. Real apps reach a few thousand.
pub(super) const MOST_STEPS: usize = 20_000;

pub(super) struct Node {
    routine: Routine,
    pub body: Arc<Body>,
    /// The node of each of the body's links. None past `MOST_STEPS`.
    pub edges: Vec<Option<usize>>,
    /// Reached with no enqueue on the way.
    pub inline: bool,
}

/// Nodes by step id. The first is the entry.
pub(super) struct Graph<'a> {
    flows: &'a Flows,
    /// For routines that run on the request's own controller.
    own_facts: &'a RequestFacts,
    pub nodes: IndexMap<Name, Node, FxBuildHasher>,
    staged: FxHashSet<Staged>,
    pub is_cut: bool,
}

impl<'a> Graph<'a> {
    pub fn new(flows: &'a Flows, own_facts: &'a RequestFacts) -> Self {
        Self { flows, own_facts, nodes: IndexMap::default(), staged: FxHashSet::default(), is_cut: false }
    }

    pub fn body_of(&self, routine: Routine) -> Arc<Body> {
        match self.own_facts.get(&routine) {
            Some(facts) => self.flows.own_body(routine, facts),
            None => self.flows.body_with(routine, 0),
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.flows, self.own_facts);
    }

    pub fn is_own(&self, node: &Node) -> bool {
        self.own_facts.contains_key(&node.routine)
    }

    /// Sets the entry's body, or replaces it, and adds whatever can now be reached.
    pub fn start(&mut self, routine: Routine, body: Arc<Body>) {
        self.nodes.insert(body.step.id.unwrap_or_default(), Node { routine, body, edges: vec![], inline: false });
        let mut waiting = vec![0];
        while !waiting.is_empty() {
            while let Some(index) = waiting.pop() {
                self.expand(index, &mut waiting);
            }
            waiting = self.add_autosaves();
        }
        self.nodes.values_mut().for_each(|node| node.inline = false);
        self.reachable(|_| true).into_iter().for_each(|index| self.nodes[index].inline = true);
    }

    fn expand(&mut self, index: usize, waiting: &mut Vec<usize>) {
        let body = self.nodes[index].body.clone();
        self.staged.extend(&body.stages);
        let edge = |link: &Link| {
            self.nodes.get_index_of(&link.id).or_else(|| {
                self.is_cut |= self.nodes.len() >= MOST_STEPS;
                let node = Node {
                    routine: link.routine,
                    body: (!self.is_cut).then(|| self.body_of(link.routine))?,
                    edges: vec![],
                    inline: false,
                };
                waiting.push(self.nodes.len());
                Some(self.nodes.insert_full(link.id, node).0)
            })
        };
        self.nodes[index].edges = body.links.iter().map(edge).collect();
    }

    /// Gives each sequence the autosaves for what the flow has staged so far. Returns the nodes that changed.
    fn add_autosaves(&mut self) -> Vec<usize> {
        let mut changed = vec![];
        for (index, node) in self.nodes.values_mut().enumerate().filter(|(_, node)| !node.body.needs.is_empty()) {
            let met = node.body.needs.iter().enumerate().filter(|(_, need)| self.staged.contains(need));
            let body = self.flows.body_with(node.routine, met.fold(0, |bits, (need, _)| bits | Body::bit(need)));
            if !Arc::ptr_eq(&body, &node.body) {
                node.body = body;
                changed.push(index);
            }
        }
        changed
    }

    /// The nodes that run before the response, along the links that `follow` lets through.
    fn reachable(&self, mut follow: impl FnMut(&Link) -> bool) -> Vec<usize> {
        let (mut found, mut seen, mut next) = (vec![0], vec![false; self.nodes.len()], 0);
        seen[0] = true;
        while let Some(node) = found.get(next).map(|&index| &self.nodes[index]) {
            for (link, edge) in node.body.links.iter().zip(&node.edges) {
                found.extend(
                    edge.filter(|&to| !seen[to] && !link.enqueued && follow(link)).inspect(|&to| seen[to] = true),
                );
            }
            next += 1;
        }
        found
    }

    pub fn inline_bodies(&self) -> impl Iterator<Item = &Body> {
        self.nodes.values().filter(|node| node.inline).map(|node| &*node.body)
    }

    /// The exceptions that some path raises with no `rescue` on its way back to the entry, in order of name.
    pub fn escaping_exceptions(&self) -> Vec<Name> {
        let mut raised: Vec<Name> = self
            .inline_bodies()
            .flat_map(|body| &body.raises)
            .map(|(exception, _)| *exception)
            .collect::<FxHashSet<_>>()
            .into_iter()
            .collect();
        raised.sort_unstable();
        raised.retain(|&exception| {
            let mut known: FxHashMap<Name, bool> = FxHashMap::default();
            let mut passes = |rescued: &[Name]| {
                !rescued.iter().any(|&class| {
                    *known.entry(class).or_insert_with(|| is_rescued_by(&self.flows.world().program, exception, class))
                })
            };
            let reached = self.reachable(|link| passes(&link.rescued));
            reached
                .into_iter()
                .flat_map(|index| &self.nodes[index].body.raises)
                .any(|(raised, rescued)| *raised == exception && passes(rescued))
        });
        raised
    }
}
