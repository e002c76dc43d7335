//! The outline's data: what is to be said about a flow, before any format lays it out.

use std::rc::Rc;

use crate::Name;
use crate::document::{EffectKind, Step};
use crate::render::graph::Digest;
use crate::render::text::one_line;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Call,
    Effect(EffectKind),
    Transaction,
    /// Its children run only sometimes.
    Branch,
    /// An alternative to the branch before it.
    OtherBranch,
    Loop,
    /// A block given to a call, or an `ensure`.
    Block,
    /// A `raise` or an early `return`.
    Exit,
    /// A call that was not followed.
    Gap,
    /// Words about the flow, and no part of it.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Name,
    pub line: Option<u32>,
}

impl Place {
    pub fn new(file: Option<Name>, line: Option<u32>) -> Option<Self> {
        file.map(|file| Self { file, line })
    }

    pub fn of(step: &Step) -> Option<Self> {
        Self::new(step.file_path, step.line)
    }

    /// `name:12`, or `:12` when the file is the one last named.
    pub fn text(self, name: &str, last_file: &mut Option<Name>) -> String {
        let same = last_file.replace(self.file) == Some(self.file);
        match self.line {
            Some(line) => format!("{}:{line}", if same { String::new() } else { one_line(name) }),
            None => one_line(name),
        }
    }
}

/// Something that can be opened: one step, or a choice among several.
pub type Key = Vec<usize>;

/// Steps that are counted and not shown.
#[derive(Clone, Debug)]
pub struct Fold {
    pub steps: Key,
    pub digest: Rc<Digest>,
    pub why: Folded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded {
    /// Folds are opened lowest rank first.
    ForRoom { rank: usize },
    /// Opened only when asked for: a job's body, a filter, a template, a cascading write, or a far guess.
    Aside,
    /// It is open further up.
    Repeat,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub kind: Kind,
    /// The callback that this runs as, such as `after_save`.
    pub hook: Option<Name>,
    pub text: String,
    /// Said after `text`, and with less weight.
    pub aside: String,
    /// A list that follows `text` and is wrapped, never cut.
    pub items: Vec<String>,
    pub guess: bool,
    /// It leads to no effect, and is here only because everything was asked for.
    pub quiet: bool,
    pub place: Option<Place>,
    /// The step that this runs.
    pub step: Option<usize>,
    pub fold: Option<Fold>,
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }

    pub fn list(kind: Kind, text: &str, items: impl IntoIterator<Item = String>) -> Option<Self> {
        let items: Vec<String> = items.into_iter().collect();
        (!items.is_empty()).then(|| Self { items, ..Self::new(kind, text) })
    }

    /// Calls `visit` on every node at any depth, parents before children.
    pub fn walk<'a>(nodes: &'a [Self], visit: &mut impl FnMut(&'a Self)) {
        for node in nodes {
            visit(node);
            Self::walk(&node.children, visit);
        }
    }
}

/// A headed part of the page, such as `Gates` or `Flow`.
#[derive(Clone, Debug)]
pub struct Section {
    pub label: &'static str,
    pub nodes: Vec<Node>,
}
