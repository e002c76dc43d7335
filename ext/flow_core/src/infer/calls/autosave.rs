//! What saving a record writes of its associations: only what was built, assigned or changed on that very record.

use super::records::Record;
use super::saves::{self, OnFailure};
use super::{Outcome, associations, dirty, links};
use crate::infer::context::Note;
use crate::infer::types::{Row, State, Type};
use crate::infer::walker::CallCx;
use crate::rails::{AssociationId, AssociationKind};

pub(super) fn autosave(cx: &mut CallCx, id: AssociationId, owner: Record) -> Outcome {
    let association = &cx.world.rails[id];
    let saves_changes = association.autosave() == Some(true);
    let nested = association.options.get("nested_attributes");
    let mut outcome = Outcome::default();
    let staged = match cx.has_context() {
        true => cx.recall(owner.subject().at_any_time(), Note::Staged(association.name)),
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
        let is_new_owner = cx.has_context() && owner.state.row == Row::New;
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
