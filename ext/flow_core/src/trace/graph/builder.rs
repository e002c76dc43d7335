//! Builds the graph in one walk, in the order Ruby evaluates. This file has the state and the plain expressions.
//!
//! Ruby has no `goto`, so whether a node can be reached is known when it is made: some edge is waiting for it.

use super::jumps::{Destination, Frame, Leap};
use super::{Access, AccessKind, Code, ENTRY, Edge, Graph, Label, Node, NodeId, ScopeId};
use crate::Name;
use crate::document::trace::{EdgeKind, NodeKind};
use crate::syntax::{self, Assign, Call, Kind, Param, Span, Var, VarScope};

/// Edges that have a start and wait for their end.
pub(super) type Loose = Vec<(NodeId, EdgeKind)>;

pub(super) struct Builder<'a> {
    pub(super) graph: Graph,
    pub(super) code: Code<'a>,
    pub(super) runs_app_code: &'a dyn Fn(&Call) -> bool,
    /// What leads to the next node. Empty in code that cannot be reached.
    pub(super) loose: Loose,
    /// The node that still takes accesses.
    pub(super) open: Option<NodeId>,
    /// What a node made now would stand for.
    pub(super) label: Label,
    pub(super) scope: ScopeId,
    pub(super) frames: Vec<Frame>,
    pub(super) leaps: Vec<Leap>,
    /// Inside a `rescue` or an `ensure`'s reach, where any call gets an edge for its exceptions.
    pub(super) protected: bool,
    /// How many `ensure` bodies are around this code.
    pub(super) ensure_depth: u32,
}

impl<'a> Builder<'a> {
    pub(super) fn build(code: Code<'a>, runs_app_code: &'a dyn Fn(&Call) -> bool) -> Graph {
        let start = Label { span: Span { start: code.span.start, end: code.span.start }, line: code.line };
        let mut this = Self {
            graph: Graph::default(),
            code,
            runs_app_code,
            loose: Vec::new(),
            open: None,
            label: start,
            scope: 0,
            frames: Vec::new(),
            leaps: Vec::new(),
            protected: false,
            ensure_depth: 0,
        };
        this.start(NodeKind::Entry, start);
        this.graph.nodes[ENTRY].reachable = true;
        this.loose = vec![(ENTRY, EdgeKind::Next)];
        this.bind_params(code.params, start);
        this.defaults(code.params, start);
        this.statement(code.body);

        let returns = this.take_leaps(0, |to| to == Destination::Return);
        this.loose.extend(returns);
        this.finish(NodeKind::Exit, start);
        this.loose = this.take_leaps(0, |_| true);
        this.finish(NodeKind::Unwind, start);
        this.graph
    }

    fn finish(&mut self, kind: NodeKind, label: Label) {
        if !self.loose.is_empty() {
            self.start(kind, label);
        }
    }

    /// Makes a node, leads the loose edges to it, and leaves it open.
    pub(super) fn start(&mut self, kind: NodeKind, label: Label) -> NodeId {
        let (id, loose) = (self.graph.nodes.len(), self.take_loose());
        self.graph.nodes.push(Node {
            kind,
            construct: None,
            label,
            lines: label.line..=label.line,
            scope: self.scope,
            accesses: Vec::new(),
            raises_after: None,
            edges: Vec::new(),
            reachable: !loose.is_empty(),
            leaves: None,
        });
        self.connect(loose, id);
        self.loose = self.edge_from(id, EdgeKind::Next);
        self.open = Some(id);
        id
    }

    pub(super) fn edge_from(&self, node: NodeId, kind: EdgeKind) -> Loose {
        if self.graph.nodes[node].reachable { vec![(node, kind)] } else { Vec::new() }
    }

    pub(super) fn connect(&mut self, loose: Loose, to: NodeId) {
        for (from, kind) in loose {
            let edges = &mut self.graph.nodes[from].edges;
            if !edges.contains(&Edge { to, kind }) {
                edges.push(Edge { to, kind });
            }
        }
    }

    pub(super) fn take_loose(&mut self) -> Loose {
        self.open = None;
        std::mem::take(&mut self.loose)
    }

    /// Lets other paths meet this one.
    pub(super) fn join(&mut self, loose: Loose) {
        self.open = None;
        self.loose.extend(loose);
    }

    /// The open node, made if need be, which now covers `line`.
    pub(super) fn current(&mut self, line: u32) -> NodeId {
        let id = self.open.unwrap_or_else(|| self.start(NodeKind::Statement, self.label));
        let lines = &mut self.graph.nodes[id].lines;
        *lines = line.min(*lines.start())..=line.max(*lines.end());
        id
    }

    /// Says what the open node turned out to be.
    pub(super) fn name_current(&mut self, kind: NodeKind, construct: Option<Name>, label: Label) -> NodeId {
        let id = self.current(label.line);
        let node = &mut self.graph.nodes[id];
        (node.kind, node.construct, node.label) = (kind, construct, label);
        id
    }

    pub(super) fn access(&mut self, var: Var, kind: AccessKind, place: Label) {
        let (variable, id) = (self.graph.variables.resolve(var, self.scope), self.current(place.line));
        let access = Access { variable, kind, offset: place.span.start, line: place.line, on_match: false };
        self.graph.nodes[id].accesses.push(access);
    }

    /// The accesses that `bind` makes happen only on the open node's `true` edge.
    pub(super) fn on_match(&mut self, bind: impl FnOnce(&mut Self)) {
        let id = self.current(self.label.line);
        let before = self.graph.nodes[id].accesses.len();
        bind(self);
        self.graph.nodes[id].accesses[before..].iter_mut().for_each(|access| access.on_match = true);
    }

    pub(super) fn may_raise(&mut self, line: u32) {
        let id = self.current(line);
        let node = &mut self.graph.nodes[id];
        if node.raises_after.replace(node.accesses.len()).is_none() && self.protected {
            self.leap(self.edge_from(id, EdgeKind::Raise), Destination::Raise);
        }
    }

    pub(super) fn labelled<T>(&mut self, label: Label, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.label, label);
        let built = build(self);
        self.label = outer;
        built
    }

    /// Code that gets nodes of its own.
    pub(super) fn statement(&mut self, node: &'a syntax::Node) {
        self.open = None;
        if node.is_absent() {
            return;
        }
        let before = self.graph.nodes.len();
        self.labelled(node.into(), |this| {
            this.expression(node);
            if this.graph.nodes.len() == before {
                this.current(node.line);
            }
        });
        self.open = None;
    }

    pub(super) fn expression(&mut self, node: &'a syntax::Node) {
        match &node.kind {
            Kind::Var(var) => self.access(*var, AccessKind::Read, node.into()),
            Kind::Assign(assign) => {
                self.expression(&assign.value);
                self.assign(&assign.target);
            }
            Kind::OpAssign(operator, assign) => self.op_assign(*operator, assign),
            Kind::Call(call) => self.call(node, call),
            Kind::Lambda(block) => self.lambda(block),
            Kind::Seq(nodes) => nodes.iter().for_each(|node| self.statement(node)),
            Kind::If(branch) => self.conditional(branch),
            Kind::And(sides) => self.short_circuit("&&", sides),
            Kind::Or(sides) => self.short_circuit("||", sides),
            Kind::Case(case) => self.case(node, case),
            Kind::Loop(repeat) => self.repeat(repeat),
            Kind::Begin(begin) => self.begin(begin),
            Kind::Jump(jump, value) => self.jump(node, *jump, value),
            Kind::Defined(code) => code.walk(&mut |part| {
                if let Kind::Var(var) = part.kind {
                    self.access(var, AccessKind::Read, part.into());
                }
            }),
            Kind::Nil | Kind::Bool(_) | Kind::SelfRef | Kind::Int(_) | Kind::Str(_) | Kind::Sym(_) | Kind::Regex(_) => {
            }
            Kind::Array(_) => node.each_child(&mut |child| self.expression(child)),
            // These have variables and control flow of their own.
            Kind::Def(_) | Kind::Namespace(_) | Kind::Singleton(_) => self.may_raise(node.line),
            _ => {
                node.each_child(&mut |child| self.expression(child));
                self.may_raise(node.line);
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'a syntax::Node) {
        match &target.kind {
            Kind::Var(var) => self.access(*var, AccessKind::Write, target.into()),
            Kind::Targets(_) | Kind::Splat(_) => target.each_child(&mut |part| self.assign(part)),
            _ => self.expression(target),
        }
    }

    fn op_assign(&mut self, operator: Name, assign: &'a Assign) {
        let (target, mut skipped) = (&assign.target, Loose::new());
        match target.as_call() {
            Some(call) => {
                skipped = self.operands(call);
                self.may_raise(call.line);
            }
            None => self.expression(target),
        }
        if operator == "||" || operator == "&&" {
            if let Kind::Var(var) = target.kind {
                self.on_match(|this| this.access(var, AccessKind::Proven, target.into()));
            }
            let (truthy, falsy) = self.fork(NodeKind::Branch, &format!("{operator}="), target.into());
            let (assigns, keeps) = if operator == "||" { (falsy, truthy) } else { (truthy, falsy) };
            self.loose = assigns;
            skipped.extend(keeps);
            self.expression(&assign.value);
        } else {
            self.expression(&assign.value);
            self.may_raise(target.line);
        }
        match target.as_call() {
            Some(call) => self.send(call, true),
            None => self.assign(target),
        }
        if !skipped.is_empty() {
            self.join(skipped);
        }
    }

    pub(super) fn bind_params(&mut self, params: &'a [Param], owner: Label) {
        let id = self.current(owner.line);
        let before = self.graph.nodes[id].accesses.len();
        for param in params {
            match &param.parts {
                Some(parts) => self.assign(parts),
                None => self.access(local(param.name), AccessKind::Write, owner),
            }
        }
        for access in &self.graph.nodes[id].accesses[before..] {
            self.graph.variables.mark_parameter(access.variable);
        }
    }

    /// A default that is more than a literal runs only when its argument is left out.
    pub(super) fn defaults(&mut self, params: &'a [Param], owner: Label) {
        self.open = None;
        for param in params {
            let does_something =
                |node: &syntax::Node| matches!(node.kind, Kind::Var(_) | Kind::Call(_) | Kind::Jump(..));
            let Some(default) = param.default.as_ref().filter(|default| default.any(does_something)) else { continue };
            let given = self.loose.clone();
            self.labelled(default.into(), |this| {
                this.expression(default);
                this.access(local(param.name), AccessKind::Write, Label { line: default.line, ..owner });
            });
            self.join(given);
        }
    }
}

pub(super) fn local(name: Name) -> Var {
    Var { scope: VarScope::Local, name }
}
