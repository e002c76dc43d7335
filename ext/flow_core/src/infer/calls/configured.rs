//! Applies what `.codebase_index_flow.yml` says about a method to its calls.

use super::{Outcome, Site, jobs};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::CallFacts;
use crate::infer::hints::Hint;
use crate::infer::types::{Atom, State, Type};
use crate::infer::walker::CallCx;
use crate::rails::Role;

fn hints_for(cx: &CallCx, receiver: &Type, name: Name) -> Vec<Hint> {
    let is_of = |class: Name| {
        receiver.atoms().iter().any(|atom| match atom {
            Atom::Object(own, _) => cx.world.ancestor_names(own.class().instances()).any(|name| name == class),
            Atom::Foreign(path) => path.split('.').next() == Some(class.as_str()),
            _ => false,
        })
    };
    cx.world.hints.named(name).iter().filter(|(class, _)| class.is_none_or(is_of)).map(|(_, hint)| *hint).collect()
}

pub(in crate::infer) fn hinted_type(cx: &CallCx, receiver: &Type, name: Name) -> Option<Type> {
    cx.world.hints.named(name).first()?;
    hints_for(cx, receiver, name).into_iter().find_map(|hint| {
        let Hint::Gives(class, many) = hint else { return None };
        let class = cx.world.program.namespace_named(&class)?;
        let one = cx.world.instance(class, true, State::UNKNOWN);
        Some(match (many, cx.world.rails.role(class)) {
            (true, Role::Model) => Atom::Relation(class, None).into(),
            (true, _) => Type::list(one),
            (false, _) => one,
        })
    })
}

pub(super) fn apply_hints(cx: &mut CallCx, receiver: &Type, site: &Site, outcome: &mut Outcome) {
    if cx.world.hints.named(site.name).is_empty() {
        return;
    }
    for hint in hints_for(cx, receiver, site.name) {
        match hint {
            Hint::Noise => outcome.facts = CallFacts::default(),
            Hint::Io => *outcome = std::mem::take(outcome).with_effect(Effect::Io(None)),
            Hint::Enqueue => {
                outcome.facts = jobs::custom_enqueue(cx, receiver, site, std::mem::take(&mut outcome.facts))
            }
            Hint::Gives(..) => outcome.returns = hinted_type(cx, receiver, site.name).unwrap_or_else(Type::unknown),
        }
    }
}
