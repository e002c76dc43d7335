//! What bears on a flow and is not modelled.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnmodelledKind {
    /// A class-level call in a model or a controller, whose callbacks and methods are missing.
    Macro,
    /// A module that is mixed in and whose code was not read.
    Mixin,
    /// A gem's constant that the code calls into.
    Constant,
}

/// Something of a gem's that may do more than the flow shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Unmodelled {
    pub kind: UnmodelledKind,
    pub name: Name,
    #[serde(default)]
    pub file_path: Option<Name>,
    #[serde(default)]
    pub line: Option<u32>,
}
