//! Makes a graph of the instances that one entry point reaches.

use std::sync::Arc;

use super::Flows;
use super::body::Body;
use super::graph::{ENTRY, Graph, MOST_NODES, Node, NodeId};
use crate::infer::{Code, Solution};

pub(super) struct Builder<'a> {
    flows: &'a Flows,
    solution: &'a Solution,
    pub graph: Graph,
    /// The node of each instance that has one.
    nodes: Vec<Option<NodeId>>,
    /// The instance of each node, from the first that this builder added.
    instances: Vec<u32>,
    first: NodeId,
}

impl<'a> Builder<'a> {
    /// Adds to `graph`.
    pub fn new(flows: &'a Flows, solution: &'a Solution, mut graph: Graph) -> Self {
        graph.is_cut |= solution.is_cut;
        let (nodes, first) = (vec![None; solution.instances.len()], graph.nodes.len());
        Self { flows, solution, graph, nodes, instances: vec![], first }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.flows, self.solution, Graph::default());
    }

    /// Adds the solution's entry point and all that it reaches. A request's body is made anew as more is known of it.
    pub fn start(&mut self, body: Option<Arc<Body>>) {
        self.node_of(0);
        if let Some(body) = body {
            self.graph.nodes[ENTRY].body = body;
        }
        self.expand_from(ENTRY);
        self.graph.mark_inline();
    }

    /// The same for a graph that has another entry point.
    pub fn add_job(&mut self) -> Option<NodeId> {
        let node = self.node_of(0)?;
        self.expand_from(node);
        Some(node)
    }

    fn node_of(&mut self, number: u32) -> Option<NodeId> {
        if let Some(known) = self.nodes[number as usize] {
            return Some(known);
        }
        let (instance, world) = (&self.solution.instances[number as usize], self.flows.world());
        let routine = instance.routine;
        // A request and its action are two nodes and one step.
        let is_request = self.graph.nodes.first().is_some_and(|entry| matches!(entry.routine.code, Code::Request(_)));
        let has_room = self.graph.nodes.len() < MOST_NODES + usize::from(is_request);
        let body = if has_room { instance.derived(|facts| Body::of(world, routine, facts)) } else { None };
        self.graph.is_cut |= body.is_none();
        self.graph.nodes.push(Node { routine, body: body?, edges: vec![], inline: false, context: None });
        self.instances.push(number);
        self.nodes[number as usize] = Some(self.graph.nodes.len() - 1);
        self.nodes[number as usize]
    }

    /// Gives edges to the node, and to each that is added on the way.
    fn expand_from(&mut self, start: NodeId) {
        let mut waiting = vec![start];
        while let Some(id) = waiting.pop() {
            let (body, count) = (Arc::clone(&self.graph[id].body), self.graph.nodes.len());
            let callees = &self.solution.instances[self.instances[id - self.first] as usize].callees;
            let edges = body.links.iter().map(|link| self.node_of(*callees.get(link.callee? as usize)?));
            self.graph.nodes[id].edges = edges.collect();
            waiting.extend(count..self.graph.nodes.len());
        }
    }

    /// Says what is known of each instance, where that tells it from another or is the state of a save.
    pub fn describe_contexts(&mut self) {
        let texts = self.solution.describe(self.flows.world(), &self.instances);
        for (node, text) in self.graph.nodes[self.first..].iter_mut().zip(texts) {
            node.context = text;
        }
    }
}
