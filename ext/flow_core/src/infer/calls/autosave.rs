//! What saving a record writes of its associations: only what was built, assigned or changed on that very record.

use super::records::Record;
use super::saves::{self, OnFailure};
use super::{Outcome, associations, dirty, links};
use crate::infer::context::{Note, Subject};
use crate::infer::facts::Code;
use crate::infer::types::{Row, State, Type};
use crate::infer::walker::CallCx;
use crate::rails::{AssociationId, AssociationKind, Sequence};

pub(super) fn autosave(cx: &mut CallCx, id: AssociationId, owner: Record) -> Outcome {
    let association = &cx.world.rails[id];
    let saves_changes = association.autosave() == Some(true);
    let nested = association.options.get("nested_attributes");
    let mut outcome = Outcome::default();
    let is_insert = matches!(cx.routine().code, Code::Sequence(Sequence::Create { .. }));
    // An insert writes what was staged while the owner was new, and an update what was staged since.
    let subject = match is_insert {
        true => Subject { has_no_alias: owner.state.origin.was_created(), ..owner.with(Row::New).subject() },
        false => owner.subject(),
    };
    let staged = match cx.has_context() {
        true => cx.recall(subject, Note::Staged(association.name)),
        false => Type::unknown(),
    };
    if !staged.is_empty() {
        outcome.add(associations::change_join(cx, id, owner, associations::Join::Add));
    }
    let has_join = outcome.facts.is_write();
    let mut children: Vec<Record> = Record::all_in(&staged).collect();
    if staged.unknown {
        children.extend(associations::members(cx, id, State::NEW));
    }
    // A stored record that joins a collection has its key to write. A stored parent, or one past a join, has nothing.
    let needs_no_update = has_join || association.kind == AssociationKind::BelongsTo;
    for child in children.into_iter().filter(|child| !(needs_no_update && child.state.row.is_stored())) {
        outcome.add(saves::save(cx, if needs_no_update { child.with(Row::New) } else { child }, OnFailure::GivesFalse));
    }
    if saves_changes {
        let loaded = links::read(cx, id, owner).flattened().or(&links::held(cx, id, owner));
        let is_new_owner = cx.has_context() && is_insert;
        for child in Record::all_in(&loaded).filter(|_| !is_new_owner || association.kind == AssociationKind::BelongsTo)
        {
            let child = child.with(Row::Stored);
            if dirty::may_have_been_changed(cx, child) {
                outcome.add(saves::save(cx, child, OnFailure::GivesFalse));
            }
            let allows_destroy =
                nested.as_ref().and_then(|options| options.get("allow_destroy")).is_some_and(|it| it.is_true());
            if cx.is_noted(child.subject().at_any_time(), Note::MarkedForDestruction)
                || allows_destroy && !cx.has_context()
            {
                outcome.add(saves::destroy(cx, child));
            }
        }
    }
    // A child that cannot be saved makes its owner raise.
    (outcome.facts.swallows, outcome.facts.is_autosave) = (None, true);
    outcome
}

/// Whether a record that can be invalid was built into one of the owner's collections, which validate what they hold.
pub(super) fn has_child_to_validate(cx: &mut CallCx, owner: Record) -> bool {
    let (program, rails, subject) = (&cx.world.program, &cx.world.rails, owner.subject().at_any_time());
    let can_be_invalid = |id: AssociationId| {
        rails[id].is_collection()
            && rails[id].targets.iter().any(|&class| rails.has_validations(program, class, &["create"]))
    };
    cx.is_noted(subject, Note::ChildChanged)
        && rails
            .associations_of(program, owner.receiver.class())
            .any(|id| cx.is_noted(subject, Note::Staged(rails[id].name)) && can_be_invalid(id))
}
