//! The deciding guard of an operation: the nearest condition that it cannot run without, early exits included.

use rustc_hash::FxHashMap;

use super::effects::{self, Place, Search};
use super::exits::leaves;
use crate::Name;
use crate::document::effects::{Origin, Timing};
use crate::document::query::Position;
use crate::document::{Condition, EffectKind};
use crate::flow::body::{Branch, BranchForm, Op, OpKind};
use crate::flow::graph::Graph;

/// Whether `if order.save` counts as a guard. It says how an action ends, but not why an effect happens.
#[derive(Clone, Copy, PartialEq)]
pub enum SuccessChecks {
    Count,
    AreIgnored,
}

type EffectKey = (EffectKind, Name, Timing, Origin, Position);

/// For each effect at each place, the guard on its best path.
pub fn of_effects(graph: &Graph, search: &Search) -> FxHashMap<EffectKey, Option<Condition>> {
    let mut best = FxHashMap::default();
    for found in search.effects() {
        let (site, name) = (found.site, effects::name(found.effect, found.call, found.call.receiver));
        let known = best
            .entry((effects::kind(found.effect), name, site.timing, site.origin, site.place.position(graph)))
            .or_insert(site);
        if site.certain && !known.certain {
            *known = site;
        }
    }
    let mut nearest = Nearest::new(graph);
    best.into_iter().map(|(key, site)| (key, nearest.on(&search.path(&site)))).collect()
}

/// Finds the deciding guards of paths, which mostly share their places.
pub struct Nearest<'a> {
    graph: &'a Graph,
    known: FxHashMap<*const Op, Option<Condition>>,
}

impl<'a> Nearest<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, known: FxHashMap::default() }
    }

    pub fn on(&mut self, path: &[Place]) -> Option<Condition> {
        path.iter().rev().find_map(|place| {
            *self.known.entry(place.op).or_insert_with(|| of(self.graph, *place, SuccessChecks::AreIgnored))
        })
    }
}

/// The nearest guard within the operation's own body.
pub fn of(graph: &Graph, place: Place, checks: SuccessChecks) -> Option<Condition> {
    all(graph, place, checks).pop()
}

/// Every guard of it there, the nearest last.
pub fn all(graph: &Graph, place: Place, checks: SuccessChecks) -> Vec<Condition> {
    let body = &graph[place.node].body;
    let mut finder = Finder { wanted: place.op, file_path: body.heading.file_path, checks, guards: vec![] };
    finder.find(&body.ops, None);
    finder.guards
}

struct Finder<'a> {
    wanted: &'a Op,
    file_path: Option<Name>,
    checks: SuccessChecks,
    guards: Vec<Condition>,
}

impl Finder<'_> {
    /// False if the operation is not in the list, whose own guard is `guard`.
    fn find(&mut self, ops: &[Op], guard: Option<Condition>) -> bool {
        let outer = self.guards.len();
        self.guards.extend(guard);
        for op in ops {
            if self.find_in(op) {
                return true;
            }
            self.guards.extend(self.left_by(op));
        }
        self.guards.truncate(outer);
        false
    }

    fn find_in(&mut self, op: &Op) -> bool {
        let own = op.as_call().and_then(|call| {
            Some(Condition { condition: call.condition?, file_path: call.file.or(self.file_path), line: op.line })
        });
        if std::ptr::eq(op, self.wanted) {
            self.guards.extend(own);
            return true;
        }
        match &op.kind {
            OpKind::Branch(branch) => {
                branch.paths().enumerate().any(|(path, ops)| self.find(ops, self.of_path(op, branch, path)))
            }
            OpKind::Guard(guard) => {
                let is_in_clause = guard.clauses.iter().any(|clause| {
                    let classes: Vec<_> = clause.classes.iter().map(|class| class.as_str()).collect();
                    self.find(&clause.ops, Some(self.at(format!("rescue {}", classes.join(", ")), Some(clause.line))))
                });
                is_in_clause
                    || [&guard.ops, &guard.otherwise, &guard.ensure].into_iter().any(|ops| self.find(ops, None))
            }
            // What an around callback wraps runs whether or not the callback does.
            OpKind::Call(call) => self.find(&call.block, own.filter(|_| call.cause.is_none())),
            OpKind::Repeat(repeat) => self.find(&repeat.ops, None),
            OpKind::Transaction(ops) => self.find(ops, None),
            _ => false,
        }
    }

    /// After `return unless paid?`, all that follows runs `if paid?`.
    fn left_by(&self, op: &Op) -> Option<Condition> {
        let OpKind::Branch(branch) = &op.kind else { return None };
        let mut staying = branch.paths().enumerate().filter(|(_, ops)| !leaves(ops));
        match (staying.next(), staying.next()) {
            (Some((only, _)), None) if branch.form != BranchForm::Formats => self.of_path(op, branch, only),
            _ => None,
        }
    }

    fn of_path(&self, op: &Op, branch: &Branch, path: usize) -> Option<Condition> {
        let test = branch.test.as_ref();
        if self.checks == SuccessChecks::AreIgnored && test.is_some_and(|test| test.success.is_some()) {
            return None;
        }
        let subject = test.map(|test| test.text).unwrap_or_default();
        let (text, line) = match (branch.form, branch.arms.get(path)) {
            (BranchForm::If, Some(_)) | (BranchForm::Unless, None) => (format!("if {subject}"), op.line),
            (BranchForm::If, None) | (BranchForm::Unless, Some(_)) => (format!("unless {subject}"), op.line),
            (BranchForm::Formats, Some(arm)) => (format!("format {}", arm.when), Some(arm.line)),
            (_, Some(arm)) if test.is_none() => (format!("if {}", arm.when), Some(arm.line)),
            (_, Some(arm)) => (format!("if {subject} is {}", arm.when), Some(arm.line)),
            (_, None) => {
                let listed: Vec<_> = branch.arms.iter().map(|arm| arm.when.as_str()).collect();
                let is = if test.is_some() { format!("{subject} is ") } else { String::new() };
                (format!("unless {is}{}", listed.join(", ")), op.line)
            }
        };
        Some(self.at(text, line))
    }

    fn at(&self, text: String, line: Option<u32>) -> Condition {
        Condition { condition: text.into(), file_path: self.file_path, line }
    }
}
