//! The filters that can stop a request, and how two lists of them differ.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::Name;
use crate::document::query::{Change, PlacedChange, Position};
use crate::document::{FilterKind, WHEN_IT_DISPATCHES};
use crate::flow::body::{Op, OpKind};
use crate::flow::graph::{ENTRY, Graph, NodeId};

use crate::flow::summary::effects::{Place, call_text};
use crate::infer::Code;
use crate::query::filters::filters;

type Likeness<'a> = &'a dyn Fn(&Gate, &Gate) -> bool;

pub struct Gate {
    /// A block is known by its label, which is not unique.
    pub name: Name,
    is_method: bool,
    condition: Option<Name>,
    halts: Vec<u16>,
    position: Position,
    /// What it tests, calls and answers, with its controller's own methods taken in. A rename keeps this.
    content: BTreeSet<Deed>,
}

/// One operation of a filter, without its line.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Deed {
    Call {
        receiver: Option<Name>,
        name: Option<Name>,
        condition: Option<Name>,
        arguments: Vec<Name>,
        statuses: Vec<u16>,
    },
    Test(Option<Name>),
    Raise(Vec<Name>),
    Other,
}

/// Each filter before the action that can answer or raise in its controller's code, or whose code is a gem's.
///
/// Those of the controllers that the action dispatches to come last, each once.
pub fn gates(graph: &Graph) -> Vec<Gate> {
    let mut gates = gates_of(graph, ENTRY);
    for request in dispatched_requests(graph) {
        for gate in gates_of(graph, request) {
            if !gates.iter().any(|known| known.name == gate.name && (known.is_method || known.content == gate.content))
            {
                gates.push(Gate { condition: Some(WHEN_IT_DISPATCHES.into()), ..gate });
            }
        }
    }
    gates
}

fn dispatched_requests(graph: &Graph) -> impl Iterator<Item = NodeId> {
    (ENTRY + 1..graph.nodes.len()).filter(|&node| matches!(graph[node].routine.code, Code::Request(_)))
}

fn gates_of(graph: &Graph, request: NodeId) -> Vec<Gate> {
    let mut gates = vec![];
    for (op, call, filter) in filters(graph, request).into_iter().filter(|(.., it)| it.kind != FilterKind::After) {
        let (content, stops) = read_filter(graph, graph[request].callees(call).collect());
        if stops || !filter.halts.is_empty() || call.targets.is_empty() {
            gates.push(Gate {
                name: call_text(call),
                is_method: call.method.is_some(),
                condition: call.condition,
                halts: sorted(&filter.halts),
                position: Place { node: request, op }.position(graph),
                content,
            });
        }
    }
    gates
}

/// A filter's `Gate::content`, and whether any of that answers or raises.
fn read_filter(graph: &Graph, mut waiting: Vec<NodeId>) -> (BTreeSet<Deed>, bool) {
    let (mut content, mut stops) = (BTreeSet::new(), false);
    let mut entered: FxHashSet<NodeId> = waiting.iter().copied().collect();
    while let Some(node) = waiting.pop() {
        Op::walk(&graph[node].body.ops, &mut |op| {
            stops |= matches!(op.kind, OpKind::Raise(_))
                || op.as_call().is_some_and(|call| call.may_respond() || !call.raises.is_empty());
            match op.as_call() {
                Some(call) if call.receiver.is_none() && call.targets.len() == 1 => {
                    waiting.extend(graph[node].callees(call).filter(|&callee| entered.insert(callee)));
                }
                _ if op.is_shown => _ = content.insert(Deed::of(op)),
                _ => {}
            }
        });
    }
    (content, stops)
}

impl Deed {
    fn of(op: &Op) -> Self {
        match &op.kind {
            OpKind::Call(call) => Self::Call {
                receiver: call.receiver,
                name: call.method.or(call.label),
                condition: call.condition,
                arguments: call.arguments.clone(),
                statuses: sorted(&call.statuses.codes),
            },
            OpKind::Branch(branch) => Self::Test(branch.test.as_ref().map(|test| test.text)),
            OpKind::Repeat(repeat) => Self::Test(Some(repeat.head)),
            OpKind::Raise(raise) => Self::Raise(raise.classes.to_vec()),
            _ => Self::Other,
        }
    }
}

fn sorted(statuses: &[u16]) -> Vec<u16> {
    statuses.iter().copied().collect::<BTreeSet<_>>().into_iter().collect()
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
    let mut tell = |gate: &Gate, change: Change| changes.push(change.at(gate.position));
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
