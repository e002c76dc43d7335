//! Which records an association holds in one flow: those that it loads, and those that were put into it.

use super::changes;
use super::records::Record;
use crate::infer::context::Note;
use crate::infer::types::{Atom, Birth, Origin, Row, State, Type, Via};
use crate::infer::walker::CallCx;
use crate::infer::world::World;
use crate::rails::{AssociationId, AssociationKind};

/// What the association gives on a record of which nothing is known.
pub(super) fn association_type(world: &World, id: AssociationId) -> Type {
    of_targets(world, id, Via::of(id, Row::Either, Origin::ANY), Row::Either)
}

fn of_targets(world: &World, id: AssociationId, via: Via, row: Row) -> Type {
    let association = &world.rails[id];
    let one = |&class| match association.is_collection() {
        true => Type::from(Atom::Relation(class, Some(via))),
        false => world.instance(class, true, State { row, origin: via.members }),
    };
    if association.targets.is_empty() { Type::unknown() } else { association.targets.iter().map(one).collect() }
}

/// What the association's reader gives.
pub(super) fn read(cx: &mut CallCx, id: AssociationId, owner: Record) -> Type {
    let (world, State { row, origin }) = (cx.world, owner.state);
    if !cx.has_context() {
        return of_targets(world, id, Via::of(id, row, Origin::ANY), Row::Either);
    }
    let via = Via::of(id, row, origin.member(id));
    if world.rails[id].is_collection() {
        return of_targets(world, id, via, Row::Stored);
    }
    let held = held(cx, id, owner);
    let is_parent = world.rails[id].kind == AssociationKind::BelongsTo;
    let is_moved = is_parent
        && cx.is_noted(owner.subject().at_any_time(), Note::Relinked(world.rails.foreign_key(&world.program, id)));
    let loaded = match origin.birth() {
        _ if is_moved => None,
        Some(_) if origin.was_built() && is_parent && held.has_objects() && !held.unknown => return held,
        Some(Birth::Member { owner, association, .. }) if world.rails.points_back(&world.program, id, association) => {
            Some(known_owner(world, association, State { row: Row::Stored, origin: owner }).into())
        }
        _ => None,
    };
    let row = if origin.may_be_given() && cx.starts_changed() { Row::Either } else { Row::Stored };
    loaded.unwrap_or_else(|| of_targets(world, id, via, row)).or(&held
        .atoms()
        .iter()
        .map(|&atom| Type::from(atom))
        .collect())
}

/// The records that the flow has put into the association.
pub(super) fn held(cx: &mut CallCx, id: AssociationId, owner: Record) -> Type {
    let (world, association) = (cx.world, &cx.world.rails[id]);
    let fits = |atom: &Atom| matches!(atom, Atom::Object(it, _) if association.has("polymorphic") || association.targets.iter().any(|&target| world.hierarchy.is_a(it.class(), target)));
    cx.recall(owner.subject().at_any_time(), Note::Holds(association.name)).without(|atom| !fits(atom)).aged()
}

/// The owner of a collection. Its origin may know which subclass it is of.
pub(super) fn known_owner(world: &World, id: AssociationId, state: State) -> Record {
    let declared = world.rails[id].owner;
    let class = match state.origin.birth() {
        Some(Birth::Record { class, .. }) if world.hierarchy.is_a(class.class(), declared) => class.class(),
        _ => declared,
    };
    Record { receiver: world.receiver(class.instances(), true), state }
}

/// Puts records into the association. Each child then has this owner, and each parent this child.
pub(super) fn link(cx: &mut CallCx, id: AssociationId, owner: Record, records: &Type) {
    if !cx.has_context() {
        return;
    }
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    let association = &rails[id];
    cx.note(owner.subject().at_any_time(), Note::Holds(association.name), &records.truthy().or(&Atom::Nil.into()));
    if association.kind == AssociationKind::BelongsTo {
        note_key(cx, id, owner);
    }
    for record in Record::all_in(records) {
        if association.kind != AssociationKind::BelongsTo && !association.has("through") {
            note_key(cx, id, record);
        }
        for other in rails.associations_of(program, record.receiver.class()) {
            if rails.points_back(program, other, id) {
                cx.note(record.subject().at_any_time(), Note::Holds(rails[other].name), &owner.into());
                if owner.state.row == Row::New {
                    changes::note_staged(cx, record, rails[other].name, &owner.into());
                }
            } else if rails.points_back(program, id, other)
                && (!rails[other].is_collection() || rails.settings.flag("has_many_inversing", (6, 1)))
            {
                cx.note(record.subject().at_any_time(), Note::Holds(rails[other].name), &owner.into());
                if owner.state.row == Row::New
                    && rails[other].scope.is_none()
                    && (!rails[other].is_collection() || association.has("inverse_of"))
                {
                    changes::note_staged(cx, record, rails[other].name, &owner.into());
                }
            }
        }
    }
}

/// `holder` is the record whose table has the association's key.
pub(super) fn note_key(cx: &mut CallCx, id: AssociationId, holder: Record) {
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    let role = if rails[id].has("polymorphic") { Some(rails[id].name) } else { rails[id].option("as") };
    let columns = [rails.foreign_key(program, id)].into_iter().chain(role.map(|role| format!("{role}_type").into()));
    for column in columns {
        cx.note(holder.subject(), Note::Assigned(column), &Type::plain());
    }
    changes::note_some_change(cx, holder);
}

/// A row between two records has the key of the far one, which no code is seen to assign.
pub(super) fn note_far_keys(cx: &mut CallCx, through: AssociationId, join: Record) {
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    for id in rails.associations_of(program, join.receiver.class()) {
        if rails[id].kind == AssociationKind::BelongsTo && !rails.points_back(program, id, through) {
            changes::note_assignment(cx, join, rails.foreign_key(program, id), &Type::plain());
        }
    }
}

/// `belongs_to :author, default: -> { ... }` fills in a parent that is missing when the record is validated.
pub(super) fn note_default_parents(cx: &mut CallCx, record: Record) {
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    if !cx.has_context() {
        return;
    }
    for id in rails.associations_of(program, record.receiver.class()) {
        if rails[id].has("default") && !(record.state.row.is_stored() && rails[id].required) {
            note_key(cx, id, record);
        }
    }
}
