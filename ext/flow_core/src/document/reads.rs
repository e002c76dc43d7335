//! A query that is sent once for each element of a collection.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::query::Position;
use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct RepeatedRead {
    pub table: Name,
    /// Where the query is sent.
    pub file_path: Option<Name>,
    pub line: Option<u32>,
    /// What goes over the collection.
    #[serde(rename = "loop")]
    pub each: Position,
    /// Where the relation was built that the loop goes over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub built: Option<Position>,
    /// What would mend it, such as `includes(author: :bureau)`.
    pub fix: Name,
}
