//! Applies what `.codebase_index_flow.yml` says about a method to its calls.

use super::{Outcome, Site};
use crate::Name;
use crate::document::Effect;
use crate::infer::facts::CallFacts;
use crate::infer::hints::Hint;
use crate::infer::types::{Atom, Row, Type};
use crate::infer::walker::Walker;
use crate::rails::Role;

impl Walker<'_, '_> {
    fn hints_for(&self, receiver: &Type, name: Name) -> Vec<Hint> {
        let is_of = |class: Name| {
            receiver.atoms().iter().any(|atom| match atom {
                Atom::Object(own, _) => self.world.ancestor_names(own.class().instances()).any(|name| name == class),
                Atom::Foreign(path) => path.split('.').next() == Some(class.as_str()),
                _ => false,
            })
        };
        self.world
            .hints
            .named(name)
            .iter()
            .filter(|(class, _)| class.is_none_or(is_of))
            .map(|(_, hint)| *hint)
            .collect()
    }

    pub(in crate::infer) fn hinted_type(&self, receiver: &Type, name: Name) -> Option<Type> {
        self.world.hints.named(name).first()?;
        self.hints_for(receiver, name).into_iter().find_map(|hint| {
            let Hint::Gives(class, many) = hint else { return None };
            let class = self.world.program.namespace_named(&class)?;
            let one = self.world.instance(class, true, Row::Either);
            Some(match (many, self.world.rails.role(class)) {
                (true, Role::Model) => Atom::Relation(class, None).into(),
                (true, _) => Type::list(one),
                (false, _) => one,
            })
        })
    }

    pub(super) fn apply_hints(&mut self, receiver: &Type, site: &Site, outcome: &mut Outcome) {
        if self.world.hints.named(site.name).is_empty() {
            return;
        }
        for hint in self.hints_for(receiver, site.name) {
            match hint {
                Hint::Noise => outcome.facts = CallFacts::default(),
                Hint::Io => *outcome = std::mem::take(outcome).with_effect(Effect::Io, None),
                Hint::Enqueue => {
                    outcome.facts = self.custom_enqueue(receiver, site, std::mem::take(&mut outcome.facts))
                }
                Hint::Gives(..) => {
                    outcome.returns = self.hinted_type(receiver, site.name).unwrap_or_else(Type::unknown)
                }
            }
        }
    }
}
