//! Calls that no method answers by its name: `method_missing`, delegators, and methods whose names are computed.

use super::{Outcome, Site, guesses, methods, vocabulary};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::CallKind;
use crate::infer::memo::remember;
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::infer::world::World;
use crate::name::name;
use crate::program::{Entry, MethodId, Side, WILDCARD};
use crate::rails::Role;

/// What may answer one name on one class, in the order in which each is tried.
#[derive(Clone, Copy)]
pub(in crate::infer) struct Fallbacks {
    delegate: Option<Name>,
    /// A method whose name is known in part, and fits.
    by_pattern: Option<MethodId>,
    method_missing: Option<MethodId>,
    /// It is a model with no schema, so the name may be a column's.
    lacks_schema: bool,
    has_unknown_mixins: bool,
    has_unknown_methods: bool,
}

impl Fallbacks {
    fn of(world: &World, side: Side, name: Name) -> Self {
        let (program, class, ancestors) = (&world.program, side.namespace, world.hierarchy.ancestors(side));
        let (role, is_core) = (world.rails.role(class), vocabulary::is_core(name));
        let wrapped = || program.inherits(class, "SimpleDelegator").then(|| name!("@__wrapped"));
        let is_specific = |entry: &Entry| {
            side.singleton || role == Role::Plain || program[entry.method].name.len() > WILDCARD.len() + 1
        };
        let by_pattern = program.find_by_pattern(ancestors, name).filter(|entry| !is_core && is_specific(entry));
        let lacks_schema = !side.singleton && role == Role::Model && world.rails.columns(class).is_none();
        Self {
            delegate: world.rails.delegates_missing_to(program, class).or_else(wrapped).filter(|_| !side.singleton),
            by_pattern: by_pattern.map(|entry| entry.method),
            method_missing: world
                .find(side, name!("method_missing"))
                .filter(|_| !lacks_schema)
                .map(|entry| entry.method),
            lacks_schema,
            has_unknown_mixins: program.superclasses(class).any(|class| program[class].has_unknown_mixins),
            has_unknown_methods: !is_core && ancestors.iter().any(|side| program[side.namespace].has_unknown_methods),
        }
    }
}

pub(super) fn method_missing(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let (world, side) = (cx.world, receiver.side);
    let fallbacks = remember(|memo| &mut memo.fallbacks, (side, site.name), || Fallbacks::of(world, side, site.name));
    if let Some(to) = fallbacks.delegate {
        return Some(methods::delegate(cx, receiver, state, to, site));
    }
    if site.on_self && (vocabulary::is_core(site.name) || site.name.starts_with(char::is_uppercase)) {
        return None;
    }
    let on = || world.receiver(side, receiver.open);
    if let Some(method) = fallbacks.by_pattern.filter(|&method| guesses::accepts(cx, method, site)) {
        let mut outcome = methods::call_method(cx, on(), state, method, site);
        outcome.facts.inferred = true;
        return Some(outcome);
    }
    if let Some(method) = fallbacks.method_missing {
        let mut args = site.args.clone();
        args.given.insert(0, Atom::Sym(site.name).into());
        let mut outcome = methods::call_method(cx, on(), state, method, &Site { args: &args, ..*site });
        let is_seen = |side: &Side| world.program[side.namespace].is_app() || world.name(side.namespace) == "Object";
        outcome.facts.kind = CallKind::Dispatch;
        outcome.facts.inferred = !world.hierarchy.ancestors(side).iter().all(is_seen);
        return Some(outcome);
    }
    let is_like_column = site.args.given.len() == usize::from(site.name.ends_with('=')) && !site.is_bang();
    if fallbacks.lacks_schema && is_like_column && !site.has_block {
        return Some(Outcome::quiet(Type::unknown()));
    }
    // A module that other classes are known to include is unlikely to be the one that is mixed in by a computed name.
    let is_unclaimed =
        |side: Side| !world.program[side.namespace].is_class && world.hierarchy.users(side.namespace).is_empty();
    if fallbacks.has_unknown_mixins
        && let Some(guessed) = guesses::guess_from(cx, site, is_unclaimed)
    {
        return Some(guessed);
    }
    (fallbacks.has_unknown_methods || fallbacks.has_unknown_mixins && site.is_bang())
        .then(|| Outcome::unfollowed(Reason::Dynamic))
}
