//! A flow on one screen: labelled sections, a tree of what runs, and a column of places.

use std::fmt::Write;
use std::path::Path;

use percent_encoding::percent_encode;
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::lines::{Line, Style, lay_out};
use super::outline::{Outline, Place};
use super::text::{GUESS_NOTE, URL_PATH, clip, clip_middle, count, one_line, title, width};
use super::{Detail, Options, source_paths};
use crate::Name;
use crate::document::Document;

/// The most lines of a tree that is folded to fit, the title and the last note included.
const SCREEN: usize = 60;

const LABEL_WIDTH: usize = 9;
/// A narrower terminal wraps the lines.
const NARROWEST: usize = 60;

pub fn render(document: &Document, options: &Options) -> String {
    let graph = Graph::new(document, options.detail);
    // Each step that is asked for gets a screen of its own.
    let screens = 1 + options.expand.len();
    let full_width = options.width.max(NARROWEST);
    let text_width = full_width - full_width / 4 - 1;
    let outline = Outline::new(&graph, options, |outline| rows(outline, text_width).len() + 2 <= SCREEN * screens);
    let rows = rows(&outline, text_width);
    let heading = clip_middle(&one_line(&title(document)), text_width);
    let placed = rows.iter().filter(|(_, line)| line.place.is_some()).map(|(label, line)| margin(label) + line.width());
    let column = placed.chain([width(&heading)]).max().unwrap_or(0) + 2;
    let mut page = Page {
        out: String::new(),
        options,
        short_names: short_names(document),
        last_file: None,
        place_width: full_width - column,
    };

    page.paint("1", &heading);
    let entry = document.steps.first().and_then(Place::of);
    page.end_line(entry, column.saturating_sub(width(&heading)));
    let mut last_label = "";
    for &(label, ref line) in &rows {
        let shown = if std::mem::replace(&mut last_label, label) == label { "" } else { label };
        page.paint("1", shown);
        page.out.push_str(&" ".repeat(margin(label) - shown.len()));
        page.paint(code(Style::Faint), &line.indent);
        line.spans.iter().for_each(|(style, text)| page.paint(code(*style), text));
        page.end_line(line.place, column.saturating_sub(margin(label) + line.width()));
    }
    let guesses = rows.iter().any(|(_, line)| line.has_guess());
    if let Some(note) = last_note(&outline, options.detail, guesses) {
        page.paint(code(Style::Faint), &clip(&note, full_width));
        page.out.push('\n');
    }
    page.out
}

/// Each line, with its section's label.
fn rows(outline: &Outline, text_width: usize) -> Vec<(&'static str, Line)> {
    let mut rows = Vec::new();
    for section in &outline.sections {
        let room = text_width - margin(section.label);
        for mut line in lay_out(&section.nodes, room) {
            // A line that names no place can have that column too.
            line.cut(if line.place.is_some() { room } else { room + text_width / 3 });
            rows.push((section.label, line));
        }
    }
    rows
}

fn margin(label: &str) -> usize {
    LABEL_WIDTH.max(label.len() + 2)
}

/// Says what the signs mean, how much is not shown, and how to see it.
fn last_note(outline: &Outline, detail: Detail, guesses: bool) -> Option<String> {
    let mut notes = Vec::from_iter(guesses.then(|| GUESS_NOTE.to_owned()));
    if outline.hidden_steps > 0 && detail != Detail::All {
        let steps = count(outline.hidden_steps, "step");
        let effects = if detail == Detail::Summary { ", --detail effects" } else { "" };
        notes.push(format!("{steps} not shown: open them with --expand ID{effects} or --detail all."));
    }
    (!notes.is_empty()).then(|| notes.join(" "))
}

fn code(style: Style) -> &'static str {
    match style {
        Style::Plain => "",
        Style::Faint => "2",
        Style::Guard => "34",
        Style::Guess => "3;33",
        Style::Gap => "33",
        Style::Write => "31",
        Style::Send => "35",
        Style::Answer => "32",
    }
}

/// The shortest end of each path that no other file of the flow has.
fn short_names(document: &Document) -> FxHashMap<Name, &'static str> {
    let mut by_base = FxHashMap::<&str, Vec<Name>>::default();
    for path in source_paths(document) {
        by_base.entry(path.as_str().rsplit('/').next().unwrap_or_default()).or_default().push(path);
    }
    let shortest = |path: Name, rivals: &[Name]| {
        let mut ends = path.as_str().rmatch_indices('/').map(|(slash, _)| &path.as_str()[slash..]);
        ends.find(|end| rivals.iter().all(|&other| other == path || !other.ends_with(end)))
            .map_or(path.as_str(), |end| &end[1..])
    };
    by_base.values().flat_map(|paths| paths.iter().map(move |&path| (path, shortest(path, paths)))).collect()
}

struct Page<'a> {
    out: String,
    options: &'a Options,
    short_names: FxHashMap<Name, &'static str>,
    last_file: Option<Name>,
    place_width: usize,
}

impl Page<'_> {
    fn paint(&mut self, code: &str, text: &str) {
        if self.options.color && !code.is_empty() && !text.is_empty() {
            let _ = write!(self.out, "\x1b[{code}m{text}\x1b[0m");
        } else {
            self.out.push_str(text);
        }
    }

    /// A file is named only where it differs from the one above.
    fn end_line(&mut self, place: Option<Place>, padding: usize) {
        if let Some(place @ Place { file, .. }) = place {
            let text = place.text(self.short_names.get(&file).copied().unwrap_or(file.as_str()), &mut self.last_file);
            let text = clip_middle(&text, self.place_width);
            self.out.push_str(&" ".repeat(padding.max(2)));
            let text = match &self.options.link_root {
                Some(root) => format!("\x1b]8;;{}\x1b\\{text}\x1b]8;;\x1b\\", file_url(&root.join(file.as_str()))),
                None => text,
            };
            self.paint(code(Style::Faint), &text);
        }
        self.out.push('\n');
    }
}

fn file_url(path: &Path) -> String {
    format!("file://{}", percent_encode(path.as_os_str().as_encoded_bytes(), URL_PATH))
}
