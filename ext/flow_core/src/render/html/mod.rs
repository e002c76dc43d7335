//! Flows as HTML that needs no network. Each step is written once, as data, and the page's script opens it wherever
//! the reader asks, so that the size does not depend on the number of paths.

mod pool;

use std::collections::BTreeMap;

use pool::Pool;
use serde_json::{Value, json};

use super::graph::Graph;
use super::markup::html_text;
use super::outline::{Builder, Outline, Place, Section, View};
use super::text::{safe_json, title};
use super::{Detail, Options};
use crate::Name;
use crate::document::{Document, Operation};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str =
    concat!(include_str!("unpack.js"), include_str!("tree.js"), include_str!("source.js"), include_str!("page.js"));

/// One file, with all that it needs.
pub fn render(document: &Document, options: &Options) -> String {
    let mut pool = Pool::default();
    let data = data(document, options.detail, &mut pool);
    let script = format!("<script>\n{}</script>", script(&pool, &options.sources));
    page(document, &data, &format!("<style>\n{STYLE}</style>"), &script, "")
}

/// Pages that share their steps, their source, their script and their style.
#[derive(Default)]
pub struct Site(Pool);

impl Site {
    pub const SCRIPT_FILE: &str = "flows.js";
    pub const STYLE_FILE: &str = "flows.css";

    pub fn page(&mut self, document: &Document, detail: Detail) -> String {
        let (style, script) = (
            format!(r#"<link rel="stylesheet" href="{}">"#, Self::STYLE_FILE),
            format!(r#"<script src="{}"></script>"#, Self::SCRIPT_FILE),
        );
        page(document, &data(document, detail, &mut self.0), &style, &script, r#"<a href="index.html">All flows</a>"#)
    }

    /// The files whose text `shared_files` needs.
    pub fn paths(&self) -> impl Iterator<Item = Name> {
        self.0.paths()
    }

    /// Each name with its content. Ask once all pages are made.
    pub fn shared_files(&self, sources: &BTreeMap<Name, String>) -> [(&'static str, String); 2] {
        [(Self::SCRIPT_FILE, script(&self.0, sources)), (Self::STYLE_FILE, STYLE.into())]
    }
}

/// Without a `<`, no text can end the element that holds it.
pub(super) fn embedded(json: String) -> String {
    safe_json(json).replace('<', "\\u003c")
}

fn script(pool: &Pool, sources: &BTreeMap<Name, String>) -> String {
    format!("\"use strict\";\nconst pool = {};\n{SCRIPT}", embedded(pool.json(sources)))
}

fn page(document: &Document, data: &Value, style: &str, script: &str, back: &str) -> String {
    format!(
        include_str!("page.html"),
        title = html_text(&title(document)),
        style = style,
        back = back,
        data = embedded(data.to_string()),
        script = script
    )
}

fn data(document: &Document, detail: Detail, pool: &mut Pool) -> Value {
    let graph = Graph::new(document, Detail::Summary);
    let view = View { detail: Detail::All, shallow: true, ..View::default() };
    let mut builder = Builder::new(&graph, &view);
    let mut flow = builder.entry();
    flow.retain(|section| !section.nodes.is_empty());
    let mut steps = Vec::new();
    for (position, step) in document.steps.iter().enumerate() {
        let mut last = step.line;
        Operation::walk(&step.operations, &mut |operation| {
            last = last.max(operation.line.filter(|_| operation.file_path.is_none() && operation.filter.is_none()));
        });
        // Every step is written by itself, so none is a repeat of one above it.
        builder.shown.clear();
        let nodes =
            if position == 0 { Vec::new() } else { builder.operations(step.operations.iter(), builder.top(position)) };
        steps.push(pool.step(&graph, graph.id(position), Place::of(step), last.filter(|_| !step.generated), &nodes));
    }
    let mut summary = Outline::head(&graph);
    summary.retain(|section| flow.iter().all(|part| part.label != section.label));
    let mut sections = |sections: &[Section]| -> Value {
        sections.iter().map(|section| json!([section.label, pool.rows(&graph, &section.nodes)])).collect()
    };
    json!({
        "everything": detail == Detail::All || document.summary.is_none(),
        "dead": document.is_dead_route(),
        "summary": sections(&summary),
        "flow": sections(&flow),
        "steps": steps,
    })
}
