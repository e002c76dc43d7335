//! The data that pages show, with each text, row and step kept once however many pages have it.
//!
//! All refer to one another by their positions here. `unpack.js` is the reader.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::Name;
use crate::render::graph::Graph;
use crate::render::lines::{Style, head};
use crate::render::outline::{Node, Place};
use crate::render::text::{one_line, some_of};

/// The lines of source that are kept before and after a step, or any other place that a page names.
const MARGIN: u32 = 4;
/// How many of a folded step's effects are named.
const NAMED_EFFECTS: usize = 4;

#[derive(Default)]
pub struct Pool {
    texts: IndexSet<String>,
    /// As JSON.
    rows: IndexSet<String>,
    steps: IndexSet<String>,
    /// The ranges of each file that a page can show. The rest of the app's source stays out.
    shown: BTreeMap<Name, IndexSet<(u32, u32)>>,
}

impl Pool {
    /// Counted from 1, so that 0 is no text.
    fn text(&mut self, text: &str) -> usize {
        if text.is_empty() { 0 } else { self.texts.insert_full(one_line(text)).0 + 1 }
    }

    /// `last` is the line to which its source is kept.
    fn place(&mut self, place: Option<Place>, last: Option<u32>) -> (usize, u32) {
        let Some(Place { file, line }) = place else { return (0, 0) };
        self.shown.entry(file).or_default().extend(line.map(|first| (first, last.unwrap_or(first).max(first))));
        (self.text(&file), line.unwrap_or(0))
    }

    pub fn rows(&mut self, graph: &Graph, nodes: &[Node]) -> Vec<usize> {
        nodes.iter().map(|node| self.row(graph, node)).collect()
    }

    fn row(&mut self, graph: &Graph, node: &Node) -> usize {
        let effects = node.fold.as_ref().map_or(&[][..], |fold| &fold.digest.effects);
        let (file, line) = self.place(node.place, None);
        let mut fields = vec![
            json!(self.text(&head(node))),
            json!(Style::of(node) as u8 * 2 + u8::from(node.quiet)),
            json!(file),
            json!(line),
            json!(node.step.map_or(0, |step| self.text(&graph.id(step)))),
            json!(self.rows(graph, &node.children)),
            json!(self.text(&node.aside)),
            json!(self.text(&some_of(effects.iter().cloned(), NAMED_EFFECTS).join(", "))),
            node.items.iter().map(|item| self.text(item)).collect(),
        ];
        while fields.pop_if(|last| *last == json!(0) || *last == json!([])).is_some() {}
        self.rows.insert_full(Value::from(fields).to_string()).0
    }

    pub fn step(&mut self, graph: &Graph, id: Name, place: Option<Place>, last: Option<u32>, nodes: &[Node]) -> usize {
        let (file, line) = self.place(place, last);
        let step = json!([self.text(&id), file, line, self.rows(graph, nodes)]);
        self.steps.insert_full(step.to_string()).0
    }

    pub fn paths(&self) -> impl Iterator<Item = Name> {
        self.shown.keys().copied()
    }

    /// `sources` has the text of the files.
    pub fn json(&self, sources: &BTreeMap<Name, String>) -> String {
        let excerpt = |(path, ranges): (&Name, &IndexSet<(u32, u32)>)| {
            let is_kept = |number: u32| {
                ranges.iter().any(|&(first, last)| {
                    (first.saturating_sub(MARGIN)..=last.saturating_add(MARGIN)).contains(&number)
                })
            };
            let lines = sources
                .get(path)?
                .lines()
                .zip(1..)
                .map(|(line, number)| if is_kept(number) { json!(line) } else { json!(0) });
            Some((one_line(path), lines.collect::<Value>()))
        };
        let sources: Value = self.shown.iter().filter_map(excerpt).collect();
        let list = |items: &IndexSet<String>| items.iter().map(String::as_str).collect::<Vec<_>>().join(",");
        let texts: Value = [""].into_iter().chain(self.texts.iter().map(String::as_str)).collect();
        format!(
            r#"{{"texts":{texts},"rows":[{}],"steps":[{}],"sources":{sources}}}"#,
            list(&self.rows),
            list(&self.steps)
        )
    }
}
