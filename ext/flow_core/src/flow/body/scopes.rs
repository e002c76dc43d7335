//! What stands around the operations of a body.

use std::ops::Range;

use super::{Body, SiteId};
use crate::Name;
use crate::flow::summary::clauses::Ways;
use crate::infer::BlockUse;

/// A position in `Body::scopes`.
pub type ScopeId = usize;

/// Something that stands around operations: a `rescue`, a transaction, or the call whose block they are.
#[derive(Debug)]
pub struct Scope {
    pub outer: Option<ScopeId>,
    pub kind: ScopeKind,
    /// Set for a callback, which may be declared in any file.
    pub file: Option<Name>,
    pub line: Option<u32>,
    pub own: BlockUse,
    /// The links of the methods that run the block. Whatever stands around their `yield` stands around it too.
    pub runners: Range<usize>,
}

#[derive(Debug)]
pub enum ScopeKind {
    /// The block of a call, or a transaction that Rails opens.
    Block,
    /// A block that is kept for later, with the local that takes it.
    Lambda(Option<Name>),
    /// A call that keeps some exceptions of its targets from its caller.
    Targets,
    Rescue(Vec<Catcher>),
    /// With the ways out of its body.
    Ensure(Ways),
}

/// A `rescue` clause.
#[derive(Debug)]
pub struct Catcher {
    pub line: u32,
    /// None for one that is computed at run time.
    pub classes: Vec<Option<Name>>,
    /// The ways out of its body.
    pub ways: Ways,
    /// The sites in its body.
    pub sites: Range<SiteId>,
    /// Those that raise what it took.
    pub again: Vec<SiteId>,
}

impl Body {
    /// From the inside out.
    pub fn scope_ids_from(&self, innermost: Option<ScopeId>) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(innermost, |&id| self.scopes[id].outer)
    }

    /// From the inside out.
    pub fn scopes_from(&self, innermost: Option<ScopeId>) -> impl Iterator<Item = &Scope> {
        self.scope_ids_from(innermost).map(|id| &self.scopes[id])
    }
}
