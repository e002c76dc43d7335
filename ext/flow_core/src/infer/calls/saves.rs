//! Saving, touching and destroying one record, each of which runs a sequence of callbacks.

use super::records::Record;
use super::{Outcome, autosave, links, methods, send_named};
use crate::infer::context::Note;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, Code, Meaning};
use crate::infer::types::{Atom, Origin, Receiver, Row, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::Side;
use crate::rails::Sequence;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnFailure {
    Raises,
    GivesFalse,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Validation {
    Runs,
    Skipped,
}

/// The save inside `update` or `create`, which goes through the app's own `save` if it has one.
pub(super) fn save(cx: &mut CallCx, record: Record, on_failure: OnFailure) -> Outcome {
    let name = if on_failure == OnFailure::Raises { "save!" } else { "save" };
    through_override(cx, record, name).unwrap_or_else(|| write(cx, record, Validation::Runs, on_failure))
}

/// The `destroy` inside `destroy!`, `destroy_all` or `dependent:`.
pub(super) fn destroy(cx: &mut CallCx, record: Record) -> Outcome {
    through_override(cx, record.likely_stored(), "destroy").unwrap_or_else(|| delete(cx, record))
}

/// Active Record's own `destroy`.
pub(super) fn delete(cx: &mut CallCx, record: Record) -> Outcome {
    cx.note(record.subject().at_any_time(), Note::Destroyed, &Type::plain());
    let mut outcome = for_each_kind(cx, record, Sequence::Destroy).with_effect(Effect::Write);
    // A record that is still new has no row to delete.
    outcome.facts.is_repeated |= !record.state.row.is_stored() && record.state.origin.was_built();
    outcome
}

pub(super) fn touch(cx: &mut CallCx, record: Record) -> Outcome {
    let is_muted = |atom: &Atom| matches!(*atom, Atom::Untouched(class) if cx.world.hierarchy.is_a(record.receiver.class(), class));
    if cx.muted().atoms().iter().any(is_muted) {
        return Outcome::plain(Type::plain());
    }
    cx.note(record.subject().at_any_time(), Note::Touched, &Type::plain());
    for_each_kind(cx, record.with(Row::Stored), Sequence::Touch).with_effect(Effect::Write)
}

fn through_override(cx: &mut CallCx, record: Record, name: &str) -> Option<Outcome> {
    let method = cx.world.find(record.receiver.side, name.into())?.method;
    // Another model may have the same method from a module.
    let is_kin = |low, high| cx.world.hierarchy.is_a(low, high);
    let (own, other) = (cx.routine().receiver.class(), record.receiver.class());
    let is_inside_it = cx.routine().code == Code::Method(method) && (is_kin(own, other) || is_kin(other, own));
    (!is_inside_it).then(|| send_named(cx, &record.into(), name, &Arguments::default()))
}

/// Active Record's own `save`.
pub(super) fn write(cx: &mut CallCx, record: Record, validation: Validation, on_failure: OnFailure) -> Outcome {
    let (world, row, validate) = (cx.world, record.state.row, validation == Validation::Runs);
    if cx.muted().atoms().contains(&Atom::Suppressed(record.receiver.class())) {
        return Outcome::plain(Type::plain());
    }
    links::note_default_parents(cx, record);
    let (mut outcome, mut events) = (Outcome::plain(Type::plain()).with_effect(Effect::Write), vec![]);
    if row != Row::New {
        outcome.add(for_each_kind(cx, record.with(Row::Stored), Sequence::Update { validate }));
        events.push("update");
    }
    if !row.is_stored() {
        outcome.add(for_each_kind(cx, record.with(Row::New), Sequence::Create { validate }));
        events.push("create");
    }
    let can_be_invalid = || {
        world.sides(record.receiver).any(|side| world.rails.has_validations(&world.program, side.namespace, &events))
    };
    if on_failure == OnFailure::GivesFalse {
        outcome.facts.swallows = Some(name!("ActiveRecord::RecordInvalid"));
        outcome.facts.meaning = Meaning::MayFail;
    } else if validate && cx.keeps_facts() && (can_be_invalid() || autosave::has_child_to_validate(cx, record)) {
        outcome = outcome.raising("ActiveRecord::RecordInvalid");
    }
    if on_failure == OnFailure::Raises && outcome.throws {
        outcome = outcome.raising("ActiveRecord::RecordNotSaved");
    }
    let saved = if cx.has_context() { Row::Fresh } else { Row::Stored };
    let may_stay_new = || {
        !cx.has_context()
            || outcome.throws
            || can_be_invalid()
            || world.rails.has_unknown_macros(&world.program, record.receiver.class())
            || world.rails.associations_of(&world.program, record.receiver.class()).next().is_some()
    };
    outcome.leaves_row = Some(if on_failure == OnFailure::GivesFalse && may_stay_new() { Row::Either } else { saved });
    outcome
}

/// The sequence on the record's class, and on each subclass that it may be and that adds callbacks.
pub(super) fn for_each_kind(cx: &mut CallCx, Record { receiver, state }: Record, sequence: Sequence) -> Outcome {
    let world = cx.world;
    let is_own_class =
        cx.has_context() && (state.origin == Origin::GUESSED || state.origin.is_built_as(receiver.class()));
    let differs = |side: &Side| {
        let above = world.program[side.namespace].superclass;
        let has_own_table = || above.is_some_and(|above| world.rails.table(above) != world.rails.table(side.namespace));
        world.rails.is_concrete_model(&world.program, side.namespace)
            && (*side == receiver.side
                || !is_own_class && (world.rails.has_own_callbacks(side.namespace) || has_own_table()))
    };
    let run = |side| methods::run_sequence(cx, Receiver { side, open: true }, state, sequence, &Arguments::default());
    world.sides(receiver).filter(differs).map(run).collect()
}
