//! The entry step of a request: its filters, its action, Rails' own answer, and the handlers that it can reach.

use std::sync::Arc;

use super::answers::{always_halts, can_end_unanswered};
use super::body::Body;
use super::graph::Graph;
use super::operations::Builder;
use super::{Flows, steps, yields};
use crate::Name;
use crate::document::{Answer, Diagnostic, Document, FilterKind, Operation, OperationType, Reason, Step};
use crate::infer::{Code, Facts, HookFacts, RequestFacts, RequestPlan, Routine, Statuses};
use crate::program::{Body as MethodBody, NamespaceId};
use crate::rails::{Callback, Rescuer, is_rescued_by};

/// Exceptions of Rails and gems whose every usual source is known, so that a flow without one cannot raise them.
const TRACED: &[&str] = &[
    "ActiveRecord::RecordNotFound",
    "ActiveRecord::RecordInvalid",
    "ActionController::ParameterMissing",
    "NotImplementedError",
    "Pundit::NotAuthorizedError",
    "CanCan::AccessDenied",
    "ActiveInteraction::InvalidInteractionError",
];

pub(super) struct Request<'a> {
    flows: &'a Flows,
    entry: Routine,
    action: Name,
    plan: RequestPlan<'a>,
    facts: &'a RequestFacts,
    pub answers: Vec<Answer>,
}

impl<'a> Request<'a> {
    pub fn new(flows: &'a Flows, entry: Routine, action: Name, facts: &'a RequestFacts) -> Self {
        Self {
            flows,
            entry,
            action,
            plan: RequestPlan::new(flows.world(), entry.receiver.class(), action),
            facts,
            answers: vec![],
        }
    }

    pub fn assemble(&mut self, graph: &mut Graph, document: &mut Document) {
        let (world, none) = (self.flows.world(), Facts::default());
        let facts = self.facts.get(&self.entry).map_or(&none, Arc::as_ref);
        let (before, rest) = facts.hooks.split_at(self.plan.filters.before.len());
        let (after, handlers) = rest[1..].split_at(self.plan.filters.after.len());
        let method = rest[0].call.targets.first().copied();
        let own_facts = method.and_then(|method| self.facts.get(&method)).map_or(&none, Arc::as_ref);
        let step =
            Step { id: Some(steps::id(world, self.entry)), ..steps::heading(world, method.unwrap_or(self.entry)) };
        let written = method.and_then(|method| world.written(method.code));
        let mut builder = Builder::new(world, own_facts, written.as_ref().map(|written| &*world.program[written.file]));
        let gem_ancestor = self.gem_ancestor(document);
        document.skipped_filters = std::mem::take(&mut self.plan.filters.skipped);

        if method.is_none() && gem_ancestor.is_none() && self.has_template() == Some(false) {
            let exception = Name::new("AbstractController::ActionNotFound");
            self.answers.push(Answer { status: Some(404), filter: None, exception: Some(exception) });
            let raise = Operation {
                op_type: OperationType::Raise,
                line: step.line,
                exception: Some(exception),
                ..Operation::default()
            };
            return graph.start(self.entry, Arc::new(Body::new(step, vec![raise], &builder.linked, &[])));
        }
        let filters = std::mem::take(&mut self.plan.filters);
        let mut operations = self.filters(&mut builder, &filters.before, before, &step);
        let action = written.map(|written| builder.method(written.params, written.body)).unwrap_or_default();
        let after = self.filters(&mut builder, &filters.after, after, &step);
        self.answer(&rest[0].call.statuses, None, None);
        let mut start = |operations: Vec<Operation>, builder: &Builder| {
            graph
                .start(self.entry, Arc::new(Body::new(step.clone(), operations, &builder.linked, &[own_facts, facts])));
        };
        start([&operations[..], &action, &after].concat(), &builder);

        let is_dead_end = |filter: &Operation| {
            filter.filter == Some(FilterKind::Before)
                && filter.condition.is_none()
                && filter.step.is_some_and(|step| !filter.halts.is_empty() && always_halts(graph, step, 0))
        };
        if let Some(last) = operations.iter().position(is_dead_end) {
            operations.truncate(last + 1);
            let name = operations[last].method.unwrap_or_default();
            self.answers.retain(|answer| {
                answer.filter.is_some_and(|filter| operations.iter().any(|it| it.method.or(it.label) == Some(filter)))
            });
            document.diagnostics.push(Diagnostic::new(
                "unreachable_action",
                format!("{name} always responds, so the action never runs"),
            ));
            graph.clear();
            graph.start(self.entry, Arc::new(Body::new(step.clone(), operations.clone(), &builder.linked, &[facts])));
            self.rescue(&mut builder, graph.escaping_exceptions(), handlers, &step, &mut operations);
            return graph.start(self.entry, Arc::new(Body::new(step, operations, &builder.linked, &[facts])));
        }
        let implicit = match (method, gem_ancestor) {
            (None, Some(class)) => Some(self.action_of_gem(class, &step)),
            _ => can_end_unanswered(graph, &action)
                .then(|| self.implicit_response(method, !rest[0].call.statuses.is_empty(), &step)),
        };
        operations.extend(action.into_iter().chain(implicit).chain(after));
        self.rescue(&mut builder, graph.escaping_exceptions(), handlers, &step, &mut operations);
        graph.start(self.entry, Arc::new(Body::new(step, operations, &builder.linked, &[own_facts, facts])));
    }

    fn answer(&mut self, statuses: &Statuses, filter: Option<Name>, exception: Option<Name>) {
        let all = statuses.codes.iter().copied().map(Some).chain(statuses.unknown.then_some(None));
        self.answers.extend(all.map(|status| Answer { status, filter, exception }));
    }

    fn filters(
        &mut self,
        builder: &mut Builder,
        filters: &[Callback],
        facts: &[HookFacts],
        step: &Step,
    ) -> Vec<Operation> {
        let mut operations = vec![];
        for (filter, facts) in filters.iter().zip(facts) {
            let mut operation = builder.callback(filter, facts, step, &mut operations);
            if facts.ruled_out {
                continue;
            }
            (operation.op_type, operation.filter) = (OperationType::Call, Some(filter.kind));
            operation.inherited = filter.declared_by.is_some_and(|class| class != self.entry.receiver.class());
            if filter.kind != FilterKind::After {
                operation.halts = std::mem::take(&mut operation.status_codes);
            }
            if let (FilterKind::Around, [callee]) = (filter.kind, &facts.call.targets[..]) {
                yields::note_surroundings(builder.world, *callee, &mut operation);
            }
            let mut statuses = Statuses::default();
            facts.call.each(&mut |call| statuses.add(&call.statuses));
            operation.halts.extend(
                statuses
                    .codes
                    .iter()
                    .filter(|code| filter.kind != FilterKind::After && !operation.halts.contains(code))
                    .collect::<Vec<_>>(),
            );
            self.answer(&statuses, operation.method.or(operation.label), None);
            operations.push(operation);
            builder.beside(filter, &facts.call.after, step, &mut operations);
        }
        operations
    }

    /// A class above the controller whose filters and actions cannot be read.
    fn gem_ancestor(&self, document: &mut Document) -> Option<NamespaceId> {
        let (program, class) = (&self.flows.world().program, self.entry.receiver.class());
        let unknown = program
            .superclasses(class)
            .find(|&above| !program[above].is_app() && !program[above].name.starts_with("ActionController::"))?;
        let message = format!(
            "{} inherits from {}, which is not in the app; its filters and actions are not known",
            program[class].name, program[unknown].name
        );
        let place = program[class].place?;
        document
            .diagnostics
            .push(Diagnostic::new("unknown_ancestor", message).at(program[place.file].path, place.line));
        Some(unknown)
    }

    fn action_of_gem(&mut self, class: NamespaceId, step: &Step) -> Operation {
        self.answers.push(Answer { status: None, filter: None, exception: None });
        let mut call = Operation {
            line: step.line,
            target: Some(self.flows.world().name(class)),
            method: Some(self.action),
            ..Operation::default()
        };
        call.unlink(Reason::External);
        call
    }

    fn has_template(&self) -> Option<bool> {
        self.flows.has_template(self.entry.receiver.class(), self.action)
    }

    fn implicit_response(&mut self, method: Option<Routine>, may_have_responded: bool, step: &Step) -> Operation {
        let program = &self.flows.world().program;
        let end_line = method.and_then(|method| match method.code {
            Code::Method(id) => {
                if let MethodBody::Def(def, _) = &program[id].body {
                    Some(def.end_line)
                } else {
                    None
                }
            }
            _ => None,
        });
        let has_template = self.has_template();
        let status = if has_template == Some(false) { 204 } else { 200 };
        self.answers.push(Answer { status: Some(status), filter: None, exception: None });
        Operation {
            op_type: OperationType::Response,
            line: end_line.or(step.line),
            status_code: Some(status),
            label: Some(if status == 200 { "implicit render" } else { "no template" }.into()),
            condition: may_have_responded.then(|| "unless it has responded".into()),
            inferred: has_template.is_none(),
            ..Operation::default()
        }
    }

    fn rescue(
        &mut self,
        builder: &mut Builder,
        raised: Vec<Name>,
        facts: &[HookFacts],
        step: &Step,
        out: &mut Vec<Operation>,
    ) {
        let (world, rescuers) = (self.flows.world(), std::mem::take(&mut self.plan.rescuers));
        let taker = |exception: Name| {
            rescuers.iter().position(|rescuer| is_rescued_by(&world.program, exception, rescuer.exception))
        };
        let takers: Vec<_> = raised.iter().map(|&exception| taker(exception)).collect();
        for (&exception, _) in raised.iter().zip(&takers).filter(|(_, taker)| taker.is_none()) {
            self.answers.extend(world.rails.unrescued_status(exception).map(|status| Answer {
                status: Some(status),
                filter: None,
                exception: Some(exception),
            }));
        }
        for (index, (rescuer, facts)) in rescuers.iter().zip(facts).enumerate() {
            let Rescuer { exception, place, handler: Some(hook), .. } = rescuer else { continue };
            let is_app_class =
                world.program.namespace_named(exception).is_some_and(|class| world.program[class].is_app());
            let may_come_unseen =
                !is_app_class && !TRACED.contains(&exception.as_str()) && taker(*exception) == Some(index);
            if takers.contains(&Some(index)) || may_come_unseen {
                let callback =
                    Callback { place: Some(*place), ..Callback::new(FilterKind::After, "rescue_from", hook.clone()) };
                let handler = builder.callback(&callback, facts, step, out);
                out.push(Operation {
                    op_type: OperationType::Call,
                    callback: Some(callback.label),
                    exception: Some(*exception),
                    ..handler
                });
                self.answer(&facts.call.statuses, None, Some(*exception));
            }
        }
    }
}

impl Flows {
    /// Whether Rails finds a template for the action. None when the views are not there to look at.
    pub fn has_template(&self, controller: NamespaceId, action: Name) -> Option<bool> {
        let (world, templates) = (self.world(), self.templates.as_ref()?);
        let path = |class| {
            format!("{}/{action}", world.rails.inflector.underscore(world.name(class).trim_end_matches("Controller")))
        };
        Some(world.program.superclasses(controller).any(|class| templates.contains(&path(class).into())))
    }
}
