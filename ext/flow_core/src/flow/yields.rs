//! What stands around the place where a method runs its block. The block stays in the method that wrote it,
//! so its call must say whether it runs inside a transaction or a `rescue`.

use crate::Name;
use crate::document::Operation;
use crate::infer::{Routine, World};
use crate::syntax::{Kind, Node, ParamKind};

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
            let raises_again = |body: &Node| body.any(|node| node.as_call().is_some_and(|call| call.name == "raise"));
            for clause in begin.rescues.iter().filter(|clause| !raises_again(&clause.body)) {
                inner.rescues.extend(
                    clause
                        .classes
                        .iter()
                        .filter_map(class_name)
                        .chain(clause.classes.is_empty().then(|| "StandardError".into())),
                );
            }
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
