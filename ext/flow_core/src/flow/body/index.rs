//! Flat lists of a body's links, raises and effects, so that a walk over a graph need not open its operations.

use std::ops::Range;

use super::{Body, Call, Form, Op, OpKind, heading};
use crate::Name;
use crate::infer::{BlockUse, Routine, World};
use crate::rails::Cause;

#[derive(Debug)]
pub struct Link {
    pub routine: Routine,
    pub id: Name,
    /// A call on another object, which counts towards `max_depth`.
    pub leaves_self: bool,
    pub enqueued: bool,
    /// Neither inferred nor one of several.
    pub certain: bool,
    /// Set for a filter or a callback, which Rails calls whether or not it is private.
    pub cause: Option<Cause>,
    /// The innermost one around the call.
    pub scope: Option<ScopeId>,
}

/// A position in `Body::scopes`.
pub type ScopeId = usize;

/// Something that stands around operations: a `rescue`, a transaction, or the call whose block they are.
#[derive(Debug)]
pub struct Scope {
    pub outer: Option<ScopeId>,
    pub own: BlockUse,
    /// The links of the methods that run the block. Whatever stands around their `yield` stands around it too.
    pub runners: Range<usize>,
}

impl Body {
    pub(super) fn index(&mut self, world: &World, ops: &mut [Op], scope: Option<ScopeId>) {
        for op in ops {
            match &mut op.kind {
                OpKind::Call(call) => self.index_call(world, call, scope),
                OpKind::Raise(raise) => self.raises.extend(raise.classes.iter().map(|&class| (class, scope))),
                OpKind::Yield => self.yields.push(scope),
                OpKind::HandOver => self.hands_block_over = true,
                OpKind::Transaction(inner) => {
                    let inside = self.enter(scope, BlockUse::of_transaction(), 0..0);
                    self.index(world, inner, inside);
                }
                OpKind::Guard(guard) => {
                    let ending = guard.clauses.iter().filter(|clause| !clause.raises_again());
                    let inside = self.rescuing(scope, ending.flat_map(|clause| clause.classes.iter().copied()));
                    self.index(world, &mut guard.ops, inside);
                    for clause in &mut guard.clauses {
                        self.index(world, &mut clause.ops, scope);
                    }
                    self.index(world, &mut guard.otherwise, scope);
                    self.index(world, &mut guard.ensure, scope);
                }
                OpKind::Branch(_) | OpKind::Repeat(_) | OpKind::Exit(_) => {
                    op.each_part_mut(|part| self.index(world, part, scope));
                }
            }
        }
    }

    fn index_call(&mut self, world: &World, call: &mut Call, scope: Option<ScopeId>) {
        let enqueued = call.form == Form::Enqueue;
        let is_cascade = call.label.is_some() && !call.effects.is_empty();
        let around_targets = self.rescuing(scope, call.rescues.iter().copied().chain(call.swallows));
        call.links = self.links.len()..self.links.len() + call.targets.len();
        self.links.extend(call.targets.iter().map(|&routine| Link {
            routine,
            id: heading::id(world, routine),
            leaves_self: enqueued || is_cascade || call.receiver.is_some_and(|receiver| receiver != "self"),
            enqueued,
            certain: call.is_certain(),
            cause: call.cause,
            scope: around_targets,
        }));
        self.raises.extend(call.raises.iter().map(|&class| (class, scope)));
        self.writes.extend(call.effects.iter().filter_map(|effect| effect.as_sql()));
        self.enqueues.extend(call.effects.iter().filter_map(|effect| Some(effect.as_enqueue()?.job)));
        self.incomplete |= call.is_gap();
        if !call.block.is_empty() {
            let inside = self.enter(scope, call.block_use.clone(), call.links.clone());
            self.index(world, &mut call.block, inside);
        }
    }

    fn rescuing(&mut self, outer: Option<ScopeId>, classes: impl Iterator<Item = Name>) -> Option<ScopeId> {
        let own = BlockUse { swallows: classes.collect(), ..BlockUse::default() };
        if own.swallows.is_empty() { outer } else { self.enter(outer, own, 0..0) }
    }

    fn enter(&mut self, outer: Option<ScopeId>, own: BlockUse, runners: Range<usize>) -> Option<ScopeId> {
        self.scopes.push(Scope { outer, own, runners });
        Some(self.scopes.len() - 1)
    }

    /// From the inside out.
    pub fn scopes_from(&self, innermost: Option<ScopeId>) -> impl Iterator<Item = &Scope> {
        std::iter::successors(innermost, |&id| self.scopes[id].outer).map(|id| &self.scopes[id])
    }
}
