//! Which values are another in each round of a loop. A query that none of them shapes is answered from Rails' cache.

use super::Reading;
use crate::Name;
use crate::infer::calls::{Outcome, Site, send};
use crate::infer::effect::Runs;
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Loop, Type};
use crate::infer::walker::CallCx;
use crate::name::is_among;
use crate::rails::Role;

/// These go over numbers or over batches.
const NOT_OVER_ELEMENTS: &str = "times upto loop each_slice find_in_batches in_batches";

pub(in crate::infer::calls) fn is_collection(value: &Type) -> bool {
    value.atoms().iter().any(|atom| matches!(atom, Atom::Relation(..) | Atom::List(_) | Atom::Tuple(_)))
}

/// The elements of a collection that Rails or a gem goes over, and its loading. Any other value stands for itself.
pub(in crate::infer) fn each_of(cx: &mut CallCx, value: &Type, method: Name) -> (Type, Option<Implicit>) {
    if !is_collection(value) {
        return (*value, None);
    }
    let is_one = |atom: &Atom| !is_collection(&(*atom).into());
    let (mut collections, single) = (value.without(is_one), value.without(|atom| !is_one(atom)));
    collections.unknown = false;
    let each = send(cx, &collections, &Site { has_block: true, ..Site::new("each", &Arguments::default()) });
    let elements = each.yields.part(0).without(|atom| *atom == Atom::Nil);
    let mut load = each.facts;
    load.block = Default::default();
    (if single.is_blank() { elements } else { elements.or(&single) }, load.into_implicit("load", method))
}

pub(super) fn pass_on(cx: &CallCx, call: &Reading, outcome: &mut Outcome) {
    let (site, returns) = (call.site, outcome.returns);
    let is_lookup = matches!(site.name.as_str(), "[]" | "fetch" | "dig");
    let holds_others = returns.shape().is_some() || !returns.has_relation() && is_collection(&returns);
    outcome.returns = match call.each {
        _ if !can_vary(cx, &returns) => returns.in_loop(None),
        // Calls from inside a loop and from outside may share one reading of the method.
        None if outcome.is_from_code => returns.out_of_loop(None),
        None => returns,
        Some(_) if outcome.is_from_code && !returns.has_relation() => returns,
        Some(_) if holds_others && !is_lookup && !call.receiver.trail.has_loop() => returns,
        each => returns.in_loop(returns.own_loop().or(each)),
    };
    if !site.has_block || outcome.is_from_code {
        return;
    }
    if outcome.facts.block.runs == Runs::Each && !outcome.yields.nesting().has_loop || call.receiver.nesting().has_loop
    {
        mark_elements(cx, call, outcome);
    }
}

fn mark_elements(cx: &CallCx, call: &Reading, outcome: &mut Outcome) {
    let (site, Some(at)) = (call.site, cx.spot()) else { return };
    let is_fixed = site.has_literal_receiver
        || matches!(call.receiver.only(), Some(Atom::Tuple(_)))
        || call.receiver.shape().is_some_and(|shape| !shape.is_open());
    let is_loop =
        outcome.facts.block.runs == Runs::Each && !is_among(NOT_OVER_ELEMENTS, &site.name) && !is_fixed && call.is_sure;
    let Some(Atom::Tuple(given)) = outcome.yields.only() else { return };
    let kept = match site.name.as_str() {
        "inject" | "reduce" => Some(0),
        "each_with_object" => Some(1),
        _ => None,
    };
    let mark = |(index, value): (usize, &Type)| {
        let built = value.loading().or_else(|| value.part(1).flattened().loading()).and_then(|loading| loading.built);
        let each = if is_loop { Some(Loop { at, built }) } else { value.own_loop().or(call.receiver.own_loop()) };
        if Some(index) == kept || !can_vary(cx, value) { *value } else { value.in_loop(each) }
    };
    let marked = Type::array(&given.get().iter().enumerate().map(mark).collect::<Vec<_>>());
    outcome.yields = outcome.yields.map(|_| marked);
}

/// A class, a literal and the request's own objects are the same in every round.
fn can_vary(cx: &CallCx, value: &Type) -> bool {
    let varies = |atom: &Atom| match *atom {
        Atom::Object(it, _) => !it.side.singleton && !matches!(cx.world.role(it), Role::Controller | Role::View),
        Atom::Nil | Atom::Missing | Atom::Bool(_) | Atom::Sym(_) | Atom::Str(_) | Atom::Int(_) | Atom::Path(_) => false,
        Atom::Lambda(_) | Atom::Proc(_) | Atom::Foreign(_) | Atom::BlockResult => false,
        _ => true,
    };
    value.unknown || value.atoms().iter().any(varies)
}
