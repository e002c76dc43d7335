//! The exception-flow section: each raise, and where Ruby and Rails let it end.

mod catches;
mod rescuers;
mod search;
mod spread;
mod table;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use spread::Point;
use table::{Origin, Row, Table};

use super::Tracer;
use super::calls::is_on;
use super::index::UnitId;
use crate::Name;
use crate::document::trace::{CallKind, Catch, CatchKind, ExceptionFlow, Frame, Listing, RaisePath};
use crate::flow::body::{Relay, Site, Thrown};
use crate::flow::summary::unwinding::Unwinder;
use crate::rails::is_rescued_by;

const RAISES: &str = "the search for the endings of raises";
const PROPAGATION: &str = "the search through the method's callers";

/// The routines of a method, and for each routine of the app whether it can run during them.
struct Within {
    traced: Vec<UnitId>,
    below: Vec<bool>,
}

impl Tracer<'_> {
    /// What a method, or some `lines` of it, can raise, and where that goes.
    pub(super) fn exceptions_of_method(&self, traced: &[UnitId], lines: Option<&RangeInclusive<u32>>) -> ExceptionFlow {
        let (table, name) = (self.raises_in(traced, lines), self.index.shared_name(traced));
        let is_here = |catch: &Catch| catch.kind != CatchKind::Leaves && Some(catch.method) == name && catch.certain;
        let caught = table.spreads.values().filter(|spread| spread.catches.iter().any(is_here));

        // What gets as far as the method comes before what ends below it.
        let mut rows = table.rows.clone();
        let ends_here = |row: &Row| table.ending(row).map(|ending| ending.method) == name;
        rows.sort_by_cached_key(|row| Some(table.origins[row.origin].frame.method) != name && !ends_here(row));

        let mut leaving = IndexMap::new();
        for row in rows.iter().filter(|row| table.ending(row).is_some_and(|it| it.kind == CatchKind::Leaves)) {
            leaving.entry(table.origins[row.origin].thrown.class).or_insert(*row);
        }
        let firsts: Vec<_> = leaving.values().copied().collect();
        ExceptionFlow {
            caught_here: class_names(caught.map(|spread| spread.thrown.class)),
            uncaught_here: class_names(leaving.into_keys()),
            propagation: self.propagation(traced, &table.paths(&firsts)),
            raises: table.listing(&rows),
        }
    }

    /// Each raise of the class or of a subclass, anywhere in the app.
    pub(super) fn exceptions_of_class(&self, class: Name) -> ExceptionFlow {
        let mut known = FxHashMap::default();
        let mut is_kind = |it| *known.entry(it).or_insert_with(|| is_rescued_by(&self.world.program, it, class));
        let mut origins = self.origins(0..self.index.units.len(), |_, site, thrown| {
            site.relay != Some(Relay::Again) && thrown.class.is_some_and(&mut is_kind)
        });
        origins.sort_by_key(|origin| origin.frame.place);
        ExceptionFlow {
            raises: Table::of(self, RAISES, origins, None).with_each_ending_first(),
            propagation: Listing::first(0, Vec::new()),
            caught_here: Vec::new(),
            uncaught_here: Vec::new(),
        }
    }

    /// The line of the method's own clause that is sure to take all that the raise on `line` raises.
    pub(super) fn rescued_at(&self, traced: &[UnitId], line: u32) -> Option<u32> {
        let mut last = None;
        for &unit in traced {
            for site in self.index.sites(unit).iter().filter(|site| site.call.is_none() && site.line == Some(line)) {
                for &thrown in &site.raises {
                    let met =
                        Unwinder::new(&self.world.program, &self.index.graph, thrown).unwind(unit, site.scope).met;
                    let first = met.into_iter().filter_map(|met| self.catch(met)).find(|catch| catch.certain)?;
                    if first.kind != CatchKind::Rescue || first.method != self.index.units[unit].name {
                        return None;
                    }
                    last = last.max(first.place.map(|place| place.line));
                }
            }
        }
        last
    }

    /// Follows each raise in or below the method as far as the method's end.
    fn raises_in(&self, traced: &[UnitId], lines: Option<&RangeInclusive<u32>>) -> Table<'_> {
        let is_asked = |unit: UnitId, site: &Site| is_on(site, lines) || !traced.contains(&unit);
        let mut nearest_first: IndexSet<UnitId, FxBuildHasher> = traced.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = nearest_first.get_index(next) {
            for site in self.index.sites(id) {
                if site.call != Some(CallKind::Enqueue) && is_asked(id, site) {
                    nearest_first.extend(self.index.targets(id, site));
                }
            }
            next += 1;
        }
        // What a clause raises again is followed from its first raise; only the method's own clauses count as sites.
        let origins = self.origins(nearest_first.iter().copied(), |unit, site, _| {
            is_asked(unit, site) && (site.relay != Some(Relay::Again) || traced.contains(&unit))
        });
        let below = (0..self.index.units.len()).map(|id| nearest_first.contains(&id)).collect();
        Table::of(self, RAISES, origins, Some(&Within { traced: traced.to_vec(), below }))
    }

    /// Takes each of these paths, which leave the method, on through its callers.
    fn propagation(&self, traced: &[UnitId], leaving: &[RaisePath]) -> Listing<RaisePath> {
        let origin = |path: &RaisePath| {
            let thrown = path.exception.map_or(Thrown::UNKNOWN, Thrown::exactly);
            let starts = traced.iter().copied().map(Point::Leaves).collect();
            Some(Origin { thrown, raised_by: path.raised_by, frame: *path.chain.last()?, starts })
        };
        Table::of(self, PROPAGATION, leaving.iter().filter_map(origin).collect(), None).with_each_ending_first()
    }

    fn origins(
        &self,
        units: impl Iterator<Item = UnitId>,
        mut is_wanted: impl FnMut(UnitId, &Site, Thrown) -> bool,
    ) -> Vec<Origin> {
        let mut origins = IndexMap::<_, Origin, FxBuildHasher>::default();
        for unit in units {
            for (position, site) in self.index.sites(unit).iter().enumerate() {
                for &thrown in site.raises.iter().filter(|&&thrown| is_wanted(unit, site, thrown)) {
                    let raised_by = if site.relay == Some(Relay::Again) { "raise again".into() } else { site.name };
                    let place = self.index.place_of_site(self.world, unit, site);
                    let frame = Frame { method: self.index.units[unit].name, place };
                    let new = Origin { thrown, raised_by, frame, starts: Vec::new() };
                    origins.entry((place, raised_by, thrown)).or_insert(new).starts.push(Point::Raised(unit, position));
                }
            }
        }
        origins.into_values().collect()
    }
}

fn class_names(classes: impl Iterator<Item = Option<Name>>) -> Vec<Name> {
    let names: BTreeSet<Name> = classes.map(|class| class.unwrap_or("(unknown)".into())).collect();
    names.into_iter().collect()
}
