//! The operations of callbacks and filters, which stand where they were declared.

use super::control::Lowering;
use super::{Body, Call, Filter, Form, Heading, Op, OpKind, heading};
use crate::Name;
use crate::document::query::Position;
use crate::document::{Condition, FilterKind};
use crate::infer::{
    CallFacts, CallKind, Facts, HandlerFacts, HookFacts, Implicit, Routine, StageFacts, Statuses, World,
};
use crate::name::is_among;
use crate::program::ClosureId;
use crate::rails::{Callback, Cause, Hook, Role};

/// The parts of a request, before each around filter is given what it wraps.
#[derive(Clone, Default)]
pub(in crate::flow) struct RequestOps {
    /// That of the action's method, where it has one.
    pub heading: Heading,
    pub before: Vec<Op>,
    pub action: Vec<Op>,
    /// The templates for an action that does not answer.
    pub render: Vec<Op>,
    pub after: Vec<Op>,
    /// One list for each of the plan's handlers.
    pub handlers: Vec<Vec<Op>>,
    pub left_out: Vec<Condition>,
}

impl RequestOps {
    /// `route` stands in for the place of an action that a stub defines, in a controller that is a stub's too.
    pub fn of(world: &World, request: Routine, facts: &Facts, route: Position) -> Self {
        let (lowering, hooks) = (Lowering::new(world, facts, None), facts.plan.hooks());
        let action = hooks.iter().find(|hook| hook.callback.cause == Cause::Action);
        let method = action.and_then(|action| action.call.targets.first().copied());
        let heading =
            Heading { id: heading::id(world, request), ..Heading::of(world, method.map_or(request, |it| it.routine)) };
        let heading = match method.is_some_and(|it| world.is_stub(it.routine)) || world.is_stub(request) {
            true if world.is_stub(request) => heading.at(route),
            true => heading.at(Heading::of(world, request).position()),
            false => heading,
        };
        let mut ops = Self { heading, ..Self::default() };
        for hook in hooks {
            match hook.callback.kind {
                _ if hook.callback.cause == Cause::Action => {
                    let call = Call {
                        cause: Some(Cause::Action),
                        method: hook.callback.method(),
                        targets: method.into_iter().map(|it| it.routine).collect(),
                        instances: method.into_iter().collect(),
                        statuses: hook.call.statuses.clone(),
                        ..Call::default()
                    };
                    ops.action.push(Op::call(heading.line, call));
                }
                FilterKind::After => lowering.filter(request, hook, heading.line, &mut ops.after),
                _ => lowering.filter(request, hook, heading.line, &mut ops.before),
            }
        }
        lowering.implicit(&facts.plan.render, heading.line, None, &mut ops.render);
        for op in &mut ops.render {
            if let OpKind::Call(call) = &mut op.kind {
                call.is_for_default_render = true;
                // No code of the app makes this call.
                if call.method == Some(crate::rails::method_names::RENDER.into()) {
                    call.label = call.method.take();
                }
            }
        }
        ops.handlers = facts.plan.handlers.iter().map(|handler| lowering.handler(handler, heading.line)).collect();
        ops.left_out = lowering.left_out.take();
        ops
    }

    pub fn into_body(self, world: &World, facts: &Facts) -> Body {
        let mut ops = wrapped(self.before.into_iter().chain(self.action).collect());
        ops.extend(self.after);
        ops.extend(self.handlers.into_iter().flatten());
        Body { left_out: self.left_out, ..Body::new(world, self.heading, ops, facts) }
    }
}

/// Gives each around callback all that follows it as its block.
fn wrapped(mut ops: Vec<Op>) -> Vec<Op> {
    for index in (0..ops.len()).rev() {
        let is_open = |call: &Call| call.form == Form::Around && call.block.is_empty();
        if ops[index].as_call().is_some_and(is_open) {
            let rest = ops.split_off(index + 1);
            if let OpKind::Call(around) = &mut ops[index].kind {
                around.block = rest;
            }
        }
    }
    ops
}

impl Lowering<'_> {
    /// `line` stands in for what is declared nowhere.
    pub fn stages(&self, stages: &[StageFacts], line: Option<u32>) -> Vec<Op> {
        let mut ops = vec![];
        for stage in stages {
            let hook = match stage {
                StageFacts::Run(hook) => hook,
                StageFacts::Transaction(inner) => {
                    ops.push(Op::new(line, OpKind::Transaction(self.stages(inner, line))));
                    continue;
                }
            };
            let HookFacts { callback, conditions, call: facts, .. } = &**hook;
            self.beside(callback, conditions, line, &mut ops);
            if self.is_ruled_out(hook) {
                continue;
            }
            self.beside(callback, &facts.before, line, &mut ops);
            let is_written_by_app =
                matches!(callback.hook, Hook::Method(_) | Hook::Block(_) | Hook::Object(..) | Hook::Foreign(..));
            if is_written_by_app && !self.is_of_stub(&callback.hook, facts) || facts.is_listed() {
                ops.push(self.placed(callback, line, self.callback(callback, facts)));
            }
            self.beside(callback, &facts.after, line, &mut ops);
            if callback.cause.is_centre() {
                ops = wrapped(ops);
            }
        }
        ops
    }

    fn filter(&self, request: Routine, hook: &HookFacts, line: Option<u32>, out: &mut Vec<Op>) {
        let HookFacts { callback, conditions, call: facts, .. } = hook;
        self.beside(callback, conditions, line, out);
        if self.is_ruled_out(hook) {
            return;
        }
        self.beside(callback, &facts.before, line, out);
        let mut call = self.callback(callback, facts);
        call.statuses = Statuses::default();
        facts.each(&mut |part| call.statuses.add(&part.statuses));
        call.filter = Some(Filter {
            kind: callback.kind,
            inherited: callback.declared_by.is_some_and(|class| class != request.receiver.class()),
            halts: if callback.kind == FilterKind::After { vec![] } else { call.statuses.codes.to_vec() },
        });
        out.push(self.placed(callback, None, call));
        self.beside(callback, &facts.after, line, out);
    }

    /// A stub's own hook is shown only where it does something.
    fn is_of_stub(&self, hook: &Hook, facts: &CallFacts) -> bool {
        let program = &self.world.program;
        match *hook {
            Hook::Block(closure) => program[program[closure].frame.file].is_stub,
            Hook::Method(name) => facts.kind == CallKind::Quiet && self.world.only_stubs_define(name),
            _ => false,
        }
    }

    fn is_ruled_out(&self, HookFacts { callback, ruled_out, of_environment, .. }: &HookFacts) -> bool {
        let program = &self.world.program;
        if *ruled_out
            && *of_environment
            && let Some(condition) = callback.condition_text(program)
        {
            let (file_path, line) = callback.place.map(|place| (program[place.file].path, place.line)).unzip();
            self.left_out.borrow_mut().push(Condition { condition, file_path, line });
        }
        *ruled_out
    }

    fn handler(&self, HandlerFacts { rescuer, call }: &HandlerFacts, line: Option<u32>) -> Vec<Op> {
        let Some(hook) = rescuer.handler.clone() else { return vec![] };
        let callback = Callback {
            place: Some(rescuer.place).filter(|it| !self.world.program[it.file].is_stub),
            ..Callback::new(FilterKind::After, Cause::RescueFrom, hook)
        };
        let mut ops = vec![];
        self.beside(&callback, &call.before, line, &mut ops);
        let handler = Call { handles: Some(rescuer.exception), ..self.callback(&callback, call) };
        ops.push(self.placed(&callback, line, handler));
        for op in &mut ops {
            if let OpKind::Call(call) = &mut op.kind {
                call.is_for_handler = true;
            }
        }
        ops
    }

    fn callback(&self, callback: &Callback, facts: &CallFacts) -> Call {
        let (program, rails) = (&self.world.program, &self.world.rails);
        let label = match &callback.hook {
            Hook::Method(_) => None,
            Hook::Block(closure) if let Some(name) = self.macro_of(callback, *closure) => Some(name),
            Hook::Block(closure) if program[program[*closure].frame.file].is_stub => Some(callback.cause.word()),
            Hook::Block(closure) => Some(if program[*closure].block.lambda { "lambda" } else { "block" }.into()),
            Hook::Object(object, method) => Some(format!("{}#{method}", self.world.describe(object)).into()),
            Hook::Foreign(name, _)
            | Hook::Stored { name, .. }
            | Hook::Entry(name)
            | Hook::ForEach { method: name, .. } => Some(*name),
            Hook::Write(sql) => Some(sql.name()),
            Hook::Cascade(id, _) => Some(rails[*id].name),
            Hook::Validator { .. } => Some(callback.cause.word()),
        };
        let unsaved = facts.is_autosave.then(|| "if it holds unsaved changes".into());
        let call = self.linked(facts, callback.method());
        Call {
            form: if callback.kind == FilterKind::Around { Form::Around } else { call.form },
            label,
            cause: Some(callback.cause),
            condition: callback.condition_text(program).or(unsaved),
            unfollowed: call
                .unfollowed
                .filter(|_| callback.cause != Cause::Write && !self.is_of_stub(&callback.hook, facts)),
            ..call
        }
    }

    /// The macro that declares a filter's block: a gem's as the app calls it, or the app's own.
    fn macro_of(&self, callback: &Callback, block: ClosureId) -> Option<Name> {
        let program = &self.world.program;
        callback.declared_by.filter(|&class| self.world.rails.role(class) == Role::Controller)?;
        if !program[program[block].frame.file].is_stub {
            return program[block]
                .frame
                .method
                .map(|method| program[method].name)
                .filter(|name| !is_among("included inherited", name));
        }
        let place = callback.place.filter(|place| !program[place.file].is_stub)?;
        program[place.file].root.call_on_line(place.line).map(|call| call.name)
    }

    /// Adds what runs on the way to the callback or after it, such as its `if:`.
    fn beside(&self, callback: &Callback, calls: &[Implicit], line: Option<u32>, out: &mut Vec<Op>) {
        let mut ops = vec![];
        self.implicit(calls, line, None, &mut ops);
        for op in ops {
            if let OpKind::Call(call) = op.kind {
                out.push(self.placed(callback, line, *call));
            }
        }
    }

    fn placed(&self, callback: &Callback, line: Option<u32>, call: Call) -> Op {
        match callback.place {
            Some(place) => Op::call(place.line, Call { file: Some(self.world.program[place.file].path), ..call }),
            None => Op::call(line, call),
        }
    }
}
