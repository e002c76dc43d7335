//! How the code of a stub is shown: at the line of the app that leads to it, and in words.

use std::sync::LazyLock;

use regex::Regex;

use super::{Call, Op, OpKind};
use crate::Name;
use crate::infer::{BlockUse, CallFacts, Runs};
use crate::rails::STUB_API;
use crate::syntax::{self, Kind};

/// A callback that the app declares keeps its own line.
pub(super) fn move_to(ops: &mut [Op], line: Option<u32>) {
    let number = line.unwrap_or_default();
    for op in ops {
        match &mut op.kind {
            OpKind::Call(call) if call.file.is_some() => {}
            OpKind::Branch(branch) => branch.arms.iter_mut().for_each(|arm| arm.line = number),
            OpKind::Guard(guard) => {
                guard.clauses.iter_mut().for_each(|clause| clause.line = number);
                guard.ensure_line = guard.ensure_line.and(Some(number));
            }
            _ => {}
        }
        if op.as_call().is_none_or(|call| call.file.is_none()) {
            op.line = line;
        }
        op.each_part_mut(|part| move_to(part, line));
    }
}

/// A call such as `instance_exec` is only a stub's means, so its block stands in its place.
pub(super) fn only_runs_block(facts: &CallFacts, block: &[Op]) -> bool {
    let is_bare = facts.block == BlockUse { runs: Runs::Once, ..BlockUse::default() } && !facts.matters();
    is_bare && facts.before.is_empty() && facts.after.is_empty() && !facts.is_repeated && !Op::any(block, leaves)
}

fn leaves(op: &Op) -> bool {
    matches!(op.kind, OpKind::Exit(_)) || op.as_call().is_some_and(|call| call.transfer.is_some())
}

/// `FlowStub.maybe("the token is valid")` reads as its text.
pub(super) fn worded(code: Name) -> Name {
    static MAYBE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"FlowStub\.maybe\("([^"]*)"\)"#).expect("a valid pattern"));
    MAYBE.replace_all(&code, "$1").as_ref().into()
}

/// A call on `FlowStub` is named by its last literal argument, and not as it is written.
pub(super) fn named(written: &syntax::Call, call: Call) -> Call {
    if !written.receiver.as_ref().is_some_and(|it| matches!(&it.kind, Kind::Const(it) if it.name == STUB_API)) {
        return call;
    }
    let literal = || written.args.iter().rev().find_map(syntax::Node::literal_name);
    let label = call.service.or_else(literal).unwrap_or(written.name);
    Call { receiver: None, method: None, label: Some(label), arguments: vec![], service: None, ..call }
}
