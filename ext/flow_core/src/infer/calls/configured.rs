//! Applies what `.codebase_index_flow.yml` says about a method to its calls.

use super::{Outcome, Site, jobs, vocabulary};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::{CallFacts, CallKind};
use crate::infer::hints::Hint;
use crate::infer::types::{Atom, State, Type};
use crate::infer::walker::CallCx;
use crate::name::Pattern;
use crate::rails::Role;

fn hints_for(cx: &CallCx, receiver: &Type, name: Name) -> Vec<Hint> {
    let is_of = |class: &Pattern| {
        receiver.atoms().iter().any(|atom| match atom {
            Atom::Object(own, _) => cx.world.ancestor_names(own.class().instances()).any(|name| class.matches(&name)),
            Atom::Foreign(path) => path.split('.').next().is_some_and(|path| class.matches(path)),
            _ => false,
        })
    };
    let is_noise = || vocabulary::kind_of(name) == CallKind::Quiet || name == "new" || name.starts_with('@');
    let rules = cx.world.hints.rules_for(name, is_noise);
    rules.filter(|rule| rule.class.as_ref().is_none_or(is_of)).map(|rule| rule.hint).collect()
}

pub(in crate::infer) fn hinted_type(cx: &CallCx, receiver: &Type, name: Name) -> Option<Type> {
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
