//! How well an app is understood.

use serde::Serialize;

use super::Diagnostic;
use super::query::Position;
use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Coverage {
    pub calls: Calls,
    /// The Gemfile's gems that are not modelled, the most called first. None without a lockfile.
    pub gems: Option<Vec<Gem>>,
    /// Constants of such gems, with the calls into each.
    pub constants: Vec<Use>,
    /// Macros of models and controllers that are not modelled, and modules whose code was not read.
    pub macros: Vec<Use>,
    pub mixins: Vec<Use>,
    pub hints: Vec<TypeHint>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The places in the app's code where a call reaches, or may reach, more of the app's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Calls {
    pub certain: usize,
    pub guessed: usize,
    pub not_followed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gem {
    pub name: Name,
    /// Into a constant that is named as the gem is.
    pub calls: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Use {
    pub name: Name,
    pub count: usize,
    /// The first.
    #[serde(flatten)]
    pub position: Position,
}

/// An entry for `types` in the config file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TypeHint {
    pub key: Name,
    /// A guess, from the key and from what is called on the value. None where those say too little.
    pub class: Option<Name>,
    /// The calls that it would settle.
    pub calls: usize,
    /// The first of them.
    #[serde(flatten)]
    pub position: Position,
}
