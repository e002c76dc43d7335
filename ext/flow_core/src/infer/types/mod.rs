//! What an expression can be: a small set of classes and literals, with what is doubtful about it.

mod atom;
mod atoms;
mod gist;
mod join;
mod marks;
mod nesting;
mod pool;
mod shape;
mod state;
mod trail;

use std::sync::Arc;

use atom::kind;
pub use atom::{Atom, Receiver};
use atoms::{Atoms, Kept};
pub use gist::Gist;
pub(super) use gist::Grain;
pub(super) use join::{JoinKey, Joined};
pub use marks::{Loading, Loop, Path, Preloaded, Spot};
use nesting::Nesting;
pub use pool::{Id, Pool};
pub use shape::Shape;
use smallvec::SmallVec;
pub use state::{Birth, Making, Origin, Row, State, Via};
pub use trail::Trail;

use crate::Name;
use crate::infer::memo::remember;
use crate::program::NamespaceId;

pub(super) const LONGEST_TUPLE: usize = 6;

/// The arguments of a call or the parameters of a routine.
pub(super) type Types = SmallVec<[Type; 3]>;

/// With no atoms and not `unknown`, nothing has been found to flow here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    atoms: Kept,
    /// It can also be something that could not be worked out.
    pub unknown: bool,
    /// Some of its atoms come only from a name or a convention.
    pub guessed: bool,
    /// It may have values that the atoms leave out, as a variable that is not set yet has, so it decides no condition.
    pub inexact: bool,
    /// It follows from taking the environment for production.
    pub of_environment: bool,
    /// It had too many literals, and `Plain` stands for the later ones.
    widened: bool,
    pub trail: Trail,
}

impl From<Atom> for Type {
    fn from(atom: Atom) -> Self {
        Self { atoms: Kept::One(atom), ..Self::default() }
    }
}

impl Type {
    pub fn unknown() -> Self {
        Self { unknown: true, ..Self::default() }
    }

    pub fn plain() -> Self {
        Atom::Plain.into()
    }

    pub fn list(element: Type) -> Self {
        Atom::list(element).into()
    }

    pub fn array(items: &[Type]) -> Self {
        if items.len() > LONGEST_TUPLE {
            Self::list(items.iter().copied().collect())
        } else {
            Atom::Tuple(Id::of(items)).into()
        }
    }

    pub fn hash(shape: Shape) -> Self {
        Atom::Hash(Id::of(&shape)).into()
    }

    pub fn foreign(path: impl Into<Name>) -> Self {
        Atom::Foreign(path.into()).into()
    }

    pub fn atoms(&self) -> Atoms {
        self.atoms.get()
    }

    /// Its atom, if it has exactly one.
    pub fn only(&self) -> Option<Atom> {
        if let Kept::One(atom) = self.atoms { Some(atom) } else { None }
    }

    /// Nothing useful is known: it is empty, unknown, or only nil.
    pub fn is_blank(&self) -> bool {
        !self.atoms.has(kind::TRUTHY)
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.atoms, Kept::None) && !self.unknown
    }

    pub fn guess(self) -> Self {
        Self { guessed: !matches!(self.atoms, Kept::None), ..self }
    }

    /// Each atom replaced by a type. What is doubtful about this one stays doubtful.
    pub fn map(&self, each: impl FnMut(&Atom) -> Type) -> Self {
        let mut mapped: Self = self.atoms().iter().map(each).collect();
        mapped.unknown |= self.unknown;
        mapped.inexact |= self.inexact;
        mapped.of_environment |= self.of_environment;
        mapped.guessed |= self.guessed && !matches!(mapped.atoms, Kept::None);
        mapped.with_trail(mapped.trail.or_else(self.trail))
    }

    pub fn without(&self, unwanted: impl Fn(&Atom) -> bool) -> Self {
        let atoms = self.atoms();
        if !atoms.iter().any(&unwanted) {
            return *self;
        }
        let wanted: SmallVec<[Atom; 8]> = atoms.iter().filter(|atom| !unwanted(atom)).copied().collect();
        Self { atoms: Kept::of(&wanted), ..*self }
    }

    pub fn truthy(&self) -> Self {
        if self.atoms.has(kind::FALSY) { self.without(Atom::is_falsy) } else { *self }
    }

    pub fn may_be_missing(&self) -> bool {
        self.atoms.has(kind::MISSING)
    }

    pub fn may_be_block_result(&self) -> bool {
        self.atoms.has(kind::BLOCK_RESULT)
    }

    pub fn has_objects(&self) -> bool {
        self.atoms.has(kind::OBJECT)
    }

    /// Whether it can be a record that is new or fresh, which it stays only until some save.
    pub fn has_young_record(&self) -> bool {
        self.atoms.has(kind::YOUNG_RECORD)
    }

    pub fn has_new_record(&self) -> bool {
        self.has_young_record() && self.objects().any(|(_, state)| state.row == Row::New)
    }

    pub fn objects(&self) -> impl Iterator<Item = (Receiver, State)> + use<> {
        let atoms = if self.has_objects() { self.atoms() } else { Kept::None.get() };
        atoms
            .into_values()
            .filter_map(|atom| if let Atom::Object(receiver, state) = atom { Some((receiver, state)) } else { None })
    }

    /// With the state of each instance replaced.
    pub fn map_states(&self, change: impl Fn(Receiver, State) -> State) -> Self {
        self.map(|atom| match *atom {
            Atom::Object(receiver, state) if !receiver.side.singleton => {
                Atom::Object(receiver, change(receiver, state)).into()
            }
            other => other.into(),
        })
    }

    /// The same for the records that are new or fresh, also inside its collections.
    pub fn map_young(&self, change: &impl Fn(Receiver, State) -> State) -> Self {
        if !self.nesting().has_young_record {
            return *self;
        }
        let young = |receiver, state: State| {
            if matches!(state.row, Row::New | Row::Fresh) { change(receiver, state) } else { state }
        };
        self.map_inner(&|inner| inner.map_young(change)).map_states(young)
    }

    /// Without telling one record of a class from another, also inside its collections.
    pub fn anonymous(&self) -> Self {
        if !self.nesting().has_known_origin {
            return *self;
        }
        let anonymous = |atom: &Atom| atom.anonymous().into();
        remember(|memo| &mut memo.anonymous, *self, || self.map_inner(&Self::anonymous).map(anonymous))
    }

    /// As it is after being kept where any code may have saved it.
    pub fn aged(&self) -> Self {
        self.map_young(&|_, state| state.with(if state.row == Row::New { Row::Either } else { Row::Stored }))
    }

    /// For the tables of the whole app, which decide nothing anyway and should not grow for this alone.
    pub fn firm(self) -> Self {
        Self { inexact: false, ..self }
    }

    pub fn loosened(self) -> Self {
        Self { inexact: true, ..self }
    }

    /// Its atoms are all that it can be.
    pub fn is_exact(&self) -> bool {
        !(self.unknown || self.inexact || self.guessed || self.widened || self.is_empty())
    }

    /// What it is when it is not left out.
    pub fn given(&self) -> Self {
        if self.may_be_missing() { self.without(|atom| *atom == Atom::Missing) } else { *self }
    }

    /// With nil in place of what is left out.
    pub fn or_nil(self) -> Self {
        if self.may_be_missing() { self.given().or(&Atom::Nil.into()) } else { self }
    }

    /// None unless every value it can have is true, or every one false.
    pub fn truth(&self) -> Option<bool> {
        let (truthy, falsy) = (self.atoms.has(kind::TRUTHY), self.atoms.has(kind::FALSY));
        let is_unsure = |atom: &Atom| {
            matches!(
                atom,
                Atom::Plain
                    | Atom::Foreign(_)
                    | Atom::Attached(..)
                    | Atom::Params(_)
                    | Atom::Object(..)
                    | Atom::Changes(..)
                    | Atom::BlockResult
                    | Atom::BlockElements
                    | Atom::BlockPart(_)
            )
        };
        (self.is_exact() && truthy != falsy && !self.atoms().iter().any(is_unsure)).then_some(truthy)
    }

    pub fn elements(&self) -> Self {
        self.map(Atom::elements)
    }

    /// With arrays and relations opened, at any depth.
    pub fn flattened(&self) -> Self {
        if !self.atoms.has(kind::ARRAY) {
            return *self;
        }
        self.map(|atom| if atom.kinds() & kind::ARRAY == 0 { (*atom).into() } else { atom.elements().flattened() })
    }

    /// The part at `index` when it is destructured.
    pub fn part(&self, index: usize) -> Self {
        self.map(|atom| match atom {
            Atom::Tuple(items) => {
                // Other code may have added to the list.
                items.read(|items| items.get(index).copied()).unwrap_or(Self::from(Atom::Missing).loosened()).or_nil()
            }
            Atom::List(_) | Atom::Relation(..) | Atom::Plain | Atom::Foreign(_) => atom.elements(),
            other => if index == 0 { *other } else { Atom::Nil }.into(),
        })
    }

    /// The strings and symbols among its atoms.
    pub fn names(&self) -> impl Iterator<Item = Name> + use<> {
        self.atoms().into_values().filter_map(|atom| match atom {
            Atom::Sym(name) | Atom::Str(name) => Some(name),
            _ => None,
        })
    }

    /// Its names, if it can be nothing else.
    pub fn only_names(&self) -> Option<SmallVec<[Name; 2]>> {
        let is_name_or_falsy = |atom: &Atom| matches!(atom, Atom::Sym(_) | Atom::Str(_)) || atom.is_falsy();
        (!self.unknown && !self.is_blank() && self.atoms().iter().all(is_name_or_falsy)).then(|| self.names().collect())
    }

    pub fn receivers(&self) -> impl Iterator<Item = Receiver> + use<> {
        self.objects().map(|(receiver, _)| receiver)
    }

    pub fn classes(&self) -> impl Iterator<Item = NamespaceId> + use<> {
        self.receivers().filter(|receiver| receiver.side.singleton).map(Receiver::class)
    }

    pub fn shape(&self) -> Option<Arc<Shape>> {
        let atoms = self.atoms.has(kind::HASH).then(|| self.atoms())?;
        atoms.iter().find_map(|atom| if let Atom::Hash(shape) = atom { Some(shape.get()) } else { None })
    }
}
