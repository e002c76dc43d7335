//! A flow for a language model: the tree's content with whole paths and no padding, within a budget of tokens.

use super::graph::Graph;
use super::lines::lay_out;
use super::outline::{Outline, Place};
use super::text::{GUESS_NOTE, clip, count, one_line, title, width};
use super::{Detail, Options};
use crate::Name;
use crate::document::Document;

const TEXT_WIDTH: usize = 140;
/// The list of tables may take one part in this many of the budget, and so may that of templates.
const SHARE_OF_NAMES: usize = 16;

/// The sections whose lines are dropped, last line first, when even the wholly folded flow is over the budget.
const LEAST_NEEDED_FIRST: [&str; 18] = [
    "Step",
    "Left out",
    "Shared",
    "Views",
    "Reads",
    "N+1",
    "Rescues",
    "After",
    "Warnings",
    "Flow",
    "Not followed",
    "Expand",
    "Gates",
    "Sends",
    "Writes",
    "Answers",
    "Does",
    "Ends",
];

/// A token is taken to be 3.5 characters.
fn characters(tokens: usize) -> usize {
    tokens.saturating_mul(7) / 2
}

/// The first lines of any answer that fit in `budget` tokens, and a note of how many do not.
pub fn within_budget(text: &str, budget: usize) -> String {
    let (limit, total) = (characters(budget), text.lines().count());
    if width(text) <= limit {
        return text.to_owned();
    }
    let note = |lines: usize| format!("Dropped: {}. Raise the budget, or ask for less.\n", count(lines, "line"));
    let mut used = width(&note(total));
    let fits = |line: &&str| {
        used += width(line);
        used <= limit
    };
    let kept: Vec<_> = text.split_inclusive('\n').take_while(fits).collect();
    clip(&(kept.concat() + &note(total - kept.len())), limit)
}

pub fn render(document: &Document, options: &Options) -> String {
    let limit = characters(options.budget);
    let fits = |outline: &Outline| width(&Page::new(document, outline).text()) <= limit;
    let outline_in = |detail| {
        let mut graph = Graph::new(document, detail);
        graph.room_for_names = graph.room_for_names.max(limit / SHARE_OF_NAMES);
        Outline::new(&graph, &Options { detail, ..options.clone() }, fits)
    };
    let mut outline = outline_in(options.detail);
    let is_too_long = options.detail != Detail::Summary && !fits(&outline);
    if is_too_long {
        outline = outline_in(Detail::Summary);
    }
    let mut page = Page { is_less_than_asked: is_too_long, ..Page::new(document, &outline) };

    let mut excess = width(&page.text()).saturating_sub(limit);
    for label in LEAST_NEEDED_FIRST {
        while excess > 0 && page.drop_lines(label, excess) {
            excess = width(&page.text()).saturating_sub(limit);
        }
    }
    if excess > 0 {
        return clip(&format!("{}\nThe rest is dropped: raise the budget.\n", page.heading), limit);
    }
    page.text()
}

struct Page {
    heading: String,
    /// Each section's label, its lines, and how many more were dropped.
    sections: Vec<(&'static str, Vec<String>, usize)>,
    hidden_steps: usize,
    lacks_room: bool,
    /// It is the summary, since the detail that was asked for did not fit.
    is_less_than_asked: bool,
    guesses: bool,
}

impl Page {
    fn new(document: &Document, outline: &Outline) -> Self {
        let entry = document.steps.first().and_then(Place::of);
        let (mut sections, mut guesses) = (Vec::new(), false);
        for section in &outline.sections {
            let mut last_file = None;
            let lines = lay_out(&section.nodes, TEXT_WIDTH).into_iter().map(|line| {
                guesses |= line.has_guess();
                let indent = " ".repeat(width(&line.indent) / 2);
                format!("{indent} {}{}", line.text(), place_text(line.place, &mut last_file))
            });
            sections.push((section.label, lines.collect(), 0));
        }
        let heading = one_line(&title(document)) + &place_text(entry, &mut None);
        Self {
            heading,
            sections,
            guesses,
            hidden_steps: outline.hidden_steps,
            lacks_room: outline.lacks_room,
            is_less_than_asked: false,
        }
    }

    /// Drops lines of about `excess` characters from the end of a section. False when it has none left.
    fn drop_lines(&mut self, label: &str, excess: usize) -> bool {
        let Some((_, lines, dropped)) = self.sections.iter_mut().find(|section| section.0 == label) else {
            return false;
        };
        let mut freed = 0;
        while freed < excess
            && let Some(line) = lines.pop()
        {
            freed += width(&line) + 1;
            *dropped += 1;
        }
        freed > 0
    }

    fn text(&self) -> String {
        let mut lines = vec![self.heading.clone()];
        let mut dropped = Vec::new();
        for (label, kept, lost) in &self.sections {
            lines.extend((!kept.is_empty()).then(|| format!("{label}:")));
            lines.extend_from_slice(kept);
            dropped.extend((*lost > 0).then(|| format!("{} of {label}", count(*lost, "line"))));
        }
        if self.guesses {
            lines.push(GUESS_NOTE.to_owned());
        }
        if !dropped.is_empty() {
            lines.push(format!("Dropped: {}. Raise the budget to see them.", dropped.join(", ")));
        } else if self.hidden_steps > 0 {
            let steps = count(self.hidden_steps, "step");
            lines.push(match (self.is_less_than_asked, self.lacks_room) {
 (true, _) => format!("Dropped: {steps}, as that detail is over the budget. Raise it, or expand a step by its id."),
 (_, true) => format!("Dropped: {steps}, the farthest and those without effect. Raise the budget, or expand a step by its id."),
 _ => format!("Folded: {steps} that say little. Expand a step by its id to see it."),
});
        }
        lines.join("\n") + "\n"
    }
}

/// ` @app/models/order.rb:12`, or ` @:12` in the file last named.
fn place_text(place: Option<Place>, last_file: &mut Option<Name>) -> String {
    place.map(|place| format!(" @{}", place.text(place.file.as_str(), last_file))).unwrap_or_default()
}
