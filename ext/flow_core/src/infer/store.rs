//! The slots that types flow through, and the worklist of routines that read a slot which has since grown.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::facts::Routine;
use super::types::{Receiver, Type};
use crate::Name;
use crate::program::{NamespaceId, Side};

/// Collections inside collections are kept to this depth.
const DEEPEST_COLLECTION: usize = 3;
/// Atoms in a slot at every depth. Past it a collection is unknown, since each join would compare them all.
const MOST_ATOMS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Instance(Receiver, Name),
    /// A class variable, a class attribute or a global.
    Shared(NamespaceId, Name),
    /// A key of a store outside the app, such as `Thread.current[:user]`.
    Keyed(Name, Name),
}

/// What a routine hands out.
#[derive(Clone, Copy)]
pub(super) enum Output {
    Result,
    /// The arguments that it gives its block, as a tuple.
    Yield,
    /// What `self` is in its block, where it runs that with `instance_exec`.
    BlockSelf,
}

/// A routine's position in the tables that are growing.
pub(super) type Number = u32;

#[derive(Debug, Default)]
struct Cell {
    holds: Type,
    readers: SmallVec<[Number; 4]>,
}

#[derive(Debug, Default)]
struct Signature {
    params: Box<[Type]>,
    outputs: [Cell; 3],
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    cells: FxHashMap<Slot, Cell>,
    routines: IndexMap<Routine, Signature, FxBuildHasher>,
    /// When set, these tables hold only what belongs to this receiver.
    only: Option<Side>,
}

impl Cell {
    fn read(&mut self, reader: Option<Number>) -> Type {
        self.readers.extend(reader.filter(|reader| self.readers.last() != Some(reader)));
        self.holds.clone()
    }

    /// The readers to wake. Each signs up again when it is walked again.
    fn write(&mut self, value: &Type) -> SmallVec<[Number; 4]> {
        if grow(&mut self.holds, value) { std::mem::take(&mut self.readers) } else { SmallVec::new() }
    }
}

fn grow(known: &mut Type, value: &Type) -> bool {
    if known == value {
        return false;
    }
    let is_too_large = known.has_more_atoms_than(MOST_ATOMS) || value.has_more_atoms_than(MOST_ATOMS);
    known.add(&value.shallow(if is_too_large { 0 } else { DEEPEST_COLLECTION }))
}

impl Tables {
    pub fn only(side: Side) -> Self {
        Self { only: Some(side), ..Self::default() }
    }

    pub fn routines(&self) -> impl ExactSizeIterator<Item = Routine> {
        self.routines.keys().copied()
    }

    fn covers(&self, receiver: Receiver) -> bool {
        self.only.is_none_or(|side| receiver == Receiver::exactly(side))
    }

    fn covers_slot(&self, slot: Slot) -> bool {
        match slot {
            Slot::Instance(receiver, _) => self.covers(receiver),
            Slot::Shared(..) | Slot::Keyed(..) => self.only.is_none(),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<(Slot, Cell)>() + self.routines.capacity() * size_of::<(Routine, Signature)>()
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
    pub open: Vec<Number>,
    /// Walks, and calls tried on one class each.
    pub work: usize,
    waiting: VecDeque<Number>,
    is_waiting: Vec<bool>,
    would_guess: Vec<Number>,
}

impl<'a> Store<'a> {
    /// The first of `settled` to cover a slot gives its type.
    pub fn new(growing: Option<Tables>, settled: &[&'a Tables]) -> Self {
        Self { growing, settled: settled.into(), guessing: !settled.is_empty(), ..Self::default() }
    }

    /// Whether it holds tables for one request's controller.
    pub fn is_for_request(&self) -> bool {
        self.growing.iter().chain(self.settled.iter().copied()).any(|tables| tables.only.is_some())
    }

    pub fn read(&mut self, slot: Slot) -> Type {
        let mut value = self.holding(slot);
        value.may_be_unset = true;
        value
    }

    fn holding(&mut self, slot: Slot) -> Type {
        if let Some(tables) = self.growing.as_mut().filter(|tables| tables.covers_slot(slot)) {
            return tables.cells.entry(slot).or_default().read(self.open.last().copied());
        }
        let tables = self.settled.iter().find(|tables| tables.covers_slot(slot));
        tables.and_then(|tables| tables.cells.get(&slot)).map(|cell| cell.holds.clone()).unwrap_or_default()
    }

    pub fn write(&mut self, slot: Slot, value: &Type) {
        if let Some(tables) = self.growing.as_mut().filter(|tables| !value.is_empty() && tables.covers_slot(slot)) {
            tables.cells.entry(slot).or_default().write(value).into_iter().for_each(|reader| self.wake(reader));
        }
    }

    /// The routine's number and whether it is new. None if its tables have settled.
    pub fn register(&mut self, routine: Routine) -> Option<(Number, bool)> {
        let entry = self.growing.as_mut().filter(|tables| tables.covers(routine.receiver))?.routines.entry(routine);
        let number = entry.index();
        entry.or_default();
        let is_new = number == self.is_waiting.len();
        self.is_waiting.extend(is_new.then_some(false));
        Some((number as Number, is_new))
    }

    fn signature(&mut self, number: Number) -> Option<&mut Signature> {
        Some(self.growing.as_mut()?.routines.get_index_mut(number as usize)?.1)
    }

    fn settled_signature(&self, routine: Routine) -> Option<&'a Signature> {
        self.settled.iter().find(|tables| tables.covers(routine.receiver))?.routines.get(&routine)
    }

    /// Whether any parameter grew.
    pub fn add_arguments(&mut self, number: Number, arguments: &[Type]) -> bool {
        let Some(signature) = self.signature(number) else { return false };
        if signature.params.is_empty() {
            signature.params = vec![Type::default(); arguments.len()].into();
        }
        signature.params.iter_mut().zip(arguments).fold(false, |grew, (known, value)| grow(known, value) | grew)
    }

    /// Those of the routine that is being walked. Empty if nothing is known to call it.
    pub fn params(&mut self, routine: Routine) -> Vec<Type> {
        let growing = self.open.last().copied().and_then(|number| Some(self.signature(number)?.params.to_vec()));
        growing.or_else(|| Some(self.settled_signature(routine)?.params.to_vec())).unwrap_or_default()
    }

    /// `number` is what `register` gave for the routine.
    pub fn output(&mut self, routine: Routine, number: Option<Number>, output: Output) -> Type {
        let reader = self.open.last().copied();
        let growing = number.and_then(|number| Some(self.signature(number)?.outputs[output as usize].read(reader)));
        growing
            .or_else(|| Some(self.settled_signature(routine)?.outputs[output as usize].holds.clone()))
            .unwrap_or_default()
    }

    /// Adds to an output of the routine that is being walked.
    pub fn hand_out(&mut self, output: Output, value: &Type) {
        let readers = self
            .open
            .last()
            .copied()
            .and_then(|number| Some(self.signature(number)?.outputs[output as usize].write(value)));
        readers.into_iter().flatten().for_each(|reader| self.wake(reader));
    }

    pub fn wake(&mut self, number: Number) {
        if !std::mem::replace(&mut self.is_waiting[number as usize], true) {
            self.waiting.push_back(number);
        }
    }

    pub fn next_waiting(&mut self) -> Option<(Number, Routine)> {
        let number = self.waiting.pop_front()?;
        self.is_waiting[number as usize] = false;
        Some((number, *self.growing.as_ref()?.routines.get_index(number as usize)?.0))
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
        let outputs = tables.routines.values_mut().flat_map(|signature| &mut signature.outputs);
        tables.cells.values_mut().chain(outputs).for_each(|cell| cell.readers = SmallVec::new());
        tables.cells.shrink_to_fit();
        tables.routines.shrink_to_fit();
        tables
    }
}
