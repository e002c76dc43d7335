//! The sections of a trace that cross methods: values, exceptions, calls and writes.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Listing, Place, words};
use crate::Name;

words! {
    ValueKind {
        Variable = "variable",
        InstanceVariable = "instance_variable",
        /// It is put into another object, as by `list << value` or `order.note = value`.
        Stored = "stored",
        Condition = "condition",
        Return = "return",
        Yield = "yield",
        Raise = "raise",
        /// It is passed to a method of the app's, where the slice goes on.
        Argument = "argument",
        /// It is passed to a method that is not followed.
        NotFollowed = "not_followed",
        Write = "write",
        Enqueue = "enqueue",
        Response = "response",
        /// HTTP, mail, a file, a cache or a broadcast.
        Effect = "effect",
    }
}

impl ValueKind {
    /// The value leaves the process here.
    pub fn is_sink(self) -> bool {
        matches!(self, Self::Write | Self::Enqueue | Self::Response | Self::Effect)
    }
}

/// One place that a value, or something computed from it, can reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct ValueStep {
    pub kind: ValueKind,
    /// The variable that brings it here.
    pub from: Name,
    /// The variable, parameter, table, job or status that takes it.
    pub to: Option<Name>,
    pub method: Name,
    #[serde(flatten)]
    pub place: Place,
    pub code: Name,
    /// A call on the way here is linked by a name or a convention, or is one of several.
    pub inferred: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ExceptionFlow {
    /// For a method, each raise in it or below it, as far as the method's own end. For a class, each raise of it in
    /// the app, with each of its endings.
    pub raises: Listing<RaisePath>,
    /// For a method, the endings in its callers of each exception that leaves it.
    pub propagation: Listing<RaisePath>,
    pub caught_here: Vec<Name>,
    pub uncaught_here: Vec<Name>,
}

/// One way from a raise to the place where it ends.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct RaisePath {
    /// Null when it is computed at run time.
    pub exception: Option<Name>,
    /// `raise`, or the method of Rails that raises.
    pub raised_by: Name,
    /// The raise site, then each call that the exception leaves, outwards.
    pub chain: Vec<Frame>,
    /// Clauses on the way that raise it again, or that may take it where that cannot be told.
    pub passes: Vec<Catch>,
    pub rolls_back: Vec<Place>,
    pub ensures: Vec<Place>,
    pub ending: Catch,
    /// A call in the chain is linked by a name or a convention, or is one of several.
    pub inferred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Frame {
    pub method: Name,
    #[serde(flatten)]
    pub place: Place,
}

words! {
    CatchKind {
        Rescue = "rescue",
        /// An `ensure` that always jumps or raises, so that the exception is lost.
        Ensure = "ensure",
        RescueFrom = "rescue_from",
        RetryOn = "retry_on",
        DiscardOn = "discard_on",
        /// A transaction takes `ActiveRecord::Rollback`, or a method of Rails takes what its own work raised.
        Rails = "rails",
        /// It leaves the traced method.
        Leaves = "leaves",
        /// It ends a request or a job, or leaves a method of which no caller was found.
        Uncaught = "uncaught",
    }
}

words! {
    /// What a clause can do with the exception that it takes.
    Outcome {
        Swallowed = "swallowed",
        RaisedAgain = "raised_again",
        Wrapped = "wrapped",
        Retried = "retried",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Catch {
    pub kind: CatchKind,
    /// The method that holds the clause, or the last one that the exception leaves.
    pub method: Name,
    pub place: Option<Place>,
    /// The class, as the clause lists it, that matches.
    pub caught_as: Option<Name>,
    /// False when the exception's class or the clause's list is not known well enough to tell that it matches.
    pub certain: bool,
    /// Several, where the clause has several paths.
    pub outcomes: Vec<Outcome>,
    /// What the clause raises in its place.
    pub wrapped_in: Vec<Name>,
    /// What the request is answered with.
    pub statuses: Vec<u16>,
}

impl Catch {
    pub fn new(kind: CatchKind, method: Name) -> Self {
        let (outcomes, wrapped_in, statuses) = Default::default();
        Self { kind, method, place: None, caught_as: None, certain: true, outcomes, wrapped_in, statuses }
    }
}

words! {
    CallKind {
        Direct = "direct",
        /// By a name or a convention.
        Inferred = "inferred",
        /// One of several methods, chosen by the receiver's class.
        Virtual = "virtual",
        Super = "super",
        /// Through `send` with a literal name.
        Dynamic = "dynamic",
        Enqueue = "enqueue",
        Filter = "filter",
        Callback = "callback",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct CallSite {
    /// Where the call is made.
    #[serde(flatten)]
    pub place: Place,
    /// The caller, or the callee.
    pub method: Name,
    pub kind: CallKind,
    /// The two ends are in different engines or packs.
    pub crosses_projects: bool,
}

words! {
    WriteKind {
        Direct = "direct",
        /// `+=`, `||=` and their kin.
        Compound = "compound",
        /// `a, b = pair`, the variable of a `for`, or `rescue => name`.
        Multiple = "multiple",
        /// A key of the hash given to `update`, `new`, `create` and their kin.
        MassAssignment = "mass_assignment",
        /// The same, with a hash whose keys are not known.
        PossibleMassAssignment = "possible_mass_assignment",
        /// A method that takes the name: `update_column`, `increment!`, `instance_variable_set`, `record[:name] =`.
        ByName = "by_name",
        /// The object is changed in place.
        Mutation = "mutation",
        /// A row is inserted, updated or deleted.
        Persistence = "persistence",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct WriteSite {
    #[serde(flatten)]
    pub place: Place,
    pub method: Name,
    pub kind: WriteKind,
    pub code: Name,
    /// The tests that decide whether it runs, outermost first.
    pub conditions: Vec<Name>,
    /// The receiver's class is not certain.
    pub inferred: bool,
}
