//! Hands a call's `self` and arguments to a routine, and takes what that hands back.

use super::Walker;
use super::knowledge::Knowledge;
use super::parameters::distribute;
use crate::infer::context::{Context, Outputs};
use crate::infer::facts::{Arguments, Code, Routine, Statuses, Target};
use crate::infer::store::{Question, Use};
use crate::infer::tables::Output;
use crate::infer::types::{Atom, Type, Types};
use crate::rails::{Role, Sequence};

/// One call of a routine.
#[derive(Clone, Copy)]
pub(in crate::infer) struct Invocation<'a> {
    pub routine: Routine,
    /// What `self` is in it.
    pub own: Type,
    pub args: &'a Arguments,
    pub used: Use,
    pub has_block: bool,
}

pub(in crate::infer) struct Entered {
    pub target: Target,
    pub returns: Type,
    /// The tuple of arguments for the call's block.
    pub yields: Type,
    pub block_self: Type,
    pub never_yields: bool,
    pub throws: bool,
    /// It is a stub's, and does nothing that a flow would show.
    pub is_silent: bool,
    pub statuses: Statuses,
}

impl Walker<'_, '_> {
    pub(super) fn enter(&mut self, call: Invocation) -> Entered {
        let Invocation { routine, args, used, has_block, .. } = call;
        let params = self.world.written(routine.code).map_or(&[][..], |written| written.params);
        let [returns, yields, block_self] = match &mut self.knowledge {
            Knowledge::Flow(solver) if self.is_deferring => [Output::Result, Output::Yield, Output::BlockSelf]
                .map(|it| solver.inference.general_output(routine, it)),
            Knowledge::Flow(solver) => {
                let given = match self.world.written(routine.code) {
                    // One that has no code passes its arguments on as they are.
                    None if args.splat.is_none() => [Type::array(&args.given)].into_iter().collect(),
                    None => [Type::unknown()].into_iter().collect(),
                    Some(_) if args.given_elsewhere => solver.inference.general_params(routine),
                    Some(_) => distribute(params, args),
                };
                return self.enter_in_context(call, given);
            }
            Knowledge::App(store) => {
                let is_kept = !args.given_elsewhere && store.growing.is_some() && !params.is_empty();
                let given = if is_kept { distribute(params, args) } else { Types::new() };
                let returns = store.ask(Question::Enter(routine, given[..].into(), used));
                let mut output =
                    |output| if has_block { store.ask(Question::Output(routine, output)) } else { Type::default() };
                [returns, output(Output::Yield), output(Output::BlockSelf)]
            }
        };
        let target = Target { routine, callee: None };
        Entered {
            target,
            returns,
            yields,
            block_self,
            never_yields: false,
            throws: false,
            is_silent: matches!(routine.code, Code::Method(method) if self.world.is_inert(method)),
            statuses: Statuses::default(),
        }
    }

    fn enter_in_context(
        &mut self,
        Invocation { routine, own, used, has_block, .. }: Invocation,
        given: Types,
    ) -> Entered {
        let holds_records =
            self.world.role(routine.receiver) != Role::Model && own.objects().any(|(_, state)| state.origin.is_known());
        let records = self.env.inserted.without(|atom| matches!(atom, Atom::Inserted(_, None)));
        let context = Context {
            routine,
            own,
            params: given.iter().map(|value| value.shallow(3)).collect(),
            inserted: if holds_records { records } else { Type::default() },
            muted: self.muted,
            scene: self.scene_for(routine),
        };
        let (position, outputs) = self.callee_for(context, used);
        self.note_inserts(&outputs.inserted);
        // A chain of callbacks stops a throw, though a record is not destroyed if one that depends on it is not.
        let is_cascade = [routine, self.routine].iter().all(|it| it.code == Code::Sequence(Sequence::Destroy));
        self.outputs.throws |= outputs.throws && (is_cascade || !matches!(routine.code, Code::Sequence(_)));
        // The callee may assign what this routine remembers.
        self.env.loosen(|name| name.starts_with('@'));
        let mut statuses = Statuses { unknown: outputs.statuses.unknown, ..Statuses::default() };
        for atom in outputs.statuses.atoms().iter() {
            if let Atom::Status(code, symbol) = *atom {
                statuses.add(&Statuses { symbol, ..Statuses::of(&[code]) });
            }
        }
        Entered {
            target: Target { routine, callee: Some(position as u32) },
            returns: outputs.result,
            yields: if has_block { outputs.yields } else { Type::default() },
            block_self: outputs.block_self,
            never_yields: has_block && outputs.yields == Type::default(),
            throws: outputs.throws,
            is_silent: !outputs.shows
                && self.world.is_stub(routine)
                && (!has_block || outputs.yields == Type::default()),
            statuses,
        }
    }

    /// Its position among the routine's callees, and what it hands back. A walk enters each only once.
    fn callee_for(&mut self, context: Context, used: Use) -> (usize, Outputs) {
        let Knowledge::Flow(solver) = &mut self.knowledge else { return Default::default() };
        let id = solver.id_of(context);
        let entry = self.callees.entry((id, used));
        (entry.index(), *entry.or_insert_with(|| solver.enter(id, used)))
    }

    pub(super) fn note_inserts(&mut self, inserted: &Type) {
        if self.has_context() && !self.is_deferring {
            self.env.inserted.add(inserted);
            self.outputs.inserted.add(inserted);
        }
    }

    /// Tells the callers all that the routine's calls can respond with.
    pub(super) fn hand_out_statuses(&mut self) {
        let Some(facts) = &self.facts else { return };
        let (mut all, is_stub) = (vec![], self.world.is_stub(self.routine));
        self.outputs.shows |= is_stub && self.outputs.throws;
        facts.each_call(&mut |call| {
            self.outputs.shows |= is_stub && (call.shows_in_stub() || !call.permits.is_empty());
            self.outputs.statuses.unknown |= call.statuses.unknown;
            let symbol = call.statuses.symbol.filter(|_| call.statuses.codes.len() == 1);
            all.extend(call.statuses.codes.iter().map(|&code| (code, symbol)));
        });
        all.sort_unstable();
        for (code, symbol) in all {
            self.outputs.statuses.add(&Atom::Status(code, symbol).into());
        }
    }
}
