//! How a type carries its marks. They decide no call and no branch, and whole-app inference makes none.

use smallvec::SmallVec;

use super::atoms::Kept;
use super::marks::{Loading, Loop, Marks, Spot};
use super::{Atom, Id, Type};
use crate::infer::memo::remember;

/// Marks in the pool, in the three bytes that a type has to spare. The highest bit says that they have a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trail([u8; 3]);

const HAS_LOOP: u32 = 1 << 23;

impl Trail {
    fn of(marks: &Marks) -> Self {
        if *marks == Marks::default() {
            return Self::default();
        }
        let number = (Id::of(marks).index() + 1) | if marks.each.is_some() { HAS_LOOP } else { 0 };
        let [low, middle, high, _] = number.to_le_bytes();
        Self([low, middle, high])
    }

    fn number(self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], 0])
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn has_loop(self) -> bool {
        self.number() & HAS_LOOP != 0
    }

    fn read<R: Default>(self, read: impl FnOnce(&Marks) -> R) -> R {
        let index = (self.number() & !HAS_LOOP).checked_sub(1);
        index.map(|index| Id::<Marks>::at(index).read(|marks| read(marks))).unwrap_or_default()
    }

    fn marks(self) -> Marks {
        self.read(Marks::clone)
    }

    /// With the other's loop and loading where it has none of its own.
    pub(super) fn or_else(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() || self == other {
            return if self.is_empty() { other } else { self };
        }
        let (own, other) = (self.marks(), other.marks());
        Self::of(&Marks { each: own.each.or(other.each), loading: own.loading.or(other.loading) })
    }
}

impl Type {
    pub fn with_trail(self, trail: Trail) -> Self {
        if self.is_empty() { self } else { Self { trail, ..self } }
    }

    pub fn loading(&self) -> Option<Loading> {
        self.trail.read(|marks| marks.loading.clone())
    }

    pub fn with_loading(self, loading: Loading) -> Self {
        self.with_trail(Trail::of(&Marks { each: self.own_loop(), loading: Some(loading) }))
    }

    /// The loop in which the value itself varies.
    pub fn own_loop(&self) -> Option<Loop> {
        self.trail.read(|marks| marks.each)
    }

    /// The same, or one in which something inside its collections varies.
    pub fn any_loop(&self) -> Option<Loop> {
        if !self.nesting().has_loop {
            return None;
        }
        self.own_loop().or_else(|| self.parts().iter().find_map(Self::any_loop))
    }

    pub fn in_loop(self, each: Option<Loop>) -> Self {
        if self.own_loop() == each {
            self
        } else {
            self.with_trail(Trail::of(&Marks { each, loading: self.loading() }))
        }
    }

    /// As it is after the loop at this spot, or after any loop.
    pub fn out_of_loop(&self, ended: Option<Spot>) -> Self {
        if !self.nesting().has_loop {
            return *self;
        }
        let lasting = self.own_loop().filter(|each| ended.is_some_and(|ended| each.at != ended));
        self.map_inner(&|inner| inner.out_of_loop(ended)).in_loop(lasting)
    }

    /// With no marks at any depth.
    pub fn bare(&self) -> Self {
        let outside = Self { trail: Trail::default(), ..*self };
        if !outside.nesting().has_trail {
            return outside;
        }
        remember(|memo| &mut memo.bare, outside, || outside.map_inner(&Self::bare))
    }

    /// The types directly inside its collections.
    pub fn parts(&self) -> SmallVec<[Self; 6]> {
        let mut parts = SmallVec::new();
        for atom in self.atoms().iter() {
            match *atom {
                Atom::List(_) => parts.push(atom.elements()),
                Atom::Tuple(items) => parts.extend_from_slice(&items.get()),
                Atom::Hash(shape) => parts.extend(shape.get().types().copied()),
                _ => {}
            }
        }
        parts
    }

    /// The same atoms, with marks that also stand for the other value.
    pub fn with_marks_of(&self, other: &Self) -> Self {
        if self == other || !(self.nesting().has_trail || other.nesting().has_trail) {
            return *self;
        }
        let inner = |atom: &Atom| match *atom {
            Atom::List(_) => Atom::list(atom.elements().with_marks_of(&other.elements())),
            Atom::Tuple(items) => {
                let items = items.get();
                let marked = items.iter().enumerate().map(|(index, item)| item.with_marks_of(&other.part(index)));
                Atom::Tuple(Id::of(&marked.collect::<SmallVec<[Self; 6]>>()))
            }
            Atom::Hash(shape) if let Some(theirs) = other.shape() => {
                Atom::Hash(Id::of(&shape.get().with_marks_of(&theirs)))
            }
            atom => atom,
        };
        let atoms = Kept::of(&self.atoms().iter().map(inner).collect::<SmallVec<[Atom; 8]>>());
        Self { atoms, ..*self }.with_trail(self.joined_trail(other))
    }

    pub(super) fn joined_trail(&self, other: &Self) -> Trail {
        if self.trail == other.trail {
            return self.trail;
        }
        let sides = [self, other].map(|value| (value.trail, value.may_be_records()));
        let join = || {
            let has_loading = sides.iter().any(|(trail, _)| trail.marks().loading.is_some());
            // Records that have no marks were loaded in a way that is not known.
            let [own, other] = sides.map(|(trail, are_records)| {
                let Marks { each, loading } = trail.marks();
                Marks { each, loading: loading.or((are_records && has_loading).then(Loading::default)) }
            });
            Trail::of(&own.or(other))
        };
        remember(|memo| &mut memo.trails, sides, join)
    }

    fn may_be_records(&self) -> bool {
        self.unknown || self.has_objects() || self.has_relation()
    }

    pub fn has_relation(&self) -> bool {
        self.atoms.has(super::atom::kind::ARRAY) && self.atoms().iter().any(|atom| matches!(atom, Atom::Relation(..)))
    }
}
