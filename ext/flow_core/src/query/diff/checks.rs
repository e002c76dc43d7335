//! How the checks of authorization of two behaviours differ.

use super::behaviour::Behaviour;
use crate::Name;
use crate::document::CheckKind;
use crate::document::query::{Change, PlacedChange, Position};
use crate::rails::access;

/// `changes` has those of the gates. A check that takes the place of another is one change, as no right is lost there.
pub fn add_changes(old: &Behaviour, new: &Behaviour, changes: &mut Vec<PlacedChange>) {
    let mut gained = only_in(new, old);
    for (check, position) in only_in(old, new) {
        let right = access::right_in(&check);
        let asks_the_same = |other: &Name| right.is_some() && access::right_in(other) == right;
        let is_heir = |placed: &PlacedChange| {
            matches!(placed.change, Change::GateGained { gate, condition: None, .. }
                if gate.contains(check.as_str()) && access::kind_of(&gate) == Some(CheckKind::Authorization))
        };
        if let Some((&by, &position)) = new.checks.iter().find(|(other, _)| asks_the_same(other)) {
            gained.retain(|(other, _)| *other != by);
            changes.push(Change::AuthorizationReplaced { check, by }.at(position));
        } else if let Some(heir) = changes.iter_mut().find(|placed| is_heir(placed))
            && let Change::GateGained { gate: by, .. } = heir.change
        {
            heir.change = Change::AuthorizationReplaced { check, by };
        } else {
            changes.push(Change::AuthorizationLost { check }.at(position));
        }
    }
    changes.extend(gained.into_iter().map(|(check, position)| Change::AuthorizationGained { check }.at(position)));
}

/// A filter is a check in one version and a gate in the other if only there it is seen to halt.
fn only_in(has: &Behaviour, lacks: &Behaviour) -> Vec<(Name, Position)> {
    let is_lacking = |check: &Name| !lacks.checks.contains_key(check) && lacks.gates.iter().all(|it| it.name != *check);
    has.checks.iter().filter(|(check, _)| is_lacking(check)).map(|(&check, &position)| (check, position)).collect()
}
