//! Reading and changing associations, and what saving or destroying their owner does to them.

use super::records::Record;
use super::saves::{self, OnFailure};
use super::{
    Outcome, Site, assignment, autosave, changes, construction, dirty, hooks, implicit, links, methods, queries,
};
use crate::infer::context::{Note, Subject};
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind, Code, Implicit};
use crate::infer::types::{Atom, Making, Receiver, Row, State, Type, Via};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{Accessor, AssociationId, AssociationKind, Cascade, Sequence, Verb};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Join {
    Add,
    Remove,
}

/// A record in this state for each class that the association can hold.
pub(super) fn members(cx: &CallCx, id: AssociationId, state: State) -> Vec<Record> {
    let world = cx.world;
    world.rails[id]
        .targets
        .iter()
        .map(|&class| Record { receiver: world.receiver(class.instances(), true), state })
        .collect()
}

/// The records that the association of this owner holds.
fn contents(cx: &mut CallCx, id: AssociationId, owner: Record) -> Vec<Record> {
    Record::all_in(&links::read(cx, id, owner).flattened()).collect()
}

fn write_targets(cx: &CallCx, id: AssociationId, verb: Verb) -> Outcome {
    let world = cx.world;
    Outcome::default()
        .writing(world.rails[id].targets.iter().map(|&class| world.rails.write(&world.program, verb, class)))
}

pub(super) fn association_call(
    cx: &mut CallCx,
    id: AssociationId,
    accessor: Accessor,
    owner: Record,
    site: &Site,
) -> Outcome {
    let association = &cx.world.rails[id];
    let classes = association.targets.iter().map(|class| Receiver::exactly(class.singleton()));
    let value = site.args.all().flattened();
    match accessor {
        Accessor::Read => read_association(cx, id, owner),
        Accessor::Build => classes.map(|class| build(cx, id, owner, class, site)).collect(),
        Accessor::Create { bang } => {
            let on_failure = if bang { OnFailure::Raises } else { OnFailure::GivesFalse };
            classes.map(|class| queries::create(cx, class, Some((id, owner)), site, on_failure)).collect()
        }
        Accessor::Write if association.kind == AssociationKind::BelongsTo => {
            links::link(cx, id, owner, &value);
            if value.has_new_record() {
                changes::note_staged(
                    cx,
                    owner,
                    association.name,
                    &value.without(|atom| !matches!(atom, Atom::Object(..))),
                );
            }
            Outcome::default()
        }
        Accessor::Write => replace(cx, id, owner, &value, site),
        Accessor::WriteIds => {
            let state = State { row: Row::Stored, origin: owner.state.origin.member(id) };
            let found: Type = members(cx, id, state).into_iter().map(Type::from).collect();
            replace(cx, id, owner, &found, site).raising("ActiveRecord::RecordNotFound")
        }
        Accessor::WriteAttributes => write_nested(cx, id, owner, &site.args.at(0)),
    }
}

pub(super) fn build(cx: &mut CallCx, id: AssociationId, owner: Record, class: Receiver, site: &Site) -> Outcome {
    let mut built = construction::instantiate(cx, class, site.args, Making::Built);
    adopt(cx, id, owner, site, &mut built);
    changes::note_staged(cx, owner, cx.world.rails[id].name, &built.returns);
    built
}

/// A record that an association builds has its owner, and whatever the association's scope asks for. In a `has_one`
/// it takes the place of the record that is there.
pub(super) fn adopt(cx: &mut CallCx, id: AssociationId, owner: Record, site: &Site, built: &mut Outcome) {
    let (association, records) = (&cx.world.rails[id], built.returns);
    links::link(cx, id, owner, &records);
    if association.scope.is_some() {
        changes::note_any_assignments(cx, &records);
    }
    if association.kind == AssociationKind::HasOne && !site.fills_gap && !has_no_rows(cx, id, owner) {
        let replaced = remove_from(cx, id, owner).facts.into_implicit("replace", association.name);
        built.facts.after.extend(replaced.map(|call| Implicit { condition: Some("if there is one".into()), ..call }));
    }
    let mut added = Outcome::default();
    note_association_callbacks(cx, id, owner, "add", &records, &mut added);
    built.facts.after.extend(added.facts.before.into_iter().chain(added.facts.after));
}

/// `items_attributes=` builds records, and changes or marks those that are there.
fn write_nested(cx: &mut CallCx, id: AssociationId, owner: Record, given: &Type) -> Outcome {
    let (association, attributes) = (&cx.world.rails[id], Arguments::of([Type::unknown()]));
    let classes = association.targets.iter().map(|class| Receiver::exactly(class.singleton()));
    let options = association.options.get("nested_attributes");
    let is_set = |option| options.as_ref().and_then(|options| options.get(option)).is_some_and(|it| it.is_true());
    let site = Site { fills_gap: is_set("update_only"), ..Site::new(association.name, &attributes) };
    let mut outcome: Outcome = classes.map(|class| build(cx, id, owner, class, &site)).collect();
    let shape = given.flattened().shape();
    if !is_set("update_only") && shape.is_some_and(|shape| shape.entries().iter().any(|(key, _)| *key == "id")) {
        outcome = outcome.raising("ActiveRecord::RecordNotFound");
    }
    if cx.has_context() && owner.state.row != Row::New {
        for member in members(cx, id, State { row: Row::Stored, origin: owner.state.origin.member(id) }) {
            for writer in assignment::assign_attributes(cx, member, &Type::unknown()) {
                writer.add_to(&mut outcome.facts.after);
            }
            if is_set("allow_destroy") {
                cx.note(member.subject().at_any_time(), Note::MarkedForDestruction, &Type::plain());
            }
        }
    }
    for writer in &mut outcome.facts.after {
        writer.condition = Some("if given".into());
    }
    outcome
}

fn read_association(cx: &mut CallCx, id: AssociationId, owner: Record) -> Outcome {
    let (world, mut outcome) = (cx.world, Outcome::quiet(links::read(cx, id, owner)));
    if let (Some(scope), [target]) =
        (world.rails[id].scope.filter(|&scope| world.may_call_app(scope)), &world.rails[id].targets[..])
    {
        let owner = Arguments::of([world.instance(world.rails[id].owner, true, State::UNKNOWN)]);
        let called = methods::call_procs(cx, &Atom::Proc(scope).into(), Some(&world.class_object(*target)), &owner);
        outcome.facts.before.extend(called.facts.into_implicit("scope", "call"));
    }
    outcome
}

/// Methods that a `has_many`'s collection has and a plain relation does not.
pub(super) fn collection_call(cx: &mut CallCx, via: Via, class: NamespaceId, site: &Site) -> Option<Outcome> {
    let (world, id) = (cx.world, via.id);
    let (association, owner) = (&world.rails[id], links::known_owner(world, id, via.owner()));
    if let Some((side, entry)) =
        association.extension.and_then(|it| Some((it.instances(), world.find(it.instances(), site.name)?)))
        && cx.routine().code != Code::Method(entry.method)
    {
        return Some(methods::call_method(cx, Receiver::exactly(side), State::UNKNOWN, entry.method, site));
    }
    let has_join = association.through.is_some() || association.kind == AssociationKind::HasAndBelongsToMany;
    let outcome = match site.name.as_str() {
        "<<" | "push" | "append" | "concat" => add_to(cx, id, owner, &site.args.all().flattened()),
        "replace" => replace(cx, id, owner, &site.args.all().flattened(), site),
        "delete" | "delete_all" | "clear" | "destroy" | "destroy_all" | "update_all" if has_no_rows(cx, id, owner) => {
            Outcome::plain(Type::plain())
        }
        "delete" => remove_from(cx, id, owner),
        "delete_all" | "clear" | "destroy" | "destroy_all" if has_join => change_join(cx, id, owner, Join::Remove),
        "delete_all" | "clear" => {
            let deletes = association.option("dependent").is_some_and(|how| how == "destroy" || how == "delete_all");
            write_targets(cx, id, if deletes { Verb::Delete } else { Verb::Update })
        }
        "proxy_association" => return Some(Outcome::quiet(Atom::ProxyAssociation(association.owner))),
        "target" => return Some(Outcome::quiet(Type::list(Atom::Relation(class, Some(via)).elements()))),
        _ => return None,
    };
    Some(outcome.giving(Atom::Relation(class, Some(via))))
}

/// No row belongs to a record that is new or has just been inserted, unless it is reached through a parent.
fn has_no_rows(cx: &CallCx, id: AssociationId, owner: Record) -> bool {
    let (rails, association) = (&cx.world.rails, &cx.world.rails[id]);
    let is_own = |id: AssociationId| {
        rails[id].kind != AssociationKind::BelongsTo && !rails[id].has("primary_key") && !rails[id].has("through")
    };
    owner.state.row == Row::New || owner.state.row == Row::Fresh && is_own(association.through.unwrap_or(id))
}

/// Whether the collection has no row to load, and nothing was put into it.
pub(super) fn is_empty(cx: &mut CallCx, via: Via, class: NamespaceId) -> bool {
    let (rails, owner) = (&cx.world.rails, links::known_owner(cx.world, via.id, via.owner()));
    let Some(table) = rails.table(class).filter(|_| cx.has_context()) else { return false };
    let lacks_rows = if has_no_rows(cx, via.id, owner) {
        !cx.may_have_inserted(table)
    } else {
        // A record that the flow has built has only the children that the flow writes.
        owner.state.origin.was_built()
            && rails[via.id].through.is_none()
            && has_no_rows(cx, via.id, owner.with(Row::Fresh))
            && rails.join_table(&rails[via.id]).is_none()
            && !cx.is_noted(Subject::ANYTHING, Note::RowWritten(table))
    };
    lacks_rows
        && [Some(via.id), rails[via.id].through].into_iter().flatten().all(|id| links::held(cx, id, owner).is_empty())
}

/// The writer of a collection or of a `has_one`.
fn replace(cx: &mut CallCx, id: AssociationId, owner: Record, records: &Type, site: &Site) -> Outcome {
    let is_emptied = records.is_blank() && !records.unknown && site.args.at(0).is_exact();
    let mut outcome = if is_emptied { Outcome::default() } else { add_to(cx, id, owner, records) };
    if !site.fills_gap && !has_no_rows(cx, id, owner) {
        outcome.add(remove_from(cx, id, owner));
    }
    // An owner that turns out to be new writes nothing yet.
    outcome.facts.inferred |= owner.state.row == Row::Either;
    outcome
}

fn add_to(cx: &mut CallCx, id: AssociationId, owner: Record, given: &Type) -> Outcome {
    let (world, association) = (cx.world, &cx.world.rails[id]);
    let fits = |record: &Record| {
        association.targets.iter().any(|&target| world.hierarchy.is_a(record.receiver.class(), target))
    };
    let has_join = association.through.is_some() || association.kind == AssociationKind::HasAndBelongsToMany;
    let mut records: Vec<Record> = Record::all_in(given).filter(fits).collect();
    if records.is_empty() || given.unknown {
        records.extend(members(cx, id, if has_join { State::STORED } else { State::UNKNOWN }));
    }
    let all: Type = records.iter().copied().map(Type::from).collect();
    links::link(cx, id, owner, &all);
    if !owner.state.row.is_stored() {
        changes::note_staged(cx, owner, association.name, &all);
    }
    let mut outcome = Outcome::plain(Type::plain());
    if owner.state.row != Row::New {
        for record in records.into_iter().filter(|record| !has_join || record.state.row == Row::New) {
            outcome.add(saves::save(cx, record, OnFailure::GivesFalse));
        }
        outcome.add(change_join(cx, id, owner, Join::Add));
        outcome.facts.is_repeated = true;
    }
    note_association_callbacks(cx, id, owner, "add", given, &mut outcome);
    outcome
}

fn remove_from(cx: &mut CallCx, id: AssociationId, owner: Record) -> Outcome {
    let joined = change_join(cx, id, owner, Join::Remove);
    let mut outcome = match cx.world.rails[id].option("dependent").map(|how| how.as_str()) {
        _ if joined.facts.is_write() => joined,
        Some("destroy") => destroy_all(cx, id, owner),
        Some("delete" | "delete_all") => write_targets(cx, id, Verb::Delete),
        None if cx.world.rails[id].kind == AssociationKind::HasOne => release(cx, id, owner),
        _ => write_targets(cx, id, Verb::Update),
    };
    outcome.facts.is_repeated = true;
    let records = links::association_type(cx.world, id).flattened();
    note_association_callbacks(cx, id, owner, "remove", &records, &mut outcome);
    outcome
}

/// A `has_one` saves the record that it lets go, without its key.
fn release(cx: &mut CallCx, id: AssociationId, owner: Record) -> Outcome {
    let mut outcome = Outcome::default();
    for record in members(cx, id, State { row: Row::Stored, origin: owner.state.origin.member(id) }) {
        links::note_key(cx, id, record);
        outcome.add(saves::save(cx, record, OnFailure::GivesFalse));
    }
    outcome
}

fn destroy_all(cx: &mut CallCx, id: AssociationId, owner: Record) -> Outcome {
    contents(cx, id, owner).into_iter().map(|record| saves::destroy(cx, record.with(Row::Stored))).collect()
}

/// `before_add:`, `after_remove:` and their kin.
fn note_association_callbacks(
    cx: &mut CallCx,
    id: AssociationId,
    owner: Record,
    event: &str,
    records: &Type,
    outcome: &mut Outcome,
) {
    let (association, owner) = (&cx.world.rails[id], Type::from(owner));
    for (option, list) in
        [(format!("before_{event}"), &mut outcome.facts.before), (format!("after_{event}"), &mut outcome.facts.after)]
    {
        for callback in association.options.get(&option).iter().flat_map(|it| it.items()) {
            let call = match callback.name() {
                Some(method) => implicit(cx, &owner, &method, &option, &Arguments::of([*records])),
                None => {
                    let called =
                        methods::call_procs(cx, &cx.world.type_of(&callback), None, &Arguments::of([owner, *records]));
                    called.facts.into_implicit(option.as_str(), "call")
                }
            };
            list.extend(call.map(|mut call| {
                call.call.is_repeated = true;
                call
            }));
        }
    }
}

/// Adds or removes the row between the two sides. Nothing for an association that has none.
pub(super) fn change_join(cx: &mut CallCx, id: AssociationId, owner: Record, change: Join) -> Outcome {
    let (rails, association) = (&cx.world.rails, &cx.world.rails[id]);
    let dependent = association.option("dependent").map(|how| how.as_str());
    match (association.through, rails.join_table(association)) {
        (Some(through), _) if change == Join::Add => {
            let mut outcome = Outcome::default();
            for &class in &rails[through].targets {
                let receiver = Receiver::exactly(class.instances());
                let join = Record {
                    receiver,
                    state: State { row: Row::New, origin: cx.record_origin(receiver, Making::Created) },
                };
                changes::note_any_assignment(cx, join);
                links::note_far_keys(cx, through, join);
                links::link(cx, through, owner.with(Row::Stored), &join.into());
                outcome.add(saves::save(cx, join, OnFailure::GivesFalse));
                cx.forget_insert(join.state.origin);
            }
            outcome.facts.swallows = None;
            outcome
        }
        (Some(through), _) if dependent == Some("destroy") => destroy_all(cx, through, owner),
        (Some(through), _) if dependent == Some("nullify") => write_targets(cx, through, Verb::Update),
        (Some(through), _) => write_targets(cx, through, Verb::Delete),
        (None, Some(table)) if change == Join::Add => {
            cx.note_insert(table, None);
            Outcome::default().writing([Verb::Insert.on(table)])
        }
        (None, Some(table)) => Outcome::default().writing([Verb::Delete.on(table)]),
        (None, None) => Outcome::default(),
    }
}

pub(super) fn cascade(cx: &mut CallCx, id: AssociationId, cascade: Cascade, owner: Record) -> Outcome {
    let (world, association) = (cx.world, &cx.world.rails[id]);
    let is_update = matches!(cx.routine().code, Code::Sequence(Sequence::Update { .. }));
    let mut outcome = match cascade {
        Cascade::Autosave => return autosave::autosave(cx, id, owner),
        Cascade::Touch if is_update && !dirty::may_have_pending_changes(cx, owner) => Outcome::default(),
        Cascade::Touch => contents(cx, id, owner).into_iter().map(|parent| saves::touch(cx, parent)).collect(),
        Cascade::CounterCache
            if is_update && !dirty::may_change(cx, owner, world.rails.foreign_key(&world.program, id)) =>
        {
            Outcome::default()
        }
        Cascade::CounterCache => {
            let mut outcome = Outcome::default();
            for Record { receiver, state } in contents(cx, id, owner) {
                outcome = outcome.writing([world.rails.write(&world.program, Verb::Update, receiver.class())]);
                if association.has("touch") {
                    outcome.facts.after.extend(hooks::load_callbacks(cx, receiver, state, &[name!("touch")]));
                }
            }
            outcome
        }
        Cascade::Dependent => match association.option("dependent").map(|how| how.as_str()) {
            Some("restrict_with_error") => Outcome::default(),
            Some("restrict_with_exception") => Outcome::default().raising("ActiveRecord::DeleteRestrictionError"),
            Some("destroy_async") => Outcome::of(CallKind::Enqueue, Type::default())
                .with_effect(Effect::enqueue("ActiveRecord::DestroyAssociationAsyncJob")),
            _ => remove_from(cx, id, owner),
        },
    };
    // A parent that is required is there to be touched and counted.
    outcome.facts.is_repeated |=
        !association.required || cascade == Cascade::Dependent || is_update && cascade == Cascade::CounterCache;
    outcome
}
