//! The rows of one table of paths. All are counted, and only those that are shown are written out.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Within;
use super::search::{Search, Way};
use super::spread::{Point, Spread};
use crate::Name;
use crate::document::trace::{Catch, Frame, Listing, RaisePath};
use crate::flow::body::Thrown;
use crate::trace::Tracer;
use crate::trace::budget::Budget;

/// For finding the rows of a table, and as many again for writing them out.
const MOST_STEPS: usize = 30_000_000;

/// The steps that it costs to keep a row or a frame, where a visit to a point costs one.
const ROW_STEPS: usize = 8;

/// Where an exception starts. The routines of one method raise from the same places, and are searched together.
pub(super) struct Origin {
    pub thrown: Thrown,
    pub raised_by: Name,
    pub frame: Frame,
    pub starts: Vec<Point>,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    /// A position in `Table::origins`.
    pub origin: usize,
    way: Way,
}

pub(super) struct Table<'a> {
    tracer: &'a Tracer<'a>,
    name: &'static str,
    pub origins: Vec<Origin>,
    pub spreads: IndexMap<Thrown, Spread>,
    /// In the order of their origins, and the shortest first for each.
    pub rows: Vec<Row>,
}

impl<'a> Table<'a> {
    /// `name` is for the diagnostic. Past the budget, the later origins have no rows.
    pub(super) fn of(tracer: &'a Tracer, name: &'static str, origins: Vec<Origin>, within: Option<&Within>) -> Self {
        let mut table = Self { tracer, name, origins, spreads: IndexMap::new(), rows: Vec::new() };
        table.fill(within);
        table
    }

    fn fill(&mut self, within: Option<&Within>) -> Option<()> {
        let (mut budget, mut search) = (Budget::new(self.tracer, MOST_STEPS, self.name), Search::default());
        let mut starts: FxHashMap<Thrown, Vec<Point>> = FxHashMap::default();
        for origin in &self.origins {
            starts.entry(origin.thrown).or_default().extend(&origin.starts);
        }
        for (position, origin) in self.origins.iter().enumerate() {
            if let Some(all) = starts.remove(&origin.thrown) {
                let spread = Spread::from(self.tracer, within, origin.thrown, all.into_iter(), &mut budget)?;
                self.spreads.insert(origin.thrown, spread);
            }
            let spread = &self.spreads[&origin.thrown];
            search.run(spread, &origin.starts, &mut budget)?;
            let ways = search.ways(spread, &mut budget)?;
            budget.spend(ways.len() * ROW_STEPS)?;
            self.rows.extend(ways.into_iter().map(|way| Row { origin: position, way }));
        }
        Some(())
    }

    pub(super) fn ending(&self, row: &Row) -> Option<&Catch> {
        self.spreads[&self.origins[row.origin].thrown].ending(row.way.ending)
    }

    /// The first of `rows`, which are all of the table's in some order.
    pub(super) fn listing(&self, rows: &[Row]) -> Listing<RaisePath> {
        Listing { total: rows.len(), rows: self.paths(&rows[..rows.len().min(self.tracer.most_rows())]) }
    }

    /// Where a table must be cut, one site's hundred ways to end should not push out the only way of another.
    pub(super) fn with_each_ending_first(&self) -> Listing<RaisePath> {
        if self.rows.len() <= self.tracer.most_rows() {
            return self.listing(&self.rows);
        }
        let (mut counts, mut rows) = (FxHashMap::default(), self.rows.clone());
        rows.sort_by_cached_key(|row| {
            let key = (row.origin, self.ending(row).map(|ending| (ending.kind, &ending.statuses)));
            *counts.entry(key).and_modify(|count| *count += 1).or_insert(0_usize)
        });
        self.listing(&rows)
    }

    pub(super) fn paths(&self, rows: &[Row]) -> Vec<RaisePath> {
        let (mut budget, mut search) = (Budget::new(self.tracer, MOST_STEPS, self.name), Search::default());
        let mut by_origin: Vec<_> = rows.iter().enumerate().collect();
        by_origin.sort_by_key(|(_, row)| row.origin);
        let mut paths = vec![None; rows.len()];
        for group in by_origin.chunk_by(|(_, one), (_, other)| one.origin == other.origin) {
            let origin = &self.origins[group[0].1.origin];
            let spread = &self.spreads[&origin.thrown];
            if search.run(spread, &origin.starts, &mut budget).is_none() {
                break;
            }
            for &(position, row) in group {
                let points = search.points(spread, row.way.via);
                if budget.spend(points.len() * ROW_STEPS).is_none() {
                    break;
                }
                paths[position] = self.path(origin, spread, &points);
            }
        }
        paths.into_iter().flatten().collect()
    }

    fn path(&self, origin: &Origin, spread: &Spread, points: &[usize]) -> Option<RaisePath> {
        let mut path = self.tracer.path(spread, points, origin.raised_by)?;
        // A path through the callers starts at the last frame of the traced method.
        if let Point::Leaves(_) = spread.points[points[0]] {
            path.chain.insert(0, origin.frame);
        }
        Some(path)
    }
}
