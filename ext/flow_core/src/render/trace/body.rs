//! The control flow and the data flow of one body, as Markdown.

use indexmap::IndexSet;

use super::node_text;
use super::page::{Page, or_none};
use crate::document::trace::{Construct, ControlFlow, DataFlow, EdgeKind, Point, Successor};
use crate::render::text::{clip, join};

const CODE_WIDTH: usize = 70;

/// `2 (a, b)`, or `0`.
fn counted(total: usize, parts: impl IntoIterator<Item = String>) -> String {
    if total == 0 { "0".to_owned() } else { format!("{total} ({})", join(parts, ", ")) }
}

pub(super) fn control(page: &mut Page, flow: &ControlFlow, with_nodes: bool) {
    let kinds =
        |all: &[Construct]| counted(all.len(), all.iter().map(|it| it.kind.to_string()).collect::<IndexSet<_>>());
    let entries = flow.entry_points.iter().map(|point| format!("{}:{}", flow.file_path, point.line));
    let exits = flow.exit_counts().into_iter().map(|(kind, number)| {
        let lines = flow.exit_points.iter().filter(|exit| exit.kind == kind).map(|exit| exit.at.line);
        format!("{number} {kind} at line {}", join(lines.collect::<IndexSet<_>>(), "/"))
    });
    let stretches = flow.unreachable.iter().map(|[first, last]| match first == last {
        true => format!("{}:{first}", flow.file_path),
        false => format!("{}:{first}-{last}", flow.file_path),
    });
    page.field("Entry points", counted(flow.entry_points.len(), entries));
    page.field("Exit points", counted(flow.exit_points.len(), exits));
    page.field("Branches", kinds(&flow.branches));
    page.field("Loops", kinds(&flow.loops));
    page.field("Unreachable regions", counted(flow.unreachable.len(), stretches));
    flow.notes.iter().for_each(|note| page.item(note));

    let edge = |edge: &Successor| match edge.kind {
        EdgeKind::Next | EdgeKind::Jump => edge.node.to_string(),
        kind => format!("{} ({kind})", edge.node),
    };
    let rows = flow.nodes.iter().filter(|_| with_nodes).map(|node| {
        let code = if node.kind.is_boundary() { String::new() } else { clip(&node_text(node), CODE_WIDTH) };
        let before = if node.reachable { join(&node.predecessors, ", ") } else { "unreachable".to_owned() };
        let (place, after) =
            (format!("{}:{}", flow.file_path, node.line), join(node.successors.iter().map(edge), ", "));
        [node.id.to_string(), node.kind.to_string(), place, code, after, before]
    });
    page.table(["Node", "Kind", "Place", "Code", "Successors", "Predecessors"], rows);
}

/// Without `in_full`, only what is not empty, and no table.
pub(super) fn data(page: &mut Page, flow: &DataFlow, in_full: bool) {
    for (title, names) in flow.sets().into_iter().filter(|(_, names)| in_full || !names.is_empty()) {
        page.field(title, or_none(names));
    }
    let points =
        |points: &[Point]| join(points.iter().map(|point| format!("{} (node {})", point.line, point.node)), ", ");
    let rows = flow.variables.iter().filter(|_| in_full).map(|it| {
        [it.name.to_string(), it.kind.to_string(), points(&it.writes), points(&it.reads), points(&it.captures)]
    });
    page.table(["Variable", "Kind", "Written on line", "Read on line", "Captured on line"], rows);
}
