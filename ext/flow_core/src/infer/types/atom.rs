//! One thing that a value can be.

use super::pool::{Ends, Id};
use super::{Origin, Row, Shape, State, Type, Via};
use crate::Name;
use crate::infer::memo::remember;
use crate::program::{ClosureId, NamespaceId, Side};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Nil,
    /// An argument, a key or an element that is left out.
    Missing,
    Bool(bool),
    Int(i64),
    Sym(Name),
    Str(Name),
    /// A string of which only the start and the end are known.
    Affixed(Id<Ends>),
    /// Some string, number, time or other value that holds no object of the app.
    Plain,
    /// An instance or a class, as the receiver says.
    Object(Receiver, State),
    Relation(NamespaceId, Option<Via>),
    List(Id<Type>),
    Tuple(Id<[Type]>),
    Hash(Id<Shape>),
    /// Request parameters, with the key that was required.
    Params(Name),
    Proc(ClosureId),
    /// An object of Ruby, Rails or a gem, by the path of calls that gave it.
    Foreign(Name),
    /// Active Storage's attachment of a record of this class.
    Attached(NamespaceId, Name),
    /// The `proxy_association` of a record of this class.
    ProxyAssociation(NamespaceId),
    /// A lambda that a method made, by the key of its slots.
    Lambda(Name),
    /// A mailer's action that has not been delivered.
    Mail(NamespaceId, Name),
    /// Delayed Job's and Sidekiq's `object.delay`.
    Delayed(Receiver),
    /// The attributes that a record has changed, as `changes` gives them or, where it is true, `saved_changes`.
    Changes(NamespaceId, State, bool),
    /// Those of them that were asked for, where it is known that there are none.
    NoChanges,
    /// What a route's helper gives, by the pattern of that route.
    Path(Name),
    /// A status that a routine can respond with, and the symbol that gave it.
    Status(u16, Option<Name>),
    /// A routine has inserted a row into this table, for this record where that is known.
    Inserted(Name, Option<Origin>),
    /// Inside `suppress`, no record of this class is saved.
    Suppressed(NamespaceId),
    /// Inside `no_touching`, none is touched.
    Untouched(NamespaceId),
    /// Stands for what the call's block gives, until the caller fills it in.
    BlockResult,
    /// The same, with any array opened.
    BlockElements,
    /// One part of the pair that the block gives.
    BlockPart(u8),
}

/// Bits for the kinds of atom that a type is most often asked whether it has.
pub(super) mod kind {
    pub const FALSY: u8 = 1;
    pub const TRUTHY: u8 = 1 << 1;
    pub const MISSING: u8 = 1 << 2;
    pub const OBJECT: u8 = 1 << 3;
    pub const YOUNG_RECORD: u8 = 1 << 4;
    pub const ARRAY: u8 = 1 << 5;
    pub const HASH: u8 = 1 << 6;
    pub const BLOCK_RESULT: u8 = 1 << 7;
}

impl Atom {
    pub fn list(element: Type) -> Self {
        Self::List(Id::of(&element))
    }

    pub fn affixed(start: Name, end: Name) -> Self {
        Self::Affixed(Id::of(&(start, end)))
    }

    /// What is known of a string's start and end. One that is known in full is both.
    pub fn ends(&self) -> Option<Ends> {
        match *self {
            Self::Str(text) => Some((text, text)),
            Self::Affixed(ends) => Some(*ends.get()),
            _ => None,
        }
    }

    /// For a relation, that of its records.
    pub fn origin(&self) -> Origin {
        match *self {
            Self::Object(_, state) | Self::Changes(_, state, _) => state.origin,
            Self::Relation(_, Some(via)) => via.members,
            _ => Origin::ANY,
        }
    }

    pub(super) fn anonymous(&self) -> Self {
        match *self {
            Self::Object(receiver, state) => Self::Object(receiver, state.anonymous()),
            Self::Changes(class, state, is_saved) => Self::Changes(class, state.anonymous(), is_saved),
            Self::Relation(class, Some(via)) => {
                Self::Relation(class, Some(Via { owner_row: Row::Either, members: Origin::ANY, ..via }))
            }
            other => other,
        }
    }

    pub(super) fn kinds(&self) -> u8 {
        match self {
            Self::Nil | Self::Bool(false) => kind::FALSY,
            Self::Missing => kind::FALSY | kind::MISSING,
            Self::Object(_, State { row: Row::New | Row::Fresh, .. }) => {
                kind::TRUTHY | kind::OBJECT | kind::YOUNG_RECORD
            }
            Self::Object(..) => kind::TRUTHY | kind::OBJECT,
            Self::List(_) | Self::Tuple(_) | Self::Relation(..) => kind::TRUTHY | kind::ARRAY,
            Self::Hash(_) => kind::TRUTHY | kind::HASH,
            Self::BlockResult => kind::TRUTHY | kind::BLOCK_RESULT,
            _ => kind::TRUTHY,
        }
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(
            self,
            Self::Int(_) | Self::Sym(_) | Self::Str(_) | Self::Affixed(_) | Self::Foreign(_) | Self::Params(_)
        )
    }

    pub(super) fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Tuple(_) | Self::Hash(_))
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Sym(_) | Self::Str(_) | Self::Affixed(_) | Self::Path(_) | Self::Plain)
    }

    pub(super) fn is_falsy(&self) -> bool {
        matches!(self, Self::Nil | Self::Missing | Self::Bool(false))
    }

    /// What `each` gives.
    pub fn elements(&self) -> Type {
        match *self {
            Self::List(element) => element.read(|element| **element),
            Self::Tuple(items) => {
                remember(|memo| &mut memo.elements, *self, || items.get().iter().map(Type::given).collect())
            }
            Self::Relation(class, via) => {
                let state = State { row: Row::Stored, origin: via.map_or(Origin::ANY, |via| via.members) };
                Self::Object(Receiver { side: class.instances(), open: true }, state).into()
            }
            Self::Hash(shape) => {
                remember(|memo| &mut memo.elements, *self, || Type::array(&[shape.get().keys(), shape.get().values()]))
            }
            Self::Nil | Self::Missing => Type::default(),
            Self::Foreign(_) | Self::Attached(..) | Self::Object(..) | Self::BlockResult => Type::unknown(),
            _ => Self::Plain.into(),
        }
    }
}
