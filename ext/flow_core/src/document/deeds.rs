//! What a flow does before its response, in order of weight.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::Position;
use super::{Condition, EffectKind, is_false};
use crate::Name;

/// One distinct effect, however deep it lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Deed {
    pub kind: EffectKind,
    /// As in `effects`.
    pub name: Name,
    /// For a mail that is enqueued, `Mailer#action`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mail: Option<Name>,
    /// The last line of the app on the way to it.
    #[serde(flatten)]
    pub position: Position,
    #[serde(default, skip_serializing_if = "is_false")]
    pub always: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Condition>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub uncertain: bool,
    /// It comes only from code that the controller's inherited filters run too.
    #[serde(default, skip_serializing_if = "is_false")]
    pub shared: bool,
}
