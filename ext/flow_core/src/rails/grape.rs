//! Grape's routing DSL. Each endpoint becomes an action of a class that has its helpers, filters and handlers.

use super::callbacks::{Change, Declaration};
use super::entries::{Entry, Plan};
use super::{Callback, Eval, Hook, Rails, Rescuer, concerns, filters, routes};
use crate::Name;
use crate::document::{EntryKind, FilterKind, RouteEntry};
use crate::name::is_among;
use crate::program::{Body, ClosureId, Invocation, NamespaceId, Place, Program, Value, Visibility};
use crate::syntax::Kind;

/// The stub that has an endpoint's own methods defines it.
const ENDPOINT: &str = "Grape::Endpoint";
/// In the order in which they run. `params` stands for the check of the parameters.
const FILTERS: [&str; 6] = ["before", "before_validation", "params", "after_validation", "after", "finally"];
/// Of APIs inside one another, which could otherwise mount themselves without end.
const DEEPEST_MOUNT: usize = 12;

/// One statement of an API's body.
#[derive(Clone, Debug)]
pub(super) enum Item {
    Prefix(Name),
    /// Empty where the version is not a part of the path.
    Versions(Vec<Name>),
    ErrorStatus(i64),
    Helpers(NamespaceId),
    Filter(Callback),
    /// It holds for the next endpoint or namespace alone.
    Params(Callback),
    Rescuer(Rescuer),
    Namespace(Name, Vec<Item>),
    Mount(NamespaceId, Name),
    Endpoint {
        verbs: Vec<Name>,
        paths: Vec<Name>,
        block: ClosureId,
        place: Place,
    },
}

fn is_api(program: &Program, class: NamespaceId) -> bool {
    program
        .superclasses(class)
        .any(|class| matches!(program[class].name.as_str(), "Grape::API" | "Grape::API::Instance"))
}

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    is_api(&eval.program, class).then_some(())?;
    let text = |value: Value| match value {
        Value::Nil | Value::Hash(_) => Name::default(),
        other => other.name().unwrap_or(routes::UNKNOWN.into()),
    };
    let filter = |hook| Callback { place: Some(call.place), ..Callback::new(FilterKind::Before, call.name, hook) };
    let items = match call.name.as_str() {
        "prefix" => vec![Item::Prefix(text(call.arg(0)))],
        "default_error_status" if let Value::Int(status) = call.arg(0) => vec![Item::ErrorStatus(status)],
        "version" => {
            let is_in_path = call.option("using").is_none_or(|using| using.name().is_some_and(|it| it == "path"));
            let versions = Item::Versions(if is_in_path { call.names() } else { vec![] });
            match call.block {
                Some(_) => vec![Item::Namespace(Name::default(), [vec![versions], nested(eval, class, call)].concat())],
                None => vec![versions],
            }
        }
        "helpers" => helpers(eval, call).into_iter().map(Item::Helpers).collect(),
        "params" => vec![Item::Params(filter(Hook::Method("validate_params".into())))],
        "http_basic" | "http_digest" => vec![Item::Filter(filter(Hook::Method("http_authenticate".into())))],
        name if FILTERS.contains(&name) => vec![Item::Filter(filter(Hook::Block(call.block?)))],
        "rescue_from" => rescuers(eval, call).into_iter().map(Item::Rescuer).collect(),
        "namespace" | "resource" | "resources" | "group" | "segment" => {
            vec![Item::Namespace(text(call.arg(0)), nested(eval, class, call))]
        }
        "scope" => vec![Item::Namespace(Name::default(), nested(eval, class, call))],
        "route_param" => vec![Item::Namespace(format!(":{}", text(call.arg(0))).into(), nested(eval, class, call))],
        "mount" => {
            let mounts = if call.arg(0).is_hash() { call.arg(0).pairs() } else { vec![(call.arg(0), Value::Nil)] };
            mounts.into_iter().filter_map(|(api, path)| Some(Item::Mount(api.namespace()?, text(path)))).collect()
        }
        name if name == "route" || is_among("get post put patch delete head options", name) => {
            let (verbs, paths) =
                if name == "route" { (call.arg(0).names()?, call.arg(1)) } else { (vec![call.name], call.arg(0)) };
            let paths = if paths.item_count() == 0 || paths.is_hash() {
                vec![text(paths)]
            } else {
                paths.items().into_iter().map(text).collect()
            };
            vec![Item::Endpoint { verbs, paths, block: call.block?, place: call.place }]
        }
        name if is_among(
            "desc format default_format content_type formatter error_formatter default_error_formatter route_setting",
            name,
        ) =>
        {
            vec![]
        }
        _ => return None,
    };
    eval.macros.class_mut(class).grape.extend(items);
    Some(Value::Nil)
}

fn nested(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Vec<Item> {
    let outer = std::mem::take(&mut eval.macros.class_mut(class).grape);
    call.block.map(|block| eval.call_block(block, Some(class.into()), &[]));
    std::mem::replace(&mut eval.macros.class_mut(class).grape, outer)
}

fn helpers(eval: &mut Eval, call: &Invocation) -> Vec<NamespaceId> {
    let mut modules = call.positional();
    if let Some(block) = call.block {
        modules.push(concerns::own_module(eval, call, &format!("Helpers{}", call.place.line)));
        eval.call_block(block, modules.last().cloned(), &[]);
    }
    modules.iter().filter_map(Value::namespace).collect()
}

fn rescuers(eval: &Eval, call: &Invocation) -> Vec<Rescuer> {
    let given =
        call.block.map(Value::Closure).or(call.option("with")).unwrap_or(Value::Sym("default_rescue_handler".into()));
    let exception = |listed: &Value| match listed {
        Value::Sym(word) => (*word == "all").then(|| "StandardError".into()),
        class => eval.text_of(class),
    };
    let rescuer = |exception| Rescuer {
        declared_with: call.name,
        exception,
        handler: Some(Hook::of(&given, "call")),
        place: call.place,
    };
    call.positional().iter().filter_map(exception).map(rescuer).collect()
}

/// All that holds for an endpoint, from the APIs and the namespaces around it.
#[derive(Clone, Default)]
struct Settings {
    mount_path: String,
    prefix: Name,
    versions: Vec<Name>,
    namespace: String,
    error_status: Option<i64>,
    helpers: Vec<NamespaceId>,
    filters: Vec<Callback>,
    rescuers: Vec<Rescuer>,
    depth: usize,
}

impl Settings {
    /// Takes in what holds only for the endpoints that follow it.
    fn follow(&mut self, item: &Item) {
        match item {
            Item::Prefix(prefix) => self.prefix = *prefix,
            Item::Versions(versions) => self.versions.clone_from(versions),
            Item::ErrorStatus(status) => self.error_status = Some(*status),
            Item::Filter(filter) => self.filters.push(filter.clone()),
            _ => {}
        }
    }
}

/// Puts the endpoints of each mounted API before its mount.
pub(super) fn finish(eval: &mut Eval) {
    for route in eval.macros.routes.clone() {
        if let Some(api) =
            route.mount.and_then(|app| eval.program.namespace_named(&app)).filter(|&api| is_api(&eval.program, api))
        {
            add_api(eval, api, Settings { mount_path: route.path.to_string(), ..Settings::default() });
        }
        eval.macros.entries.routes.push(route);
    }
}

fn add_api(eval: &mut Eval, api: NamespaceId, settings: Settings) {
    let items = eval.macros.class(api).map(|facts| facts.grape.clone()).unwrap_or_default();
    if settings.depth < DEEPEST_MOUNT && eval.macros.entries.routes.len() < routes::MAX_ROUTES {
        add_items(eval, api, &items, Settings { depth: settings.depth + 1, ..settings });
    }
}

fn add_items(eval: &mut Eval, api: NamespaceId, items: &[Item], mut settings: Settings) {
    for item in items {
        match item {
            Item::Helpers(module) => settings.helpers.push(*module),
            Item::Rescuer(rescuer) => settings.rescuers.push(rescuer.clone()),
            _ => {}
        }
    }
    let mut params = None;
    for (index, item) in items.iter().enumerate() {
        settings.follow(item);
        let mut inner = settings.clone();
        match item {
            Item::Params(check) => params = Some(check.clone()),
            Item::Namespace(path, items) => {
                inner.filters.extend(params.take());
                add_items(eval, api, items, Settings { namespace: format!("{}/{path}", settings.namespace), ..inner });
            }
            Item::Mount(mounted, path) => {
                // A mounted API shares its parent's settings, and so also sees those that follow.
                items[index..].iter().for_each(|later| inner.follow(later));
                add_api(eval, *mounted, Settings { mount_path: format!("{}/{path}", settings.mount_path), ..inner });
            }
            Item::Endpoint { verbs, paths, block, place } => {
                inner.filters.extend(params.take());
                add_endpoint(eval, api, &inner, (verbs, paths), *block, *place);
            }
            _ => {}
        }
    }
}

fn add_endpoint(
    eval: &mut Eval,
    api: NamespaceId,
    settings: &Settings,
    (verbs, paths): (&[Name], &[Name]),
    block: ClosureId,
    place: Place,
) {
    let class = class_for(eval, api, settings, place);
    let versions = if settings.versions.is_empty() { &[Name::default()][..] } else { &settings.versions };
    for (version, path) in versions.iter().flat_map(|version| paths.iter().map(move |path| (version, path))) {
        let path = routes::squeeze(&format!(
            "{}/{}/{version}/{}/{path}",
            settings.mount_path, settings.prefix, settings.namespace
        ));
        for verb in verbs {
            let (verb, path) = (Name::from(verb.to_uppercase()), Name::new(&path));
            let name = Name::from(format!("{verb} {path}"));
            eval.define(class.instances(), name, Body::Block(block), place, Visibility::Public);
            eval.macros.entries.add(Entry::new(EntryKind::Grape, name, place, class.instances(), Plan::Request(name)));
            let (file_path, controller) = (Some(eval.program[place.file].path), Some(eval.program[class].name));
            let route = RouteEntry {
                verb,
                path,
                controller,
                action: Some(name),
                file_path,
                line: Some(place.line),
                ..RouteEntry::default()
            };
            eval.macros.entries.routes.push(route);
        }
    }
}

fn class_for(eval: &mut Eval, api: NamespaceId, settings: &Settings, place: Place) -> NamespaceId {
    let base = eval
        .program
        .namespace_named(ENDPOINT)
        .unwrap_or_else(|| eval.program.foreign(ENDPOINT, Some("ActionController::Metal")));
    let class = eval.program.add_unnamed_class(eval.program[api].name, base, settings.helpers.clone(), place);
    let path = eval.program[place.file].path;
    if let Some(block) =
        settings.error_status.and_then(|status| eval.block_of_text(path, place.line, &status.to_string(), class))
    {
        eval.define(class.instances(), "default_error_status".into(), Body::Block(block), place, Visibility::Private);
    }
    let mut callbacks = settings.filters.clone();
    callbacks.sort_by_key(|filter| FILTERS.iter().position(|&name| filter.cause.word() == name));
    let facts = eval.macros.class_mut(class);
    for filter in callbacks {
        // Rails runs after filters from the last to the first, and Grape as they are declared.
        let is_after = is_among("after finally", &filter.cause.word());
        let (kind, change) =
            if is_after { (FilterKind::After, Change::Prepend) } else { (FilterKind::Before, Change::Append) };
        facts.declarations.push(Declaration {
            chain: filters::CHAIN.into(),
            change,
            callback: Callback { kind, ..filter },
        });
    }
    facts.rescuers.clone_from(&settings.rescuers);
    // The last is tried first, and `:all` only takes what no other does.
    facts.rescuers.sort_by_key(|rescuer| rescuer.exception != "StandardError");
    class
}

impl Rails {
    /// What a controller that renders nothing by itself answers, where its action sets no status. None for any other.
    pub fn bare_statuses(&self, program: &Program, class: NamespaceId, action: Name) -> Option<&'static [u16]> {
        let renders =
            ["ActionController::Base", "ActionController::API"].iter().any(|base| program.inherits(class, base));
        if renders || !program.inherits(class, "ActionController::Metal") {
            return None;
        }
        let has_body = || {
            let Body::Block(block) = program[program.table(class.instances()).methods.get(&action)?.method].body else {
                return None;
            };
            let last = program[block].block.body.statements().last()?;
            Some(
                matches!(&last.kind, Kind::Hash(pairs) if !pairs.is_empty())
                    || last.as_call().is_some_and(|call| call.name == "present"),
            )
        };
        Some(match action.split(' ').next() {
            Some("POST") => &[201],
            Some("DELETE") if has_body() != Some(true) => &[200, 204],
            _ => &[200],
        })
    }
}
