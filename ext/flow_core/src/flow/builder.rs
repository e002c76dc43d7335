//! Finds everything that one entry point can reach, at any depth.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Flows;
use super::body::Body;
use super::graph::{ENTRY, Graph, MOST_NODES, Node, NodeId};
use crate::infer::{RequestFacts, Routine, Staged};

pub(super) struct Builder<'a> {
    flows: &'a Flows,
    /// For routines that run on the request's own controller.
    own_facts: &'a RequestFacts,
    pub graph: Graph,
    ids: FxHashMap<Routine, NodeId>,
    staged: FxHashSet<Staged>,
}

impl<'a> Builder<'a> {
    pub fn new(flows: &'a Flows, own_facts: &'a RequestFacts) -> Self {
        let graph = Graph { is_on_controller: !own_facts.is_empty(), ..Graph::default() };
        Self { flows, own_facts, graph, ids: FxHashMap::default(), staged: FxHashSet::default() }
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

    /// Sets the entry's body, or replaces it, and adds whatever can now be reached.
    pub fn start(&mut self, routine: Routine, body: Arc<Body>) {
        match self.graph.nodes.first_mut() {
            Some(entry) => entry.body = body,
            None => _ = self.add(routine, body),
        }
        let mut waiting = vec![ENTRY];
        while !waiting.is_empty() {
            while let Some(id) = waiting.pop() {
                self.expand(id, &mut waiting);
            }
            waiting = self.add_autosaves();
        }
        self.graph.mark_inline();
    }

    fn add(&mut self, routine: Routine, body: Arc<Body>) -> NodeId {
        self.ids.insert(routine, self.graph.nodes.len());
        self.graph.nodes.push(Node { routine, body, edges: vec![], inline: false });
        self.graph.nodes.len() - 1
    }

    fn expand(&mut self, id: NodeId, waiting: &mut Vec<NodeId>) {
        let body = Arc::clone(&self.graph[id].body);
        self.staged.extend(&body.stages);
        let mut edges = Vec::with_capacity(body.links.len());
        for link in &body.links {
            let mut edge = self.ids.get(&link.routine).copied();
            // A request and its action are two nodes and one step.
            let steps = self.graph.nodes.len() - usize::from(self.graph.is_on_controller);
            self.graph.is_cut |= edge.is_none() && steps >= MOST_NODES;
            if edge.is_none() && !self.graph.is_cut {
                edge = Some(self.add(link.routine, self.body_of(link.routine)));
                waiting.extend(edge);
            }
            edges.push(edge);
        }
        self.graph.nodes[id].edges = edges;
    }

    /// Gives each sequence the autosaves for what the flow has staged so far. Returns the nodes that changed.
    fn add_autosaves(&mut self) -> Vec<NodeId> {
        let mut changed = vec![];
        for (id, node) in self.graph.nodes.iter_mut().enumerate().filter(|(_, node)| !node.body.needs.is_empty()) {
            let met = node.body.needs.iter().enumerate().filter(|(_, need)| self.staged.contains(need));
            let body = self.flows.body_with(node.routine, met.fold(0, |bits, (need, _)| bits | Body::bit(need)));
            if !Arc::ptr_eq(&body, &node.body) {
                node.body = body;
                changed.push(id);
            }
        }
        changed
    }
}
