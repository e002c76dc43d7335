//! Notes what a flow does to a record's attributes. Leaving one out would hide a callback that does run, so whatever
//! is not understood counts as a change.

use super::records::Record;
use super::{Outcome, Site, vocabulary};
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::CallKind;
use crate::infer::store::Use;
use crate::infer::types::{Atom, Birth, Receiver, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::name::{is_among, name};
use crate::rails::{Role, Verb};

pub(super) fn note_assignment(cx: &mut CallCx, record: Record, attribute: Name, value: &Type) {
    if cx.has_context() {
        let is_literal =
            value.is_exact() && value.atoms().iter().all(|atom| matches!(atom, Atom::Sym(_) | Atom::Str(_)));
        cx.note(record.subject(), Note::Assigned(attribute), &if is_literal { *value } else { Type::plain() });
        if attribute.ends_with("_id") {
            cx.note(record.subject().at_any_time(), Note::Relinked(attribute), &Type::plain());
        }
        note_some_change(cx, record);
    }
}

pub(super) fn note_any_assignment(cx: &mut CallCx, record: Record) {
    cx.note(record.subject(), Note::AnyAssigned, &Type::plain());
    note_some_change(cx, record);
}

pub(in crate::infer) fn note_any_assignments(cx: &mut CallCx, records: &Type) {
    for record in Record::all_in(records) {
        note_any_assignment(cx, record);
    }
}

pub(super) fn note_some_change(cx: &mut CallCx, record: Record) {
    cx.note(record.subject(), Note::SomeAssigned, &Type::plain());
    note_for_owners(cx, record.state);
}

/// `records` are left for the owner's next save to write.
pub(super) fn note_staged(cx: &mut CallCx, owner: Record, association: Name, records: &Type) {
    cx.note(owner.subject(), Note::Staged(association), records);
    cx.note(owner.subject().at_any_time(), Note::ChildChanged, &Type::plain());
    note_for_owners(cx, owner.state);
}

/// A change to `order.address.city` is saved with the order only if each association on the way has `autosave:`.
pub(super) fn note_for_owners(cx: &mut CallCx, member: State) {
    let (world, mut origin) = (cx.world, member.origin);
    while let Some(Birth::Member { owner, association, .. }) = origin.birth()
        && world.rails[association].autosave() == Some(true)
    {
        let subject = Subject {
            state: State { row: Row::Either, origin: owner },
            ..Subject::any(world.rails[association].owner)
        };
        cx.note(subject, Note::ChildChanged, &Type::plain());
        origin = owner;
    }
}

/// An attribute is assigned on an object whose class is not known.
pub(in crate::infer) fn note_unplaced_assignment(cx: &mut CallCx, attribute: Name, value: &Type) {
    if !cx.has_context() {
        return;
    }
    let world = cx.world;
    cx.note(Subject::ANYTHING, Note::Assigned(attribute), &Type::plain());
    cx.note(Subject::ANYTHING, Note::Assigned(format!("{attribute}_id").into()), &Type::plain());
    for &class in world.models_with_column(attribute) {
        cx.note(Subject::any(class), Note::SomeAssigned, &Type::plain());
    }
    for &id in world.associations.get(&attribute).into_iter().flatten() {
        let owner = Subject::any(world.rails[id].owner);
        cx.note(owner, Note::SomeAssigned, &Type::plain());
        if value.has_new_record() {
            cx.note(owner, Note::Staged(attribute), value);
        }
    }
}

/// The writer of an `attribute`, an alias or a store's accessor.
pub(super) fn note_declared_writer(cx: &mut CallCx, receiver: Receiver, state: State, attribute: Name) {
    if cx.has_context()
        && let Some(column) = cx.world.rails.column_behind(&cx.world.program, receiver.class(), attribute)
    {
        let record = Record { receiver, state };
        note_assignment(cx, record, attribute, &Type::plain());
        note_assignment(cx, record, column, &Type::plain());
    }
}

/// Whoever reads a hash or an array out of a column can change it in place.
pub(super) fn note_read(cx: &mut CallCx, receiver: Receiver, state: State, attribute: Name) {
    let (program, rails, class) = (&cx.world.program, &cx.world.rails, receiver.class());
    if cx.has_context() && rails.role(class) == Role::Model {
        let column = rails.column_behind(program, class, attribute).unwrap_or(attribute);
        if rails.is_changed_in_place(program, class, column) {
            note_assignment(cx, Record { receiver, state }, column, &Type::plain());
        }
    }
}

/// A method of a record that neither the app nor Rails defines, so most likely a gem does.
pub(super) fn note_unknown_method(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) {
    let (program, rails, class) = (&cx.world.program, &cx.world.rails, receiver.class());
    if !cx.has_context() || receiver.side.singleton || rails.role(class) != Role::Model {
        return;
    }
    let (record, attribute) = (Record { receiver, state }, site.name.trim_end_matches('='));
    let only_reads = site.name.ends_with('?')
        || vocabulary::kind_of(site.name) == CallKind::Quiet
        || site.used == Use::Value && !site.is_bang() && (site.args.is_empty() || !sounds_like_change(site.name));
    if site.name.is_writer()
        && (rails.columns(class).is_none() || rails.is_named_by_unknown_macro(program, class, attribute))
    {
        // `monetize :price_cents` and `has_flags 1 => :archived` name what their writers change.
        note_assignment(cx, record, attribute.into(), &site.args.at(0));
    } else if !only_reads {
        note_any_assignment(cx, record);
    }
}

fn sounds_like_change(method: Name) -> bool {
    let verbs = "add append apply assign change clear fire generate insert mark move remove reset set store toggle update write";
    method.is_writer() || is_among(verbs, method.split('_').next().unwrap_or_default())
}

/// Code that is not followed may change the records that it is given, and may call the lambdas.
pub(super) fn hand_to_unknown_code(cx: &mut CallCx, site: &Site) {
    hand_lambdas_to_unknown_code(cx, site);
    if site.name.ends_with('?') || vocabulary::kind_of(site.name) == CallKind::Quiet || cx.is_in_view() {
        return;
    }
    for record in Record::all_in(&handed_over(cx, site)) {
        if cx.world.role(record.receiver) == Role::Model {
            note_any_assignment(cx, record);
        }
    }
}

pub(super) fn hand_lambdas_to_unknown_code(cx: &mut CallCx, site: &Site) {
    if cx.has_context() {
        for key in site.args.given.iter().chain(&site.args.splat).flat_map(Type::lambdas) {
            cx.call_lambda(key, &Type::list(Type::unknown()));
        }
    }
}

fn handed_over(cx: &CallCx, site: &Site) -> Type {
    if !cx.has_context() || site.args.is_empty() {
        return Type::default();
    }
    let given = site.args.all().flattened();
    given.shape().map_or(given, |shape| given.or(&shape.values().flattened()))
}

/// A call on a value of unknown class that no guess has answered.
pub(super) fn note_lost_call(cx: &mut CallCx, site: &Site) {
    if !cx.has_context() {
        return;
    }
    let world = cx.world;
    hand_to_unknown_code(cx, site);
    match site.name.as_str() {
        "call" => cx.note(Subject::ANYTHING, Note::LambdaCalled, &Type::plain()),
        "instance_variable_set" => {
            let name = site.args.at(0).only().and_then(|_| site.args.at(0).names().next());
            cx.note(Subject::ANYTHING, Note::VariableSet(name), &Type::plain());
        }
        "assign_attributes" | "attributes=" => match site.args.at(0).shape().filter(|shape| !shape.is_open()) {
            Some(shape) => {
                for (key, value) in shape.entries() {
                    note_unplaced_assignment(cx, *key, value);
                }
            }
            None => {
                cx.note(Subject::ANYTHING, Note::AnyAssigned, &Type::plain());
                cx.note(Subject::ANYTHING, Note::SomeAssigned, &Type::plain());
            }
        },
        name if site.name.is_writer() && site.name != name!("[]=") => {
            note_unplaced_assignment(cx, name.trim_end_matches('=').into(), &site.args.at(0));
        }
        _ => {}
    }
    // It may be a model's own method, which may assign anything.
    if !site.name.ends_with('?') && !vocabulary::is_core(site.name) && (site.used == Use::EffectsOnly || site.is_bang())
    {
        for side in world.own_definers(site.name).filter(|side| !side.singleton) {
            if world.rails.role(side.namespace) == Role::Model || !world.program[side.namespace].is_class {
                note_any_assignment(cx, Record { receiver: world.receiver(side, true), state: State::UNKNOWN });
            }
        }
    }
}

/// Any insert or update may give a row to an owner.
pub(super) fn note_written_rows(cx: &mut CallCx, outcome: &Outcome) {
    for sql in outcome.facts.statements().filter(|sql| sql.verb != Verb::Delete) {
        cx.note(Subject::ANYTHING, Note::RowWritten(sql.table), &Type::plain());
    }
}
