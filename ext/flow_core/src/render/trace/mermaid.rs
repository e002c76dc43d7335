//! The control-flow graph as a Mermaid flowchart. An attribute has one for each method that writes it.

use std::fmt::Write;

use super::node_text;
use crate::document::trace::{ControlFlow, EdgeKind, NodeKind, TraceReport};
use crate::render::markup::label;
use crate::render::mermaid::MAX_TEXT_SIZE;
use crate::{Error, Result};

/// Mermaid refuses more unless its `maxEdges` is raised.
const MAX_EDGES: usize = 500;

pub(super) fn render(report: &TraceReport) -> Result<String> {
    let own = report.body.control_flow.iter().map(|flow| (report.target.name, flow));
    let others = report.methods.iter().flat_map(|methods| &methods.rows);
    let graphs: Vec<_> = own.chain(others.filter_map(|it| Some((it.method, it.body.control_flow.as_ref()?)))).collect();
    if graphs.is_empty() {
        return Err(Error::Invalid(format!(
            "Mermaid draws control flow, and the trace of {} in mode {} has none. Use the format markdown or json, \
             or trace a method in mode control.",
            report.target.name, report.mode
        )));
    }
    let mut out = String::from("flowchart TD\n  classDef unreachable stroke-dasharray: 4 4, opacity: 0.6\n");
    for (number, (name, flow)) in graphs.iter().enumerate() {
        let _ = writeln!(out, "  subgraph G{number} [\"{}\"]", label(name));
        draw(&format!("G{number}N"), flow, &mut out);
        out.push_str("  end\n");
    }
    let edges: usize = graphs.iter().flat_map(|(_, flow)| &flow.nodes).map(|node| node.successors.len()).sum();
    if edges > MAX_EDGES || out.len() > MAX_TEXT_SIZE {
        return Err(Error::Invalid(format!(
            "The graph of {} has {edges} edges and is too large for Mermaid. Trace some of its lines, as \
             file:first-last, or use the format markdown.",
            report.target.name
        )));
    }
    Ok(out)
}

fn draw(prefix: &str, flow: &ControlFlow, out: &mut String) {
    for node in &flow.nodes {
        let (open, close) = match node.kind {
            NodeKind::Entry | NodeKind::Exit | NodeKind::Unwind => ("([", "])"),
            NodeKind::Branch | NodeKind::Rescue => ("{", "}"),
            NodeKind::Loop | NodeKind::Block | NodeKind::Closure => ("{{", "}}"),
            NodeKind::Statement | NodeKind::Ensure | NodeKind::Resume => ("[", "]"),
            _ => ("(", ")"),
        };
        let text =
            if node.kind.is_boundary() { node_text(node) } else { format!("{}: {}", node.line, node_text(node)) };
        // A flowchart reads its labels as Markdown.
        let text = label(&text).replace('*', "#42;").replace('_', "#95;");
        let style = if node.reachable { "" } else { ":::unreachable" };
        let _ = writeln!(out, "    {prefix}{}{open}\"{text}\"{close}{style}", node.id);
    }
    for node in &flow.nodes {
        for edge in &node.successors {
            let arrow = match edge.kind {
                EdgeKind::Next | EdgeKind::Jump => "-->".to_owned(),
                EdgeKind::Raise | EdgeKind::Unmatched => format!("-.->|{}|", edge.kind),
                _ => format!("-->|{}|", edge.kind),
            };
            let _ = writeln!(out, "    {prefix}{} {arrow} {prefix}{}", node.id, edge.node);
        }
    }
}
