//! The sections of a trace that are about one body of code: its control flow and its data flow.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Place, words};
use crate::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct BodyFlow {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control_flow: Option<ControlFlow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data_flow: Option<DataFlow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct MethodFlow {
    pub method: Name,
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub body: BodyFlow,
}

words! {
    NodeKind {
        Entry = "entry",
        /// The method returns.
        Exit = "exit",
        /// An exception or a `throw` leaves the method.
        Unwind = "unwind",
        Statement = "statement",
        Branch = "branch",
        Loop = "loop",
        /// The start of each run of a block, and the place from which its method returns.
        Block = "block",
        /// A lambda or a proc.
        Closure = "closure",
        Rescue = "rescue",
        Ensure = "ensure",
        /// The end of an `ensure`, where the jump or the exception that entered it goes on.
        Resume = "resume",
        Return = "return",
        Raise = "raise",
        Throw = "throw",
        Break = "break",
        Next = "next",
        Redo = "redo",
        Retry = "retry",
    }
}

impl NodeKind {
    /// It stands for no code.
    pub fn is_boundary(self) -> bool {
        matches!(self, Self::Entry | Self::Exit | Self::Unwind)
    }
}

words! {
    EdgeKind {
        Next = "next",
        /// The test holds, the pattern or the clause matches, or the receiver of `&.` is not nil.
        True = "true",
        False = "false",
        Jump = "jump",
        Raise = "raise",
        /// A `rescue` clause does not take the exception.
        Unmatched = "unmatched",
        /// Into a block's body.
        Runs = "runs",
        /// Past a block.
        Done = "done",
    }
}

words! {
    ExitKind {
        Return = "return",
        Raise = "raise",
        FallThrough = "fall_through",
        /// A `return` in a block, which also leaves the method that runs the block.
        NonLocalReturn = "non_local_return",
        Throw = "throw",
        Break = "break",
        Next = "next",
        Redo = "redo",
        Retry = "retry",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ControlFlow {
    /// The file of every line in this section.
    pub file_path: Name,
    pub entry_points: Vec<Point>,
    pub exit_points: Vec<Exit>,
    pub branches: Vec<Construct>,
    pub loops: Vec<Construct>,
    /// The first line of the first statement and of the last, for each stretch that no path reaches.
    pub unreachable: Vec<[u32; 2]>,
    pub notes: Vec<String>,
    /// For a span, its nodes and their neighbours.
    pub nodes: Vec<FlowNode>,
}

impl ControlFlow {
    pub fn exit_counts(&self) -> BTreeMap<ExitKind, usize> {
        let mut counts = BTreeMap::new();
        self.exit_points.iter().for_each(|exit| *counts.entry(exit.kind).or_default() += 1);
        counts
    }
}

/// A line, and the node of the graph that runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Point {
    pub line: u32,
    pub node: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Exit {
    pub kind: ExitKind,
    #[serde(flatten)]
    pub at: Point,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Construct {
    /// The keyword, the operator or the method: `unless`, `&.`, `each`.
    pub kind: Name,
    #[serde(flatten)]
    pub at: Point,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FlowNode {
    pub id: usize,
    pub kind: NodeKind,
    /// The keyword, operator or method of a branch, a loop or a block. For an `ensure`, what entered it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub construct: Option<Name>,
    pub line: u32,
    pub code: Name,
    pub reachable: bool,
    pub successors: Vec<Successor>,
    pub predecessors: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Successor {
    pub node: usize,
    pub kind: EdgeKind,
}

/// Each list has names from `variables`. Inside means in the body, or in the span.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct DataFlow {
    pub declared: Vec<Name>,
    pub definitely_assigned_on_entry: Vec<Name>,
    pub definitely_assigned_on_exit: Vec<Name>,
    pub always_assigned: Vec<Name>,
    pub flows_in: Vec<Name>,
    pub flows_out: Vec<Name>,
    pub read_inside: Vec<Name>,
    pub read_outside: Vec<Name>,
    pub written_inside: Vec<Name>,
    pub written_outside: Vec<Name>,
    pub captured_inside: Vec<Name>,
    pub captured_outside: Vec<Name>,
    pub variables: Vec<VariableFlow>,
}

impl DataFlow {
    /// Each list, with its title.
    pub fn sets(&self) -> [(&'static str, &[Name]); 12] {
        [
            ("Declared", &self.declared),
            ("Definitely assigned on entry", &self.definitely_assigned_on_entry),
            ("Definitely assigned on exit", &self.definitely_assigned_on_exit),
            ("Always assigned", &self.always_assigned),
            ("Flows in", &self.flows_in),
            ("Flows out", &self.flows_out),
            ("Read inside", &self.read_inside),
            ("Read outside", &self.read_outside),
            ("Written inside", &self.written_inside),
            ("Written outside", &self.written_outside),
            ("Captured inside", &self.captured_inside),
            ("Captured outside", &self.captured_outside),
        ]
    }
}

words! {
    VariableKind {
        Parameter = "parameter",
        Local = "local",
        BlockParameter = "block_parameter",
        BlockLocal = "block_local",
        Instance = "instance_variable",
        Class = "class_variable",
        Global = "global_variable",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct VariableFlow {
    /// A block's variable that shares its name with another has its line added: `item:12`.
    pub name: Name,
    pub kind: VariableKind,
    pub writes: Vec<Point>,
    pub reads: Vec<Point>,
    /// Where a block or a lambda uses a local from outside itself.
    pub captures: Vec<Point>,
    /// The reads of a local that some path reaches before any write, so that they can give nil.
    pub reads_before_assignment: Vec<Point>,
    /// The nodes at whose start every path has assigned it.
    pub assigned_at: Vec<usize>,
}
