//! The order in which the instances of a flow are walked again.
//!
//! It goes in sweeps from the latest instance to the first, which puts callees before their callers. An instance then
//! takes in all that has grown below it in one walk, and not in one for each change.

use std::collections::BinaryHeap;

use crate::infer::tables::Number;

#[derive(Default)]
pub(super) struct Turns {
    this_sweep: BinaryHeap<Number>,
    next_sweep: BinaryHeap<Number>,
    reached: Number,
}

impl Turns {
    pub fn add(&mut self, number: Number) {
        let sweep = if number < self.reached { &mut self.this_sweep } else { &mut self.next_sweep };
        sweep.push(number);
    }

    pub fn take(&mut self) -> Option<Number> {
        if self.this_sweep.is_empty() {
            std::mem::swap(&mut self.this_sweep, &mut self.next_sweep);
        }
        self.reached = self.this_sweep.pop()?;
        Some(self.reached)
    }
}
