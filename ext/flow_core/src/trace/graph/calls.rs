//! Calls and their blocks. A block may run any number of times, since the method that takes it decides.

use super::builder::{Builder, Loose, local};
use super::jumps::{Destination, FrameKind};
use super::{AccessKind, Label};
use crate::Name;
use crate::document::trace::{EdgeKind, NodeKind};
use crate::syntax::{Block, Call, CallForm, Kind, Node, Span};

impl<'a> Builder<'a> {
    pub(super) fn call(&mut self, node: &'a Node, call: &'a Call) {
        let skipped = self.operands(call);
        let tag = call.args.first().and_then(Node::literal_name);
        match (self.kernel_name(call), &call.block) {
            (Some("raise" | "fail"), _) => self.raise(None, node.into()),
            (Some("throw"), _) => self.throw(tag, node.into()),
            (Some("lambda"), Some(block)) => self.lambda(block),
            (Some("proc"), Some(block)) => self.block(block, FrameKind::Proc, call.name),
            (kernel_name, Some(block)) => {
                self.send(call, !call.args.is_empty());
                let head = Span { start: node.span.start, end: block.span.start };
                let written_apart = block.span.end == node.span.end;
                let label = Label { span: if written_apart { head } else { node.span }, line: node.line };
                self.name_current(NodeKind::Statement, None, label);
                let kind = if kernel_name == Some("catch") { FrameKind::Catch(tag) } else { FrameKind::Block };
                self.block(block, kind, call.name);
            }
            (_, None) => self.send(call, !call.args.is_empty()),
        }
        if call.form == CallForm::Safe {
            self.join(skipped);
        }
    }

    /// The name of the method of Ruby's `Kernel` that this calls, if it can be one.
    fn kernel_name(&self, call: &Call) -> Option<&'static str> {
        kernel_spelling(call).filter(|_| !(self.runs_app_code)(call))
    }

    /// Evaluates the receiver and the arguments, and gives the edges by which `&.` skips the call.
    pub(super) fn operands(&mut self, call: &'a Call) -> Loose {
        let mut skipped = Loose::new();
        if let Some(receiver) = &call.receiver {
            if call.form == CallForm::Safe {
                (self.loose, skipped) = self.labelled(receiver.into(), |this| {
                    this.expression(receiver);
                    this.fork(NodeKind::Branch, "&.", receiver.into())
                });
            } else {
                self.expression(receiver);
            }
        }
        call.args.iter().chain(call.block_arg.as_deref()).for_each(|argument| self.expression(argument));
        if call.form == CallForm::BareSuper {
            let place = Label { span: self.code.span, line: call.line };
            for param in self.code.params.iter().filter(|param| param.parts.is_none()) {
                self.access(local(param.name), AccessKind::Read, place);
            }
        }
        skipped
    }

    pub(super) fn send(&mut self, call: &Call, mutates: bool) {
        if let Some(receiver @ Node { kind: Kind::Var(var), .. }) = call.receiver.as_ref().filter(|_| mutates) {
            self.access(*var, AccessKind::Mutate, receiver.into());
        }
        self.may_raise(call.line);
    }

    pub(super) fn lambda(&mut self, block: &'a Block) {
        self.block(block, FrameKind::Lambda, "lambda".into());
    }

    fn block(&mut self, block: &'a Block, kind: FrameKind, method: Name) {
        let stored = matches!(kind, FrameKind::Lambda | FrameKind::Proc);
        let (id, mark) = (self.graph.nodes.len(), self.leaps.len());
        let (outer_scope, was_protected) = (self.scope, self.protected);
        self.scope = self.graph.variables.enter(block, outer_scope, stored.then_some(id));
        self.protected &= !stored;

        let label = Label { span: block.span, line: block.line };
        self.start(if stored { NodeKind::Closure } else { NodeKind::Block }, label);
        self.graph.nodes[id].construct = Some(method);
        self.may_raise(block.line);
        for name in &block.locals {
            self.access(local(*name), AccessKind::Reset, label);
        }
        self.bind_params(&block.params, label);

        let frame = self.enter(kind, id);
        self.loose = self.edge_from(id, EdgeKind::Runs);
        self.defaults(&block.params, label);
        self.repeated_body(frame, &block.body);
        self.frames.pop();
        let again = self.take_loose();
        self.connect(again, id);

        self.loose = self.edge_from(id, EdgeKind::Done);
        let breaks = self.take_leaps(mark, |to| to == Destination::Break(frame));
        self.join(breaks);
        if stored {
            // What a closure raises goes to the code that calls it, which has an edge for that already.
            self.take_leaps(mark, |to| to != Destination::Return);
        }
        (self.scope, self.protected) = (outer_scope, was_protected);
    }
}

fn kernel_spelling(call: &Call) -> Option<&'static str> {
    match call.receiver.as_ref().map(Node::constant_path) {
        None => Some(call.name.as_str()),
        Some(Some(receiver)) if receiver == "Kernel" => Some(call.name.as_str()),
        Some(Some(receiver)) if receiver == "Proc" && call.name == "new" => Some("proc"),
        _ => None,
    }
}
