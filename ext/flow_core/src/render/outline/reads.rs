//! The sections for what a flow renders and reads, and for the queries that it repeats.

use super::node::{Kind, Node, Place, Section};
use crate::Name;
use crate::document::Operation;
use crate::document::{RepeatedRead, Summary};
use crate::render::Detail;
use crate::render::graph::Graph;
use crate::render::text::{count, fitting};
use indexmap::IndexSet;

/// The characters for the names on one line.
const LINE: usize = 70;
const REPEATS: usize = 2;

/// `own` are the templates that the entry step renders itself, which are named first.
pub fn sections(graph: &Graph, summary: &Summary, own: &[Name], detail: Detail) -> [Section; 3] {
    let most = |limit: usize| if detail == Detail::Summary { limit } else { usize::MAX };
    let others = summary.templates.iter().filter(|path| !own.contains(path));
    let names = own.iter().chain(others).map(|path| path.strip_prefix("app/views/").unwrap_or(path).to_owned());
    let views = Node::list(Kind::Call, "", fitting(names, most(LINE)));
    let tables = Node::list(
        Kind::Call,
        "",
        fitting(nearest_first(graph, &summary.reads).iter().map(Name::to_string), most(LINE)),
    );
    let mut repeats: Vec<_> = summary.repeated_reads.iter().take(most(REPEATS)).map(repeat).collect();
    let rest = summary.repeated_reads.len() - repeats.len();
    repeats.extend((rest > 0).then(|| Node::new(Kind::Note, format!("and {}", count(rest, "other")))));
    [
        Section { label: "Views", nodes: views.into_iter().collect() },
        Section { label: "Reads", nodes: tables.into_iter().collect() },
        Section { label: "N+1", nodes: repeats },
    ]
}

/// Where not all fit, those that the entry point comes to in the fewest calls say most about it.
fn nearest_first(graph: &Graph, tables: &[Name]) -> Vec<Name> {
    if tables.iter().map(|table| table.len() + " · ".len()).sum::<usize>() <= LINE {
        return tables.to_vec();
    }
    let (mut steps, mut found, mut next) = (IndexSet::from([0]), IndexSet::new(), 0);
    while let Some(step) = steps.get_index(next).and_then(|&step| graph.document.steps.get(step)) {
        next += 1;
        Operation::walk(&step.operations, &mut |operation| {
            let is_shared = operation.inherited && operation.filter.is_some();
            if !is_shared && !graph.is_guess(operation) {
                found.extend(operation.reads.iter().filter(|table| tables.contains(table)).copied());
                steps.extend(graph.targets(operation));
            }
        });
    }
    found.extend(tables.iter().copied());
    found.into_iter().collect()
}

fn repeat(read: &RepeatedRead) -> Node {
    let short = |file: Option<Name>, line: Option<u32>| {
        format!("{}:{}", file.unwrap_or_default().rsplit('/').next().unwrap_or_default(), line.unwrap_or_default())
    };
    let each = format!("for each at {}", short(read.each.file_path, read.each.line));
    let built = read
        .built
        .filter(|built| *built != read.each)
        .map(|built| format!("built at {}", short(built.file_path, built.line)));
    let items = [each].into_iter().chain(built).chain([format!("mend with {}", read.fix)]).collect();
    Node { place: Place::new(read.file_path, read.line), items, ..Node::new(Kind::Gap, read.table.as_str()) }
}
