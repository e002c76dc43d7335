//! The operation for one call, from what inference found out about it.

use super::operations::{Builder, Position, branching};
use super::{steps, yields};
use crate::Name;
use crate::document::{Branch, Operation, OperationType, Reason};
use crate::infer::{CallFacts, CallKind, Code, Implicit};
use crate::syntax::{Block, Call, Kind, Node, Span};

/// Methods that keep their block for later.
const KEEPS_BLOCK: &[&str] = &["lambda", "proc", "define_method", "define_singleton_method"];

impl Builder<'_> {
    pub fn call(&mut self, call: &Call, position: Position, out: &mut Vec<Operation>) {
        call.receiver
            .iter()
            .chain(&call.args)
            .chain(call.block_arg.as_deref())
            .for_each(|part| self.add(part, Position::Inner, out));
        let unseen = CallFacts::default();
        let facts = self.facts.calls.get(&call.id).unwrap_or(&unseen);
        if let (CallKind::Formats, Some(block)) = (facts.kind, &call.block) {
            return self.formats(block, call.line, out);
        }
        let keeps_block = KEEPS_BLOCK.contains(&call.name.as_str());
        let mut nested = call
            .block
            .as_ref()
            .map(|block| self.list(&block.body, if keeps_block { Position::Last } else { Position::Statement }))
            .unwrap_or_default();
        let mut only_jumps = true;
        Operation::walk(&nested, &mut |inner| {
            only_jumps &=
                inner.kind.is_some() && matches!(inner.op_type, OperationType::Conditional | OperationType::Return)
        });
        nested.retain(|_| !only_jumps);
        let target = || call.receiver.as_ref().map(|receiver| receiver.span).filter(|span| span.start < span.end);
        self.implicit(&facts.before, call.line, target, out);
        let stands_alone = position != Position::Inner && facts.kind == CallKind::Plain;
        if facts.matters() || stands_alone || !nested.is_empty() {
            let mut operation = Operation {
                nested,
                target: target().map(|span| self.text(span)),
                ..self.operation(facts, Some(call.name), Some(call.line))
            };
            // The receiver of `&:name` is not written, but it is not `self` either.
            operation.target = operation.target.or(call.receiver.as_ref().map(|_| "it".into()));
            operation.condition = keeps_block.then(|| "if it is called".into());
            self.describe(call, facts, &mut operation);
            out.push(operation);
        }
        self.implicit(&facts.after, call.line, target, out);
    }

    /// The body of a method that `delegate` made.
    pub fn delegation(&mut self, facts: &CallFacts, to: Name, method: Name, line: Option<u32>) -> Vec<Operation> {
        let mut operations = vec![];
        self.implicit(&facts.before, line, || None, &mut operations);
        operations.push(Operation {
            target: Some(to),
            callback: Some("delegate".into()),
            ..self.operation(facts, Some(method), line)
        });
        self.implicit(&facts.after, line, || None, &mut operations);
        operations
    }

    /// The `b=` of `a.b ||= c`.
    pub fn writer(&mut self, reader: &Call, out: &mut Vec<Operation>) {
        if let Some(facts) = self.facts.calls.get(&reader.id.writer()).filter(|facts| facts.matters()) {
            let target = reader.receiver.as_ref().map(|receiver| self.text(receiver.span));
            out.push(Operation {
                target,
                ..self.operation(facts, Some(format!("{}=", reader.name).into()), Some(reader.line))
            });
        }
    }

    pub fn implicit(
        &mut self,
        calls: &[Implicit],
        line: impl Into<Option<u32>> + Copy,
        target: impl Fn() -> Option<Span> + Copy,
        out: &mut Vec<Operation>,
    ) {
        for Implicit { cause, method, condition, call } in calls {
            self.implicit(&call.before, line, target, out);
            if call.matters() {
                let is_block =
                    call.targets.iter().all(|target| matches!(target.code, Code::Closure(_))) && *method == "call";
                let target = target().filter(|_| !is_block).map(|span| self.text(span));
                out.push(Operation {
                    target,
                    label: is_block.then(|| "block".into()),
                    callback: Some(*cause),
                    condition: *condition,
                    ..self.operation(call, (!is_block).then_some(*method), line.into())
                });
            }
            self.implicit(&call.after, line, target, out);
        }
    }

    /// A `call` with its links and effects.
    pub fn operation(&mut self, facts: &CallFacts, method: Option<Name>, line: Option<u32>) -> Operation {
        let mut ids: Vec<Name> = vec![];
        for &target in &facts.targets {
            let id = steps::id(self.world, target);
            self.linked.entry(id).or_insert(target);
            ids.extend((!ids.contains(&id)).then_some(id));
        }
        let mut operation = Operation {
            op_type: if facts.kind == CallKind::Enqueue { OperationType::Async } else { OperationType::Call },
            line,
            method,
            inferred: facts.inferred,
            effect: facts.effect,
            detail: facts.detail,
            writes: facts.writes.to_vec(),
            enqueues: facts.enqueues.to_vec(),
            raises: facts.raises.to_vec(),
            rescues: facts.rescues.to_vec(),
            waits_for_commit: facts.after_commit,
            status_codes: facts.statuses.codes.to_vec(),
            ..Operation::default()
        };
        match ids[..] {
            [] if matches!(facts.kind, CallKind::Respond | CallKind::Raise | CallKind::Transaction) => {}
            [] => operation.unlink(facts.unfollowed.unwrap_or(Reason::External)),
            [only] => operation.step = Some(only),
            _ => operation.candidates = ids,
        }
        operation
    }

    /// Gives the operation its type, and the keys that go with it.
    fn describe(&self, call: &Call, facts: &CallFacts, operation: &mut Operation) {
        let is_response_helper =
            !facts.statuses.is_empty() && (call.name.starts_with("render") || call.name.starts_with("redirect_"));
        let is_send = matches!(call.name.as_str(), "send" | "public_send" | "__send__");
        match facts.kind {
            CallKind::Transaction => {
                operation.op_type = OperationType::Transaction;
                operation.receiver = operation.target.take();
            }
            CallKind::Raise => {
                (operation.op_type, operation.method) = (OperationType::Raise, None);
                operation.exception = facts.raises.first().copied().filter(|_| facts.raises.len() == 1);
                operation.raises.truncate(if facts.raises.len() > 1 { usize::MAX } else { 0 });
            }
            CallKind::Dispatch | CallKind::Respond if facts.kind == CallKind::Dispatch || is_send => {
                operation.op_type = OperationType::DynamicDispatch
            }
            _ if facts.kind == CallKind::Respond || is_response_helper => {
                (operation.op_type, operation.render_method) = (OperationType::Response, operation.method.take());
                if let ([code], false) = (&facts.statuses.codes[..], facts.statuses.unknown) {
                    (operation.status_code, operation.status_codes) = (Some(*code), vec![]);
                    let symbol = facts.statuses.symbol;
                    operation.resolved_from =
                        symbol.map(|symbol| format!("Rack::Utils::SYMBOL_TO_STATUS_CODE[:{symbol}]").into());
                }
            }
            _ => {}
        }
        if matches!(operation.op_type, OperationType::Async | OperationType::DynamicDispatch) {
            // A mail's arguments are those of its action.
            let action = call.receiver.as_ref().and_then(Node::as_call).filter(|_| call.name.starts_with("deliver"));
            operation.args_hint = action.unwrap_or(call).args.iter().map(|arg| self.text(arg.span)).collect();
        }
        if matches!(call.name.as_str(), "after_commit" | "after_all_transactions_commit") && facts.targets.is_empty() {
            operation.callback = Some("after_commit".into());
        }
        if let (false, [callee]) = (operation.nested.is_empty(), &facts.targets[..]) {
            yields::note_surroundings(self.world, *callee, operation);
        }
    }

    /// `respond_to do |format|`, where each `format.html` is a branch. Runs of them stay together.
    fn formats(&mut self, block: &Block, line: u32, out: &mut Vec<Operation>) {
        let collector = block.params.first().map(|param| param.name);
        let is_format = |call: &&Call| matches!(call.receiver, Some(Node { kind: Kind::Var(var), .. }) if Some(var.name) == collector);
        if !block.body.statements().iter().all(|statement| statement.as_call().is_some_and(|call| is_format(&call))) {
            let mut operations = self.list(&block.body, Position::Statement);
            group_formats(&mut operations, collector, line);
            return out.extend(operations);
        }
        let mut branches = vec![];
        for call in block.body.statements().iter().filter_map(Node::as_call) {
            let own_code = self.facts.calls.get(&call.id).filter(|facts| facts.matters());
            let own_call = own_code.map(|facts| Operation {
                target: collector,
                ..self.operation(facts, Some(call.name), Some(call.line))
            });
            out.extend(own_call);
            let ops = call.block.as_ref().map(|block| self.list(&block.body, Position::Statement)).unwrap_or_default();
            let listed: Vec<_> = call.args.iter().filter_map(Node::literal_name).map(Name::as_str).collect();
            branches.push(Branch {
                when: if listed.is_empty() { call.name } else { listed.join(", ").into() },
                line: call.line,
                ops,
            });
        }
        out.extend(branching("respond_to", None, line, branches, vec![]));
    }
}

/// Where the formats stand inside an `if`, each list's calls on the collector become one conditional.
fn group_formats(operations: &mut Vec<Operation>, collector: Option<Name>, line: u32) {
    operations.iter_mut().flat_map(Operation::bodies_mut).for_each(|body| group_formats(body, collector, line));
    let formats = operations.extract_if(.., |operation| operation.target.is_some() && operation.target == collector);
    let branch = |format: Operation| Branch {
        when: format.method.unwrap_or_default(),
        line: format.line.unwrap_or(line),
        ops: format.nested,
    };
    let branches: Vec<_> = formats.map(branch).collect();
    let line = branches.first().map_or(line, |first| first.line);
    operations.extend(branching("respond_to", None, line, branches, vec![]));
}
