//! The page that lists a folder of flows: HTML beside HTML, JSON beside JSON, and otherwise Markdown.

use serde::Serialize;
use serde_json::{Value, json};

use crate::Name;
use crate::document::{Deed, Document, EffectKind, Route, Summary};
use crate::render::html::embedded;
use crate::render::markup::{escape, html_text};
use crate::render::text::{count, join, marked, some_of};
use crate::render::{Format, json};

const HEADINGS: [&str; 6] = ["Entry point", "Routes", "Answers", "Writes", "Enqueues", "Mail"];
/// Of one cell. A flow's own page has them all.
const MOST_NAMED: usize = 8;

#[derive(Serialize)]
struct Row<'a> {
    entry_point: &'a str,
    /// Null for a flow that failed.
    file: Option<&'a str>,
    routes: &'a [Route],
    summary: Option<&'a Summary>,
    #[serde(skip)]
    is_dead: bool,
}

/// Each flow comes with the name of its file, which must need no escaping in a URL.
pub fn index(flows: &[(&Document, Option<&str>)], format: Format) -> String {
    let rows = flows.iter().map(|&(flow, file)| Row {
        entry_point: &flow.entry_point,
        file,
        routes: &flow.routes,
        summary: flow.summary.as_ref(),
        is_dead: flow.is_dead_route(),
    });
    let title = format!("The flows of {}", count(flows.len(), "entry point"));
    match format {
        Format::Json => json(&rows.collect::<Vec<_>>()),
        Format::Html => {
            let link = |text: &str, file: &str| format!("<a href=\"{file}\">{text}</a>");
            let facts = embedded(rows.clone().map(|row| row.facts()).collect::<Value>().to_string());
            let rows = rows.map(|row| format!("<tr><td>{}</td></tr>\n", row.cells(html_text, link).join("</td><td>")));
            let (headings, rows) = (HEADINGS.join("</button></th><th><button>"), rows.collect::<String>());
            format!(
                include_str!("index.html"),
                title = title,
                headings = headings,
                rows = rows,
                data = facts,
                script = include_str!("index.js")
            )
        }
        _ => {
            let link = |text: &str, file: &str| format!("[{}]({file})", text.replace('[', "\\[").replace(']', "\\]"));
            let rows: String = rows.map(|row| format!("| {} |\n", row.cells(escape, link).join(" | "))).collect();
            format!("# {title}\n\n| {} |\n{}|\n{rows}", HEADINGS.join(" | "), "|---".repeat(HEADINGS.len()))
        }
    }
}

impl Row<'_> {
    fn deeds(&self, is_wanted: impl Fn(&Deed) -> bool) -> impl Iterator<Item = &Deed> {
        self.summary.into_iter().flat_map(|summary| &summary.deeds).filter(move |deed| is_wanted(deed))
    }

    fn cells(&self, plain: fn(&str) -> String, link: impl Fn(&str, &str) -> String) -> [String; 6] {
        let (name, none) = (plain(self.entry_point), Summary::default());
        let Summary { statuses, incomplete, .. } = self.summary.unwrap_or(&none);
        let list = |is_wanted: fn(&Deed) -> bool| {
            plain(
                &some_of(self.deeds(is_wanted).map(|deed| marked(&name_of(deed), deed.uncertain)), MOST_NAMED)
                    .join(", "),
            )
        };
        let note = match (self.is_dead, incomplete) {
            (true, _) => " (dead route)",
            (_, true) => " (incomplete)",
            _ => "",
        };
        [
            self.file.map_or_else(|| format!("{name} (not traced)"), |file| link(&name, file)),
            plain(&join(self.routes.iter().map(|route| format!("{} {}", route.verb, route.path)), ", ")),
            join(statuses, ", ") + note,
            list(|deed| deed.kind == EffectKind::Write),
            list(|deed| deed.kind == EffectKind::Enqueue && !is_mail(deed)),
            list(is_mail),
        ]
    }

    /// What the page groups and filters by.
    fn facts(&self) -> Value {
        let none = Summary::default();
        let Summary { statuses, writes, .. } = self.summary.unwrap_or(&none);
        let tables: Vec<_> = writes.iter().filter_map(|write| write.as_str().split(' ').nth(1)).collect();
        let jobs: Vec<_> = self.deeds(|deed| deed.kind == EffectKind::Enqueue || is_mail(deed)).map(name_of).collect();
        json!({ "group": self.entry_point.split(['#', ' ']).next(), "tables": tables, "jobs": jobs, "statuses": statuses.iter().map(u16::to_string).collect::<Vec<_>>() })
    }
}

fn is_mail(deed: &Deed) -> bool {
    deed.mail.is_some() || deed.kind == EffectKind::Mail
}

fn name_of(deed: &Deed) -> Name {
    deed.mail.unwrap_or(deed.name)
}
