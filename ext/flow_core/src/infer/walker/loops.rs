//! Where a value starts and stops being another in each round of a loop.

use super::Walker;
use crate::infer::calls;
use crate::infer::facts::Arguments;
use crate::infer::types::{Spot, Type};
use crate::syntax::{Kind, Node, Var, VarScope};

impl Walker<'_, '_> {
    /// The call that is being worked out. None where only types are wanted.
    pub(super) fn spot(&self) -> Option<Spot> {
        self.facts.as_ref().map(|_| Spot { code: self.routine.code, line: self.line })
    }

    pub(super) fn end_loop(&mut self, ended: Option<Spot>) {
        if let Some(spot) = ended {
            self.env.end_loop(spot);
            self.returns = self.returns.out_of_loop(ended);
        }
    }

    /// What the variable of a `for` is given.
    pub(super) fn elements_for(&mut self, head: &Node, collection: &Type) -> Type {
        if self.facts.is_none() || !collection.has_relation() && !collection.elements().has_objects() {
            return collection.elements();
        }
        self.line = head.line;
        let (elements, load) = calls::each_of(&mut self.cx(), collection, "each".into());
        self.record(|facts| drop(facts.implicit.insert(head.span, load.into_iter().collect())));
        elements
    }

    /// Whether what `target ||= value` keeps is still there in the next round of any loop around it.
    pub(super) fn outlives_round(&self, target: &Node) -> bool {
        match &target.kind {
            Kind::Var(Var { scope: VarScope::Instance, .. }) => !self.self_type.trail.has_loop(),
            Kind::Call(call) if call.name != "[]" && call.is_on_self() => !self.self_type.trail.has_loop(),
            _ => true,
        }
    }
}

/// For a call that is made in one round only.
pub(super) fn settled(args: &Arguments) -> Arguments {
    let settle = |value: &Type| value.out_of_loop(None);
    Arguments { given: args.given.iter().map(settle).collect(), splat: args.splat.as_ref().map(settle), ..*args }
}
