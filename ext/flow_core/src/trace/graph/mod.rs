//! The control-flow graph of one method or block, with the reads and writes of each node in the order they happen.
//!
//! A node is a statement, or the part of one between two branches. An `ensure` body is in the graph once for each
//! way out of its `begin`, so that a path that enters it by a `return` cannot leave it by the next statement.

mod branches;
mod builder;
mod calls;
mod jumps;
mod variables;

use std::ops::RangeInclusive;

pub use variables::{Access, AccessKind, ScopeId, VariableId, Variables};

use crate::Name;
use crate::document::trace::{EdgeKind, NodeKind};
use crate::syntax::{self, Block, Call, Def, Param, Span};

pub type NodeId = usize;

pub const ENTRY: NodeId = 0;

/// What a graph is made from.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub params: &'a [Param],
    pub body: &'a syntax::Node,
    pub span: Span,
    pub line: u32,
}

impl<'a> From<&'a Def> for Code<'a> {
    fn from(def: &'a Def) -> Self {
        Self { params: &def.params, body: &def.body, span: def.span, line: def.line }
    }
}

impl<'a> From<&'a Block> for Code<'a> {
    fn from(block: &'a Block) -> Self {
        Self { params: &block.params, body: &block.body, span: block.span, line: block.line }
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub variables: Variables,
}

pub struct Node {
    pub kind: NodeKind,
    /// The keyword, operator or method that makes this a branch or a loop.
    pub construct: Option<Name>,
    pub label: Label,
    pub lines: RangeInclusive<u32>,
    pub scope: ScopeId,
    pub accesses: Vec<Access>,
    /// How many of `accesses` come before the last point at which the node can raise.
    pub raises_after: Option<usize>,
    pub edges: Vec<Edge>,
    pub reachable: bool,
    /// For a jump, the first node of what it leaves or repeats. `ENTRY` stands for the method.
    pub leaves: Option<NodeId>,
}

/// The source that a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub line: u32,
}

impl From<&syntax::Node> for Label {
    fn from(node: &syntax::Node) -> Self {
        Self { span: node.span, line: node.line }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub to: NodeId,
    pub kind: EdgeKind,
}

/// An access, and the node that makes it.
#[derive(Clone, Copy)]
pub struct Site {
    pub node: NodeId,
    pub access: Access,
}

impl Graph {
    /// `runs_app_code` tells Ruby's `fail`, `throw` or `lambda` from a method of the app's with that name.
    pub fn build(code: Code, runs_app_code: &dyn Fn(&Call) -> bool) -> Self {
        builder::Builder::build(code, runs_app_code)
    }

    /// Every edge, with the node that it leaves.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, Edge)> + '_ {
        self.nodes.iter().enumerate().flat_map(|(from, node)| node.edges.iter().map(move |edge| (from, *edge)))
    }

    /// Every read and write, in the order of the nodes.
    pub fn sites(&self) -> impl Iterator<Item = Site> + '_ {
        let nodes = self.nodes.iter().enumerate();
        nodes.flat_map(|(id, node)| node.accesses.iter().map(move |access| Site { node: id, access: *access }))
    }

    /// For each node, whether a path of edges that `follow` accepts leads to it from `start`.
    pub fn reached_from(&self, start: NodeId, follow: impl Fn(NodeId, Edge) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        let mut waiting = vec![start];
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                waiting.extend(self.nodes[id].edges.iter().filter(|edge| follow(id, **edge)).map(|edge| edge.to));
            }
        }
        reached
    }
}

/// The nodes that a question is about: a whole body, or those on some lines.
pub struct Region(Vec<bool>);

impl Region {
    pub fn new(graph: &Graph, lines: Option<&RangeInclusive<u32>>) -> Self {
        let on_lines = |node: &Node| {
            lines.is_none_or(|lines| node.lines.start() <= lines.end() && lines.start() <= node.lines.end())
        };
        Self(graph.nodes.iter().map(|node| !node.kind.is_boundary() && on_lines(node)).collect())
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.0[node]
    }

    pub fn is_empty(&self) -> bool {
        !self.0.contains(&true)
    }

    pub fn edges_in<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (NodeId, Edge)> + 'a {
        graph.edges().filter(|(from, edge)| !self.has(*from) && self.has(edge.to))
    }

    pub fn edges_out<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (NodeId, Edge)> + 'a {
        graph.edges().filter(|(from, edge)| self.has(*from) && !self.has(edge.to))
    }
}
