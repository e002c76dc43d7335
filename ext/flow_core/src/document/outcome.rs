//! The ways in which an action can end.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Name;

/// A condition in the app's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Condition {
    /// With its keyword, such as `if coupon`, `unless order.save` or `rescue Declined`.
    pub condition: Name,
    #[serde(default)]
    pub file_path: Option<Name>,
    #[serde(default)]
    pub line: Option<u32>,
}

/// One response of the action, one implicit render, or one exception with its handler or Rails' own status.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Outcome {
    /// Empty when the status is computed at run time.
    pub statuses: Vec<u16>,
    /// Of the responding call, or of a helper's call that leads to it. Left out where Rails itself answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The nearest condition that leads here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Condition>,
    /// The exception that leads here. For a handler, the class that it takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception: Option<Name>,
    /// What every request that ends here has sent, such as `insert orders` or `enqueue ReceiptJob`.
    pub always: Vec<Name>,
    /// What else some have.
    pub may: Vec<Name>,
}
