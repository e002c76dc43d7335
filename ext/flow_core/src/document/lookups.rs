//! The answers of `why`, `callers`, `access` and `unused`.

use serde::Serialize;

use super::query::{Endpoint, Hop, Position};
use super::{Check, Condition, Diagnostic, is_false};
use crate::Name;

#[derive(Clone, Debug, Serialize)]
pub struct Why {
    pub entry_point: Name,
    /// As it was understood.
    pub effect: String,
    /// The likeliest first.
    pub ways: Vec<Chain>,
    /// The further ways, each of which leaves the entry point at another call or ends at another line.
    pub other_ways: usize,
    /// The flow has calls that were not followed, so it may have more ways.
    #[serde(skip_serializing_if = "is_false")]
    pub incomplete: bool,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Chain {
    pub certain: bool,
    pub path: Vec<GuardedHop>,
}

#[derive(Clone, Debug, Serialize)]
pub struct GuardedHop {
    #[serde(flatten)]
    pub hop: Hop,
    /// What the step does at that line.
    pub call: Name,
    /// All that must hold in the step for it to get there, the nearest last.
    pub guards: Vec<Condition>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Callers {
    pub target: String,
    /// The certain ones first.
    pub callers: Vec<Caller>,
    /// Calls by the target's name that were not followed.
    pub not_followed: Vec<Position>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Caller {
    pub step: Name,
    #[serde(flatten)]
    pub position: Position,
    pub call: Name,
    pub certainty: Certainty,
    #[serde(skip_serializing_if = "is_false")]
    pub enqueues: bool,
    /// Those of `step`, where a greater depth was asked for. A step has them only where it first stands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub callers: Vec<Caller>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Certain,
    OneOfSeveral,
    Guess,
}

#[derive(Clone, Debug, Serialize)]
pub struct Access {
    /// Those with the least protection first.
    pub entries: Vec<Guarded>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Guarded {
    #[serde(flatten)]
    pub endpoint: Endpoint,
    pub checks: Vec<Check>,
    pub skipped: Vec<Name>,
    /// What its routes require, such as Devise's `authenticate`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<String>,
    /// Its controller inherits from a class that was not read, which may have more checks.
    #[serde(skip_serializing_if = "is_false")]
    pub incomplete: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Unused {
    /// The `def`s under `app/`, and how many of them some entry point reaches.
    pub methods: usize,
    pub reached: usize,
    pub unused: Vec<Leftover>,
    /// Not reached, but code that runs has its name where that could not be followed.
    pub named: Vec<Leftover>,
    /// Not reached, but Ruby, Rails or a gem may call it.
    pub called_from_outside: Vec<Leftover>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Leftover {
    pub kind: LeftoverKind,
    pub name: Name,
    #[serde(flatten)]
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftoverKind {
    Action,
    Job,
    Template,
    Method,
}
