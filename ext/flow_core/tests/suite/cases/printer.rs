//! Prints a document as a compact tree, with each step under the first call that reaches it.
//!
//! The product's renderers fold and leave out; this prints every operation, so that a wrong one cannot hide.

use std::collections::HashSet;
use std::fmt::Display;

use flow_core::Name;
use flow_core::document::effects::{EffectRecord, Timing};
use flow_core::document::{Document, EffectKind, Operation, OperationType, Step};

use super::guide::File;

pub fn print(document: &Document, files: &[File]) -> String {
    let mut printer = Printer { document, files, shown: HashSet::new(), text: String::new() };
    let entry = &document.steps[0];
    if let Some(route) = &document.route {
        printer.line(0, format!("route: {} {}", route.verb, route.path));
    }
    if entry.id.is_some_and(|id| id != document.entry_point.as_str()) || entry.owner.is_some() {
        printer.line(0, format!("entry: {}", name_of(entry)));
    }
    printer.step(0, entry);
    printer.closing_lines();
    assert_eq!(printer.shown.len(), document.steps.len(), "{} has a step that nothing links to", document.entry_point);
    printer.text
}

/// Only the writes and the jobs, and what was left out.
pub fn print_effects(document: &Document, files: &[File]) -> String {
    let mut printer = Printer { document, files, shown: HashSet::new(), text: String::new() };
    let summary = document.summary.clone().unwrap_or_default();
    let effects = list(summary.writes.iter().chain(&summary.enqueues));
    printer.line(0, if effects.is_empty() { "nothing" } else { &effects });
    for left_out in &document.left_out {
        let place = printer.place(left_out.file_path, left_out.line);
        printer.line(0, format!("left out at {place}: {}", left_out.condition));
    }
    printer.text
}

/// Each way to end, and then each effect that always happens or has a guard.
pub fn print_outcomes(document: &Document, files: &[File]) -> String {
    let mut printer = Printer { document, files, shown: HashSet::new(), text: String::new() };
    for outcome in &document.outcomes {
        let cause = outcome.exception.or(outcome.when.map(|guard| guard.condition));
        let cause = cause.map(|cause| format!(" {cause}")).unwrap_or_default();
        let place = printer.place(outcome.file_path, outcome.line);
        printer.line(0, format!("{} at {place}{cause}", list(&outcome.statuses)));
        for (label, effects) in [("always", &outcome.always), ("may", &outcome.may)] {
            if !effects.is_empty() {
                printer.line(1, format!("{label}: {}", list(effects)));
            }
        }
    }
    for effect in &document.effects {
        match effect.when {
            Some(guard) => printer.line(0, format!("{}: {}", effect.name, guard.condition)),
            None if effect.always => printer.line(0, format!("{}: always", effect.name)),
            None => {}
        }
    }
    printer.text
}

/// The templates, the tables that are read, and each query that is sent once for each element.
pub fn print_reads(document: &Document, files: &[File]) -> String {
    let mut printer = Printer { document, files, shown: HashSet::new(), text: String::new() };
    let summary = document.summary.clone().unwrap_or_default();
    let templates = summary.templates.iter().map(|path| path.trim_start_matches("app/views/"));
    for (label, text) in [("templates", list(templates)), ("reads", list(&summary.reads))] {
        if !text.is_empty() {
            printer.line(0, format!("{label}: {text}"));
        }
    }
    for read in &summary.repeated_reads {
        let (place, each) =
            (printer.place(read.file_path, read.line), printer.place(read.each.file_path, read.each.line));
        printer.line(0, format!("repeated: {} at {place} in the loop at {each}: {}", read.table, read.fix));
    }
    printer.text
}

struct Printer<'a> {
    document: &'a Document,
    files: &'a [File<'a>],
    shown: HashSet<Option<Name>>,
    text: String,
}

impl<'a> Printer<'a> {
    fn line(&mut self, depth: usize, text: impl Display) {
        self.text += &format!("{}{text}\n", "  ".repeat(depth));
    }

    /// A bare number is a line of the example's block that really lies in the file that the document names.
    fn place(&self, path: Option<Name>, line: Option<u32>) -> String {
        let (Some(path), Some(line)) = (path, line) else { return "-".into() };
        match self.files.iter().any(|file| path == file.path && file.lines.contains(&line)) {
            true => line.to_string(),
            false => format!("{}:{line}", path.rsplit('/').next().unwrap()),
        }
    }

    fn linked(&self, id: Name) -> &'a Step {
        self.document.steps.iter().find(|step| step.id == Some(id)).unwrap_or_else(|| panic!("no step is {id}"))
    }

    fn step(&mut self, depth: usize, step: &Step) {
        if self.shown.insert(step.id) {
            self.operations(depth, step, &step.operations);
        } else if !step.operations.is_empty() {
            self.line(depth, "...");
        }
    }

    fn operations(&mut self, depth: usize, step: &Step, operations: &[Operation]) {
        operations.iter().for_each(|operation| self.operation(depth, step, operation));
    }

    fn operation(&mut self, depth: usize, step: &Step, operation: &Operation) {
        let place = self.place(operation.file_path.or(step.file_path), operation.line);
        let callee = operation.step.map(|id| self.linked(id));
        self.line(depth, format!("{place} {}{}", headline(operation, callee), marks(operation)));
        if let Some(callee) = callee.filter(|_| operation.op_type != OperationType::Cycle) {
            self.step(depth + 1, callee);
        }
        for &id in &operation.candidates {
            self.line(depth + 1, format!("maybe {}", name_of(self.linked(id))));
            self.step(depth + 2, self.linked(id));
        }
        match operation.op_type {
            OperationType::Transaction | OperationType::Loop | OperationType::Rescue => {
                self.operations(depth + 1, step, &operation.nested);
            }
            _ => self.part(depth + 1, "do", step, &operation.nested),
        }
        self.operations(depth + 1, step, &operation.then_ops);
        let branches = operation.branches.iter().map(|it| (it.line, format!("when {}", it.when), &it.ops));
        let handlers =
            operation.handlers.iter().map(|it| (it.line, format!("rescue {}", list(&it.exceptions)), &it.ops));
        for (line, label, operations) in branches.chain(handlers) {
            self.line(depth, format!("{line} {label}"));
            self.operations(depth + 1, step, operations);
        }
        self.part(depth, "else", step, &operation.else_ops);
        self.part(depth, "ensure", step, &operation.ensure_ops);
    }

    fn part(&mut self, depth: usize, label: &str, step: &Step, operations: &[Operation]) {
        if !operations.is_empty() {
            self.line(depth, label);
            self.operations(depth + 1, step, operations);
        }
    }

    fn closing_lines(&mut self) {
        let document = self.document;
        for skipped in &document.skipped_filters {
            let place = self.place(Some(skipped.file_path), Some(skipped.line));
            self.line(0, format!("skipped: {} by {} at {place}", skipped.method, skipped.reason));
        }
        let summary = document.summary.clone().unwrap_or_default();
        let status = |&status: &u16| {
            let answers = summary.answers.iter().filter(|answer| answer.status == Some(status));
            let causes: Vec<_> = answers.filter_map(|answer| answer.exception.or(answer.filter)).collect();
            if causes.is_empty() { status.to_string() } else { format!("{status} ({})", list(&causes)) }
        };
        let timed = document.effects.iter().filter_map(timing);
        for (label, text) in [
            ("permits", list(&document.permitted_params)),
            ("statuses", list(summary.statuses.iter().map(status))),
            ("writes", list(&summary.writes)),
            ("enqueues", list(&summary.enqueues)),
            ("timing", list(timed)),
        ] {
            if !text.is_empty() {
                self.line(0, format!("{label}: {text}"));
            }
        }
        if summary.incomplete {
            self.line(0, "incomplete");
        }
        for diagnostic in &document.diagnostics {
            let place = self.place(diagnostic.file_path, diagnostic.line);
            self.line(0, format!("{} at {place}: {}", diagnostic.kind, diagnostic.message));
        }
    }
}

fn name_of(step: &Step) -> String {
    let owner = step.owner.map(|owner| format!(" in {owner}")).unwrap_or_default();
    format!("{}{owner}{}", step.id.unwrap(), if step.deferred { " (deferred)" } else { "" })
}

fn headline(operation: &Operation, callee: Option<&Step>) -> String {
    let method = operation.method.or(operation.label).or(operation.render_method);
    let written =
        operation.target.or(operation.receiver).iter().chain(&method).map(|it| it.as_str()).collect::<Vec<_>>();
    let (written, arguments) = (written.join("."), list(&operation.args_hint));
    let text = |name: Option<Name>| name.unwrap_or_default().to_string();
    let mut words = match operation.op_type {
        OperationType::Call if callee.is_some_and(|callee| callee.method == method || callee.id == method) => vec![],
        OperationType::Transaction if method.is_none() => vec![format!("transaction of {written}")],
        OperationType::Call | OperationType::Transaction => vec![written],
        OperationType::Async => vec![format!("enqueue {written}({arguments})")],
        OperationType::DynamicDispatch => vec![format!("dynamic {written}({arguments})")],
        OperationType::Response => {
            let codes: std::collections::BTreeSet<_> =
                operation.status_code.iter().chain(&operation.status_codes).collect();
            vec![
                format!("respond {}", if codes.is_empty() { "?".into() } else { list(codes) }),
                format!("by {written}"),
            ]
        }
        OperationType::Conditional => vec![text(operation.kind), text(operation.condition)],
        OperationType::Loop => vec!["loop".into(), text(operation.kind), text(operation.condition)],
        OperationType::Rescue => vec!["begin".into()],
        OperationType::Return if operation.kind.is_some() => vec![text(operation.kind)],
        other => vec![word(other), written, text(operation.exception)],
    };
    words.retain(|word| !word.is_empty());
    words.extend(callee.map(|callee| format!("{}{}", if words.is_empty() { "" } else { "-> " }, name_of(callee))));
    let role = operation.filter.map(word).or(operation.callback.map(|it| it.to_string()));
    format!("{}{}", role.map(|role| role + ": ").unwrap_or_default(), words.join(" "))
}

fn marks(operation: &Operation) -> String {
    let has_own_condition = matches!(operation.op_type, OperationType::Conditional | OperationType::Loop);
    let is = |wanted| operation.op_type == wanted;
    let listed = |label: &str, text: String| (!text.is_empty()).then(|| format!("{label}{text}"));
    let marks = [
        operation.condition.filter(|_| !has_own_condition).map(|condition| condition.to_string()),
        listed("takes ", list(operation.exception.filter(|_| !is(OperationType::Raise)))),
        operation.inferred.then(|| "inferred".into()),
        operation.reason.map(word),
        listed(
            "",
            operation
                .effect
                .map(word)
                .into_iter()
                .chain(operation.detail.map(|it| it.to_string()))
                .collect::<Vec<_>>()
                .join(" "),
        ),
        listed("", list(&operation.writes)),
        listed("reads ", list(&operation.reads)),
        listed("raises ", list(&operation.raises)),
        listed("halts ", list(&operation.halts)),
        listed("responds ", list(operation.status_codes.iter().filter(|_| !is(OperationType::Response)))),
        operation.yields_in_transaction.then(|| "yields in a transaction".into()),
        listed("rescues ", list(&operation.rescues)),
    ];
    let marks: Vec<_> = marks.into_iter().flatten().collect();
    if marks.is_empty() { String::new() } else { format!(" [{}]", marks.join("; ")) }
}

/// An enum's value as the JSON spells it.
fn word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).unwrap().as_str().unwrap().to_owned()
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Writes are left out because nearly all are in a transaction that the tree shows.
fn timing(effect: &EffectRecord) -> Option<String> {
    let is_notable = effect.timing != Timing::Inline && effect.kind != EffectKind::Write;
    is_notable.then(|| format!("{} ({})", effect.name, word(effect.timing)))
}
