//! The filters that can stop a request, and how two lists of them differ.

use rustc_hash::FxHashSet;

use crate::Name;
use crate::document::query::{Change, PlacedChange, Position};
use crate::document::{Document, FilterKind, Operation, OperationType, StepIndex};

type Likeness<'a> = &'a dyn Fn(&Gate, &Gate) -> bool;

pub struct Gate {
    /// A block is known by its label, which is not unique.
    pub name: Name,
    is_method: bool,
    condition: Option<Name>,
    halts: Vec<u16>,
    position: Position,
    /// What it tests, calls and answers, with its controller's own methods taken in. A rename keeps this.
    content: Vec<String>,
}

/// Each filter before the action that can answer or raise in its controller's code, or whose code is a gem's.
pub fn gates(flow: &Document, index: &StepIndex) -> Vec<Gate> {
    let Some(entry) = flow.steps.first() else { return vec![] };
    let gate = |filter: &Operation| {
        let (content, stops) = read_filter(flow, index, filter);
        let can_stop = stops || !filter.halts.is_empty() || filter.links().next().is_none();
        can_stop.then(|| Gate {
            name: filter.call_text().into(),
            is_method: filter.method.is_some(),
            condition: filter.condition,
            halts: filter.statuses(),
            position: Position::of(entry, filter),
            content,
        })
    };
    let comes_first = |operation: &&Operation| operation.filter.is_some_and(|kind| kind != FilterKind::After);
    entry.operations.iter().filter(comes_first).filter_map(gate).collect()
}

/// A filter's `Gate::content`, and whether any of that answers or raises.
fn read_filter(flow: &Document, index: &StepIndex, filter: &Operation) -> (Vec<String>, bool) {
    let (mut content, mut stops) = (vec![], false);
    let mut steps: Vec<usize> = index.targets(filter).collect();
    let mut entered: FxHashSet<usize> = steps.iter().copied().chain([0]).collect();
    while let Some(step) = steps.pop() {
        Operation::walk(&flow.steps[step].operations, &mut |operation| {
            stops |= operation.responds() || operation.op_type == OperationType::Raise || !operation.raises.is_empty();
            if operation.target.is_none() && operation.step.is_some() {
                steps.extend(index.targets(operation).filter(|&step| entered.insert(step)));
            } else {
                let Operation { condition, exception, args_hint, .. } = operation;
                let (call, statuses) = (operation.call_text(), operation.statuses());
                content.push(format!("{call} {condition:?} {exception:?} {args_hint:?} {statuses:?}"));
            }
        });
    }
    content.sort_unstable();
    (content, stops)
}

/// `is_renamed` tells whether a method's first name has given way to the second.
pub fn compare(old: &[Gate], new: &[Gate], is_renamed: &dyn Fn(&str, &str) -> bool) -> Vec<PlacedChange> {
    let same_content = |a: &Gate, b: &Gate| !a.content.is_empty() && a.content == b.content;
    let likenesses: [Likeness; 3] = [
        &|a, b| a.is_method && a.name == b.name,
        &|a, b| same_content(a, b) && (!a.is_method || !b.is_method || is_renamed(&a.name, &b.name)),
        &|a, b| a.name == b.name,
    ];
    let mut earlier: Vec<Option<usize>> = vec![None; new.len()];
    for is_like in likenesses {
        for (position, gate) in new.iter().enumerate() {
            let unpaired = || (0..old.len()).find(|&it| !earlier.contains(&Some(it)) && is_like(&old[it], gate));
            earlier[position] = earlier[position].or_else(unpaired);
        }
    }

    let mut changes = vec![];
    let mut tell = |gate: &Gate, change| changes.push(PlacedChange { change, position: gate.position });
    for (_, gate) in old.iter().enumerate().filter(|&(position, _)| !earlier.contains(&Some(position))) {
        tell(gate, Change::GateLost { gate: gate.name, halts: gate.halts.clone() });
    }
    for (gate, earlier) in new.iter().zip(&earlier) {
        match earlier.map(|position| old[position].condition) {
            None => {
                tell(gate, Change::GateGained { gate: gate.name, condition: gate.condition, halts: gate.halts.clone() })
            }
            Some(from) if !same_condition(from, gate.condition, is_renamed) => {
                tell(gate, Change::GateCondition { gate: gate.name, from, to: gate.condition });
            }
            Some(_) => {}
        }
    }
    let kept: Vec<(usize, &Gate)> =
        earlier.iter().zip(new).filter_map(|(earlier, gate)| Some(((*earlier)?, gate))).collect();
    let mut sorted = kept.clone();
    sorted.sort_by_key(|&(earlier, _)| earlier);
    // Only the stretch that moved is named, so that endpoints with other gates around it share the change.
    let has_moved = |&at: &usize| kept[at].0 != sorted[at].0;
    if let Some((first, last)) = (0..kept.len()).find(has_moved).zip((0..kept.len()).rfind(has_moved)) {
        let names = |gates: &[(usize, &Gate)]| gates[first..=last].iter().map(|(_, gate)| gate.name).collect();
        tell(kept[first].1, Change::GatesReordered { from: names(&sorted), to: names(&kept) });
    }
    changes
}

fn same_condition(old: Option<Name>, new: Option<Name>, is_renamed: &dyn Fn(&str, &str) -> bool) -> bool {
    let words = |condition: Option<Name>| condition.map_or("", Name::as_str).split_whitespace().collect::<Vec<_>>();
    let (old, new) = (words(old), words(new));
    old.len() == new.len() && old.iter().zip(new).all(|(&old, new)| old == new || is_renamed(old, new))
}
