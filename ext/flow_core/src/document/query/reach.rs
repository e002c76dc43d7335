//! Who reaches something.

use serde::Serialize;

use super::{Endpoint, Hop, Position};
use crate::Name;
use crate::document::{Condition, Diagnostic};

#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    /// As it was understood.
    pub target: String,
    /// The target is a table, and these are its readers.
    #[serde(skip_serializing_if = "crate::document::is_false")]
    pub reads: bool,
    /// In the order of `entries`.
    pub entries: Vec<Reacher>,
    /// Each line that does it, with the entry points that lead there. The most used come first.
    pub places: Vec<Doer>,
    /// Calls by the target's name that were not followed, and so may be more ways to it.
    pub not_followed: Vec<Position>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reacher {
    #[serde(flatten)]
    pub endpoint: Endpoint,
    pub certain: bool,
    pub crosses_enqueue: bool,
    /// For a table, each kind of write to it that any path from here makes, such as `insert orders`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Name>,
    pub path: Vec<Hop>,
}

/// A line of the app that calls the target, or writes or reads it.
#[derive(Clone, Debug, Serialize)]
pub struct Doer {
    #[serde(flatten)]
    pub position: Position,
    pub call: Name,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Name>,
    /// The deciding guard on `path`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Condition>,
    /// From the first of `from`.
    pub path: Vec<Hop>,
    pub from: Vec<Arrival>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Arrival {
    pub entry_point: Name,
    pub certain: bool,
    /// The job in which it gets there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<Name>,
    /// It gets there only through a filter that its controller inherits.
    #[serde(skip_serializing_if = "crate::document::is_false")]
    pub shared: bool,
}
