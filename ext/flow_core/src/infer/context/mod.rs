//! What one entry point reaches, with each routine read for what its own caller gives it.
//!
//! An *instance* is a routine in a *context*: its `self`, its arguments, and what is switched off around it. The walker
//! is that of whole-app inference, and here it also skips the branches that the context rules out. What outlives a
//! request, such as a class variable, comes from the whole app's tables and decides nothing.

mod notes;
mod replay;
mod sharing;
mod shelf;
mod solver;
mod turns;
mod words;

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub(super) use notes::{Note, Subject};
pub(super) use replay::Query;
use replay::Walk;
pub(super) use shelf::{ContextId, Shelf, remembers_too_much};
pub(super) use solver::Solver;

use super::Inference;
use super::facts::{Facts, Routine};
use super::types::{Type, Types};
use crate::Name;

/// What one flow may cost when it is the only one asked for.
pub const MOST_WORK: usize = 5_000_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Context {
    pub routine: Routine,
    pub own: Type,
    pub params: Types,
    /// The records that were inserted before the call, of those that `self` may hold as new.
    pub inserted: Type,
    /// What `suppress` and `no_touching` have switched off.
    pub muted: Type,
    pub scene: Scene,
}

/// What decides which template a `render` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Scene {
    /// That of the `respond_to` arm around the call.
    pub format: Option<Name>,
    /// The mailer's action that led to the call, or the one that a controller has dispatched to.
    pub action: Option<Name>,
    /// A template led to it. What happens there comes too late to change what the action saves.
    pub is_in_view: bool,
}

/// What an instance hands back to its callers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Outputs {
    pub result: Type,
    /// The tuple of arguments for its block. Empty and exact if it never runs that.
    pub yields: Type,
    pub block_self: Type,
    pub statuses: Type,
    pub inserted: Type,
    /// It may throw, which in a callback halts the chain.
    pub throws: bool,
    /// A stub's method does something that a flow shows. One that does not gets no step.
    pub shows: bool,
}

/// How the entry point is called.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// With one of these verbs and a path that fits one of these patterns. An empty list allows any.
    ///
    /// With `alone`, only the GraphQL field of that name runs, or none if it names none.
    Request { action: Name, alone: Option<Name>, verbs: &'a [Name], paths: &'a [Name] },
    /// From a queue, with records that were just loaded.
    Queue,
    /// By a caller that is not known, which may have changed any record that it passes.
    Anywhere,
}

pub struct Instance {
    pub routine: Routine,
    /// The position of each instance that its calls run. `Target::callee` counts in this list.
    pub callees: Vec<u32>,
    walk: Option<Rc<Walk>>,
    context: Rc<Context>,
    result: Type,
}

impl Instance {
    /// None past the limit on instances or on work.
    pub fn facts(&self) -> Option<&Facts> {
        Some(&self.walk.as_ref()?.facts)
    }

    /// Its context and its result.
    pub(super) fn signature(&self) -> (&Context, Type) {
        (&self.context, self.result)
    }

    /// What `make` gives for its facts. That is worked out once for all the flows in which it has these facts.
    pub fn derived<T: Any + Send + Sync>(&self, make: impl FnOnce(&Facts) -> T) -> Option<Arc<T>> {
        let walk = self.walk.as_ref()?;
        Arc::clone(walk.derived.get_or_init(|| Arc::new(make(&walk.facts)))).downcast().ok()
    }
}

type Derived = OnceCell<Arc<dyn Any + Send + Sync>>;

pub struct Solution {
    /// The first is that of the entry point.
    pub instances: Vec<Instance>,
    /// The limit on work was reached, so a branch may be left out that a later round would have taken.
    pub is_cut: bool,
    pub work: usize,
    notes: notes::Notes,
    starts_changed: bool,
}

impl Inference {
    /// `most_work` counts walks, and calls tried on one class each.
    pub fn specialise(&self, entry: Routine, start: Start, most_work: usize) -> Solution {
        self.start_question();
        Solver::new(self, start, most_work).solve(entry)
    }
}
