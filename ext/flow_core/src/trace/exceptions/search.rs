//! Follows one exception outwards, breadth first, so that each ending is reported with its shortest chain.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Origin, Scope};
use crate::Name;
use crate::document::trace::{CallKind, Catch, CatchKind, Frame, Outcome, Place, RaisePath};
use crate::infer::Code;
use crate::trace::Tracer;
use crate::trace::index::UnitId;
use crate::trace::outline::{Clause, GuardId, GuardKind, Relay, Thrown, Verdict, verdict};

/// Paths that differ only in clauses after this many are taken for one.
const MOST_DISTINCT_PASSES: usize = 6;

/// How many methods deep a block is followed as each hands it to the next.
const DEEPEST_YIELD: usize = 4;

/// What an exception meets.
enum Mark {
    Frame(Frame, CallKind),
    Pass(Catch),
    Rollback(Place),
    Ensure(Place),
    Doubt,
}

/// The way so far.
#[derive(Clone, Copy, Default)]
struct Trail {
    /// The last of its marks.
    last: Option<usize>,
    /// Which clauses it has passed, as a position in `Search::histories`.
    history: Option<usize>,
    passes: usize,
}

pub(super) struct Search<'a> {
    tracer: &'a Tracer<'a>,
    scope: Option<&'a Scope>,
    thrown: Thrown,
    /// Each with the mark before it.
    marks: Vec<(Mark, Option<usize>)>,
    histories: IndexSet<(Option<usize>, Option<Place>), FxBuildHasher>,
    waiting: VecDeque<(UnitId, usize, Trail)>,
    seen: FxHashSet<(UnitId, Option<usize>, Option<usize>)>,
    ended: FxHashSet<(Catch, Option<usize>)>,
    endings: Vec<(Catch, Trail)>,
    /// The ending in an idle routine, which counts only where there is no other.
    last_resort: Option<(Catch, Trail)>,
}

impl<'a> Search<'a> {
    /// With a scope, the search stays inside it and stops where the exception leaves the traced method.
    pub(super) fn new(tracer: &'a Tracer<'a>, scope: Option<&'a Scope>, thrown: Thrown) -> Self {
        let (marks, histories, waiting, seen, ended, endings) = Default::default();
        Self { tracer, scope, thrown, marks, histories, waiting, seen, ended, endings, last_resort: None }
    }

    pub(super) fn start_at(&mut self, origin: Origin) {
        self.emerge(origin.unit, origin.event, Trail::default());
    }

    pub(super) fn start_above(&mut self, unit: UnitId, from: Frame) {
        let trail = self.mark(Trail::default(), Mark::Frame(from, CallKind::Direct));
        self.leave(unit, trail);
    }

    pub(super) fn paths(mut self, raised_by: Name) -> Vec<RaisePath> {
        while let Some((id, position, trail)) = self.waiting.pop_front() {
            let unit = &self.tracer.index.units[id];
            let event = &unit.outline.events[position];
            match self.unwind(id, event.guard, trail, 0, true) {
                Some(trail) if event.relay == Some(Relay::Handler) => {
                    self.end(self.tracer.unrescued(unit, self.thrown), trail)
                }
                Some(trail) => self.leave(id, trail),
                None => {}
            }
        }
        let last_resort = self.last_resort.iter().filter(|_| self.endings.is_empty());
        self.endings.iter().chain(last_resort).map(|(ending, trail)| self.path(raised_by, ending, *trail)).collect()
    }

    fn mark(&mut self, trail: Trail, mark: Mark) -> Trail {
        self.marks.push((mark, trail.last));
        Trail { last: Some(self.marks.len() - 1), ..trail }
    }

    fn pass(&mut self, trail: Trail, catch: Catch) -> Trail {
        let is_new = trail.passes < MOST_DISTINCT_PASSES;
        let history = is_new.then(|| self.histories.insert_full((trail.history, catch.place)).0).or(trail.history);
        Trail { history, passes: trail.passes + 1, ..self.mark(trail, Mark::Pass(catch)) }
    }

    fn end(&mut self, catch: Catch, trail: Trail) {
        if self.ended.insert((catch.clone(), trail.history)) {
            self.endings.push((catch, trail));
        }
    }

    fn emerge(&mut self, id: UnitId, position: usize, trail: Trail) {
        if self.seen.insert((id, Some(position), trail.history)) {
            let unit = &self.tracer.index.units[id];
            let event = &unit.outline.events[position];
            let trail = self.mark(trail, Mark::Frame(Frame { method: unit.name, place: event.place }, event.kind));
            self.waiting.push_back((id, position, trail));
        }
    }

    /// Takes the exception through the guards from `innermost` out, and gives its trail if it gets past them all.
    /// `yields` counts the methods between here and the block that raised; `surely` is false where they may not run.
    fn unwind(
        &mut self,
        id: UnitId,
        innermost: Option<GuardId>,
        mut trail: Trail,
        yields: usize,
        surely: bool,
    ) -> Option<Trail> {
        let unit = &self.tracer.index.units[id];
        for guard in unit.outline.guards_from(innermost) {
            let lost_at = |kind, place| Catch { place: Some(place), certain: surely, ..Catch::new(kind, unit.name) };
            trail = match &unit.outline.guards[guard].kind {
                GuardKind::Rescue(clauses) => self.try_clauses((id, guard), clauses, trail, yields, surely)?,
                GuardKind::Ensure { place, lets_through } => {
                    let trail = self.mark(trail, Mark::Ensure(*place));
                    if *lets_through { trail } else { self.stop(lost_at(CatchKind::Ensure, *place), trail)? }
                }
                GuardKind::Transaction(place) => {
                    let trail = self.mark(trail, Mark::Rollback(*place));
                    let is_signal = self.thrown.class.is_some_and(|class| class == "ActiveRecord::Rollback");
                    if is_signal { self.stop(lost_at(CatchKind::Rails, *place), trail)? } else { trail }
                }
                GuardKind::Block(callees) => self.through_yields(callees, trail, yields, surely)?,
                GuardKind::Closure(local) => {
                    let calls: Vec<_> =
                        local.iter().flat_map(|name| unit.outline.relays(Relay::Closure(*name))).collect();
                    if calls.is_empty() || yields > 0 {
                        self.mark(trail, Mark::Doubt)
                    } else {
                        calls.into_iter().for_each(|call| self.emerge(id, call, trail));
                        return None;
                    }
                }
            };
        }
        Some(trail)
    }

    /// Ends the path here, unless that is not certain.
    fn stop(&mut self, catch: Catch, trail: Trail) -> Option<Trail> {
        if !catch.certain {
            return Some(self.pass(trail, catch));
        }
        self.end(catch, trail);
        None
    }

    fn try_clauses(
        &mut self,
        (id, guard): (UnitId, GuardId),
        clauses: &[Clause],
        mut trail: Trail,
        yields: usize,
        surely: bool,
    ) -> Option<Trail> {
        let unit = &self.tracer.index.units[id];
        for (position, clause) in clauses.iter().enumerate() {
            let (caught_as, matches) = match verdict(&self.tracer.world.program, self.thrown, &clause.classes) {
                Verdict::Passes => continue,
                Verdict::MayTake(class) => (class, false),
                Verdict::Takes(class) => (Some(class), true),
            };
            let catch = Catch {
                place: Some(clause.place),
                caught_as,
                certain: matches && surely,
                outcomes: clause.outcomes.iter().copied().collect(),
                wrapped_in: clause.wrapped_in.clone(),
                ..Catch::new(CatchKind::Rescue, unit.name)
            };
            if !clause.outcomes.contains(&Outcome::RaisedAgain) {
                trail = self.stop(catch, trail)?;
                continue;
            }
            let certain = catch.certain;
            trail = self.pass(trail, catch);
            if yields > 0 && matches {
                // Raised again in the method that yields, it still has to leave the block's own method.
                break;
            }
            if certain {
                unit.outline.relays(Relay::Again(guard, position)).for_each(|again| self.emerge(id, again, trail));
                return None;
            }
        }
        Some(trail)
    }

    fn through_yields(&mut self, callees: &[UnitId], mut trail: Trail, yields: usize, surely: bool) -> Option<Trail> {
        let units = &self.tracer.index.units;
        let guards_of = |&id: &UnitId| {
            units[id].outline.relays(Relay::Yield).map(move |at| (id, units[id].outline.events[at].guard))
        };
        let ways: IndexSet<_> = callees.iter().flat_map(guards_of).filter(|_| yields < DEEPEST_YIELD).collect();
        for (id, guard) in &ways {
            trail = self.unwind(*id, *guard, trail, yields + 1, surely && ways.len() == 1)?;
        }
        Some(trail)
    }

    fn leave(&mut self, id: UnitId, mut trail: Trail) {
        if !self.seen.insert((id, None, trail.history)) {
            return;
        }
        let (units, scope) = (&self.tracer.index.units, self.scope);
        let unit = &units[id];
        if scope.is_some_and(|scope| scope.traced.contains(&id)) {
            return self.end(Catch::new(CatchKind::Leaves, unit.name), trail);
        }
        for catch in self.tracer.rescuers(unit, self.thrown) {
            let Some(passed) = self.stop(catch, trail) else { return };
            trail = passed;
        }
        if unit.callers.is_empty() && scope.is_none() {
            let ending = self.tracer.unrescued(unit, self.thrown);
            if unit.is_idle {
                self.last_resort.get_or_insert((ending, trail));
            } else {
                self.end(ending, trail);
            }
        }
        for &(caller, position) in unit.callers.iter().filter(|(caller, _)| scope.is_none_or(|it| it.below[*caller])) {
            let call = &units[caller].outline.events[position];
            // Without the bang, `save` and `update` rescue RecordInvalid and give false.
            let gives_false = self.thrown.class.is_some_and(|class| class == "ActiveRecord::RecordInvalid")
                && matches!(unit.routine.code, Code::Sequence(_))
                && matches!(call.name.as_str(), "save" | "update" | "create" | "update_attribute");
            if gives_false {
                self.end(Catch { place: Some(call.place), ..Catch::new(CatchKind::Rails, units[caller].name) }, trail);
            } else if call.kind != CallKind::Enqueue {
                self.emerge(caller, position, trail);
            } else if scope.is_none() {
                self.end(self.tracer.unrescued(unit, self.thrown), trail);
            }
        }
    }

    fn path(&self, raised_by: Name, ending: &Catch, trail: Trail) -> RaisePath {
        let (chain, passes, rolls_back, ensures) = Default::default();
        let (exception, ending) = (self.thrown.class, ending.clone());
        let mut path = RaisePath { exception, raised_by, chain, passes, rolls_back, ensures, ending, inferred: false };
        let backwards: Vec<_> = std::iter::successors(trail.last, |&id| self.marks[id].1).collect();
        for id in backwards.into_iter().rev() {
            match &self.marks[id].0 {
                Mark::Frame(frame, kind) => {
                    path.chain.push(*frame);
                    path.inferred |= matches!(kind, CallKind::Inferred | CallKind::Virtual);
                }
                Mark::Pass(catch) => path.passes.push(catch.clone()),
                Mark::Rollback(place) => path.rolls_back.push(*place),
                Mark::Ensure(place) => path.ensures.push(*place),
                Mark::Doubt => path.inferred = true,
            }
        }
        path
    }
}
