//! What the search for effects needs of each operation, worked out once however often its step is entered.

use std::ops::Range;

use super::{Timing, Trust};
use crate::document::{Document, Operation, OperationType, StepIndex};

/// An operation that has an effect or leads somewhere. Those under it follow it in `Digest::items`.
pub(super) struct Item<'a> {
    pub operation: &'a Operation,
    pub certain: bool,
    /// It has an effect or may hide one.
    pub is_noted: bool,
    pub responds: bool,
    pub enqueues: bool,
    /// Set where it is a callback that runs after the transaction has ended.
    pub timing: Option<Timing>,
    /// In `Digest::targets`.
    pub targets: Range<usize>,
    /// Where the items end that run inside its transaction, and where all those under it end.
    pub wrapped_end: usize,
    pub end: usize,
}

pub(super) struct Digest<'a, 'f> {
    pub items: Vec<Item<'a>>,
    /// Positions of steps.
    pub targets: Vec<usize>,
    index: StepIndex,
    trust: &'f Trust<'f>,
}

impl<'a, 'f> Digest<'a, 'f> {
    pub fn new(document: &Document, trust: &'f Trust) -> Self {
        Self { items: vec![], targets: vec![], index: StepIndex::new(document), trust }
    }

    /// Gives the items that stand for the operations.
    pub fn add(&mut self, operations: &'a [Operation]) -> Range<usize> {
        let start = self.items.len();
        for operation in operations {
            let Some(certain) = (self.trust)(operation) else { continue };
            let (own, first_target) = (self.items.len(), self.targets.len());
            // The entry step holds the filters, which a call of the action does not run again.
            self.targets.extend(self.index.targets(operation).filter(|&step| step != 0));
            self.items.push(Item {
                operation,
                certain,
                is_noted: operation.effect_kind().is_some() || operation.gap().is_some(),
                responds: operation.responds(),
                enqueues: operation.op_type == OperationType::Async,
                timing: timing_of(operation),
                targets: first_target..self.targets.len(),
                wrapped_end: own + 1,
                end: own + 1,
            });
            let nested = self.add(&operation.nested);
            if operation.has_branches() {
                operation.bodies().skip(1).for_each(|body| _ = self.add(body));
            }
            let end = self.items.len();
            let item = &mut self.items[own];
            (item.wrapped_end, item.end) = (if operation.wraps_in_transaction() { nested.end } else { own + 1 }, end);
            if !item.is_noted && !item.responds && item.targets.is_empty() && end == own + 1 {
                self.items.pop();
            }
        }
        start..self.items.len()
    }
}

fn timing_of(operation: &Operation) -> Option<Timing> {
    let after_rollback = || operation.runs_after_rollback().then_some(Timing::Inline);
    operation.runs_after_commit().then_some(Timing::AfterCommit).or_else(after_rollback)
}
