//! A lambda's operations stay in the method that wrote it. Its arguments and its result pass through slots, and a flow
//! in which nothing can call it leaves it out.

use super::Walker;
use crate::Name;
use crate::infer::context::{Note, Query, Subject};
use crate::infer::effect::Runs;
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Type};
use crate::name::name;
use crate::syntax::Block;

impl Walker<'_, '_> {
    pub(super) fn eval_lambda(&mut self, block: &Block) -> Type {
        let file = self.world.written(self.routine.code).map_or(0, |written| written.file.index());
        let key = Name::from(format!("{file}:{}", block.span.start));
        let mut args = self.ask(Query::Read(arguments_of(key)));
        let may_be_called_unseen = !self.has_context()
            || self.is_noted(Subject::ANYTHING, Note::LambdaCalled)
            || !self.ask(Query::StartsChanged).is_empty();
        if may_be_called_unseen {
            args.add(&self.read_slot(arguments_of(key)));
        }
        let is_dead = args.is_empty() && !may_be_called_unseen;
        self.mark_dead(block.span, is_dead);
        if !is_dead {
            let (result, _) = self.eval_block(block, &args.aged(), Runs::Later, Use::Value);
            let result = result.with_block_result(&Type::unknown());
            self.write_slot(result_of(key), &result);
            self.ask(Query::Write(result_of(key), result));
        }
        Atom::Lambda(key).into()
    }

    /// `args` is their tuple.
    pub(super) fn call_lambda(&mut self, key: Name, args: &Type) -> Type {
        self.write_slot(arguments_of(key), args);
        self.ask(Query::Write(arguments_of(key), *args));
        let result = self.ask(Query::Read(result_of(key)));
        if result.is_empty() { self.read_slot(result_of(key)) } else { result.aged().loosened() }
    }
}

fn arguments_of(key: Name) -> Slot {
    Slot::Keyed(key, name!("arguments"))
}

fn result_of(key: Name) -> Slot {
    Slot::Keyed(key, name!("result"))
}
