//! The app's entry points as answers show them, and the one that a name stands for.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Flows;
use crate::Name;
use crate::document::query::Position;
use crate::document::{EntryKind, EntryPoint, Route, RouteEntry};
use crate::infer::{Code, Routine, World};

/// What may stand before a task's name when it is pasted from a shell.
const RUNNERS: [&str; 5] = ["bundle exec ", "./", "bin/", "rails ", "rake "];

pub(super) fn list(world: &World) -> Vec<(EntryPoint, Routine)> {
    let entries = &world.rails.entries;
    let mut routes = FxHashMap::<_, IndexSet<Route>>::default();
    entries
        .routes
        .iter()
        .for_each(|route| _ = routes.entry(route.controller.zip(route.action)).or_default().insert(route.route()));
    let row = |id| {
        let (entry, routine) = (&entries[id], world.routine_of_entry(id));
        let routes = target_of(world, routine)
            .and_then(|target| routes.get(&Some(target)))
            .into_iter()
            .flatten()
            .cloned()
            .collect();
        let file = &world.program[entry.place.file];
        let position = if file.is_stub {
            Position::default()
        } else {
            Position { file_path: Some(file.path), line: Some(entry.place.line) }
        };
        let runs = entry.alias.filter(|_| matches!(entry.kind, EntryKind::Graphql | EntryKind::Schedule));
        (
            EntryPoint {
                kind: entry.kind,
                entry_point: entry.name,
                position,
                routes,
                schedule: entry.time,
                halts: entry.halts.clone(),
                runs,
            },
            routine,
        )
    };
    entries.ids().into_iter().map(row).collect()
}

/// The controller and the action of a request, as a route names them.
pub(super) fn target_of(world: &World, routine: Routine) -> Option<(Name, Name)> {
    let Code::Request(name) = routine.code else { return None };
    Some((world.name(routine.receiver.class()), world.rails.entries.request(name).0))
}

/// Case, underscores and spacing do not count, so that `mutation void_invoice` is `mutation voidInvoice`.
fn loosely(name: &str) -> String {
    name.to_lowercase().replace('_', "").split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Flows {
    /// An entry point that has a name of its own, or the field that a class resolves.
    pub(super) fn entry_named(&self, text: &str) -> Option<Routine> {
        let task = RUNNERS.iter().fold(text, |rest, runner| rest.strip_prefix(runner).unwrap_or(rest));
        let as_task = (task != text || text.contains(':'))
            .then(|| format!("rake {}", task.split('[').next().unwrap_or_default()));
        let named =
            || self.entries.iter().filter(|(entry, _)| !matches!(entry.kind, EntryKind::Action | EntryKind::Grape));
        let is_resolver = |entry: &EntryPoint| {
            entry.kind == EntryKind::Graphql && entry.runs.is_some_and(|class| class == text.trim_start_matches("::"))
        };
        let exact = named().find(|(entry, _)| entry.entry_point == text || is_resolver(entry));
        let wanted = [Some(loosely(text)), as_task.as_deref().map(loosely)];
        let alike = || {
            named().find(|(entry, _)| {
                entry.entry_point.contains(' ') && wanted.contains(&Some(loosely(&entry.entry_point)))
            })
        };
        exact.or_else(alike).map(|(_, routine)| *routine)
    }

    pub fn entry_point_of(&self, routine: Routine) -> Option<&EntryPoint> {
        self.entries.iter().find(|(_, known)| *known == routine).map(|(entry, _)| entry)
    }

    /// The middleware that can answer a request on these routes by itself, and the constraints that the app wrote for them.
    pub(super) fn before_routing(&self, routes: &[&RouteEntry]) -> Vec<EntryPoint> {
        let entries = &self.world().rails.entries;
        let stands_before = |entry: &&EntryPoint| {
            let alias = || entries.named(entry.entry_point).and_then(|id| entries[id].alias);
            match entry.kind {
                // One with an alias is mounted, and sees only its own requests.
                EntryKind::Middleware => !routes.is_empty() && !entry.halts.is_empty() && alias().is_none(),
                EntryKind::Constraint => {
                    alias().is_some_and(|text| routes.iter().any(|route| route.constraints.contains(&text)))
                }
                _ => false,
            }
        };
        self.entries.iter().map(|(entry, _)| entry).filter(stands_before).cloned().collect()
    }
}
