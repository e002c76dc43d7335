//! Who reaches a target: the certain ways first, each with its path.

use super::{Item, Page, endpoint_text, path_lines, position_text, some_of, write};
use crate::document::query::{Reach, Reacher};
use crate::render::Format;
use crate::render::text::{count, join};

const SECTIONS: [(bool, bool, &str); 4] = [
    (true, false, "By a certain path"),
    (true, true, "By a certain path, after an enqueue"),
    (false, false, "By an inferred or ambiguous path"),
    (false, true, "By an inferred or ambiguous path, after an enqueue"),
];

/// JSON has the paths whatever `paths` is.
pub fn reach(report: &Reach, format: Format, paths: bool) -> String {
    write(report, format, || {
        let section = |(certain, later, label): (bool, bool, &str)| {
            let entries = report.entries.iter().filter(|it| (it.certain, it.crosses_enqueue) == (certain, later));
            let children: Vec<_> = entries.map(|it| entry(it, paths)).collect();
            (!children.is_empty()).then(|| Item { text: format!("{label} ({})", children.len()), children })
        };
        let mut notes = vec![];
        if !report.not_followed.is_empty() {
            let places = some_of(report.not_followed.iter().map(|&place| position_text(place).unwrap_or_default()));
            notes.push(format!("Calls of this name that were not followed, and may reach it too: {places}."));
        }
        notes.push("Not searched: rake tasks, channels, and calls that a flow lists as not followed.".into());
        Page { title: title(report), sections: SECTIONS.into_iter().filter_map(section).collect(), notes }
    })
}

fn title(Reach { target, reads, entries, .. }: &Reach) -> String {
    let verb = if *reads { "read" } else { "reach" };
    let jobs = entries.iter().filter(|entry| entry.endpoint.routes.is_empty()).count();
    let counts = [(entries.len() - jobs, "action"), (jobs, "job")].into_iter().filter(|&(number, _)| number > 0);
    match join(counts.map(|(number, noun)| count(number, noun)), " and ") {
        none if none.is_empty() => format!("No action or job was found to {verb} {target}"),
        some => format!("{some} can {verb} {target}"),
    }
}

fn entry(entry: &Reacher, with_path: bool) -> Item {
    let writes = if entry.writes.is_empty() { String::new() } else { format!(": {}", join(&entry.writes, ", ")) };
    Item::new(endpoint_text(&entry.endpoint) + &writes, path_lines(&entry.path).filter(|_| with_path))
}
