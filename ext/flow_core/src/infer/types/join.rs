//! The type of a value that is either of two, which widens past a handful of literals and classes.

use smallvec::SmallVec;

use super::atoms::Kept;
use super::pool::Id;
use super::{Atom, Type};
use crate::infer::memo::remember;

const MOST_LITERALS: usize = 16;
const MOST_OBJECTS: usize = 40;
/// Records of one class that are told apart.
const MOST_ORIGINS: usize = 4;

impl FromIterator<Type> for Type {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        types.into_iter().reduce(|all, next| all.or(&next)).unwrap_or_default()
    }
}

impl Type {
    pub fn or(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    /// Whether it changed.
    pub fn add(&mut self, other: &Self) -> bool {
        let loosens = other.inexact && !self.inexact;
        self.inexact |= loosens;
        self.of_environment |= other.of_environment;
        if self.is_empty() {
            *self = Self { inexact: self.inexact, of_environment: self.of_environment, ..*other };
            return loosens || !other.is_empty();
        }
        if other.is_empty() {
            return loosens;
        }
        let before = *self;
        self.trail = self.joined_trail(other);
        let adds_no_atom = (other.atoms == Kept::None || other.atoms == self.atoms) && (self.widened || !other.widened);
        let Joined { atoms, widened, overflows, has_new_class, covers } = if adds_no_atom {
            Joined { atoms: self.atoms, widened: self.widened, covers: other.atoms == self.atoms, ..Joined::default() }
        } else {
            let key = (self.atoms, self.widened, other.atoms, other.widened);
            remember(|memo| &mut memo.joins, key, || Joined::of(&before, other))
        };
        let confirms = !other.guessed && covers;
        (self.atoms, self.widened) = (atoms, widened);
        self.guessed = (self.guessed && !confirms) || (other.guessed && (has_new_class || overflows && !self.unknown));
        self.unknown |= other.unknown || overflows;
        loosens || *self != before
    }
}

/// What joining does to the atoms, whatever is doubtful about either side.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::infer) struct Joined {
    atoms: Kept,
    widened: bool,
    /// There was no room for some atom.
    overflows: bool,
    has_new_class: bool,
    /// The other type has every atom of the first.
    covers: bool,
}

pub(in crate::infer) type JoinKey = (Kept, bool, Kept, bool);

type Growing = SmallVec<[Atom; 16]>;

impl Joined {
    fn of(first: &Type, other: &Type) -> Self {
        let (own, others) = (first.atoms(), other.atoms());
        let mut atoms = Growing::from_slice(&own);
        // A type that has grown mostly starts as it did.
        let same = own.iter().zip(others.iter()).take_while(|(own, other)| own == other).count();
        let covers = own.len() <= others.len() && own[same..].iter().all(|atom| others[same..].contains(atom));
        let mut joined = Self { widened: first.widened, covers, ..Self::default() };

        for atom in &others[same..] {
            joined.has_new_class |= joined.add(&mut atoms, atom) && !atom.is_falsy();
        }
        if other.widened {
            joined.widen(&mut atoms);
        }
        Self { atoms: if atoms[..] == own[..] { first.atoms } else { Kept::of(&atoms) }, ..joined }
    }

    fn add(&mut self, atoms: &mut Growing, atom: &Atom) -> bool {
        if atoms.contains(atom) || (self.widened && atom.is_literal()) {
            return false;
        }
        if atom.is_collection()
            && let Some((merged, known)) = atoms.iter_mut().find_map(|known| Some((merged(known, atom)?, known)))
        {
            return std::mem::replace(known, merged) != merged;
        }
        if atom.origin().is_record() {
            let any = atom.anonymous();
            if atoms.contains(&any) {
                return false;
            }
            if atoms.iter().filter(|known| known.anonymous() == any).count() >= MOST_ORIGINS {
                atoms.retain(|known| known.anonymous() != any);
                atoms.push(any);
                return true;
            }
        }
        if atoms.len() >= MOST_OBJECTS + MOST_LITERALS {
            self.overflows = true;
            return false;
        }
        if atom.is_literal() && atoms.iter().filter(|atom| atom.is_literal()).count() >= MOST_LITERALS {
            self.widen(atoms);
        } else {
            atoms.push(*atom);
        }
        true
    }

    /// The literals so far are kept, since each may name a method that must still be followed.
    fn widen(&mut self, atoms: &mut Growing) {
        self.widened = true;
        if !atoms.contains(&Atom::Plain) {
            atoms.push(Atom::Plain);
        }
    }
}

/// Two collections of one kind become one. None if they are of different kinds.
fn merged(first: &Atom, other: &Atom) -> Option<Atom> {
    Some(match (*first, *other) {
        (Atom::Hash(first), Atom::Hash(other)) => Atom::Hash(Id::of(&first.get().joined(&other.get()))),
        (Atom::Tuple(first), Atom::Tuple(other)) => {
            let (first, other) = (first.get(), other.get());
            let at = |items: &[Type], index: usize| items.get(index).copied().unwrap_or(Atom::Missing.into());
            let items = (0..first.len().max(other.len())).map(|index| at(&first, index).or(&at(&other, index)));
            Atom::Tuple(Id::of(&items.collect::<SmallVec<[Type; 6]>>()))
        }
        (Atom::List(_) | Atom::Tuple(_), Atom::List(_) | Atom::Tuple(_)) => {
            Atom::list(first.elements().or(&other.elements()))
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::Shape;
    use super::*;

    /// It has too few literals for a join of three to widen.
    fn random_type(random: &mut Rng, depth: u8) -> Type {
        let one = |random: &mut Rng| match random.u8(..if depth == 0 { 5 } else { 7 }) {
            0 => Atom::Nil.into(),
            1 => Atom::Int(random.i64(..).rem_euclid(4)).into(),
            2 => Atom::Sym(random.choice(["a", "b", "c"]).unwrap().into()).into(),
            3 => Type { inexact: random.bool(), ..Type::plain() },
            4 => Type::unknown(),
            5 => Type::list(random_type(random, depth - 1)),
            _ => {
                let mut shape = Shape::default();
                shape.set(random.choice(["a", "b"]).unwrap().into(), random_type(random, depth - 1));
                Type::hash(shape)
            }
        };
        (0..random.u8(1..4)).map(|_| one(random)).collect()
    }

    /// Atoms keep the order in which they were found, which is no part of what a type means.
    fn meaning(value: &Type) -> String {
        let of_atom = |atom: &Atom| match atom {
            Atom::List(_) => format!("[{}]", meaning(&atom.elements())),
            Atom::Hash(shape) => {
                let mut entries: Vec<_> = shape.get().entries().iter().map(|(key, it)| (*key, meaning(it))).collect();
                entries.sort();
                format!("{entries:?}")
            }
            other => format!("{other:?}"),
        };
        let mut atoms: Vec<_> = value.atoms().iter().map(of_atom).collect();
        atoms.sort();
        format!("{} {} {}", atoms.join("|"), value.unknown, value.inexact)
    }

    #[test]
    fn a_join_is_idempotent_commutative_and_associative() {
        for seed in 0..2_000 {
            let random = &mut Rng::with_seed(seed);
            let [a, b, c] = std::array::from_fn(|_| random_type(random, 2));
            assert_eq!(a.or(&a), a, "seed {seed}");
            assert_eq!(meaning(&a.or(&b)), meaning(&b.or(&a)), "seed {seed}");
            assert_eq!(meaning(&a.or(&b).or(&c)), meaning(&a.or(&b.or(&c))), "seed {seed}");
            assert!(!a.or(&b).add(&b), "seed {seed}");
        }
    }
}
