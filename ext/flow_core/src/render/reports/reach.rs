//! Who reaches a target: each line that does it, and under that the entry points that lead there.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Item, Page, endpoint_text, entry_point, path_lines, position_text, some_of, write};
use crate::Name;
use crate::document::EntryKind;
use crate::document::query::{Arrival, Doer, Endpoint, Reach, Reacher};
use crate::render::Format;
use crate::render::text::{clip, count, join, marked};

const MOST_PLACES: usize = 30;
/// So many entry points of a place have a line each.
const MOST_LINES: usize = 5;
const SECTIONS: [(bool, bool, &str); 4] = [
    (true, false, "By a certain path"),
    (true, true, "By a certain path, after an enqueue"),
    (false, false, "By an inferred or ambiguous path"),
    (false, true, "By an inferred or ambiguous path, after an enqueue"),
];

/// JSON has everything, whichever it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReachDetail {
    /// Each place with its entry points, and the best path to it.
    #[default]
    Paths,
    Places,
    /// Every entry point, and no place.
    Entries,
}

pub fn reach(report: &Reach, format: Format, detail: ReachDetail) -> String {
    write(report, format, || {
        let mut notes = vec![];
        let sections =
            if detail == ReachDetail::Entries { by_certainty(report) } else { by_place(report, detail, &mut notes) };
        if !report.not_followed.is_empty() {
            let places = some_of(report.not_followed.iter().map(|&place| position_text(place).unwrap_or_default()));
            notes.push(format!("Calls of this name that were not followed, and may reach it too: {places}."));
        }
        notes.push(
            "Not searched: code that runs while the app loads, and calls that a flow lists as not followed.".into(),
        );
        Page { title: title(report), sections, notes }
    })
}

fn title(Reach { target, reads, entries, .. }: &Reach) -> String {
    let verb = if *reads { "read" } else { "reach" };
    let kinds = entries.chunk_by(|a, b| a.endpoint.kind == b.endpoint.kind);
    let mut counts: Vec<_> = kinds.map(|some| count(some.len(), some[0].endpoint.kind.noun())).collect();
    match counts.pop() {
        None => format!("No entry point was found to {verb} {target}"),
        Some(only) if counts.is_empty() => format!("{only} can {verb} {target}"),
        Some(last) => format!("{} and {last} can {verb} {target}", counts.join(", ")),
    }
}

fn by_certainty(report: &Reach) -> Vec<Item> {
    let line = |entry: &Reacher| endpoint_text(&entry.endpoint) + &listed(&entry.writes);
    let section = |(certain, later, label): (bool, bool, &str)| {
        let lines: Vec<_> =
            report.entries.iter().filter(|it| (it.certain, it.crosses_enqueue) == (certain, later)).map(line).collect();
        (!lines.is_empty()).then(|| Item::new(format!("{label} ({})", lines.len()), lines))
    };
    SECTIONS.into_iter().filter_map(section).collect()
}

fn listed(writes: &[Name]) -> String {
    if writes.is_empty() { String::new() } else { format!(": {}", join(writes, ", ")) }
}

fn by_place(report: &Reach, detail: ReachDetail, notes: &mut Vec<String>) -> Vec<Item> {
    let endpoints: FxHashMap<Name, &Endpoint> =
        report.entries.iter().map(|it| (it.endpoint.entry_point, &it.endpoint)).collect();
    let (shared, own): (Vec<&Doer>, Vec<_>) =
        report.places.iter().partition(|place| place.from.iter().all(|it| it.shared));
    // Where nothing else does it, the filters are the answer.
    let (shared, own) = if own.is_empty() { (own, shared) } else { (shared, own) };
    let short =
        |place: &&Doer| format!("{} {}", position_text(place.position).unwrap_or_default(), clip(&place.call, 60));
    if own.len() > MOST_PLACES {
        notes.push(format!(
            "And {}, which JSON lists: {}.",
            count(own.len() - MOST_PLACES, "further place"),
            some_of(own[MOST_PLACES..].iter().map(short))
        ));
    }
    if !shared.is_empty() {
        notes.push(format!("Only through filters that controllers share: {}.", some_of(shared.iter().map(short))));
    }
    let section = |place: &&Doer| {
        let when = place.when.map(|it| format!(", {}", clip(&it.condition, 70))).unwrap_or_default();
        let is_guess = place.from.iter().all(|it| !it.certain);
        let writes: Vec<Name> = place.writes.iter().map(|write| marked(write, is_guess).into()).collect();
        let mut item = Item::new(format!("{}{}{when}", short(place), listed(&writes)), arrivals(place, &endpoints));
        if detail == ReachDetail::Paths
            && place.path.len() > 1
            && let Some(first) = item.children.first_mut()
        {
            first.children = Item::new("", path_lines(&place.path)).children;
        }
        item
    };
    own.iter().take(MOST_PLACES).map(section).collect()
}

/// A line for each of the first entry points that get there themselves, and one for each job through which others do.
fn arrivals(place: &Doer, endpoints: &FxHashMap<Name, &Endpoint>) -> Vec<String> {
    let several = |all: &[&Arrival]| {
        let mut all = all.to_vec();
        all.sort_by_key(|it| endpoints[&it.entry_point].kind != EntryKind::Schedule);
        some_of(all.iter().map(|it| marked(&entry_point(endpoints[&it.entry_point]), !it.certain)))
    };
    let (shared, own): (Vec<&Arrival>, Vec<_>) = place.from.iter().partition(|it| it.shared);
    let mut groups = IndexMap::<Name, (Option<&Arrival>, Vec<&Arrival>)>::new();
    for arrival in own {
        match arrival.job {
            Some(job) => groups.entry(job).or_default().1.push(arrival),
            None => groups.entry(arrival.entry_point).or_default().0 = Some(arrival),
        }
    }
    let (mut lines, mut rest) = (vec![], vec![]);
    for (name, (itself, enqueuers)) in groups {
        if lines.len() >= MOST_LINES {
            rest.extend(itself.into_iter().chain(enqueuers));
            continue;
        }
        let first = itself.map_or(name.to_string(), |it| marked(&endpoint_text(endpoints[&name]), !it.certain));
        lines.push(match enqueuers.len() {
            0 => format!("← {first}"),
            1 => format!("← {first} ← {}", several(&enqueuers)),
            many => format!("← {first} ← {many} entry points: {}", several(&enqueuers)),
        });
    }
    lines.extend((!rest.is_empty()).then(|| format!("← {} more: {}", rest.len(), several(&rest))));
    lines.extend(
        (!shared.is_empty()).then(|| format!("← {} through shared filters", count(shared.len(), "entry point"))),
    );
    lines
}
