//! Callers and callees.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Tracer;
use super::index::UnitId;
use super::outline::Event;
use super::source::Source;
use crate::Name;
use crate::document::trace::{CallKind, CallSite};
use crate::infer::Code;

impl Tracer<'_> {
    pub(super) fn callers(&self, traced: &[UnitId]) -> Vec<CallSite> {
        let units = &self.index.units;
        let calls = traced.iter().flat_map(|&id| units[id].callers.iter().map(move |call| (id, *call)));
        distinct(calls.map(|(callee, (caller, position))| {
            let (unit, event) = (&units[caller], &units[caller].outline.events[position]);
            // A filter is declared once for all of a controller's actions.
            let is_filter = matches!(unit.routine.code, Code::Request(_)) && event.kind != CallKind::Direct;
            let method = if is_filter { self.world.name(unit.routine.receiver.class()) } else { unit.name };
            self.call_site(event, method, callee)
        }))
    }

    pub(super) fn callees(&self, traced: &[UnitId], lines: Option<&RangeInclusive<u32>>) -> Vec<CallSite> {
        let events = traced.iter().flat_map(|&id| &self.index.units[id].outline.events);
        let events = events.filter(|event| lines.is_none_or(|lines| lines.contains(&event.place.line)));
        let calls = events.flat_map(|event| event.targets.iter().map(move |&callee| (event, callee)));
        distinct(calls.map(|(event, callee)| self.call_site(event, self.index.units[callee].name, callee)))
    }

    fn call_site(&self, event: &Event, method: Name, callee: UnitId) -> CallSite {
        let home =
            Source::of(self.world, self.index.units[callee].routine.code).map(|source| project(source.file.path));
        let crosses_projects = home.is_some_and(|home| home != project(event.place.file_path));
        CallSite { place: event.place, method, kind: event.kind, crosses_projects }
    }
}

/// One row for each place and method, with the surest kind of call found there.
fn distinct(calls: impl Iterator<Item = CallSite>) -> Vec<CallSite> {
    let mut rows = BTreeMap::<_, CallSite>::new();
    for call in calls {
        rows.entry((call.place, call.method))
            .and_modify(|known| known.kind = known.kind.min(call.kind))
            .or_insert(call);
    }
    rows.into_values().collect()
}

/// The engine's or pack's folder: what comes before `app/`, `lib/` or `config/`.
fn project(path: Name) -> Vec<&'static str> {
    path.as_str().split('/').take_while(|folder| !matches!(*folder, "app" | "lib" | "config")).collect()
}
