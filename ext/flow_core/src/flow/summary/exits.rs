//! Whether a path leaves, and whether an action can end without responding, which leaves the answer to Rails.

use rustc_hash::FxHashMap;

use crate::flow::body::{Branch, BranchForm, Call, Form, Op, OpKind, shown};
use crate::flow::graph::{Graph, NodeId};
use crate::syntax::Jump;

const DEEPEST_HELPER: u32 = 6;

/// Whether the list ends in a jump or a raise, so that nothing after it runs.
pub fn leaves(ops: &[Op]) -> bool {
    ops.last().is_some_and(|last| matches!(last.kind, OpKind::Exit(_) | OpKind::Raise(_)))
}

pub fn can_end_unanswered(graph: &Graph, action: NodeId) -> bool {
    Paths { graph, known: FxHashMap::default(), returned_open: false, in_response_helper: false }.of_method(action)
}

/// Whether every path through a controller's method responds, going by certain links alone.
pub fn always_halts(graph: &Graph, node: NodeId) -> bool {
    method_halts(graph, node, 0)
}

fn method_halts(graph: &Graph, node: NodeId, depth: u32) -> bool {
    let body = &graph[node].body;
    depth < DEEPEST_HELPER && graph.is_own(node) && !body.heading.generated && halts(graph, node, &body.ops, depth)
}

fn halts(graph: &Graph, node: NodeId, ops: &[Op], depth: u32) -> bool {
    for op in ops {
        let stops = match &op.kind {
            OpKind::Branch(branch) => {
                branch.form != BranchForm::Case && branch.paths().all(|path| halts(graph, node, path, depth))
            }
            OpKind::Call(call) if matches!(call.form, Form::Plain | Form::Response) => {
                match graph[node].edges[call.links.clone()] {
                    [Some(callee)] => call.may_respond() && method_halts(graph, callee, depth + 1),
                    [] => call.form == Form::Response && !call.inferred,
                    _ => false,
                }
            }
            _ => false,
        };
        if stops || op.is_shown && Op::any(std::slice::from_ref(op), |inner| matches!(inner.kind, OpKind::Exit(_))) {
            return stops;
        }
    }
    false
}

impl Branch {
    /// The lists of which exactly one runs.
    pub fn paths(&self) -> impl Iterator<Item = &[Op]> {
        let otherwise = (self.form != BranchForm::Formats).then_some(&self.otherwise[..]);
        self.arms.iter().map(|arm| &arm.ops[..]).chain(otherwise)
    }
}

/// A path is open while it has not responded, raised or returned.
struct Paths<'a> {
    graph: &'a Graph,
    known: FxHashMap<NodeId, bool>,
    returned_open: bool,
    /// Inside a helper such as `redirect_back_or`, whose block is there to respond.
    in_response_helper: bool,
}

impl Paths<'_> {
    fn of_method(&mut self, node: NodeId) -> bool {
        let outer = std::mem::take(&mut self.returned_open);
        let open = self.stays_open(node, &self.graph[node].body.ops);
        open | std::mem::replace(&mut self.returned_open, outer)
    }

    fn of_callee(&mut self, callee: Option<NodeId>) -> bool {
        let graph = self.graph;
        let Some(node) = callee.filter(|&node| graph.is_own(node) || !graph[node].body.statuses.is_empty()) else {
            return true;
        };
        if let Some(&open) = self.known.get(&node) {
            return open;
        }
        self.known.insert(node, false);
        let open = self.of_method(node);
        self.known.insert(node, open);
        open
    }

    fn stays_open(&mut self, node: NodeId, ops: &[Op]) -> bool {
        let earlier = std::iter::once(None).chain(shown(ops).map(Some));
        shown(ops).zip(earlier).all(|(op, earlier)| self.passes(node, op, earlier))
    }

    fn passes(&mut self, node: NodeId, op: &Op, earlier: Option<&Op>) -> bool {
        match &op.kind {
            OpKind::Raise(_) => false,
            OpKind::Exit(Jump::Return) => {
                self.returned_open = true;
                false
            }
            OpKind::Exit(_) | OpKind::HandOver => true,
            OpKind::Yield => !self.in_response_helper,
            OpKind::Transaction(ops) => self.stays_open(node, ops),
            OpKind::Repeat(repeat) => {
                self.stays_open(node, &repeat.ops);
                true
            }
            OpKind::Call(call) => self.passes_call(node, call),
            OpKind::Branch(branch) => {
                let follows_response =
                    earlier.is_some_and(|it| it.line == op.line && it.as_call().is_some_and(Call::may_respond));
                self.passes_branch(node, branch, follows_response)
            }
            OpKind::Guard(guard) => {
                let mut open = self.stays_open(node, &guard.ops) && self.stays_open(node, &guard.otherwise);
                for clause in &guard.clauses {
                    open |= self.stays_open(node, &clause.ops);
                }
                open && self.stays_open(node, &guard.ensure)
            }
        }
    }

    /// In `return unless authorize` and `if stale?(post)`, the path with nothing to do is the one that has responded.
    fn passes_branch(&mut self, node: NodeId, branch: &Branch, follows_response: bool) -> bool {
        let mut paths: Vec<&[Op]> = branch.paths().collect();
        if branch.test.as_ref().is_some_and(|test| follows_response || test.asks_if_responded) {
            let idle = (0..paths.len()).filter(|&at| shown(paths[at]).all(|op| matches!(op.kind, OpKind::Exit(_))));
            if let Some(responded) = idle.max_by_key(|&at| shown(paths[at]).count()) {
                paths.remove(responded);
            }
        }
        let mut open = false;
        for path in paths {
            open |= self.stays_open(node, path);
        }
        open
    }

    fn passes_call(&mut self, node: NodeId, call: &Call) -> bool {
        match call.form {
            Form::Enqueue => true,
            _ if !call.targets.is_empty() => {
                let outer = std::mem::replace(&mut self.in_response_helper, call.form == Form::Response);
                let mut open = false;
                for &callee in &self.graph[node].edges[call.links.clone()] {
                    open |= self.of_callee(callee);
                }
                self.in_response_helper = outer;
                open && self.stays_open(node, &call.block)
            }
            Form::Response => false,
            _ if !call.block_use.swallows.is_empty()
                && Op::any(&call.block, |op| matches!(op.kind, OpKind::Raise(_))) =>
            {
                self.stays_open(node, &call.block);
                true
            }
            _ => call.condition.is_some() || self.stays_open(node, &call.block),
        }
    }
}
