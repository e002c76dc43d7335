//! Makes a document of a graph: its summary, then its steps cut to `max_depth`, with cycles marked.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::body::{Body, Link};
use super::graph::{Graph, MOST_STEPS};
use super::request::Request;
use super::{FlowOptions, Flows};
use crate::document::{
    Answer, Diagnostic, Document, FORMAT, Operation, OperationType, Reason, RouteEntry, Step, Summary,
};
use crate::infer::{Code, Routine};
use crate::rails::Role;
use crate::{Name, Result};

impl Flows {
    /// The document lacks its time and the app's own diagnostics.
    pub fn flow(&self, entry_point: &str, options: &FlowOptions) -> Result<Document> {
        let entry = self.entry(entry_point)?;
        let mut document = self.flow_of(entry.routine, entry_point, options);
        document.route = entry.route.map(RouteEntry::route).or(document.route);
        document.diagnostics.extend(entry.note);
        Ok(document)
    }

    pub fn flow_of(&self, entry: Routine, entry_point: &str, options: &FlowOptions) -> Document {
        let world = self.world();
        let is_controller =
            world.role(entry.receiver) == Role::Controller && !entry.receiver.side.singleton && !entry.receiver.open;
        let is_request = matches!(entry.code, Code::Request(_));
        // A route can lead to a class that is not known to be a controller.
        let facts = if is_controller || is_request { self.inference.request(entry) } else { Default::default() };
        let mut graph = Graph::new(self, &facts);
        let mut document = Document::new(entry_point, options.max_depth);
        let mut answers = vec![];
        if let Code::Request(action) = entry.code {
            let mut request = Request::new(self, entry, action, &facts);
            request.assemble(&mut graph, &mut document);
            answers = request.answers;
            let routes = self.routes.iter().filter(|route| {
                route.action == Some(action) && route.controller == Some(world.name(entry.receiver.class()))
            });
            document.routes = routes.map(RouteEntry::route).collect::<indexmap::IndexSet<_>>().into_iter().collect();
            document.route = document.routes.first().cloned();
        } else {
            graph.start(entry, graph.body_of(entry));
        }
        for (index, node) in graph.nodes.values().enumerate().filter(|(_, node)| node.inline) {
            if if index == 0 { !is_request } else { !graph.is_own(node) } {
                answers.extend(node.body.statuses.codes.iter().map(|&code| Answer {
                    status: Some(code),
                    filter: None,
                    exception: None,
                }));
            }
        }
        document.permitted_params = sorted(&graph, |body| &body.permits);
        document.summary =
            Some(summary(&graph, answers, document.diagnostics.iter().any(|it| it.kind == "unknown_ancestor")));
        document
            .diagnostics
            .extend(graph.is_cut.then(|| Diagnostic::new("limit", format!("the flow is cut at {MOST_STEPS} steps"))));
        document.steps = Assembly::new(&graph, options).steps();
        document.steps[0].unit = entry_point.into();
        document
    }
}

impl Document {
    fn new(entry_point: &str, max_depth: u32) -> Self {
        Self { format: FORMAT, entry_point: entry_point.into(), max_depth, ..Self::default() }
    }
}

fn sorted(graph: &Graph, list: impl Fn(&Body) -> &Vec<Name>) -> Vec<Name> {
    let mut names: Vec<_> =
        graph.inline_bodies().flat_map(list).copied().collect::<FxHashSet<_>>().into_iter().collect();
    names.sort_unstable();
    names
}

fn summary(graph: &Graph, mut answers: Vec<Answer>, has_gaps: bool) -> Summary {
    answers.sort();
    answers.dedup();
    let mut statuses: Vec<_> = answers.iter().filter_map(|answer| answer.status).collect();
    statuses.dedup();
    let has_unknown_status = answers.iter().any(|answer| answer.status.is_none());
    let incomplete =
        has_gaps || has_unknown_status || graph.is_cut || graph.inline_bodies().any(|body| body.incomplete);
    Summary {
        statuses,
        writes: sorted(graph, |body| &body.writes),
        enqueues: sorted(graph, |body| &body.enqueues),
        answers,
        incomplete,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    /// On the current path, at this position.
    Open(usize),
    Done,
}

struct Assembly<'a> {
    graph: &'a Graph<'a>,
    options: &'a FlowOptions,
    /// The fewest calls on other objects that lead to each node.
    depths: Vec<u32>,
    visits: Vec<Visit>,
    steps: Vec<Step>,
}

impl<'a> Assembly<'a> {
    fn new(graph: &'a Graph<'a>, options: &'a FlowOptions) -> Self {
        let count = graph.nodes.len();
        let mut assembly =
            Self { graph, options, depths: vec![u32::MAX; count], visits: vec![Visit::Unseen; count], steps: vec![] };
        assembly.depths[0] = 0;
        let mut waiting = VecDeque::from([0]);
        while let Some(from) = waiting.pop_front() {
            let node = &graph.nodes[from];
            for (link, to) in node.body.links.iter().zip(&node.edges).filter_map(|(link, edge)| Some((link, (*edge)?)))
            {
                let depth = assembly.depths[from] + u32::from(link.leaves_self);
                if depth < assembly.depths[to] && depth <= options.max_depth && !assembly.is_hidden(link, to) {
                    assembly.depths[to] = depth;
                    if link.leaves_self { waiting.push_back(to) } else { waiting.push_front(to) }
                }
            }
        }
        assembly
    }

    fn is_hidden(&self, link: &Link, to: usize) -> bool {
        !self.options.expand_private && !link.by_rails && self.graph.nodes[to].body.is_private
    }

    fn steps(mut self) -> Vec<Step> {
        self.visit(0, 0, 0);
        self.steps
    }

    /// The links of the path are all certain and inline from position `sure_from` on.
    fn visit(&mut self, index: usize, position: usize, sure_from: usize) {
        let (node, own) = (&self.graph.nodes[index], self.steps.len());
        self.visits[index] = Visit::Open(position);
        self.steps.push(Step { deferred: !node.inline, ..node.body.step.clone() });
        let (mut cut, mut cycles) = (vec![], vec![]);
        for (link, edge) in node.body.links.iter().zip(&node.edges) {
            let is_sure = link.certain && !link.enqueued;
            match edge.map(|to| (to, self.visits[to])) {
                None => cut.push((link.id, Reason::Limit)),
                Some((to, _)) if self.depths[to] == u32::MAX => {
                    cut.push((link.id, if self.is_hidden(link, to) { Reason::Private } else { Reason::MaxDepth }))
                }
                Some((to, Visit::Unseen)) => {
                    self.visit(to, position + 1, if is_sure { sure_from } else { position + 1 })
                }
                Some((_, Visit::Open(start))) if is_sure && start >= sure_from => cycles.push(link.id),
                Some(_) => {}
            }
        }
        self.visits[index] = Visit::Done;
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
