//! What the blocks around a route have set: its path, its module, its constraints and the resource it is in.

use super::options::{Options, describe};
use super::path::{self, UNKNOWN};
use super::table::RouteSet;
use super::{Eval, gap};
use crate::Name;
use crate::program::{Place, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Level {
    #[default]
    Plain,
    /// Directly in the block of `resources`.
    Resources,
    /// Directly in the block of `resource`.
    Resource,
    Collection,
    Member,
    New,
    Nested,
}

impl Level {
    pub fn named(name: &str) -> Option<Self> {
        let levels =
            [("collection", Self::Collection), ("member", Self::Member), ("new", Self::New), ("nested", Self::Nested)];
        levels.into_iter().find(|(known, _)| *known == name).map(|(_, level)| level)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Resource {
    pub path: Name,
    pub param: Name,
    /// The parameter under which routes nested in it know it: `order_id`.
    pub nested_param: Name,
    pub singleton: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub set: RouteSet,
    pub level: Level,
    pub path: String,
    pub shallow_path: String,
    pub module: Option<String>,
    /// What the names of its routes start with.
    pub name_prefix: String,
    /// The defaults for `controller`, `action`, `to`, `via` and `format`.
    pub inherited: Options,
    /// `only` and `except`, for the resources inside.
    pub actions: Options,
    pub path_names: Options,
    pub constraints: Options,
    /// Constraints that are objects or lambdas.
    pub guards: Vec<Name>,
    pub resource: Option<Resource>,
    pub is_shallow: bool,
    pub in_shallow_resource: bool,
    pub in_unknown_macro: bool,
    /// The module is unknown, so no controller inside can be named.
    pub is_unreadable: bool,
}

impl Scope {
    pub fn root(eval: &mut Eval, set: RouteSet, place: Place) -> Self {
        let mut scope = Self { set, ..Self::default() };
        let Some(engine) = set.engine else { return scope };
        scope.module = eval.macros.mapper.isolated.get(&engine).map(Name::to_string);
        if !eval.program[engine].is_app() {
            let name = eval.program[engine].name;
            let module = name.split("::").next().unwrap_or_default();
            gap(eval, &scope, format!("{name} is a gem's engine; its controllers are taken to be in {module}"), place);
            scope.module = Some(eval.macros.inflector.underscore(module));
        }
        scope
    }

    /// `scope`
    pub fn scoped(&self, eval: &mut Eval, paths: &[Value], mut options: Options, place: Place) -> Self {
        let mut inner = self.clone();
        if options.incomplete {
            inner = inner.doubting_options(eval, place);
        }
        let paths = options.take("path").filter(|_| paths.is_empty()).map_or(paths.to_vec(), |path| vec![path]);
        let path = paths.iter().map(|part| self.path_text(eval, part, place).as_str()).collect::<Vec<_>>().join("/");
        if !paths.is_empty() {
            inner.path = path::join(&self.path, &path);
        }
        match options.take("shallow_path").filter(|path| path.truth() != Some(false)) {
            Some(own) => inner.shallow_path = path::join(&self.shallow_path, &self.path_text(eval, &own, place)),
            None if !paths.is_empty() && self.level != Level::Nested => {
                inner.shallow_path = path::join(&self.shallow_path, &path)
            }
            None => {}
        }
        match options.take("module").map(|module| eval.text_of(&module)) {
            Some(Some(module)) if module.is_empty() => {}
            Some(Some(module)) => {
                inner.module =
                    Some(self.module.as_ref().map_or(module.to_string(), |outer| format!("{outer}/{module}")))
            }
            Some(None) => {
                gap(eval, self, "this module is computed, so the routes inside are missing".into(), place);
                inner.is_unreadable = true;
            }
            None => {}
        }
        if let Some(name) = options.take("as").filter(|name| name.truth() != Some(false)) {
            inner.name_prefix = format!("{}{}_", self.name_prefix, name.name().unwrap_or(UNKNOWN.into()));
        }
        inner.is_shallow = options.take("shallow").map_or(self.is_shallow, |shallow| shallow.is_true());
        inner.path_names.merge(Options::from_hash(&options.take("path_names").unwrap_or_default()));
        inner
            .inherited
            .merge(options.split_off(|key, _| matches!(key, "controller" | "action" | "to" | "via" | "format")));
        let actions = options.split_off(|key, _| matches!(key, "only" | "except"));
        if !actions.is_empty() {
            inner.actions = actions;
        }
        inner.constrain(eval, options);
        inner
    }

    /// Takes `constraints:` and the options whose value is a regular expression.
    pub fn constrain(&mut self, eval: &mut Eval, mut options: Options) {
        self.constraints.merge(options.split_off(|_, value| matches!(value, Value::Regex(_))));
        match options.given("constraints") {
            Some(hash @ Value::Hash(_)) => self.constraints.merge(Options::from_hash(hash)),
            Some(guard) => {
                let text = describe(eval, guard).into();
                crate::rails::entries::note_constraint(eval, guard, text);
                self.guards.push(text);
            }
            None => {}
        }
    }

    /// `namespace`
    pub fn namespaced(&self, eval: &mut Eval, name: &Value, mut options: Options, place: Place) -> Self {
        let mut outer = self.at(Level::Nested).unwrap_or_else(|| self.clone());
        let path = Value::Str(self.path_text(eval, &options.take("path").unwrap_or_else(|| name.clone()), place));
        outer.path = path::join(&outer.path, &path.name().unwrap_or_default());
        for (key, default) in [("module", name), ("as", name), ("shallow_path", &path)] {
            if options.get(key).is_none() {
                options.set(key, default.clone());
            }
        }
        outer.scoped(eval, &[], options, place)
    }

    pub fn shallow(&self) -> Self {
        Self { is_shallow: true, ..self.clone() }
    }

    pub fn guarded(&self, guard: String) -> Self {
        let mut inner = self.clone();
        inner.guards.push(guard.into());
        inner
    }

    pub fn doubting_options(&self, eval: &mut Eval, place: Place) -> Self {
        gap(eval, self, "some options here are computed, so these routes may differ from the app's".into(), place);
        self.guarded("computed options".into())
    }

    /// The scope of a `member`, `collection`, `new` or `nested` block. None outside a resource.
    pub fn at(&self, level: Level) -> Option<Self> {
        let resource = self.resource.filter(|_| matches!(self.level, Level::Resources | Level::Resource))?;
        let below = match level {
            Level::Member if !resource.singleton => format!("{}/:{}", resource.path, resource.param),
            Level::Nested if !resource.singleton => format!("{}/:{}", resource.path, resource.nested_param),
            Level::New => format!("{}/{}", resource.path, self.action_path("new".into())),
            _ => resource.path.to_string(),
        };
        let drops_parents = level == Level::Member || (level == Level::Nested && self.in_shallow_resource);
        let is_shallow = self.is_shallow && !resource.singleton && drops_parents;
        let mut inner = Self {
            level,
            path: path::join(if is_shallow { &self.shallow_path } else { &self.path }, &below),
            ..self.clone()
        };
        if let (Level::Nested, Some(pattern @ Value::Regex(_))) = (level, self.constraints.get(&resource.param)) {
            inner.constraints.set(&resource.nested_param, pattern.clone());
        }
        Some(inner)
    }

    pub fn action_path(&self, action: Name) -> Name {
        self.path_names.text(&action).unwrap_or(action)
    }

    pub fn path_text(&self, eval: &mut Eval, value: &Value, place: Place) -> Name {
        eval.text_of(value).unwrap_or_else(|| {
            gap(eval, self, format!("a part of this path is computed, and is shown as {UNKNOWN}"), place);
            UNKNOWN.into()
        })
    }
}
