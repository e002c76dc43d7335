//! The slots that types flow through, each with the routines that have read it.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::facts::Routine;
use super::types::{Origin, Receiver, Type};
use crate::Name;
use crate::program::NamespaceId;

/// Collections inside collections are kept to this depth.
const DEEPEST_COLLECTION: u8 = 3;
/// Atoms in a slot at every depth. Past it a collection is unknown, since each join would compare them all.
const MOST_ATOMS: u16 = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Instance(Receiver, Name),
    /// An instance variable of one object of a flow.
    Field(Origin, Name),
    /// A class variable, a class attribute or a global.
    Shared(NamespaceId, Name),
    /// A key of a store outside the app, such as `Thread.current[:user]`.
    Keyed(Name, Name),
}

/// What a routine hands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Output {
    Result,
    /// The arguments that it gives its block, as a tuple.
    Yield,
    /// What `self` is in its block, where it runs that with `instance_exec`.
    BlockSelf,
}

/// A routine's position in the tables that are growing.
pub(super) type Number = u32;

pub(super) type Readers = SmallVec<[Number; 4]>;

#[derive(Debug, Default)]
pub(super) struct Cell {
    pub holds: Type,
    readers: Readers,
}

#[derive(Debug, Default)]
pub(super) struct Signature {
    pub params: Box<[Type]>,
    pub outputs: [Cell; 3],
}

#[derive(Debug, Default)]
pub(super) struct Tables {
    pub cells: FxHashMap<Slot, Cell>,
    pub routines: IndexMap<Routine, Signature, FxBuildHasher>,
}

impl Cell {
    pub fn read(&mut self, reader: Option<Number>) -> Type {
        if let Some(reader) = reader.filter(|reader| self.readers.last() != Some(reader)) {
            self.readers.push(reader);
        }
        self.holds
    }

    /// The readers to wake. Each signs up again when it is walked again.
    pub fn write(&mut self, value: &Type) -> Readers {
        if grow(&mut self.holds, value) { std::mem::take(&mut self.readers) } else { Readers::new() }
    }
}

impl Signature {
    /// Whether any parameter grew.
    pub fn add_arguments(&mut self, arguments: &[Type]) -> bool {
        if self.params.is_empty() {
            self.params = vec![Type::default(); arguments.len()].into();
        }
        self.params.iter_mut().zip(arguments).fold(false, |grew, (known, value)| grow(known, &value.firm()) | grew)
    }
}

pub(super) fn grow(known: &mut Type, value: &Type) -> bool {
    if known == value {
        return false;
    }
    let is_too_large = known.nesting().atoms.max(value.nesting().atoms) > MOST_ATOMS;
    known.add(&value.shallow(if is_too_large { 0 } else { DEEPEST_COLLECTION }))
}

impl Tables {
    pub fn routines(&self) -> impl ExactSizeIterator<Item = Routine> {
        self.routines.keys().copied()
    }

    /// Without what only growing needs.
    pub fn settled(mut self) -> Self {
        self.cells.retain(|_, cell| !cell.holds.is_empty());
        let outputs = self.routines.values_mut().flat_map(|signature| &mut signature.outputs);
        self.cells.values_mut().chain(outputs).for_each(|cell| cell.readers = Readers::new());
        self
    }

    pub fn heap_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<(Slot, Cell)>() + self.routines.capacity() * size_of::<(Routine, Signature)>()
    }
}
