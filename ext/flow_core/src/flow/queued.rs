//! Adds to a graph what runs from a queue, as far as a document shows it.
//!
//! Each job is solved apart from what enqueues it, so that nothing it does to its own copies of records counts there.
//! One request can enqueue most of an app, so a large job is shown as it is for any caller. Its own flow is exact.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Flows;
use super::builder::Builder;
use super::graph::{Graph, MOST_NODES, Node, NodeId};
use crate::document::query::Position;
use crate::infer::{Routine, Start};

/// What solving may cost, for one job and for all that one flow enqueues.
const WORK_FOR_ONE: usize = 10_000;
const WORK_FOR_ALL: usize = 40_000;

/// With the line at which it is shown, if it is a stub's.
type Callee = (Routine, Option<Position>);

struct Queue<'a> {
    flows: &'a Flows,
    graph: Graph,
    work_left: usize,
    jobs: FxHashMap<Callee, Option<NodeId>>,
    /// The nodes that have no context.
    general: FxHashMap<Callee, NodeId>,
}

pub(super) fn add_to(flows: &Flows, graph: Graph, max_depth: u32) -> Graph {
    let mut queue =
        Queue { flows, graph, work_left: WORK_FOR_ALL, jobs: Default::default(), general: Default::default() };
    let mut tried = FxHashSet::default();
    loop {
        let mut open = open_links(&queue.graph, max_depth);
        open.retain(|&link| tried.insert(link));
        if open.is_empty() {
            queue.graph.mark_inline();
            return queue.graph;
        }
        for (id, position) in open {
            let link = &queue.graph[id].body.links[position];
            let callee = (link.routine, link.shown_at(flows.world()));
            let edge = if link.enqueued { queue.job(callee) } else { queue.general(callee) };
            queue.graph.nodes[id].edges[position] = edge;
        }
    }
}

impl Queue<'_> {
    fn job(&mut self, callee @ (routine, shown_at): Callee) -> Option<NodeId> {
        if let Some(&known) = self.jobs.get(&callee) {
            return known;
        }

        let solution = self.flows.inference.specialise(routine, Start::Queue, self.work_left.min(WORK_FOR_ONE));
        self.work_left = self.work_left.saturating_sub(solution.work);
        let node = if solution.is_cut {
            self.general(callee)
        } else {
            let mut builder = Builder::new(self.flows, Some(&solution), std::mem::take(&mut self.graph));
            let node = builder.add_job(routine, shown_at);
            builder.describe_contexts();
            self.graph = builder.graph;
            node
        };
        self.jobs.insert(callee, node);
        node
    }

    fn general(&mut self, callee @ (routine, shown_at): Callee) -> Option<NodeId> {
        let nodes = &mut self.graph.nodes;
        if !self.general.contains_key(&callee) && nodes.len() < MOST_NODES {
            let body = self.flows.body_at(routine, shown_at);
            self.general.insert(callee, nodes.len());
            let context = Some("for any caller".into());
            nodes.push(Node {
                routine,
                edges: vec![None; body.links.len()],
                body,
                inline: false,
                context,
                changes: None,
            });
        }
        let node = self.general.get(&callee).copied();
        self.graph.is_cut |= node.is_none();
        node
    }
}

/// The node and the position of each link that no solution has followed, and whose target would be within the depth.
fn open_links(graph: &Graph, max_depth: u32) -> Vec<(NodeId, usize)> {
    let (depths, mut open) = (graph.depths(), vec![]);
    for (id, node) in graph.nodes.iter().enumerate() {
        for (position, (link, edge)) in node.body.links.iter().zip(&node.edges).enumerate() {
            let depth = depths[id].saturating_add(u32::from(link.leaves_self));
            if link.callee.is_none() && edge.is_none() && depth <= max_depth {
                open.push((id, position));
            }
        }
    }
    open
}
