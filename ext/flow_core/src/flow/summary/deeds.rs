//! Which of a flow's effects it is there for.
//!
//! What an action does itself, and what it asks of an outside service, weighs more than what a callback brings along.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::effects::{self, Found, Place, Search, written_position};
use super::guards;
use crate::Name;
use crate::document::effects::{Origin, Timing};
use crate::document::{Deed, EffectKind};
use crate::flow::body::Call;
use crate::flow::graph::{ENTRY, Graph};
use crate::infer::Effect;
use crate::rails::method_names::only_asks;
use crate::rails::{Cause, Verb};

/// Each is as light as if it were this many calls further away.
const CALLBACK: i32 = 2;
const FILTER: i32 = 3;
const ON_FAILURE: i32 = 5;
const GUESS: i32 = 6;
const BOOKKEEPING: i32 = 8;
/// Of a write to the table that the entry point is named after, and of a change that is asked of an outside service.
const PURPOSE: i32 = -6;

/// The weightiest first. `always` are the effects of every request that succeeds.
pub fn of(graph: &Graph, search: &Search, always: &FxHashSet<(EffectKind, Name)>) -> Vec<Deed> {
    let found: Vec<_> = search
        .effects()
        .filter(|found| found.site.timing != Timing::Deferred)
        .map(|found| (found, search.path(&found.site)))
        .collect();
    let named =
        |found: &Found| (effects::kind(found.effect), effects::name(found.effect, found.call, found.call.receiver));
    let of_filters = found.iter().filter(|(found, _)| found.site.origin == Origin::InheritedFilter);
    let shared: FxHashSet<_> = of_filters.map(|(found, path)| (named(found), written_position(graph, path))).collect();
    let mut best = IndexMap::new();
    for (found, path) in &found {
        let (name, position) = (named(found), written_position(graph, path));
        let has_guess = !found.site.certain && path.iter().any(|place| place.op.as_call().is_some_and(Call::is_guess));
        let rank = (
            shared.contains(&(name, position)),
            has_guess,
            distance(graph, found, path) + if has_guess { GUESS } else { 0 },
        );
        let mail = found.effect.as_enqueue().and_then(|enqueue| enqueue.mail);
        let known = best.entry((name, mail)).or_insert((rank, position, path));
        if rank < known.0 {
            *known = (rank, position, path);
        }
    }
    let mut guards = guards::Nearest::new(graph);
    let mut deeds = vec![];
    for (((kind, name), mail), ((shared, uncertain, distance), position, path)) in &best {
        // That a mailer always sends does not say which of its mails does.
        let is_only = || best.keys().filter(|(other, _)| *other == (*kind, *name)).count() == 1;
        let always = always.contains(&(*kind, *name)) && is_only();
        let when = if always { None } else { guards.on(path) };
        let distance =
            distance + if when.is_some_and(|it| it.condition.starts_with("rescue")) { ON_FAILURE } else { 0 };
        deeds.push((
            distance,
            Deed {
                kind: *kind,
                name: *name,
                mail: *mail,
                position: *position,
                always,
                when,
                uncertain: *uncertain,
                shared: *shared,
            },
        ));
    }
    deeds.sort_by_key(|(distance, deed)| (deed.shared, *distance));
    deeds.into_iter().map(|(_, deed)| deed).collect()
}

fn distance(graph: &Graph, found: &Found, path: &[Place]) -> i32 {
    let of_hop = |pair: &[Place]| {
        let [from, to] = [pair[0].node, pair[1].node].map(|node| &graph[node]);
        let is_hook = |cause: Cause| !cause.is_centre() && cause != Cause::Autosave;
        match pair[0].op.as_call().and_then(|call| call.cause) {
            Some(cause) if is_hook(cause) && from.body.heading.unit_type == "model" => CALLBACK,
            _ => i32::from(from.routine.receiver.class() != to.routine.receiver.class()),
        }
    };
    let own = match found.effect {
        Effect::Sql(sql) if is_named_after(graph, sql.table) => PURPOSE,
        Effect::Sql(sql) if sql.verb == Verb::Update => 0,
        Effect::Sql(_) => -1,
        Effect::Io(_) if found.call.service.is_some() && found.call.method.is_some_and(|name| only_asks(&name)) => 1,
        Effect::Io(_) if found.call.service.is_some() => PURPOSE,
        Effect::Io(channel) if channel.is_some_and(|it| it == "http") => -1,
        Effect::Enqueue(_) | Effect::Mail(_) | Effect::Broadcast => 1,
        Effect::Write => 2,
        Effect::Io(_) | Effect::Lock | Effect::Cache | Effect::Notify(_) => BOOKKEEPING,
    };

    let origin = match found.site.origin {
        Origin::Action => 0,
        Origin::Filter | Origin::InheritedFilter => FILTER,
        Origin::RescueFrom => ON_FAILURE,
    };
    path.windows(2).map(of_hop).sum::<i32>() + own + origin
}

/// As `OrdersController#create` and `mutation voidOrder` are after `orders`.
fn is_named_after(graph: &Graph, table: Name) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(['_', ':'], "");
    letters(&graph[ENTRY].body.heading.id).contains(letters(&table).trim_end_matches("ies").trim_end_matches('s'))
}
