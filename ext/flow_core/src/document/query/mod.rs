//! The answers to questions about a whole app: who reaches something, what a change did, and what looks wrong.

mod audit;
mod diff;
mod reach;

pub use audit::*;
pub use diff::*;
pub use reach::*;
use serde::Serialize;

use super::{EntryKind, EntryPoint, Route};
use crate::Name;

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Endpoint {
    /// Such as `OrdersController#create` or `ShipJob#perform`.
    pub entry_point: Name,
    pub kind: EntryKind,
    /// Empty unless a request starts it.
    pub routes: Vec<Route>,
    /// When a schedule runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Name>,
    /// Its flow was too large to read for what each caller gives, so what is said of it may be impossible.
    #[serde(skip_serializing_if = "super::is_false")]
    pub without_context: bool,
}

impl From<&EntryPoint> for Endpoint {
    fn from(entry: &EntryPoint) -> Self {
        Self {
            entry_point: entry.entry_point,
            kind: entry.kind,
            routes: entry.routes.clone(),
            schedule: entry.schedule,
            without_context: false,
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
pub struct Position {
    pub file_path: Option<Name>,
    pub line: Option<u32>,
}

/// One step of a path, at the line that leads on.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hop {
    pub step: Name,
    #[serde(flatten)]
    pub position: Position,
    /// The next step runs later, from a queue.
    #[serde(skip_serializing_if = "super::is_false")]
    pub enqueues: bool,
    /// The link to the next step is inferred, or one of several.
    #[serde(skip_serializing_if = "super::is_false")]
    pub uncertain: bool,
}
