//! Turns a list of operations into nodes, keeping the branches, loops and exits that bear on an effect.

use super::builder::{Builder, Scope};
use super::node::{Kind, Node, Place};
use crate::Name;
use crate::document::{EffectKind, Operation, OperationType};
use crate::render::text::{join, marked};

impl Builder<'_> {
    pub fn operations<'o>(&mut self, operations: impl IntoIterator<Item = &'o Operation>, scope: Scope) -> Vec<Node> {
        let operations: Vec<&Operation> = operations.into_iter().collect();
        let last_effect = operations.iter().rposition(|operation| self.graph.matters(operation));
        let mut nodes: Vec<Node> = Vec::new();
        for (position, operation) in operations.into_iter().enumerate() {
            let scope = Scope { effect_follows: scope.effect_follows || Some(position) < last_effect, ..scope };
            // A cycle follows the call that it marks.
            let marks = |call: &Node| self.graph.targets(operation).any(|step| call.step == Some(step));
            if operation.op_type == OperationType::Cycle && nodes.last().is_some_and(marks) {
                continue;
            }
            let previous = nodes
                .last_mut()
                .filter(|node| node.kind == Kind::Effect(EffectKind::Response) && node.items.is_empty());
            match previous {
                Some(response)
                    if operation.op_type == OperationType::Return && operation.kind.is_none() && !scope.everything =>
                {
                    response.text.push_str(if scope.effect_follows { " and return" } else { "" });
                }
                _ => nodes.extend(self.operation(operation, scope)),
            }
        }
        nodes
    }

    fn operation(&mut self, operation: &Operation, scope: Scope) -> Vec<Node> {
        let inner = Scope { depth: scope.depth + 1, ..scope };
        let mut nodes = match operation.op_type {
            OperationType::Conditional if operation.branches.is_empty() => self.conditional(operation, inner),
            OperationType::Conditional => self.case(operation, inner),
            OperationType::Rescue => self.rescue(operation, inner),
            OperationType::Loop => {
                let text = join([operation.kind, operation.condition].into_iter().flatten(), " ");
                let text = if text.is_empty() { "loop" } else { &text };
                Vec::from_iter(self.body(Kind::Loop, text, operation.line, &operation.nested, inner))
            }
            OperationType::Transaction => self.transaction(operation, inner),
            OperationType::Raise | OperationType::Return | OperationType::Yield => exit(operation, scope),
            _ => self.call_with_block(operation, scope),
        };
        let quiet = scope.everything && !self.graph.matters(operation);
        for node in &mut nodes {
            node.quiet |= quiet && !(leaves(operation) && scope.effect_follows);
            node.place = node.place.map(|place| Place { file: operation.file_path.unwrap_or(place.file), ..place });
        }
        nodes
    }

    /// A node over `operations`, unless none of them is shown.
    fn body(
        &mut self,
        kind: Kind,
        text: &str,
        line: Option<u32>,
        operations: &[Operation],
        scope: Scope,
    ) -> Option<Node> {
        let children = self.operations(operations, scope);
        let quiet = children.iter().all(|child| child.quiet);
        (!children.is_empty()).then(|| Node { place: scope.place(line), quiet, children, ..Node::new(kind, text) })
    }

    fn conditional(&mut self, operation: &Operation, scope: Scope) -> Vec<Node> {
        let condition = operation.condition.unwrap_or_default();
        let negative = operation.kind.is_some_and(|kind| kind == "unless");
        let (keyword, opposite) = if negative { ("unless", "if") } else { ("if", "unless") };
        let then =
            self.body(Kind::Branch, &format!("{keyword} {condition}"), operation.line, &operation.then_ops, scope);
        let Some(then) = then else {
            let text = format!("{opposite} {condition}");
            return self.body(Kind::Branch, &text, operation.line, &operation.else_ops, scope).into_iter().collect();
        };
        let mut nodes = vec![then];
        let Some(mut otherwise) = self.body(Kind::OtherBranch, "else", None, &operation.else_ops, scope) else {
            return nodes;
        };
        // An `elsif` chain stays at one level.
        match otherwise.children.as_mut_slice() {
            [first, rest @ ..]
                if first.kind == Kind::Branch
                    && is_test(first)
                    && rest.iter().all(|node| node.kind == Kind::OtherBranch) =>
            {
                first.kind = Kind::OtherBranch;
                first.text.insert_str(0, "else ");
                nodes.append(&mut otherwise.children);
            }
            _ => nodes.push(otherwise),
        }
        nodes
    }

    fn case(&mut self, operation: &Operation, scope: Scope) -> Vec<Node> {
        let by_format = operation.kind.is_some_and(|kind| kind == "respond_to");
        let subject = operation.condition.filter(|subject| !subject.is_empty());
        let subject = subject.map_or_else(|| "case".to_owned(), |subject| format!("case {subject}"));
        let mut nodes = Vec::new();
        for branch in &operation.branches {
            let text =
                if by_format { format!("format {}", branch.when) } else { format!("{subject} when {}", branch.when) };
            nodes.extend(self.body(Kind::OtherBranch, &text, Some(branch.line), &branch.ops, scope));
        }
        let text = if by_format { "any other format".to_owned() } else { format!("{subject} else") };
        nodes.extend(self.body(Kind::OtherBranch, &text, None, &operation.else_ops, scope));
        if let Some(line) = responses_by_format(&nodes).filter(|_| by_format && nodes.len() > 1 && !scope.everything) {
            return vec![line];
        }
        if let Some(first) = nodes.first_mut() {
            first.kind = Kind::Branch;
        }
        nodes
    }

    fn rescue(&mut self, operation: &Operation, scope: Scope) -> Vec<Node> {
        let acts_after = operation.else_ops.iter().any(|inner| self.graph.matters(inner));
        let mut nodes =
            self.operations(&operation.nested, Scope { effect_follows: scope.effect_follows || acts_after, ..scope });
        for handler in &operation.handlers {
            let text = format!("rescue {}", join(&handler.exceptions, ", "));
            nodes.extend(self.body(Kind::Branch, &text, Some(handler.line), &handler.ops, scope));
        }
        nodes.extend(self.body(Kind::Branch, "if nothing was raised", None, &operation.else_ops, scope));
        nodes.extend(self.body(Kind::Block, "ensure", None, &operation.ensure_ops, scope));
        nodes
    }

    fn transaction(&mut self, operation: &Operation, scope: Scope) -> Vec<Node> {
        let locks = operation.effect_kind() == Some(EffectKind::Lock);
        let text = match operation.receiver {
            _ if locks => format!("transaction, lock {}", operation.receiver.unwrap_or("self".into())),
            Some(receiver) => format!("transaction {receiver}"),
            None => "transaction".to_owned(),
        };
        let children = self.operations(&operation.nested, scope);
        // Rails wraps every save in a transaction, which around the write alone tells the reader nothing.
        let is_implicit = scope.step.generated && operation.method.is_none();
        let says_nothing = match &children[..] {
            [] => true,
            [only] => is_implicit && only.hook.is_none() && only.kind == Kind::Effect(EffectKind::Write),
            _ => false,
        };
        if says_nothing && !locks && !scope.everything {
            return children;
        }
        let place = scope.place(operation.line).filter(|_| operation.method.is_some() || !scope.step.generated);
        vec![Node { place, children, guess: operation.inferred, ..Node::new(Kind::Transaction, text) }]
    }

    fn call_with_block(&mut self, operation: &Operation, scope: Scope) -> Vec<Node> {
        let inner = Scope { depth: scope.depth + 1, ..scope };
        let mut nodes: Vec<Node> = self.call(operation, scope).into_iter().collect();
        let (kind, text) = if operation.yields_in_transaction {
            (Kind::Transaction, format!("transaction of {}", operation.call_text()))
        } else {
            (Kind::Block, format!("{} do", operation.call_text()))
        };
        if let Some(block) = self.body(kind, &text, operation.line, &operation.nested, inner) {
            // The block's own line already names a call that has nothing more to show.
            nodes.retain(|call| {
                call.kind != Kind::Call || call.step.is_some() || call.fold.is_some() || !call.children.is_empty()
            });
            nodes.push(block);
        }
        match operation.condition {
            Some(condition) if !nodes.is_empty() => {
                let text = join(nodes[0].hook.take().into_iter().chain([condition]), " ");
                vec![Node { place: scope.place(operation.line), children: nodes, ..Node::new(Kind::Branch, text) }]
            }
            _ => nodes,
        }
    }
}

fn is_test(branch: &Node) -> bool {
    branch.text.starts_with("if ") || branch.text.starts_with("unless ")
}

/// Formats that do nothing but respond share a line: `respond 302 for html · 201 for json`.
fn responses_by_format(arms: &[Node]) -> Option<Node> {
    let response = |arm: &Node| match arm.children.as_slice() {
        [only]
            if only.kind == Kind::Effect(EffectKind::Response) && only.children.is_empty() && only.fold.is_none() =>
        {
            let (status, format) = (only.text.strip_prefix("respond ")?, arm.text.strip_prefix("format ")?);
            Some(marked(&format!("{status} for {format}"), only.guess))
        }
        _ => None,
    };
    let items: Vec<String> = arms.iter().map(response).collect::<Option<_>>()?;
    Some(Node { place: arms.first()?.place, ..Node::list(Kind::Effect(EffectKind::Response), "respond", items)? })
}

/// An exit is shown when it can keep a later effect from happening. A raise in the entry step always can.
fn exit(operation: &Operation, scope: Scope) -> Vec<Node> {
    let (kind, text, shown) = match (operation.op_type, operation.exception) {
        (OperationType::Yield, _) => (Kind::Call, "yield".to_owned(), false),
        (OperationType::Return, _) => {
            (Kind::Exit, operation.kind.map_or("return", Name::as_str).to_owned(), scope.effect_follows)
        }
        (_, exception) => {
            let text = exception.map_or_else(|| "raise".to_owned(), |exception| format!("raise {exception}"));
            (Kind::Exit, text, scope.effect_follows || scope.calls == 0)
        }
    };
    let node = || Node { place: scope.place(operation.line), ..Node::new(kind, text) };
    (shown || scope.everything).then(node).into_iter().collect()
}

fn leaves(operation: &Operation) -> bool {
    matches!(operation.op_type, OperationType::Raise | OperationType::Return)
        || operation.bodies().flatten().any(leaves)
}
