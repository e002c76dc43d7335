//! Jumps, exceptions, and the `rescue` and `ensure` clauses that they meet.
//!
//! A jump waits in a list until the construct that it aims at is finished. An `ensure` on the way takes it off the
//! list, leads it through a copy of its body, and puts it back.

use indexmap::IndexMap;

use super::builder::{Builder, Loose};
use super::{ENTRY, Label, NodeId};
use crate::Name;
use crate::document::trace::{EdgeKind, NodeKind};
use crate::syntax::{Begin, Jump, Node, Rescue, Span};

/// An `ensure` inside this many others has one body for all ways out, since copies of copies multiply.
const MAX_COPIED_ENSURES: u32 = 3;

/// Something that a jump can aim at.
pub(super) struct Frame {
    kind: FrameKind,
    first: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Loop,
    Block,
    /// With its tag, where that is a literal.
    Catch(Option<Name>),
    Lambda,
    Proc,
    Handler,
}

/// A number is a place in the stack of frames.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    /// The statement after the `begin`.
    Onward,
    Return,
    Raise,
    /// A `catch` in some caller.
    Throw,
    Break(usize),
    Next(usize),
    Redo(usize),
    Retry(usize),
}

pub(super) struct Leap {
    edges: Loose,
    to: Destination,
}

impl<'a> Builder<'a> {
    pub(super) fn enter(&mut self, kind: FrameKind, first: NodeId) -> usize {
        self.frames.push(Frame { kind, first });
        self.frames.len() - 1
    }

    fn innermost(&self, wanted: impl Fn(FrameKind) -> bool) -> Option<usize> {
        self.frames.iter().rposition(|frame| wanted(frame.kind))
    }

    pub(super) fn leap(&mut self, edges: Loose, to: Destination) {
        if !edges.is_empty() {
            self.leaps.push(Leap { edges, to });
        }
    }

    /// Takes the wanted leaps from among those made since the list had the length `mark`.
    pub(super) fn take_leaps(&mut self, mark: usize, wanted: impl Fn(Destination) -> bool) -> Loose {
        self.leaps.extract_if(mark.., |leap| wanted(leap.to)).flat_map(|leap| leap.edges).collect()
    }

    /// Ends the open node, and the path, with a leap that leaves or repeats `frame`, or else the method.
    fn leave(&mut self, kind: NodeKind, label: Label, frame: Option<usize>, to: Destination) -> NodeId {
        let id = self.name_current(kind, None, label);
        self.graph.nodes[id].leaves = Some(frame.map_or(ENTRY, |frame| self.frames[frame].first));
        self.take_loose();
        self.leap(self.edge_from(id, to.edge()), to);
        id
    }

    pub(super) fn jump(&mut self, node: &Node, jump: Jump, value: &'a Node) {
        self.expression(value);
        let frame = match jump {
            Jump::Return => self.innermost(|kind| kind == FrameKind::Lambda),
            Jump::Retry => self.innermost(|kind| kind == FrameKind::Handler),
            _ => self.innermost(|kind| kind != FrameKind::Handler),
        };
        let to = frame.map_or(Destination::Return, |frame| match jump {
            Jump::Break if self.frames[frame].kind != FrameKind::Lambda => Destination::Break(frame),
            Jump::Return | Jump::Break | Jump::Next => Destination::Next(frame),
            Jump::Redo => Destination::Redo(frame),
            Jump::Retry => Destination::Retry(frame),
        });
        let kind = match jump {
            Jump::Return => NodeKind::Return,
            Jump::Break => NodeKind::Break,
            Jump::Next => NodeKind::Next,
            Jump::Redo => NodeKind::Redo,
            Jump::Retry => NodeKind::Retry,
        };
        self.leave(kind, node.into(), frame, to);
    }

    fn closure(&self) -> Option<usize> {
        self.innermost(|kind| matches!(kind, FrameKind::Lambda | FrameKind::Proc))
    }

    /// `implied` is the exception that Ruby raises where the code has no `raise`.
    pub(super) fn raise(&mut self, implied: Option<Name>, label: Label) {
        let id = self.leave(NodeKind::Raise, label, self.closure(), Destination::Raise);
        let node = &mut self.graph.nodes[id];
        (node.construct, node.raises_after) = (implied, Some(node.accesses.len()));
    }

    pub(super) fn throw(&mut self, tag: Option<Name>, label: Label) {
        let closure = self.closure();
        let catch = self.innermost(|kind| tag.is_some() && kind == FrameKind::Catch(tag));
        match catch.filter(|_| catch > closure) {
            Some(catch) => self.leave(NodeKind::Throw, label, Some(catch), Destination::Break(catch)),
            None => {
                // With no `catch` for its tag, it raises UncaughtThrowError.
                self.may_raise(label.line);
                self.leave(NodeKind::Throw, label, closure, Destination::Throw)
            }
        };
    }

    pub(super) fn begin(&mut self, begin: &'a Begin) {
        let (first, mark, was_protected) = (self.graph.nodes.len(), self.leaps.len(), self.protected);
        self.protected = true;
        self.statement(&begin.body);
        self.protected = was_protected || begin.ensure.is_some();
        if !begin.rescues.is_empty() {
            let raised = self.take_leaps(mark, |to| to == Destination::Raise);
            let completed = std::mem::replace(&mut self.loose, raised);
            let handled = self.handlers(&begin.rescues, first);
            self.loose = completed;
            begin.otherwise.iter().for_each(|otherwise| self.statement(otherwise));
            self.join(handled);
        }
        self.protected = was_protected;
        if let Some(body) = &begin.ensure {
            self.ensure(body, mark);
        }
    }

    /// Tries the clauses in order on the loose edges, and gives the edges that leave their bodies.
    fn handlers(&mut self, rescues: &'a [Rescue], first: NodeId) -> Loose {
        let (mark, mut ends) = (self.leaps.len(), Loose::new());
        let frame = self.enter(FrameKind::Handler, first);
        for rescue in rescues {
            let written = || rescue.classes.iter().chain(&rescue.target).map(|node| node.span);
            let span = written().reduce(|first, last| Span { start: first.start, end: last.end });
            let at_body = Span { start: rescue.body.span.start, end: rescue.body.span.start };
            let label = Label { span: span.unwrap_or(at_body), line: rescue.line };
            let id = self.labelled(label, |this| {
                this.open = None;
                let computed = rescue.classes.iter().filter(|class| class.constant_path().is_none());
                computed.for_each(|class| this.expression(class));
                this.on_match(|this| rescue.target.iter().for_each(|target| this.assign(target)));
                this.name_current(NodeKind::Rescue, None, label)
            });
            self.graph.nodes[id].construct = rescue.classes.is_empty().then(|| "StandardError".into());
            ends.extend(self.arm(self.edge_from(id, EdgeKind::True), &rescue.body));
            self.loose = self.edge_from(id, EdgeKind::Unmatched);
        }
        self.frames.pop();
        let retries = self.take_leaps(mark, |to| to == Destination::Retry(frame));
        self.connect(retries, first);
        let unmatched = self.take_loose();
        self.leap(unmatched, Destination::Raise);
        ends
    }

    fn ensure(&mut self, body: &'a Node, mark: usize) {
        let mut ways = IndexMap::from([(Destination::Onward, self.take_loose())]);
        for leap in self.leaps.split_off(mark) {
            ways.entry(leap.to).or_default().extend(leap.edges);
        }
        ways.retain(|_, edges| !edges.is_empty());
        let ways: Vec<_> = ways.into_iter().collect();
        if ways.is_empty() {
            return self.statement(body);
        }
        let label = Label { span: Span { start: body.span.start, end: body.span.start }, line: body.line };
        let mut onward = Loose::new();
        self.ensure_depth += 1;
        for shared in ways.chunks(if self.ensure_depth > MAX_COPIED_ENSURES { ways.len() } else { 1 }) {
            self.loose = shared.iter().flat_map(|(_, edges)| edges).copied().collect();
            let id = self.start(NodeKind::Ensure, label);
            self.graph.nodes[id].construct = (shared.len() == 1).then(|| shared[0].0.reason().into());
            self.statement(body);
            let end = self.take_loose();
            for (to, _) in shared {
                if *to == Destination::Onward {
                    onward.extend(&end);
                } else if !end.is_empty() {
                    self.loose.clone_from(&end);
                    let resume = self.start(NodeKind::Resume, label);
                    self.graph.nodes[resume].construct = Some(to.reason().into());
                    self.take_loose();
                    self.leap(vec![(resume, to.edge())], *to);
                }
            }
        }
        self.ensure_depth -= 1;
        self.join(onward);
    }
}

impl Destination {
    fn edge(self) -> EdgeKind {
        if self == Self::Raise { EdgeKind::Raise } else { EdgeKind::Jump }
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Onward => "fall-through",
            Self::Return => "return",
            Self::Raise => "exception",
            Self::Throw => "throw",
            Self::Break(_) => "break",
            Self::Next(_) => "next",
            Self::Redo(_) => "redo",
            Self::Retry(_) => "retry",
        }
    }
}
