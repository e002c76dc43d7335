//! Callers and callees.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Tracer;
use super::index::UnitId;
use super::source::Source;
use crate::Name;
use crate::document::trace::{CallKind, CallSite};
use crate::flow::body::Site;
use crate::infer::Code;

impl Tracer<'_> {
    pub(super) fn callers(&self, traced: &[UnitId]) -> Vec<CallSite> {
        let units = &self.index.units;
        let calls = traced.iter().flat_map(|&id| units[id].callers.iter().map(move |call| (id, *call)));
        distinct(calls.map(|(callee, (caller, position))| {
            let (unit, site) = (&units[caller], &self.index.sites(caller)[position]);
            // A filter is declared once for all of a controller's actions.
            let is_filter = matches!(unit.routine.code, Code::Request(_)) && site.call != Some(CallKind::Direct);
            let method = if is_filter { self.world.name(unit.routine.receiver.class()) } else { unit.name };
            self.call_site(caller, site, method, callee)
        }))
    }

    pub(super) fn callees(&self, traced: &[UnitId], lines: Option<&RangeInclusive<u32>>) -> Vec<CallSite> {
        let mut calls = Vec::new();
        for &caller in traced {
            for site in self.index.sites(caller).iter().filter(|site| is_on(site, lines)) {
                let callees = self.index.targets(caller, site);
                calls.extend(callees.map(|callee| self.call_site(caller, site, self.index.units[callee].name, callee)));
            }
        }
        distinct(calls.into_iter())
    }

    fn call_site(&self, caller: UnitId, site: &Site, method: Name, callee: UnitId) -> CallSite {
        let place = self.index.place_of_site(self.world, caller, site);
        let home =
            Source::of(self.world, self.index.units[callee].routine.code).map(|source| project(source.file.path));
        let crosses_projects = home.is_some_and(|home| home != project(place.file_path));
        CallSite { place, method, kind: site.call.unwrap_or(CallKind::Direct), crosses_projects }
    }
}

/// No `lines` stands for all of them.
pub(super) fn is_on(site: &Site, lines: Option<&RangeInclusive<u32>>) -> bool {
    lines.is_none_or(|lines| site.line.is_some_and(|line| lines.contains(&line)))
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
