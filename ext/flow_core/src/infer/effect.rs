//! What a call does to the world outside the process, and what it does with its block.

use thin_vec::ThinVec;

use crate::Name;
use crate::rails::Sql;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Sql(Sql),
    /// A write whose statements stand in the call's targets or, where it has none, are not known.
    Write,
    Lock,
    Enqueue(Enqueue),
    /// With a word for the channel, such as `http`.
    Io(Option<Name>),
    /// Delivered inline, with the mailer's action as `Mailer#action`.
    Mail(Option<Name>),
    Broadcast,
    Cache,
    /// With the name of the event.
    Notify(Option<Name>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Enqueue {
    /// The job's or the mailer's class.
    pub job: Name,
    /// For a mail, `Mailer#action`.
    pub mail: Option<Name>,
    /// Inside a transaction, it is held back until that commits.
    pub waits: bool,
}

impl Effect {
    pub fn enqueue(job: impl Into<Name>) -> Self {
        Self::Enqueue(Enqueue { job: job.into(), mail: None, waits: false })
    }

    pub fn is_write(self) -> bool {
        matches!(self, Self::Sql(_) | Self::Write)
    }

    pub fn as_sql(self) -> Option<Sql> {
        if let Self::Sql(sql) = self { Some(sql) } else { None }
    }

    pub fn as_enqueue(self) -> Option<Enqueue> {
        if let Self::Enqueue(enqueue) = self { Some(enqueue) } else { None }
    }

    /// The channel, the mail or the event, where it has one.
    pub fn detail(self) -> Option<Name> {
        match self {
            Self::Io(detail) | Self::Mail(detail) | Self::Notify(detail) => detail,
            Self::Enqueue(enqueue) => enqueue.mail,
            _ => None,
        }
    }
}

/// How often, and when, a method runs its block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Runs {
    Once,
    /// Any number of times, or never.
    #[default]
    Maybe,
    /// Once for each element.
    Each,
    /// It keeps the block, for whoever calls it.
    Later,
    AfterCommit,
}

/// What a method of Ruby, Rails or a gem does with its block. That of the app's own is read from its body.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BlockUse {
    pub runs: Runs,
    pub in_transaction: bool,
    /// The classes of exception that get no further than the call.
    pub swallows: ThinVec<Name>,
    /// The classes that it takes for a signal to itself, as a transaction takes a rollback.
    pub signals: ThinVec<Name>,
}
