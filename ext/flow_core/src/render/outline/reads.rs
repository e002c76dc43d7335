//! The sections for what a flow renders and reads, and for the queries that it repeats.

use indexmap::IndexSet;

use super::node::{Kind, Node, Place, Section};
use crate::Name;
use crate::document::{Operation, RepeatedRead, Summary};
use crate::render::Detail;
use crate::render::graph::Graph;
use crate::render::text::{count, fitting, marked};

const REPEATS: usize = 2;

/// `own` are the templates that the entry step renders itself, which are named first.
pub fn sections(graph: &Graph, summary: &Summary, own: &[Name], detail: Detail) -> [Section; 3] {
    let most = |limit: usize| if detail == Detail::Summary { limit } else { usize::MAX };
    let others = summary.templates.iter().filter(|path| !own.contains(path));
    let names = own.iter().chain(others).map(|path| path.strip_prefix("app/views/").unwrap_or(path).to_owned());
    let views = Node::list(Kind::Call, "", fitting(names, most(graph.room_for_names)));
    let tables = Node::list(Kind::Call, "", fitting(nearest_first(graph, &summary.reads), most(graph.room_for_names)));
    let mut repeats: Vec<_> = summary.repeated_reads.iter().take(most(REPEATS)).map(repeat).collect();
    let rest = summary.repeated_reads.len() - repeats.len();
    repeats.extend((rest > 0).then(|| Node::new(Kind::Note, format!("and {}", count(rest, "other")))));
    [
        Section { label: "Views", nodes: views.into_iter().collect() },
        Section { label: "Reads", nodes: tables.into_iter().collect() },
        Section { label: "N+1", nodes: repeats },
    ]
}

/// Those that the entry point comes to in the fewest calls say most about it. One that only a guess leads to is marked.
fn nearest_first(graph: &Graph, tables: &[Name]) -> Vec<String> {
    let is_shared = |operation: &Operation| operation.inherited && operation.filter.is_some();
    let mut found = tables_along(graph, |operation| !is_shared(operation) && !operation.inferred);
    let with_guesses = tables_along(graph, |operation| !is_shared(operation));
    let sure = tables_along(graph, |operation| !operation.inferred);
    let has_own = !found.is_empty();
    // What the action itself may read says more than what every request reads, unless it is sure to read something.
    found.extend(if has_own { sure.iter().chain(&with_guesses) } else { with_guesses.iter().chain(&sure) });
    found.extend(tables);
    let all = tables_along(graph, |_| true);
    let shown = found.into_iter().filter(|table| tables.contains(table));
    shown.map(|table| marked(&table, all.contains(&table) && !sure.contains(&table))).collect()
}

/// The tables that are read along the operations that `follow` lets through, the nearest first.
fn tables_along(graph: &Graph, follow: impl Fn(&Operation) -> bool) -> IndexSet<Name> {
    let (mut steps, mut found, mut next) = (IndexSet::from([0]), IndexSet::new(), 0);
    while let Some(step) = steps.get_index(next).and_then(|&step| graph.document.steps.get(step)) {
        next += 1;
        Operation::walk(&step.operations, &mut |operation| {
            if follow(operation) {
                found.extend(operation.reads.iter().copied());
                steps.extend(graph.targets(operation));
            }
        });
    }
    found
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
