//! What looks wrong in an app.

use serde::Serialize;

use super::{Endpoint, Hop, Position};
use crate::Name;
use crate::document::{Diagnostic, EffectKind};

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
    pub repeated_read: Option<crate::document::RepeatedRead>,
    /// From the first of `endpoints`, which has the shortest.
    pub path: Vec<Hop>,
    pub endpoints: Vec<Endpoint>,
}
