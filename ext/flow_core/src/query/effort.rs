//! How much a question about a whole app spends on each flow.
//!
//! A few flows of a monolith cost more than all the others together. Those are read without context, and say so.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::prelude::*;

use crate::Result;
use crate::flow::{Flow, Flows, Links, Reading as Key};
use crate::infer::Routine;
use crate::workers::Interrupt;

/// In the solver's units of work, so that no answer depends on timing.
#[derive(Clone, Copy)]
pub struct Effort {
    each: usize,
    /// The flows that need more share this equally.
    spare: usize,
    links: Links,
}

pub struct Reading<T> {
    pub answer: T,
    pub without_context: bool,
}

impl Effort {
    /// For a question that goes by certain links alone, and so gains less from context.
    pub const PROOF: Self = Self { links: Links::Certain, ..Self::QUICK };
    pub const QUICK: Self = Self { each: 10_000, spare: 1_000_000, links: Links::All };
    pub const THOROUGH: Self = Self { each: 40_000, spare: 3_000_000, links: Links::All };

    /// An answer for each entry, or None where asking panicked. Unless the app keeps its flows, each is dropped once it is asked.
    pub fn ask_each<T: Send>(
        self,
        flows: &Flows,
        entries: &[Routine],
        are_queued: bool,
        interrupt: &Interrupt,
        ask: impl Fn(&Flow) -> T + Sync,
    ) -> Result<Vec<Option<Reading<T>>>> {
        let within = |entry, most_work| {
            let flow = kept(flows, Key::Within { entry, is_queued: are_queued, most_work }, || {
                flows.flow_within(entry, are_queued, most_work)
            })?;
            Some(Reading { answer: ask(&flow), without_context: false })
        };
        let first = |&entry| interrupt.check().map(|()| unless_panic(|| within(entry, self.each)));
        let tried: Vec<_> = entries.par_iter().map(first).collect::<Result<_>>()?;

        let too_large = tried.iter().filter(|reading| matches!(reading, Some(None))).count();
        let share = Some(self.spare / too_large.max(1)).filter(|&share| share > 2 * self.each);
        let again = |entry| {
            let without_context = || {
                let flow = kept(flows, Key::WithoutContext(entry, self.links), || {
                    Some(flows.flow_without_context(entry, self.links))
                })?;
                Some(Reading { answer: ask(&flow), without_context: true })
            };
            share.and_then(|share| within(entry, share)).or_else(without_context)
        };
        let second = |(&entry, tried): (&Routine, Option<Option<_>>)| {
            interrupt.check().map(|()| tried?.or_else(|| unless_panic(|| again(entry))?))
        };
        entries.par_iter().zip(tried).map(second).collect()
    }
}

fn unless_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn kept(flows: &Flows, key: Key, make: impl FnOnce() -> Option<Flow>) -> Option<Arc<Flow>> {
    let Some(kept) = &flows.kept else { return make().map(Arc::new) };
    let known = kept.read().get(&key).cloned();
    known.unwrap_or_else(|| {
        let flow = make().map(Arc::new);
        kept.write().entry(key).or_insert(flow).clone()
    })
}
