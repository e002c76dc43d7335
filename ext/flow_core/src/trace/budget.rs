//! How much work one search may do.

use super::Tracer;

/// It counts steps and not time, so that a question always has the same answer.
pub(super) struct Budget<'a> {
    tracer: &'a Tracer<'a>,
    steps: usize,
    /// None once it has run out.
    left: Option<usize>,
    /// The search, as the diagnostic names it.
    search: &'static str,
}

impl<'a> Budget<'a> {
    pub(super) fn new(tracer: &'a Tracer<'a>, steps: usize, search: &'static str) -> Self {
        Self { tracer, steps, left: Some(steps), search }
    }

    /// None when the search must stop, because the steps are used up or the trace is interrupted.
    pub(super) fn spend(&mut self, steps: usize) -> Option<()> {
        self.left = self.left?.checked_sub(steps);
        if self.left.is_none() {
            let Self { search, steps, .. } = self;
            self.tracer.note_limit(format!("{search} stopped after {steps} steps, so rows are missing"));
            return None;
        }
        self.tracer.interrupt.check().ok()
    }
}
