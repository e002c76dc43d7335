//! The answers to questions about a whole app: who reaches something, what a change did, and what looks wrong.

use super::{EntryKind, EntryPoint};
use serde::Serialize;

use super::effects::Timing;
use super::{Condition, Diagnostic, EffectKind, Route};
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

#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    /// As it was understood.
    pub target: String,
    /// The target is a table, and these are its readers.
    #[serde(skip_serializing_if = "super::is_false")]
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
    #[serde(skip_serializing_if = "super::is_false")]
    pub shared: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Audit {
    /// How many entry points were looked at.
    pub searched: usize,
    /// How many findings the baseline left out.
    pub accepted: usize,
    pub findings: Vec<Finding>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    MissingFilter,
    IoInTransaction,
    EnqueueInTransaction,
    WriteInGet,
    MissingAction,
    MissingTemplate,
    RepeatedRead,
}

impl Rule {
    pub const NAMES: [(&str, Self); 7] = [
        ("missing_filter", Self::MissingFilter),
        ("io_in_transaction", Self::IoInTransaction),
        ("enqueue_in_transaction", Self::EnqueueInTransaction),
        ("write_in_get", Self::WriteInGet),
        ("missing_action", Self::MissingAction),
        ("missing_template", Self::MissingTemplate),
        ("repeated_read", Self::RepeatedRead),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// Whether it counts for the exit status where no rule is named.
    pub fn fails_by_default(self) -> bool {
        !matches!(self, Self::MissingTemplate | Self::RepeatedRead)
    }
}

impl std::str::FromStr for Rule {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        let name = text.trim().replace('-', "_");
        crate::error::choose(
            "rule",
            if name.eq_ignore_ascii_case("n+1") { "repeated_read" } else { &name },
            &Self::NAMES,
        )
    }
}

/// One place that breaks a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: Rule,
    /// The effect, the filter that is lacking, the controller that lacks an action, a template or a table.
    pub subject: Name,
    /// The method or the template that it stands in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<EffectKind>,
    #[serde(flatten)]
    pub position: Position,
    /// Where the transaction of `path` is opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transaction: Option<Hop>,
    /// The declaration that skips a required filter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped_by: Option<Name>,
    /// For a repeated read, the loop, the relation and what mends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated_read: Option<super::RepeatedRead>,
    /// From the first of `endpoints`, which has the shortest.
    pub path: Vec<Hop>,
    pub endpoints: Vec<Endpoint>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    pub revision: String,
    /// Each change once, under all the endpoints that have it.
    pub groups: Vec<ChangeGroup>,
    /// The code that was edited, whether or not that changed any of the above.
    pub edited: Vec<Edited>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Edited {
    /// A method, a template, a data file, or a statement of a class body.
    pub name: Name,
    pub edit: EditKind,
    #[serde(flatten)]
    pub position: Position,
    /// Where the edit is in one short expression, that as it was and as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewrite: Option<Rewrite>,
    /// Those that run it. For what is removed, those that ran it.
    pub entry_points: Vec<Endpoint>,
    /// Those among them that come to it only by a guess.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guessed: Vec<Name>,
    /// No flow holds it, as it runs while the app loads or is read as data.
    #[serde(skip_serializing_if = "super::is_false")]
    pub at_load: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rewrite {
    pub from: Name,
    pub to: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    Changed,
    Added,
    Removed,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChangeGroup {
    pub endpoints: Vec<Endpoint>,
    pub changes: Vec<PlacedChange>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlacedChange {
    #[serde(flatten)]
    pub change: Change,
    /// For the first of the endpoints. Of something that is gone, where it was in the revision.
    #[serde(flatten)]
    pub position: Position,
    /// It only follows from a gate that was gained or lost.
    #[serde(skip_serializing_if = "super::is_false")]
    pub follows_gate: bool,
}

/// An effect, named so that the name does not depend on how its receiver is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct EffectName {
    pub kind: EffectKind,
    pub name: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    RouteAdded {
        route: Route,
        constraints: Vec<Name>,
        does: Option<Outline>,
    },
    RouteRemoved {
        route: Route,
        constraints: Vec<Name>,
    },
    RouteRetargeted {
        route: Route,
        from: Name,
    },
    RouteConstrained {
        route: Route,
        from: Vec<Name>,
        to: Vec<Name>,
    },
    JobAdded {
        does: Outline,
    },
    JobRemoved,
    /// Of any kind but an action and a job.
    EntryAdded {
        does: Outline,
    },
    EntryRemoved,
    Rescheduled {
        from: Option<Name>,
        to: Option<Name>,
    },
    AuthorizationGained {
        check: Name,
    },
    AuthorizationLost {
        check: Name,
    },
    /// Another check now asks for the same right.
    AuthorizationReplaced {
        check: Name,
        by: Name,
    },
    /// The code of a policy that decides it was edited.
    AuthorizationChanged {
        check: Name,
    },
    Reads {
        gained: Vec<Name>,
        lost: Vec<Name>,
    },
    Templates {
        gained: Vec<Name>,
        lost: Vec<Name>,
    },
    RepeatedReadGained {
        table: Name,
        fix: Name,
    },
    RepeatedReadLost {
        table: Name,
    },
    GateGained {
        gate: Name,
        condition: Option<Name>,
        halts: Vec<u16>,
    },
    GateLost {
        gate: Name,
        halts: Vec<u16>,
    },
    /// Only a filter or a handler gave these before, and now the action does too.
    ActionStatuses {
        gained: Vec<u16>,
    },
    /// A filter that is no gate, and that writes, enqueues or does I/O.
    FilterGained {
        filter: Name,
    },
    FilterLost {
        filter: Name,
    },
    GateCondition {
        gate: Name,
        from: Option<Name>,
        to: Option<Name>,
    },
    GatesReordered {
        from: Vec<Name>,
        to: Vec<Name>,
    },
    EffectGained {
        effect: EffectName,
        timings: Vec<Timing>,
        certain: bool,
    },
    EffectLost {
        effect: EffectName,
        certain: bool,
    },
    /// One more call sets columns of a table that was already written, such as `update_all of paid_at`.
    WriteGained {
        effect: EffectName,
        call: Name,
    },
    WriteLost {
        effect: EffectName,
        call: Name,
    },
    Retimed {
        effect: EffectName,
        from: Vec<Timing>,
        to: Vec<Timing>,
        certain: bool,
    },
    /// These now run inside a transaction that the app's own code opens.
    TransactionGained {
        effects: Vec<EffectName>,
    },
    TransactionLost {
        effects: Vec<EffectName>,
    },
    Reordered {
        effect: EffectName,
        now_before: Vec<EffectName>,
    },
    /// Besides those of gates that were gained or lost.
    Statuses {
        gained: Vec<u16>,
        lost: Vec<u16>,
    },
    PermittedParams {
        gained: Vec<Name>,
        lost: Vec<Name>,
    },
}

impl Change {
    pub fn at(self, position: Position) -> PlacedChange {
        PlacedChange { change: self, position, follows_gate: false }
    }

    /// It is about who can get in or what runs around the action, which a reviewer wants first.
    pub fn is_of_access(&self) -> bool {
        matches!(
            self,
            Self::AuthorizationGained { .. }
                | Self::AuthorizationLost { .. }
                | Self::AuthorizationReplaced { .. }
                | Self::AuthorizationChanged { .. }
                | Self::GateGained { .. }
                | Self::GateLost { .. }
                | Self::FilterGained { .. }
                | Self::FilterLost { .. }
                | Self::GateCondition { .. }
                | Self::GatesReordered { .. }
                | Self::RouteConstrained { .. }
        )
    }
}

/// What a new endpoint does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Outline {
    pub gates: Vec<Name>,
    /// Those of the action and its controller's own filters.
    pub effects: Vec<EffectName>,
    /// Those among `effects` that rest on a guess.
    pub uncertain: Vec<EffectName>,
    pub statuses: Vec<u16>,
}
