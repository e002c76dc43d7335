//! Types inside collections: how deep and how many they are, and changes that reach all of them.

use std::iter::Sum;

use smallvec::SmallVec;

use super::atom::kind;
use super::atoms::Kept;
use super::pool::Id;
use super::{Atom, Type};
use crate::Name;
use crate::infer::memo::remember;

/// Worked out once for each part of a pool.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nesting {
    /// At every depth.
    pub atoms: u16,
    /// Of collections inside collections.
    depth: u8,
    awaits_block: bool,
    pub has_young_record: bool,
    pub has_known_origin: bool,
    pub has_trail: bool,
    pub has_loop: bool,
    has_lambda: bool,
}

impl Sum for Nesting {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            atoms: all.atoms.saturating_add(part.atoms),
            depth: all.depth.max(part.depth),
            awaits_block: all.awaits_block || part.awaits_block,
            has_young_record: all.has_young_record || part.has_young_record,
            has_known_origin: all.has_known_origin || part.has_known_origin,
            has_trail: all.has_trail || part.has_trail,
            has_loop: all.has_loop || part.has_loop,
            has_lambda: all.has_lambda || part.has_lambda,
        })
    }
}

impl Atom {
    pub(super) fn nesting(&self) -> Nesting {
        let inner = match self {
            Self::List(element) => element.nesting,
            Self::Tuple(items) => items.nesting,
            Self::Hash(shape) => shape.nesting,
            Self::BlockResult | Self::BlockElements | Self::BlockPart(_) => {
                return Nesting { atoms: 1, awaits_block: true, ..Nesting::default() };
            }
            _ => {
                return Nesting {
                    atoms: 1,
                    has_young_record: self.kinds() & kind::YOUNG_RECORD != 0,
                    has_known_origin: self.origin().is_known(),
                    has_lambda: matches!(self, Self::Lambda(_)),
                    ..Nesting::default()
                };
            }
        };
        Nesting { atoms: inner.atoms.saturating_add(1), depth: inner.depth.saturating_add(1), ..inner }
    }
}

impl Type {
    pub fn nesting(&self) -> Nesting {
        let mut nesting = match &self.atoms {
            Kept::None => Nesting::default(),
            Kept::One(atom) => atom.nesting(),
            Kept::Many(atoms, _) => atoms.nesting,
        };
        nesting.has_trail |= !self.trail.is_empty();
        nesting.has_loop |= self.trail.has_loop();
        nesting
    }

    /// Each type directly inside its collections replaced.
    pub fn map_inner(&self, each: &impl Fn(&Type) -> Type) -> Self {
        if self.nesting().depth == 0 {
            return *self;
        }
        let inner = |atom: &Atom| match *atom {
            Atom::List(_) => Atom::list(each(&atom.elements())),
            Atom::Tuple(items) => Atom::Tuple(Id::of(&items.get().iter().map(each).collect::<SmallVec<[Type; 6]>>())),
            Atom::Hash(shape) => Atom::Hash(Id::of(&shape.get().map_values(each))),
            other => other,
        };
        Self { atoms: Kept::of(&self.atoms().iter().map(inner).collect::<SmallVec<[Atom; 8]>>()), ..*self }
    }

    /// Without collections nested deeper than `depth`, so that one which holds itself stops growing.
    pub fn shallow(&self, depth: u8) -> Self {
        if self.nesting().depth <= depth {
            return *self;
        }
        let cut = || match depth {
            0 => self.without(Atom::is_collection).or(&Self::unknown()),
            _ => self.map_inner(&|inner| inner.shallow(depth - 1)),
        };
        remember(|memo| &mut memo.shallow, (*self, depth), cut)
    }

    /// The keys of its lambdas, also inside its collections.
    pub fn lambdas(&self) -> Vec<Name> {
        let mut keys = vec![];
        if self.nesting().has_lambda {
            for atom in self.atoms().iter() {
                if let Atom::Lambda(key) = *atom {
                    keys.push(key);
                }
            }
            keys.extend(self.parts().iter().flat_map(Self::lambdas));
        }
        keys
    }

    /// Whether some part of it stands for what a block gives.
    pub fn awaits_block(&self) -> bool {
        self.nesting().awaits_block
    }

    /// With what the block gives in place of the atoms that stand for it.
    pub fn with_block_result(self, result: &Type) -> Self {
        if !self.awaits_block() {
            return self;
        }
        self.map_inner(&|inner| inner.with_block_result(result)).map(|atom| match atom {
            Atom::BlockResult => *result,
            Atom::BlockElements => result.flattened(),
            Atom::BlockPart(index) => result.part(usize::from(*index)),
            other => (*other).into(),
        })
    }
}
