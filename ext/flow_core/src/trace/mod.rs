//! Control, data and exception flow of one symbol.
//!
//! `graph` and `solver` look at one body and need only its syntax. What crosses methods is read from `index`, which
//! has the flow's body of every routine. `resolve` finds the target, and `report` picks the analyses that fit it.

mod budget;
mod calls;
mod control;
mod data;
mod exceptions;
mod graph;
mod index;
mod report;
mod resolve;
mod slice;
mod solver;
mod source;
mod summary;
mod target;
mod vocabulary;
mod writes;

use std::cell::RefCell;

pub use index::Index;
use rustc_hash::FxHashMap;
pub use target::Target;

use crate::Result;
use crate::document::Diagnostic;
use crate::document::trace::{Mode, TraceReport};
use crate::infer::{Facts, Inference, World};
use crate::program::NamespaceId;
use crate::rails::Rescuer;
use crate::workers::Interrupt;

/// How many callers, callees and methods around write sites are shown, unless more are asked for.
pub const DEFAULT_LIMIT: usize = 10;

/// The other tables show this many rows, or the limit where that is higher.
const USUAL_ROWS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct TraceOptions {
    pub mode: Mode,
    pub limit: usize,
}

impl From<Mode> for TraceOptions {
    fn from(mode: Mode) -> Self {
        Self { mode, limit: DEFAULT_LIMIT }
    }
}

/// The state of one trace.
struct Tracer<'a> {
    inference: &'a Inference,
    world: &'a World,
    index: &'a Index,
    options: TraceOptions,
    interrupt: &'a Interrupt,
    /// A diagnostic for each search that was cut short.
    limits: RefCell<Vec<Diagnostic>>,
    /// For each controller or job asked about so far, its handlers in the order that Rails tries them.
    rescuers: RefCell<FxHashMap<NamespaceId, Vec<Rescuer>>>,
    /// For each controller asked about so far, the statuses of each of its `rescue_from` handlers.
    handler_statuses: RefCell<FxHashMap<NamespaceId, Vec<Vec<u16>>>>,
}

impl<'a> Tracer<'a> {
    fn most_rows(&self) -> usize {
        self.options.limit.max(USUAL_ROWS)
    }

    fn facts(&self, unit: index::UnitId) -> &'a Facts {
        self.index.units[unit].facts(self.inference)
    }

    fn note_limit(&self, message: String) {
        let (mut limits, diagnostic) = (self.limits.borrow_mut(), Diagnostic::new("limit", message));
        if !limits.contains(&diagnostic) {
            limits.push(diagnostic);
        }
    }
}

/// The report's diagnostics are those of its own searches.
pub fn trace(
    inference: &Inference,
    index: &Index,
    target: &Target,
    options: TraceOptions,
    interrupt: &Interrupt,
) -> Result<TraceReport> {
    let (world, (limits, rescuers, handler_statuses)) = (&inference.world, Default::default());
    let tracer = Tracer { inference, world, index, options, interrupt, limits, rescuers, handler_statuses };
    let report = tracer.report(tracer.resolve(target)?);
    // A search that was stopped has found too little, which is no reason for a refusal.
    interrupt.check()?;
    report
}
