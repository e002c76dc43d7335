//! Where a walk gets what it knows of other routines: from the whole app's tables, or from one flow.

use super::Walker;
use crate::Name;
use crate::infer::context::{Note, Query, Solver, Subject};
use crate::infer::store::{Question, Store};
use crate::infer::tables::{Output, Slot};
use crate::infer::types::Type;

pub(super) enum Knowledge<'s, 'a> {
    App(&'s mut Store<'a>),
    Flow(&'s mut Solver<'a>),
}

impl Walker<'_, '_> {
    /// Whether the routine is read for one context, so that its values may decide branches.
    pub(super) fn has_context(&self) -> bool {
        matches!(self.knowledge, Knowledge::Flow(_))
    }

    /// Empty without a context.
    pub(super) fn ask(&mut self, query: Query) -> Type {
        match &mut self.knowledge {
            Knowledge::Flow(solver) => solver.ask(query),
            Knowledge::App(_) => Type::default(),
        }
    }

    /// What any code of the app may have put there.
    pub(super) fn read_slot(&mut self, slot: Slot) -> Type {
        match &mut self.knowledge {
            Knowledge::App(store) => store.ask(Question::Read(slot)).loosened(),
            Knowledge::Flow(solver) => solver.inference.general_value(slot),
        }
    }

    pub(super) fn write_slot(&mut self, slot: Slot, value: &Type) {
        if let (Knowledge::App(store), false) = (&mut self.knowledge, value.is_empty()) {
            store.ask(Question::Write(slot, *value));
        }
    }

    pub(super) fn note(&mut self, subject: Subject, note: Note, value: &Type) {
        // What is only enqueued happens to other copies of the records.
        if !self.is_deferring {
            let value = if value.is_empty() { Type::unknown() } else { value.with_block_result(&Type::unknown()) };
            self.ask(Query::Note(subject, note.bare(), value.bare()));
        }
    }

    pub(super) fn is_noted(&mut self, subject: Subject, note: Note) -> bool {
        !self.ask(Query::Recall(subject, note.bare())).is_empty()
    }

    pub(super) fn action(&mut self) -> Option<Name> {
        self.dispatched_action().or_else(|| self.ask(Query::Action).names().next())
    }

    pub(super) fn hand_out(&mut self, output: Output, value: &Type) {
        match (&mut self.knowledge, output) {
            (Knowledge::App(store), _) => _ = store.ask(Question::HandOut(output, *value)),
            (_, Output::Result) => _ = self.outputs.result.add(value),
            (_, Output::Yield) => _ = self.outputs.yields.add(&value.loosened()),
            (_, Output::BlockSelf) => _ = self.outputs.block_self.add(value),
        }
    }

    /// Whether a guess may be made now. If not, the routine is walked again once it may.
    pub(super) fn may_guess(&mut self) -> bool {
        match &mut self.knowledge {
            Knowledge::App(store) => !store.ask(Question::MayGuess).is_blank(),
            Knowledge::Flow(_) => true,
        }
    }
}
