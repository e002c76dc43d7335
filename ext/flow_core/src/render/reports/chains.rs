//! The answers of `why` and `callers`: calls, each with its line.

use super::{Item, Page, placed, position_text, some_of, write};
use crate::document::lookups::{Caller, Callers, Certainty, Chain, Why};
use crate::render::Format;
use crate::render::text::{clip, count, marked};

/// Of one step, the nearest.
const MOST_GUARDS: usize = 3;
const CODE_WIDTH: usize = 80;

pub fn why(report: &Why, format: Format) -> String {
    write(report, format, || {
        let Why { entry_point, effect, ways, other_ways, .. } = report;
        let title = match ways.len() + other_ways {
            0 => format!("No way was found from {entry_point} to {effect}"),
            all => format!("{entry_point} comes to {effect} in {}", count(all, "way")),
        };
        let mut notes = Vec::from_iter(
            (*other_ways > 0).then(|| format!("Not shown: {}, less likely.", count(*other_ways, "other way"))),
        );
        notes.extend(
            (report.incomplete && ways.is_empty())
                .then(|| "Some calls were not followed, and may lead to it. `flow` lists them.".into()),
        );
        Page { title, sections: ways.iter().zip(1..).map(way).collect(), notes }
    })
}

fn way((chain, number): (&Chain, usize)) -> Item {
    let step = |it: &crate::document::lookups::GuardedHop| {
        let (verb, call) =
            (if it.hop.enqueues { "enqueues by " } else { "" }, marked(&clip(&it.call, CODE_WIDTH), it.hop.uncertain));
        let guard = |guard: &crate::document::Condition| {
            format!(
                "{}{}",
                clip(&guard.condition, CODE_WIDTH),
                guard.line.map(|line| format!(" (:{line})")).unwrap_or_default()
            )
        };
        let (far, near) = it.guards.split_at(it.guards.len().saturating_sub(MOST_GUARDS));
        let earlier = (!far.is_empty()).then(|| format!("after {}", count(far.len(), "other guard")));
        Item::new(
            placed(&format!("{}: {verb}{call}", it.hop.step), it.hop.position),
            earlier.into_iter().chain(near.iter().map(guard)),
        )
    };
    Item {
        text: format!("Way {number}, {}", if chain.certain { "certain" } else { "with a guess" }),
        children: chain.path.iter().map(step).collect(),
    }
}

pub fn callers(report: &Callers, format: Format) -> String {
    write(report, format, || {
        let is_column = report.target.starts_with("column:");
        let (noun, verb) = if is_column { ("use", "name") } else { ("call", "call") };
        let title = match report.callers.len() {
            0 => format!("No {noun} of {} was found", report.target),
            1 => format!("1 place {verb}s {}", report.target),
            all => format!("{all} places {verb} {}", report.target),
        };
        let section = |some: &[Caller]| {
            let label = match some[0].certainty {
                Certainty::Certain => "Certain",
                Certainty::OneOfSeveral if is_column => "On one of several models",
                Certainty::OneOfSeveral => "As one of several methods that the call can run",
                Certainty::Guess => "Guessed from a name",
            };
            Item { text: format!("{label} ({})", some.len()), children: some.iter().map(|it| caller(it, "")).collect() }
        };
        let places = some_of(report.not_followed.iter().filter_map(|&place| position_text(place)));
        let notes = Vec::from_iter(
            (!places.is_empty()).then(|| format!("Calls of this name that were not followed: {places}.")),
        );
        Page {
            title,
            sections: report.callers.chunk_by(|a, b| a.certainty == b.certainty).map(section).collect(),
            notes,
        }
    })
}

fn caller(it: &Caller, arrow: &str) -> Item {
    let step = marked(&it.step, !arrow.is_empty() && it.certainty != Certainty::Certain);
    // A template and a class's body are named by their place alone.
    let step = if it.position.file_path == Some(it.step) && it.callers.is_empty() {
        String::new()
    } else {
        format!("{step}: ")
    };
    let text = format!("{arrow}{step}{}{}", if it.enqueues { "enqueues by " } else { "" }, clip(&it.call, CODE_WIDTH));
    Item { text: placed(&text, it.position), children: it.callers.iter().map(|above| caller(above, "← ")).collect() }
}
