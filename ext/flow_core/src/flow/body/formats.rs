//! `respond_to do |format|`, where each `format.html` is an arm of one branch.

use super::control::{Lowering, Position, compound};
use super::{Arm, Branch, BranchForm, Call, Op, OpKind};
use crate::Name;
use crate::syntax::{self, Block, Kind, Node};

impl Lowering<'_> {
    pub fn formats(&self, block: &Block, line: u32, out: &mut Vec<Op>) {
        let collector = block.params.first().map(|param| param.name);
        let is_on_collector = |call: &syntax::Call| matches!(call.receiver, Some(Node { kind: Kind::Var(var), .. }) if Some(var.name) == collector);
        let is_format =
            |call: &syntax::Call| is_on_collector(call) || format_of_variant(call).is_some_and(is_on_collector);
        if !block.body.statements().iter().all(|statement| statement.as_call().is_some_and(is_format)) {
            let mut ops = self.list(&block.body, Position::Statement);
            group(&mut ops, collector, line);
            return out.extend(ops);
        }
        let mut arms = vec![];
        for call in block.body.statements().iter().filter_map(Node::as_call) {
            if let Some(facts) = self.facts.calls.get(&call.id).filter(|facts| facts.matters()) {
                out.push(Op::call(call.line, Call { receiver: collector, ..self.linked(facts, Some(call.name)) }));
            }
            let mut ops = vec![];
            match &call.block {
                // `format.html do |variant|` chooses again, among variants.
                Some(block) if !block.params.is_empty() => self.formats(block, call.line, &mut ops),
                Some(block) => self.add(&block.body, Position::Statement, &mut ops),
                None => {}
            }
            let listed: Vec<_> = call.args.iter().filter_map(Node::literal_name).map(Name::as_str).collect();
            let when = if listed.is_empty() { call.name } else { listed.join(", ").into() };
            let when = format_of_variant(call).map_or(when, |format| format!("{}+{when}", format.name).into());
            arms.push(Arm { when, line: call.line, ops });
        }
        out.extend(branch(line, arms));
    }
}

/// `format.html` in `format.html.phone`.
fn format_of_variant(variant: &syntax::Call) -> Option<&syntax::Call> {
    variant.receiver.as_ref()?.as_call()
}

/// Where the formats stand inside an `if`, each list's calls on the collector become one branch.
fn group(ops: &mut Vec<Op>, collector: Option<Name>, line: u32) {
    let mut arms = vec![];
    for mut op in std::mem::take(ops) {
        op.each_part_mut(|part| group(part, collector, line));
        match op.kind {
            OpKind::Call(format) if op.is_shown && collector.is_some() && format.receiver == collector => {
                let when = format.method.unwrap_or_default();
                arms.push(Arm { when, line: op.line.unwrap_or(line), ops: format.block });
            }
            _ => ops.push(op),
        }
    }
    ops.extend(branch(arms.first().map_or(line, |first| first.line), arms));
}

fn branch(line: u32, arms: Vec<Arm>) -> Option<Op> {
    compound(line, OpKind::Branch(Branch { form: BranchForm::Formats, test: None, arms, otherwise: vec![] }.into()))
}
