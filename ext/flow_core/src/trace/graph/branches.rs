//! Conditions, `case` and loops.

use super::builder::{Builder, Loose, local};
use super::jumps::{Destination, FrameKind};
use super::{AccessKind, Label};
use crate::document::trace::{EdgeKind, NodeKind};
use crate::syntax::{Case, If, Kind, Loop, LoopForm, Node, Pattern};

/// The edges taken when a test holds, and those taken when it does not.
type Outcomes = (Loose, Loose);

impl<'a> Builder<'a> {
    /// Ends the open node with a choice.
    pub(super) fn fork(&mut self, kind: NodeKind, construct: &str, label: Label) -> Outcomes {
        let id = self.name_current(kind, Some(construct.into()), label);
        self.take_loose();
        (self.edge_from(id, EdgeKind::True), self.edge_from(id, EdgeKind::False))
    }

    /// The first test is a node of `kind` named after `construct`; later ones are named after their operator.
    fn condition(&mut self, node: &'a Node, kind: NodeKind, construct: &str) -> Outcomes {
        match &node.kind {
            Kind::And(sides) => {
                let (left_true, left_false) = self.condition(&sides[0], kind, construct);
                self.loose = left_true;
                let (right_true, right_false) = self.condition(&sides[1], NodeKind::Branch, "&&");
                (right_true, [left_false, right_false].concat())
            }
            Kind::Or(sides) => {
                let (left_true, left_false) = self.condition(&sides[0], kind, construct);
                self.loose = left_false;
                let (right_true, right_false) = self.condition(&sides[1], NodeKind::Branch, "||");
                ([left_true, right_true].concat(), right_false)
            }
            // A flip-flop remembers its state, so either side may be skipped.
            Kind::Range(sides) => {
                for side in sides.iter() {
                    self.open = None;
                    let skipped = self.loose.clone();
                    self.statement(side);
                    self.join(skipped);
                }
                self.labelled(node.into(), |this| this.fork(kind, construct, node.into()))
            }
            _ => {
                if let Some(negated) = negated_junction(node) {
                    let (holds, fails) = self.condition(negated, kind, construct);
                    return (fails, holds);
                }
                let (holds, fails) = self.labelled(node.into(), |this| {
                    this.expression(node);
                    this.fork(kind, construct, node.into())
                });
                match node.kind {
                    Kind::Nil | Kind::Bool(false) => (Loose::new(), fails),
                    Kind::Bool(true) | Kind::Int(_) | Kind::Str(_) | Kind::Sym(_) => (holds, Loose::new()),
                    _ => (holds, fails),
                }
            }
        }
    }

    /// Builds `body` from the edges `entry`, and gives the edges that leave it.
    pub(super) fn arm(&mut self, entry: Loose, body: &'a Node) -> Loose {
        self.loose = entry;
        self.statement(body);
        self.take_loose()
    }

    pub(super) fn conditional(&mut self, branch: &'a If) {
        let keyword = if branch.unless { "unless" } else { "if" };
        let (holds, fails) = self.condition(&branch.condition, NodeKind::Branch, keyword);
        let (then, otherwise) = if branch.unless { (fails, holds) } else { (holds, fails) };
        let ends = [self.arm(then, &branch.then), self.arm(otherwise, &branch.otherwise)];
        self.join(ends.concat());
    }

    pub(super) fn short_circuit(&mut self, operator: &str, [left, right]: &'a [Node; 2]) {
        let (holds, fails) = self.condition(left, NodeKind::Branch, operator);
        let (goes_on, stops) = if operator == "&&" { (holds, fails) } else { (fails, holds) };
        let end = self.arm(goes_on, right);
        self.join([end, stops].concat());
    }

    pub(super) fn case(&mut self, node: &'a Node, case: &'a Case) {
        if let Some(subject) = &case.subject {
            self.statement(subject);
        }
        let (mut ends, mut has_patterns) = (Loose::new(), false);
        for arm in &case.arms {
            let mut matched = Loose::new();
            for test in &arm.tests {
                let (holds, fails) = match &test.kind {
                    Kind::Pattern(pattern) => {
                        has_patterns = true;
                        self.labelled(test.into(), |this| this.pattern(test, pattern))
                    }
                    _ if case.subject.is_none() => self.condition(test, NodeKind::Branch, "when"),
                    _ => self.labelled(test.into(), |this| {
                        this.expression(test);
                        this.may_raise(test.line);
                        this.fork(NodeKind::Branch, "when", test.into())
                    }),
                };
                matched.extend(holds);
                self.loose = fails;
            }
            let unmatched = self.take_loose();
            ends.extend(self.arm(matched, &arm.body));
            self.loose = unmatched;
        }
        match &case.otherwise {
            Some(otherwise) => self.statement(otherwise),
            None if has_patterns && !self.loose.is_empty() => {
                self.open = None;
                self.labelled(node.into(), |this| this.raise(Some("NoMatchingPatternError".into()), node.into()));
            }
            None => {}
        }
        self.join(ends);
    }

    fn pattern(&mut self, node: &'a Node, pattern: &'a Pattern) -> Outcomes {
        pattern.class.iter().chain(&pattern.values).for_each(|value| self.expression(value));
        let takes_anything = pattern.whole.is_some_and(|name| name.len() as u32 == node.span.end - node.span.start);
        for name in &pattern.binds {
            self.access(local(*name), AccessKind::MayWrite, node.into());
        }
        self.may_raise(node.line);
        // Only names with a leading underscore may stand in one of several alternatives.
        for name in pattern.binds.iter().filter(|name| !name.starts_with('_')) {
            self.on_match(|this| this.access(local(*name), AccessKind::Write, node.into()));
        }
        let (holds, fails) = self.fork(NodeKind::Branch, "in", node.into());
        let Some(guard) = &pattern.guard else { return (holds, if takes_anything { Loose::new() } else { fails }) };
        self.loose = holds;
        let (passes, refused) = self.labelled(guard.into(), |this| {
            this.expression(guard);
            this.fork(NodeKind::Branch, "guard", guard.into())
        });
        (passes, [fails, refused].concat())
    }

    pub(super) fn repeat(&mut self, repeat: &'a Loop) {
        if matches!(repeat.form, LoopForm::For(_)) {
            self.statement(&repeat.head);
        }
        self.open = None;
        let (first, mark) = (self.graph.nodes.len(), self.leaps.len());
        let frame = self.enter(FrameKind::Loop, first);
        let (again, done) = if repeat.body_first {
            self.repeated_body(frame, &repeat.body);
            self.loop_test(repeat)
        } else {
            let (runs, done) = self.loop_test(repeat);
            self.loose = runs;
            self.repeated_body(frame, &repeat.body);
            (self.take_loose(), done)
        };
        self.frames.pop();
        // A `next` in the condition itself starts the test again.
        let restarts = self.take_leaps(mark, |to| to == Destination::Next(frame) || to == Destination::Redo(frame));
        self.connect([again, restarts].concat(), first);
        let breaks = self.take_leaps(mark, |to| to == Destination::Break(frame));
        self.join([done, breaks].concat());
    }

    /// The edges into the body, and those out of the loop.
    fn loop_test(&mut self, repeat: &'a Loop) -> Outcomes {
        match &repeat.form {
            LoopForm::While => self.condition(&repeat.head, NodeKind::Loop, "while"),
            LoopForm::Until => {
                let (holds, fails) = self.condition(&repeat.head, NodeKind::Loop, "until");
                (fails, holds)
            }
            LoopForm::For(target) => self.labelled(target.into(), |this| {
                this.may_raise(target.line);
                this.on_match(|this| this.assign(target));
                this.fork(NodeKind::Loop, "for", target.into())
            }),
        }
    }

    /// The body of a loop or a block, with its `redo` and `next`.
    pub(super) fn repeated_body(&mut self, frame: usize, body: &'a Node) {
        let (first, mark) = (self.graph.nodes.len(), self.leaps.len());
        self.statement(body);
        let redone = self.take_leaps(mark, |to| to == Destination::Redo(frame));
        self.connect(redone, first);
        let skipped = self.take_leaps(mark, |to| to == Destination::Next(frame));
        self.join(skipped);
    }
}

/// The `a && b` of `!(a && b)`. A plain `!a` stays one test, so that its edges read as it is written.
fn negated_junction(node: &Node) -> Option<&Node> {
    let operand = node.as_call().filter(|call| call.name == "!")?.receiver.as_ref()?;
    matches!(operand.kind, Kind::And(_) | Kind::Or(_)).then_some(operand)
}
