//! Splits the entry step into the sections that tell a request's course: gates, the action, and what comes after.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::builder::{Builder, Scope};
use super::node::{Kind, Node, Place, Section};
use super::wording::short_call;
use crate::document::effects::Origin;
use crate::document::{Check, Document, EntryKind, FilterKind, Operation, OperationType};
use crate::render::Detail;
use crate::render::text::{fitting, join, last_segment};

/// The characters for a list of what has no effect.
const LIST_ROOM: usize = 130;

impl Builder<'_> {
    pub fn entry(&mut self) -> Vec<Section> {
        let document = self.graph.document;
        let Some(entry) = document.steps.first() else { return Vec::new() };
        self.shown.insert(0);
        let scope = self.top(0);
        let of = |wanted: fn(&Operation) -> bool| entry.operations.iter().filter(move |operation| wanted(operation));

        let mut gates = Vec::from_iter(before_routing(document));
        gates.extend(
            self.filters(of(|operation| operation.filter.is_some_and(|kind| kind != FilterKind::After)), scope),
        );
        let notes = gates
            .iter()
            .rposition(|node| node.kind != Kind::Note)
            .map_or(gates.len().min(usize::from(!document.before_routing.is_empty())), |last| last + 1);
        gates.splice(notes..notes, document.access.iter().filter(|check| !check.is_filter).map(check));
        gates.extend(document.skipped_filters.iter().map(|skipped| Node {
            place: Place::new(Some(skipped.file_path), Some(skipped.line)),
            ..Node::new(Kind::Note, format!("skipped: {}", skipped.method))
        }));
        let action = of(|operation| Origin::of(operation) == Origin::Action);
        let mut flow = self.operations(action.clone(), scope);
        flow.extend(
            document
                .is_dead_route()
                .then(|| Node::new(Kind::Gap, "this route is dead: its controller has no such action or template")),
        );
        flow.extend(self.quiet_calls(action).filter(|_| !scope.everything));
        let after = self.filters(of(|operation| operation.filter == Some(FilterKind::After)), scope);
        let rescues = self.filters(of(|operation| Origin::of(operation) == Origin::RescueFrom), scope);

        [("Gates", gates), ("Flow", flow), ("After", after), ("Rescues", rescues)]
            .into_iter()
            .map(|(label, nodes)| Section { label, nodes })
            .collect()
    }

    /// A line for each filter that can halt or has an effect, and one line for all the others.
    fn filters<'o>(&mut self, filters: impl Iterator<Item = &'o Operation>, scope: Scope) -> Vec<Node> {
        let (mut nodes, mut quiet, mut unread, mut handlers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for filter in filters {
            let targets = self.shown_targets(filter, scope);
            let statuses = filter.statuses();
            // A check that refuses by raising has no status of its own.
            let is_check =
                self.graph.document.access.iter().any(|check| Some(check.name) == filter.method.or(filter.label));
            let is_read = self.graph.targets(filter).next().is_some();
            let matters = self.graph.matters(filter) || filter.yields_in_transaction || is_check && is_read;
            if let Some(exception) = filter.exception.filter(|_| targets.is_empty() && !scope.everything) {
                let statuses = if statuses.is_empty() { filter_name(filter, scope) } else { join(&statuses, " or ") };
                handlers.push(format!("{} → {statuses}", last_segment(exception)));
                continue;
            }
            if !matters && targets.is_empty() && !scope.everything {
                match self.graph.targets(filter).next() {
                    Some(_) => quiet.push(filter_name(filter, scope)),
                    // Rails' own after filters are the same in every app, and stop nothing.
                    None if filter.inherited && filter.filter == Some(FilterKind::After) => {}
                    None => unread.push(filter_name(filter, scope)),
                }
                continue;
            }
            let mut node =
                Node { guess: filter.inferred, quiet: !matters, ..Node::new(Kind::Call, filter_text(filter, scope)) };
            let definition = self.graph.targets(filter).next().map(|step| &self.graph.document.steps[step]);
            node.place = definition
                .and_then(|step| Place::new(step.file_path, Some(step.line?)))
                .or_else(|| Place::new(filter.file_path.or(scope.step.file_path), Some(filter.line?)));
            self.attach(&mut node, filter, &targets, Scope { statuses: &statuses, ..scope });
            nodes.push(node);
        }
        let room = if self.view.detail == Detail::Summary { LIST_ROOM } else { usize::MAX };
        nodes.extend(Node::list(Kind::Call, "", fitting(handlers, room)));
        nodes.extend(Node::list(Kind::Note, "also runs:", fitting(quiet, room)));
        nodes.extend(Node::list(Kind::Note, "outside the app:", fitting(unread, room)));
        nodes
    }

    /// Names the app's methods that the action calls only to read or compute, which is all that many actions do.
    fn quiet_calls<'o>(&self, action: impl Iterator<Item = &'o Operation>) -> Option<Node> {
        let mut names = IndexSet::new();
        for operation in action {
            Operation::walk(std::slice::from_ref(operation), &mut |call| {
                let mut targets = self.graph.targets(call).peekable();
                let linked = targets.peek().is_some() && call.op_type == OperationType::Call && call.callback.is_none();
                if linked && call.effect.is_none() && !targets.any(|step| self.graph.step_matters(step)) {
                    names.insert(short_call(call));
                }
            });
        }

        Node::list(Kind::Note, "also calls:", fitting(names, LIST_ROOM))
    }
}

/// `authorize halts 401 or 403 if private?`, `RecordNotFound answers 404 by not_found`.
fn filter_text(filter: &Operation, scope: Scope) -> String {
    let statuses = join(filter.statuses(), " or ");
    let mut words = vec![filter_name(filter, scope)];
    if filter.is_rescue_from() {
        words.extend(filter.exception.map(|exception| format!("for {exception}")));
    }
    words.extend(filter.condition.map(|condition| format!("({condition})")));
    if filter.filter == Some(FilterKind::Around) {
        words.push(
            if filter.yields_in_transaction { "wraps the rest in a transaction" } else { "wraps the rest" }.into(),
        );
    }
    if !statuses.is_empty() {
        words.push(format!("{} {statuses}", if filter.is_rescue_from() { "answers" } else { "halts" }));
    }
    words.join(" ")
}

/// A block that no macro names goes by its place.
fn filter_name(filter: &Operation, scope: Scope) -> String {
    let place = filter.file_path.or(scope.step.file_path).zip(filter.line);
    match (filter.label, place) {
        (Some(label), Some((path, line)))
            if filter.method.is_none() && matches!(label.as_str(), "block" | "lambda") =>
        {
            format!("{label} at {}:{line}", path.rsplit('/').next().unwrap_or_default())
        }
        _ => filter.call_text(),
    }
}

fn halting(statuses: &[u16]) -> String {
    if statuses.is_empty() { String::new() } else { format!(" halts {}", join(statuses, " or ")) }
}

fn check(check: &Check) -> Node {
    let condition = check.condition.map(|it| format!(" ({it})")).unwrap_or_default();
    let text = format!("{}{condition}{}", check.name, halting(&check.halts));
    Node {
        guess: check.uncertain,
        place: Place::new(check.position.file_path, check.position.line),
        ..Node::new(Kind::Call, text)
    }
}

/// The rules of one middleware share a name.
fn before_routing(document: &Document) -> Option<Node> {
    let mut halts = IndexMap::<&str, BTreeSet<u16>>::new();
    for entry in &document.before_routing {
        let name = if entry.kind == EntryKind::Middleware {
            entry.entry_point.as_str().split(' ').next().unwrap_or_default()
        } else {
            entry.entry_point.as_str()
        };
        halts.entry(name).or_default().extend(&entry.halts);
    }
    let names = halts.into_iter().map(|(name, statuses)| format!("{name}{}", halting(&Vec::from_iter(statuses))));
    Node::list(Kind::Note, "before routing:", fitting(names, LIST_ROOM / 2))
}
