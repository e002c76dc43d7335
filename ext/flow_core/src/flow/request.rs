//! The entry step of a request: its filters, its action, Rails' own answer, and the handlers that it can reach.

use super::body::{Call, Form, Op, OpKind, Raise, RequestOps};
use super::builder::Builder;
use super::graph::{ENTRY, Graph, NodeId};
use super::summary::{exceptions, exits};
use super::{Flow, Flows};
use crate::Name;
use crate::document::query::Position;
use crate::document::{Answer, Diagnostic, FilterKind, Reason};
use crate::infer::{Code, Facts, Routine, Statuses};
use crate::program::{Body as MethodBody, NamespaceId};
use crate::rails::{self, Cause, is_rescued_by};

pub(super) struct Request<'a, 'b> {
    flows: &'a Flows,
    entry: Routine,
    action: Name,
    facts: &'a Facts,
    ops: RequestOps,
    builder: &'a mut Builder<'b>,
    flow: &'a mut Flow,
}

impl<'a, 'b> Request<'a, 'b> {
    pub fn assemble(
        flows: &'a Flows,
        entry: Routine,
        action: Name,
        facts: &'a Facts,
        builder: &'a mut Builder<'b>,
        flow: &'a mut Flow,
    ) {
        let (world, class) = (flows.world(), entry.receiver.class());
        flow.skipped_filters = world.rails.filters(&world.program, class, action).skipped;
        let route = flows.routes_to(entry).next().map(|it| Position { file_path: it.file_path, line: it.line });
        let ops = RequestOps::of(world, entry, facts, route.unwrap_or_default());
        let mut request = Self { flows, entry, action, facts, ops, builder, flow };
        let (handlers, gem_ancestor) = (std::mem::take(&mut request.ops.handlers), request.gem_ancestor());
        if request.action_method().is_none() && gem_ancestor.is_none() && request.has_template() == Some(false) {
            return request.refuse();
        }
        request.start();
        if !request.stop_at_dead_end() {
            request.end_action(gem_ancestor);
            // An exception can come from a template too.
            request.start();
        }
        request.note_answers();
        request.add_handlers(handlers);
        request.start();
    }

    fn start(&mut self) {
        self.builder.start(self.entry, Some(self.ops.clone().into_body(self.flows.world(), self.facts).into()));
    }

    fn action_method(&self) -> Option<Routine> {
        self.ops.action.first()?.as_call()?.targets.first().copied()
    }

    /// Rails runs no filter for an action that it cannot find.
    fn refuse(&mut self) {
        let exception = Name::new(rails::ACTION_NOT_FOUND);
        self.flow.lacks_action = true;
        self.flow.answers.push(Answer { status: Some(404), filter: None, exception: Some(exception) });
        let raise = Op::new(self.ops.heading.line, OpKind::Raise(Raise::of(exception)));
        let ops = RequestOps { heading: self.ops.heading, action: vec![raise], ..RequestOps::default() };
        self.builder.start(self.entry, Some(ops.into_body(self.flows.world(), &Facts::default()).into()));
    }

    /// Leaves out all that follows a filter which always responds. False if there is none.
    fn stop_at_dead_end(&mut self) -> bool {
        let graph = &self.builder.graph;
        let is_dead_end = |call: &Call| {
            let halts = call.filter.as_ref().is_some_and(|it| it.kind == FilterKind::Before && !it.halts.is_empty());
            match call.targets[..] {
                [only] if halts && call.condition.is_none() => {
                    node_of(graph, only).is_some_and(|node| exits::always_halts(graph, node))
                }
                _ => false,
            }
        };
        let Some(last) = self.ops.before.iter().position(|op| op.as_call().is_some_and(is_dead_end)) else {
            return false;
        };
        let name = self.ops.before[last].as_call().and_then(|filter| filter.method).unwrap_or_default();
        let message = format!("{name} always responds, so the action never runs");
        self.flow.diagnostics.push(Diagnostic::new("unreachable_action", message));
        self.ops.before.truncate(last + 1);
        self.ops.action.clear();
        self.ops.after.clear();
        self.builder.clear();
        self.start();
        true
    }

    /// Adds what Rails or a gem does where the app's own action does not answer.
    fn end_action(&mut self, gem_ancestor: Option<NamespaceId>) {
        let (graph, method) = (&self.builder.graph, self.action_method());
        let ending = match (method.and_then(|method| node_of(graph, method)), gem_ancestor) {
            (None, Some(class)) if self.has_template() != Some(true) => self.action_of_gem(class),
            (Some(action), _) if !exits::can_end_unanswered(graph, action) => return,
            _ => {
                let mut response = self.implicit_response(method);
                for mut op in std::mem::take(&mut self.ops.render) {
                    if let OpKind::Call(call) = &mut op.kind
                        && call.file.is_none()
                    {
                        op.line = response.line;
                    }
                    self.ops.action.push(op);
                }
                if let Some(own) = self.own_default_render() {
                    self.start();
                    let graph = &self.builder.graph;
                    if node_of(graph, own).is_some_and(|node| !exits::can_end_unanswered(graph, node)) {
                        return;
                    }
                    let unanswered = Call {
                        form: Form::Response,
                        statuses: Statuses::of(&[200]),
                        label: Some("default status".into()),
                        condition: Some("unless it has responded".into()),
                        ..Call::default()
                    };
                    response = Op::call(response.line, unanswered);
                }
                response
            }
        };
        self.ops.action.push(ending);
    }

    /// The app's override of what Rails does for an action that does not answer.
    fn own_default_render(&self) -> Option<Routine> {
        self.ops
            .action
            .iter()
            .filter_map(Op::as_call)
            .find(|call| is_own_default_render(call))?
            .targets
            .first()
            .copied()
    }

    fn note_answers(&mut self) {
        let ops = self.ops.before.iter().chain(&self.ops.action).chain(&self.ops.after);
        for call in ops.filter_map(Op::as_call) {
            if call.filter.is_some() {
                self.flow.answers.extend(answers(&call.statuses, call.method.or(call.label), None));
            } else if matches!(call.cause, Some(Cause::Action) | None) || is_own_default_render(call) {
                self.flow.answers.extend(answers(&call.statuses, None, None));
            }
        }
    }

    /// A class above the controller whose filters and actions cannot be read.
    fn gem_ancestor(&mut self) -> Option<NamespaceId> {
        let (program, class) = (&self.flows.world().program, self.entry.receiver.class());
        let unknown = rails::unknown_controller_above(program, class)?;
        let message = format!(
            "{} inherits from {}, which is not in the app; its filters and actions are not known",
            program[class].name, program[unknown].name
        );
        let place = program[class].place?;
        self.flow
            .diagnostics
            .push(Diagnostic::new("unknown_ancestor", message).at(program[place.file].path, place.line));
        self.flow.has_unknown_ancestor = true;
        Some(unknown)
    }

    fn action_of_gem(&self, class: NamespaceId) -> Op {
        let call = Call {
            receiver: Some(self.flows.world().name(class)),
            method: Some(self.action),
            unfollowed: Some(Reason::External),
            statuses: Statuses { unknown: true, ..Statuses::default() },
            ..Call::default()
        };
        Op::call(self.ops.heading.line, call)
    }

    fn has_template(&self) -> Option<bool> {
        let world = self.flows.world();
        world.rails.has_template(&world.program, self.entry.receiver.class(), self.action)
    }

    fn implicit_response(&self, method: Option<Routine>) -> Op {
        let is_stub = method.is_some_and(|method| self.flows.world().is_stub(method));
        let line = match method.map(|method| method.code) {
            Some(Code::Method(id))
                if !is_stub && let MethodBody::Def(def, _) = &self.flows.world().program[id].body =>
            {
                Some(def.end_line)
            }
            _ => self.ops.heading.line,
        };
        let has_template = self.has_template();
        let world = self.flows.world();
        let bare = world.rails.bare_statuses(&world.program, self.entry.receiver.class(), self.action);
        let (statuses, label) = match bare {
            Some(statuses) => (statuses, "default status"),
            None if has_template == Some(false) => (&[204][..], "no template"),
            None => (&[200][..], "implicit render"),
        };
        let may_have_responded = self.ops.action.iter().filter_map(Op::as_call).any(|it| !it.statuses.is_empty());
        let response = Call {
            form: Form::Response,
            statuses: Statuses::of(statuses),
            label: Some(label.into()),
            condition: may_have_responded.then(|| "unless it has responded".into()),
            // A class that was not read may define the action.
            inferred: has_template.is_none() && bare.is_none() || method.is_none() && self.flow.has_unknown_ancestor,
            ..Call::default()
        };
        Op::call(line, response)
    }

    /// Keeps the handlers that an exception can get to, and notes Rails' own status for each that gets to none.
    fn add_handlers(&mut self, handlers: Vec<Vec<Op>>) {
        let (world, declared) = (self.flows.world(), &self.facts.plan.handlers);
        let taker = |exception: Name| {
            declared.iter().position(|handler| is_rescued_by(&world.program, exception, handler.rescuer.exception))
        };
        let mut takers = vec![];
        let graph = &self.builder.graph;
        // Without context nearly all that is raised can get out, and to prove it would take a search for each class.
        let escaping = if self.builder.has_context() {
            exceptions::escaping(&world.program, graph)
        } else {
            exceptions::raised(graph)
        };
        for exception in escaping {
            // Where no handler takes an exception, Rails looks for one that takes its cause.
            if taker(exception).is_none() && self.builder.has_context() {
                takers.extend(exceptions::causes(&self.builder.graph, exception).into_iter().filter_map(taker));
            }
            match (taker(exception), world.rails.unrescued_status(exception)) {
                (Some(handler), _) => takers.push(handler),
                (None, None) => {}
                (None, status) => self.flow.answers.push(Answer { status, filter: None, exception: Some(exception) }),
            }
        }
        for (index, (handler, ops)) in declared.iter().zip(handlers).enumerate() {
            let exception = handler.rescuer.exception;
            if takers.contains(&index)
                || rails::may_come_unseen(&world.program, exception) && taker(exception) == Some(index)
            {
                self.flow.answers.extend(answers(&handler.call.statuses, None, Some(exception)));
                self.ops.handlers.push(ops);
            }
        }
    }
}

fn is_own_default_render(call: &Call) -> bool {
    call.is_for_default_render && call.method.is_some_and(|method| method == rails::method_names::DEFAULT_RENDER)
}

/// The node of something that the entry calls.
fn node_of(graph: &Graph, routine: Routine) -> Option<NodeId> {
    graph[ENTRY].links().find(|(link, _)| link.routine == routine).map(|(_, node)| node)
}

fn answers(statuses: &Statuses, filter: Option<Name>, exception: Option<Name>) -> impl Iterator<Item = Answer> {
    let all = statuses.codes.iter().copied().map(Some).chain(statuses.unknown.then_some(None));
    all.map(move |status| Answer { status, filter, exception })
}
