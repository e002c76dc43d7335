//! The operations of one body, as a document has them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::OnceLock;

use indexmap::IndexSet;
use parking_lot::Mutex;

use crate::Name;
use crate::document::{self, FilterKind, Handler, Operation, OperationType, Operations};
use crate::flow::body::{Body, Branch, BranchForm, Call, Form, Op, OpKind, shown};
use crate::flow::graph::{Graph, NodeId};
use crate::flow::summary::blocks;
use crate::infer::{BlockUse, Effect};
use crate::rails::Cause;
use crate::syntax::Jump;

/// All that a body's operations take from the graph around it.
#[derive(Debug, Default, PartialEq)]
struct Surroundings {
    /// For each link.
    ids: Vec<Name>,
    /// For each call whose block the app's own methods run, by its first link.
    blocks: Vec<(usize, BlockUse)>,
}

/// The operations that were last made of a body. Most flows that share the body need the same.
#[derive(Debug, Default)]
pub(in crate::flow) struct Exports {
    last: Mutex<Option<(Surroundings, Operations)>>,
    fingerprint: OnceLock<u64>,
}

/// `id_of` names the step of a node.
pub(super) fn of(graph: &Graph, node: NodeId, id_of: &impl Fn(NodeId) -> Name) -> Operations {
    let body = &graph[node].body;
    let ids = body.links.iter().zip(&graph[node].edges).map(|(link, edge)| edge.map_or(link.id, id_of));
    let runners = body.scopes.iter().map(|scope| scope.runners.clone()).filter(|runners| !runners.is_empty());
    let blocks = runners.map(|runners| (runners.start, blocks::around_block(graph, node, runners)));
    let surroundings = Surroundings { ids: ids.collect(), blocks: blocks.collect() };
    // The entry step of a request holds the operations of its action.
    if let Some((_, action)) = graph[node].links().find(|(link, _)| link.cause == Some(Cause::Action)) {
        return Writer { body, surroundings: &surroundings, action: &of(graph, action, id_of) }.list(&body.ops).into();
    }
    // A child that is forked while another thread holds the lock would wait for ever.
    let mut last = body.exports.last.try_lock();
    if let Some(Some((known, operations))) = last.as_deref()
        && *known == surroundings
    {
        return operations.clone();
    }
    let operations = Operations::from(Writer { body, surroundings: &surroundings, action: &[] }.list(&body.ops));
    if let Some(last) = &mut last {
        **last = Some((surroundings, operations.clone()));
    }
    operations
}

/// The same for two bodies that a document shows alike, whichever instances their calls lead to.
pub(super) fn fingerprint(body: &Body) -> u64 {
    let hash = || BuildHasherDefault::<DefaultHasher>::default().hash_one(serde_json::to_vec(&unlinked(body)).ok());
    *body.exports.fingerprint.get_or_init(hash)
}

pub(super) fn unlinked(body: &Body) -> Vec<Operation> {
    let surroundings = Surroundings { ids: body.links.iter().map(|link| link.id).collect(), blocks: vec![] };
    Writer { body, surroundings: &surroundings, action: &[] }.list(&body.ops)
}

struct Writer<'a> {
    body: &'a Body,
    surroundings: &'a Surroundings,
    action: &'a [Operation],
}

impl Writer<'_> {
    fn list(&self, ops: &[Op]) -> Vec<Operation> {
        let mut operations = Vec::with_capacity(shown(ops).count());
        for op in shown(ops) {
            match op.as_call() {
                Some(call) if call.cause == Some(Cause::Action) => operations.extend_from_slice(self.action),
                // What an around callback wraps follows it.
                Some(call) if call.form == Form::Around => {
                    operations.push(self.operation(op));
                    operations.extend(self.list(&call.block));
                }
                _ => operations.push(self.operation(op)),
            }
        }
        operations
    }

    fn operation(&self, op: &Op) -> Operation {
        let of_type = |op_type| Operation { op_type, line: op.line, ..Operation::default() };
        match &op.kind {
            OpKind::Call(call) => Operation { line: op.line, ..self.call(call) },
            OpKind::Branch(branch) => Operation { line: op.line, ..self.branch(branch) },
            OpKind::Raise(raise) => match raise.classes[..] {
                [only] => Operation { exception: Some(only), ..of_type(OperationType::Raise) },
                _ => Operation { raises: raise.classes.to_vec(), ..of_type(OperationType::Raise) },
            },
            OpKind::Repeat(repeat) => Operation {
                kind: Some(repeat.keyword),
                condition: Some(repeat.head),
                nested: self.list(&repeat.ops),
                ..of_type(OperationType::Loop)
            },
            OpKind::Guard(guard) => {
                let handlers = guard.clauses.iter().map(|clause| Handler {
                    exceptions: clause.classes.clone(),
                    line: clause.line,
                    ops: self.list(&clause.ops),
                });
                Operation {
                    nested: self.list(&guard.ops),
                    handlers: handlers.collect(),
                    else_ops: self.list(&guard.otherwise),
                    ensure_ops: self.list(&guard.ensure),
                    ..of_type(OperationType::Rescue)
                }
            }
            OpKind::Transaction(ops) => Operation {
                receiver: Some(self.body.heading.unit),
                nested: self.list(ops),
                ..of_type(OperationType::Transaction)
            },
            OpKind::Yield | OpKind::HandOver => of_type(OperationType::Yield),
            OpKind::Exit(jump) => {
                let keyword = match jump {
                    Jump::Return => None,
                    Jump::Next => Some("next"),
                    Jump::Break => Some("break"),
                    Jump::Redo => Some("redo"),
                    Jump::Retry => Some("retry"),
                };
                Operation { kind: keyword.map(Name::new), ..of_type(OperationType::Return) }
            }
        }
    }

    fn branch(&self, branch: &Branch) -> Operation {
        let keyword = match branch.form {
            BranchForm::If => "if",
            BranchForm::Unless => "unless",
            BranchForm::Case => "case",
            BranchForm::Formats => "respond_to",
        };
        let mut operation = Operation {
            op_type: OperationType::Conditional,
            kind: Some(keyword.into()),
            condition: branch.test.as_ref().map(|test| test.text),
            else_ops: self.list(&branch.otherwise),
            ..Operation::default()
        };
        for arm in &branch.arms {
            let ops = self.list(&arm.ops);
            match branch.form {
                BranchForm::If | BranchForm::Unless => operation.then_ops = ops,
                _ => operation.branches.push(document::Branch { when: arm.when, line: arm.line, ops }),
            }
        }
        operation
    }

    fn call(&self, call: &Call) -> Operation {
        let mut operation = Operation {
            file_path: call.file.filter(|&path| Some(path) != self.body.heading.file_path),
            target: call.receiver,
            method: call.method,
            label: call.label,
            service: call.service,
            args_hint: call.arguments.clone(),
            inferred: call.inferred,
            resolved: call.unfollowed.map(|_| false),
            reason: call.unfollowed,
            raises: call.raises.to_vec(),
            reads: call.reads.to_vec(),
            rescues: call.rescues.iter().chain(&call.block_use.swallows).copied().collect(),
            status_codes: call.statuses.codes.to_vec(),
            callback: call.cause.filter(|cause| !cause.is_centre() && call.filter.is_none()).map(Cause::word),
            condition: call.condition,
            exception: call.handles,
            nested: if call.form == Form::Around { vec![] } else { self.list(&call.block) },
            ..Operation::default()
        };
        match &self.surroundings.ids[call.links.clone()] {
            [only] => operation.step = Some(*only),
            several => operation.candidates = several.iter().copied().collect::<IndexSet<_>>().into_iter().collect(),
        }
        if let [only] = operation.candidates[..] {
            (operation.step, operation.candidates) = (Some(only), vec![]);
        }
        let templates = call
            .links
            .clone()
            .filter(|&link| self.body.links[link].is_template)
            .map(|link| self.surroundings.ids[link]);
        operation.renders = templates.collect::<IndexSet<_>>().into_iter().collect();
        if let Some(filter) = &call.filter {
            (operation.filter, operation.inherited) = (Some(filter.kind), filter.inherited);
            if filter.kind != FilterKind::After {
                (operation.halts, operation.status_codes) = (filter.halts.clone(), vec![]);
            }
        } else if call.handles.is_none() {
            give_type(call, &mut operation);
        }
        let around = self.surroundings.blocks.iter().find(|(first, _)| call.links.contains(first));
        if let Some((_, around)) = around
            && (!operation.nested.is_empty() || call.filter.is_some())
        {
            operation.yields_in_transaction = around.in_transaction;
            operation.rescues.extend(&around.swallows);
        }
        give_effects(&call.effects, &mut operation);
        operation
    }
}

fn give_type(call: &Call, operation: &mut Operation) {
    match call.form {
        Form::Plain | Form::Around => {}
        Form::Enqueue => operation.op_type = OperationType::Async,
        Form::Dispatch => operation.op_type = OperationType::DynamicDispatch,
        Form::Transaction => {
            (operation.op_type, operation.receiver) = (OperationType::Transaction, operation.target.take())
        }
        Form::Response => {
            (operation.op_type, operation.render_method) = (OperationType::Response, operation.method.take());
            if let ([code], false) = (&call.statuses.codes[..], call.statuses.unknown) {
                (operation.status_code, operation.status_codes) = (Some(*code), vec![]);
                let constant = |symbol| format!("Rack::Utils::SYMBOL_TO_STATUS_CODE[:{symbol}]").into();
                operation.resolved_from = call.statuses.symbol.map(constant);
            }
        }
    }
}

/// An operation names one kind of effect. That is the first, unless a later one writes.
fn give_effects(effects: &[Effect], operation: &mut Operation) {
    for &effect in effects {
        operation.detail = operation.detail.or(effect.detail());
        let kind = match effect {
            Effect::Enqueue(enqueue) => {
                if !operation.enqueues.contains(&enqueue.job) {
                    operation.enqueues.push(enqueue.job);
                }
                operation.waits_for_commit |= enqueue.waits;
                continue;
            }
            Effect::Sql(sql) => {
                operation.writes.push(sql.name());
                operation.effect = None;
                document::Effect::Write
            }
            Effect::Write => document::Effect::Write,
            Effect::Lock => document::Effect::Lock,
            Effect::Io(_) => document::Effect::Io,
            Effect::Mail(_) => document::Effect::Mail,
            Effect::Broadcast => document::Effect::Broadcast,
            Effect::Cache => document::Effect::Cache,
            Effect::Notify(_) => document::Effect::Notify,
        };
        operation.effect.get_or_insert(kind);
    }
}
