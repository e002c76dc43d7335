//! The exception-flow section: each raise, and where Ruby and Rails let it end.

mod rescuers;
mod search;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};

use super::Tracer;
use super::index::UnitId;
use super::outline::{Event, Relay, Thrown};
use crate::Name;
use crate::document::trace::{CallKind, Catch, CatchKind, ExceptionFlow, Listing, Place, RaisePath};
use crate::rails::is_rescued_by;
use search::Search;

/// A raise, or a call of a method that is known to raise.
#[derive(Clone, Copy)]
struct Origin {
    unit: UnitId,
    event: usize,
}

/// The routines of a method, and for each routine of the app whether it can run during them.
struct Scope {
    traced: Vec<UnitId>,
    below: Vec<bool>,
}

/// The routines of one method raise from the same places, and are searched together.
type Origins = IndexMap<(Place, Name, Thrown), Vec<Origin>>;

impl Tracer<'_> {
    /// Every path of what a method, or some `lines` of it, can raise, as far as the method's end.
    pub(super) fn raises_in(&self, traced: &[UnitId], lines: Option<&RangeInclusive<u32>>) -> Vec<RaisePath> {
        let is_asked = |unit: UnitId, event: &Event| {
            !traced.contains(&unit) || lines.is_none_or(|lines| lines.contains(&event.place.line))
        };
        let mut nearest_first: IndexSet<UnitId> = traced.iter().copied().collect();
        let mut next = 0;
        while let Some(&id) = nearest_first.get_index(next) {
            let calls = self.index.units[id].outline.events.iter();
            let calls = calls.filter(|event| event.kind != CallKind::Enqueue && is_asked(id, event));
            nearest_first.extend(calls.flat_map(|event| &event.targets));
            next += 1;
        }
        // What a clause raises again is followed from its first raise; only the method's own clauses count as sites.
        let origins = self.origins(nearest_first.iter().copied(), |unit, event, _| {
            is_asked(unit, event) && (event.relay.is_none() || traced.contains(&unit))
        });
        let below = (0..self.index.units.len()).map(|id| nearest_first.contains(&id)).collect();
        let mut paths = self.follow(&origins, Some(&Scope { traced: traced.to_vec(), below }));
        let name = self.index.shared_name(traced);
        paths.sort_by_key(|path| !path.chain.iter().any(|frame| Some(frame.method) == name));
        paths
    }

    pub(super) fn exceptions_of_method(&self, traced: &[UnitId], raises: Vec<RaisePath>) -> ExceptionFlow {
        let name = self.index.shared_name(traced);
        let is_here = |catch: &Catch| catch.kind != CatchKind::Leaves && Some(catch.method) == name && catch.certain;
        let caught = raises.iter().filter(|path| path.passes.iter().chain([&path.ending]).any(is_here));
        let leaving = || raises.iter().filter(|path| path.ending.kind == CatchKind::Leaves);
        let mut firsts = IndexMap::new();
        for path in leaving() {
            firsts.entry(path.exception).or_insert(path);
        }
        let mut propagation = Vec::new();
        for (class, first) in firsts {
            let mut search = Search::new(self, None, class.map_or(Thrown::UNKNOWN, Thrown::exactly));
            if let Some(&last) = first.chain.last() {
                traced.iter().for_each(|&id| search.start_above(id, last));
            }
            propagation.extend(search.paths(first.raised_by));
        }
        ExceptionFlow {
            caught_here: class_names(caught),
            uncaught_here: class_names(leaving()),
            propagation: each_ending_first(self.most_rows(), propagation),
            raises: Listing::first(self.most_rows(), raises),
        }
    }

    /// Each raise of the class or of a subclass, anywhere in the app.
    pub(super) fn exceptions_of_class(&self, class: Name) -> ExceptionFlow {
        let origins = self.origins(0..self.index.units.len(), |_, event, thrown| {
            event.relay.is_none()
                && thrown.class.is_some_and(|raised| is_rescued_by(&self.world.program, raised, class))
        });
        let mut paths = self.follow(&origins, None);
        paths.sort_by_key(|path| path.chain.first().map(|site| site.place));
        let raises = each_ending_first(self.most_rows(), paths);
        ExceptionFlow {
            raises,
            propagation: Listing::first(0, Vec::new()),
            caught_here: Vec::new(),
            uncaught_here: Vec::new(),
        }
    }

    fn origins(&self, units: impl Iterator<Item = UnitId>, wanted: impl Fn(UnitId, &Event, Thrown) -> bool) -> Origins {
        let mut origins = Origins::new();
        for unit in units {
            for (position, event) in self.index.units[unit].outline.events.iter().enumerate() {
                let again = matches!(event.relay, Some(Relay::Again(..)));
                let raised_by = if again { "raise again".into() } else { event.name };
                for thrown in event.raises.iter().filter(|thrown| wanted(unit, event, **thrown)) {
                    let origin = Origin { unit, event: position };
                    origins.entry((event.place, raised_by, *thrown)).or_default().push(origin);
                }
            }
        }
        origins
    }

    fn follow(&self, origins: &Origins, scope: Option<&Scope>) -> Vec<RaisePath> {
        let paths_from = |(&(_, raised_by, thrown), starts): (&(Place, Name, Thrown), &Vec<Origin>)| {
            let mut search = Search::new(self, scope, thrown);
            starts.iter().for_each(|origin| search.start_at(*origin));
            search.paths(raised_by)
        };
        origins.iter().flat_map(paths_from).collect()
    }
}

/// Where a table must be cut, one site's hundred ways to end should not push out the only way of another.
fn each_ending_first(limit: usize, paths: Vec<RaisePath>) -> Listing<RaisePath> {
    if paths.len() <= limit {
        return Listing::first(limit, paths);
    }
    let mut counts = IndexMap::new();
    let rank = |path: RaisePath| {
        let key =
            (path.exception, path.chain.first().map(|site| site.place), path.ending.kind, path.ending.statuses.clone());
        (*counts.entry(key).and_modify(|count| *count += 1).or_insert(0_usize), path)
    };
    let mut ranked: Vec<_> = paths.into_iter().map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Listing::first(limit, ranked.into_iter().map(|(_, path)| path).collect())
}

fn class_names<'a>(paths: impl Iterator<Item = &'a RaisePath>) -> Vec<Name> {
    let names: BTreeSet<Name> = paths.map(|path| path.exception.unwrap_or("(unknown)".into())).collect();
    names.into_iter().collect()
}

/// The line of the clause of `method` that is sure to take all that its own `line` raises.
pub(super) fn rescued_at(paths: &[RaisePath], method: Name, line: u32) -> Option<u32> {
    let starts_there = |path: &&RaisePath| {
        matches!(path.raised_by.as_str(), "raise" | "fail" | "raise again" | "in")
            && path.chain.first().is_some_and(|site| site.method == method && site.place.line == line)
    };
    let first_clause = |path: &RaisePath| {
        let catch = path.passes.iter().chain([&path.ending]).find(|catch| catch.certain)?;
        let is_own = catch.kind == CatchKind::Rescue && catch.method == method;
        catch.place.filter(|_| is_own).map(|place| place.line)
    };
    paths.iter().filter(starts_there).map(first_clause).collect::<Option<Vec<_>>>()?.into_iter().max()
}
