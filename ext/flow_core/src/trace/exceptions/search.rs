//! The ways from one raise through a spread, breadth first, so that each ending has its shortest chain.

use rustc_hash::FxHashSet;

use super::spread::{Mark, Point, PointId, Spread};
use crate::Name;
use crate::document::trace::{CallKind, Frame, RaisePath};
use crate::flow::summary::unwinding::Act;
use crate::trace::Tracer;
use crate::trace::budget::Budget;

/// The shortest way to `via`, and then the shortest from there to an ending.
#[derive(Clone, Copy)]
pub(super) struct Way {
    pub via: PointId,
    pub ending: PointId,
}

/// Kept from one raise to the next, so that a short search costs little in a large spread.
#[derive(Default)]
pub(super) struct Search {
    /// For each point that was reached, the one before it. A start has itself.
    parents: Vec<Option<PointId>>,
    /// The nearest first.
    reached: Vec<PointId>,
}

impl Search {
    /// Visits each point once. None if the budget runs out.
    pub(super) fn run(&mut self, spread: &Spread, starts: &[Point], budget: &mut Budget) -> Option<()> {
        for point in self.reached.drain(..) {
            self.parents[point] = None;
        }
        self.parents.resize(self.parents.len().max(spread.points.len()), None);
        for start in starts.iter().filter_map(|start| spread.points.get_index_of(start)) {
            self.reach(start, start);
        }
        let mut next = 0;
        while let Some(&from) = self.reached.get(next) {
            budget.spend(1 + spread.next(from).len())?;
            for &to in spread.next(from) {
                self.reach(to, from);
            }
            next += 1;
        }
        Some(())
    }

    fn reach(&mut self, point: PointId, from: PointId) {
        if self.parents[point].is_none() {
            self.parents[point] = Some(from);
            self.reached.push(point);
        }
    }

    /// One for each ending, and one more for each clause that the exception passes on none of those.
    pub(super) fn ways(&self, spread: &Spread, budget: &mut Budget) -> Option<Vec<Way>> {
        let reached = || self.reached.iter().copied();
        let direct = |ending| Way { via: ending, ending };
        let mut ways: Vec<_> =
            reached().filter(|&id| matches!(spread.points[id], Point::Ends(_))).map(direct).collect();
        if ways.is_empty() {
            return Some(reached().find(|&id| spread.ending(id).is_some()).map(direct).into_iter().collect());
        }
        let passing: Vec<_> = reached().filter(|&id| spread.passes(id).next().is_some()).collect();
        if passing.is_empty() {
            return Some(ways);
        }
        let (mut walked, mut shown) = (FxHashSet::default(), FxHashSet::default());
        for way in &ways {
            let new = self.back_from(way.via).take_while(|&point| walked.insert(point));
            shown.extend(new.flat_map(|point| spread.passes(point)));
        }
        for via in passing {
            if spread.passes(via).all(|catch| shown.contains(&catch)) {
                continue;
            }
            let Some(ending) = spread.way_on(via).last() else { continue };
            let points = self.points(spread, via);
            budget.spend(points.len())?;
            shown.extend(points.into_iter().flat_map(|point| spread.passes(point)));
            ways.push(Way { via, ending });
        }
        Some(ways)
    }

    fn back_from(&self, point: PointId) -> impl Iterator<Item = PointId> {
        std::iter::successors(Some(point), |&at| self.parents[at].filter(|&parent| parent != at))
    }

    /// From the raise to the ending.
    pub(super) fn points(&self, spread: &Spread, via: PointId) -> Vec<PointId> {
        let mut points: Vec<_> = self.back_from(via).collect();
        points.reverse();
        points.extend(spread.way_on(via));
        points
    }
}

impl Tracer<'_> {
    /// `points` end with an ending.
    pub(super) fn path(&self, spread: &Spread, points: &[PointId], raised_by: Name) -> Option<RaisePath> {
        let (chain, passes, rolls_back, ensures) = Default::default();
        let (exception, ending) = (spread.thrown.class, spread.ending(*points.last()?)?.clone());
        let mut path = RaisePath { exception, raised_by, chain, passes, rolls_back, ensures, ending, inferred: false };
        for &point in points {
            if let Point::Raised(unit, site) | Point::Returned(unit, site) = spread.points[point] {
                let site = &self.index.sites(unit)[site];
                let place = self.index.place_of_site(self.world, unit, site);
                path.chain.push(Frame { method: self.index.units[unit].name, place });
                path.inferred |= matches!(site.call, Some(CallKind::Inferred | CallKind::Virtual));
            }
            for &mark in spread.marks(point) {
                match mark {
                    Mark::Passes(catch) => path.passes.push(spread.catches[catch].clone()),
                    Mark::Meets(met) if met.act == Act::RollsBack => path.rolls_back.push(self.place_of_met(met)),
                    Mark::Meets(met) if met.act == Act::Ensures => path.ensures.push(self.place_of_met(met)),
                    Mark::Meets(_) => path.inferred = true,
                }
            }
        }
        Some(path)
    }
}
