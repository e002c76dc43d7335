//! How two behaviours of one endpoint differ.

use super::behaviour::Behaviour;
use super::{checks, gates, working_filters};
use crate::Name;
use crate::document::EffectKind;
use crate::document::query::{Change, EffectName, PlacedChange, Position};

pub fn compare(old: &Behaviour, new: &Behaviour, is_renamed: &dyn Fn(&str, &str) -> bool) -> Vec<PlacedChange> {
    let mut changes = gates::compare(&old.gates, &new.gates, is_renamed);
    let halts = |placed: &PlacedChange| match &placed.change {
        Change::GateGained { halts, .. } | Change::GateLost { halts, .. } => halts.clone(),
        _ => vec![],
    };
    let of_gates: Vec<u16> = changes.iter().flat_map(halts).collect();
    let statuses = |of: &Behaviour| of.statuses.iter().copied().filter(|it| !of_gates.contains(it)).collect::<Vec<_>>();
    let (of_filters, filters_effects) = working_filters::compare(&old.working_filters, &new.working_filters);
    let has_other_filters = !of_filters.is_empty()
        || changes.iter().any(|it| matches!(it.change, Change::GateGained { .. } | Change::GateLost { .. }));
    let keeps_gates = changes.is_empty();
    changes.extend(of_filters);
    checks::add_changes(old, new, &mut changes);
    let mut tell = |position: Position, change| {
        let is_moved_by_filter = matches!(&change, Change::Reordered { effect, now_before }
            if filters_effects.contains(effect) || now_before.iter().all(|it| filters_effects.contains(it)));
        let follows_gate = is_moved_by_filter || has_other_filters && is_of_filters(old, new, &change);
        changes.push(PlacedChange { change, position, follows_gate });
    };
    for (&effect, was) in old.effects.iter().filter(|(effect, _)| !new.effects.contains_key(*effect)) {
        tell(was.position, Change::EffectLost { effect, certain: was.certain });
    }
    let mut steady = vec![];
    for (&effect, now) in &new.effects {
        let (timings, certain) = (now.timings.clone(), now.certain);
        match old.effects.get(&effect) {
            None => tell(now.position, Change::EffectGained { effect, timings, certain }),
            // A write's timing only tells `save` from `update_all`. What matters of it is told below.
            Some(was) if was.timings != timings && effect.kind != EffectKind::Write => {
                let (from, certain) = (was.timings.clone(), certain && was.certain);
                tell(now.position, Change::Retimed { effect, from, to: timings, certain });
            }
            Some(_) => steady.push(effect),
        }
    }
    steady.sort_unstable();
    for (has, lacks, is_gained) in [(new, old, true), (old, new, false)] {
        for (&(effect, call), &position) in &has.direct_writes {
            if steady.binary_search(&effect).is_ok() && !lacks.direct_writes.contains_key(&(effect, call)) {
                let change =
                    if is_gained { Change::WriteGained { effect, call } } else { Change::WriteLost { effect, call } };
                tell(position, change);
            }
        }
    }
    let only_in = |has: &Behaviour, lacks: &Behaviour| -> Vec<EffectName> {
        steady.iter().copied().filter(|it| has.atomic.contains(it) && !lacks.atomic.contains(it)).collect()
    };
    let (wrapped, unwrapped) = (only_in(new, old), only_in(old, new));
    if let Some(first) = wrapped.first() {
        tell(new.effects[first].position, Change::TransactionGained { effects: wrapped });
    }
    if let Some(first) = unwrapped.first() {
        tell(new.effects[first].position, Change::TransactionLost { effects: unwrapped });
    }
    for (effect, now_before) in new.order.moved_since(&old.order, |it| steady.binary_search(it).is_ok()) {
        tell(new.effects[&effect].position, Change::Reordered { effect, now_before });
    }
    if let Some((gained, lost)) = gained_and_lost(&statuses(old), &statuses(new)) {
        tell(Position::default(), Change::Statuses { gained, lost });
    }
    let is_newly_own = |status: &u16| new.own_statuses.contains(status) && !old.own_statuses.contains(status);
    let gained: Vec<u16> = statuses(old).into_iter().filter(is_newly_own).collect();
    if !gained.is_empty() && !has_other_filters && keeps_gates {
        tell(Position::default(), Change::ActionStatuses { gained });
    }
    if let Some((gained, lost)) = gained_and_lost(&known_params(old, new), &known_params(new, old)) {
        tell(Position::default(), Change::PermittedParams { gained, lost });
    }
    let tables = |of: &Behaviour| of.reads.keys().copied().collect::<Vec<_>>();
    if let Some((gained, lost)) = gained_and_lost(&tables(old), &tables(new)) {
        tell(Position::default(), Change::Reads { gained, lost });
    }
    if let Some((gained, lost)) = gained_and_lost(&old.templates, &new.templates) {
        tell(Position::default(), Change::Templates { gained, lost });
    }
    for (&table, read) in new.repeats.iter().filter(|(table, _)| !old.repeats.contains_key(*table)) {
        tell(
            Position { file_path: read.file_path, line: read.line },
            Change::RepeatedReadGained { table, fix: read.fix },
        );
    }
    for (&table, read) in old.repeats.iter().filter(|(table, _)| !new.repeats.contains_key(*table)) {
        tell(Position { file_path: read.file_path, line: read.line }, Change::RepeatedReadLost { table });
    }
    changes
}

/// A list that is too long or computed is known only in part, so a key that it seems to lack may be there.
fn known_params(own: &Behaviour, other: &Behaviour) -> Vec<Name> {
    let is_open = |start: &str| {
        let any = Name::from(format!("{start}*"));
        own.permitted_params.contains(&any) && other.permitted_params.contains(&any)
    };
    let is_known = |key: &&Name| !is_open(&key[..key.rfind('.').map_or(0, |dot| dot + 1)]);
    own.permitted_params.iter().filter(is_known).copied().collect()
}

/// Whether the change is in what filters do, and not in what the action does.
fn is_of_filters(old: &Behaviour, new: &Behaviour, change: &Change) -> bool {
    match change {
        Change::EffectLost { effect, .. } => !old.effects[effect].is_of_action,
        Change::EffectGained { effect, .. } => !new.effects[effect].is_of_action,
        Change::Statuses { .. } => old.own_statuses == new.own_statuses,
        Change::Reads { gained, lost } => {
            !gained.iter().any(|table| new.reads[table]) && !lost.iter().any(|table| old.reads[table])
        }
        _ => false,
    }
}

fn gained_and_lost<T: Copy + PartialEq>(old: &[T], new: &[T]) -> Option<(Vec<T>, Vec<T>)> {
    let only_in = |has: &[T], lacks: &[T]| has.iter().copied().filter(|it| !lacks.contains(it)).collect();
    (old != new).then(|| (only_in(new, old), only_in(old, new)))
}
