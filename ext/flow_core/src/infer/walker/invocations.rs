//! A call as it is written: its receiver, its arguments, its block, and what it does to the variable it is made on.

use super::Walker;
use super::conditions::with_row;
use crate::Name;
use crate::infer::calls::{self, Outcome, Site};
use crate::infer::effect::{BlockUse, Runs};
use crate::infer::facts::{Arguments, CallFacts, CallKind, Subject};
use crate::infer::store::Use;
use crate::infer::tables::Output;
use crate::infer::types::{Atom, Row, Type};
use crate::infer::world::name_in;
use crate::name::name;
use crate::syntax::{Call, CallForm, CallId, Kind, Node};

impl Walker<'_, '_> {
    /// `assigned` is the value of a writer whose call has none of its own, as in `a.b, c = pair`.
    pub(super) fn eval_call(&mut self, call: &Call, assigned: Option<&Type>, used: Use) -> Type {
        if let (Some(block), None, "lambda" | "proc") = (&call.block, &call.receiver, call.name.as_str()) {
            let block_use = BlockUse { runs: Runs::Later, ..BlockUse::default() };
            self.record(|all| drop(all.calls.insert(call.id, CallFacts { block: block_use, ..CallFacts::default() })));
            return self.eval_lambda(block);
        }
        let receiver = self.receiver_of(call);
        let mut args = if call.form == CallForm::BareSuper { self.own_arguments() } else { self.arguments(&call.args) };
        assigned.iter().for_each(|&&value| args.given.push(value));
        let is_writer = call.name.is_writer();
        let value =
            self.call_with(call, call.id, call.name, &receiver, &args, if is_writer { Use::EffectsOnly } else { used });
        args.given.pop().filter(|_| is_writer).unwrap_or(value)
    }

    pub(super) fn receiver_of(&mut self, call: &Call) -> Type {
        match &call.receiver {
            Some(receiver) => self.eval(receiver),
            None => self.self_type,
        }
    }

    pub(super) fn call_with(
        &mut self,
        call: &Call,
        id: CallId,
        name: Name,
        receiver: &Type,
        args: &Arguments,
        used: Use,
    ) -> Type {
        let passed = call.block_arg.as_ref().map(|value| self.eval(value));
        let site = Site {
            name,
            args,
            has_block: call.block.is_some() || passed.is_some() || call.is_super(),
            on_self: call.is_on_self(),
            used,
            receiver_name: call.receiver.as_ref().and_then(name_in),
        };
        let mut outcome = if call.is_super() {
            calls::send_super(&mut self.cx(), &site)
        } else {
            calls::send(&mut self.cx(), receiver, &site)
        };
        let result = match (&call.block, passed) {
            (Some(block), _) => {
                let outer_self = outcome.block_self.take().map(|inner| std::mem::replace(&mut self.self_type, inner));
                let gives_it =
                    (used == Use::Value && outcome.returns.awaits_block()) || outcome.changed_receiver.is_some();
                let block_use = if gives_it { Use::Value } else { Use::EffectsOnly };
                let (result, broke) = self.eval_block(block, &outcome.yields, name == "define_method", block_use);
                outer_self.into_iter().for_each(|outer| self.self_type = outer);
                outcome.returns.add(&broke);
                result
            }
            (_, Some(passed)) => self.pass_block(&passed, &mut outcome),
            // Without a block of its own, `super` hands on the caller's.
            _ if call.is_super() => self.pass_block(&Type::foreign(name!("block")), &mut outcome),
            _ => Type::default(),
        };
        if site.on_self {
            outcome.facts.targets.iter().for_each(|target| self.forget_assigned_by(target.code));
        }
        if let (Some(changed), Some(subject)) = (outcome.changed_receiver.take(), &call.receiver) {
            self.mutate(subject, &changed.with_block_result(&result));
        }
        if let Some(subject) = call.receiver.as_ref().filter(|_| receiver.has_new_record()) {
            match name.as_str() {
                "save!" | "update!" => self.refine(subject, |_, value| with_row(value, Row::Stored)),
                "save" | "update" => self.refine(subject, |_, value| with_row(value, Row::Either)),
                _ => {}
            }
        }
        self.env.ended |= outcome.facts.kind == CallKind::Raise;
        let Outcome { returns, facts, .. } = outcome;
        self.record(|all| {
            all.calls.insert(id, facts);
            all.subjects.iter_mut().for_each(|subjects| subjects.extend([(id, Subject::of(receiver))]));
        });
        returns.with_block_result(&result)
    }

    /// `&value`: the routine's own block, a lambda from a class body, or `method(:name)`.
    fn pass_block(&mut self, passed: &Type, outcome: &mut Outcome) -> Type {
        if passed.atoms().contains(&Atom::Foreign(name!("block"))) {
            self.store.hand_out(Output::Yield, &outcome.yields);
            outcome.block_self.iter().for_each(|inner| self.store.hand_out(Output::BlockSelf, inner));
            return Atom::BlockResult.into();
        }
        let args = Arguments::of((0..2).map(|index| outcome.yields.part(index)));
        let lambdas = passed.without(|atom| !matches!(atom, Atom::Lambda(_)));
        if !lambdas.is_blank() {
            return calls::send_named(&mut self.cx(), &lambdas, "call", &args).returns;
        }
        let procs = passed.without(|atom| !matches!(atom, Atom::Proc(_)));
        let called = calls::call_procs(&mut self.cx(), &procs, outcome.block_self.take().as_ref(), &args);
        outcome.facts.after.extend(called.facts.into_implicit("block", "call"));
        called.returns.or(&Type::unknown())
    }

    /// After `list << item` or `hash[key] = value`, the variable holds the new element too.
    fn mutate(&mut self, subject: &Node, changed: &Type) {
        match &subject.kind {
            Kind::Var(var) => self.write(*var, changed),
            Kind::OpAssign(_, assign) => self.mutate(&assign.target, changed),
            // A reader usually gives the instance variable of its own name.
            Kind::Call(call) if call.is_on_self() && call.args.is_empty() => {
                let own: Vec<_> = self.self_type.receivers().collect();
                own.into_iter().for_each(|own| self.write_instance(own, format!("@{}", call.name).into(), changed));
            }
            Kind::Call(call) if call.name == "[]" => {
                if let Some(Node { kind: Kind::Var(var), .. }) = &call.receiver {
                    let outer =
                        self.read(*var).map_inner(&|value| if value.truthy().is_empty() { *changed } else { *value });
                    self.write(*var, &outer);
                }
            }
            _ => {}
        }
    }
}
