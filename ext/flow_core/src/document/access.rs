//! Who may call an entry point.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::Position;
use crate::Name;

/// The condition of what runs in another controller, which the action hands the request to.
pub const WHEN_IT_DISPATCHES: &str = "when it dispatches";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    /// Its name, or a 401, says that it asks who is calling.
    Authentication,
    /// A policy's rule, or a check whose name or 403 says that it asks what the caller may do.
    Authorization,
    /// Any other filter or hook that can stop the request.
    Other,
}

/// One thing that can turn a caller away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub kind: CheckKind,
    /// Such as `authenticate_user!`, `OrderPolicy#create?` or `authorize! :read, @order`.
    pub name: Name,
    /// Where it is called.
    #[serde(flatten)]
    pub position: Position,
    /// The statuses with which it is known to refuse.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub halts: Vec<u16>,
    /// Set where it is made only for some requests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<Name>,
    /// It is a filter itself, and not a call in one or in the action.
    #[serde(default, skip_serializing_if = "super::is_false")]
    pub is_filter: bool,
    /// The policy is a guess, or one of several.
    #[serde(default, skip_serializing_if = "super::is_false")]
    pub uncertain: bool,
}

impl Check {
    /// A certain one that is always made, and is no filter.
    pub fn new(kind: CheckKind, name: impl Into<Name>, position: Position) -> Self {
        Self { kind, name: name.into(), position, halts: vec![], condition: None, is_filter: false, uncertain: false }
    }
}
