//! The atoms of a type. Most types have one, which needs no pool.

use std::ops::Deref;
use std::sync::Arc;

use super::Atom;
use super::pool::Id;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kept {
    #[default]
    None,
    One(Atom),
    /// With the kinds of them all.
    Many(Id<[Atom]>, u8),
}

/// Atoms to read, in the order in which they were found.
pub enum Atoms {
    Few(Option<Atom>),
    Many(Arc<[Atom]>),
}

impl Kept {
    pub fn of(atoms: &[Atom]) -> Self {
        match atoms {
            [] => Self::None,
            [only] => Self::One(*only),
            _ => Self::Many(Id::of(atoms), atoms.iter().fold(0, |kinds, atom| kinds | atom.kinds())),
        }
    }

    pub fn get(&self) -> Atoms {
        match *self {
            Self::None => Atoms::Few(None),
            Self::One(atom) => Atoms::Few(Some(atom)),
            Self::Many(atoms, _) => Atoms::Many(atoms.get()),
        }
    }

    pub fn has(&self, kind: u8) -> bool {
        match self {
            Self::None => false,
            Self::One(atom) => atom.kinds() & kind != 0,
            Self::Many(_, kinds) => kinds & kind != 0,
        }
    }
}

impl Atoms {
    pub fn into_values(self) -> impl Iterator<Item = Atom> {
        (0..self.len()).map(move |index| self[index])
    }
}

impl Deref for Atoms {
    type Target = [Atom];

    fn deref(&self) -> &[Atom] {
        match self {
            Self::Few(atom) => atom.as_slice(),
            Self::Many(atoms) => atoms,
        }
    }
}
