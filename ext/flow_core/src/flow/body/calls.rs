//! The operation for one call, from what inference found out about it.

use indexmap::IndexSet;
use thin_vec::ThinVec;

use super::control::{Lowering, Position, local_name};
use super::{Call, Form, Op, OpKind, Transfer, heading, shown, stubs};
use crate::Name;
use crate::document::{Reason, Unmodelled, UnmodelledKind};
use crate::infer::{CallFacts, CallKind, Code, Implicit, Meaning, Runs};
use crate::rails::{self, Cause};
use crate::syntax::{self, CallForm, Jump, Kind, Node, Span};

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
        if let Some(name) = facts.unmodelled {
            let (kind, line) = (UnmodelledKind::Constant, Some(call.line));
            self.unmodelled.borrow_mut().push(Unmodelled { kind, name, file_path: self.path(), line });
        }
        if let (CallKind::Formats, Some(block)) = (facts.kind, &call.block) {
            return self.formats(block, call.line, out);
        }
        let receiver = call.receiver.as_ref().map(|receiver| receiver.span).filter(|span| span.start < span.end);
        self.implicit(&facts.before, Some(call.line), receiver, out);
        if facts.kind == CallKind::Raise && facts.targets.is_empty() {
            out.push(self.raise(call, facts));
        } else {
            let block = self.block(call, facts);
            if self.is_in_stub() && stubs::only_runs_block(facts, &block) {
                return out.extend(block);
            }
            let stands_alone = position != Position::Inner && facts.kind == CallKind::Plain;
            let matters = if self.is_in_stub() { facts.shows_in_stub() } else { facts.is_listed() || stands_alone };
            let is_shown = matters || shown(&block).next().is_some();
            if is_shown || !block.is_empty() || transfer(call, facts).is_some() || self.asks_for_right(call) {
                // The receiver of `&:name` is not written, but it is not `self` either.
                let receiver = receiver.map(|span| self.text(span)).or(call.receiver.as_ref().map(|_| "it".into()));
                let op = Op::call(call.line, stubs::named(call, Call { receiver, block, ..self.written(call, facts) }));
                out.push(Op { is_shown, raises_again: self.raised_again_by_callee(call, facts), ..op });
            }
        }
        if let Some(receiver) = &call.receiver
            && is_invocation(call)
        {
            out.extend(self.invocation(receiver, call));
        }
        self.implicit(&facts.after, Some(call.line), receiver, out);
    }

    fn asks_for_right(&self, call: &syntax::Call) -> bool {
        rails::access::is_question(&call.name) && !call.args.is_empty() && !self.is_in_stub()
    }

    /// Runs the routine's own block, or a lambda that it keeps in a local.
    fn invocation(&self, callable: &Node, call: &syntax::Call) -> Option<Op> {
        if self.is_own_block(callable) {
            return Some(Op::hidden(call.line, OpKind::Yield));
        }
        let local = local_name(callable).filter(|local| self.lambdas.borrow().contains(local))?;
        let runs = Call { method: Some(call.name), transfer: Some(Transfer::Runs(local)), ..Call::default() };
        Some(Op::hidden(call.line, OpKind::Call(runs.into())))
    }

    fn block(&self, call: &syntax::Call, facts: &CallFacts) -> Vec<Op> {
        let Some(block) = &call.block else {
            return match &call.block_arg {
                Some(passed) => self.invocation(passed, call).into_iter().collect(),
                // Without a block of its own, `super` hands on the caller's.
                None if call.is_super() => vec![Op::hidden(call.line, OpKind::Yield)],
                None => vec![],
            };
        };
        if self.is_dead(block.span) {
            return vec![];
        }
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
            CallKind::Dispatch if !self.is_in_stub() => Form::Dispatch,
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
        let is_check = rails::access::kind_of(&call.name).is_some() && !self.is_in_stub() || self.asks_for_right(call);
        let checked = call.args.first().zip(call.args.last()).filter(|_| is_check);
        Call {
            form,
            arguments,
            checked: checked.map(|(first, last)| self.text(Span { start: first.span.start, end: last.span.end })),
            columns: facts
                .effects
                .iter()
                .any(|effect| effect.as_sql().is_some())
                .then(|| written_columns(call))
                .flatten(),
            is_safe: call.form == CallForm::Safe,
            is_super: call.is_super(),
            transfer: transfer(call, facts),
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
        ops.push(Op::call(line, Call { is_delegation: true, ..call }));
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
        for Implicit { cause, method, condition, place, call } in calls {
            let (line, receiver) = place.map_or((line, receiver), |place| (Some(place.line), None));
            let first = out.len();
            self.implicit(&call.before, line, receiver, out);
            if call.is_listed() {
                let is_block =
                    call.routines().all(|target| matches!(target.code, Code::Closure(_))) && *method == "call";
                let named = match is_block {
                    true => Call { label: Some("block".into()), ..self.linked(call, None) },
                    false => {
                        Call { receiver: receiver.map(|span| self.text(span)), ..self.linked(call, Some(*method)) }
                    }
                };
                out.push(Op::call(line, Call { cause: Some(*cause), condition: *condition, ..named }));
            }
            self.implicit(&call.after, line, receiver, out);
            for op in &mut out[first..] {
                if let (OpKind::Call(call), Some(place)) = (&mut op.kind, place) {
                    call.file.get_or_insert(self.world.program[place.file].path);
                }
            }
        }
    }

    /// A call with its targets and effects.
    pub fn linked(&self, facts: &CallFacts, method: Option<Name>) -> Call {
        let (mut targets, mut instances): (ThinVec<_>, _) = (facts.routines().collect(), facts.targets.clone());
        if targets.len() > 1 {
            let mut ids = IndexSet::new();
            targets.retain(|&target| ids.insert(heading::id(self.world, target)));
            instances.retain(|instance| instance.callee.is_some() || targets.contains(&instance.routine));
        }
        let is_understood = matches!(facts.kind, CallKind::Respond | CallKind::Raise | CallKind::Transaction);
        Call {
            form: if facts.kind == CallKind::Enqueue { Form::Enqueue } else { Form::Plain },
            method,
            meaning: facts.meaning,
            unfollowed: if targets.is_empty() && !is_understood {
                facts.unfollowed.or(Some(Reason::External))
            } else {
                facts.has_more_targets.then_some(Reason::Dynamic)
            },
            targets,
            instances,
            is_repeated: facts.is_repeated,
            inferred: facts.inferred,
            is_autosave: facts.is_autosave,
            effects: facts.effects.clone(),
            reads: facts.reads.clone(),
            repeats: facts.repeats.clone(),
            missing_template: facts.missing_template,
            service: facts.service,
            untyped: facts.untyped,
            statuses: facts.statuses.clone(),
            raises: facts.raises.clone(),
            rescues: facts.rescues.clone(),
            swallows: facts.swallows,
            block_use: facts.block.clone(),
            ..Call::default()
        }
    }
}

fn transfer(call: &syntax::Call, facts: &CallFacts) -> Option<Transfer> {
    match call.name.as_str() {
        _ if call.receiver.is_some() || !facts.targets.is_empty() => None,
        "throw" => Some(Transfer::Throws),
        "catch" => Some(Transfer::Catches),
        _ => None,
    }
}

fn is_invocation(call: &syntax::Call) -> bool {
    matches!(call.name.as_str(), "call" | "[]" | "yield")
}

/// The keys of a hash, a symbol, or the words of some SQL, as the first argument.
fn written_columns(call: &syntax::Call) -> Option<ThinVec<Name>> {
    match &call.args.first()?.kind {
        Kind::Hash(pairs) => pairs.iter().map(|pair| pair.key.as_ref()?.literal_name()).collect(),
        Kind::Sym(name) | Kind::Str(name) => {
            Some(name.split(|it: char| !it.is_alphanumeric() && it != '_').map(Name::new).collect())
        }
        _ => None,
    }
}
