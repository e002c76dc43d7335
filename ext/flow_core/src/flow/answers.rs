//! Whether an action can end without responding, which leaves the answer to Rails.

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::Name;
use crate::document::{Operation, OperationType};

const DEEPEST_HELPER: u32 = 6;

pub(super) fn can_end_unanswered(graph: &Graph, operations: &[Operation]) -> bool {
    Paths { graph, steps: FxHashMap::default(), returned_open: false, in_response_helper: false }.of_method(operations)
}

/// Whether every path through a step responds, going by certain links alone.
pub(super) fn always_halts(graph: &Graph, step: Name, depth: u32) -> bool {
    let node =
        graph.nodes.get(&step).filter(|node| depth < DEEPEST_HELPER && graph.is_own(node) && !node.body.step.generated);
    node.is_some_and(|node| halts(graph, &node.body.step.operations, depth))
}

fn halts(graph: &Graph, operations: &[Operation], depth: u32) -> bool {
    for operation in operations {
        let all_halt = |bodies: &[&Vec<Operation>]| bodies.iter().all(|body| halts(graph, body, depth));
        let stops = match operation.op_type {
            OperationType::Conditional if operation.branches.is_empty() => {
                all_halt(&[&operation.then_ops, &operation.else_ops])
            }
            OperationType::Conditional if operation.kind == Some("respond_to".into()) => {
                all_halt(&operation.branches.iter().map(|branch| &branch.ops).collect::<Vec<_>>())
            }
            OperationType::Call | OperationType::Response if let Some(step) = operation.step => {
                may_respond(operation) && always_halts(graph, step, depth + 1)
            }
            OperationType::Response => operation.candidates.is_empty() && !operation.inferred,
            _ => false,
        };
        let mut may_leave = false;
        Operation::walk(std::slice::from_ref(operation), &mut |inner| {
            may_leave |= inner.op_type == OperationType::Return
        });
        if stops || may_leave {
            return stops;
        }
    }
    false
}

/// A path is open while it has not responded, raised or returned.
struct Paths<'a> {
    graph: &'a Graph<'a>,
    steps: FxHashMap<Name, bool>,
    returned_open: bool,
    /// Inside a helper such as `redirect_back_or`, whose block is there to respond.
    in_response_helper: bool,
}

fn may_respond(operation: &Operation) -> bool {
    operation.op_type == OperationType::Response || !operation.status_codes.is_empty()
}

impl Paths<'_> {
    fn of_method(&mut self, operations: &[Operation]) -> bool {
        let outer = std::mem::take(&mut self.returned_open);
        let open = self.stays_open(operations);
        open | std::mem::replace(&mut self.returned_open, outer)
    }

    fn of_step(&mut self, id: Name) -> bool {
        let Some(node) =
            self.graph.nodes.get(&id).filter(|node| self.graph.is_own(node) || !node.body.statuses.is_empty())
        else {
            return true;
        };
        if let Some(&open) = self.steps.get(&id) {
            return open;
        }
        self.steps.insert(id, false);
        let open = self.of_method(&node.body.step.operations);
        self.steps.insert(id, open);
        open
    }

    fn stays_open(&mut self, operations: &[Operation]) -> bool {
        let earlier = std::iter::once(None).chain(operations.iter().map(Some));
        operations.iter().zip(earlier).all(|(operation, earlier)| self.passes(operation, earlier))
    }

    fn passes(&mut self, operation: &Operation, earlier: Option<&Operation>) -> bool {
        match operation.op_type {
            OperationType::Raise => false,
            OperationType::Return if operation.kind.is_some() => true,
            OperationType::Return => {
                self.returned_open = true;
                false
            }
            OperationType::Conditional if operation.kind == Some("respond_to".into()) => {
                operation.branches.iter().fold(false, |open, branch| self.stays_open(&branch.ops) | open)
            }
            OperationType::Conditional => {
                // In `return unless authorize` and `if stale?(post)`, the branch with nothing to do is the one that has responded.
                let tests_a_response = earlier.is_some_and(|call| may_respond(call) && call.line == operation.line)
                    || operation.condition.is_some_and(|text| text.contains("performed?"));
                let is_idle =
                    |body: &[Operation]| body.iter().all(|operation| operation.op_type == OperationType::Return);
                let mut bodies = vec![&operation.else_ops];
                bodies.extend(
                    operation
                        .branches
                        .iter()
                        .map(|branch| &branch.ops)
                        .chain(operation.branches.is_empty().then_some(&operation.then_ops)),
                );
                if let Some(idle) = bodies
                    .iter()
                    .filter(|body| tests_a_response && is_idle(body))
                    .max_by_key(|body| body.len())
                    .copied()
                {
                    bodies.retain(|body| !std::ptr::eq(*body, idle));
                }
                bodies.into_iter().fold(false, |open, body| self.stays_open(body) | open)
            }
            OperationType::Rescue => {
                let finishes = self.stays_open(&operation.nested) && self.stays_open(&operation.else_ops);
                operation.handlers.iter().fold(finishes, |open, handler| self.stays_open(&handler.ops) | open)
                    && self.stays_open(&operation.ensure_ops)
            }
            OperationType::Loop => self.stays_open(&operation.nested) | true,
            OperationType::Yield => !self.in_response_helper,
            OperationType::Async | OperationType::Cycle => true,
            _ if operation.links().next().is_some() => {
                let outer =
                    std::mem::replace(&mut self.in_response_helper, operation.op_type == OperationType::Response);
                let open = operation.links().fold(false, |open, id| self.of_step(id) | open);
                self.in_response_helper = outer;
                open && self.stays_open(&operation.nested)
            }
            OperationType::Response => false,
            _ => operation.condition.is_some() || self.stays_open(&operation.nested),
        }
    }
}
