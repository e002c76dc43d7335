//! A call as it is written: its receiver, its arguments, its block, and what it does to the variable it is made on.

use super::Walker;
use super::changes::changes_its_receiver;
use crate::Name;
use crate::document::Reason;
use crate::infer::calls::{self, Outcome, Site};
use crate::infer::context::{self, Note};
use crate::infer::effect::{BlockUse, Runs};
use crate::infer::facts::{Arguments, CallFacts, CallKind, Guess, Subject};
use crate::infer::memo::remember;
use crate::infer::store::Use;
use crate::infer::tables::Output;
use crate::infer::types::{Atom, Row, Type};
use crate::infer::world::name_in;
use crate::name::name;
use crate::program::{Body, MethodId};
use crate::syntax::{Block, Call, CallForm, Kind, Node, VarScope};

/// Which of the calls that one expression makes is meant.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole(Use),
    /// The `b=` of `a.b += c`, or of `a.b ||= c`, which runs only where there is no value yet.
    Writer {
        fills_gap: bool,
    },
}

impl Walker<'_, '_> {
    /// `assigned` is the value of a writer whose call has none of its own, as in `a.b, c = pair`.
    pub(super) fn eval_call(&mut self, call: &Call, assigned: Option<&Type>, used: Use) -> Type {
        if let (Some(block), None, "lambda" | "proc") = (&call.block, &call.receiver, call.name.as_str()) {
            let block_use = BlockUse { runs: Runs::Later, ..BlockUse::default() };
            self.record(|all| drop(all.calls.insert(call.id, CallFacts { block: block_use, ..CallFacts::default() })));
            return self.eval_lambda(block);
        }
        if let Some(local) = self.template_local(call) {
            return local;
        }
        let receiver = self.receiver_of(call);
        let was_optional = self.is_optional;
        self.is_optional |= call.form == CallForm::Safe;
        let mut args = if call.form == CallForm::BareSuper { self.own_arguments() } else { self.arguments(&call.args) };
        self.is_optional = was_optional;
        assigned.iter().for_each(|&&value| args.given.push(value));
        let is_writer = call.name.is_writer();
        let value =
            self.call_with(call, Part::Whole(if is_writer { Use::EffectsOnly } else { used }), &receiver, &args);
        args.given.pop().filter(|_| is_writer).unwrap_or(value)
    }

    pub(super) fn receiver_of(&mut self, call: &Call) -> Type {
        match &call.receiver {
            // Running the routine's own block here is not handing it to other code.
            Some(Node { kind: Kind::Var(var), .. }) if call.name == "call" => self.read(*var),
            Some(receiver) => self.eval(receiver),
            None => self.current(&self.self_type),
        }
    }

    pub(super) fn call_with(&mut self, call: &Call, part: Part, receiver: &Type, args: &Arguments) -> Type {
        let passed = call.block_arg.as_deref().map(|value| match value.kind {
            Kind::Var(var) => self.read(var),
            _ => self.eval(value),
        });
        let (id, name, used) = match part {
            Part::Whole(used) => (call.id, call.name, used),
            Part::Writer { .. } => (call.id.writer(), format!("{}=", call.name).into(), Use::EffectsOnly),
        };
        let settled = self.is_memoised.then(|| (receiver.out_of_loop(None), super::loops::settled(args)));
        let (receiver, args) = settled.as_ref().map_or((receiver, args), |(receiver, args)| (receiver, args));
        let site = Site {
            has_block: call.block.is_some() || passed.is_some() || call.is_super(),
            on_self: call.is_on_self(),
            used,
            receiver_name: call.receiver.as_ref().and_then(name_in),
            fills_gap: matches!(part, Part::Writer { fills_gap: true }) || self.fills_missing_association(name),
            has_literal_receiver: call.receiver.as_ref().is_some_and(|it| self.is_literal_list(it)),
            ..Site::new(name, args)
        };
        (self.call, self.line) = (Some(id), call.line);
        let mut outcome = if call.is_super() {
            calls::send_super(&mut self.cx(), &site)
        } else {
            calls::send(&mut self.cx(), receiver, &site)
        };
        if let (true, Some(written)) = (self.facts.is_some(), &call.receiver) {
            self.note_doubt(written, receiver, &mut outcome.facts);
        }
        let result = match (&call.block, passed) {
            (Some(block), _) => self.run_block(block, used, &mut outcome),
            (_, Some(passed)) => self.pass_block(&passed, &mut outcome),
            // Without a block of its own, `super` hands on the caller's.
            _ if call.is_super() => self.pass_block(&Type::foreign(name!("block")), &mut outcome),
            _ => Type::default(),
        };
        if site.on_self {
            outcome.facts.targets.iter().for_each(|target| self.forget_assigned_by(target.routine.code));
        }
        if let (Some(changed), Some(subject)) = (outcome.changed_receiver.take(), &call.receiver) {
            self.note_changed_collection(subject, receiver, &changed.with_block_result(&result), &site);
            self.mutate(subject, &changed.with_block_result(&result));
        }
        if let Some(subject) = &call.receiver {
            self.note_change_in_place(subject, receiver, &site);
            if let Some(row) = outcome.leaves_row.filter(|_| receiver.has_new_record()) {
                self.refine(subject, |_, value| {
                    value.map_states(
                        |_, state| if state.row.is_stored() { state } else { state.with(saved_row(state.row, row)) },
                    )
                });
            }
        }
        self.env.ended |= outcome.facts.kind == CallKind::Raise && outcome.facts.targets.is_empty();
        outcome.facts.is_repeated |= self.is_optional;
        let Outcome { returns, facts, asks_any, .. } = outcome;
        let is_exact = !facts.targets.is_empty() && !result.is_empty();
        let value = match facts.kind {
            CallKind::Raise => returns,
            _ if asks_any && result.truth() == Some(false) => Atom::Bool(false).into(),
            // A receiver can be nil where its type does not say so.
            _ if returns.is_empty() || call.form == CallForm::Safe && !receiver.is_blank() => {
                returns.with_block_result(&result).loosened()
            }
            _ => returns.with_block_result(&if is_exact { result } else { result.loosened() }),
        };
        self.record(|all| {
            // Most calls only read a value, and a call that has no facts is taken for one of those.
            if facts == CallFacts::default() && all.subjects.is_none() {
                all.calls.remove(&id);
            } else {
                all.calls.insert(id, facts);
            }
            all.subjects.iter_mut().for_each(|subjects| subjects.extend([(id, Subject::of(receiver))]));
        });
        self.current(&value)
    }

    /// An array that no other code has added to: one that is written out, here or as a method's body, or a constant.
    fn is_literal_list(&self, node: &Node) -> bool {
        let gives_array = |&(_, method): &(_, MethodId)| matches!(&self.world.program[method].body, Body::Def(def, _) if matches!(def.body.kind, Kind::Array(_)));
        match &node.kind {
            Kind::Call(call) if call.is_on_self() && call.args.is_empty() && self.has_context() => {
                let dispatch = self.world.dispatch(self.routine.receiver, call.name, false);
                dispatch.is_some_and(|it| it.is_own && it.found.iter().all(gives_array))
            }
            other => matches!(other, Kind::Array(_) | Kind::Const(_)),
        }
    }

    /// Says what would have to be known to follow the call.
    fn note_doubt(&self, written: &Node, receiver: &Type, facts: &mut CallFacts) {
        let (program, rails) = (&self.world.program, &self.world.rails);
        match (&written.kind, receiver.only()) {
            (Kind::Const(_), Some(Atom::Foreign(path))) if !facts.matters() => {
                facts.unmodelled =
                    remember(|memo| &mut memo.unmodelled, path, || rails.unmodelled_constant(program, path));
            }
            _ if facts.unfollowed != Some(Reason::UnknownReceiver) && facts.guess != Some(Guess::MethodName) => {}
            (Kind::Var(var), _) if var.scope == VarScope::Instance => facts.untyped = Some(var.name),
            (Kind::Call(call), _) if call.args.is_empty() && !calls::is_core(call.name) => {
                facts.untyped = Some(call.name)
            }
            _ => {}
        }
    }

    /// Gives the block's result.
    fn run_block(&mut self, block: &Block, used: Use, outcome: &mut Outcome) -> Type {
        self.mark_dead(block.span, outcome.never_yields);
        if outcome.never_yields {
            return Type::default();
        }
        let (outer, spot) = ((self.self_type, self.muted, self.scene), self.spot());
        self.scene.format = outcome.format.or(self.scene.format);
        let outer_subject = outcome.binds_subject.then(|| self.cx().replace_subject(outcome.yields.part(0)));
        self.self_type = outcome.block_self.take().unwrap_or(self.self_type);
        self.muted.add(&outcome.mutes);
        let gives_it = used == Use::Value && (outcome.returns.awaits_block() || outcome.asks_any)
            || outcome.changed_receiver.is_some();
        let block_use = if gives_it { Use::Value } else { Use::EffectsOnly };
        let (result, broke) = self.eval_block(block, &outcome.yields, outcome.facts.block.runs, block_use);
        (self.self_type, self.muted, self.scene) = outer;
        if let Some(subject) = outer_subject {
            self.cx().replace_subject(subject);
        }
        if outcome.facts.block.runs != Runs::Each || spot.is_none() {
            outcome.returns.add(&broke);
            return result;
        }
        self.end_loop(spot);
        outcome.returns.add(&broke.out_of_loop(spot));
        result.out_of_loop(spot)
    }

    /// Other code may hold the same hash or list, and must no longer trust what it has.
    fn note_changed_collection(&mut self, subject: &Node, before: &Type, after: &Type, site: &Site) {
        let is_own = matches!(subject.kind, Kind::Var(var) if self.own_collections.contains(&var.name));
        let key = match site.args.at(0).only() {
            Some(Atom::Sym(key) | Atom::Str(key)) if matches!(site.name.as_str(), "[]=" | "store" | "delete") => {
                Some(key)
            }
            _ => None,
        };
        if !self.has_context() || is_own && self.env.holders_of(before) <= 1 {
            return;
        }
        let is_local = matches!(subject.kind, Kind::Var(var) if !var.name.starts_with('@'));
        for &atom in before.atoms().iter() {
            match atom {
                Atom::Hash(id) => {
                    self.note(context::Subject::ANYTHING, Note::KeyChanged(id, key), &Type::plain());
                    self.note(context::Subject::ANYTHING, Note::HashChanged(id), &Type::plain());
                }
                Atom::List(_) | Atom::Tuple(_) if is_local && after.elements().names().next().is_some() => {
                    self.note(context::Subject::ANYTHING, Note::ListGrown(atom), after);
                }
                _ => {}
            }
        }
    }

    /// `order.notes << text` and `title.strip!` change an attribute with no call of its writer.
    fn note_change_in_place(&mut self, subject: &Node, receiver: &Type, site: &Site) {
        let may_be_value = receiver.unknown || receiver.atoms().contains(&Atom::Plain);
        if !(self.has_context() && may_be_value && changes_its_receiver(site.name)) {
            return;
        }
        match attribute_in(subject) {
            Some(attribute) => calls::note_unplaced_assignment(&mut self.cx(), attribute, &Type::unknown()),
            None if subject.as_call().is_some_and(|call| call.name == "[]" && call.is_on_self()) => {
                let own = self.self_type;
                calls::note_any_assignments(&mut self.cx(), &own);
            }
            None => {}
        }
    }

    /// `&value`: the routine's own block, a lambda from a class body, or `method(:name)`.
    fn pass_block(&mut self, passed: &Type, outcome: &mut Outcome) -> Type {
        if passed.atoms().contains(&Atom::Foreign(name!("block"))) {
            if !outcome.never_yields {
                self.hand_out(Output::Yield, &outcome.yields);
            }
            outcome.block_self.iter().for_each(|inner| self.hand_out(Output::BlockSelf, inner));
            return Atom::BlockResult.into();
        }
        let args = Arguments::of((0..2).map(|index| outcome.yields.part(index)));
        let lambdas = passed.without(|atom| !matches!(atom, Atom::Lambda(_)));
        if !lambdas.is_blank() {
            return calls::send_named(&mut self.cx(), &lambdas, "call", &args).returns;
        }
        if passed.unknown || passed.is_empty() {
            self.note(context::Subject::ANYTHING, Note::LambdaCalled, &Type::plain());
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
                for (own, state) in self.self_type.objects() {
                    self.write_instance(own, state, format!("@{}", call.name).into(), changed);
                }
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

/// Only a record that was surely new is fresh after its save.
fn saved_row(before: Row, after: Row) -> Row {
    if after == Row::Fresh && before != Row::New { Row::Stored } else { after }
}

/// `settings` for `user.settings[:theme]` and for `self[:settings]`.
fn attribute_in(subject: &Node) -> Option<Name> {
    let call = subject.as_call()?;
    match (call.name.as_str(), &call.receiver) {
        ("[]", Some(inner)) if !call.is_on_self() => attribute_in(inner),
        _ => name_in(subject),
    }
}
