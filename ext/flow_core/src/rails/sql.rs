//! A statement that changes a table.

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Verb {
    Insert,
    Update,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sql {
    pub verb: Verb,
    pub table: Name,
}

impl Verb {
    pub fn word(self) -> &'static str {
        match self {
            Self::Insert => "insert",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }

    pub fn on(self, table: impl Into<Name>) -> Sql {
        Sql { verb: self, table: table.into() }
    }
}

impl Sql {
    /// How it is shown, such as `insert orders`.
    pub fn name(self) -> Name {
        [self.verb.word(), " ", &self.table].concat().into()
    }
}
