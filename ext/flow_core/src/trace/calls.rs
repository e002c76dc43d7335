//! Callers and callees.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::Tracer;
use super::index::UnitId;
use super::source::Source;
use crate::Name;
use crate::document::trace::{CallKind, CallSite};
use crate::flow::body::{Site, SiteId};
use crate::infer::{Code, Routine, Start};
use crate::rails::Role;

/// A caller that costs more to read in context is kept.
const MOST_WORK_ON_CALLER: usize = 10_000;

impl Tracer<'_> {
    pub(super) fn callers(&self, traced: &[UnitId]) -> Vec<CallSite> {
        let units = &self.index.units;
        let mut calls = vec![];
        for &id in traced {
            let (in_stubs, own): (Vec<_>, Vec<_>) = units[id].callers.iter().partition(|call| self.is_in_stub(**call));
            let behind = self.calls_behind(in_stubs).into_iter().filter(|&(caller, _)| self.may_reach(caller, id));
            calls.extend(own.into_iter().chain(behind).map(|call| (id, call)));
        }
        distinct(calls.into_iter().map(|(callee, (caller, position))| {
            let (unit, site) = (&units[caller], &self.index.sites(caller)[position]);
            // A filter is declared once for all of a controller's actions.
            let is_filter = matches!(unit.routine.code, Code::Request(_)) && site.call != Some(CallKind::Direct);
            let method = if is_filter { self.world.name(unit.routine.receiver.class()) } else { unit.name };
            self.call_site(caller, site, method, callee)
        }))
    }

    /// A callback that the app declares is at the app's line, whoever runs it.
    fn is_in_stub(&self, (unit, site): (UnitId, SiteId)) -> bool {
        self.world.is_stub(self.index.units[unit].routine) && self.index.sites(unit)[site].file.is_none()
    }

    /// The app's own calls that lead to these calls in stubs.
    fn calls_behind(&self, mut waiting: Vec<(UnitId, SiteId)>) -> Vec<(UnitId, SiteId)> {
        let (mut seen, mut found) = (BTreeSet::new(), vec![]);
        while let Some(call) = waiting.pop() {
            if !self.is_in_stub(call) {
                found.push(call);
            } else if seen.insert(call.0) {
                waiting.extend(&self.index.units[call.0].callers);
            }
        }
        found
    }

    /// A stub's method serves all its callers at once, so an action is asked in its own context.
    fn may_reach(&self, caller: UnitId, callee: UnitId) -> bool {
        let (routine, wanted) = (self.index.units[caller].routine, self.index.units[callee].routine.code);
        let action = match routine.code {
            Code::Request(action) => action,
            Code::Method(id) if self.world.role(routine.receiver) == Role::Controller => self.world.program[id].name,
            _ => return true,
        };
        if self.index.id(&Routine { code: Code::Request(action), ..routine }).is_none() {
            return true;
        }
        let solution = self.inference.specialise(
            routine,
            Start::Request { action, alone: None, verbs: &[], paths: &[] },
            MOST_WORK_ON_CALLER,
        );
        solution.is_cut || solution.instances.iter().any(|instance| instance.routine.code == wanted)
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
