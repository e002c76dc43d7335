//! Code that fills in what a test has just found to be missing, as `user.profile || user.build_profile` does.

use super::Walker;
use crate::Name;
use crate::infer::facts::Code;
use crate::infer::types::{Atom, Type};
use crate::infer::world::name_in;
use crate::syntax::{Call, Node};

impl Walker<'_, '_> {
    /// The right side of `target ||= value`.
    pub(super) fn eval_for_gap(&mut self, target: &Node, value: &Node) -> Type {
        let was_memoised = self.is_memoised;
        self.is_memoised |= self.facts.is_some() && self.outlives_round(target);
        let value = self.maybe(|this| {
            this.note_missing(target);
            this.eval(value)
        });
        self.is_memoised = was_memoised;
        self.note_kept(&value);
        value
    }

    /// From here on, the association that the expression is named after is taken to hold nothing.
    pub(super) fn note_missing(&mut self, tested: &Node) {
        let name = match self.routine.code {
            Code::Method(method) if tested.as_call().is_some_and(Call::is_super) => {
                Some(self.world.program[method].name)
            }
            _ => name_in(tested),
        };
        let name = name.filter(|_| self.has_context()).map(|name| Name::new(name.trim_start_matches('@')));
        if let Some(name) = name.filter(|name| self.world.associations.contains_key(name)) {
            self.env.set(marker(&name), Atom::Bool(true).into());
        }
    }

    pub(super) fn fills_missing_association(&self, method: Name) -> bool {
        let built = ["build_", "create_"].iter().find_map(|verb| method.strip_prefix(verb));
        let association = built.map(|name| name.trim_end_matches('!')).or(method.strip_suffix('='));
        association
            .filter(|_| self.has_context())
            .and_then(|name| self.env.get(marker(name)))
            .is_some_and(|it| it.truth() == Some(true))
    }
}

/// It is kept as a local that no code can name.
fn marker(association: &str) -> Name {
    format!("no {association}").into()
}
