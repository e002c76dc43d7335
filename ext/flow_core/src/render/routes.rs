//! The route table, as aligned text, Markdown or JSON.

use super::markup::escape;
use super::text::{join, one_line, width};
use super::{Format, json};
use crate::document::RouteEntry;

const HEADINGS: [&str; 4] = ["Verb", "Path", "Leads to", "Only when"];

/// One very long path must not push every other row's target off the screen.
const WIDEST_COLUMN: usize = 60;

/// A format that has no form of its own for a table gives aligned text.
pub fn routes(entries: &[RouteEntry], format: Format) -> String {
    match format {
        Format::Json => json(&entries),
        _ if entries.is_empty() => "No routes.\n".into(),
        _ => table(HEADINGS, &entries.iter().map(cells).collect::<Vec<_>>(), format),
    }
}

pub(super) fn table(headings: [&str; 4], rows: &[[String; 4]], format: Format) -> String {
    if format != Format::Markdown {
        return aligned(rows);
    }
    let rows = rows.iter().map(|cells| format!("| {} |\n", join(cells.iter().map(|cell| escape(cell)), " | ")));
    format!("| {} |\n|---|---|---|---|\n{}", headings.join(" | "), rows.collect::<String>())
}

fn cells(entry: &RouteEntry) -> [String; 4] {
    [&*entry.verb, &entry.path, &entry.target(), &entry.conditions().join(", ")].map(one_line)
}

fn aligned(rows: &[[String; 4]]) -> String {
    let widest = |column: usize| rows.iter().map(|row| width(&row[column])).max().unwrap_or(0).min(WIDEST_COLUMN);
    let [verbs, paths, targets] = [0, 1, 2].map(widest);
    let line = |[verb, path, target, conditions]: &[String; 4]| {
        format!("{verb:verbs$}  {path:paths$}  {target:targets$}  {conditions}").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
