//! Finds the steps that an operation runs, in any document: ids may be missing, repeated or dangling.

use rustc_hash::FxHashMap;

use super::{Document, Operation, OperationType};
use crate::Name;

/// Positions in `Document::steps`.
pub struct StepIndex {
    by_id: FxHashMap<Name, usize>,
    /// A step without an id is linked to by its unit's name, as a call's `target`.
    by_unit: FxHashMap<Name, usize>,
}

impl StepIndex {
    pub fn new(document: &Document) -> Self {
        let (mut by_id, mut by_unit) = (FxHashMap::default(), FxHashMap::default());
        by_id.reserve(document.steps.len());
        for (position, step) in document.steps.iter().enumerate() {
            match step.id {
                Some(id) => by_id.entry(id).or_insert(position),
                None => by_unit.entry(step.unit).or_insert(position),
            };
        }
        Self { by_id, by_unit }
    }

    /// The steps of the document that `operation` can run, the likeliest first.
    pub fn targets(&self, operation: &Operation) -> impl Iterator<Item = usize> {
        let unlinked = operation.step.is_none() && operation.candidates.is_empty() && operation.resolved != Some(false);
        let named = operation.target.filter(|_| unlinked).and_then(|unit| self.by_unit.get(&unit));
        let again = operation.target.filter(|_| unlinked && operation.op_type == OperationType::Cycle);
        let first = operation.step.or(again).and_then(|id| self.by_id.get(&id));
        first.into_iter().chain(operation.candidates.iter().filter_map(|id| self.by_id.get(id))).chain(named).copied()
    }
}
