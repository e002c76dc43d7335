//! What an expression can be: a small set of classes and literals, which widens past a handful.

use std::sync::Arc;

use super::atoms::Atoms;
use super::shape::Shape;
use crate::Name;
use crate::program::{ClosureId, NamespaceId, Side};
use crate::rails::AssociationId;

const MOST_LITERALS: usize = 16;
const MOST_OBJECTS: usize = 40;
pub(super) const LONGEST_TUPLE: usize = 6;

/// What `self` is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Receiver {
    pub side: Side,
    /// It may also be any subclass or, for a module, any class that includes it.
    pub open: bool,
}

impl Receiver {
    pub fn exactly(side: Side) -> Self {
        Self { side, open: false }
    }

    pub fn class(self) -> NamespaceId {
        self.side.namespace
    }
}

/// Whether a record has a row yet, which decides between insert and update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    New,
    Stored,
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Atom {
    Nil,
    /// An argument, a key or an element that is left out.
    Missing,
    Bool(bool),
    Int(i64),
    Sym(Name),
    Str(Name),
    /// A string of which only the start and the end are known.
    Affixed(Name, Name),
    /// Some string, number, time or other value that holds no object of the app.
    Plain,
    /// An instance or a class, as the receiver says.
    Object(Receiver, Row),
    /// With the association whose collection it is.
    Relation(NamespaceId, Option<AssociationId>),
    /// The collection of a record that is not saved yet.
    Pending(NamespaceId, AssociationId),
    List(Arc<Type>),
    Tuple(Arc<[Type]>),
    Hash(Arc<Shape>),
    /// Request parameters, with the key that was required.
    Params(Name),
    Proc(ClosureId),
    /// An object of Ruby, Rails or a gem, by the path of calls that gave it.
    Foreign(Name),
    /// A mailer's action that has not been delivered.
    Mail(NamespaceId, Name),
    /// Delayed Job's and Sidekiq's `object.delay`.
    Delayed(Receiver),
    /// Stands for what the call's block gives, until the caller fills it in.
    BlockResult,
    /// The same, with any array opened.
    BlockElements,
}

/// With no atoms and not `unknown`, nothing has been found to flow here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Type {
    atoms: Atoms,
    /// It can also be something that could not be worked out.
    pub unknown: bool,
    /// Some of its atoms come only from a name or a convention.
    pub guessed: bool,
    /// It comes from a variable that may not have been set yet, so it decides no condition.
    pub may_be_unset: bool,
    /// It had too many literals, which `Plain` now stands for.
    widened: bool,
}

impl From<Atom> for Type {
    fn from(atom: Atom) -> Self {
        Self { atoms: Atoms::One(atom), ..Self::default() }
    }
}

impl FromIterator<Type> for Type {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        types.into_iter().reduce(|all, next| all.or(&next)).unwrap_or_default()
    }
}

impl Atom {
    fn is_literal(&self) -> bool {
        matches!(
            self,
            Self::Int(_) | Self::Sym(_) | Self::Str(_) | Self::Affixed(..) | Self::Foreign(_) | Self::Params(_)
        )
    }

    fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Tuple(_) | Self::Hash(_))
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Sym(_) | Self::Str(_) | Self::Affixed(..) | Self::Plain)
    }

    fn is_falsy(&self) -> bool {
        matches!(self, Self::Nil | Self::Missing | Self::Bool(false))
    }

    /// Two collections of one kind become one. None if they are of different kinds.
    fn merged(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Hash(a), Self::Hash(b)) => Self::Hash(Arc::new(a.joined(b))),
            (Self::Tuple(a), Self::Tuple(b)) => {
                let at = |items: &[Type], index: usize| items.get(index).cloned().unwrap_or(Self::Missing.into());
                Self::Tuple((0..a.len().max(b.len())).map(|index| at(a, index).or(&at(b, index))).collect())
            }
            (Self::List(_) | Self::Tuple(_), Self::List(_) | Self::Tuple(_)) => {
                Self::List(Arc::new(self.elements().or(&other.elements())))
            }
            _ => return None,
        })
    }

    /// What `each` gives.
    pub fn elements(&self) -> Type {
        match self {
            Self::List(element) => (**element).clone(),
            Self::Tuple(items) => items.iter().map(|item| item.without(|atom| *atom == Self::Missing)).collect(),
            Self::Relation(class, _) | Self::Pending(class, _) => {
                Self::Object(Receiver { side: class.instances(), open: true }, Row::Stored).into()
            }
            Self::Hash(shape) => Self::Tuple([shape.keys(), shape.values()].into()).into(),
            Self::Plain | Self::Params(_) => Self::Plain.into(),
            Self::Nil | Self::Missing => Type::default(),
            Self::Foreign(_) | Self::Object(..) | Self::BlockResult => Type::unknown(),
            _ => Self::Plain.into(),
        }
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
        Atom::List(Arc::new(element)).into()
    }

    pub fn array(items: Vec<Type>) -> Self {
        if items.len() > LONGEST_TUPLE {
            Self::list(items.into_iter().collect())
        } else {
            Atom::Tuple(items.into()).into()
        }
    }

    pub fn hash(shape: Shape) -> Self {
        Atom::Hash(Arc::new(shape)).into()
    }

    pub fn foreign(path: &str) -> Self {
        Atom::Foreign(path.into()).into()
    }

    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// Nothing useful is known: it is empty, unknown, or only nil.
    pub fn is_blank(&self) -> bool {
        self.atoms.iter().all(Atom::is_falsy)
    }

    pub fn is_empty(&self) -> bool {
        self.atoms.is_empty() && !self.unknown
    }

    pub fn guess(self) -> Self {
        Self { guessed: !self.atoms.is_empty(), ..self }
    }

    pub fn or(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    /// Whether it changed.
    pub fn add(&mut self, other: &Self) -> bool {
        let loosens = other.may_be_unset && !self.may_be_unset;
        self.may_be_unset |= loosens;
        if self.is_empty() {
            *self = Self { may_be_unset: self.may_be_unset, ..other.clone() };
            return !other.is_empty();
        }
        if other.is_empty()
            || (self.atoms.is_copy_of(&other.atoms) && (self.unknown, self.guessed) == (other.unknown, other.guessed))
        {
            return loosens;
        }
        let (was_unknown, was_guessed) = (self.unknown, self.guessed);
        let confirms = was_guessed && !other.guessed && self.atoms.iter().all(|atom| other.atoms.contains(atom));
        let mut grew = other.widened && !self.widened && self.widen();
        let mut has_new_class = false;
        for atom in other.atoms.iter() {
            let added = self.add_atom(atom);
            has_new_class |= added && !atom.is_falsy();
            grew |= added;
        }
        self.unknown |= other.unknown;
        self.guessed = (was_guessed && !confirms) || (other.guessed && has_new_class);
        grew || loosens || (was_unknown, was_guessed) != (self.unknown, self.guessed)
    }

    fn add_atom(&mut self, atom: &Atom) -> bool {
        if self.atoms.contains(atom) || (self.widened && atom.is_literal()) {
            return false;
        }
        if atom.is_collection()
            && let Some((index, merged)) =
                self.atoms.iter().enumerate().find_map(|(index, known)| Some((index, known.merged(atom)?)))
        {
            let grew = merged != self.atoms[index];
            if grew {
                self.atoms.replace(index, merged);
            }
            return grew;
        }
        if self.atoms.len() >= MOST_OBJECTS + MOST_LITERALS {
            return !std::mem::replace(&mut self.unknown, true);
        }
        self.atoms.push(atom.clone());
        if atom.is_literal()
            && self.atoms.len() > MOST_LITERALS
            && self.atoms.iter().filter(|atom| atom.is_literal()).count() > MOST_LITERALS
        {
            self.widen();
        }
        true
    }

    fn widen(&mut self) -> bool {
        self.widened = true;
        self.atoms = self
            .atoms
            .iter()
            .filter(|atom| !atom.is_literal() && **atom != Atom::Plain)
            .cloned()
            .chain([Atom::Plain])
            .collect();
        true
    }

    /// Each atom replaced by a type. What is doubtful about this one stays doubtful.
    pub fn map(&self, mut each: impl FnMut(&Atom) -> Type) -> Self {
        let mut mapped: Self = self.atoms.iter().map(&mut each).collect();
        mapped.unknown |= self.unknown;
        mapped.may_be_unset |= self.may_be_unset;
        mapped.guessed |= self.guessed && !mapped.atoms.is_empty();
        mapped
    }

    pub fn without(&self, unwanted: impl Fn(&Atom) -> bool) -> Self {
        if !self.atoms.iter().any(&unwanted) {
            return self.clone();
        }
        Self { atoms: self.atoms.iter().filter(|atom| !unwanted(atom)).cloned().collect(), ..*self }
    }

    pub fn truthy(&self) -> Self {
        self.without(Atom::is_falsy)
    }

    pub fn may_be_missing(&self) -> bool {
        self.atoms.contains(&Atom::Missing)
    }

    /// With nil in place of what is left out.
    pub fn or_nil(self) -> Self {
        if self.may_be_missing() { self.without(|atom| *atom == Atom::Missing).or(&Atom::Nil.into()) } else { self }
    }

    /// None unless every value it can have is true, or every one false.
    pub fn truth(&self) -> Option<bool> {
        let truth = |atom: &Atom| match atom {
            Atom::Plain | Atom::Foreign(_) | Atom::Params(_) | Atom::Object(..) | Atom::BlockResult => None,
            other => Some(!other.is_falsy()),
        };
        let first = truth(self.atoms.first().filter(|_| !self.unknown && !self.may_be_unset)?)?;
        self.atoms.iter().all(|atom| truth(atom) == Some(first)).then_some(first)
    }

    pub fn elements(&self) -> Self {
        self.map(Atom::elements)
    }

    /// With arrays and relations opened, at any depth.
    pub fn flattened(&self) -> Self {
        if !self
            .atoms
            .iter()
            .any(|atom| matches!(atom, Atom::List(_) | Atom::Tuple(_) | Atom::Relation(..) | Atom::Pending(..)))
        {
            return self.clone();
        }
        self.map(|atom| match atom {
            Atom::List(_) | Atom::Tuple(_) | Atom::Relation(..) | Atom::Pending(..) => atom.elements().flattened(),
            other => other.clone().into(),
        })
    }

    /// The part at `index` when it is destructured.
    pub fn part(&self, index: usize) -> Self {
        self.map(|atom| match atom {
            Atom::Tuple(items) => items.get(index).cloned().unwrap_or(Atom::Missing.into()).or_nil(),
            Atom::List(_) | Atom::Relation(..) | Atom::Pending(..) | Atom::Plain | Atom::Foreign(_) => atom.elements(),
            other => if index == 0 { other.clone() } else { Atom::Nil }.into(),
        })
    }

    /// The strings and symbols among its atoms.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.atoms.iter().filter_map(|atom| match atom {
            Atom::Sym(name) | Atom::Str(name) => Some(*name),
            _ => None,
        })
    }

    /// Its names, if it can be nothing else.
    pub fn only_names(&self) -> Option<Vec<Name>> {
        let names: Vec<_> = self.names().collect();
        (!self.unknown && !names.is_empty() && names.len() == self.truthy().atoms.len()).then_some(names)
    }

    pub fn receivers(&self) -> impl Iterator<Item = Receiver> {
        self.atoms.iter().filter_map(|atom| match atom {
            Atom::Object(receiver, _) => Some(*receiver),
            _ => None,
        })
    }

    pub fn classes(&self) -> impl Iterator<Item = NamespaceId> {
        self.receivers().filter(|receiver| receiver.side.singleton).map(Receiver::class)
    }

    pub fn shape(&self) -> Option<&Shape> {
        self.atoms.iter().find_map(|atom| match atom {
            Atom::Hash(shape) => Some(&**shape),
            _ => None,
        })
    }

    pub fn has_new_record(&self) -> bool {
        self.atoms.iter().any(|atom| matches!(atom, Atom::Object(_, Row::New)))
    }

    /// Each type directly inside its collections replaced.
    pub(super) fn map_inner(&self, each: &impl Fn(&Type) -> Type) -> Self {
        let inner = |atom: &Atom| match atom {
            Atom::List(element) => Atom::List(Arc::new(each(element))),
            Atom::Tuple(items) => Atom::Tuple(items.iter().map(each).collect()),
            Atom::Hash(shape) => Atom::Hash(Arc::new(shape.map_values(each))),
            other => other.clone(),
        };
        Self { atoms: self.atoms.iter().map(inner).collect(), ..*self }
    }

    /// Whether `test` holds for it or for any type inside it, given how deep that one lies.
    pub(super) fn any_within(&self, depth: usize, test: &impl Fn(&Type, usize) -> bool) -> bool {
        test(self, depth)
            || self.atoms.iter().any(|atom| match atom {
                Atom::List(element) => element.any_within(depth + 1, test),
                Atom::Tuple(items) => items.iter().any(|item| item.any_within(depth + 1, test)),
                Atom::Hash(shape) => shape.types().any(|value| value.any_within(depth + 1, test)),
                _ => false,
            })
    }

    pub(super) fn has_more_atoms_than(&self, most: usize) -> bool {
        let count = std::cell::Cell::new(0);
        self.any_within(0, &|inner, _| {
            count.set(count.get() + inner.atoms.len());
            count.get() > most
        })
    }

    /// Without collections nested deeper than `depth`, so that one which holds itself stops growing.
    pub(super) fn shallow(&self, depth: usize) -> Self {
        let is_collection = Atom::is_collection;
        if !self.any_within(0, &|inner, at| at >= depth && inner.atoms.iter().any(is_collection)) {
            self.clone()
        } else if depth == 0 {
            self.without(is_collection).or(&Self::unknown())
        } else {
            self.map_inner(&|inner| inner.shallow(depth - 1))
        }
    }

    /// With what the block gives in place of the atoms that stand for it.
    pub(super) fn with_block_result(self, result: &Type) -> Self {
        let stands_in = |atom: &Atom| matches!(atom, Atom::BlockResult | Atom::BlockElements);
        if !self.any_within(0, &|inner, _| inner.atoms.iter().any(stands_in)) {
            return self;
        }
        self.map_inner(&|inner| inner.clone().with_block_result(result)).map(|atom| match atom {
            Atom::BlockResult => result.clone(),
            Atom::BlockElements => result.flattened(),
            other => other.clone().into(),
        })
    }
}
