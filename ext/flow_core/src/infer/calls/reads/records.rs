//! What a record reads: its associations, its attachments, and its own row again.

use super::paths::as_includes;
use super::relations::{add_default_scopes, add_scope};
use super::{Reading, mark, one_query};
use crate::Name;
use crate::infer::calls::Outcome;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{Arguments, add_new};
use crate::infer::types::{Loading, Preloaded, Receiver, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::name::is_among;
use crate::rails::{Accessor, AssociationId, AssociationKind, Generated, STORED_MODELS};

/// Of associations that are read one from another in a loop.
const LONGEST_WAY: usize = 4;
/// Of a polymorphic association whose reading counts as repeated.
const MOST_TARGETS: usize = 3;
/// The comments of one article have other authors than the article.
const PEOPLE: &str = "assignee author creator editor member owner person recipient sender user";

pub(super) fn on_record(cx: &mut CallCx, call: &Reading, record: Receiver, state: State, outcome: &mut Outcome) {
    let (world, name) = (cx.world, call.site.name);
    let (program, rails, class) = (&world.program, &world.rails, record.class());
    // With `super`, the app's own method of that name goes on to the association's.
    let is_own_code = outcome.is_from_code
        && !matches!(cx.routine().code, crate::infer::Code::Method(it) if program[it].name == name && call.site.on_self);
    let generated = world.find(record.side, name).and_then(|entry| rails.generated(entry.method));
    let named = |name: Name| rails.association_named(program, class, name).filter(|_| !is_own_code);
    match generated {
        Some(Generated::Association(id, Accessor::Read)) if rails[id].name == name => {
            read_association(cx, call, id, state, outcome)
        }
        Some(Generated::Stored { name, rich_text }) if state.row != Row::New => {
            read_stored(cx, call, record, name, rich_text, outcome)
        }
        _ if let Some(id) = named(name) => read_association(cx, call, id, state, outcome),
        _ if let Some(id) = name.strip_suffix("_ids").and_then(|one| named(rails.inflector.pluralize(one).into())) => {
            let loading = through(cx, call, rails[id].name);
            if state.row != Row::New {
                read_now(call, &rails.tables_of(program, id), 1, &loading, outcome);
            }
        }
        _ if !is_own_code && matches!(name.as_str(), "reload" | "lock!" | "with_lock") => {
            let own = Vec::from_iter(rails.table(class));
            if name == "reload" {
                call.repeat(&own, one_query(), outcome);
            }
            add_new(&mut outcome.facts.reads, own);
        }
        _ => {}
    }
}

/// How the records are loaded that the receiver's association of this name holds.
fn through(cx: &mut CallCx, call: &Reading, association: Name) -> Loading {
    let owner = call.receiver.loading().unwrap_or_default();
    let below = || owner.preloads.iter().filter(|path| path[0] == association);
    let is_loaded_by_hand = |cx: &mut CallCx| {
        [Note::Preloaded(association), Note::Preloaded(Name::default()), Note::AsksIfLoaded(association)]
            .into_iter()
            .any(|note| cx.is_noted(Subject::ANYTHING, note))
    };
    let varies = call.receiver.trail.has_loop();
    let preloaded = match below().next() {
        Some(_) => Preloaded::Yes,
        None if !owner.is_known
            || owner.way.len() >= LONGEST_WAY
            || cx.world.rails.preloads_by_itself()
            || is_loaded_by_hand(cx) =>
        {
            Preloaded::Perhaps
        }
        None => Preloaded::No,
    };
    let mut loading = Loading { preloaded, ..Loading::fresh(if varies { owner.built } else { cx.spot() }) };
    loading.preload(below().filter(|path| path.len() > 1).map(|path| path[1..].to_vec()));
    if varies && owner.way.len() < LONGEST_WAY {
        loading.way = [&owner.way[..], &[association]].concat();
        loading.within = if owner.way.is_empty() { owner.via.map(|id| cx.world.rails[id].owner) } else { owner.within };
    }
    loading
}

/// `own` counts the tables, from the first, that hold the records themselves.
fn read_now(call: &Reading, tables: &[Name], own: usize, loading: &Loading, outcome: &mut Outcome) {
    if loading.preloaded == Preloaded::No && !loading.way.is_empty() {
        call.repeat(&tables[..own.min(tables.len())], as_includes(&loading.way).into(), outcome);
    }
    if loading.preloaded != Preloaded::Yes {
        add_new(&mut outcome.facts.reads, tables.iter().copied());
    }
}

fn read_association(cx: &mut CallCx, call: &Reading, id: AssociationId, state: State, outcome: &mut Outcome) {
    let (world, owner) = (cx.world, call.receiver.loading().unwrap_or_default());
    let (program, rails) = (&world.program, &world.rails);
    let association = &rails[id];
    let leads_back = |via| {
        rails.points_back(program, id, via) || !association.is_collection() && rails.points_back(program, via, id)
    };
    if owner.via.is_some_and(leads_back) {
        // It gives the record from which this one was reached.
        outcome.is_from_code = true;
        return;
    }
    let mut loading = Loading { via: Some(id), ..through(cx, call, association.name) };
    // Preloading an association that goes through another loads that one too.
    let passes_here = |path: &Vec<Name>| {
        rails.association_named(program, association.owner, path[0]).is_some_and(|it| rails[it].through == Some(id))
    };
    if loading.preloaded == Preloaded::No && owner.preloads.iter().any(passes_here) {
        loading.preloaded = Preloaded::Perhaps;
    }
    // Which table is read, or whether the query differs from the last round's, is not known.
    let is_unsure = association.targets.len() > MOST_TARGETS || is_shared_parent(cx, id, &loading);
    if is_unsure {
        loading.way.clear();
    }
    if let [target] = association.targets[..] {
        add_default_scopes(cx, target, &mut loading);
        let args = Arguments::of([world.instance(association.owner, true, State::UNKNOWN)]);
        association.scope.into_iter().for_each(|scope| add_scope(cx, target, scope, &args, &mut loading));
    }
    let tables = rails.tables_of(program, id);
    if association.is_collection() {
        loading.join(tables.into_iter().skip(association.targets.len()));
    } else if state.row != Row::New
        || association.kind == AssociationKind::BelongsTo && !is_assigned(cx, id, call.receiver)
    {
        let preloaded = association.targets.iter().flat_map(|&target| {
            loading.preloads.iter().flat_map(move |path| rails.tables_along(program, target, path))
        });
        let all: Vec<_> = tables.into_iter().chain(loading.joined.iter().copied()).chain(preloaded).collect();
        read_now(call, &all, association.targets.len(), &loading, outcome);
    }
    if !association.is_collection() && !call.receiver.trail.has_loop() {
        loading.built = None;
    }
    mark(outcome, &loading);
    // What is read from it is then the same in every round too.
    outcome.is_from_code |= is_unsure && !association.is_collection();
}

/// The events of one track have the track's program, and Rails' query cache answers the same query again.
fn is_shared_parent(cx: &CallCx, id: AssociationId, loading: &Loading) -> bool {
    let (program, rails, association) = (&cx.world.program, &cx.world.rails, &cx.world.rails[id]);
    let Some(within) = loading.within.filter(|_| !association.is_collection()) else { return false };
    let has_it_too = || {
        rails
            .association_named(program, within, association.name)
            .is_some_and(|other| rails[other].targets == association.targets)
    };
    !is_among(PEOPLE, &association.name)
        && (association.targets == [within] && within != association.owner || has_it_too())
}

/// Whether the flow has given the record this parent, which is then in memory.
pub(super) fn is_assigned(cx: &mut CallCx, id: AssociationId, owners: &Type) -> bool {
    crate::infer::calls::records::Record::all_in(owners)
        .any(|owner| crate::infer::calls::links::held(cx, id, owner).has_objects())
}

fn read_stored(
    cx: &mut CallCx,
    call: &Reading,
    record: Receiver,
    name: Name,
    is_rich_text: bool,
    outcome: &mut Outcome,
) {
    let [_, (_, attachments), (_, rich_texts)] = STORED_MODELS;
    let is_single = || cx.world.rails.attachment(&cx.world.program, record.class(), name).is_single;
    let (association, table) = match is_rich_text {
        true => (format!("rich_text_{name}"), rich_texts),
        false => (format!("{name}_attachment{}", if is_single() { "" } else { "s" }), attachments),
    };
    let loading = through(cx, call, association.into());
    read_now(call, &[table.into()], 1, &loading, outcome);
}

pub(super) fn on_attachment(call: &Reading, outcome: &mut Outcome) {
    if is_among("where joins order find_by find_by! exists? count", &call.site.name) {
        call.repeat(&[STORED_MODELS[1].1.into()], one_query(), outcome);
    }
    if !matches!(call.site.name.as_str(), "attached?" | "present?" | "blank?" | "attach" | "detach" | "any?" | "size") {
        add_new(&mut outcome.facts.reads, [STORED_MODELS[0].1.into()]);
    }
}
