//! A flow as one HTML file that needs no network. Each step is written once, as data, and the page's script opens
//! it wherever the reader asks, so that the file's size does not depend on the number of paths.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::graph::Graph;
use super::lines::{Style, head};
use super::markup::html_text;
use super::outline::{Builder, Node, Outline, Place, Section, View};
use super::text::{one_line, safe_json, some_of, title};
use super::{Detail, Options};
use crate::Name;
use crate::document::{Document, Operation};

/// The lines of source that are kept before and after a step, or any other place that the page names.
const MARGIN: u32 = 4;

/// How many of a folded step's effects are named.
const NAMED_EFFECTS: usize = 4;

pub fn render(document: &Document, options: &Options) -> String {
    let graph = Graph::new(document, Detail::Summary);
    let view = View { detail: Detail::All, shallow: true, ..View::default() };
    let mut builder = Builder::new(&graph, &view);
    let mut page = Page { options, excerpts: BTreeMap::new() };

    let mut flow = builder.entry();
    flow.retain(|section| !section.nodes.is_empty());
    let mut steps = Vec::new();
    for (position, step) in document.steps.iter().enumerate() {
        let mut last = step.line;
        Operation::walk(&step.operations, &mut |operation| {
            last = last.max(operation.line.filter(|_| operation.file_path.is_none() && operation.filter.is_none()));
        });
        let place = Place::of(step);
        page.keep(place, last.filter(|_| !step.generated));
        let nodes =
            if position == 0 { Vec::new() } else { builder.operations(step.operations.iter(), builder.top(position)) };
        steps.push(
            json!({ "id": one_line(&graph.id(position)), "place": place_value(place), "nodes": page.nodes(&nodes) }),
        );
    }
    let mut summary = Outline::head(&graph);
    summary.retain(|section| flow.iter().all(|part| part.label != section.label));
    let data = json!({
        "title": one_line(&title(document)),
        "everything": options.detail == Detail::All || document.summary.is_none(),
        "summary": page.sections(&summary),
        "flow": page.sections(&flow),
        "steps": steps,
        "sources": page.excerpts,
    });
    format!(
        include_str!("page.html"),
        title = html_text(&title(document)),
        style = include_str!("page.css"),
        // Without a `<`, no text can end the element that holds it.
        data = safe_json(data.to_string()).replace('<', "\\u003c"),
        script = include_str!("page.js"),
    )
}

struct Page<'a> {
    options: &'a Options,
    /// The lines of each file that the page can show. The rest of the app's source stays out of it.
    excerpts: BTreeMap<Name, Excerpt<'a>>,
}

#[derive(serde::Serialize)]
#[serde(transparent)]
struct Excerpt<'a> {
    kept: BTreeMap<usize, &'a str>,
    #[serde(skip)]
    lines: Vec<&'a str>,
}

impl Page<'_> {
    fn sections(&mut self, sections: &[Section]) -> Value {
        sections.iter().map(|section| json!({ "label": section.label, "nodes": self.nodes(&section.nodes) })).collect()
    }

    fn nodes(&mut self, nodes: &[Node]) -> Value {
        nodes.iter().map(|node| self.node(node)).collect()
    }

    fn node(&mut self, node: &Node) -> Value {
        self.keep(node.place, None);
        let effects = node.fold.as_ref().map_or(&[][..], |fold| &fold.digest.effects);

        let fields = [
            ("text", json!(head(node))),
            ("style", json!(format!("{:?}", Style::of(node)).to_lowercase())),
            ("aside", json!(one_line(&node.aside))),
            ("items", node.items.iter().map(|item| one_line(item)).collect()),
            ("effects", json!(some_of(effects.iter().map(|effect| one_line(effect)), NAMED_EFFECTS))),
            ("quiet", json!(node.quiet)),
            ("place", place_value(node.place)),
            ("step", json!(node.step)),
            ("children", self.nodes(&node.children)),
        ];
        let blanks = [Value::Null, json!(false), json!(""), json!([])];
        fields.into_iter().filter(|(_, value)| !blanks.contains(value)).collect()
    }

    /// Keeps the source from `place` to the line `last`, with a margin.
    fn keep(&mut self, place: Option<Place>, last: Option<u32>) {
        let Some(Place { file, line: Some(first) }) = place else { return };
        let Some(source) = self.options.sources.get(&file) else { return };
        let excerpt = self
            .excerpts
            .entry(file)
            .or_insert_with(|| Excerpt { kept: BTreeMap::new(), lines: source.lines().collect() });
        let end = (last.unwrap_or(first).max(first).saturating_add(MARGIN) as usize).min(excerpt.lines.len());
        for number in (first.saturating_sub(MARGIN).max(1) as usize)..=end {
            excerpt.kept.insert(number, excerpt.lines[number - 1]);
        }
    }
}

fn place_value(place: Option<Place>) -> Value {
    json!(place.map(|place| (place.file, place.line)))
}
