//! One route: `get` and its kin, `match`, `root` and `mount`.

use super::options::{Options, describe};
use super::path::{self, FORMAT};
use super::scope::{Level, Scope};
use super::table::Row;
use super::{Eval, gap};
use crate::Name;
use crate::document::RouteEntry;
use crate::name::is_among;
use crate::program::{Invocation, Place, Value};

/// Rails drops a constraint that is neither a parameter of the path nor a method of the request.
const REQUEST_METHODS: &str = "accept authority content_type domain format fullpath host host_with_port ip media_type \
    method original_url path path_info port protocol query_string referer referrer remote_addr remote_ip request_method \
    scheme server_name subdomain subdomains url user_agent variant";

#[derive(Clone, Copy, Debug)]
pub enum Endpoint {
    /// With its status, unless that is computed.
    Redirect(Name, Option<u16>),
    /// `OrdersController.action(:show)`
    Action(Name, Name),
}

impl Endpoint {
    pub fn redirect(eval: &mut Eval, call: &Invocation) -> Value {
        let location = call.positional().first().cloned().or(call.option("path")).filter(|_| call.block.is_none());
        let status = match call.option("status") {
            None => Some(301),
            Some(Value::Int(code)) => u16::try_from(code).ok(),
            Some(other) => other.name().and_then(|symbol| crate::document::status::code_of(&symbol)),
        };
        Self::Redirect(location.and_then(|location| location.name()).unwrap_or("(computed)".into()), status).value(eval)
    }

    pub fn controller_action(eval: &mut Eval, call: &Invocation) -> Option<Value> {
        let class = call.receiver.namespace().filter(|_| call.name == "action")?;
        Some(Self::Action(eval.program[class].name, call.arg(0).name()?).value(eval))
    }

    fn value(self, eval: &mut Eval) -> Value {
        eval.macros.mapper.endpoints.push(self);
        Value::Host(eval.macros.mapper.endpoints.len() as u32 - 1)
    }
}

pub fn verb(eval: &mut Eval, scope: &Scope, call: &Invocation) {
    let (mut paths, mut options) = (call.positional(), Options::of(call));
    match call.name.as_str() {
        "match" => {}
        "connect" => options.set("via", Value::array(["get", "connect"].map(Value::string))),
        _ => options.set("via", Value::Sym(call.name)),
    }
    // In 8.1 these two verbs have the defaults of `mount`.
    if is_among("options connect", &call.name) && eval.macros.settings.has_release((8, 1)) {
        options = open_ended(options);
    }
    // `get "path" => "orders#show"`
    if let Some((path, to)) = shorthand(call).filter(|_| paths.is_empty()) {
        let key = match to {
            Value::Sym(_) => "action",
            Value::Str(text) if !text.contains('#') => "controller",
            _ => "to",
        };
        options.set(key, to);
        options.incomplete &= path.is_known();
        paths.push(path);
    }
    paths.sort_by_key(|path| matches!(path, Value::Sym(_)));
    paths.iter().for_each(|path| declare_route(eval, scope, path, options.clone(), call.place));
}

fn shorthand(call: &Invocation) -> Option<(Value, Value)> {
    call.options().pairs().into_iter().find(|(key, _)| !matches!(key, Value::Sym(_)))
}

pub fn root(eval: &mut Eval, scope: &Scope, call: &Invocation) {
    let mut options = Options::of(call);
    if options.get("via").is_none() {
        options.set("via", Value::Sym("get".into()));
    }
    if options.get("as").is_none() {
        options.set("as", Value::Sym("root".into()));
    }
    call.positional().into_iter().for_each(|to| options.set("to", to));
    let collection = scope.at(Level::Collection).filter(|_| scope.level == Level::Resources);
    declare_route(eval, collection.as_ref().unwrap_or(scope), &Value::string("/"), options, call.place);
}

pub fn mount(eval: &mut Eval, scope: &Scope, call: &Invocation) {
    let mut options = Options::of(call);
    let (app, path) = match call.positional().pop() {
        Some(app) => (app, options.take("at").unwrap_or_default()),
        None => shorthand(call).unwrap_or_default(),
    };
    if options.given("via").is_none() {
        options.set("via", Value::Sym("all".into()));
    }
    options.incomplete = false;
    let app = if matches!(app, Value::Unknown) { Value::Foreign("(computed)".into()) } else { app };
    // Before 7.0 these two cannot be changed.
    if eval.macros.settings.is_before((7, 0)) {
        options.split_off(|key, _| is_among("anchor format", key));
    }
    declare_route(eval, scope, &path, open_ended(options).with("to", app), call.place);
}

/// Makes a route take every path that starts with its own, unless its options say otherwise.
fn open_ended(mut options: Options) -> Options {
    for key in ["anchor", "format"] {
        if options.get(key).is_none() {
            options.set(key, Value::Bool(false));
        }
    }
    options
}

/// `name` is a path, or the symbol of an action.
pub fn declare_route(eval: &mut Eval, scope: &Scope, name: &Value, mut options: Options, place: Place) {
    if eval.macros.mapper.rows.len() > super::table::MAX_ROUTES {
        return eval.give_up(place);
    }
    let implied = if scope.level == Level::Resource { Level::Member } else { Level::Nested };
    let level = options.text("on").and_then(|on| Level::named(&on)).unwrap_or(implied);
    let mut scope = scope.at(level).unwrap_or_else(|| scope.clone());
    if options.incomplete {
        scope = scope.doubting_options(eval, place);
    }
    let mut own = scope.inherited.clone();
    if let (None, Some(controller), Some(action)) = (own.given("to"), own.text("controller"), own.text("action")) {
        own.set("to", Value::string(&format!("{controller}#{action}")));
    }
    let names_action = options.given("action").is_some();
    own.merge(options.split_off(|key, value| {
        key == "format" || (is_among("controller action to via", key) && value.truth() != Some(false))
    }));
    let written = scope.path_text(eval, name, place);
    let below = match (name, options.given("path")) {
        (Value::Sym(_), Some(path)) => scope.path_text(eval, path, place),
        (Value::Sym(action), None) if is_canonical(&scope, action) => Name::default(),
        (Value::Sym(action), None) => scope.action_path(*action),
        _ => written,
    };
    if !names_action && own.given("to").is_none() && matches!(name, Value::Str(_)) {
        implied_target(&written).into_iter().for_each(|to| own.set("to", Value::string(&to)));
    }
    if own.given("action").is_none() && !written.is_empty() && written.chars().all(is_in_name) {
        own.set("action", Value::string(&written.replace('-', "_")));
    }
    let mut entry = RouteEntry {
        prefix: options.get("anchor").is_some_and(|anchor| anchor.truth() == Some(false)),
        file_path: Some(eval.program[place.file].path),
        line: Some(place.line),
        ..RouteEntry::default()
    };
    // A route's own constraint object replaces those of the blocks around it.
    if options.given("constraints").is_some_and(|constraint| constraint.is_known() && !constraint.is_hash()) {
        scope.guards.clear();
    }
    let helper = options.text("as").filter(|_| scope.resource.is_none() && scope.set.engine.is_none());
    scope.constrain(eval, options);
    set_path(eval, &mut entry, &scope, &below, own.get("format"));
    if let Some(helper) = helper {
        eval.macros.mapper.named.entry(format!("{}{helper}", scope.name_prefix).into()).or_default().push(entry.path);
    }
    let verbs = own.given("via").and_then(Value::names).filter(|verbs| !verbs.is_empty());
    match (verbs, set_target(eval, &mut entry, &scope, &own)) {
        _ if scope.is_unreadable => {}
        (Some(verbs), Some(())) => {
            let engine = own.get("to").and_then(Value::namespace);
            for verb in verbs {
                let verb = if verb == "all" { "ANY".into() } else { verb.to_uppercase().replace('_', "-").into() };
                eval.macros.mapper.rows.push((scope.set, Row::Route(RouteEntry { verb, ..entry.clone() }, engine)));
            }
        }
        _ => drop(gap(eval, &scope, format!("the verb or the target of {} is computed or missing", entry.path), place)),
    }
}

fn is_in_name(letter: char) -> bool {
    path::is_word(letter) || letter == '-'
}

fn is_canonical(scope: &Scope, action: &str) -> bool {
    matches!(scope.level, Level::Collection | Level::Member | Level::New)
        && is_among("index create new show update destroy", action)
}

/// `get "admin/orders/export"` leads to `admin/orders#export`.
fn implied_target(written: &str) -> Option<String> {
    let path = written.strip_suffix(FORMAT).unwrap_or(written);
    let path = path.strip_prefix('/').unwrap_or(path);
    let (first, rest) = path.split_once('/')?;
    let (controller, action) = path.rsplit_once('/')?;
    let fits = !first.is_empty() && !rest.is_empty() && path.chars().all(|letter| is_in_name(letter) || letter == '/');
    fits.then(|| format!("{controller}#{action}").replace('-', "_"))
}

fn set_path(eval: &Eval, entry: &mut RouteEntry, scope: &Scope, below: &str, format: Option<&Value>) {
    let mut path = path::join("", &path::escape(&format!("{}/{below}", scope.path), b""));
    let mut constraints = Options::default();
    match format {
        Some(Value::Bool(true)) => {
            path.push_str(".:format");
            constraints.set("format", Value::Regex(".+".into()));
        }
        Some(Value::Bool(false)) => entry.no_format = !path.ends_with(FORMAT),
        Some(Value::Str(pattern) | Value::Regex(pattern)) => constraints.set("format", Value::Regex(*pattern)),
        _ => {}
    }
    constraints.merge(scope.constraints.clone());
    for (key, value) in constraints.iter() {
        let is_parameter =
            path::has_parameter(&path, key) || (*key == "format" && !entry.no_format && path::takes_format(&path));
        match requirement(value) {
            Some(pattern) if is_parameter => entry.requirements.push((*key, pattern)),
            _ if is_parameter
                || (scope.constraints.get(key).is_some() && (key.ends_with('?') || is_among(REQUEST_METHODS, key))) =>
            {
                entry.constraints.push(format!("{key}: {}", describe(eval, value)).into());
            }
            _ => {}
        }
    }
    entry.constraints.extend(scope.guards.iter().chain(eval.doubts()));
    entry.path = path.strip_suffix(FORMAT).unwrap_or(&path).into();
}

/// As `Regexp.union`.
fn requirement(value: &Value) -> Option<Name> {
    let choices = value.flattened().into_iter().map(|choice| match choice {
        Value::Regex(pattern) => Some(pattern.to_string()),
        other => other.name().map(|text| regex::escape(&text)),
    });
    Some(choices.collect::<Option<Vec<_>>>()?.join("|").into())
}

/// None when the target cannot be told. A controller is left as its key, such as `admin/orders`.
fn set_target(eval: &Eval, entry: &mut RouteEntry, scope: &Scope, own: &Options) -> Option<()> {
    let [mut controller, mut action] = ["controller", "action"].map(|key| own.given(key).cloned());
    match own.given("to") {
        None | Some(Value::Sym(_)) => {}
        Some(Value::Unknown) => return None,
        // Unless it is mounted or newly made, what a call gives may as well be a string.
        Some(Value::Foreign(call)) if !entry.prefix && !call.ends_with(".new") => return None,
        Some(Value::Str(to)) => match to.split_once('#') {
            Some((key, name)) => {
                controller = Some(Value::string(key));
                action = Some(Value::string(name)).filter(|_| !name.is_empty()).or(action);
            }
            None if eval.macros.settings.is_before((7, 1)) => {}
            None => action = Some(Value::Str(*to)),
        },
        Some(Value::Host(number)) => {
            match *eval.macros.mapper.endpoints.get(*number as usize)? {
                Endpoint::Redirect(location, status) => (entry.redirect, entry.status) = (Some(location), status),
                Endpoint::Action(class, action) => (entry.controller, entry.action) = (Some(class), Some(action)),
            }
            return Some(());
        }
        Some(app) => {
            entry.mount = Some(describe(eval, app).into());
            return Some(());
        }
    }
    // What the path names, as in `:controller/:action`, is left open.
    let part = |key, value: Option<Value>| match value {
        _ if path::has_parameter(&entry.path, key) => Some(None),
        value => value?.name().map(Some),
    };
    let controller = controller.or(scope.module.as_ref().map(|_| Value::string("")));
    let (controller, action) = (part("controller", controller)?, part("action", action)?);
    entry.action = action;
    entry.controller = controller.map(|key| match (&scope.module, key.strip_prefix('/')) {
        (_, Some(absolute)) => absolute.into(),
        (Some(module), None) => path::squeeze(&format!("{module}/{key}"))[1..].into(),
        (None, None) => key,
    });
    Some(())
}
