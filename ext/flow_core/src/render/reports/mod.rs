//! The answers about a whole app. Each is built as one nested list, which is then written as text or Markdown.

mod access;
mod audit;
mod chains;
mod coverage;
mod diff;
mod index;
mod reach;
mod sarif;
mod unused;

pub use access::access;
pub use audit::audit;
pub use chains::{callers, why};
pub use coverage::coverage;
pub use diff::diff;
pub use index::index;
pub use reach::{ReachDetail, reach};
pub use sarif::sarif;
pub use unused::unused;

use super::markup::{escape, list_item, without_mentions};
use super::text::{self, GUESS_NOTE, marked, one_line};
use super::{Format, json};
use crate::document::query::{Endpoint, Hop, Position};
use crate::document::{Diagnostic, EntryKind};

/// How many of a long list are named. JSON has them all.
const MOST_NAMED: usize = 6;

const WITHOUT_CONTEXT: &str = " (without context)";
const CONTEXT_NOTE: &str = "Without context: too large to read here for what each caller gives, so this may be \
    impossible. Its own flow tells.";

struct Item {
    text: String,
    children: Vec<Item>,
}

impl Item {
    fn new(text: impl Into<String>, children: impl IntoIterator<Item = String>) -> Self {
        Self { text: text.into(), children: children.into_iter().map(|text| Self::new(text, Vec::new())).collect() }
    }

    fn mentions(&self, mark: &str) -> bool {
        self.text.contains(mark) || self.children.iter().any(|child| child.mentions(mark))
    }

    fn write(&self, depth: usize, markdown: bool, out: &mut String) {
        let line = match (markdown, depth) {
            (true, 0) => format!("\n### {}\n", escape(&self.text)),
            (true, _) => "  ".repeat(depth - 1) + &list_item(&self.text),
            (false, 0) => format!("\n{}", one_line(&self.text)),
            (false, _) => "  ".repeat(depth) + &one_line(&self.text),
        };
        out.push_str(&(line + "\n"));
        self.children.iter().for_each(|child| child.write(depth + 1, markdown, out));
    }
}

struct Page {
    title: String,
    sections: Vec<Item>,
    notes: Vec<String>,
}

/// A format that has no form of its own for a report gives text.
fn write(report: &impl serde::Serialize, format: Format, page: impl FnOnce() -> Page) -> String {
    if format == Format::Json {
        return json(report);
    }
    let (Page { title, sections, mut notes }, markdown) = (page(), format == Format::Markdown);
    let plain = if markdown { escape } else { one_line };
    let mut out = format!("{}{}\n", if markdown { "## " } else { "" }, plain(&title));
    sections.iter().for_each(|section| section.write(0, markdown, &mut out));
    for (mark, note) in [(" ~", GUESS_NOTE), (WITHOUT_CONTEXT, CONTEXT_NOTE)] {
        notes.extend(sections.iter().any(|section| section.mentions(mark)).then(|| note.to_owned()));
    }
    out.extend(notes.iter().map(|note| format!("\n{}\n", plain(note))));
    if markdown { without_mentions(&out) } else { out }
}

/// A line for each of the first `most` diagnostics, for a reader who does not see standard error.
pub fn warnings(diagnostics: &[Diagnostic], most: usize) -> String {
    let text = |&Diagnostic { ref message, file_path, line, .. }| placed(message, Position { file_path, line });
    text::some_of(diagnostics.iter().map(text), most)
        .iter()
        .map(|text| format!("Warning: {}\n", one_line(text)))
        .collect()
}

/// `POST /orders → OrdersController#create`.
fn endpoint_text(endpoint: &Endpoint) -> String {
    match endpoint.routes.first() {
        Some(route) if endpoint.kind == EntryKind::Action => {
            format!("{} {} → {}", route.verb, route.path, entry_point(endpoint))
        }
        _ => entry_point(endpoint),
    }
}

/// `PATCH /orders/:id, PUT /orders/:id → OrdersController#update`.
fn with_all_routes(endpoint: &Endpoint) -> String {
    let routes = text::join(endpoint.routes.iter().map(|route| format!("{} {}", route.verb, route.path)), ", ");
    if routes.is_empty() || endpoint.kind != EntryKind::Action {
        entry_point(endpoint)
    } else {
        format!("{routes} → {}", entry_point(endpoint))
    }
}

fn entry_point(Endpoint { entry_point, schedule, without_context, .. }: &Endpoint) -> String {
    let time = schedule.map(|time| format!(" ({time})")).unwrap_or_default();
    format!("{entry_point}{time}{}", if *without_context { WITHOUT_CONTEXT } else { "" })
}

/// `a, b, 7 more`.
fn some_of(texts: impl Iterator<Item = String>) -> String {
    text::some_of(texts, MOST_NAMED).join(", ")
}

fn entry_points(endpoints: &[Endpoint]) -> String {
    some_of(endpoints.iter().map(entry_point))
}

fn position_text(Position { file_path, line }: Position) -> Option<String> {
    Some(format!("{}{}", file_path?, line.map(|line| format!(":{line}")).unwrap_or_default()))
}

fn placed(text: &str, position: Position) -> String {
    position_text(position).map_or_else(|| text.to_owned(), |place| format!("{text} ({place})"))
}

/// A line for each step.
fn path_lines(path: &[Hop]) -> impl Iterator<Item = String> {
    let callers = [None].into_iter().chain(path.iter().map(Some));
    path.iter().zip(callers).map(|(hop, caller)| {
        let arrow = caller.map_or("", |caller| if caller.enqueues { "→ enqueues " } else { "→ " });
        placed(&format!("{arrow}{}", marked(&hop.step, caller.is_some_and(|caller| caller.uncertain))), hop.position)
    })
}
