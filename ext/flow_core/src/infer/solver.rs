//! Walks routines until no slot grows, then again with names standing in for what is still unknown.

use super::facts::Routine;
use super::store::Store;
use super::tables::Number;
use super::types::Type;
use super::walker::Walker;
use crate::Result;
use crate::workers::Interrupt;

/// A routine is walked as soon as it is called, so that its result is known, unless this many are open.
const DEEPEST_NESTING: usize = 48;

/// The work of one pass for each routine, and for any app however small. After it, types are taken as they stand.
const MOST_WORK_EACH: usize = 200;
const MOST_WORK_ANYHOW: usize = 200_000;

impl Store<'_> {
    /// False if the limit on work was reached.
    pub fn solve(&mut self, seeds: &[Routine], interrupt: &Interrupt) -> Result<bool> {
        for (constructor, args) in super::seeds::constructions(self.world) {
            self.enter(constructor, &args);
        }
        for &routine in seeds {
            interrupt.check()?;
            self.enter(routine, &[]);
        }
        self.settle(interrupt)?;
        self.guessing = true;
        self.worklist.wake_those_that_would_guess();
        self.settle(interrupt)
    }

    /// False if the limit was reached. What is still waiting then stays waiting.
    fn settle(&mut self, interrupt: &Interrupt) -> Result<bool> {
        self.work = 0;
        while let (Some(number), Some(tables)) = (self.worklist.take(), &self.growing) {
            interrupt.check()?;
            let (routine, count) = (tables.routines.keys()[number as usize], tables.routines.len());
            self.walk(number, routine);
            if self.work > MOST_WORK_ANYHOW + MOST_WORK_EACH * count {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes sure that the routine is walked with these parameters. None if its tables have settled.
    pub(super) fn enter(&mut self, routine: Routine, parameters: &[Type]) -> Option<Number> {
        let routines = &mut self.growing.as_mut()?.routines;
        let (count, entry) = (routines.len(), routines.entry(routine));
        let (number, is_new) = (entry.index() as Number, entry.index() == count);
        let grew = entry.or_default().add_arguments(parameters);
        if is_new && self.open.len() < DEEPEST_NESTING {
            self.walk(number, routine);
        } else if is_new || grew {
            self.worklist.wake(number);
        }
        Some(number)
    }

    fn walk(&mut self, number: Number, routine: Routine) {
        self.open.push(number);
        self.worklist.note_guess(number, false);
        let work = if self.recorder.is_some() { self.replay_or_walk(routine) } else { Walker::walk(self, routine) };
        self.open.pop();
        self.worklist.note_work(number, work);
        self.work += work + 1;
    }
}
