//! Which files are the app's, judged by their paths alone.
//!
//! A *component* is a folder laid out like an app: the root itself, a pack, an engine or a plugin.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::Name;
use crate::name::is_among;

/// A folder with one of these is a whole app.
pub const APP_MARKS: [&str; 2] = ["config/application.rb", "config/environment.rb"];

/// How far below the root a component is looked for.
const COMPONENT_DEPTH: usize = 4;

/// The folders of a component that are read.
const LAYOUT: [&str; 4] = ["app", "config", "db", "lib"];

const GENERATOR_NAMESPACES: &str =
    "active_record erb factory_bot haml jbuilder minitest rails rspec slim tailwindcss test_unit";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Ruby,
    Template,
    StructureSql,
    Schedules,
}

pub struct Selection {
    conventional: bool,
    /// More folders, relative to the root. A segment may be `*`.
    folders: Vec<String>,
}

impl Selection {
    /// Rails' layout, and `folders`.
    pub fn with(folders: Vec<String>) -> Self {
        Self { conventional: true, folders }
    }

    pub fn only(folders: Vec<String>) -> Self {
        Self { conventional: false, folders }
    }

    pub fn is_empty(&self) -> bool {
        !self.conventional && self.folders.is_empty()
    }

    /// Whether a folder may hold a file that [`Self::choose`] takes, or one that marks a component.
    pub fn enters(&self, folder: &str) -> bool {
        let segments: Vec<_> = folder.split('/').collect();
        let leads_to = |wanted: &String| wanted.split('/').zip(&segments).all(|(want, have)| fits(want, have));
        let in_folder = |wanted: &String| leads_to(wanted) && below(wanted, &segments).is_none_or(is_library_folder);
        self.folders.iter().any(in_folder) || (self.conventional && is_conventional_folder(&segments))
    }

    /// What each of `paths`, which are all in folders that were entered, is read as.
    pub fn choose(&self, paths: &[Name]) -> Vec<(Name, Role)> {
        let components = components(paths);
        paths.iter().filter_map(|&path| Some((path, self.role(&path, &components)?))).collect()
    }

    fn role(&self, path: &str, components: &FxHashSet<&str>) -> Option<Role> {
        let segments: Vec<_> = path.split('/').collect();
        let start = path.rmatch_indices('/').map(|(end, _)| end + 1).find(|&end| components.contains(&path[..end]));
        let own = &segments[path[..start.unwrap_or(0)].matches('/').count()..];
        let is_ruby = path.ends_with(".rb");
        let asked_for = self.folders.iter().filter_map(|folder| below(folder, &segments)).map(<[_]>::len).min();
        if !self.conventional && asked_for.is_none() {
            return None;
        }
        let by_layout = match own {
            ["app" | "lib", "views", _, ..] if !is_ruby => Some(Role::Template),
            // A component's template stands beside its class.
            ["app", ..] if [".erb", ".haml", ".slim"].iter().any(|end| path.ends_with(end)) => Some(Role::Template),
            ["config", name] if super::schedules::is_schedule_file(name) => Some(Role::Schedules),
            ["Rakefile"] if start.is_none() => Some(Role::Ruby),
            ["lib" | "rakelib", ..] if path.ends_with(".rake") => Some(Role::Ruby),
            ["db", "structure.sql"] if start.is_none() => Some(Role::StructureSql),
            _ => (is_ruby && is_component_code(own, start.is_none())).then_some(Role::Ruby),
        };
        // Inside a folder of code, a component only takes away its own tests, migrations and the like.
        let is_aside = start.is_some() && own.len() > 1 && (holds_no_app_code(own[0]) || LAYOUT.contains(&own[0]));
        let in_code =
            (start.is_some() && segments[..segments.len() - own.len()].contains(&"lib")) || asked_for.is_some();
        let named_inside_component = asked_for.is_some_and(|depth| depth < own.len());
        by_layout.or((is_ruby && in_code && (!is_aside || named_inside_component)).then_some(Role::Ruby))
    }
}

fn is_component_code(segments: &[&str], is_root: bool) -> bool {
    match segments {
        ["app" | "lib", _, ..] | ["config", "initializers" | "routes", ..] => true,
        ["config", "environments", "production.rb"] | ["config", "application.rb"] => is_root,
        ["clock.rb"] | ["config", "clock.rb" | "clockwork.rb" | "schedule.rb"] => is_root,
        ["config", name] => name.contains("routes"),
        ["db", name] => is_root && (*name == "schema.rb" || name.ends_with("_schema.rb")),
        ["init.rb" | "plugin.rb"] => true,
        _ => false,
    }
}

/// The components below the root, each with a slash at its end. Another whole app in the repository is not one.
fn components(paths: &[Name]) -> FxHashSet<&'static str> {
    let (mut marked, mut with_code, mut apps) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for path in paths.iter().map(|path| path.as_str()) {
        for (end, _) in path.match_indices('/') {
            let (folder, rest) = path.split_at(end + 1);
            if folder.starts_with("app/") || folder.contains("/app/") {
                break;
            }
            let is_mark = !rest.contains('/') && rest.ends_with(".gemspec");
            if is_mark || matches!(rest, "package.yml" | "init.rb" | "plugin.rb" | "config/routes.rb") {
                marked.insert(folder);
            } else if APP_MARKS.contains(&rest) {
                apps.push(folder);
            }
            if rest.ends_with(".rb") && ["app/", "lib/", "config/routes"].iter().any(|code| rest.starts_with(code)) {
                with_code.insert(folder);
                if rest.starts_with("app/") && !folder.split('/').any(|segment| segment == "lib") {
                    marked.insert(folder);
                }
            }
        }
    }
    marked.retain(|folder| with_code.contains(folder) && !apps.iter().any(|app| folder.starts_with(app)));
    marked
}

fn is_conventional_folder(segments: &[&str]) -> bool {
    let start = segments.iter().position(|segment| LAYOUT.contains(segment)).unwrap_or(segments.len());
    let (component, own) = segments.split_at(start);
    if component.len() > COMPONENT_DEPTH || component.iter().any(|segment| holds_no_app_code(segment)) {
        return false;
    }
    match own {
        [] | [_] | ["config", "environments"] => true,
        ["app", "assets" | "javascript", ..] | ["lib", "assets", ..] => false,
        // An app overrides a generator's templates here, or has a namespace `Templates`.
        ["lib", "templates", name, ..] if is_among(GENERATOR_NAMESPACES, name) => false,
        // Under app/, `vendor` and `test` are namespaces like any other.
        ["app", rest @ ..] | ["config", "initializers" | "routes", rest @ ..] => {
            !rest.iter().any(|name| is_tooling(name))
        }
        ["lib", rest @ ..] => is_library_folder(rest),
        _ => false,
    }
}

fn is_library_folder(segments: &[&str]) -> bool {
    let mut after_generators = segments.iter().skip_while(|segment| **segment != "generators");
    !after_generators.any(|segment| *segment == "templates")
        && !segments.iter().any(|name| is_tooling(name) || matches!(*name, "spec" | "testing_support" | "test_support"))
}

fn is_tooling(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

/// Whether a folder of this name, beside `app` or above it, is passed over.
pub fn holds_no_app_code(name: &str) -> bool {
    const NAMES: &str = "bin coverage doc docs features fixtures log public script scripts spec storage templates test tests tmp vendor";
    is_tooling(name) || is_among(NAMES, name)
}

/// Whether a folder that the app autoloads can hold code of its own that Rails' layout has not already given.
pub fn is_unread_app_folder(folder: &str) -> bool {
    folder.split('/').next().is_some_and(|first| !holds_no_app_code(first) && !matches!(first, "app" | "lib"))
}

/// `path` from the root, in its plainest spelling. None for the root itself and for anything outside it.
pub fn inside(path: &str, root: Option<&Path>) -> Option<String> {
    let path = path.trim().replace('\\', "/");
    let relative =
        if Path::new(&path).has_root() { Path::new(&path).strip_prefix(root?).ok()?.to_str()? } else { &path };
    let mut segments = Vec::new();
    for segment in relative.split('/').take_while(|segment| !matches!(*segment, "**" | "*.rb")) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()?),
            name => segments.push(name),
        }
    }
    (!segments.is_empty()).then(|| segments.join("/"))
}

/// The rest of a path that is in `folder`.
pub fn below<'a>(folder: &str, segments: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let (start, rest) = segments.split_at_checked(folder.split('/').count())?;
    folder.split('/').zip(start).all(|(want, have)| fits(want, have)).then_some(rest)
}

fn fits(pattern: &str, segment: &str) -> bool {
    pattern == segment || (pattern == "*" && !is_tooling(segment))
}
