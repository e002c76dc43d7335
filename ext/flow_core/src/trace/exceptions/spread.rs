//! Everywhere that one class of exception can get to. Each point is summed up once, by what the exception meets there
//! and where it goes next, and points are added until there is no new one. How it came there is never part of a point.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Within;
use crate::document::trace::{CallKind, Catch, CatchKind};
use crate::flow::body::{Relay, ScopeId, SiteId, Thrown};
use crate::flow::summary::unwinding::{Fate, Met, Unwinder};
use crate::trace::Tracer;
use crate::trace::budget::Budget;
use crate::trace::index::UnitId;

/// The steps that it costs to sum up a point, where a visit to one costs one.
const POINT_STEPS: usize = 8;

/// A position in `Spread::points`.
pub(super) type PointId = usize;

/// A position in `Spread::catches`.
pub(super) type CatchId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Point {
    /// The site itself raises it.
    Raised(UnitId, SiteId),
    /// It comes out of a target of the site.
    Returned(UnitId, SiteId),
    Leaves(UnitId),
    /// The same, for one that the routine was given.
    HandedBack(UnitId),
    Ends(CatchId),
    /// An ending in an idle routine, which counts only where there is no other.
    EndsIdle(CatchId),
}

#[derive(Clone, Copy)]
pub(super) enum Mark {
    Passes(CatchId),
    /// Something that does not take it, such as a transaction.
    Meets(Met),
}

pub(super) struct Spread {
    pub thrown: Thrown,
    pub points: IndexSet<Point, FxBuildHasher>,
    pub catches: IndexSet<Catch, FxBuildHasher>,
    marks: Lists<Mark>,
    next: Lists<PointId>,
    /// For each point, the next on a shortest way to an ending.
    onward: Vec<Option<PointId>>,
}

/// A list for each point, end to end.
struct Lists<T> {
    items: Vec<T>,
    bounds: Vec<usize>,
}

impl<T> Lists<T> {
    fn new() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }

    fn close(&mut self) {
        self.bounds.push(self.items.len());
    }

    fn of(&self, point: PointId) -> &[T] {
        &self.items[self.bounds[point]..self.bounds[point + 1]]
    }
}

struct Spreader<'a> {
    tracer: &'a Tracer<'a>,
    within: Option<&'a Within>,
    unwinder: Unwinder<'a>,
    marks: FxHashMap<Met, Mark>,
    spread: Spread,
}

impl Spread {
    /// `within` keeps it below the traced method, and ends it where it leaves that. None if the budget runs out.
    pub(super) fn from(
        tracer: &Tracer,
        within: Option<&Within>,
        thrown: Thrown,
        starts: impl Iterator<Item = Point>,
        budget: &mut Budget,
    ) -> Option<Self> {
        let (points, catches) = (starts.collect(), IndexSet::default());
        let spread = Self { thrown, points, catches, marks: Lists::new(), next: Lists::new(), onward: Vec::new() };
        let unwinder = Unwinder::new(&tracer.world.program, &tracer.index.graph, thrown);
        let mut spreader = Spreader { tracer, within, unwinder, marks: FxHashMap::default(), spread };
        let mut id = 0;
        while let Some(&point) = spreader.spread.points.get_index(id) {
            spreader.sum_up(point);
            let spread = &mut spreader.spread;
            spread.marks.close();
            spread.next.close();
            budget.spend(POINT_STEPS + spread.marks(id).len() + spread.next(id).len())?;
            id += 1;
        }
        let mut spread = spreader.spread;
        if spread.marks.items.iter().any(|mark| matches!(mark, Mark::Passes(_))) {
            spread.onward = spread.shortest_ways_on();
        }
        Some(spread)
    }

    pub(super) fn marks(&self, point: PointId) -> &[Mark] {
        self.marks.of(point)
    }

    pub(super) fn next(&self, point: PointId) -> &[PointId] {
        self.next.of(point)
    }

    pub(super) fn passes(&self, point: PointId) -> impl Iterator<Item = CatchId> {
        self.marks(point).iter().filter_map(|mark| if let Mark::Passes(id) = mark { Some(*id) } else { None })
    }

    /// The points after this one on a shortest way to an ending. It is known only where some clause is passed.
    pub(super) fn way_on(&self, point: PointId) -> impl Iterator<Item = PointId> {
        let step = |at: &PointId| self.onward.get(*at).copied().flatten();
        std::iter::successors(step(&point), step)
    }

    pub(super) fn ending(&self, point: PointId) -> Option<&Catch> {
        match self.points[point] {
            Point::Ends(catch) | Point::EndsIdle(catch) => Some(&self.catches[catch]),
            _ => None,
        }
    }

    fn shortest_ways_on(&self) -> Vec<Option<PointId>> {
        let count = self.points.len();
        let mut edges: Vec<_> = (0..count).flat_map(|from| self.next(from).iter().map(move |&to| (to, from))).collect();
        edges.sort_unstable();
        let mut onward = vec![None; count];
        let mut waiting: VecDeque<_> = (0..count).filter(|&id| matches!(self.points[id], Point::Ends(_))).collect();
        while let Some(point) = waiting.pop_front() {
            let first = edges.partition_point(|&(to, _)| to < point);
            for &(_, from) in edges[first..].iter().take_while(|&&(to, _)| to == point) {
                if onward[from].is_none() {
                    onward[from] = Some(point);
                    waiting.push_back(from);
                }
            }
        }
        onward
    }
}

impl Spreader<'_> {
    fn sum_up(&mut self, point: Point) {
        let index = self.tracer.index;
        match point {
            Point::Raised(unit, site) => self.unwind(unit, site, index.sites(unit)[site].scope),
            Point::Returned(unit, site) => {
                let link = &index.graph[unit].body.links[index.sites(unit)[site].links.start];
                self.unwind(unit, site, link.scope);
            }
            Point::Leaves(unit) => self.leave(unit, false),
            Point::HandedBack(unit) => self.leave(unit, true),
            Point::Ends(_) | Point::EndsIdle(_) => {}
        }
    }

    fn go_to(&mut self, point: Point) {
        self.spread.next.items.push(self.spread.points.insert_full(point).0);
    }

    fn id_of(&mut self, catch: Catch) -> CatchId {
        self.spread.catches.insert_full(catch).0
    }

    fn end(&mut self, catch: Catch) {
        let id = self.id_of(catch);
        self.go_to(Point::Ends(id));
    }

    fn mark_of(&mut self, met: Met) -> Mark {
        if let Some(&known) = self.marks.get(&met) {
            return known;
        }
        let mark = self.tracer.catch(met).map_or(Mark::Meets(met), |catch| Mark::Passes(self.id_of(catch)));
        self.marks.insert(met, mark);
        mark
    }

    fn unwind(&mut self, unit: UnitId, site: SiteId, scope: Option<ScopeId>) {
        let (tracer, mut unwinding) = (self.tracer, self.unwinder.unwind(unit, scope));
        match unwinding.fate {
            Fate::Ends => {
                if let Some(Mark::Passes(catch)) = unwinding.met.pop().map(|last| self.mark_of(last)) {
                    self.go_to(Point::Ends(catch));
                }
            }
            Fate::Resumes(sites) => {
                for again in sites {
                    self.go_to(Point::Raised(unit, again));
                }
            }
            Fate::Leaves if tracer.index.sites(unit)[site].relay == Some(Relay::Handler) => {
                self.end(tracer.unrescued(&tracer.index.units[unit], self.spread.thrown));
            }
            Fate::Leaves if tracer.index.sites(unit)[site].relay == Some(Relay::Parameter) => {
                self.go_to(Point::HandedBack(unit))
            }
            Fate::Leaves => self.go_to(Point::Leaves(unit)),
        }
        for met in unwinding.met {
            let mark = self.mark_of(met);
            self.spread.marks.items.push(mark);
        }
    }

    /// Whether the call passes on what a clause for another class took. That is followed from its first raise.
    fn passes_another(&self, caller: UnitId, site: SiteId) -> bool {
        let sites = self.tracer.index.sites(caller);
        let Some(again) = site.checked_sub(1).map(|before| &sites[before]) else { return false };
        again.relay == Some(Relay::Again)
            && (again.line, again.name) == (sites[site].line, sites[site].name)
            && again.raises.iter().all(|taken| taken.class != self.spread.thrown.class)
    }

    fn leave(&mut self, id: UnitId, was_given: bool) {
        let (tracer, within, thrown) = (self.tracer, self.within, self.spread.thrown);
        let unit = &tracer.index.units[id];
        if within.is_some_and(|within| within.traced.contains(&id)) {
            return self.end(Catch::new(CatchKind::Leaves, unit.name));
        }
        for catch in tracer.rescuers(unit, &mut self.unwinder) {
            if catch.certain {
                return self.end(catch);
            }
            let passed = self.id_of(catch);
            self.spread.marks.items.push(Mark::Passes(passed));
        }
        let mut is_outermost = unit.callers.is_empty() && !unit.is_idle;
        for &(caller, site) in &unit.callers {
            if tracer.index.sites(caller)[site].call == Some(CallKind::Enqueue) {
                is_outermost = true;
            } else if within.is_none_or(|within| within.below[caller])
                && !(was_given && self.passes_another(caller, site))
            {
                self.go_to(Point::Returned(caller, site));
            }
        }
        if within.is_none() && (is_outermost || unit.is_idle) {
            let catch = self.id_of(tracer.unrescued(unit, thrown));
            self.go_to(if is_outermost { Point::Ends(catch) } else { Point::EndsIdle(catch) });
        }
    }
}
