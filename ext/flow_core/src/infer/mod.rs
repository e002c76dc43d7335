//! The possible classes of each expression, the targets of each call, and how sure that is.
//!
//! One walker reads a routine's body against slots for parameters, results and variables. It runs over the whole
//! app until no slot grows, then again with names standing in for what is still unknown. On top of that, `context`
//! walks what one entry point reaches once more, each routine with what its own caller gives it.

mod calls;
mod context;
mod edits;
mod effect;
mod facts;
mod fields;
mod hints;
mod journal;
mod memo;
mod narrowing;
mod plan;
mod printer;
mod seeds;
mod sharing;
mod solver;
mod store;
mod stubs;
mod tables;
mod types;
mod values;
mod walker;
mod worklist;
mod world;

use std::sync::Arc;

pub use context::{Instance, MOST_WORK, Solution, Start};
use edits::Edits;
pub use effect::{BlockUse, Effect, Enqueue, Runs};
pub use facts::{
    CallFacts, CallKind, Code, Decision, Facts, Implicit, Meaning, RepeatedRead, Routine, Statuses, Target,
};
pub use hints::unmatched_hints;
use journal::{Journal, Recorder};
use memo::Joins;
pub use plan::{HandlerFacts, HookFacts, PlanFacts, StageFacts};
use store::Store;
use tables::Tables;
use types::Pool;
pub use types::{Receiver, Spot};
use walker::Walker;
pub use world::World;

use crate::Result;
use crate::program::Evaluator;
use crate::rails::Rails;
use crate::syntax::Node;
use crate::workers::Interrupt;

/// Of the types that a thread has made for earlier questions.
const MOST_BYTES_KEPT: usize = 64 << 20;

#[derive(Debug)]
pub struct Inference {
    pub world: World,
    tables: Tables,
    pool: Arc<Pool>,
    journal: Option<Journal>,
    /// The limit on work was reached, so a value may have classes that were not found.
    pub is_cut: bool,
}

/// Whether inference keeps what makes the next one, after an edit, quicker.
#[derive(Clone, Copy)]
pub enum Editing<'a> {
    NotExpected,
    Expected,
    /// And this one follows another, of an app that differed in the text of its Ruby files at most.
    After(&'a Inference),
}

impl<'a> Editing<'a> {
    fn reusable_for(self, world: &World) -> Option<(&'a Inference, &'a Journal, Edits)> {
        let Self::After(earlier) = self else { return None };
        Some((earlier, earlier.journal.as_ref()?, Edits::between(&earlier.world.program, &world.program)?))
    }
}

impl Inference {
    pub fn solve(world: World, editing: Editing, interrupt: &Interrupt) -> Result<Self> {
        let earlier = editing.reusable_for(&world);
        let (pool, joins) =
            earlier.as_ref().map(|(it, journal, _)| ((*it.pool).clone(), journal.joins.clone())).unwrap_or_default();
        Pool::start(Arc::default(), pool);
        memo::restart(joins);
        let mut store = Store::new(&world, None);
        if !matches!(editing, Editing::NotExpected) {
            store.recorder =
                Some(Recorder::after(earlier.as_ref().map(|(_, journal, edits)| (*journal, edits))).into());
        }
        let is_cut = !store.solve(&seeds::seeds(&world), interrupt)?;
        let tables = store.growing.take().unwrap_or_default().settled();
        let journal = store.recorder.take().map(|recorder| recorder.finish(memo::restart(Joins::default())));
        drop(store);
        Ok(Self { world, tables, pool: Pool::finish().into(), journal, is_cut })
    }

    /// Of an app with no files.
    pub fn empty() -> Self {
        let evaluator = Evaluator::new(vec![], Rails::default(), Interrupt::default());
        Self::unsolved(World::new(evaluator.program, evaluator.macros, &Default::default()))
    }

    /// With nothing inferred.
    pub fn unsolved(world: World) -> Self {
        Self { world, tables: Tables::default(), pool: Arc::default(), journal: None, is_cut: false }
    }

    pub fn facts(&self, routine: Routine) -> Facts {
        Walker::facts_of(&mut self.store(), routine)
    }

    pub fn facts_with_subjects(&self, routine: Routine) -> Facts {
        Walker::facts_with_subjects(&mut self.store(), routine)
    }

    /// For code that belongs to no method of the app.
    pub fn facts_in(&self, node: &Node) -> Facts {
        Walker::facts_in(&mut self.store(), node)
    }

    /// Every routine that inference reached, in a fixed order.
    pub fn routines(&self) -> impl Iterator<Item = Routine> {
        self.tables.routines()
    }

    /// How often a routine's code was read. None unless edits were expected.
    pub fn fresh_walks(&self) -> Option<usize> {
        self.journal.as_ref().map(|journal| journal.fresh_walks)
    }

    pub fn heap_bytes(&self) -> usize {
        self.tables.heap_bytes() + self.pool.bytes
    }

    fn store(&self) -> Store<'_> {
        self.start_question();
        Store::new(&self.world, Some(&self.tables))
    }

    /// A thread keeps its types and its walks from one question to the next, since it will need most again.
    fn start_question(&self) {
        if !Pool::is_started(&self.pool) || Pool::added_bytes() > MOST_BYTES_KEPT || context::remembers_too_much() {
            Pool::start(Arc::clone(&self.pool), Pool::default());
            memo::restart(Joins::default());
        }
    }
}
