//! The flow document: plain data that `flow` fills in, and the only thing that a renderer reads.

mod access;
pub mod baseline;
pub mod coverage;
mod deeds;
pub mod effects;
mod entries;
mod json;
mod links;
pub mod lookups;
mod meaning;
mod operation;
mod outcome;
pub mod query;
mod reads;
mod routes;
pub mod status;
pub mod trace;
mod unmodelled;

pub use access::{Check, CheckKind, WHEN_IT_DISPATCHES};
pub use deeds::Deed;
pub use entries::{EntryKind, EntryPoint};
pub use json::Operations;
pub use links::StepIndex;
pub use meaning::{EffectKind, UNKNOWN_STATUS, io_name};
pub use operation::{Branch, Effect, FilterKind, Handler, Operation, OperationType, Reason};
pub use outcome::{Condition, Outcome};
pub use reads::RepeatedRead;
pub use routes::RouteEntry;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use unmodelled::{Unmodelled, UnmodelledKind};

use crate::{Error, Name};

/// The version of the document's format.
pub const FORMAT: u32 = 1;

pub const DEFAULT_MAX_DEPTH: u32 = 5;

/// What happens from one entry point.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    #[serde(default = "current_format")]
    pub format: u32,
    /// As it was given.
    pub entry_point: String,
    /// The first of `routes`, or the one that a `VERB /path` entry point matched.
    #[serde(default)]
    pub route: Option<Route>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
    #[serde(default = "default_max_depth")]
    pub max_depth: u32,
    #[serde(default)]
    pub generated_at: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
    /// Each way in which the action can end. A filter that halts the request is none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outcomes: Vec<Outcome>,
    /// The conditions whose code is left out because it does not run in production.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<Condition>,
    /// The macros, mixins and constants of gems that bear on the flow and are not modelled, each at its first place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_modelled: Vec<Unmodelled>,
    /// Each distinct effect in `steps`, nearest first, with its timing and the shortest path to it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<effects::EffectRecord>,
    /// The app's middleware, Rack::Attack's rules and the route's constraints that can stop the request before its controller.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub before_routing: Vec<EntryPoint>,
    /// What can turn a caller away, in the order that it runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub access: Vec<Check>,
    /// Filters of the controller that do not run for this action because they are skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_filters: Vec<SkippedFilter>,
    /// Strong parameters that the request permits, such as `order.note`. `*` stands for `permit!`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub permitted_params: Vec<Name>,
    /// The entry step, then each method and receiver class reached, once, in the order first reached.
    #[serde(default)]
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

impl Document {
    /// Its route leads to an action that the controller does not have.
    pub fn is_dead_route(&self) -> bool {
        let answers = self.summary.as_ref().map_or(&[][..], |summary| &summary.answers);
        matches!(answers, [only] if only.exception.is_some_and(|class| class.ends_with("::ActionNotFound")))
    }

    /// Stands for the flow of a routed action that could not be traced.
    pub fn not_traced(entry_point: String, max_depth: u32, cause: &Error) -> Self {
        Self {
            format: FORMAT,
            entry_point,
            max_depth,
            generated_at: timestamp(),
            diagnostics: vec![Diagnostic::new("not_traced", cause.to_string())],
            ..Self::default()
        }
    }
}

/// The value of `generated_at`: now, or the time that `SOURCE_DATE_EPOCH` gives.
pub fn timestamp() -> String {
    let fixed = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|seconds| seconds.trim().parse().ok());
    let time = fixed.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
    format!("{:.0}", time.unwrap_or_else(jiff::Timestamp::now))
}

/// The JSON Schema of a document.
pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Document).to_value()
}

fn current_format() -> u32 {
    FORMAT
}

fn default_max_depth() -> u32 {
    DEFAULT_MAX_DEPTH
}

fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    /// One verb, or `ANY`.
    pub verb: Name,
    pub path: Name,
}

/// What can happen before the response is sent. `max_depth` does not cut it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Summary {
    pub statuses: Vec<u16>,
    /// Such as `insert checkouts`.
    pub writes: Vec<Name>,
    /// Job and mailer class names.
    pub enqueues: Vec<Name>,
    /// The tables that it selects from or joins.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<Name>,
    /// The paths of the templates, partials and layouts that it can render.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<Name>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repeated_reads: Vec<RepeatedRead>,
    /// Each distinct effect, the weightiest first: near before far, and certain before guessed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deeds: Vec<Deed>,
    /// Where each of `statuses` comes from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Answer>,
    /// A status is unknown, or a call that may hide app code was not followed.
    #[serde(skip_serializing_if = "is_false")]
    pub incomplete: bool,
}

/// One way in which a request can be answered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// Null when it is computed at run time.
    pub status: Option<u16>,
    /// The filter that halts with it. With neither this nor `exception`, the action itself answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Name>,
    /// The exception that a `rescue_from` handler, or Rails itself, turns into this status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SkippedFilter {
    pub filter: FilterKind,
    pub method: Name,
    /// The declaration that skips it, such as `skip_before_action only: :ping`.
    pub reason: Name,
    pub file_path: Name,
    pub line: u32,
}

/// One method as it runs on one receiver class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// `Receiver#method` or `Receiver.method`, with ` [2]` and so on after further instances. Unique in the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Name>,
    /// The entry point as given for the first step; the class's name for the others.
    pub unit: Name,
    /// `controller`, `service`, `model`, `job`, `mailer` and so on.
    #[serde(rename = "type")]
    pub unit_type: Name,
    /// The class or module that defines the method, when it is not the receiver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Name>,
    /// Relative to the app's root.
    pub file_path: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// There is no `def`: a block, a scope, an implicit action, or a model's create, update or destroy sequence.
    #[serde(skip_serializing_if = "is_false")]
    pub generated: bool,
    /// Reached only through an enqueue.
    #[serde(skip_serializing_if = "is_false")]
    pub deferred: bool,
    /// What is known of this instance of the method, such as `stored; changes status`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Name>,
    /// In the order Ruby evaluates them.
    pub operations: Operations,
}

/// Something that could not be read or understood, and that may leave a gap in an answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    /// Such as `syntax_error`, `skipped_file`, `stale_extraction` or `limit`.
    pub kind: Name,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_path: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Diagnostic {
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into(), file_path: None, line: None }
    }

    pub fn in_file(self, path: Name) -> Self {
        Self { file_path: Some(path), ..self }
    }

    pub fn at(self, path: Name, line: u32) -> Self {
        Self { line: Some(line), ..self.in_file(path) }
    }
}
