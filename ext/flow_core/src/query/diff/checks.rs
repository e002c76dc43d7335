//! How the checks of authorization of two behaviours differ.

use super::behaviour::Behaviour;
use crate::Name;
use crate::document::CheckKind;
use crate::document::query::{Change, PlacedChange, Position};
use crate::rails::access;

/// `changes` has those of the gates. A check that takes the place of another is one change, as no right is lost there.
pub fn add_changes(old: &Behaviour, new: &Behaviour, changes: &mut Vec<PlacedChange>) {
    let lost_gate =
        |placed: &PlacedChange| if let Change::GateLost { gate, .. } = placed.change { Some(gate) } else { None };
    for gate in changes.iter().filter_map(lost_gate).collect::<Vec<_>>() {
        if access::kind_of(&gate) == Some(CheckKind::Authorization) && hand_to_heir(gate, changes) {
            changes.retain(|placed| lost_gate(placed) != Some(gate));
        }
    }
    let mut gained = only_in(new, old);
    for (check, position) in only_in(old, new) {
        let right = access::right_in(&check);
        let asks_the_same = |other: &Name| right.is_some() && access::right_in(other) == right;
        // A check of the record is the heir of one of the record, even where its class is now checked too.
        let subject = |name: &Name| name.rsplit([' ', '@']).next().map(str::to_owned);
        let heirs = new.checks.iter().filter(|(other, _)| asks_the_same(other));
        if let Some((&by, &position)) = heirs.min_by_key(|(other, _)| subject(other) != subject(&check)) {
            // One line can be found as a question and as a refusal.
            gained.retain(|(other, at)| *other != by && !(*at == position && asks_the_same(other)));
            changes.push(Change::AuthorizationReplaced { check, by }.at(position));
        } else if !hand_to_heir(check, changes) {
            changes.push(Change::AuthorizationLost { check }.at(position));
        }
    }
    changes.extend(gained.into_iter().map(|(check, position)| Change::AuthorizationGained { check }.at(position)));
}

/// Tells a gained gate such as `load_and_authorize_resource` as what replaces `authorize_resource`. False if there is none.
fn hand_to_heir(check: Name, changes: &mut [PlacedChange]) -> bool {
    for placed in changes {
        if let Change::GateGained { gate: by, condition: None, .. } = placed.change
            && by.contains(check.as_str())
            && access::kind_of(&by) == Some(CheckKind::Authorization)
        {
            placed.change = Change::AuthorizationReplaced { check, by };
            return true;
        }
    }
    false
}

/// A filter is a check in one version and a gate in the other if only there it is seen to halt.
fn only_in(has: &Behaviour, lacks: &Behaviour) -> Vec<(Name, Position)> {
    let is_lacking = |check: &Name| !lacks.checks.contains_key(check) && lacks.gates.iter().all(|it| it.name != *check);
    has.checks.iter().filter(|(check, _)| is_lacking(check)).map(|(&check, &position)| (check, position)).collect()
}
