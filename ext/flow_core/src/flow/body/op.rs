//! The things that a routine does, in the order that Ruby evaluates them.

use std::ops::Range;

use thin_vec::ThinVec;

use crate::Name;
use crate::document::{FilterKind, Reason};
use crate::infer::{BlockUse, Code, Effect, Meaning, RepeatedRead, Routine, Statuses, Target};
use crate::rails::{Cause, Sequence};
use crate::syntax::Jump;

#[derive(Clone, Debug)]
pub struct Op {
    /// For a call, the line of the method's name. For a callback, where it is declared.
    pub line: Option<u32>,
    /// False for what only the summaries need, such as `block.call`, or a branch that holds nothing else.
    pub is_shown: bool,
    /// It raises what a `rescue` clause around it took. The clause is counted from the outermost in the routine.
    pub raises_again: Option<u16>,
    /// A raise that is written as `fail`.
    pub is_fail: bool,
    pub kind: OpKind,
}

#[derive(Clone, Debug)]
pub enum OpKind {
    Call(Box<Call>),
    Raise(Raise),
    Branch(Box<Branch>),
    Repeat(Box<Repeat>),
    Guard(Box<Guard>),
    /// The one that Rails opens around a save. One that the app opens is a call.
    Transaction(Vec<Op>),
    /// Runs the routine's own block.
    Yield,
    /// Gives that block to other code as a value, so it may run anywhere.
    HandOver,
    Exit(Jump),
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub form: Form,
    /// Set for a callback, which may be declared in any file.
    pub file: Option<Name>,
    /// As it is written.
    pub receiver: Option<Name>,
    pub method: Option<Name>,
    /// Stands for `method` where there is none, as for a block that is used as a filter.
    pub label: Option<Name>,
    /// As they are written. Kept for an enqueue and a dispatch.
    pub arguments: Vec<Name>,
    /// For a call that names a check of access, its arguments as they are written.
    pub checked: Option<Name>,
    /// The columns that its own SQL sets. None where they are not written out.
    pub columns: Option<ThinVec<Name>>,
    pub meaning: Meaning,
    /// None for a call that the app wrote.
    pub cause: Option<Cause>,
    pub filter: Option<Filter>,
    /// The class that a `rescue_from` handler takes.
    pub handles: Option<Name>,
    /// When it runs, such as `if vip?`.
    pub condition: Option<Name>,
    /// It is written with `&.`.
    pub is_safe: bool,
    pub is_super: bool,
    /// It is the call that a generated method passes on.
    pub is_delegation: bool,
    /// It runs only where an association holds something unsaved.
    pub is_autosave: bool,
    /// It is a `rescue_from` handler, or runs on the way to one.
    pub is_for_handler: bool,
    /// Rails makes it only for a request that has no response yet.
    pub is_for_default_render: bool,
    pub transfer: Option<Transfer>,
    /// The likeliest first.
    pub targets: ThinVec<Routine>,
    /// The same, with one for each context in which it runs them.
    pub instances: ThinVec<Target>,
    /// Where those stand in `Body::links`.
    pub links: Range<usize>,
    /// It acts once for each of some records, of which there may be none.
    pub is_repeated: bool,
    pub inferred: bool,
    pub unfollowed: Option<Reason>,
    pub effects: ThinVec<Effect>,
    pub reads: ThinVec<Name>,
    pub repeats: ThinVec<RepeatedRead>,
    pub missing_template: Option<Name>,
    /// Whom its I/O reaches, such as `Stripe`.
    pub service: Option<Name>,
    /// The method or the variable that gives its receiver, where a type for that would settle the call.
    pub untyped: Option<Name>,
    pub statuses: Statuses,
    pub raises: ThinVec<Name>,
    /// Exceptions from the targets that the app has told Rails to handle.
    pub rescues: ThinVec<Name>,
    /// The exception from the targets for which the call gives false.
    pub swallows: Option<Name>,
    /// Its block or, for an around callback, all that it wraps.
    pub block: Vec<Op>,
    pub block_use: BlockUse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    #[default]
    Plain,
    /// Its targets run later, from a queue.
    Enqueue,
    Response,
    /// `send` and its kin.
    Dispatch,
    Transaction,
    /// A callback whose block is the rest of its chain.
    Around,
}

/// What a call has to do with control that goes elsewhere in the routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Transfer {
    /// Its block is a lambda, which this local takes.
    KeepsIn(Name),
    /// It calls the lambda in this local.
    Runs(Name),
    Throws,
    Catches,
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub kind: FilterKind,
    /// A parent of the controller declares it.
    pub inherited: bool,
    /// The statuses with which it can stop the request.
    pub halts: Vec<u16>,
}

#[derive(Clone, Debug)]
pub struct Raise {
    /// Empty where the class is not known.
    pub classes: ThinVec<Name>,
    /// It raises what its method was given.
    pub is_of_parameter: bool,
}

impl Raise {
    pub fn of(class: Name) -> Self {
        Self { classes: [class].into(), is_of_parameter: false }
    }
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub form: BranchForm,
    /// None for `respond_to`, and for a `case` with no subject.
    pub test: Option<Test>,
    /// `if` and `unless` have one, which holds the body as it is written.
    pub arms: Vec<Arm>,
    pub otherwise: Vec<Op>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BranchForm {
    If,
    Unless,
    Case,
    /// `respond_to`, of whose arms exactly one runs.
    Formats,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub text: Name,
    /// It asks whether the controller has responded.
    pub asks_if_responded: bool,
    /// Set where it only asks whether a record was valid or saved.
    pub success: Option<Success>,
}

#[derive(Clone, Copy, Debug)]
pub struct Success {
    /// False where the test is negated.
    pub holds_on_success: bool,
    /// It is about the save that comes just before it.
    pub is_of_last_save: bool,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub when: Name,
    pub line: u32,
    pub ops: Vec<Op>,
}

#[derive(Clone, Debug)]
pub struct Repeat {
    pub keyword: Name,
    pub head: Name,
    pub ops: Vec<Op>,
}

/// Code with `rescue` or `ensure`.
#[derive(Clone, Debug)]
pub struct Guard {
    pub ops: Vec<Op>,
    pub clauses: Vec<Clause>,
    pub otherwise: Vec<Op>,
    pub ensure: Vec<Op>,
    /// That of the first statement under `ensure`, which may make no operation.
    pub ensure_line: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// One that is computed at run time stands as it is written.
    pub classes: Vec<Name>,
    /// Those of `classes` that are computed.
    pub computed: Vec<Name>,
    pub line: u32,
    pub ops: Vec<Op>,
}

/// The lists of operations directly under one, for a shared or an exclusive borrow.
macro_rules! parts {
    ($op:expr, $visit:ident, $($borrow:tt)+) => {
        match $($borrow)+ $op.kind {
            OpKind::Call(call) => $visit($($borrow)+ call.block),
            OpKind::Repeat(repeat) => $visit($($borrow)+ repeat.ops),
            OpKind::Transaction(ops) => $visit(ops),
            OpKind::Branch(branch) => {
                for arm in $($borrow)+ branch.arms {
                    $visit($($borrow)+ arm.ops);
                }
                $visit($($borrow)+ branch.otherwise);
            }
            OpKind::Guard(guard) => {
                $visit($($borrow)+ guard.ops);
                for clause in $($borrow)+ guard.clauses {
                    $visit($($borrow)+ clause.ops);
                }
                $visit($($borrow)+ guard.otherwise);
                $visit($($borrow)+ guard.ensure);
            }
            OpKind::Raise(_) | OpKind::Yield | OpKind::HandOver | OpKind::Exit(_) => {}
        }
    };
}

impl Op {
    pub fn new(line: impl Into<Option<u32>>, kind: OpKind) -> Self {
        Self { line: line.into(), is_shown: true, raises_again: None, is_fail: false, kind }
    }

    pub fn call(line: impl Into<Option<u32>>, call: Call) -> Self {
        Self::new(line, OpKind::Call(call.into()))
    }

    pub fn hidden(line: u32, kind: OpKind) -> Self {
        Self { is_shown: false, ..Self::new(line, kind) }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let OpKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// Visits each list of operations directly under this one, in the order written.
    pub fn each_part<'a>(&'a self, mut visit: impl FnMut(&'a Vec<Op>)) {
        parts!(self, visit, &)
    }

    pub fn each_part_mut(&mut self, mut visit: impl FnMut(&mut Vec<Op>)) {
        parts!(self, visit, &mut)
    }

    /// Visits every operation at any depth, parents before children.
    pub fn walk<'a>(ops: &'a [Op], visit: &mut impl FnMut(&'a Op)) {
        for op in ops {
            visit(op);
            op.each_part(|part| Self::walk(part, visit));
        }
    }

    /// Whether any operation at any depth passes the test.
    pub fn any(ops: &[Op], test: impl Fn(&Op) -> bool) -> bool {
        let mut found = false;
        Self::walk(ops, &mut |op| found = found || test(op));
        found
    }
}

pub fn shown(ops: &[Op]) -> impl Iterator<Item = &Op> {
    ops.iter().filter(|op| op.is_shown)
}

impl Call {
    /// Neither a guess nor one of several. A choice among a schema's fields is the request's own, and no doubt of ours.
    pub fn is_certain(&self) -> bool {
        let is_field = |target: &Routine| matches!(target.code, Code::Sequence(Sequence::Field(_)));
        !self.inferred && (self.targets.len() <= 1 || self.targets.iter().all(is_field))
    }

    /// It is inferred, or one of several. Whether a save inserts or updates is a branch, and no guess.
    pub fn is_guess(&self) -> bool {
        let is_same_save =
            |target: &Routine| matches!(target.code, Code::Sequence(_)) && target.receiver == self.targets[0].receiver;
        self.inferred || !self.is_certain() && !self.targets.iter().all(is_same_save)
    }

    pub fn may_respond(&self) -> bool {
        self.form == Form::Response || !self.statuses.codes.is_empty()
    }

    /// It was not followed, and may hide the app's code.
    pub fn is_gap(&self) -> bool {
        matches!(self.unfollowed, Some(Reason::UnknownReceiver | Reason::Dynamic))
    }
}
