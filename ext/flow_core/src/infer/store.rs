//! The slots that types flow through, and the worklist of routines that read a slot which has since grown.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::facts::Routine;
use super::types::{Receiver, Type};
use crate::Name;
use crate::program::{NamespaceId, Side};

/// Collections inside collections are kept to this depth.
const DEEPEST_COLLECTION: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Param(Routine, u8),
    Return(Routine),
    /// The arguments that the routine gives its block, as a tuple.
    Yield(Routine),
    Instance(Receiver, Name),
    /// A class variable, a class attribute or a global.
    Shared(NamespaceId, Name),
    /// A key of a store outside the app, such as `Thread.current[:user]`.
    Keyed(Name, Name),
}

#[derive(Debug, Default)]
struct Cell {
    holds: Type,
    /// Positions in `Tables::routines`.
    readers: SmallVec<[u32; 4]>,
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    cells: FxHashMap<Slot, Cell>,
    pub routines: IndexSet<Routine, FxBuildHasher>,
    /// When set, these tables hold only what belongs to this receiver.
    only: Option<Side>,
}

impl Tables {
    pub fn only(side: Side) -> Self {
        Self { only: Some(side), ..Self::default() }
    }

    fn covers(&self, receiver: Receiver) -> bool {
        self.only.is_none_or(|side| receiver == Receiver::exactly(side))
    }

    fn covers_slot(&self, slot: Slot) -> bool {
        match slot {
            Slot::Param(routine, _) | Slot::Return(routine) | Slot::Yield(routine) => self.covers(routine.receiver),
            Slot::Instance(receiver, _) => self.covers(receiver),
            Slot::Shared(..) | Slot::Keyed(..) => self.only.is_none(),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<(Slot, Cell)>() + self.routines.capacity() * size_of::<Routine>()
    }
}

/// Tables that are still growing, if any, on top of ones that have settled.
#[derive(Default)]
pub(super) struct Store<'a> {
    pub growing: Option<Tables>,
    settled: SmallVec<[&'a Tables; 2]>,
    /// Whether names may stand in for types that are not known.
    pub guessing: bool,
    /// The action of the request that is being worked out.
    pub action: Option<Name>,
    /// The routines being walked, outermost first.
    pub open: Vec<u32>,
    waiting: VecDeque<u32>,
    is_waiting: Vec<bool>,
    would_guess: Vec<u32>,
}

impl<'a> Store<'a> {
    /// The first of `settled` to cover a slot gives its type.
    pub fn new(growing: Option<Tables>, settled: &[&'a Tables]) -> Self {
        Self { growing, settled: settled.into(), guessing: !settled.is_empty(), ..Self::default() }
    }

    pub fn read(&mut self, slot: Slot) -> Type {
        if let Some(tables) = self.growing.as_mut().filter(|tables| tables.covers_slot(slot)) {
            let cell = tables.cells.entry(slot).or_default();
            cell.readers.extend(self.open.last().copied().filter(|reader| cell.readers.last() != Some(reader)));
            return cell.holds.clone();
        }
        let tables = self.settled.iter().find(|tables| tables.covers_slot(slot));
        tables.and_then(|tables| tables.cells.get(&slot)).map(|cell| cell.holds.clone()).unwrap_or_default()
    }

    pub fn write(&mut self, slot: Slot, value: &Type) {
        let Some(tables) = self.growing.as_mut().filter(|tables| !value.is_empty() && tables.covers_slot(slot)) else {
            return;
        };
        let cell = tables.cells.entry(slot).or_default();
        if cell.holds.add(&value.shallow(DEEPEST_COLLECTION)) {
            // Each reader signs up again when it is walked again.
            std::mem::take(&mut cell.readers).into_iter().for_each(|reader| self.wake(reader));
        }
    }

    /// Whether what is written for this routine is kept.
    pub fn grows(&self, routine: Routine) -> bool {
        self.growing.as_ref().is_some_and(|tables| tables.covers(routine.receiver))
    }

    /// The routine's number, if it has not been seen before.
    pub fn discover(&mut self, routine: Routine) -> Option<u32> {
        let (number, is_new) =
            self.growing.as_mut().filter(|tables| tables.covers(routine.receiver))?.routines.insert_full(routine);
        self.is_waiting.extend(is_new.then_some(false));
        is_new.then_some(number as u32)
    }

    pub fn wake(&mut self, number: u32) {
        if !std::mem::replace(&mut self.is_waiting[number as usize], true) {
            self.waiting.push_back(number);
        }
    }

    pub fn next_waiting(&mut self) -> Option<(u32, Routine)> {
        let number = self.waiting.pop_front()?;
        self.is_waiting[number as usize] = false;
        Some((number, *self.growing.as_ref()?.routines.get_index(number as usize)?))
    }

    /// Whether a guess may be made now. If not, the routine is walked again once it may.
    pub fn may_guess(&mut self) -> bool {
        if !self.guessing {
            self.would_guess.extend(self.open.last().copied().filter(|open| self.would_guess.last() != Some(open)));
        }
        self.guessing
    }

    pub fn start_guessing(&mut self) {
        self.guessing = true;
        std::mem::take(&mut self.would_guess).into_iter().for_each(|number| self.wake(number));
    }

    pub fn into_tables(self) -> Tables {
        let mut tables = self.growing.unwrap_or_default();
        tables.cells.retain(|_, cell| !cell.holds.is_empty());
        tables.cells.values_mut().for_each(|cell| cell.readers = SmallVec::new());
        tables.cells.shrink_to_fit();
        tables
    }
}
