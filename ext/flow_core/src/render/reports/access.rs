//! The table of who may call each route and field.

use super::with_all_routes;
use crate::document::CheckKind;
use crate::document::lookups::{Access, Guarded};
use crate::render::markup::without_mentions;
use crate::render::text::{join, marked, one_line};
use crate::render::{Format, json, routes};

const HEADINGS: [&str; 4] = ["Entry point", "Authentication", "Policy", "Other gates, and those that are skipped"];

pub fn access(report: &Access, format: Format) -> String {
    let rows = || report.entries.iter().map(cells);
    match format {
        Format::Json => json(report),
        _ if report.entries.is_empty() => "No routes or fields.\n".into(),
        Format::Markdown => without_mentions(&routes::table(HEADINGS, &rows().collect::<Vec<_>>(), format)),
        _ => {
            routes::table(HEADINGS, &[HEADINGS.map(String::from)].into_iter().chain(rows()).collect::<Vec<_>>(), format)
        }
    }
}

fn cells(entry: &Guarded) -> [String; 4] {
    let names = |kind: CheckKind| {
        let checks = entry.checks.iter().filter(move |check| check.kind == kind);
        checks.map(|check| {
            marked(&check.name, check.uncertain) + &check.condition.map(|it| format!(" ({it})")).unwrap_or_default()
        })
    };
    let or_none = |text: String| match text.is_empty() {
        true if entry.incomplete => "not known".into(),
        true => "none found".into(),
        false => text,
    };
    let (signs_in, constraints): (Vec<_>, Vec<_>) =
        entry.constraints.iter().map(|it| format!("route: {it}")).partition(|it| it.contains("authenticate"));
    let others = constraints
        .into_iter()
        .chain(names(CheckKind::Other))
        .chain(entry.skipped.iter().map(|name| format!("skips {name}")));
    let who = join(signs_in.into_iter().chain(names(CheckKind::Authentication)), ", ");
    [
        with_all_routes(&entry.endpoint),
        or_none(who),
        or_none(join(names(CheckKind::Authorization), ", ")),
        join(others, ", "),
    ]
    .map(|cell| one_line(&cell))
}
