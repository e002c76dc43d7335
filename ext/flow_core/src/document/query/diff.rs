//! What a change did.

use serde::Serialize;

use super::{Endpoint, Position};
use crate::Name;
use crate::document::effects::Timing;
use crate::document::{Diagnostic, EffectKind, Route};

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
    #[serde(skip_serializing_if = "crate::document::is_false")]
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
    #[serde(skip_serializing_if = "crate::document::is_false")]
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
    /// The rights that it asks about, as with `can?`, which need not refuse anyone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub asks: Vec<Name>,
    /// Those of the action and its controller's own filters.
    pub effects: Vec<EffectName>,
    /// Those among `effects` that rest on a guess.
    pub uncertain: Vec<EffectName>,
    pub statuses: Vec<u16>,
}
