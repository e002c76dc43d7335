//! What a call on a model's class or on a relation is: a scope, a class method, a query or a call on its records.

use super::queries::{Does, METHODS, Scope, query};
use super::{Outcome, Site, associations, collections, links, methods, vocabulary};
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{Arguments, Code, Routine};
use crate::infer::types::{Atom, Receiver, State, Type, Via};
use crate::infer::walker::CallCx;
use crate::program::{MethodId, NamespaceId};
use crate::rails::Generated;

pub(super) fn model_class_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    match site.name.as_str() {
        "table_name" if let Some(table) = cx.world.rails.table(receiver.class()) => {
            Some(Outcome::quiet(Atom::Str(table)))
        }
        "base_class" => Some(Outcome::quiet(
            cx.world.class_object(cx.world.variable_holder(Receiver::exactly(receiver.class().instances())).class()),
        )),
        "suppress" | "no_touching" if site.has_block && site.args.is_empty() => {
            let mutes =
                if site.name == "suppress" { Atom::Suppressed } else { Atom::Untouched }(receiver.class()).into();
            Some(Outcome { mutes, ..Outcome::plain(Atom::BlockResult) })
        }
        name if name.starts_with("sanitize_sql") => Some(Outcome::quiet(site.args.at(0).flattened())),
        _ => {
            let (world, mut outcome) =
                (cx.world, query(cx, receiver, Scope::Class, site).or_else(|| gem_scope(cx, receiver.class(), site))?);
            let is_scoped =
                !matches!(METHODS.get(site.name), Some(Does::Transaction | Does::Connection | Does::Calculate))
                    && !site.on_self
                    && site.name != "unscoped";
            for scope in world
                .rails
                .default_scopes(&world.program, receiver.class())
                .filter(|&scope| is_scoped && world.may_call_app(scope))
            {
                let called = methods::call_procs(
                    cx,
                    &Atom::Proc(scope).into(),
                    Some(&world.class_object(receiver.class())),
                    &Arguments::default(),
                );
                outcome.facts.before.splice(..0, called.facts.into_implicit("default_scope", "call"));
            }
            Some(outcome)
        }
    }
}

pub(super) fn relation_call(cx: &mut CallCx, class: NamespaceId, via: Option<Via>, site: &Site) -> Option<Outcome> {
    let (world, model) = (cx.world, Receiver::exactly(class.singleton()));
    if let Some(outcome) =
        via.filter(|via| !via.is_narrowed).and_then(|via| associations::collection_call(cx, via, class, site))
    {
        return Some(outcome);
    }
    let goes_over_records =
        site.has_block && matches!(site.name.as_str(), "each" | "find_each") || site.name == "destroy_all";
    if goes_over_records && via.is_some_and(|via| associations::is_empty(cx, via, class)) {
        return Some(Outcome { never_yields: true, ..Outcome::plain(Atom::Relation(class, via)) });
    }
    let loaded = |cx: &mut CallCx| Atom::list(elements(cx, class, via));
    let takes_block = site.has_block
        && matches!(site.name.as_str(), "select" | "find" | "count" | "sum" | "any?" | "none?" | "many?" | "one?");
    // A gem for soft deletes changes what `delete_all` does on relations too.
    let is_of_stub = || {
        world
            .find(model.side, site.name)
            .is_some_and(|it| world.is_stub(Routine { code: Code::Method(it.method), receiver: model }))
    };
    let is_rails_own = METHODS.get(site.name).is_some_and(|does| !(matches!(does, Does::Direct(_)) && is_of_stub()))
        && !matches!(site.name.as_str(), "page" | "per" | "paginate" | "result" | "import" | "with" | "missing");
    match world.find(model.side, site.name) {
        _ if takes_block => {
            let list = loaded(cx);
            collections::list_call(cx, &list, site)
        }
        _ if matches!(site.name.as_str(), "klass" | "model") => Some(Outcome::quiet(world.class_object(class))),
        Some(entry)
            if !is_rails_own && !matches!(site.name.as_str(), "map" | "each" | "sort" | "include?" | "to_s") =>
        {
            Some(class_method(cx, class, via, entry.method, site))
        }
        _ => query(cx, model, via.map_or(Scope::Query, Scope::Association), site).or_else(|| {
            let list = loaded(cx);
            collections::list_call(cx, &list, site).or_else(|| unknown_scope(class, site))
        }),
    }
}

/// A scope or a class method of the app, called on a relation.
fn class_method(cx: &mut CallCx, class: NamespaceId, via: Option<Via>, method: MethodId, site: &Site) -> Outcome {
    if !matches!(cx.world.rails.generated(method), Some(Generated::Scope)) {
        note_scoping(cx, class);
    }
    let outcome = methods::call_method(cx, Receiver::exactly(class.singleton()), State::UNKNOWN, method, site);
    let is_narrowed = outcome.returns.only() == Some(Atom::Relation(class, None));
    let narrowed = outcome.returns.map(|_| narrowed(cx, class, via).into());
    if is_narrowed { outcome.giving(narrowed) } else { outcome }
}

/// What a query on the relation gives. Only a flow has any use for the owner.
pub(super) fn narrowed(cx: &CallCx, class: NamespaceId, via: Option<Via>) -> Atom {
    Atom::Relation(class, via.filter(|_| cx.has_context()).map(Via::narrowed))
}

pub(super) fn note_scoping(cx: &mut CallCx, class: NamespaceId) {
    cx.note(Subject::any(class), Note::Scoped, &Type::plain());
}

/// What the relation loads and, for an association, what was put into it.
pub(super) fn elements(cx: &mut CallCx, class: NamespaceId, via: Option<Via>) -> Type {
    let loaded = Atom::Relation(class, via).elements();
    let Some(via) = via.filter(|via| cx.has_context() && !via.is_narrowed) else { return loaded };
    let held = links::held(cx, via.id, links::known_owner(cx.world, via.id, via.owner()));
    held.objects().fold(loaded, |all, (receiver, state)| all.or(&Atom::Object(receiver, state).into()))
}

/// A method that a relation has and the app does not define is most likely a scope of Rails' or of a gem.
fn unknown_scope(class: NamespaceId, site: &Site) -> Option<Outcome> {
    let relation = Type::from(Atom::Relation(class, None));
    match site.name.as_str() {
        // Active Storage's scopes, such as `with_attached_avatar`.
        name if name.starts_with("with_") => Some(Outcome::quiet(relation)),
        name if name.ends_with(['?', '!', '=']) || site.has_block || vocabulary::is_core(site.name) => None,
        _ => Some(Outcome::plain(relation.guess())),
    }
}

/// `has_flags 1 => :archived` adds the scopes `archived` and `not_archived`.
fn gem_scope(cx: &CallCx, class: NamespaceId, site: &Site) -> Option<Outcome> {
    let is_named =
        cx.world.rails.is_named_by_unknown_macro(&cx.world.program, class, site.name.trim_start_matches("not_"));
    if is_named && site.args.is_empty() { unknown_scope(class, site) } else { None }
}
