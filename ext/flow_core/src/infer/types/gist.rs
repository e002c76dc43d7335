//! What a callee can tell from a value. Calls whose values have the same gist may share one reading of the callee.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Atom, Row, Type};
use crate::infer::memo::remember;

/// A hash of a value's classes and of the literals that can decide something. It leaves out which record is meant.
/// Values that share a reading are joined, so a collision costs only precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Gist(u64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::infer) enum Grain {
    Fine,
    Coarse,
}

impl Gist {
    pub fn of(parts: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(parts))
    }
}

impl Type {
    pub fn gist(&self) -> Gist {
        remember(|memo| &mut memo.gists, (*self, Grain::Fine), || self.work_out_gist(Grain::Fine))
    }

    /// The same by classes and flags alone, which tells the objects of one class apart.
    pub fn coarse_gist(&self) -> Gist {
        remember(|memo| &mut memo.gists, (*self, Grain::Coarse), || self.work_out_gist(Grain::Coarse))
    }

    fn work_out_gist(&self, grain: Grain) -> Gist {
        if self.unknown || self.guessed {
            return Gist::of(());
        }
        let inner = |value: &Self| if grain == Grain::Fine { value.gist() } else { value.coarse_gist() };
        let is_opaque = |atom: &Atom| matches!(atom, Atom::Plain | Atom::Foreign(_) | Atom::Object(..));
        let atoms = self.atoms();
        let decides = self.is_exact() && !atoms.iter().any(is_opaque);
        let mut parts: SmallVec<[Gist; 8]> = SmallVec::new();
        for atom in atoms.iter() {
            let kind = std::mem::discriminant(atom);
            parts.push(match *atom {
                Atom::Nil | Atom::Missing | Atom::Bool(_) if !decides => continue,
                Atom::Plain | Atom::Foreign(_) | Atom::Path(_) => continue,
                Atom::Object(receiver, _) if grain == Grain::Coarse => Gist::of(receiver.side),
                Atom::Object(receiver, state) if state.origin.is_known() && !state.origin.is_record() => {
                    Gist::of((receiver, state.origin))
                }
                Atom::Object(receiver, state) => Gist::of((receiver, state.row == Row::New, state.origin.is_known())),
                Atom::Relation(class, _) | Atom::Changes(class, ..) => Gist::of((kind, class)),
                Atom::List(_) => Gist::of((kind, inner(&atom.elements()))),
                Atom::Tuple(items) => Gist::of((kind, items.get().iter().map(inner).collect::<SmallVec<[_; 6]>>())),
                Atom::Hash(shape) => {
                    let shape = shape.get();
                    let entries: Vec<_> = shape.entries().iter().map(|(key, value)| (*key, inner(value))).collect();
                    Gist::of((kind, entries, shape.is_open()))
                }
                other => Gist::of(other),
            });
        }
        parts.sort_unstable();
        parts.dedup();
        if parts.is_empty() { Gist::of(()) } else { Gist::of((decides, parts)) }
    }
}
