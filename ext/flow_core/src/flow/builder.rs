//! Makes a graph of the instances that one entry point reaches.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::{Body, Link};
use super::graph::{ENTRY, Graph, MOST_NODES, Node, NodeId};
use super::{Flows, Links};
use crate::document::query::Position;
use crate::infer::{Code, Routine, Solution};
use crate::rails::Sequence;

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// A position in the solution.
    Instance(u32),
    AnyCaller(Routine),
}

pub(super) struct Builder<'a> {
    flows: &'a Flows,
    /// None for a graph without context.
    solution: Option<&'a Solution>,
    pub graph: Graph,
    /// Those that a graph without context follows.
    pub links: Links,
    /// The code of a stub has a node for each line of the app that leads to it.
    nodes: FxHashMap<(Source, Option<Position>), NodeId>,
    /// The instance of each node, from the first that this builder added.
    instances: Vec<u32>,
    first: NodeId,
}

impl<'a> Builder<'a> {
    /// Adds to `graph`.
    pub fn new(flows: &'a Flows, solution: Option<&'a Solution>, mut graph: Graph) -> Self {
        graph.is_cut |= solution.is_some_and(|solution| solution.is_cut);
        Self {
            flows,
            solution,
            first: graph.nodes.len(),
            graph,
            links: Links::All,
            nodes: FxHashMap::default(),
            instances: vec![],
        }
    }

    pub fn has_context(&self) -> bool {
        self.solution.is_some()
    }

    pub fn clear(&mut self) {
        *self = Self { links: self.links, ..Self::new(self.flows, self.solution, Graph::default()) };
    }

    /// Adds the entry point and all that it reaches. A request's body is made anew as more is known of it.
    pub fn start(&mut self, entry: Routine, body: Option<Arc<Body>>) {
        self.node_of(self.source_of_entry(entry), None);
        if let Some(body) = body {
            self.graph.nodes[ENTRY].body = body;
        }
        self.expand_from(ENTRY);
    }

    /// The same for a graph that has another entry point.
    pub fn add_job(&mut self, job: Routine, shown_at: Option<Position>) -> Option<NodeId> {
        let node = self.node_of(self.source_of_entry(job), shown_at)?;
        self.expand_from(node);
        Some(node)
    }

    fn source_of_entry(&self, entry: Routine) -> Source {
        if self.solution.is_some() { Source::Instance(0) } else { Source::AnyCaller(entry) }
    }

    /// None past an enqueue.
    fn source_of_callee(&self, caller: NodeId, link: &Link) -> Option<Source> {
        let Some(solution) = self.solution else {
            let is_followed = link.certain || self.links == Links::All;
            return (is_followed && !link.enqueued && !self.is_other_field(link))
                .then_some(Source::AnyCaller(link.routine));
        };
        let callees = &solution.instances[self.instances[caller - self.first] as usize].callees;
        callees.get(link.callee? as usize).copied().map(Source::Instance)
    }

    /// Whether the link leads to a root field of GraphQL that is an entry point of its own.
    fn is_other_field(&self, link: &Link) -> bool {
        let rails = &self.flows.world().rails;
        let Code::Sequence(Sequence::Field(field)) = link.routine.code else { return false };
        rails.graphql.is_root(field)
            && !matches!(self.graph[ENTRY].routine.code, Code::Request(name) if rails.entries.request(name).1 == Some(field))
    }

    fn node_of(&mut self, source: Source, shown_at: Option<Position>) -> Option<NodeId> {
        if let Some(&known) = self.nodes.get(&(source, shown_at)) {
            return Some(known);
        }
        // A request and its action are two nodes and one step.
        let is_request = self.graph.nodes.first().is_some_and(|entry| matches!(entry.routine.code, Code::Request(_)));
        let has_room = self.graph.nodes.len() < MOST_NODES + usize::from(is_request);
        let Some((routine, body)) = has_room.then(|| self.body_of(source, shown_at)).flatten() else {
            self.graph.is_cut = true;
            return None;
        };
        if let Source::Instance(number) = source {
            self.instances.push(number);
        }
        let id = self.graph.nodes.len();
        self.nodes.insert((source, shown_at), id);
        let changes = match (source, self.solution) {
            (Source::Instance(number), Some(solution)) => solution.changes(self.flows.world(), number),
            _ => None,
        };
        // No builder follows an enqueue, so only a job that is added to another graph is not inline.
        self.graph.nodes.push(Node {
            routine,
            body,
            edges: vec![],
            inline: self.first == ENTRY,
            context: None,
            changes,
        });
        Some(id)
    }

    fn body_of(&self, source: Source, shown_at: Option<Position>) -> Option<(Routine, Arc<Body>)> {
        let instance = match source {
            Source::AnyCaller(routine) => return Some((routine, self.flows.body_at(routine, shown_at))),
            Source::Instance(number) => &self.solution?.instances[number as usize],
        };
        let lower = |facts: &_| Body::of(self.flows.world(), instance.routine, facts, shown_at);
        let body = if shown_at.is_some() { lower(instance.facts()?).into() } else { instance.derived(lower)? };
        Some((instance.routine, body))
    }

    /// Gives edges to the node, and to each that is added on the way.
    fn expand_from(&mut self, start: NodeId) {
        let mut waiting = vec![start];
        while let Some(id) = waiting.pop() {
            let (body, count) = (Arc::clone(&self.graph[id].body), self.graph.nodes.len());
            let edges = body
                .links
                .iter()
                .map(|link| self.node_of(self.source_of_callee(id, link)?, link.shown_at(self.flows.world())));
            self.graph.nodes[id].edges = edges.collect();
            waiting.extend(count..self.graph.nodes.len());
        }
    }

    /// Says what is known of each instance, where that tells it from another or is the state of a save.
    pub fn describe_contexts(&mut self) {
        let Some(solution) = self.solution else { return };
        let texts = solution.describe(self.flows.world(), &self.instances);
        for (node, text) in self.graph.nodes[self.first..].iter_mut().zip(texts) {
            node.context = text;
        }
    }
}
