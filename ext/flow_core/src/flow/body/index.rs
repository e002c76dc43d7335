//! Flat lists of a body's links, raises and effects, so that a walk over a graph need not open its operations.

use std::ops::Range;

use thin_vec::ThinVec;

use super::{Body, Call, Catcher, Form, Guard, Op, OpKind, Scope, ScopeId, ScopeKind, Transfer, heading};
use crate::Name;
use crate::document::query::Position;
use crate::document::trace::CallKind;
use crate::flow::summary::clauses::{self, Ways};
use crate::infer::{BlockUse, Routine, Runs, Target, World};
use crate::rails::Cause;

#[derive(Debug)]
pub struct Link {
    pub routine: Routine,
    /// As `Target::callee`.
    pub callee: Option<u32>,
    /// Counts the calls of the body that have links.
    pub call: usize,
    pub id: Name,
    /// A call on another object, which counts towards `max_depth`.
    pub leaves_self: bool,
    pub position: Position,
    pub enqueued: bool,
    pub is_template: bool,
    /// Neither inferred nor one of several.
    pub certain: bool,
    pub inferred: bool,
    /// Set for a filter or a callback, which Rails calls whether or not it is private.
    pub cause: Option<Cause>,
    /// The innermost one around the call.
    pub scope: Option<ScopeId>,
}

/// A position in `Body::sites`.
pub type SiteId = usize;

/// A raise, or a call from which an exception can come.
#[derive(Debug)]
pub struct Site {
    /// Set for a callback, which may be declared in any file.
    pub file: Option<Name>,
    pub line: Option<u32>,
    /// The keyword, or the method as it is called.
    pub name: Name,
    /// None for a raise.
    pub call: Option<CallKind>,
    pub links: Range<usize>,
    pub raises: ThinVec<Thrown>,
    pub relay: Option<Relay>,
    /// The innermost one around it.
    pub scope: Option<ScopeId>,
}

/// How a site hands on an exception from elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relay {
    /// It raises what a clause took.
    Again,
    /// It raises what its method was given.
    Parameter,
    /// It calls the lambda in this local.
    Lambda(Name),
    /// It is a `rescue_from` handler, which Rails runs outside the others.
    Handler,
}

/// What is known of an exception's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thrown {
    pub class: Option<Name>,
    /// It can be any subclass, as when a clause raises whatever it took.
    pub open: bool,
}

impl Thrown {
    pub const UNKNOWN: Self = Self { class: None, open: true };

    pub fn exactly(class: Name) -> Self {
        Self { class: Some(class), open: false }
    }
}

struct Indexer<'a> {
    body: &'a mut Body,
    world: &'a World,
    /// The clauses around the operation at hand, from the outermost.
    handling: Vec<Catcher>,
}

pub(super) fn fill(body: &mut Body, world: &World, ops: &mut [Op]) {
    Indexer { body, world, handling: vec![] }.list(ops, None);
}

impl Indexer<'_> {
    fn list(&mut self, ops: &mut [Op], scope: Option<ScopeId>) {
        for op in ops {
            match &mut op.kind {
                OpKind::Call(call) => {
                    if let Some(clause) = op.raises_again {
                        self.again(clause, own_site(op.line, name_of(call), scope));
                    }
                    self.call(call, op.line, scope);
                }
                OpKind::Raise(raise) => {
                    self.body.raises.extend(raise.classes.iter().map(|&class| (class, scope)));
                    let classes = raise.classes.clone();
                    self.raise(op, &classes, scope);
                }
                OpKind::Yield => self.body.yields.push(scope),
                OpKind::HandOver => self.body.hands_block_over = true,
                OpKind::Transaction(inner) => {
                    let own = BlockUse::of_transaction();
                    let inside = self.enter(Scope { own, ..plain(ScopeKind::Block, op.line, scope) });
                    self.list(inner, Some(inside));
                }
                OpKind::Guard(guard) => self.guard(guard, scope),
                OpKind::Branch(_) | OpKind::Repeat(_) | OpKind::Exit(_) => {
                    op.each_part_mut(|part| self.list(part, scope));
                }
            }
        }
    }

    fn raise(&mut self, op: &Op, classes: &[Name], scope: Option<ScopeId>) {
        let keyword = match classes {
            _ if op.is_fail => "fail",
            [only] if *only == "NoMatchingPatternError" && !op.is_shown => "in",
            _ => "raise",
        };
        let mut site = own_site(op.line, keyword.into(), scope);
        if let Some(clause) = op.raises_again {
            return self.again(clause, site);
        }
        site.relay = matches!(&op.kind, OpKind::Raise(raise) if raise.is_of_parameter).then_some(Relay::Parameter);
        site.raises = classes.iter().copied().map(Thrown::exactly).collect();
        if classes.is_empty() {
            site.raises.push(Thrown::UNKNOWN);
        }
        self.body.sites.push(site);
    }

    fn again(&mut self, clause: u16, site: Site) {
        let catcher = &mut self.handling[usize::from(clause)];
        catcher.again.push(self.body.sites.len());
        let raises = catcher.classes.iter().map(|&class| Thrown { class, open: true }).collect();
        self.body.sites.push(Site { raises, relay: Some(Relay::Again), ..site });
    }

    fn guard(&mut self, guard: &mut Guard, outer: Option<ScopeId>) {
        let mut around = outer;
        if guard.ensure_line.is_some() {
            around = Some(self.enter(plain(ScopeKind::Ensure(Ways::of(&guard.ensure)), guard.ensure_line, outer)));
        }
        let rescue =
            guard.clauses.first().map(|it| self.enter(plain(ScopeKind::Rescue(vec![]), Some(it.line), around)));
        self.list(&mut guard.ops, rescue.or(around));
        let mut catchers = vec![];
        for clause in &mut guard.clauses {
            let known = |class: &Name| (!clause.computed.contains(class)).then_some(*class);
            let (classes, first) = (clause.classes.iter().map(known).collect(), self.body.sites.len());
            let ways = Ways::of(&clause.ops);
            self.handling.push(Catcher { line: clause.line, classes, ways, sites: 0..0, again: vec![] });
            self.list(&mut clause.ops, around);
            let sites = first..self.body.sites.len();
            catchers.extend(self.handling.pop().map(|catcher| Catcher { sites, ..catcher }));
        }
        if let Some(id) = rescue {
            self.body.scopes[id].own.swallows = clauses::ended_by(&guard.clauses, &catchers).collect();
            self.body.scopes[id].kind = ScopeKind::Rescue(catchers);
        }
        self.list(&mut guard.otherwise, around);
        self.list(&mut guard.ensure, outer);
    }

    fn call(&mut self, call: &mut Call, line: Option<u32>, scope: Option<ScopeId>) {
        let (world, enqueued) = (self.world, call.form == Form::Enqueue);
        let is_cascade = call.label.is_some() && !call.effects.is_empty();
        let mut around_targets = scope;
        if !call.rescues.is_empty() || call.swallows.is_some() {
            let swallows = call.rescues.iter().copied().chain(call.swallows).collect();
            let own = BlockUse { swallows, ..BlockUse::default() };
            around_targets = Some(self.enter(Scope { own, file: call.file, ..plain(ScopeKind::Targets, line, scope) }));
        }
        let body = &mut *self.body;
        call.links = body.links.len()..body.links.len() + call.instances.len();
        let position = body.links.last().map_or(0, |last| last.call + 1);
        body.links.extend(call.instances.iter().map(|&Target { routine, callee }| Link {
            routine,
            callee,
            call: position,
            id: heading::id(world, routine),
            leaves_self: enqueued
                || !world.is_stub(routine) && (is_cascade || call.receiver.is_some_and(|it| it != "self")),
            position: Position { file_path: call.file.or(body.heading.file_path), line },
            enqueued,
            is_template: world.template(routine.code).is_some(),
            certain: call.is_certain(),
            inferred: call.inferred,
            cause: call.cause,
            scope: around_targets,
        }));
        body.sites.extend(site_of(call, line, scope));
        body.raises.extend(call.raises.iter().map(|&class| (class, scope)));
        body.writes.extend(call.effects.iter().filter_map(|effect| effect.as_sql()));
        body.enqueues.extend(call.effects.iter().filter_map(|effect| Some(effect.as_enqueue()?.job)));
        let place = Position { file_path: call.file.or(body.heading.file_path), line };
        body.reads.extend(&call.reads);
        body.repeats_reads |= !call.repeats.is_empty();
        body.missing_templates.extend(call.missing_template.map(|name| (place, name)));
        body.incomplete |= call.is_gap();
        if !call.block.is_empty() {
            let kind = match call.transfer {
                Some(Transfer::KeepsIn(local)) => ScopeKind::Lambda(Some(local)),
                _ if call.block_use.runs == Runs::Later => ScopeKind::Lambda(None),
                _ => ScopeKind::Block,
            };
            let (own, runners) = (call.block_use.clone(), call.links.clone());
            let inside = self.enter(Scope { outer: scope, kind, file: call.file, line, own, runners });
            self.list(&mut call.block, Some(inside));
        }
    }

    fn enter(&mut self, scope: Scope) -> ScopeId {
        self.body.scopes.push(scope);
        self.body.scopes.len() - 1
    }
}

fn plain(kind: ScopeKind, line: Option<u32>, outer: Option<ScopeId>) -> Scope {
    Scope { outer, kind, file: None, line, own: BlockUse::default(), runners: 0..0 }
}

fn own_site(line: Option<u32>, name: Name, scope: Option<ScopeId>) -> Site {
    Site { file: None, line, name, call: None, links: 0..0, raises: ThinVec::new(), relay: None, scope }
}

fn site_of(call: &Call, line: Option<u32>, scope: Option<ScopeId>) -> Option<Site> {
    let relay = match call.transfer {
        Some(Transfer::Runs(local)) => Some(Relay::Lambda(local)),
        _ if call.targets.is_empty() && call.raises.is_empty() => return None,
        _ => call.is_for_handler.then_some(Relay::Handler),
    };
    let (links, raises) = (call.links.clone(), call.raises.iter().copied().map(Thrown::exactly).collect());
    Some(Site { file: call.file, line, name: name_of(call), call: Some(kind_of(call)), links, raises, relay, scope })
}

fn name_of(call: &Call) -> Name {
    call.method.or_else(|| call.cause.map(Cause::word)).or(call.label).unwrap_or_default()
}

fn kind_of(call: &Call) -> CallKind {
    match call.cause {
        _ if call.form == Form::Enqueue => CallKind::Enqueue,
        _ if call.inferred || call.is_autosave => CallKind::Inferred,
        _ if call.is_guess() => CallKind::Virtual,
        _ if call.form == Form::Dispatch => CallKind::Dynamic,
        _ if call.is_super => CallKind::Super,
        _ if call.filter.is_some() => CallKind::Filter,
        _ if call.is_delegation => CallKind::Direct,
        Some(cause) if !cause.is_centre() => CallKind::Callback,
        _ => CallKind::Direct,
    }
}

impl Link {
    /// Where its target is shown, if that is a stub's.
    pub fn shown_at(&self, world: &World) -> Option<Position> {
        world.is_stub(self.routine).then_some(self.position)
    }
}
