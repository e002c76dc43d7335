//! The operations of a node that a search needs, as a flat list that is made once however often the node is entered.

use std::ops::Range;

use super::{Place, Sought, after_transaction, opens_transaction};
use crate::document::effects::{Origin, Timing};
use crate::flow::body::{Call, Op, OpKind, shown};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::rails::Cause;

/// An operation that is sought or that leads to another node.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub place: Place<'a>,
    pub is_sought: bool,
    pub setting: Setting<'a>,
}

/// What the operations around an item, in its own body, change about how it runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    /// None where it runs when its caller does.
    pub timing: Option<Timing>,
    /// Set in a filter or a handler of the entry.
    pub origin: Option<Origin>,
    /// What opens the outermost transaction that is still open.
    pub transaction: Option<Place<'a>>,
    /// Any transaction of the caller's has ended.
    pub is_past_transaction: bool,
    /// It is in a transaction that rests on a guess.
    pub uncertain: bool,
}

impl<'a> Setting<'a> {
    fn inside(self, opener: Place<'a>) -> Self {
        Self { timing: Some(Timing::Transaction), transaction: self.transaction.or(Some(opener)), ..self }
    }
}

pub(super) struct Digest<'a, 'f> {
    pub items: Vec<Item<'a>>,
    graph: &'a Graph,
    is_sought: &'f Sought<'f>,
    known: Vec<Option<Range<usize>>>,
}

impl<'a, 'f> Digest<'a, 'f> {
    pub fn new(graph: &'a Graph, is_sought: &'f Sought<'f>) -> Self {
        Self { items: vec![], graph, is_sought, known: vec![None; graph.nodes.len()] }
    }

    /// Where the node's items stand in `items`.
    pub fn of(&mut self, node: NodeId) -> Range<usize> {
        if let Some(known) = &self.known[node] {
            return known.clone();
        }
        let start = self.items.len();
        self.add(node, &self.graph[node].body.ops, Setting::default());
        self.known[node] = Some(start..self.items.len());
        start..self.items.len()
    }

    fn add(&mut self, node: NodeId, ops: &'a [Op], setting: Setting<'a>) {
        for op in shown(ops) {
            let place = Place { node, op };
            if let OpKind::Call(call) = &op.kind {
                self.add_call(place, call, setting);
                continue;
            }
            if (self.is_sought)(place) {
                self.items.push(Item { place, is_sought: true, setting });
            }
            let inner = if matches!(op.kind, OpKind::Transaction(_)) { setting.inside(place) } else { setting };
            op.each_part(|part| self.add(node, part, inner));
        }
    }

    fn add_call(&mut self, place: Place<'a>, call: &'a Call, mut setting: Setting<'a>) {
        let graph = self.graph;
        // A request and its action are one step of a path.
        if call.cause == Some(Cause::Action) {
            for action in graph[place.node].callees(call) {
                self.add(action, &graph[action].body.ops, setting);
            }
            return;
        }
        if let Some(timing) = after_transaction(call) {
            setting = Setting { timing: Some(timing), transaction: None, is_past_transaction: true, ..setting };
        }
        let is_sought = (self.is_sought)(place);
        if is_sought || !call.links.is_empty() {
            // What an around filter wraps keeps its own origin.
            let origin = if place.node == ENTRY { origin_of(call) } else { None };
            self.items.push(Item { place, is_sought, setting: Setting { origin, ..setting } });
        }
        if opens_transaction(graph, place.node, call) {
            setting = Setting { uncertain: setting.uncertain || !call.is_certain(), ..setting.inside(place) };
        }
        self.add(place.node, &call.block, setting);
    }
}

fn origin_of(call: &Call) -> Option<Origin> {
    match &call.filter {
        Some(filter) if filter.inherited => Some(Origin::InheritedFilter),
        Some(_) => Some(Origin::Filter),
        None => (call.cause == Some(Cause::RescueFrom)).then_some(Origin::RescueFrom),
    }
}
