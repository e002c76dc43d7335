//! The trace report: plain data that `trace` fills in. A section that does not apply to the target is left out.

mod body;
mod reach;

use std::fmt;
use std::str::FromStr;

pub use body::*;
pub use reach::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::Diagnostic;
use crate::error::choose;
use crate::{Error, Name};

/// An enum whose variants have the same spelling in JSON and in text.
macro_rules! words {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const NAMES: &[(&str, Self)] = &[$(($word, Self::$variant),)*];

            /// As JSON has it. `Display` has spaces for the underscores.
            pub fn word(self) -> &'static str {
                Self::NAMES[self as usize].0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(&self.word().replace('_', " "))
            }
        }
    };
}
use words;

words! {
    /// Which analyses to run.
    Mode {
        Control = "control",
        Data = "data",
        Exception = "exception",
        All = "all",
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choose("mode", text.trim(), Self::NAMES)
    }
}

words! {
    TargetKind {
        Method = "method",
        /// A filter, a scope or another block that a class body hands to Rails.
        Block = "block",
        Span = "span",
        Parameter = "parameter",
        Local = "local",
        InstanceVariable = "instance_variable",
        ClassVariable = "class_variable",
        Attribute = "attribute",
        Column = "column",
        ExceptionClass = "exception_class",
        Class = "class",
    }
}

/// What is known about one symbol.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TraceReport {
    pub format: u32,
    pub target: TraceTarget,
    pub mode: Mode,
    #[serde(flatten)]
    pub body: BodyFlow,
    /// Where the value of a parameter or a local goes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_flow: Option<Listing<ValueStep>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exception_flow: Option<ExceptionFlow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callers: Option<Listing<CallSite>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callees: Option<Listing<CallSite>>,
    /// Writes of a variable, an attribute or a column, or mutations of a class's instances.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub write_sites: Option<Listing<WriteSite>>,
    /// Each method that holds one of `write_sites`, and an attribute's own reader and writer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub methods: Option<Listing<MethodFlow>>,
    /// Sentences that say what the other sections hold, and nothing more.
    pub summary: Vec<String>,
    pub follow_ups: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct TraceTarget {
    /// In the form that a target is written: `Order#ship(address)`.
    pub name: Name,
    pub kind: TargetKind,
    /// Null for a column, and for a class of Ruby or a gem.
    pub declaration: Option<Place>,
    /// The class or module that holds it.
    pub owner: Option<Name>,
    /// The method's name and parameters, or the class with its superclass.
    pub signature: Option<Name>,
    /// The first and last line that were asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<[u32; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Place {
    /// Relative to the app's root.
    pub file_path: Name,
    pub line: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file_path, self.line)
    }
}

/// The first rows of a table, and how many it has in all.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Listing<T> {
    pub total: usize,
    pub rows: Vec<T>,
}

impl<T> Listing<T> {
    pub fn first(limit: usize, mut rows: Vec<T>) -> Self {
        let total = rows.len();
        rows.truncate(limit);
        Self { total, rows }
    }

    pub fn left_out(&self) -> usize {
        self.total - self.rows.len()
    }
}
