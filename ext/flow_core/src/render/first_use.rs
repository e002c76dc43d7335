//! Finds the writes by which a widely used reader makes a record that it did not find:
//!
//! ```ruby
//! def self.guest = find_by(guest: true) || create!(guest: true)
//! ```
//!
//! Nearly every call in an app can lead to one of these. Followed like any other effect, they would leave nothing
//! to prune, so an outline names them once and apart.

use rustc_hash::FxHashSet;

use crate::document::{Document, Effect, Operation, OperationType, StepIndex};

/// A reader is widely used when it and its callers are called from this many more places than a single chain has.
const WIDE_USE: usize = 3;

/// The operations, by address, and the steps that hold them.
#[derive(Default)]
pub struct FirstUse {
    operations: FxHashSet<*const Operation>,
    pub steps: Vec<usize>,
}

impl FirstUse {
    pub fn find(document: &Document, index: &StepIndex) -> Self {
        let mut callers = vec![Vec::new(); document.steps.len()];
        for (position, step) in document.steps.iter().enumerate() {
            Operation::walk(&step.operations, &mut |call| {
                // A callback is not widely used because its model is.
                index.targets(call).filter(|_| call.callback.is_none()).for_each(|step| callers[step].push(position))
            });
        }
        let finder = Finder { document, index };
        let mut found = Self::default();
        for (position, step) in document.steps.iter().enumerate().skip(1).filter(|(_, step)| !step.generated) {
            let writes = finder.creations_if_absent(&step.operations);
            if !writes.is_empty() && is_widely_used(position, &callers) {
                found.operations.extend(writes.into_iter().map(std::ptr::from_ref));
                found.steps.push(position);
            }
        }
        found
    }

    pub fn contains(&self, operation: &Operation) -> bool {
        self.operations.contains(&std::ptr::from_ref(operation))
    }
}

struct Finder<'a> {
    document: &'a Document,
    index: &'a StepIndex,
}

impl Finder<'_> {
    fn creations_if_absent<'o>(&self, operations: &'o [Operation]) -> Vec<&'o Operation> {
        let mut found = Vec::new();
        for operation in operations {
            let finds_first = operation.method.is_some_and(|name| name.contains("_or_create"));
            if finds_first && self.creates(operation) {
                found.push(operation);
            }
            // `create_guest` may be a method of its own.
            let creates_inside =
                |step: usize| self.document.steps[step].operations.iter().any(|inner| self.creates(inner));
            let is_maker = |call: &Operation| call.method.is_some_and(|name| name.starts_with("create"));
            let creates = |call: &&Operation| {
                self.creates(call) || is_maker(call) && self.index.targets(call).any(creates_inside)
            };
            found.extend(branch_if_absent(operation).iter().filter(creates));
        }
        found
    }

    fn creates(&self, operation: &Operation) -> bool {
        let is_create = |step: usize| self.document.steps[step].method.is_some_and(|event| event.starts_with("create"));
        operation.effect == Some(Effect::Write)
            && (operation.writes.iter().any(|write| write.starts_with("insert "))
                || self.index.targets(operation).any(is_create))
    }
}

fn is_widely_used(step: usize, callers: &[Vec<usize>]) -> bool {
    let (mut seen, mut pending, mut extra) = (FxHashSet::from_iter([step]), vec![step], 0);
    while extra < WIDE_USE
        && let Some(step) = pending.pop()
    {
        extra += callers[step].len().saturating_sub(1);
        pending.extend(callers[step].iter().filter(|&&caller| seen.insert(caller)));
    }
    extra >= WIDE_USE
}

/// The body of `unless found`, `if found.nil?` or the right side of `found || ...`.
fn branch_if_absent(operation: &Operation) -> &[Operation] {
    let Some(condition) = operation.condition.filter(|_| operation.op_type == OperationType::Conditional) else {
        return &[];
    };
    let tests_absence = [".nil?", ".blank?"].iter().any(|test| condition.ends_with(test));
    let is_unless = operation.kind.is_some_and(|kind| kind == "unless");
    if is_unless && !condition.ends_with('?') || !is_unless && tests_absence { &operation.then_ops } else { &[] }
}
