//! What an entry point names: a route, a controller's action, a method, a job or a line.

use std::sync::LazyLock;

use regex::Regex;

use super::{Flows, nearest};
use crate::document::query::Position;
use crate::document::{Diagnostic, EntryPoint, RouteEntry};
use crate::infer::{Code, Receiver, Routine};
use crate::name::is_among;
use crate::program::{Body, FileId, MethodId, NamespaceId, Side, Visibility};
use crate::rails::{MAIN_METHODS, Role, routes};
use crate::{Error, Name, Result};

const FORMS: &str = "An entry point is Class#method, Class.method, a service or job class, orders#create, FILE:LINE, \"POST /orders\" or a name that the entries command lists.";

pub struct Entry<'a> {
    pub routine: Routine,
    pub route: Option<&'a RouteEntry>,
    pub note: Option<Diagnostic>,
}

impl Flows {
    pub fn entry(&self, entry_point: &str) -> Result<Entry<'_>> {
        let text = as_logged(unquoted(entry_point));
        if text.is_empty() {
            return Err(Error::Invalid(format!("No entry point was given. {FORMS}")));
        }
        if let Some(routine) = self.entry_named(text) {
            return Ok(Entry { routine, route: None, note: None });
        }
        if text.split_once(' ').is_some_and(|(word, _)| is_among("query mutation subscription rake schedule", word)) {
            let near = nearest(
                text,
                self.entries.iter().map(|(entry, _)| entry.entry_point.to_string()).filter(|name| name.contains(' ')),
            );
            return Err(Error::NotFound(format!("The app has no {text}.{near} The entries command lists them all.")));
        }
        if let Some((path, line)) = file_and_line(text) {
            return Ok(Entry { routine: self.at_line(path, line)?, route: None, note: None });
        }
        if let Some(template) = self.template_named(text) {
            return Ok(Entry { routine: self.world().routine_of(template), route: None, note: None });
        }
        if let Some(matched) = routes::matching(&self.world().rails.entries.routes, text) {
            return self.routed(text, &matched);
        }
        let routine = match text.rsplit_once(['#', '.']) {
            Some((class, method)) => {
                self.method(self.class(class.trim(), Some(method.trim()))?, method.trim().into(), !text.contains('#'))?
            }
            None => self.main_method(self.class(text, None)?)?,
        };
        Ok(Entry { routine, route: None, note: None })
    }

    /// The route of a request that is answered with a redirect.
    pub(super) fn redirect_for(&self, request: &str) -> Option<&RouteEntry> {
        let matched = routes::matching(&self.world().rails.entries.routes, unquoted(request))?;
        matched
            .into_iter()
            .find(|route| !(route.prefix && route.mount.is_some()))
            .filter(|route| route.redirect.is_some())
    }

    pub fn action_of(&self, route: &RouteEntry) -> Option<Routine> {
        let (program, entries) = (&self.world().program, &self.world().rails.entries);
        if let Some(endpoint) = entries.named(route.action?) {
            return Some(self.world().routine_of_entry(endpoint));
        }
        let class = program.namespace_named(&route.controller?).filter(|&class| program[class].is_app())?;
        Some(Routine { code: Code::Request(route.action?), receiver: Receiver::exactly(class.instances()) })
    }

    fn routed<'a>(&'a self, text: &str, matched: &[&'a RouteEntry]) -> Result<Entry<'a>> {
        // A mounted app passes on a request that it has no route for.
        let first = matched.iter().position(|route| !(route.prefix && route.mount.is_some())).unwrap_or(0);
        let Some((&route, others)) = matched[first..].split_first() else {
            let near = nearest(
                text,
                self.world().rails.entries.routes.iter().map(|route| format!("{} {}", route.verb, route.path)),
            );
            return Err(Error::NotFound(format!("No route matches {text}.{near} The routes command lists them all.")));
        };
        let rack_app = || {
            self.entry_named(&format!("{}#call", route.mount?.trim_end_matches(".new")))
                .or_else(|| self.entry_named(&format!("{}.call", route.mount?)))
        };
        let routine = self.action_of(route).or_else(rack_app).ok_or_else(|| {
            Error::NotFound(format!(
                "{text} goes to {}, which is not a controller of this app, so there is no code to follow.",
                route.target()
            ))
        })?;
        let targets = |routes: &[&RouteEntry]| routes.iter().map(|it| it.target()).collect::<Vec<_>>().join(", then ");
        let earlier = (first > 0).then(|| format!("the request is first offered to {}", targets(&matched[..first])));
        let later = (!others.is_empty()).then(|| {
            let mut needs = route.conditions();
            if needs.is_empty() && others.iter().all(|other| !other.conditions().is_empty()) {
                return format!("a request that meets the constraints of their routes may go to {}", targets(others));
            }
            needs.extend(needs.is_empty().then(|| format!("a path that fits {}", route.path)));
            format!("this route needs {}; other requests go to {}", needs.join(" and "), targets(others))
        });
        let notes: Vec<_> = earlier.into_iter().chain(later).collect();
        let note = (!notes.is_empty()).then(|| Diagnostic::new("other_routes", notes.join("; ")));
        Ok(Entry { routine, route: Some(route), note })
    }

    /// The class of this full name, of this route key, or the only one whose name ends so and that has the method.
    pub fn class(&self, written: &str, method: Option<&str>) -> Result<NamespaceId> {
        let (world, program) = (self.world(), &self.world().program);
        let name = match written.trim_start_matches("::") {
            key if key.starts_with(char::is_lowercase) || key.starts_with('/') => {
                world.rails.inflector.camelize(key.trim_start_matches('/').trim_end_matches("_controller"))
                    + "Controller"
            }
            name => name.to_owned(),
        };
        let has_code = |&class: &NamespaceId| program[class].place.is_some();
        if let Some(class) = program.namespace_named(&name).filter(has_code) {
            return Ok(class);
        }
        let (whole, ending) = (name.to_lowercase(), format!("::{}", name.to_lowercase()));
        let fits = |&class: &NamespaceId| {
            program.namespace_named(&world.name(class)) == Some(class)
                && Some(world.name(class).to_lowercase()).is_some_and(|own| own == whole || own.ends_with(&ending))
        };
        let mut classes: Vec<_> = program.namespace_ids().filter(has_code).filter(fits).collect();
        let has_method =
            |class: &NamespaceId| method.is_some_and(|method| self.method(*class, method.into(), false).is_ok());
        if classes.iter().any(has_method) {
            classes.retain(has_method);
        }
        let full = |class: NamespaceId| {
            format!("{}{}", world.name(class), method.map(|method| format!("#{method}")).unwrap_or_default())
        };
        match classes[..] {
            [only] => Ok(only),
            [] => {
                let near =
                    nearest(&name, program.namespace_ids().filter(has_code).map(|class| world.name(class).to_string()));
                Err(Error::NotFound(format!(
                    "The app has no class {name}.{}",
                    if near.is_empty() { format!(" {FORMS}") } else { near }
                )))
            }
            _ => Err(Error::Ambiguous(format!(
                "{written} can mean {}. Give one of them in full.",
                classes.into_iter().map(full).collect::<Vec<_>>().join(" or ")
            ))),
        }
    }

    fn method(&self, class: NamespaceId, name: Name, singleton_first: bool) -> Result<Routine> {
        let world = self.world();
        let sides = if singleton_first {
            [class.singleton(), class.instances()]
        } else {
            [class.instances(), class.singleton()]
        };
        sides.into_iter().find_map(|side| self.routine_on(side, name)).ok_or_else(|| {
            let own = |side: Side| {
                let tables =
                    world.hierarchy.ancestors(side).iter().flat_map(|&table| &world.program.table(table).methods);
                let names = tables
                    .filter(|(_, entry)| world.written(Code::Method(entry.method)).is_some())
                    .map(|(name, _)| name);
                names.map(move |name| format!("{}{}{name}", world.name(class), side.sign()))
            };
            let wanted = format!("{}#{name}", world.name(class));
            Error::NotFound(format!(
                "{} has no method {name} in the app's code.{}",
                world.name(class),
                nearest(&wanted, sides.into_iter().flat_map(own))
            ))
        })
    }

    fn routine_on(&self, side: Side, name: Name) -> Option<Routine> {
        let (world, class) = (self.world(), side.namespace);
        let is_routed = || {
            self.routes.iter().any(|route| route.action == Some(name) && route.controller == Some(world.name(class)))
        };
        let is_action =
            || match world.find(side, name).filter(|entry| world.written(Code::Method(entry.method)).is_some()) {
                Some(entry) => entry.visibility == Visibility::Public,
                None => is_routed() || world.rails.has_template(&world.program, class, name) == Some(true),
            };
        if world.rails.role(class) == Role::Controller && !side.singleton && is_action() {
            return Some(Routine { code: Code::Request(name), receiver: world.receiver(side, false) });
        }
        world.routine_on(side, name)
    }

    /// What a bare service or job class does.
    pub fn main_method(&self, class: NamespaceId) -> Result<Routine> {
        let world = self.world();
        let usual = MAIN_METHODS.into_iter().flat_map(|name| [(class.instances(), name), (class.singleton(), name)]);
        let own = [class.instances(), class.singleton()]
            .into_iter()
            .flat_map(|side| world.program.table(side).methods.iter().map(move |(name, entry)| (side, *name, entry)));
        let public: Vec<_> = own
            .filter(|(.., entry)| {
                entry.visibility == Visibility::Public && matches!(world.program[entry.method].body, Body::Def(..))
            })
            .collect();
        let only = || if let [(side, name, _)] = public[..] { self.routine_on(side, name) } else { None };
        usual.into_iter().find_map(|(side, name)| self.routine_on(side, name.into())).or_else(only).ok_or_else(|| {
            let name = world.name(class);
            let methods: Vec<_> =
                public.iter().take(20).map(|(side, method, _)| format!("{name}{}{method}", side.sign())).collect();
            match methods.is_empty() {
                true => Error::NotFound(format!(
                    "{name} defines no public method. Name one that it inherits, as {name}#method."
                )),
                false => Error::Ambiguous(format!(
                    "{name} has no call or perform method. Name one of {}.",
                    methods.join(", ")
                )),
            }
        })
    }

    /// A template's path needs no line.
    fn template_named(&self, path: &str) -> Option<MethodId> {
        let method = self.method_at(Some(path).filter(|path| path.contains('/') && path.contains('.'))?, 1).ok()?;
        self.world().template(Code::Method(method)).map(|template| template.method)
    }

    fn at_line(&self, path: &str, line: u32) -> Result<Routine> {
        let world = self.world();
        let file = Some(world.program[self.file(path)?].path);
        let is_there =
            |(entry, _): &&(EntryPoint, Routine)| entry.position == Position { file_path: file, line: Some(line) };
        let id = match (self.method_at(path, line), self.entries.iter().find(is_there)) {
            (Err(_), Some((_, declared))) => return Ok(*declared),
            (method, _) => method?,
        };
        if world.template(Code::Method(id)).is_some() {
            return Ok(world.routine_of(id));
        }
        let method = &world.program[id];
        let own = self.routine_on(method.owner, method.name);
        own.ok_or_else(|| {
            Error::NotFound(format!("The method at {path}:{line} is replaced by a later definition. Give that one."))
        })
    }

    /// The app's file with this path, or the only one whose path ends with it or that it ends with.
    pub fn file(&self, path: &str) -> Result<FileId> {
        let (program, path) = (&self.world().program, path.replace('\\', "/"));
        let path = path.trim_start_matches("./");
        let ends_with = |whole: &str, end: &str| whole.strip_suffix(end).is_some_and(|start| start.ends_with('/'));
        let within = program
            .file_ids()
            .filter(|&file| ends_with(path, &program[file].path) && !path.contains("../"))
            .max_by_key(|&file| program[file].path.len());
        let files: Vec<_> = match program.file_at(path).or(within) {
            Some(file) => vec![file],
            None => program.file_ids().filter(|&file| ends_with(&program[file].path, path)).collect(),
        };
        match files[..] {
            [only] => Ok(only),
            [] => Err(Error::NotFound(format!(
                "{path} is not one of the app's Ruby files or templates.{}",
                nearest(path, program.file_ids().map(|file| program[file].path.to_string()))
            ))),
            _ => Err(Error::Ambiguous(format!(
                "{path} can mean {}. Give more of the path.",
                files.iter().map(|&file| program[file].path.as_str()).collect::<Vec<_>>().join(" or ")
            ))),
        }
    }

    /// `Order#ship` for a line of that method, and a template's path for one of its lines.
    pub fn name_around(&self, position: Position) -> Option<Name> {
        Some(self.world().method_name(self.method_at(&position.file_path?, position.line?).ok()?))
    }

    /// The innermost `def` around a line.
    pub fn method_at(&self, path: &str, line: u32) -> Result<MethodId> {
        let (program, file) = (&self.world().program, self.file(path)?);
        let is_around = |&id: &MethodId| {
            program[id].place.file == file
                && matches!(&program[id].body, Body::Def(def, _) if (def.line..=def.end_line).contains(&line))
        };
        let method = program.method_ids().filter(is_around).min_by_key(|&id| line - program[id].place.line);
        method.ok_or_else(|| {
            Error::NotFound(format!("No method is defined at {}:{line}. Give a line inside a def.", program[file].path))
        })
    }
}

/// Also as a backtrace an editor or a link to a repository writes it.
pub fn file_and_line(text: &str) -> Option<(&str, u32)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(.+?\.[a-z]+)(?::\s*|#L)([0-9]+)\s*(?::|-L?[0-9]+$|$)").expect("a valid pattern")
    });
    let parts = PLACE.captures(text).filter(|_| !text.contains("://"))?;
    Some((parts.get(1)?.as_str(), parts[2].parse().ok()?))
}

/// Without the spaces and quotes that come along when it is pasted.
pub fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`', '‘', '’', '“', '”']).trim()
}

/// The action in a line of Rails' log, `Processing by X#y as HTML`.
fn as_logged(text: &str) -> &str {
    text.split_once("Processing by ").and_then(|(_, rest)| rest.split_whitespace().next()).unwrap_or(text)
}
