//! The steps of a document: those within `max_depth`, in the order first reached, with cycles marked.

use std::cell::LazyCell;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{instances, operations};
use crate::Name;
use crate::document::{Operation, OperationType, Reason, Step};
use crate::flow::FlowOptions;
use crate::flow::body::{Heading, Link};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::rails::Cause;
use crate::spread::spread;

pub(super) fn of(graph: &Graph, options: &FlowOptions) -> Vec<Step> {
    let count = graph.nodes.len();
    let (shown_as, depths, visits) = (instances::merged(graph), vec![u32::MAX; count], vec![Visit::Unseen; count]);
    let mut assembly = Assembly { graph, options, shown_as, depths, visits, shown: vec![] };
    assembly.measure_depths();
    assembly.visit(ENTRY, 0, 0);
    assembly.steps()
}

/// A node that has a step, with the links that its step must mark.
struct Shown {
    node: NodeId,
    /// A link with no node is named by its own id.
    cut: Vec<(Result<NodeId, Name>, Reason)>,
    cycles: Vec<NodeId>,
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
    /// For each node, the one whose step stands for it.
    shown_as: Vec<NodeId>,
    /// The fewest calls on other objects that lead to each node.
    depths: Vec<u32>,
    visits: Vec<Visit>,
    shown: Vec<Shown>,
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

    /// Further instances of a routine are numbered in the order of their steps. Those with no step come last.
    fn ids(&self) -> Vec<Name> {
        let (mut ids, mut counts) = (vec![None; self.graph.nodes.len()], FxHashMap::<Name, usize>::default());
        for node in self.shown.iter().map(|shown| shown.node).chain(self.shown_as.iter().copied()) {
            ids[node].get_or_insert_with(|| {
                let id = self.graph[node].body.heading.id;
                let count = counts.entry(id).and_modify(|count| *count += 1).or_insert(1);
                if *count == 1 { id } else { format!("{id} [{count}]").into() }
            });
        }
        self.shown_as.iter().map(|&first| ids[first].unwrap_or_default()).collect()
    }

    fn steps(&self) -> Vec<Step> {
        let (graph, ids) = (self.graph, self.ids());
        let mut is_inline = vec![false; graph.nodes.len()];
        let mut contexts: Vec<_> = graph.nodes.iter().map(|node| node.context).collect();
        for (node, &first) in graph.nodes.iter().zip(&self.shown_as) {
            is_inline[first] |= node.inline;
            // A step that stands for several instances says only what is true of them all.
            contexts[first].take_if(|context| Some(*context) != node.context);
        }
        let acts = LazyCell::new(|| lead_to_effects(graph));
        let step = |Shown { node, cut, cycles }: &Shown| {
            let Heading { unit, unit_type, owner, method, file_path, line, generated, .. } = graph[*node].body.heading;
            let mut operations = operations::of(graph, *node, &|to| ids[to]);
            if !cut.is_empty() || !cycles.is_empty() {
                let named = |&(to, reason): &(Result<NodeId, Name>, Reason)| Cut {
                    id: to.map_or_else(|id| id, |to| ids[to]),
                    reason,
                    hides_effects: reason == Reason::MaxDepth && to.is_ok_and(|to| acts[to]),
                };
                let cut: Vec<_> = cut.iter().map(named).collect();
                mark(operations.to_mut(), &cut, &cycles.iter().map(|&to| ids[to]).collect::<Vec<_>>());
            }
            let (id, deferred, context) = (Some(ids[*node]), !is_inline[*node], contexts[*node]);
            Step { id, unit, unit_type, owner, method, file_path, line, generated, deferred, context, operations }
        };
        self.shown.iter().map(step).collect()
    }

    /// The links of the path are all certain and inline from position `sure_from` on.
    fn visit(&mut self, node: NodeId, position: usize, sure_from: usize) {
        let own = self.shown.len();
        self.visits[node] = Visit::Open(position);
        self.shown.push(Shown { node, cut: vec![], cycles: vec![] });
        let (mut cut, mut cycles) = (vec![], vec![]);
        self.each_link(node, &mut |this, link, edge| {
            let Some(to) = edge else {
                let is_too_deep = link.leaves_self && this.depths[node] >= this.options.max_depth;
                return cut.push((Err(link.id), if is_too_deep { Reason::MaxDepth } else { Reason::Limit }));
            };
            let is_sure = link.certain && !link.enqueued;
            match this.visits[to] {
                _ if this.depths[to] == u32::MAX => {
                    cut.push((Ok(to), if this.is_hidden(link, to) { Reason::Private } else { Reason::MaxDepth }));
                }
                Visit::Unseen => this.visit(to, position + 1, if is_sure { sure_from } else { position + 1 }),
                Visit::Open(start) if is_sure && start >= sure_from => cycles.push(to),
                _ => {}
            }
        });
        self.visits[node] = Visit::Done;
        self.shown[own] = Shown { node, cut, cycles };
    }
}

/// For each node, whether certain links lead from it to a write or an enqueue.
fn lead_to_effects(graph: &Graph) -> Vec<bool> {
    let mut callers = vec![vec![]; graph.nodes.len()];
    for (from, node) in graph.nodes.iter().enumerate() {
        node.links().filter(|(link, _)| link.certain).for_each(|(_, to)| callers[to].push(from));
    }
    let mut acts: Vec<_> =
        graph.nodes.iter().map(|node| !node.body.writes.is_empty() || !node.body.enqueues.is_empty()).collect();
    spread(&mut acts, &callers);
    acts
}

/// A link whose step the document leaves out.
struct Cut {
    id: Name,
    reason: Reason,
    hides_effects: bool,
}

fn mark(operations: &mut Vec<Operation>, cut: &[Cut], cycles: &[Name]) {
    for index in (0..operations.len()).rev() {
        let operation = &mut operations[index];
        operation.bodies_mut().for_each(|body| mark(body, cut, cycles));
        let reason_for = |id: Name| cut.iter().find(|it| it.id == id).map(|it| it.reason);
        let hides_effects = operation.links().any(|id| cut.iter().any(|it| it.id == id && it.hides_effects));
        operation.hides_effects = hides_effects && operation.is_certain();
        let (reason, is_all_cut) =
            (operation.links().find_map(reason_for), operation.links().all(|id| reason_for(id).is_some()));
        match reason {
            Some(reason) if is_all_cut => operation.unlink(reason),
            Some(_) => {
                operation.candidates.retain(|&id| reason_for(id).is_none());
                operation.renders.retain(|&id| reason_for(id).is_none());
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
