//! The operation for one call, from what inference found out about it.

use super::control::{Lowering, Position};
use super::{Call, Form, Op, OpKind, Raise, heading, shown};
use crate::Name;
use crate::document::Reason;
use crate::infer::{CallFacts, CallKind, Code, Implicit, Meaning, Runs};
use crate::rails::Cause;
use crate::syntax::{self, CallForm, Jump, Node, Span};

impl Lowering<'_> {
    pub fn call(&self, call: &syntax::Call, position: Position, out: &mut Vec<Op>) {
        if let Some(receiver) = &call.receiver {
            self.add(receiver, Position::Inner, out);
        }
        for argument in &call.args {
            self.add_value(argument, Position::Inner, out);
        }
        if let Some(passed) = &call.block_arg {
            self.add(passed, Position::Inner, out);
        }
        let unseen = CallFacts::default();
        let facts = self.facts.calls.get(&call.id).unwrap_or(&unseen);
        if let (CallKind::Formats, Some(block)) = (facts.kind, &call.block) {
            return self.formats(block, call.line, out);
        }
        let receiver = call.receiver.as_ref().map(|receiver| receiver.span).filter(|span| span.start < span.end);
        self.implicit(&facts.before, Some(call.line), receiver, out);
        if facts.kind == CallKind::Raise && facts.targets.is_empty() {
            out.push(Op::new(call.line, OpKind::Raise(Raise { classes: facts.raises.clone() })));
        } else {
            let block = self.block(call, facts);
            let stands_alone = position != Position::Inner && facts.kind == CallKind::Plain;
            let is_shown = facts.matters() || stands_alone || shown(&block).next().is_some();
            if is_shown || !block.is_empty() {
                // The receiver of `&:name` is not written, but it is not `self` either.
                let receiver = receiver.map(|span| self.text(span)).or(call.receiver.as_ref().map(|_| "it".into()));
                out.push(Op { is_shown, ..Op::call(call.line, Call { receiver, block, ..self.written(call, facts) }) });
            }
        }
        if call.receiver.as_ref().is_some_and(|it| self.is_own_block(it)) && is_invocation(call) {
            out.push(Op::hidden(call.line, OpKind::Yield));
        }
        self.implicit(&facts.after, Some(call.line), receiver, out);
    }

    fn block(&self, call: &syntax::Call, facts: &CallFacts) -> Vec<Op> {
        let Some(block) = &call.block else {
            // Without a block of its own, `super` hands on the caller's.
            let forwards = call.block_arg.as_ref().map_or(call.is_super(), |passed| self.is_own_block(passed));
            return if forwards { vec![Op::hidden(call.line, OpKind::Yield)] } else { vec![] };
        };
        let position = if facts.block.runs == Runs::Later { Position::Last } else { Position::Statement };
        let mut ops = self.list(&block.body, position);
        // A block that only skips some elements tells a reader nothing.
        let does_more = |op: &Op| match op.kind {
            OpKind::Branch(_) => false,
            OpKind::Exit(jump) => jump == Jump::Return,
            _ => op.is_shown,
        };
        if !Op::any(&ops, does_more) {
            for op in &mut ops {
                op.is_shown = false;
            }
        }
        ops
    }

    fn written(&self, call: &syntax::Call, facts: &CallFacts) -> Call {
        let form = match facts.kind {
            CallKind::Transaction => Form::Transaction,
            CallKind::Dispatch => Form::Dispatch,
            CallKind::Respond if facts.meaning == Meaning::Sends => Form::Dispatch,
            CallKind::Respond => Form::Response,
            _ if facts.meaning == Meaning::NamedAsResponse && !facts.statuses.is_empty() => Form::Response,
            CallKind::Enqueue => Form::Enqueue,
            _ => Form::Plain,
        };
        let mut arguments = vec![];
        if matches!(form, Form::Enqueue | Form::Dispatch) {
            // A mail's arguments are those of its action.
            let action = call.receiver.as_ref().and_then(Node::as_call).filter(|_| facts.meaning == Meaning::Delivers);
            arguments.extend(action.unwrap_or(call).args.iter().map(|argument| self.text(argument.span)));
        }
        Call {
            form,
            arguments,
            is_safe: call.form == CallForm::Safe,
            condition: (facts.block.runs == Runs::Later).then(|| "if it is called".into()),
            cause: (facts.block.runs == Runs::AfterCommit).then_some(Cause::AfterCommit),
            ..self.linked(facts, Some(call.name))
        }
    }

    /// The body of a method that `delegate` made.
    pub fn delegation(&self, facts: &CallFacts, to: Name, method: Name, line: Option<u32>) -> Vec<Op> {
        let mut ops = vec![];
        self.implicit(&facts.before, line, None, &mut ops);
        let call = Call { receiver: Some(to), cause: Some("delegate".into()), ..self.linked(facts, Some(method)) };
        ops.push(Op::call(line, call));
        self.implicit(&facts.after, line, None, &mut ops);
        ops
    }

    /// The `b=` of `a.b ||= c`.
    pub fn writer(&self, reader: &syntax::Call, out: &mut Vec<Op>) {
        if let Some(facts) = self.facts.calls.get(&reader.id.writer()).filter(|facts| facts.matters()) {
            let receiver = reader.receiver.as_ref().map(|receiver| self.text(receiver.span));
            let call = Call { receiver, ..self.linked(facts, Some(format!("{}=", reader.name).into())) };
            out.push(Op::call(reader.line, call));
        }
    }

    pub fn implicit(&self, calls: &[Implicit], line: Option<u32>, receiver: Option<Span>, out: &mut Vec<Op>) {
        for Implicit { cause, method, condition, call } in calls {
            self.implicit(&call.before, line, receiver, out);
            if call.matters() {
                let is_block =
                    call.targets.iter().all(|target| matches!(target.code, Code::Closure(_))) && *method == "call";
                let named = match is_block {
                    true => Call { label: Some("block".into()), ..self.linked(call, None) },
                    false => {
                        Call { receiver: receiver.map(|span| self.text(span)), ..self.linked(call, Some(*method)) }
                    }
                };
                out.push(Op::call(line, Call { cause: Some(*cause), condition: *condition, ..named }));
            }
            self.implicit(&call.after, line, receiver, out);
        }
    }

    /// A call with its targets and effects.
    pub fn linked(&self, facts: &CallFacts, method: Option<Name>) -> Call {
        let mut targets = facts.targets.clone();
        if targets.len() > 1 {
            let mut ids = indexmap::IndexSet::new();
            targets.retain(|&target| ids.insert(heading::id(self.world, target)));
        }
        let is_understood = matches!(facts.kind, CallKind::Respond | CallKind::Raise | CallKind::Transaction);
        Call {
            form: if facts.kind == CallKind::Enqueue { Form::Enqueue } else { Form::Plain },
            method,
            meaning: facts.meaning,
            unfollowed: (targets.is_empty() && !is_understood).then(|| facts.unfollowed.unwrap_or(Reason::External)),
            targets,
            inferred: facts.inferred,
            effects: facts.effects.clone(),
            statuses: facts.statuses.clone(),
            raises: facts.raises.clone(),
            rescues: facts.rescues.clone(),
            swallows: facts.swallows,
            block_use: facts.block.clone(),
            ..Call::default()
        }
    }
}

fn is_invocation(call: &syntax::Call) -> bool {
    matches!(call.name.as_str(), "call" | "[]" | "yield")
}
