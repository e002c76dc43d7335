//! The variables of a graph. A block's own local is a different variable from any other of its name.

use indexmap::IndexMap;

use super::NodeId;
use crate::Name;
use crate::syntax::{Block, Var, VarScope};

pub type VariableId = usize;

/// The method is scope 0, and each block has one more.
pub type ScopeId = usize;

pub struct Variable {
    pub var: Var,
    pub scope: ScopeId,
    pub is_parameter: bool,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub variable: VariableId,
    pub kind: AccessKind,
    /// Where it is written. For a parameter, where its method or block starts.
    pub offset: u32,
    pub line: u32,
    /// It happens only on the node's `true` edge, as `rescue => error` does.
    pub on_match: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    /// A pattern that fails half way has bound some of its names.
    MayWrite,
    /// `list << item`: the variable keeps its object, which may now hold an argument.
    Mutate,
    /// A block's local is nil again at the start of each run.
    Reset,
    /// `a ||= b` found a value, so something assigned it.
    Proven,
}

impl AccessKind {
    pub fn assigns(self) -> bool {
        matches!(self, Self::Write | Self::MayWrite)
    }

    /// A later read can see what this put there.
    pub fn defines(self) -> bool {
        self.assigns() || self == Self::Mutate
    }
}

struct Scope {
    parent: ScopeId,
    locals: Box<[Name]>,
    /// For a lambda or a proc, which may run long after it is made, the node that makes it.
    stored_at: Option<NodeId>,
}

#[derive(Default)]
pub struct Variables {
    all: IndexMap<(ScopeId, Name), Variable>,
    /// By where the block starts, so that the copies of an `ensure` body share their variables.
    blocks: IndexMap<u32, Scope>,
}

impl Variables {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Variable> {
        self.all.values()
    }

    pub fn get(&self, id: VariableId) -> &Variable {
        &self.all[id]
    }

    /// `scope` and the scopes around it, short of the method's own.
    fn blocks_around(&self, scope: ScopeId) -> impl Iterator<Item = (ScopeId, &Scope)> {
        let block = |scope: ScopeId| scope.checked_sub(1).map(|index| (scope, &self.blocks[index]));
        std::iter::successors(block(scope), move |(_, inner)| block(inner.parent))
    }

    pub fn is_visible(&self, id: VariableId, from: ScopeId) -> bool {
        let home = self.get(id).scope;
        home == 0 || self.blocks_around(from).any(|(scope, _)| scope == home)
    }

    /// The node that makes the outermost lambda or proc through which `scope` sees this variable.
    pub fn stored_closure(&self, id: VariableId, scope: ScopeId) -> Option<NodeId> {
        let inside_home = self.blocks_around(scope).take_while(|(scope, _)| *scope != self.get(id).scope);
        inside_home.filter_map(|(_, block)| block.stored_at).last()
    }

    pub(super) fn enter(&mut self, block: &Block, parent: ScopeId, stored_at: Option<NodeId>) -> ScopeId {
        let entry = self.blocks.entry(block.span.start);
        let scope = entry.index() + 1;
        entry.or_insert_with(|| Scope { parent, locals: block.locals.clone(), stored_at });
        scope
    }

    pub(super) fn resolve(&mut self, var: Var, from: ScopeId) -> VariableId {
        let home = self.blocks_around(from).find(|(_, block)| block.locals.contains(&var.name));
        let scope = home.filter(|_| var.scope == VarScope::Local).map_or(0, |(scope, _)| scope);
        let entry = self.all.entry((scope, var.name));
        let id = entry.index();
        entry.or_insert(Variable { var, scope, is_parameter: false });
        id
    }

    pub(super) fn mark_parameter(&mut self, id: VariableId) {
        self.all[id].is_parameter = true;
    }
}
