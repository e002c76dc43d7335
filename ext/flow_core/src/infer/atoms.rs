//! The atoms of a type. Most types have one, and types are copied far more often than they are changed.

use std::ops::Deref;
use std::sync::Arc;

use super::types::Atom;

#[derive(Clone, Debug, Default)]
pub(super) enum Atoms {
    #[default]
    None,
    One(Atom),
    Many(Arc<Vec<Atom>>),
}

impl Deref for Atoms {
    type Target = [Atom];

    fn deref(&self) -> &[Atom] {
        match self {
            Self::None => &[],
            Self::One(atom) => std::slice::from_ref(atom),
            Self::Many(atoms) => atoms,
        }
    }
}

impl PartialEq for Atoms {
    fn eq(&self, other: &Self) -> bool {
        self.is_copy_of(other) || **self == **other
    }
}

impl Eq for Atoms {}

impl FromIterator<Atom> for Atoms {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut all = Self::None;
        atoms.into_iter().for_each(|atom| all.push(atom));
        all
    }
}

impl Atoms {
    pub fn is_copy_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Many(a), Self::Many(b)) if Arc::ptr_eq(a, b))
    }

    pub fn push(&mut self, atom: Atom) {
        match self {
            Self::None => *self = Self::One(atom),
            Self::One(first) => {
                let mut atoms = Vec::with_capacity(4);
                atoms.extend([std::mem::replace(first, Atom::Nil), atom]);
                *self = Self::Many(Arc::new(atoms));
            }
            Self::Many(atoms) => Arc::make_mut(atoms).push(atom),
        }
    }

    pub fn replace(&mut self, index: usize, atom: Atom) {
        match self {
            Self::Many(atoms) => Arc::make_mut(atoms)[index] = atom,
            _ => *self = Self::One(atom),
        }
    }
}
