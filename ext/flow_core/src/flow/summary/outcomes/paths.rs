//! The paths through some code, grouped by how they leave it, each group with what all of them and some of them send.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::Name;
use crate::document::Condition;
use crate::flow::body::Op;
use crate::flow::summary::effects::Place;

/// Sets of effects, by their positions in one flow's list of them.
#[derive(Clone, Default)]
pub(super) struct Sent {
    pub always: FixedBitSet,
    /// Sent by every path too, but only once the transaction around it commits.
    pub on_commit: FixedBitSet,
    /// Includes the other two.
    pub may: FixedBitSet,
}

impl Sent {
    pub fn then(&mut self, later: &Self) {
        self.always.union_with(&later.always);
        self.on_commit.union_with(&later.on_commit);
        self.may.union_with(&later.may);
    }

    /// For paths that send either this or the other.
    fn or(&mut self, other: &Self) {
        let mut committed = self.promised();
        committed.intersect_with(&other.promised());
        self.always.intersect_with(&other.always);
        committed.difference_with(&self.always);
        self.on_commit = committed;
        self.may.union_with(&other.may);
    }

    /// What every path has sent, if no transaction is rolled back any more.
    pub fn promised(&self) -> FixedBitSet {
        if self.on_commit.is_clear() { self.always.clone() } else { &self.always | &self.on_commit }
    }

    pub fn doubtful(&self) -> Self {
        Self { may: self.may.clone(), ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Exit {
    /// It goes on with what follows.
    Onward,
    /// The same, just after a save that succeeded or was refused.
    Saved(bool),
    Return,
    Next,
    Break,
    Throw,
    /// None where the class is not known.
    Raise(Option<Name>),
}

#[derive(Clone, Copy)]
pub(super) struct Response<'a> {
    pub place: Place<'a>,
    pub status: Option<u16>,
    pub guard: Option<Condition>,
}

#[derive(Clone)]
pub(super) struct Group<'a> {
    pub exit: Exit,
    pub response: Option<Response<'a>>,
    pub sent: Sent,
}

#[derive(Clone, Default)]
pub(super) struct Paths<'a>(pub SmallVec<[Group<'a>; 1]>);

impl Group<'_> {
    pub fn goes_on(&self) -> bool {
        matches!(self.exit, Exit::Onward | Exit::Saved(_))
    }

    fn key(&self) -> (Exit, Option<(*const Op, Option<u16>)>) {
        (self.exit, self.response.map(|response| (std::ptr::from_ref(response.place.op), response.status)))
    }
}

impl<'a> Paths<'a> {
    pub fn one(exit: Exit, sent: Sent) -> Self {
        Self([Group { exit, response: None, sent }].into())
    }

    /// The one path through code that does nothing.
    pub fn idle() -> Self {
        Self::one(Exit::Onward, Sent::default())
    }

    pub fn is_idle(&self) -> bool {
        matches!(&self.0[..], [only] if only.exit == Exit::Onward && only.response.is_none() && only.sent.may.is_clear())
    }

    pub fn add(&mut self, group: Group<'a>) {
        match self.0.iter_mut().find(|known| known.key() == group.key()) {
            Some(known) => known.sent.or(&group.sent),
            None => self.0.push(group),
        }
    }

    pub fn or(mut self, other: Self) -> Self {
        for group in other.0 {
            self.add(group);
        }
        self
    }

    /// Removes the groups that pass the test, and gives them.
    pub fn take(&mut self, test: impl Fn(&Group) -> bool) -> Self {
        let (taken, kept) = std::mem::take(&mut self.0).into_iter().partition(|group| test(group));
        self.0 = kept;
        Self(taken)
    }

    pub fn map(self, change: impl Fn(Group<'a>) -> Group<'a>) -> Self {
        Self::default().or(Self(self.0.into_iter().map(change).collect()))
    }

    /// With those that leave in one of these ways going on.
    pub fn absorbing(self, exits: &[Exit]) -> Self {
        let is_absorbed = |group: &Group| exits.contains(&group.exit) || matches!(group.exit, Exit::Saved(_));
        if !self.0.iter().any(is_absorbed) {
            return self;
        }
        self.map(|group| if is_absorbed(&group) { Group { exit: Exit::Onward, ..group } } else { group })
    }

    /// Each path that goes on, followed by each of `later`.
    pub fn then(mut self, later: &Self) -> Self {
        if later.is_idle() {
            return self.absorbing(&[]);
        }
        for first in self.take(|group| group.goes_on()).0 {
            // Rails refuses a second response, so a path that seems to make one is not taken.
            for second in later.0.iter().filter(|second| first.response.is_none() || second.response.is_none()) {
                let mut sent = first.sent.clone();
                sent.then(&second.sent);
                let response = first.response.or(second.response).filter(|_| !matches!(second.exit, Exit::Raise(_)));
                self.add(Group { exit: second.exit, response, sent });
            }
        }
        self
    }

    /// For code that may not run, or may not be this code.
    pub fn optional(self) -> Self {
        if self.is_idle() { self } else { self.or(Self::idle()) }
    }

    /// All that any path may send.
    pub fn may(&self) -> Sent {
        let mut all = Sent::default();
        for group in &self.0 {
            all.may.union_with(&group.sent.may);
        }
        all
    }

    pub fn doubtful(self) -> Self {
        self.map(|group| Group { sent: group.sent.doubtful(), ..group })
    }
}
