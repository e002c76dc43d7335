//! The control-flow section: what the graph says about a body or a span of it.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::graph::{ENTRY, Graph, Label, Node, NodeId, Region};
use super::source::first_line;
use super::vocabulary::iterates;
use crate::document::trace::{Construct, ControlFlow, EdgeKind, Exit, ExitKind, FlowNode, NodeKind, Point, Successor};
use crate::syntax::{File, Span};

pub struct Control<'a> {
    pub file: &'a File,
    pub graph: &'a Graph,
    pub region: &'a Region,
    /// For a `raise` on this line, the line of the clause in this body that is sure to take it.
    pub rescued_at: &'a dyn Fn(u32) -> Option<u32>,
}

impl Control<'_> {
    pub fn section(&self) -> ControlFlow {
        let entries: BTreeSet<_> = self.region.edges_in(self.graph).map(|(_, edge)| self.point(edge.to)).collect();
        let is_loop = |node: &Node| {
            node.kind == NodeKind::Loop || node.kind == NodeKind::Block && node.construct.is_some_and(iterates)
        };
        ControlFlow {
            file_path: self.file.path,
            entry_points: if self.region.is_empty() { vec![self.point(ENTRY)] } else { entries.into_iter().collect() },
            exit_points: self.exits(),
            branches: self.constructs(|node| node.kind == NodeKind::Branch),
            loops: self.constructs(is_loop),
            unreachable: self.unreachable(),
            notes: self.notes(),
            nodes: self.table(),
        }
    }

    fn point(&self, node: NodeId) -> Point {
        Point { line: self.graph.nodes[node].label.line, node }
    }

    fn inside(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.graph.nodes.iter().enumerate().filter(|(id, _)| self.region.has(*id))
    }

    /// The nodes inside, without the later copies of an `ensure` body.
    fn distinct(&self, wanted: impl Fn(&Node) -> bool) -> impl Iterator<Item = (NodeId, &Node)> {
        let mut first = IndexMap::new();
        for (id, node) in self.inside().filter(|(_, node)| wanted(node)) {
            first.entry((node.label, node.kind, node.construct)).or_insert((id, node));
        }
        first.into_values()
    }

    fn constructs(&self, wanted: impl Fn(&Node) -> bool) -> Vec<Construct> {
        let construct = |(id, node): (NodeId, &Node)| Some(Construct { kind: node.construct?, at: self.point(id) });
        self.distinct(wanted).filter_map(construct).collect()
    }

    fn exits(&self) -> Vec<Exit> {
        if self.region.is_empty() {
            return vec![Exit { kind: ExitKind::FallThrough, at: self.point(ENTRY) }];
        }
        let jumps = self.distinct(|node| node.reachable).filter_map(|(id, node)| Some((id, self.jump_out(node)?)));
        let goes_on = |kind| !matches!(kind, EdgeKind::Jump | EdgeKind::Raise | EdgeKind::Unmatched);
        let ends = self.region.edges_out(self.graph).filter(|(_, edge)| goes_on(edge.kind));
        let exits: BTreeSet<_> = jumps.chain(ends.map(|(from, _)| (from, ExitKind::FallThrough))).collect();
        exits.into_iter().map(|(id, kind)| Exit { kind, at: self.point(id) }).collect()
    }

    fn jump_out(&self, node: &Node) -> Option<ExitKind> {
        node.leaves.filter(|construct| !self.region.has(*construct))?;
        let is_clause = |line| self.inside().any(|(_, node)| node.kind == NodeKind::Rescue && node.label.line == line);
        Some(match node.kind {
            NodeKind::Return if node.scope != 0 && node.leaves == Some(ENTRY) => ExitKind::NonLocalReturn,
            NodeKind::Return => ExitKind::Return,
            NodeKind::Raise if (self.rescued_at)(node.label.line).is_some_and(is_clause) => return None,
            NodeKind::Raise => ExitKind::Raise,
            NodeKind::Throw => ExitKind::Throw,
            NodeKind::Break => ExitKind::Break,
            NodeKind::Redo => ExitKind::Redo,
            NodeKind::Retry => ExitKind::Retry,
            _ => ExitKind::Next,
        })
    }

    /// What is left of a statement after a jump inside it, as the `x =` of `x = return`, is not a stretch of its own.
    fn unreachable(&self) -> Vec<[u32; 2]> {
        let live = || self.graph.nodes.iter().filter(|node| node.reachable && !node.kind.is_boundary());
        let holds = |outer: Span, inner: Span| outer.start <= inner.start && inner.end <= outer.end;
        let runs_in_part = |label: Label| live().any(|node| holds(label.span, node.label.span));
        let dead = self.inside().filter(|(_, node)| !node.reachable && !runs_in_part(node.label));
        let starts: BTreeSet<_> = dead.map(|(_, node)| (node.label.span.start, node.label.line)).collect();
        let (mut stretches, mut previous) = (Vec::<[u32; 2]>::new(), 0);
        for (start, line) in starts {
            let interrupted = live().any(|node| (previous..start).contains(&node.label.span.start));
            match stretches.last_mut() {
                Some([_, last]) if !interrupted => *last = line,
                _ => stretches.push([line, line]),
            }
            previous = start;
        }
        stretches
    }

    fn notes(&self) -> Vec<String> {
        let note = |(_, node): (NodeId, &Node)| {
            let what = match node.kind {
                NodeKind::Retry => "retry runs its begin block again",
                NodeKind::Redo => "redo runs the body again without a new test or element",
                NodeKind::Closure => "a lambda or proc is made, and runs only if something calls it",
                NodeKind::Ensure => "an ensure body is in the graph once for each way into it",
                NodeKind::Throw if node.leaves == Some(ENTRY) => "throw looks for its catch in the callers",
                NodeKind::Loop if node.edges.iter().filter(|edge| edge.kind != EdgeKind::Raise).count() == 1 => {
                    "the loop's test is a constant"
                }
                _ => return None,
            };
            Some((node.label.line, what))
        };
        let notes: BTreeSet<_> = self.inside().filter(|(_, node)| node.reachable).filter_map(note).collect();
        notes.into_iter().map(|(line, what)| format!("Line {line}: {what}.")).collect()
    }

    fn table(&self) -> Vec<FlowNode> {
        let touches = |from, to| self.region.is_empty() || self.region.has(from) || self.region.has(to);
        let mut rows: Vec<_> = self.graph.nodes.iter().enumerate().map(|(id, node)| self.row(id, node)).collect();
        for (from, edge) in self.graph.edges().filter(|(from, edge)| touches(*from, edge.to)) {
            rows[from].successors.push(Successor { node: edge.to, kind: edge.kind });
            if rows[edge.to].predecessors.last() != Some(&from) {
                rows[edge.to].predecessors.push(from);
            }
        }
        rows.retain(|row| self.region.has(row.id) || !row.successors.is_empty() || !row.predecessors.is_empty());
        rows
    }

    fn row(&self, id: NodeId, node: &Node) -> FlowNode {
        let (kind, construct, reachable) = (node.kind, node.construct, node.reachable);
        let (line, code) = (node.label.line, first_line(self.file, node.label.span));
        FlowNode { id, kind, construct, line, code, reachable, successors: Vec::new(), predecessors: Vec::new() }
    }
}
