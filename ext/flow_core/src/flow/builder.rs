//! Makes a graph of the instances that one entry point reaches.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Flows;
use super::body::Body;
use super::graph::{ENTRY, Graph, MOST_NODES, Node, NodeId};
use crate::infer::{Code, Routine, Solution, Start};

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
        let Some(&(_, entry)) = self.solution.entries.first() else { return };
        self.node_of(entry);
        if let Some(body) = body {
            self.graph.nodes[ENTRY].body = body;
        }
        self.expand_from(ENTRY);
        self.graph.mark_inline();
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

/// Adds what runs from a queue. It is solved apart, so that nothing it does to its own copies of records counts inline.
pub(super) fn add_enqueued(flows: &Flows, graph: Graph, describes: bool) -> Graph {
    let links = graph.nodes.iter().flat_map(|node| &node.body.links);
    let entries: Vec<Routine> = links.filter(|link| link.callee.is_none()).map(|link| link.routine).collect();
    if entries.is_empty() {
        return graph;
    }
    let solution = flows.inference.specialise(&entries, Start::Queue);
    let starts: FxHashMap<_, _> = solution.entries.iter().copied().collect();
    let mut builder = Builder::new(flows, &solution, graph);
    let mut id = ENTRY;
    while id < builder.graph.nodes.len() {
        let body = Arc::clone(&builder.graph[id].body);
        for (position, link) in body.links.iter().enumerate().filter(|(_, link)| link.callee.is_none()) {
            let next = builder.graph.nodes.len();
            let edge = starts.get(&link.routine).and_then(|&number| builder.node_of(number));
            builder.graph.nodes[id].edges[position] = edge;
            if edge == Some(next) {
                builder.expand_from(next);
            }
        }
        id += 1;
    }
    if describes {
        builder.describe_contexts();
    }
    builder.graph.mark_inline();
    builder.graph
}
