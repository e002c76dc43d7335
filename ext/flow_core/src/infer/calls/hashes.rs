//! Hashes, and the request's parameters.

use super::{Outcome, Site, collections};
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{Arguments, CallKind};
use crate::infer::types::{Atom, Id, Shape, Type};
use crate::infer::walker::CallCx;

pub(super) fn hash_call(cx: &mut CallCx, id: Id<Shape>, site: &Site) -> Option<Outcome> {
    let (args, name, hash, shape) = (site.args, site.name.as_str(), Atom::Hash(id), &*id.get());
    let same = || Type::from(hash);
    let changed = |change: &dyn Fn(&mut Shape)| {
        let mut changed = shape.clone();
        change(&mut changed);
        Type::hash(changed)
    };
    let listed = |key: Name| args.all().flattened().names().any(|it| it == key);
    let is_listed_surely =
        || args.splat.is_none() && args.given.iter().all(|key| key.only().is_some() && key.only_names().is_some());
    let mut outcome = Outcome::quiet(match name {
        "[]" | "delete" => shape.at(&args.at(0)).or_nil(),
        "dig" => args
            .given
            .iter()
            .fold(same(), |inner, key| inner.shape().map_or_else(Type::unknown, |it| it.at(key).or_nil())),
        "fetch" => {
            let found = shape.at(&args.at(0));
            let default = if site.has_block { Atom::BlockResult.into() } else { args.at(1) };
            if found.may_be_missing() { found.given().or(&default) } else { found }
        }
        "key?" | "has_key?" | "include?" => match shape.at(&args.at(0)) {
            found if found.only() == Some(Atom::Missing) && found.is_exact() => Atom::Bool(false).into(),
            found if !found.may_be_missing() && !found.is_empty() && found.is_exact() => Atom::Bool(true).into(),
            _ => Type::plain(),
        },
        "[]=" | "store" => changed(&|shape| shape.store(&args.at(0), args.at(1))),
        "merge" | "merge!" | "update" | "deep_merge" | "deep_merge!" => {
            changed(&|shape| args.given.iter().for_each(|more| shape.merge(more)))
        }
        "reverse_merge" | "reverse_merge!" | "with_defaults" => changed(&|shape| {
            let own = Type::hash(std::mem::take(shape));
            shape.merge(&args.at(0));
            shape.merge(&own);
        }),
        "except" | "without" if is_listed_surely() => Type::hash(shape.retain(|key| !listed(key))),
        "slice" if is_listed_surely() => Type::hash(shape.retain(listed)),
        "slice" if args.all().flattened().only_names().is_some() => Type::hash(shape.retain(listed).thinned()),
        "keys" => Type::list(shape.keys()),
        "values" | "values_at" | "fetch_values" => Type::list(shape.values().loosened()),
        "transform_values" => Type::hash(Shape::of(shape.keys(), Atom::BlockResult.into())),
        "to_h" if site.has_block => Type::hash(Shape::from_block()),
        "select" | "filter" | "reject" | "delete_if" | "keep_if" | "compact" | "compact_blank" | "except"
        | "without" | "slice" | "select!" | "reject!" | "compact!" | "except!" | "slice!" | "clear" => {
            Type::hash(shape.thinned())
        }
        "each"
        | "each_pair"
        | "each_key"
        | "each_value"
        | "to_h"
        | "to_hash"
        | "to_unsafe_h"
        | "to_unsafe_hash"
        | "permit!"
        | "symbolize_keys"
        | "stringify_keys"
        | "deep_symbolize_keys"
        | "deep_stringify_keys"
        | "with_indifferent_access" => same(),
        "empty?" | "blank?" | "present?" | "any?" if shape.is_empty() => {
            Atom::Bool(matches!(name, "empty?" | "blank?")).into()
        }
        // These put in keys or values that are not known.
        "replace" | "transform_keys!" | "transform_values!" | "default=" | "with_defaults!" => {
            changed(&|shape| shape.merge(&Type::unknown()))
        }
        // An OpenStruct is kept as the hash that it was made from.
        _ if !super::vocabulary::is_core(site.name) && shape.entries().iter().any(|(key, _)| *key == site.name) => {
            shape.get(site.name).or_nil()
        }
        _ => return collections::list_call(cx, &Atom::list(hash.elements()), site),
    });
    outcome = outcome.yielding_to(site, || {
        [match name {
            "each_key" | "fetch" => shape.keys(),
            "each_value" | "transform_values" => shape.values(),
            _ => hash.elements(),
        }]
    });
    let key = args.at(0).only_names().filter(|_| matches!(name, "[]" | "key?" | "has_key?" | "include?" | "fetch"));
    outcome.returns.inexact |= match key.as_deref() {
        Some(&[key]) => {
            [Some(key), None].into_iter().any(|key| cx.is_noted(Subject::ANYTHING, Note::KeyChanged(id, key)))
        }
        _ => cx.is_noted(Subject::ANYTHING, Note::HashChanged(id)),
    };
    if matches!(name, "[]=" | "store" | "update" | "delete_if" | "keep_if" | "clear" | "replace" | "default=")
        || site.is_bang() && name != "permit!"
    {
        outcome.changed_receiver = Some(outcome.returns);
    }
    if name == "delete" {
        let without_key = changed(&|shape| {
            args.at(0).only_names().into_iter().flatten().for_each(|key| *shape = shape.retain(|it| it != key))
        });
        outcome.changed_receiver = Some(if args.at(0).only().is_some() && args.at(0).only_names().is_some() {
            without_key
        } else {
            Type::hash(shape.thinned())
        });
    }
    Some(outcome)
}

/// Whether other code has changed the hash in place, so that it may have keys that its type lacks.
pub(super) fn may_have_grown(cx: &mut CallCx, hash: &Type) -> bool {
    hash.atoms()
        .iter()
        .any(|atom| matches!(*atom, Atom::Hash(id) if cx.is_noted(Subject::ANYTHING, Note::HashChanged(id))))
}

/// The value, with what other code has added in place to a list that it can be.
pub(in crate::infer) fn with_added_elements(cx: &mut CallCx, value: &Type) -> Type {
    let mut all = *value;
    for &atom in value.atoms().iter().filter(|atom| matches!(atom, Atom::List(_) | Atom::Tuple(_))) {
        all.add(&cx.recall(Subject::ANYTHING, Note::ListGrown(atom)));
    }
    all
}

/// `path` is the key that leads here from `params`, as `order`.
pub(super) fn params_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let key = site.args.at(0).only_names().and_then(|names| names.first().copied());
    let inner = || key.filter(|_| path.is_empty()).map_or(Atom::Params(path), Atom::Params);
    let missing = |outcome: Outcome| outcome.raising("ActionController::ParameterMissing");
    Some(match site.name.as_str() {
        "[]" if key.is_some_and(|key| key == "action")
            && let Some(action) = cx.action() =>
        {
            Outcome::quiet(Atom::Str(action))
        }
        "[]" | "dig" | "delete" => Outcome::quiet(inner()),
        "fetch" if site.has_block || site.args.given.len() > 1 => Outcome::quiet(inner()),
        "require" | "required" | "fetch" => missing(Outcome::plain(inner())),
        "permit" => permit(path, &with_added_elements(cx, &site.args.all())),
        "expect" => missing(expect(path, site.args)),
        "expect!" => expect(path, site.args).raising("ActionController::ExpectedParameterMissing"),
        "permit!" => permit(path, &Type::unknown()).giving(Atom::Params(path)),
        "slice" | "except" | "merge" | "reverse_merge" | "to_h" | "to_hash" | "to_unsafe_h" | "to_unsafe_hash"
        | "compact_blank" => Outcome::quiet(Atom::Params(path)),
        _ => return None,
    })
}

fn expect(path: Name, args: &Arguments) -> Outcome {
    match args.at(0).shape().as_deref().map(Shape::entries) {
        Some([(key, keys)]) => permit(*key, keys),
        _ => permit(path, &args.all()).giving(Type::plain()),
    }
}

fn permit(path: Name, filters: &Type) -> Outcome {
    let filters = filters.flattened();
    let shape = filters.shape();
    let nested = shape.iter().flat_map(|shape| shape.entries().iter().map(|(key, _)| *key));
    let keys: Vec<Name> = filters.names().chain(nested).collect();
    let is_open = filters.unknown || keys.is_empty() || filters.atoms().contains(&Atom::Plain);
    let mut shape = if is_open { Shape::of(Type::plain(), Type::plain()) } else { Shape::default() };
    for &key in &keys {
        let has_keys = |nested: &Type| key.ends_with("_attributes") || nested.flattened().names().next().is_some();
        let value = filters.shape().map(|nested| nested.get(key)).filter(has_keys).map_or_else(Type::plain, |nested| {
            // What is permitted by its keys is a hash, or a list of them.
            let hash = permit(key, &nested.truthy()).returns;
            hash.or(&if key.ends_with("_attributes") { Type::plain() } else { Type::list(hash) })
        });
        shape.set(key, value.or(&Atom::Missing.into()));
    }
    let mut outcome = Outcome::of(CallKind::Plain, Type::hash(shape));
    let full = |key: &str| Name::from(if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") });
    let inner = |key: Name| {
        filters
            .shape()
            .map(|shape| shape.get(key).flattened())
            .filter(|inner| inner.names().next().is_some() || inner.shape().is_some_and(|it| !it.entries().is_empty()))
    };
    let paths = |&key: &Name| {
        inner(key).map_or_else(|| [full(&key)].into(), |inner| permit(full(&key), &inner.truthy()).facts.permits)
    };
    outcome.facts.permits = keys.iter().flat_map(paths).chain(is_open.then(|| full("*"))).collect();
    outcome
}
