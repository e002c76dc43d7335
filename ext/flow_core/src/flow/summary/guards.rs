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
pub fn of_effects(graph: &Graph) -> FxHashMap<EffectKey, Option<Condition>> {
    let (search, mut best) = (Search::for_effects(graph), FxHashMap::default());
    for found in search.effects() {
        let (site, name) = (found.site, effects::name(found.effect, found.call, found.call.receiver));
        let known = best
            .entry((effects::kind(found.effect), name, site.timing, site.origin, site.place.position(graph)))
            .or_insert(site);
        if site.certain && !known.certain {
            *known = site;
        }
    }
    let mut known = FxHashMap::default();
    let mut guard_at = |place: &Place| {
        *known.entry(std::ptr::from_ref(place.op)).or_insert_with(|| of(graph, *place, SuccessChecks::AreIgnored))
    };
    best.into_iter().map(|(key, site)| (key, search.path(&site).iter().rev().find_map(&mut guard_at))).collect()
}

/// The guard within the operation's own body.
pub fn of(graph: &Graph, place: Place, checks: SuccessChecks) -> Option<Condition> {
    let body = &graph[place.node].body;
    let finder = Finder { wanted: place.op, file_path: body.heading.file_path, checks };
    finder.find(&body.ops, None).flatten()
}

struct Finder<'a> {
    wanted: &'a Op,
    file_path: Option<Name>,
    checks: SuccessChecks,
}

impl Finder<'_> {
    /// None if the operation is not in the list. `nearest` is the guard of the list itself.
    fn find(&self, ops: &[Op], mut nearest: Option<Condition>) -> Option<Option<Condition>> {
        for op in ops {
            let own = op.as_call().and_then(|call| {
                Some(Condition { condition: call.condition?, file_path: call.file.or(self.file_path), line: op.line })
            });
            if std::ptr::eq(op, self.wanted) {
                return Some(own.or(nearest));
            }
            let found = match &op.kind {
                OpKind::Branch(branch) => {
                    let mut paths = branch.paths().enumerate();
                    paths.find_map(|(path, ops)| self.find(ops, self.of_path(op, branch, path).or(nearest)))
                }
                OpKind::Guard(guard) => {
                    let in_clause = guard.clauses.iter().find_map(|clause| {
                        let classes: Vec<_> = clause.classes.iter().map(|class| class.as_str()).collect();
                        self.find(
                            &clause.ops,
                            Some(self.at(format!("rescue {}", classes.join(", ")), Some(clause.line))),
                        )
                    });
                    in_clause.or_else(|| {
                        [&guard.ops, &guard.otherwise, &guard.ensure]
                            .into_iter()
                            .find_map(|ops| self.find(ops, nearest))
                    })
                }
                // What an around callback wraps runs whether or not the callback does.
                OpKind::Call(call) => self.find(&call.block, own.filter(|_| call.cause.is_none()).or(nearest)),
                OpKind::Repeat(repeat) => self.find(&repeat.ops, nearest),
                OpKind::Transaction(ops) => self.find(ops, nearest),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
            nearest = self.left_by(op).or(nearest);
        }
        None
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
