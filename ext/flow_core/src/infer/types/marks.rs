//! What decides which queries a value leads to: the loop in which it varies, and how its records are loaded.

use crate::Name;
use crate::infer::facts::Code;
use crate::program::NamespaceId;
use crate::rails::AssociationId;

/// A line of a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot {
    pub code: Code,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub at: Spot,
    /// Where the relation was built that it goes over.
    pub built: Option<Spot>,
}

/// Associations, each of the records that the one before leads to.
pub type Path = Vec<Name>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks {
    /// The value is another in each round of this loop.
    pub each: Option<Loop>,
    pub loading: Option<Loading>,
}

/// How a relation loads its records, or how a record was loaded. By default nothing is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loading {
    /// The tables that the query reads besides its model's.
    pub joined: Vec<Name>,
    pub preloads: Vec<Path>,
    /// There are no preloads but those that are listed.
    pub is_known: bool,
    pub preloaded: Preloaded,
    pub built: Option<Spot>,
    /// What leads here from the records of that relation.
    pub way: Path,
    /// The association whose records these are.
    pub via: Option<AssociationId>,
    /// The model whose association the loop goes over that led here.
    pub within: Option<NamespaceId>,
}

/// Whether a collection's records were loaded with its owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Preloaded {
    Yes,
    No,
    #[default]
    Perhaps,
    /// It is a query of its own, which no `includes` can answer.
    Never,
}

impl Loading {
    /// Of a query that has no preloads yet.
    pub fn fresh(built: Option<Spot>) -> Self {
        Self { is_known: true, preloaded: Preloaded::Never, built, ..Self::default() }
    }

    /// Takes in the joins and the preloads of a scope.
    pub fn merge(&mut self, other: &Self) {
        self.join(other.joined.iter().copied());
        self.preload(other.preloads.iter().cloned());
        self.is_known &= other.is_known;
    }

    pub fn join(&mut self, tables: impl IntoIterator<Item = Name>) {
        self.joined.extend(tables);
        self.joined.sort_unstable();
        self.joined.dedup();
    }

    pub fn preload(&mut self, paths: impl IntoIterator<Item = Path>) {
        self.preloads.extend(paths);
        self.preloads.sort_unstable();
        self.preloads.dedup();
    }
}

impl Marks {
    /// Of a value that is either. What varies in a loop keeps its own story, so that a finding holds for that loop.
    pub(super) fn or(self, other: Self) -> Self {
        let (mut kept, other) = if self.each.is_none() && other.each.is_some() { (other, self) } else { (self, other) };
        match (&mut kept.loading, other.loading) {
            (Some(own), Some(theirs)) if kept.each == other.each => {
                own.merge(&theirs);
                own.via = own.via.or(theirs.via);
                if own.preloaded != theirs.preloaded {
                    own.preloaded = Preloaded::Perhaps;
                }
            }
            (Some(own), Some(theirs)) => own.join(theirs.joined),
            (None, theirs) => kept.loading = theirs,
            (Some(_), None) => {}
        }
        kept
    }
}
