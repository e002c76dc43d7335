//! Makes a document of a flow. Nothing else makes a `document::Operation`.

mod instances;
mod operations;
mod steps;

use std::collections::BTreeSet;
use std::hash::Hash;

pub(super) use operations::Exports;
use rustc_hash::FxHashSet;

use super::body::Body;
use super::graph::Graph;
use super::summary::effects::Search;
use super::summary::{access, deeds, guards, outcomes, reads, unmodelled};
use super::{Flow, FlowOptions};
use crate::Name;
use crate::document::effects::{Timing, records};
use crate::document::query::Position;
use crate::document::{Answer, Document, FORMAT, Operation, OperationType, Outcome, RouteEntry, Step, Summary};
use crate::infer::World;

pub(super) fn document(world: &World, flow: Flow, entry_point: &str, options: &FlowOptions) -> Document {
    let mut steps = steps::of(&flow.graph, options);
    steps[0].unit = entry_point.into();
    let endings = outcomes::of(world, &flow);
    let search = Search::for_effects(&flow.graph);
    let left_out: BTreeSet<_> =
        flow.graph.inline_bodies().flat_map(|body| &body.left_out).map(|it| (it.file_path, it.line, *it)).collect();
    let mut document = Document {
        outcomes: endings.outcomes,
        not_modelled: unmodelled::of(world, &flow.graph),
        left_out: left_out.into_iter().map(|(.., condition)| condition).collect(),
        format: FORMAT,
        entry_point: entry_point.into(),
        max_depth: options.max_depth,
        route: flow.routes.first().cloned(),
        permitted_params: flow.permitted_params(),
        summary: Some(Summary { deeds: deeds::of(&flow.graph, &search, &endings.always), ..summary(world, &flow) }),
        access: access::of(world, &flow),
        steps,
        routes: flow.routes,
        skipped_filters: flow.skipped_filters,
        diagnostics: flow.diagnostics,
        ..Document::default()
    };
    document.effects = records(&document);
    let guards = guards::of_effects(&flow.graph, &search);
    for effect in &mut document.effects {
        effect.always = effect.timing != Timing::Deferred && endings.always.contains(&(effect.kind, effect.name));
        let key = (
            effect.kind,
            effect.name,
            effect.timing,
            effect.origin,
            Position { file_path: effect.file_path, line: effect.line },
        );
        effect.when = guards.get(&key).copied().flatten().filter(|_| !effect.always);
    }
    document
}

/// The flow of a route that Rails answers with a redirect, and that leads to no code.
pub(super) fn redirect(route: &RouteEntry, entry_point: &str, options: &FlowOptions) -> Document {
    let RouteEntry { file_path, line, status, .. } = *route;
    let statuses = Vec::from_iter(status);
    let id = Name::from(route.target());
    let response = Operation {
        op_type: OperationType::Response,
        status_code: status,
        line,
        label: Some(id),
        ..Operation::default()
    };
    let step = Step {
        id: Some(id),
        unit: entry_point.into(),
        unit_type: "route".into(),
        file_path,
        line,
        generated: true,
        operations: vec![response].into(),
        ..Step::default()
    };
    let answers = vec![Answer { status, filter: None, exception: None }];
    Document {
        format: FORMAT,
        entry_point: entry_point.into(),
        max_depth: options.max_depth,
        route: Some(route.route()),
        routes: vec![route.route()],
        outcomes: vec![Outcome { statuses: statuses.clone(), file_path, line, ..Outcome::default() }],
        summary: Some(Summary { statuses, answers, incomplete: status.is_none(), ..Summary::default() }),
        steps: vec![step],
        ..Document::default()
    }
}

/// With no app around it, a call that is not followed says nothing.
pub(super) fn snippet(body: &Body) -> Vec<Operation> {
    let mut operations = operations::unlinked(body);
    Operation::walk_mut(&mut operations, &mut |operation| (operation.resolved, operation.reason) = (None, None));
    operations
}

fn summary(world: &World, flow: &Flow) -> Summary {
    let graph = &flow.graph;
    let has_unknown_status = flow.answers.iter().any(|answer| answer.status.is_none());
    let templates: BTreeSet<_> =
        graph.inline_bodies().filter(|body| body.heading.is_template).map(|body| body.heading.id).collect();
    let has_gaps = flow.has_unknown_ancestor || graph.is_cut || graph.inline_bodies().any(|body| body.incomplete);
    Summary {
        statuses: flow.statuses(),
        writes: sorted(graph, |body| &body.writes, |sql| sql.name()),
        enqueues: sorted(graph, |body| &body.enqueues, |job| job),
        reads: sorted(graph, |body| &body.reads, |table| table),
        templates: templates.into_iter().collect(),
        repeated_reads: reads::repeated(world, graph).into_iter().map(|(read, _)| read).collect(),
        deeds: vec![],
        answers: flow.answers.clone(),
        incomplete: has_unknown_status || has_gaps,
    }
}

impl Flow {
    pub fn statuses(&self) -> Vec<u16> {
        self.answers.iter().filter_map(|answer| answer.status).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn permitted_params(&self) -> Vec<Name> {
        sorted(&self.graph, |body| &body.permits, |key| key)
    }
}

fn sorted<T: Copy + Eq + Hash>(graph: &Graph, list: impl Fn(&Body) -> &Vec<T>, name: impl Fn(T) -> Name) -> Vec<Name> {
    let distinct: FxHashSet<T> = graph.inline_bodies().flat_map(list).copied().collect();
    let mut names: Vec<_> = distinct.into_iter().map(name).collect();
    names.sort_unstable();
    names
}
