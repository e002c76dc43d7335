//! What is known of one object beyond its class: where it comes from and, for a record, whether it has a row.

use super::pool::Id;
use super::{Gist, Receiver};
use crate::Name;
use crate::infer::facts::Code;
use crate::program::NamespaceId;
use crate::rails::AssociationId;
use crate::syntax::CallId;

/// Objects that are known through other objects, as `order.customer.address` is, are told apart to this depth.
const DEEPEST_ORIGIN: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub row: Row,
    pub origin: Origin,
}

/// Whether a record has a row yet, which decides between insert and update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Row {
    New,
    /// Just inserted, with no row anywhere that belongs to it.
    Fresh,
    Stored,
    /// Stored, and its last save was an update.
    Updated,
    Either,
}

/// Which object of one flow a value is. Whole-app inference does not tell objects apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Birth {
    Controller,
    /// What a controller or a mailer of this origin renders its templates on.
    View {
        owner: Origin,
        format: Option<Name>,
    },
    /// A record that a call builds or finds.
    Record {
        code: Code,
        call: Option<CallId>,
        class: Receiver,
        making: Making,
    },
    /// Any other object, by the classes and literals that its `new` is given.
    Object {
        class: Receiver,
        made_from: Gist,
    },
    /// What an association of another record loads.
    Member {
        owner: Origin,
        association: AssociationId,
        depth: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Making {
    Found,
    Built,
    /// Built and saved by one call, so that only its own callbacks see it while it is new.
    Created,
}

/// The association whose collection a relation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Via {
    pub id: AssociationId,
    pub owner_row: Row,
    pub members: Origin,
    /// A query or a scope has narrowed the collection, so it can build but not be added to.
    pub is_narrowed: bool,
}

impl State {
    pub const UNKNOWN: Self = Self { row: Row::Either, origin: Origin::ANY };
    pub const NEW: Self = Self { row: Row::New, origin: Origin::ANY };
    pub const STORED: Self = Self { row: Row::Stored, origin: Origin::ANY };
    pub const GUESSED: Self = Self { row: Row::Either, origin: Origin::GUESSED };

    /// The same for any record of its class. Another object keeps its origin, under which its variables are kept.
    pub fn anonymous(self) -> Self {
        let row = if self.row.is_stored() { Row::Stored } else { self.row };
        match self.origin {
            origin if origin.was_built() && row != Row::Stored => Self { row, origin: Origin::BUILT },
            origin if origin.is_record() => Self { row, origin: Origin::ANY },
            _ => self,
        }
    }

    pub fn with(self, row: Row) -> Self {
        Self { row, ..self }
    }
}

impl Row {
    pub fn is_stored(self) -> bool {
        matches!(self, Self::Fresh | Self::Stored | Self::Updated)
    }
}

impl Via {
    pub fn of(id: AssociationId, owner_row: Row, members: Origin) -> Self {
        Self { id, owner_row, members, is_narrowed: false }
    }

    pub fn narrowed(self) -> Self {
        Self { is_narrowed: true, ..self }
    }

    pub fn owner(self) -> State {
        let origin = match self.members.birth() {
            Some(Birth::Member { owner, .. }) => owner,
            _ => Origin::ANY,
        };
        State { row: self.owner_row, origin }
    }
}

impl Origin {
    /// It may be any object of its class.
    pub const ANY: Self = Self(0);
    /// The same, where only a name gave the class. It then stands for no subclass and no includer.
    pub const GUESSED: Self = Self(1);
    /// It is one of the records that the flow has built.
    const BUILT: Self = Self(2);
    const FIRST: u32 = 3;

    pub fn of(birth: Birth) -> Self {
        if birth.depth() > DEEPEST_ORIGIN { Self::ANY } else { Self(Id::of(&birth).index() + Self::FIRST) }
    }

    pub fn member(self, association: AssociationId) -> Self {
        Self::of(Birth::Member { owner: self, association, depth: self.depth() + 1 })
    }

    pub fn is_known(self) -> bool {
        self.0 >= Self::FIRST
    }

    pub fn is_record(self) -> bool {
        matches!(self.birth(), Some(Birth::Record { .. } | Birth::Member { .. }))
    }

    pub fn birth(self) -> Option<Birth> {
        Some(Id::<Birth>::at(self.0.checked_sub(Self::FIRST)?).read(|birth| **birth))
    }

    pub fn depth(self) -> u8 {
        self.birth().map_or(0, Birth::depth)
    }

    pub fn was_created(self) -> bool {
        matches!(self.birth(), Some(Birth::Record { making: Making::Created, .. }))
    }

    pub fn was_built(self) -> bool {
        self == Self::BUILT
            || matches!(self.birth(), Some(Birth::Record { making: Making::Built | Making::Created, .. }))
    }

    /// False for a record that was read from the database, and so was not inserted by this flow.
    pub fn may_be_built(self) -> bool {
        !matches!(self.birth(), Some(Birth::Record { making: Making::Found, .. } | Birth::Member { .. }))
    }

    /// False for an object that the flow itself made or loaded.
    pub fn may_be_given(self) -> bool {
        match self.birth() {
            Some(Birth::Member { owner, .. }) => owner.may_be_given(),
            birth => birth.is_none() && self != Self::BUILT,
        }
    }

    /// Whether it is a record that was built from exactly this class, and so is of none of its subclasses.
    pub fn is_built_as(self, wanted: NamespaceId) -> bool {
        matches!(self.birth(), Some(Birth::Record { class, making: Making::Built | Making::Created, .. }) if !class.open && class.class() == wanted)
    }

    /// Whether the two can be the very same object.
    pub fn may_be(self, other: Self) -> bool {
        if self == other || !self.is_known() || !other.is_known() {
            return true;
        }
        match (self.birth(), other.birth()) {
            (
                Some(Birth::Member { owner: a, association: x, .. }),
                Some(Birth::Member { owner: b, association: y, .. }),
            ) => x == y && a.may_be(b),
            _ => false,
        }
    }
}

impl Birth {
    fn depth(self) -> u8 {
        match self {
            Self::Controller | Self::View { .. } | Self::Record { .. } | Self::Object { .. } => 0,
            Self::Member { depth, .. } => depth,
        }
    }
}
