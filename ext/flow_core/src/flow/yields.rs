//! What stands around the place where a method runs its block. The block stays in the method that wrote it,
//! so its call must say whether it runs inside a transaction or a `rescue`.

use super::body::lets_out;
use crate::Name;
use crate::document::Operation;
use crate::infer::{Routine, World};
use crate::syntax::{Kind, Node, ParamKind, Rescue};

#[derive(Clone, Default)]
struct Surroundings {
    in_transaction: bool,
    rescues: Vec<Name>,
}

pub(super) fn note_surroundings(world: &World, callee: Routine, operation: &mut Operation) {
    let Some(written) = world.written(callee.code) else { return };
    let block = written.params.iter().find(|param| param.kind == ParamKind::Block).map(|param| param.name);
    let class_name = |class: &Node| {
        let known = world.program.constant(written.lexical, class).and_then(|value| value.namespace());
        known.map(|class| world.name(class)).or_else(|| class.constant_path().map(Name::from))
    };
    if let Some(found) = find(written.body, block, &Surroundings::default(), &class_name) {
        operation.yields_in_transaction = found.in_transaction;
        operation.rescues.extend(found.rescues);
    }
}

/// The surroundings of the first place under `node` that runs the block or passes it on.
fn find(
    node: &Node,
    block: Option<Name>,
    outer: &Surroundings,
    class_name: &dyn Fn(&Node) -> Option<Name>,
) -> Option<Surroundings> {
    let mut inner = outer.clone();
    match &node.kind {
        Kind::Yield(_) => return Some(inner),
        Kind::Var(var) if Some(var.name) == block => return Some(inner),
        Kind::Call(call) => inner.in_transaction |= matches!(call.name.as_str(), "transaction" | "with_lock"),
        Kind::Begin(begin) => {
            inner.rescues.extend(begin.rescues.iter().flat_map(|clause| swallowed(clause, class_name)));
            if let Some(found) = find(&begin.body, block, &inner, class_name) {
                return Some(found);
            }
            inner = outer.clone();
        }
        _ => {}
    }
    let mut found = None;
    node.each_child(&mut |child| found = found.take().or_else(|| find(child, block, &inner, class_name)));
    found
}

/// The classes that a clause takes, unless it raises them again.
fn swallowed(clause: &Rescue, class_name: &dyn Fn(&Node) -> Option<Name>) -> Vec<Name> {
    let by_default = clause.classes.is_empty().then(|| "StandardError".into());
    let rescued: Vec<Name> = clause.classes.iter().filter_map(class_name).chain(by_default).collect();
    let class_of = |error: &Node| {
        let made_by = error.as_call().filter(|call| call.name == "new").and_then(|call| call.receiver.as_ref());
        class_name(made_by.unwrap_or(error))
    };
    let raises_again = |node: &Node| {
        let raise = node.as_call().filter(|call| matches!(call.name.as_str(), "raise" | "fail"));
        raise.is_some_and(|call| lets_out(call.args.first().and_then(class_of), &rescued))
    };
    if clause.body.any(raises_again) { vec![] } else { rescued }
}
