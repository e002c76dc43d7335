//! A flow as Markdown: the summary, then a table of operations for each step that leads to an effect.

use std::fmt::Write;

use super::graph::Graph;
use super::lines::lay_out;
use super::markup::{escape, list_item};
use super::outline::{Outline, reason_text};
use super::text::{GUESS_NOTE, count, join, some_of, status_text, title};
use super::{Detail, Options};
use crate::Name;
use crate::document::{Document, EffectKind, FilterKind, Operation, OperationType, UNKNOWN_STATUS};

/// How many of the steps that lead to no effect are named.
const NAMED_STEPS: usize = 30;

pub fn render(document: &Document, options: &Options) -> String {
    let graph = Graph::new(document, options.detail);
    let mut out = format!("## {}\n", escape(&title(document)));
    if document.summary.is_some() {
        add_summary(&graph, &mut out);
    }
    // Without a summary the document was not searched for effects, so no step can be said to have none.
    let everything = options.detail == Detail::All || document.summary.is_none();
    let expanded: Vec<usize> = options.expand.iter().flat_map(|name| graph.named(name)).collect();
    let is_shown = |&step: &usize| everything || step == 0 || graph.step_matters(step) || expanded.contains(&step);
    let (shown, folded): (Vec<usize>, Vec<usize>) = (0..document.steps.len()).partition(is_shown);

    let mut numbers = vec![None; document.steps.len()];
    shown.iter().zip(1..).for_each(|(&step, number)| numbers[step] = Some(number));
    for (&position, number) in shown.iter().zip(1..) {
        let step = &document.steps[position];
        let later = if step.deferred { " (runs later)" } else { "" };
        let _ = writeln!(out, "\n### {number}. {}{later}", escape(&graph.id(position)));
        if let Some(path) = step.file_path.filter(|path| !path.trim().is_empty()) {
            let _ = writeln!(out, "_{}_", escape(&path));
        }
        if !step.operations.is_empty() {
            out.push_str("\n| # | Operation | Target | Line |\n|---|-----------|--------|------|\n");
            Table { graph: &graph, numbers: &numbers, out: &mut out }.list("", &step.operations);
        }
    }
    if !folded.is_empty() {
        let names = some_of(folded.iter().map(|&step| escape(&graph.id(step))), NAMED_STEPS).join(", ");
        let steps = count(folded.len(), "step");
        let but = if graph.first_use.steps.is_empty() { "" } else { " but a record made on first use" };
        let _ = writeln!(out, "\nNo effect{but} was found in {steps} (`--detail all` shows each): {names}.");
    }
    out
}

fn add_summary(graph: &Graph, out: &mut String) {
    let sections = Outline::head(graph);
    out.extend((!sections.is_empty()).then_some('\n'));
    let mut guesses = false;
    for section in sections {
        let _ = writeln!(out, "- **{}**", section.label);
        for line in lay_out(&section.nodes, 200) {
            let place =
                line.place.map(|place| format!(" ({})", place.text(&place.file, &mut None))).unwrap_or_default();
            guesses |= line.has_guess();
            let _ = writeln!(out, "  {}", list_item(&(line.text() + &place)));
        }
    }
    out.extend(guesses.then(|| format!("\n{}\n", escape(GUESS_NOTE))));
}

struct Table<'a> {
    graph: &'a Graph<'a>,
    /// The number of each step that has a table.
    numbers: &'a [Option<usize>],
    out: &'a mut String,
}

impl Table<'_> {
    /// `prefix` is empty or ends in a dot.
    fn list(&mut self, prefix: &str, operations: &[Operation]) {
        for (operation, number) in operations.iter().zip(1..) {
            self.operation(&format!("{prefix}{number}"), operation);
        }
    }

    fn operation(&mut self, number: &str, operation: &Operation) {
        let line = match (operation.file_path, operation.line) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (_, line) => line.map(|line| line.to_string()).unwrap_or_default(),
        };
        self.row([number, &operation_cell(operation), &self.target_cell(operation), &line]);
        self.list(&format!("{number}."), &operation.nested);

        let two_way = operation.op_type == OperationType::Conditional && operation.branches.is_empty();
        if two_way {
            self.branch(&format!("{number}a"), &operation.then_ops);
            self.branch(&format!("{number}b"), &operation.else_ops);
            return;
        }
        // Other arms need a row of their own to say when they run.
        let whens = operation.branches.iter().map(|arm| (format!("when {}", arm.when), Some(arm.line), &arm.ops));
        let rescues = operation
            .handlers
            .iter()
            .map(|arm| (format!("rescue {}", join(&arm.exceptions, ", ")), Some(arm.line), &arm.ops));
        let last = [("else", &operation.else_ops), ("ensure", &operation.ensure_ops)];
        let last =
            last.into_iter().filter(|(_, body)| !body.is_empty()).map(|(word, body)| (word.to_owned(), None, body));
        for (position, (label, line, body)) in whens.chain(rescues).chain(last).enumerate() {
            let number = format!("{number}{}", letters(position));
            self.row([&number, &label, "", &join(line, "")]);
            self.list(&format!("{number}."), body);
        }
    }

    fn branch(&mut self, number: &str, operations: &[Operation]) {
        match operations {
            [only] => self.operation(number, only),
            _ => self.list(&format!("{number}."), operations),
        }
    }

    fn row(&mut self, cells: [&str; 4]) {
        for cell in cells.map(escape) {
            let _ = write!(self.out, "| {cell}{}", if cell.is_empty() { "" } else { " " });
        }
        self.out.push_str("|\n");
    }

    fn target_cell(&self, operation: &Operation) -> String {
        let mut notes = Vec::new();
        let mut text = match operation.op_type {
            OperationType::Conditional | OperationType::Rescue | OperationType::Loop => return String::new(),
            OperationType::Return | OperationType::Yield => return String::new(),
            OperationType::Raise => return join(operation.exception, ""),
            OperationType::Transaction => {
                join(operation.receiver.into_iter().chain([operation.method.unwrap_or("transaction".into())]), ".")
            }
            OperationType::Response => {
                notes.extend(operation.render_method.map(|method| format!("via {method}")));
                let statuses = join(operation.statuses().into_iter().map(status_text), " or ");
                if statuses.is_empty() { format!("{UNKNOWN_STATUS} status") } else { statuses }
            }
            _ if operation.args_hint.is_empty() => operation.call_text(),
            _ => format!("{}({})", operation.call_text(), join(&operation.args_hint, ", ")),
        };
        notes.extend(operation.exception.map(|exception| format!("for {exception}")));
        notes.extend(
            operation.condition.iter().chain(&operation.writes).chain(&operation.detail).map(|note| note.to_string()),
        );
        if operation.responds() && operation.op_type != OperationType::Response {
            let verb = if operation.filter.is_some() { "halts" } else { "answers" };
            notes.push(format!("{verb} {}", join(operation.statuses(), " or ")));
        }
        notes.extend(operation.inferred.then(|| "inferred".to_owned()));
        notes.extend(operation.gap().map(|reason| format!("not followed: {}", reason_text(reason))));
        if !notes.is_empty() {
            let _ = write!(text, " ({})", notes.join("; "));
        }
        if operation.links().next().is_some() {
            let link = |step: usize| match self.numbers[step] {
                Some(number) => format!("{number}. {}", self.graph.id(step)),
                None => self.graph.id(step).to_string(),
            };
            let links = join(self.graph.targets(operation).map(link), " or ");
            let choice = if operation.candidates.is_empty() { "" } else { "one of " };
            text.extend((!links.is_empty() && links != text).then(|| format!(" → {choice}{links}")));
        }
        text
    }
}

fn operation_cell(operation: &Operation) -> String {
    let headed = |word: &str| {
        let keyword = operation.kind.unwrap_or(word.into());
        join([keyword].into_iter().chain(operation.condition), " ")
    };
    let word = match operation.op_type {
        OperationType::Conditional => return headed("if"),
        OperationType::Loop => return headed("loop"),
        OperationType::Call => match (operation.filter, operation.callback) {
            (Some(FilterKind::Before), _) => "before_action",
            (Some(FilterKind::Around), _) => "around_action",
            (Some(FilterKind::After), _) => "after_action",
            (None, Some(callback)) => callback.as_str(),
            (None, None) => operation.effect_kind().map_or("call", EffectKind::word),
        },
        OperationType::Async => "async",
        OperationType::Response => "response",
        OperationType::Transaction => "transaction",
        OperationType::Rescue => "begin",
        OperationType::Raise => "raise",
        OperationType::Return => operation.kind.map_or("return", Name::as_str),
        OperationType::Yield => "yield",
        OperationType::DynamicDispatch => "dynamic_dispatch",
        OperationType::Cycle => "cycle",
    };
    word.to_owned()
}

/// `a` to `z`, then `aa`.
fn letters(position: usize) -> String {
    let last = char::from(b'a' + (position % 26) as u8);
    if position < 26 { last.to_string() } else { format!("{}{last}", letters(position / 26 - 1)) }
}
