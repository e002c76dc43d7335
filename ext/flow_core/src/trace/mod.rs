//! Control, data and exception flow of one symbol.
//!
//! `graph` and `solver` look at one body and need only its syntax. What crosses methods is read from `index`, which
//! has an `outline` of every routine. `resolve` finds the target, and `report` picks the analyses that fit it.

mod calls;
mod control;
mod data;
mod exceptions;
mod graph;
mod index;
mod outline;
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

use rustc_hash::FxHashMap;

pub use index::Index;
pub use target::Target;

use crate::Result;
use crate::document::trace::{Mode, TraceReport};
use crate::infer::{Inference, World};
use crate::program::NamespaceId;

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
    /// For each controller asked about so far, the statuses of each of its `rescue_from` handlers.
    handler_statuses: RefCell<FxHashMap<NamespaceId, Vec<Vec<u16>>>>,
}

impl Tracer<'_> {
    fn most_rows(&self) -> usize {
        self.options.limit.max(USUAL_ROWS)
    }
}

pub fn trace(inference: &Inference, index: &Index, target: &Target, options: TraceOptions) -> Result<TraceReport> {
    let tracer = Tracer { inference, world: &inference.world, index, options, handler_statuses: RefCell::default() };
    tracer.report(tracer.resolve(target)?)
}
