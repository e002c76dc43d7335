//! The steps of a document: those within `max_depth`, in the order first reached, with cycles marked.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::operations;
use crate::Name;
use crate::document::{Operation, OperationType, Reason, Step};
use crate::flow::FlowOptions;
use crate::flow::body::{Heading, Link};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::rails::Cause;

pub(super) fn of(graph: &Graph, options: &FlowOptions) -> Vec<Step> {
    let count = graph.nodes.len();
    let mut firsts = FxHashMap::with_capacity_and_hasher(count, Default::default());
    let shown_as = (0..count).map(|node| *firsts.entry(graph[node].body.heading.id).or_insert(node)).collect();
    let (depths, visits) = (vec![u32::MAX; count], vec![Visit::Unseen; count]);
    let mut assembly = Assembly { graph, options, shown_as, depths, visits, steps: vec![] };
    assembly.measure_depths();
    assembly.visit(ENTRY, 0, 0);
    assembly.steps
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    /// On the current path, at this position.
    Open(usize),
    Done,
}

struct Assembly<'a> {
    graph: &'a Graph,
    options: &'a FlowOptions,
    /// For each node, the one whose step stands for it. An action is shown in its request's step.
    shown_as: Vec<NodeId>,
    /// The fewest calls on other objects that lead to each node.
    depths: Vec<u32>,
    visits: Vec<Visit>,
    steps: Vec<Step>,
}

impl<'a> Assembly<'a> {
    /// Visits the links of the node's step, each with the node that it leads to, if the flow has room for that.
    fn each_link(&mut self, node: NodeId, visit: &mut impl FnMut(&mut Self, &'a Link, Option<NodeId>)) {
        let node = &self.graph[node];
        for (link, &edge) in node.body.links.iter().zip(&node.edges) {
            match edge {
                Some(action) if link.cause == Some(Cause::Action) => self.each_link(action, visit),
                _ => visit(self, link, edge.map(|to| self.shown_as[to])),
            }
        }
    }

    fn measure_depths(&mut self) {
        self.depths[ENTRY] = 0;
        let mut waiting = VecDeque::from([ENTRY]);
        while let Some(from) = waiting.pop_front() {
            self.each_link(from, &mut |this, link, edge| {
                let Some(to) = edge else { return };
                let depth = this.depths[from] + u32::from(link.leaves_self);
                if depth < this.depths[to] && depth <= this.options.max_depth && !this.is_hidden(link, to) {
                    this.depths[to] = depth;
                    if link.leaves_self { waiting.push_back(to) } else { waiting.push_front(to) }
                }
            });
        }
    }

    fn is_hidden(&self, link: &Link, to: NodeId) -> bool {
        !self.options.expand_private && link.cause.is_none() && self.graph[to].body.is_private
    }

    fn id(&self, node: NodeId) -> Name {
        self.graph[node].body.heading.id
    }

    /// The links of the path are all certain and inline from position `sure_from` on.
    fn visit(&mut self, node: NodeId, position: usize, sure_from: usize) {
        let own = self.steps.len();
        self.visits[node] = Visit::Open(position);
        let Heading { unit, unit_type, owner, method, file_path, line, generated, .. } = self.graph[node].body.heading;
        let (id, deferred) = (Some(self.id(node)), !self.graph[node].inline);
        let operations = operations::of(self.graph, node, &|to| self.id(to));
        self.steps.push(Step { id, unit, unit_type, owner, method, file_path, line, generated, deferred, operations });
        let (mut cut, mut cycles) = (vec![], vec![]);
        self.each_link(node, &mut |this, link, edge| {
            let Some(to) = edge else { return cut.push((link.id, Reason::Limit)) };
            let is_sure = link.certain && !link.enqueued;
            match this.visits[to] {
                _ if this.depths[to] == u32::MAX => {
                    cut.push((this.id(to), if this.is_hidden(link, to) { Reason::Private } else { Reason::MaxDepth }));
                }
                Visit::Unseen => this.visit(to, position + 1, if is_sure { sure_from } else { position + 1 }),
                Visit::Open(start) if is_sure && start >= sure_from => cycles.push(this.id(to)),
                _ => {}
            }
        });
        self.visits[node] = Visit::Done;
        if !cut.is_empty() || !cycles.is_empty() {
            mark(self.steps[own].operations.to_mut(), &cut, &cycles);
        }
    }
}

fn mark(operations: &mut Vec<Operation>, cut: &[(Name, Reason)], cycles: &[Name]) {
    for index in (0..operations.len()).rev() {
        let operation = &mut operations[index];
        operation.bodies_mut().for_each(|body| mark(body, cut, cycles));
        let reason_for = |id: Name| cut.iter().find(|(known, _)| *known == id).map(|(_, reason)| *reason);
        let (reason, is_all_cut) =
            (operation.links().find_map(reason_for), operation.links().all(|id| reason_for(id).is_some()));
        match reason {
            Some(reason) if is_all_cut => operation.unlink(reason),
            Some(_) => {
                operation.candidates.retain(|&id| reason_for(id).is_none());
                operation.reason = reason;
            }
            None => {}
        }
        if let Some(id) = operation.step.filter(|id| cycles.contains(id) && operation.op_type != OperationType::Async) {
            let cycle = Operation {
                op_type: OperationType::Cycle,
                line: operation.line,
                file_path: operation.file_path,
                target: Some(id),
                ..Operation::default()
            };
            operations.insert(index + 1, cycle);
        }
    }
}
