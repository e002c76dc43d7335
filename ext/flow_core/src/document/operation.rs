//! One thing that a step does, and how it links to other steps.

use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::Name;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OperationType {
    #[default]
    Call,
    Async,
    Response,
    Transaction,
    Conditional,
    Rescue,
    Raise,
    Return,
    Loop,
    Yield,
    DynamicDispatch,
    Cycle,
}

/// What a call does to the world outside the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Write,
    Lock,
    /// HTTP, Redis, a file or a shell command: `detail` says which.
    Io,
    /// Mail that is delivered inline.
    Mail,
    Broadcast,
    Cache,
    /// An ActiveSupport::Notifications event.
    Notify,
}

/// Why a call was not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Ruby, Rails or a gem.
    External,
    UnknownReceiver,
    Dynamic,
    MaxDepth,
    Private,
    /// The flow reached its greatest number of steps.
    Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FilterKind {
    Before,
    Around,
    After,
}

/// Which keys are set depends on `type`. The others are left out.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Operation {
    #[serde(rename = "type")]
    pub op_type: OperationType,
    /// For a call, the line of the method's name. For a filter or a callback, where it is declared.
    pub line: Option<u32>,
    /// Set when it is not the step's file.
    pub file_path: Option<Name>,
    /// The receiver as written. For a cycle, the id of the step that is entered again.
    pub target: Option<Name>,
    pub method: Option<Name>,
    pub args_hint: Vec<Name>,
    /// A transaction's receiver as written.
    pub receiver: Option<Name>,
    /// Stands for `method` where there is none, as for a block or an object used as a filter.
    pub label: Option<Name>,

    /// The step that this runs.
    pub step: Option<Name>,
    /// The link, status or effect comes from a convention or a name, and is not certain.
    pub inferred: bool,
    /// It runs one of these steps, the likeliest first.
    pub candidates: Vec<Name>,
    /// Those of its steps that are templates.
    pub renders: Vec<Name>,
    /// False when it was not followed.
    pub resolved: Option<bool>,
    pub reason: Option<Reason>,
    /// It is past `max_depth`, and certain calls lead from it to a write or an enqueue.
    pub hides_effects: bool,

    pub effect: Option<Effect>,
    /// More about the effect, such as `http`, `file` or the mailer action.
    pub detail: Option<Name>,
    /// Whom the I/O reaches, such as `Stripe`.
    pub service: Option<Name>,
    /// Such as `insert checkouts`. A call that opens a model's sequence has them in that step instead.
    pub writes: Vec<Name>,
    /// The tables that it selects from or joins.
    pub reads: Vec<Name>,
    /// The job or mailer classes that an `async` operation can enqueue.
    pub enqueues: Vec<Name>,
    /// Inside a transaction, the enqueue is held back until that commits.
    pub waits_for_commit: bool,
    /// Exceptions that this Rails or gem method is known to raise.
    pub raises: Vec<Name>,
    /// The method that is called runs this call's block inside a transaction.
    pub yields_in_transaction: bool,
    /// Exceptions that the method that is called rescues: around this call's block or, with none, around its step.
    pub rescues: Vec<Name>,

    /// Null unless exactly one status is possible.
    pub status_code: Option<u16>,
    /// The statuses known to be possible, where there are several or where a plain call responds.
    pub status_codes: Vec<u16>,
    pub render_method: Option<Name>,
    pub resolved_from: Option<Name>,

    pub filter: Option<FilterKind>,
    /// The statuses with which a filter can stop the request.
    pub halts: Vec<u16>,
    /// The filter is declared by a parent of the controller.
    pub inherited: bool,
    /// Why Rails or Ruby makes this call: `before_save`, `after_commit`, `rescue_from`, `assign` and so on.
    pub callback: Option<Name>,

    /// For a conditional `if`, `unless`, `case`, `respond_to`; for a loop its keyword; for a `return` that is
    /// not one, `next`, `break`, `redo` or `retry`.
    pub kind: Option<Name>,
    /// A conditional's or a loop's test. On a filter or a callback, when it runs: `if vip?`.
    pub condition: Option<Name>,
    /// The class that is raised, or that a `rescue_from` handler takes. Null when it is not known.
    pub exception: Option<Name>,

    /// A call's block, a transaction's or a loop's body, or the code that a `rescue` protects.
    pub nested: Vec<Operation>,
    /// The body as written, so for `unless` it runs when the condition is false.
    pub then_ops: Vec<Operation>,
    pub branches: Vec<Branch>,
    pub handlers: Vec<Handler>,
    pub else_ops: Vec<Operation>,
    pub ensure_ops: Vec<Operation>,
}

/// One arm of a `case` or a `respond_to`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Branch {
    pub when: Name,
    pub line: u32,
    pub ops: Vec<Operation>,
}

/// One `rescue` clause.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Handler {
    /// Full class names. A bare `rescue` has `StandardError`.
    pub exceptions: Vec<Name>,
    pub line: u32,
    pub ops: Vec<Operation>,
}

impl Operation {
    pub fn new(op_type: OperationType, line: u32) -> Self {
        Self { op_type, line: Some(line), ..Self::default() }
    }

    /// The ids of the steps that this can run.
    pub fn links(&self) -> impl Iterator<Item = Name> + '_ {
        self.step.iter().chain(&self.candidates).copied()
    }

    /// Each list of operations directly under this one, in the order written.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Operation>> {
        [&self.nested, &self.then_ops]
            .into_iter()
            .chain(self.branches.iter().map(|branch| &branch.ops))
            .chain(self.handlers.iter().map(|handler| &handler.ops))
            .chain([&self.else_ops, &self.ensure_ops])
    }

    /// Whether it has any body but `nested`. Most have none.
    pub fn has_branches(&self) -> bool {
        self.then_ops.len() + self.branches.len() + self.handlers.len() + self.else_ops.len() + self.ensure_ops.len()
            > 0
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Vec<Operation>> {
        [&mut self.nested, &mut self.then_ops]
            .into_iter()
            .chain(self.branches.iter_mut().map(|branch| &mut branch.ops))
            .chain(self.handlers.iter_mut().map(|handler| &mut handler.ops))
            .chain([&mut self.else_ops, &mut self.ensure_ops])
    }

    /// Calls `visit` on every operation at any depth, parents before children.
    pub fn walk<'a>(operations: &'a [Operation], visit: &mut impl FnMut(&'a Operation)) {
        for operation in operations {
            visit(operation);
            operation.bodies().for_each(|body| Self::walk(body, visit));
        }
    }

    pub fn walk_mut(operations: &mut [Operation], visit: &mut impl FnMut(&mut Operation)) {
        for operation in operations {
            visit(operation);
            operation.bodies_mut().for_each(|body| Self::walk_mut(body, visit));
        }
    }

    /// Marks this as not followed.
    pub fn unlink(&mut self, reason: Reason) {
        self.step = None;
        self.candidates.clear();
        self.renders.clear();
        self.resolved = Some(false);
        self.reason = Some(reason);
    }
}

/// Written by hand because some keys stay, even when null or empty, for one `type` alone.
impl Serialize for Operation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use OperationType::{Async, Call, Conditional, DynamicDispatch, Response, Transaction};

        let mut map = serializer.serialize_map(None)?;
        macro_rules! entries {
            ($($key:ident $(for $always:pat)?),* $(,)?) => {$(
                if self.$key.says_something() $(|| matches!(self.op_type, $always))? {
                    map.serialize_entry(stringify!($key), &self.$key)?;
                }
            )*};
        }
        map.serialize_entry("type", &self.op_type)?;
        entries! {
            kind, target for Call | Async | DynamicDispatch, receiver for Transaction,
            method for Call | Async | DynamicDispatch, label, args_hint for Async | DynamicDispatch,
            status_code for Response, status_codes, render_method, resolved_from,
            filter, callback, condition, exception, halts, inherited, line for _, file_path,
            step, inferred, candidates, renders, resolved, reason,
            effect, detail, service, writes, reads, enqueues, waits_for_commit, hides_effects, raises, yields_in_transaction, rescues,
            nested for Transaction, then_ops for Conditional, branches, handlers, else_ops for Conditional, ensure_ops,
        }
        map.end()
    }
}

trait SaysSomething {
    fn says_something(&self) -> bool;
}

impl<T> SaysSomething for Option<T> {
    fn says_something(&self) -> bool {
        self.is_some()
    }
}

impl<T> SaysSomething for Vec<T> {
    fn says_something(&self) -> bool {
        !self.is_empty()
    }
}

impl SaysSomething for bool {
    fn says_something(&self) -> bool {
        *self
    }
}
