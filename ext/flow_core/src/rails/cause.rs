//! Why Rails or Ruby makes a call that the app did not write.

use crate::Name;
use crate::name::name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The controller's action, inside its filters.
    Action,
    /// The method that a chain of callbacks stands around, such as a job's `perform`.
    Main,
    /// The SQL statement of a save or a destroy.
    Write,
    /// The `if:` or `unless:` of a callback.
    Condition,
    RescueFrom,
    AfterCommit,
    AfterRollback,
    Autosave,
    Dependent,
    /// Any other callback or convention, which changes nothing about how the call runs: `before_save`, `assign`.
    Other(Name),
}

/// From the name of the macro or the convention.
impl From<&str> for Cause {
    fn from(word: &str) -> Self {
        match word {
            "after_commit" => Self::AfterCommit,
            "after_rollback" => Self::AfterRollback,
            other => Self::Other(other.into()),
        }
    }
}

impl From<Name> for Cause {
    fn from(word: Name) -> Self {
        word.as_str().into()
    }
}

impl Cause {
    pub fn word(self) -> Name {
        match self {
            Self::Action => name!("action"),
            Self::Main => name!("main"),
            Self::Write => name!("write"),
            Self::Condition => name!("condition"),
            Self::RescueFrom => name!("rescue_from"),
            Self::AfterCommit => name!("after_commit"),
            Self::AfterRollback => name!("after_rollback"),
            Self::Autosave => name!("autosave"),
            Self::Dependent => name!("dependent"),
            Self::Other(word) => word,
        }
    }

    /// Whether it is what the other callbacks of its chain stand around.
    pub fn is_centre(self) -> bool {
        matches!(self, Self::Action | Self::Main | Self::Write)
    }
}
