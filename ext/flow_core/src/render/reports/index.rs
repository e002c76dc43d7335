//! The page that lists a folder of flows: HTML beside HTML, JSON beside JSON, and otherwise Markdown.

use serde::Serialize;

use crate::document::{Document, Route, Summary};
use crate::render::markup::{escape, html_text};
use crate::render::text::{count, join};
use crate::render::{Format, json};

const HEADINGS: [&str; 5] = ["Action", "Routes", "Answers", "Writes", "Enqueues"];

#[derive(Serialize)]
struct Row<'a> {
    entry_point: &'a str,
    /// Null for a flow that failed.
    file: Option<&'a str>,
    routes: &'a [Route],
    summary: Option<&'a Summary>,
}

/// Each flow comes with the name of its file, which must need no escaping in a URL.
pub fn index(flows: &[(&Document, Option<&str>)], format: Format) -> String {
    let rows = flows.iter().map(|&(flow, file)| Row {
        entry_point: &flow.entry_point,
        file,
        routes: &flow.routes,
        summary: flow.summary.as_ref(),
    });
    let title = format!("The flows of {}", count(flows.len(), "action"));
    match format {
        Format::Json => json(&rows.collect::<Vec<_>>()),
        Format::Html => {
            let link = |text: &str, file: &str| format!("<a href=\"{file}\">{text}</a>");
            let rows = rows.map(|row| format!("<tr><td>{}</td></tr>\n", row.cells(html_text, link).join("</td><td>")));
            let (headings, rows) = (HEADINGS.join("</th><th>"), rows.collect::<String>());
            format!(include_str!("index.html"), title = title, headings = headings, rows = rows)
        }
        _ => {
            let link = |text: &str, file: &str| format!("[{}]({file})", text.replace('[', "\\[").replace(']', "\\]"));
            let rows: String = rows.map(|row| format!("| {} |\n", row.cells(escape, link).join(" | "))).collect();
            format!("# {title}\n\n| {} |\n{}|\n{rows}", HEADINGS.join(" | "), "|---".repeat(HEADINGS.len()))
        }
    }
}

impl Row<'_> {
    fn cells(&self, plain: fn(&str) -> String, link: impl Fn(&str, &str) -> String) -> [String; 5] {
        let (name, none) = (plain(self.entry_point), Summary::default());
        let Summary { statuses, writes, enqueues, incomplete, .. } = self.summary.unwrap_or(&none);
        [
            self.file.map_or_else(|| format!("{name} (not traced)"), |file| link(&name, file)),
            plain(&join(self.routes.iter().map(|route| format!("{} {}", route.verb, route.path)), ", ")),
            join(statuses, ", ") + if *incomplete { " (incomplete)" } else { "" },
            plain(&join(writes, ", ")),
            plain(&join(enqueues, ", ")),
        ]
    }
}
