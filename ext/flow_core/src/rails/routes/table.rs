//! Puts what was drawn into one table in Rails' order of priority, with engines in place and the extraction merged.

use rustc_hash::FxHashSet;

use super::path::{self, Part, UNKNOWN};
use super::{Eval, files};
use crate::Name;
use crate::document::{Diagnostic, RouteEntry};
use crate::program::{Invocation, NamespaceId};
use crate::source::ExtractedRoute;

/// Engines that mount one another many times could otherwise multiply without end.
pub const MAX_ROUTES: usize = 100_000;

/// Whose routes a block draws, and how early they are tried.
#[derive(Clone, Copy, Debug, Default)]
pub struct RouteSet {
    /// None for the app.
    pub engine: Option<NamespaceId>,
    turn: Turn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Prepended,
    #[default]
    AppFile,
    OtherFile,
    Appended,
}

#[derive(Debug)]
pub enum Row {
    /// With the class that it hands the request to, which may be an engine.
    Route(RouteEntry, Option<NamespaceId>),
    /// Something here was not understood.
    Gap,
}

impl RouteSet {
    /// `owner` is what `.routes` was called on.
    pub fn of(eval: &Eval, owner: &str, call: &Invocation) -> Self {
        let is_engine =
            |&class: &NamespaceId| eval.program.inherits(class, "Rails::Engine") || owner.ends_with("Engine");
        let is_app = |&class: &NamespaceId| eval.program.inherits(class, "Rails::Application");
        let turn = match call.name.as_str() {
            "prepend" => Turn::Prepended,
            "append" => Turn::Appended,
            _ if eval.program[call.place.file].path == "config/routes.rb" => Turn::AppFile,
            _ => Turn::OtherFile,
        };
        Self { engine: eval.program.namespace_named(owner).filter(|class| is_engine(class) && !is_app(class)), turn }
    }

    pub fn late(self) -> Self {
        Self { turn: Turn::OtherFile, ..self }
    }
}

#[derive(Default)]
struct Table {
    entries: Vec<RouteEntry>,
    /// Where routes were first found to be missing.
    first_gap: Option<usize>,
    mounted: FxHashSet<NamespaceId>,
    mounting: Vec<NamespaceId>,
    visits: usize,
}

/// The app's routes. Call it once every file is loaded.
pub fn finish(eval: &mut Eval, extracted: &[ExtractedRoute]) -> Vec<RouteEntry> {
    files::draw_the_rest(eval);
    let mut rows = std::mem::take(&mut eval.macros.mapper.rows);
    rows.sort_by_key(|(set, _)| set.turn);
    let mut table = Table::default();
    table.add(eval, &rows, None, None);
    let has_app = rows.iter().any(|(set, _)| set.engine.is_none() && set.turn == Turn::AppFile);
    for (set, row) in &rows {
        if let (Some(engine), Row::Route(entry, _)) = (set.engine, row)
            && table.mounted.insert(engine)
        {
            let outcome = if has_app { "are left out" } else { "are shown as if it were mounted at /" };
            let message = format!("nothing here mounts {}, so its routes {outcome}", eval.program[engine].name);
            eval.program.diagnostics.push(Diagnostic {
                file_path: entry.file_path,
                line: entry.line,
                ..Diagnostic::new("route", message)
            });
            if !has_app {
                table.add(eval, &rows, Some(engine), None);
            }
        }
    }
    if table.visits > MAX_ROUTES {
        eval.program.diagnostics.push(Diagnostic::new("limit", format!("only the first {MAX_ROUTES} routes are read")));
    }
    table.merge(eval, extracted, has_app);
    let mut seen = FxHashSet::default();
    table.entries.retain(|entry| seen.insert(RouteEntry { file_path: None, line: None, ..entry.clone() }));
    table.entries
}

impl Table {
    fn add(&mut self, eval: &Eval, rows: &[(RouteSet, Row)], engine: Option<NamespaceId>, mount: Option<&RouteEntry>) {
        for (_, row) in rows.iter().filter(|(set, _)| set.engine == engine) {
            self.visits += 1;
            if self.visits > MAX_ROUTES {
                return;
            }
            let Row::Route(entry, class) = row else {
                self.first_gap.get_or_insert(self.entries.len());
                continue;
            };
            let Some(mut entry) = mount.map_or(Some(entry.clone()), |mount| under(mount, entry)) else { continue };
            let inner = class.filter(|class| {
                !self.mounting.contains(class) && rows.iter().any(|(set, _)| set.engine == Some(*class))
            });
            if let Some(inner) = inner {
                self.mounted.insert(inner);
                self.mounting.push(inner);
                self.add(eval, rows, Some(inner), Some(&entry));
                self.mounting.pop();
            }
            // A gem's engine has routes of its own beside those that the app adds to it.
            if inner.is_none_or(|inner| !eval.program[inner].is_app()) {
                entry.controller = entry.controller.map(|key| class_name(eval, key));
                self.entries.push(entry);
            }
        }
    }

    fn merge(&mut self, eval: &mut Eval, extracted: &[ExtractedRoute], has_app: bool) {
        let key = |entry: &RouteEntry| (entry.verb, entry.path, entry.controller, entry.action);
        let known: FxHashSet<_> = self.entries.iter().map(key).collect();
        let is_known = |entry: &RouteEntry| {
            known.contains(&key(entry)) || known.contains(&key(&RouteEntry { verb: "ANY".into(), ..entry.clone() }))
        };
        let added = extracted.iter().map(|route| RouteEntry {
            verb: route.verb,
            path: route.path,
            controller: Some(class_name(eval, route.controller)),
            action: Some(route.action),
            ..RouteEntry::default()
        });
        let mut added: Vec<_> = added.filter(|entry| !is_known(entry)).collect();
        if has_app && self.first_gap.is_none() {
            // The route files were understood in full, so a route to one of the app's controllers that they lack is gone.
            let is_gone = |entry: &mut RouteEntry| {
                let class = entry.controller.and_then(|name| eval.program.namespace_named(&name));
                class.is_some_and(|class| eval.program[class].is_app())
            };
            if let Some(first) = added.extract_if(.., is_gone).collect::<Vec<_>>().first() {
                let message = format!(
                    "the extraction has routes, such as {} {}, that the route files do not draw; they are left out",
                    first.verb, first.path
                );
                eval.program.diagnostics.push(Diagnostic::new("route", message));
            }
        }
        // An extraction keeps no order. `/orders/new` can only be reached if it comes before `/orders/:id`.
        added.sort_by_cached_key(|entry| (generality(&entry.path), entry.path, entry.verb));
        let completed: FxHashSet<_> = added.iter().map(|entry| (entry.verb, entry.controller, entry.action)).collect();
        let position = self.first_gap.unwrap_or(self.entries.len());
        self.entries.splice(position..position, added);
        self.entries.retain(|entry| {
            !entry.path.contains(UNKNOWN) || !completed.contains(&(entry.verb, entry.controller, entry.action))
        });
    }
}

fn generality(path: &str) -> Vec<u8> {
    let of_part = |part| match part {
        Part::Glob(_) | Part::Unknown => 2,
        Part::Segment(_) => 1,
        _ => 0,
    };
    path.split('/').map(|segment| path::parts(segment).map(of_part).max().unwrap_or(0)).collect()
}

/// An engine's route as it is reached through `mount`. None when the mount does not pass its verb on.
fn under(mount: &RouteEntry, entry: &RouteEntry) -> Option<RouteEntry> {
    let verb = if entry.verb == "ANY" { mount.verb } else { entry.verb };
    (mount.verb == "ANY" || mount.verb == verb).then(|| RouteEntry {
        verb,
        path: path::join(&mount.path, &entry.path).into(),
        constraints: [&mount.constraints[..], &entry.constraints].concat(),
        requirements: [&mount.requirements[..], &entry.requirements].concat(),
        ..entry.clone()
    })
}

fn class_name(eval: &Eval, key: Name) -> Name {
    if key.starts_with(char::is_uppercase) {
        key
    } else {
        format!("{}Controller", eval.macros.inflector.camelize(&key)).into()
    }
}
