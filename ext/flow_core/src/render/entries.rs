//! The list of entry points, as aligned text, Markdown or JSON.

use super::text::{join, one_line};
use super::{Format, json, routes};
use crate::document::EntryPoint;

pub fn entries(entries: &[EntryPoint], format: Format) -> String {
    match format {
        Format::Json => json(&entries),
        _ if entries.is_empty() => "No entry points.\n".into(),
        _ => routes::table(
            ["Kind", "Entry point", "Place", "Notes"],
            &entries.iter().map(cells).collect::<Vec<_>>(),
            format,
        ),
    }
}

fn cells(entry: &EntryPoint) -> [String; 4] {
    let place = entry
        .position
        .file_path
        .zip(entry.position.line)
        .map(|(path, line)| format!("{path}:{line}"))
        .unwrap_or_default();
    let routes = entry
        .routes
        .iter()
        .map(|route| format!("{} {}", route.verb, route.path))
        .filter(|route| entry.entry_point != route.as_str());
    let halts = (!entry.halts.is_empty()).then(|| format!("halts {}", join(&entry.halts, " or ")));
    let notes =
        routes.chain([entry.schedule, entry.runs].into_iter().flatten().map(|note| note.to_string())).chain(halts);
    [entry.kind.word(), &entry.entry_point, &place, &join(notes, ", ")].map(one_line)
}
