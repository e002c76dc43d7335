//! The lowered tree. Spellings with one meaning share a node, and every node keeps its place in the file.

use std::sync::Arc;

use crate::Name;

/// Byte offsets in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    pub line: u32,
}

pub type Nodes = Box<[Node]>;

#[derive(Debug)]
pub enum Kind {
    /// `nil`, and the body or value that is left out. The second has an empty span.
    Nil,
    Bool(bool),
    SelfRef,
    Int(i64),
    Str(Name),
    Sym(Name),
    Regex(Name),
    /// Any other literal, and whatever could not be parsed.
    Opaque,
    Interpolated(Quote, Nodes),
    Array(Nodes),
    /// Also the keywords of a call, as its last argument.
    Hash(Box<[Pair]>),
    Range(Box<[Node; 2]>),
    Splat(Box<Node>),
    Var(Var),
    Const(Box<Const>),
    /// The target is a `Var`, a `Const`, a writer's `Call` without its value, or `Targets`.
    Assign(Box<Assign>),
    /// `a ||= b` and its kin. The target is a `Var`, a `Const` or a reader's `Call`.
    OpAssign(Name, Box<Assign>),
    /// The left side of `a, (b, *c) = list`.
    Targets(Nodes),
    Call(Box<Call>),
    Yield(Nodes),
    Lambda(Arc<Block>),
    Seq(Nodes),
    If(Box<If>),
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    Case(Box<Case>),
    Pattern(Box<Pattern>),
    Loop(Box<Loop>),
    Begin(Box<Begin>),
    Jump(Jump, Box<Node>),
    /// `defined?(code)`, whose code does not run.
    Defined(Box<Node>),
    Def(Arc<Def>),
    Namespace(Box<Namespace>),
    /// `class << subject`, and its body.
    Singleton(Box<[Node; 2]>),
    /// The new name, then the old.
    Alias(Name, Name),
    Undef(Box<[Name]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quote {
    String,
    Symbol,
    Regex,
    Shell,
}

/// A pair with no key is `**value`.
#[derive(Debug)]
pub struct Pair {
    pub key: Option<Node>,
    pub value: Node,
}

/// The name keeps its sigil. Anonymous parameters are the locals `*`, `**` and `&`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    pub scope: VarScope,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VarScope {
    Local,
    Instance,
    Class,
    Global,
}

#[derive(Debug)]
pub struct Const {
    pub parent: Option<Node>,
    /// Written with a leading `::`.
    pub rooted: bool,
    pub name: Name,
}

#[derive(Debug)]
pub struct Assign {
    pub target: Node,
    pub value: Node,
}

/// Tells the calls of one file apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CallId(pub(super) u32);

impl CallId {
    /// The call of `b=` that `a.b ||= c` makes after its call of `b`.
    pub fn writer(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Debug)]
pub struct Call {
    pub id: CallId,
    pub form: CallForm,
    pub receiver: Option<Node>,
    pub name: Name,
    /// The line of the name.
    pub line: u32,
    pub args: Nodes,
    /// Also `&:name`, as the block `{ |it| it.name }`.
    pub block: Option<Arc<Block>>,
    /// `&value`.
    pub block_arg: Option<Box<Node>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallForm {
    Plain,
    /// `a&.b`
    Safe,
    /// `super(a)`
    Super,
    /// `super`, which passes the method's own arguments on.
    BareSuper,
}

#[derive(Debug)]
pub struct Block {
    pub params: Box<[Param]>,
    /// The variables that belong to the block, its parameters among them.
    pub locals: Box<[Name]>,
    pub body: Node,
    pub span: Span,
    pub line: u32,
    /// Written as `-> { }`.
    pub lambda: bool,
}

#[derive(Debug)]
pub struct Param {
    pub kind: ParamKind,
    pub name: Name,
    pub default: Option<Node>,
    /// The `Targets` of `|(a, b)|`.
    pub parts: Option<Box<Node>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Positional,
    Rest,
    Keyword,
    KeywordRest,
    Block,
}

/// `if`, `unless`, `elsif`, a modifier or a ternary.
#[derive(Debug)]
pub struct If {
    pub unless: bool,
    pub condition: Node,
    /// The body as written, so for `unless` it runs when the condition is false.
    pub then: Node,
    pub otherwise: Node,
}

/// `case` with `when` or `in`, and the one-line `value in pattern` and `value => pattern`.
#[derive(Debug)]
pub struct Case {
    pub subject: Option<Node>,
    pub arms: Box<[Arm]>,
    /// Without one, `when` gives nil and `in` raises.
    pub otherwise: Option<Node>,
}

#[derive(Debug)]
pub struct Arm {
    /// The values of a `when`, or the one `Pattern` of an `in`.
    pub tests: Nodes,
    pub body: Node,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Pattern {
    /// The class that the whole value must have.
    pub class: Option<Node>,
    /// The local that takes the whole value.
    pub whole: Option<Name>,
    /// Every local that a match assigns.
    pub binds: Vec<Name>,
    /// Values and pinned expressions that the match evaluates.
    pub values: Vec<Node>,
    pub guard: Option<Node>,
}

#[derive(Debug)]
pub struct Loop {
    pub form: LoopForm,
    /// The condition, or the collection of a `for`.
    pub head: Node,
    pub body: Node,
    /// `begin ... end while`, whose body runs before the first test.
    pub body_first: bool,
}

#[derive(Debug)]
pub enum LoopForm {
    While,
    Until,
    /// With the target that takes each element.
    For(Node),
}

/// Code with `rescue` or `ensure`, the `rescue` modifier included.
#[derive(Debug)]
pub struct Begin {
    pub body: Node,
    pub rescues: Box<[Rescue]>,
    pub otherwise: Option<Node>,
    pub ensure: Option<Node>,
}

#[derive(Debug)]
pub struct Rescue {
    /// Empty for a bare `rescue`.
    pub classes: Nodes,
    pub target: Option<Node>,
    pub body: Node,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jump {
    Return,
    Break,
    Next,
    Redo,
    Retry,
}

#[derive(Debug)]
pub struct Def {
    /// The `self` of `def self.name`.
    pub receiver: Option<Node>,
    pub name: Name,
    pub params: Box<[Param]>,
    pub body: Node,
    pub span: Span,
    pub line: u32,
    pub end_line: u32,
}

/// `class` or `module`.
#[derive(Debug)]
pub struct Namespace {
    pub is_class: bool,
    pub path: Node,
    pub superclass: Option<Node>,
    pub body: Node,
    pub end_line: u32,
}
