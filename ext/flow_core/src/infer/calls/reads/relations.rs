//! What a relation gathers while it is built, and which calls load it.

use super::paths::{as_includes, paths_in};
use super::{Reading, mark, one_query, tables_in_text};
use crate::Name;
use crate::infer::calls::queries::{self, Does};
use crate::infer::calls::{Outcome, collections, methods};
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{Arguments, Code, add_new};
use crate::infer::types::{Atom, Loading, Preloaded, Row, Type, Via};
use crate::infer::walker::CallCx;
use crate::name::is_among;
use crate::program::{ClosureId, NamespaceId};
use crate::syntax::Node;

/// What a call asks of the database.
#[derive(Clone, Copy, PartialEq)]
enum Asks {
    Nothing,
    /// It only builds a relation.
    Later,
    /// The records, unless they are loaded.
    Records,
    /// Some columns, unless the records are loaded.
    Columns,
    /// How many there are, unless they are loaded or counted in a column.
    Size,
    /// Some records, even if all are loaded.
    Finder,
    /// A figure, even if the records are loaded.
    Figure,
}

fn asks(name: Name, has_block: bool) -> Asks {
    match (name.as_str(), queries::METHODS.get(name)) {
        ("select" | "find" | "count" | "sum" | "any?" | "none?" | "many?" | "one?", _) if has_block => Asks::Records,
        ("load" | "load_async" | "present?" | "blank?" | "presence" | "inspect", _) => Asks::Records,
        ("size" | "empty?" | "any?" | "none?", _) => Asks::Size,
        ("many?" | "one?" | "pluck" | "pick" | "ids" | "include?" | "exclude?", _) => Asks::Columns,
        ("reload", _) => Asks::Finder,
        ("<<" | "push" | "append" | "concat" | "clear", _) => Asks::Nothing,
        (name, Some(Does::Calculate)) => {
            let name = name.trim_start_matches("async_");
            let is_query =
                is_among("count sum average minimum maximum calculate exists? count_by_sql pluck pick ids", name);
            if is_query { Asks::Figure } else { Asks::Nothing }
        }
        (name, Some(Does::Find | Does::FindOrRaise | Does::Load)) if !name.contains("find") && !name.contains("by") => {
            Asks::Records
        }
        ("destroy_all", _) => Asks::Records,
        (_, Some(Does::Query | Does::Lock)) => Asks::Later,
        (_, Some(Does::Build | Does::Create | Does::Direct(_) | Does::Transaction | Does::Connection)) => Asks::Nothing,
        (_, Some(_)) => Asks::Finder,
        (name, None) if name.starts_with("find_by_") => Asks::Finder,
        _ if collections::is_list_method(name) => Asks::Records,
        _ => Asks::Nothing,
    }
}

pub(super) fn on_class(cx: &mut CallCx, call: &Reading, class: NamespaceId, outcome: &mut Outcome) {
    let (world, name) = (cx.world, call.site.name);
    let own = world.find(class.singleton(), name).filter(|_| outcome.is_from_code);
    let is_query =
        queries::METHODS.get(name).is_some() || name.starts_with("find_by_") || outcome.returns.has_relation();
    if own.is_some_and(|entry| !world.is_scope(Code::Method(entry.method))) || !is_query {
        return;
    }
    let mut loading = Loading::fresh(cx.spot());
    // A default scope itself calls the class's query methods.
    let is_in_scope = call.site.on_self && matches!(cx.routine().code, Code::Closure(_));
    if !is_in_scope && name != "unscoped" {
        add_default_scopes(cx, class, &mut loading);
    }
    note(cx, call, class, None, loading, outcome);
}

pub(super) fn add_default_scopes(cx: &mut CallCx, class: NamespaceId, loading: &mut Loading) {
    let world = cx.world;
    for scope in world.rails.default_scopes(&world.program, class) {
        add_scope(cx, class, scope, &Arguments::default(), loading);
    }
}

pub(super) fn add_scope(
    cx: &mut CallCx,
    class: NamespaceId,
    scope: ClosureId,
    args: &Arguments,
    loading: &mut Loading,
) {
    let world = cx.world;
    let loads_more =
        |node: &Node| node.as_call().is_some_and(|call| is_among(PRELOADS, &call.name) || is_among(JOINS, &call.name));
    if world.may_call_app(scope) || world.program[scope].block.body.any(loads_more) {
        let given = methods::call_procs(cx, &Atom::Proc(scope).into(), Some(&world.class_object(class)), args).returns;
        loading.merge(&given.loading().unwrap_or_default());
    }
}

pub(super) fn on_relation(
    cx: &mut CallCx,
    call: &Reading,
    class: NamespaceId,
    via: Option<Via>,
    outcome: &mut Outcome,
) {
    let loading = call.receiver.loading().unwrap_or_default();
    if let ("loaded?", Some(id)) = (call.site.name.as_str(), loading.via) {
        cx.note(Subject::ANYTHING, Note::AsksIfLoaded(cx.world.rails[id].name), &Type::plain());
    }
    note(cx, call, class, via, loading, outcome);
}

fn note(
    cx: &mut CallCx,
    call: &Reading,
    class: NamespaceId,
    via: Option<Via>,
    mut loading: Loading,
    outcome: &mut Outcome,
) {
    let (site, gives_relation) = (call.site, outcome.returns.has_relation());
    if outcome.is_from_code && !gives_relation {
        // What a class method loads has the relation's preloads too.
        if !loading.preloads.is_empty() || !loading.is_known {
            outcome.returns = outcome.returns.bare();
        }
        return;
    }
    let asks = if outcome.is_from_code { Asks::Nothing } else { asks(site.name, site.has_block) };
    if outcome.is_from_code {
        loading.merge(&outcome.returns.loading().unwrap_or_default());
    } else if asks != Asks::Nothing || site.name.starts_with("with_") {
        gather(cx, call, class, &mut loading);
    }
    if !matches!(asks, Asks::Nothing | Asks::Later) {
        let is_unsaved = via.is_some_and(|via| via.owner_row == Row::New);
        if !is_unsaved {
            read(cx, call, class, &loading, asks, outcome);
        }
    } else if !gives_relation {
        return;
    }
    let is_same = gives_relation
        && !outcome.is_from_code
        && asks != Asks::Later
        && !site.name.starts_with("with_")
        && (asks != Asks::Nothing
            || !matches!(outcome.returns.only(), Some(Atom::Relation(_, None | Some(Via { is_narrowed: true, .. })))));
    if (gives_relation && !is_same || asks == Asks::Finder) && loading.preloaded != Preloaded::Never {
        (loading.preloaded, loading.built) = (Preloaded::Never, cx.spot());
    }
    loading.built = loading.built.or(cx.spot());
    // One record is no collection to be gone over.
    if outcome.returns.has_objects() && !site.has_block {
        loading.built = None;
    }
    mark(outcome, &loading);
}

const PRELOADS: &str = "includes preload eager_load";
const JOINS: &str = "joins left_joins left_outer_joins eager_load missing associated";

/// Adds what the call's arguments join and preload.
fn gather(cx: &CallCx, call: &Reading, class: NamespaceId, loading: &mut Loading) {
    let (program, rails, name) = (&cx.world.program, &cx.world.rails, call.site.name.as_str());
    if let Some(attachment) = name.strip_prefix("with_attached_") {
        loading.preload(["", "s"].map(|plural| vec![format!("{attachment}_attachment{plural}").into(), "blob".into()]));
    } else if let Some(text) = name.strip_prefix("with_").filter(|rest| rest.starts_with("rich_text_")) {
        loading.preload([vec![text.trim_end_matches("_and_embeds").into()]]);
    }
    for given in call.site.args.given.iter().chain(&call.site.args.splat) {
        let paths = if is_among(PRELOADS, name) || is_among(JOINS, name) { paths_in(given) } else { Some(vec![]) };
        if is_among(JOINS, name) {
            loading.join(paths.iter().flatten().flat_map(|path| rails.tables_along(program, class, path)));
        }
        if is_among(PRELOADS, name) {
            loading.is_known &= paths.is_some();
            loading.preload(paths.unwrap_or_default());
        }
        loading.join(tables_in_text(cx, given));
        // A subquery can stand under a table's name, as in `where(orders: { id: paid })`.
        let nested = given.parts().into_iter().filter(|part| part.shape().is_some()).flat_map(|part| part.parts());
        for inner in [*given].into_iter().chain(given.parts()).chain(nested).filter(Type::has_relation) {
            let other = inner.loading().unwrap_or_default();
            if matches!(name, "merge" | "or" | "and") {
                loading.merge(&other);
            }
            let own_tables =
                inner.elements().receivers().filter_map(|record| rails.table(record.class())).collect::<Vec<_>>();
            loading.join(other.joined.into_iter().chain(own_tables.into_iter().filter(|_| name != "merge")));
        }
        loading.is_known &= name != "merge" || !given.unknown;
    }
}

fn read(cx: &mut CallCx, call: &Reading, class: NamespaceId, loading: &Loading, asks: Asks, outcome: &mut Outcome) {
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    let association = loading.via.filter(|_| loading.preloaded != Preloaded::Never);
    let is_always_sent = matches!(asks, Asks::Finder | Asks::Figure);
    let is_counted = asks == Asks::Size && association.is_some_and(|id| rails.has_cached_count(program, id));
    if is_counted || loading.preloaded == Preloaded::Yes && !is_always_sent {
        return;
    }
    let own = Vec::from_iter(rails.table(class));
    let is_literal = call.site.name.ends_with("by_sql");
    add_new(
        &mut outcome.facts.reads,
        own.iter().filter(|_| !is_literal || loading.joined.is_empty()).chain(&loading.joined).copied(),
    );
    if matches!(asks, Asks::Records | Asks::Finder) {
        add_new(
            &mut outcome.facts.reads,
            loading.preloads.iter().flat_map(|path| rails.tables_along(program, class, path)),
        );
    }
    if call.each.is_none()
        || loading.via.is_some_and(|id| cx.is_noted(Subject::ANYTHING, Note::AsksIfLoaded(rails[id].name)))
    {
        return;
    }
    let includes = as_includes(&loading.way);
    let fix = match loading.preloaded {
        Preloaded::No if !is_always_sent => includes.into(),
        Preloaded::Perhaps if !is_always_sent => return,
        _ if loading.way.is_empty() || loading.preloaded == Preloaded::Never && !loading.joined.is_empty() => {
            one_query()
        }
        Preloaded::Yes if call.site.name == "count" => "size in place of count".into(),
        Preloaded::No if call.site.name == "count" => format!("{includes}, and size in place of count").into(),
        _ => format!("{includes}, with the query's conditions in the association or in Ruby").into(),
    };
    call.repeat(&own, fix, outcome);
}
