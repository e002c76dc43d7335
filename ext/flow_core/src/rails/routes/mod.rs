//! Replays the routing DSL as `ActionDispatch::Routing::Mapper` would, and finds the routes that a request takes.

mod declaration;
mod devise;
mod files;
mod matching;
mod options;
mod overlap;
mod path;
mod resources;
mod scope;
mod table;

use declaration::Endpoint;
pub use matching::matching;
use options::Options;
pub use overlap::{Comparison, comparable_path, may_compare};
pub(super) use path::{UNKNOWN, squeeze};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::{Level, Scope};
pub(super) use table::{MAX_ROUTES, finish};
use table::{RouteSet, Row};

use super::Eval;
use crate::Name;
use crate::name::is_among;
use crate::program::{ClosureId, FileId, Invocation, Mixin, NamespaceId, Place, Value};
use crate::syntax::Node;

/// Inside a route file `self` is this class, standing in for its instance so that an app's own helpers can run.
const MAPPER: &str = "ActionDispatch::Routing::Mapper";

const VERBS: &str = "get post patch put delete options connect query";

/// Calls in a route file that are Ruby's or Active Support's, not the router's.
const NOT_ROUTING: &str = "Array __send__ abort class define_singleton_method exit extend freeze include instance_exec \
    instance_variable_get instance_variable_set lambda p pp private proc public_send puts raise require \
    require_dependency require_relative respond_to? send singleton_class tap then warn with_options";

/// The routes drawn so far, and the place in the DSL that the replay has reached.
#[derive(Debug, Default)]
pub struct Mapper {
    /// None outside `routes.draw`.
    scope: Option<Scope>,
    rows: Vec<(RouteSet, Row)>,
    concerns: FxHashMap<Name, Value>,
    /// What each `Value::Host` stands for.
    endpoints: Vec<Endpoint>,
    /// The module of each engine's `isolate_namespace`.
    isolated: FxHashMap<NamespaceId, Name>,
    drawn: FxHashSet<FileId>,
    drawing: Vec<FileId>,
    devise: devise::Declared,
    /// The paths of the app's roots, and of the routes outside any resource that `as:` names.
    named: FxHashMap<Name, Vec<Name>>,
    direct: FxHashMap<Name, ClosureId>,
}

impl Mapper {
    /// The block of the `direct` that defines a helper such as `avatar_path`.
    pub fn block_of_helper(&self, helper: &str) -> Option<ClosureId> {
        self.direct.get(&helper.strip_suffix("_path").or_else(|| helper.strip_suffix("_url"))?.into()).copied()
    }

    /// The patterns that a helper such as `root_path` can fill in. Empty if that is not known.
    pub fn paths_of_helper(&self, helper: &str) -> &[Name] {
        // An isolated engine has helpers of its own by the same names.
        let name = helper.strip_suffix("_path").filter(|_| self.isolated.is_empty());
        name.and_then(|name| self.named.get(&name.into())).map_or(&[], Vec::as_slice)
    }
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    devise::note(eval, call);
    let scope = eval.macros.mapper.scope.as_ref();
    match (&call.receiver, call.name.as_str()) {
        (Value::Foreign(path), "draw" | "append" | "prepend") if path.ends_with(".routes") => {
            let set = RouteSet::of(eval, path.trim_end_matches(".routes"), call);
            let (scope, block) = (Scope::root(eval, set, call.place), call.block?);
            within(eval, scope, |eval, mapper| eval.call_block(block, Some(mapper.clone()), &[mapper]));
        }
        (Value::Module(engine), "isolate_namespace") => {
            super::tables::isolate(eval, call.arg(0).namespace()?);
            let module = eval.macros.inflector.underscore(&eval.program[call.arg(0).namespace()?].name);
            eval.macros.mapper.isolated.insert(engine.namespace, module.into());
        }
        (receiver, _) if scope.is_some() && is_mapper(eval, receiver) => {
            return mapper_call(eval, &scope?.clone(), call);
        }
        // A plugin's route file is the bare DSL, which its host evaluates inside its own `draw`.
        (Value::Object(NamespaceId::OBJECT), name) if scope.is_none() && draws(name) => {
            eval.program[call.place.file].path.ends_with("/config/routes.rb").then_some(())?;
            let scope = Scope::root(eval, RouteSet::default().late(), call.place);
            return Some(within(eval, scope, |eval, receiver| eval.invoke(&Invocation { receiver, ..call.clone() })));
        }
        (Value::Object(NamespaceId::OBJECT), name) if draws(name) => return mapper_call(eval, &scope?.clone(), call),
        _ if scope.is_some() => return other_call(eval, &scope?.clone(), call),
        // Such as a gem's own way to add routes, in place of `routes.draw`.
        _ if call.block.is_some() && eval.program[call.place.file].path.ends_with("config/routes.rb") => {
            return other_call(eval, &Scope::default(), call);
        }
        _ => return None,
    }
    Some(Value::Nil)
}

fn is_mapper(eval: &Eval, value: &Value) -> bool {
    value.namespace().is_some_and(|class| eval.program[class].name == MAPPER)
}

fn draws(name: &str) -> bool {
    const OTHERS: &str = "collection concern concerns constraints controller defaults draw match member mount namespace \
                          redirect resource resources root scope shallow";
    is_among(VERBS, name) || is_among(OTHERS, name)
}

/// Runs `work` in `scope`, and gives it the mapper.
fn within<T>(eval: &mut Eval, scope: Scope, work: impl FnOnce(&mut Eval, Value) -> T) -> T {
    let outer = eval.macros.mapper.scope.replace(scope);
    let mapper = eval.program.foreign(MAPPER, None);
    if outer.is_none() {
        eval.mix(mapper.singleton(), mapper, Mixin::Include);
    }
    let result = work(eval, mapper.into());
    eval.macros.mapper.scope = outer;
    result
}

fn run_block(eval: &mut Eval, scope: Scope, block: Option<ClosureId>) {
    block.map(|block| within(eval, scope, |eval, _| eval.call_block(block, None, &[])));
}

fn mapper_call(eval: &mut Eval, scope: &Scope, call: &Invocation) -> Option<Value> {
    let at = call.place;
    let inner = match call.name.as_str() {
        "scope" => scope.scoped(eval, &call.positional(), Options::of(call), at),
        "namespace" => scope.namespaced(eval, &call.arg(0), Options::of(call), at),
        "constraints" => scope.scoped(eval, &[], Options::default().with("constraints", call.arg(0)), at),
        "controller" => scope.scoped(eval, &[], Options::default().with("controller", call.arg(0)), at),
        "defaults" => scope.clone(),
        "shallow" => scope.shallow(),
        "collection" | "member" | "new" | "nested" => {
            match Level::named(&call.name).and_then(|level| scope.at(level)) {
                Some(inner) => inner,
                None => {
                    return Some(gap(
                        eval,
                        scope,
                        format!("`{}` is outside a resource, which Rails refuses", call.name),
                        at,
                    ));
                }
            }
        }
        _ => return statement(eval, scope, call),
    };
    run_block(eval, inner, call.block);
    Some(Value::Nil)
}

fn statement(eval: &mut Eval, scope: &Scope, call: &Invocation) -> Option<Value> {
    match call.name.as_str() {
        name if name == "match" || is_among(VERBS, name) => declaration::verb(eval, scope, call),
        "root" => declaration::root(eval, scope, call),
        "mount" => declaration::mount(eval, scope, call),
        "redirect" => return Some(Endpoint::redirect(eval, call)),
        "resources" | "resource" => resources::declare(eval, scope, call),
        "resources_path_names" => eval.macros.mapper.scope.as_mut()?.path_names.merge(Options::of(call)),
        "concern" => {
            let concern = call.block.map_or(call.arg(1), Value::Closure);
            eval.macros.mapper.concerns.insert(call.arg(0).name()?, concern);
        }
        "concerns" => resources::concerns(eval, scope, &call.positional(), call.options(), call),
        "draw" => files::draw(eval, scope, call),
        "instance_eval" | "eval" | "load" if call.block.is_none() => files::evaluate(eval, scope, call),
        "direct" => _ = eval.macros.mapper.direct.insert(call.arg(0).name()?, call.block?),
        "resolve" | "default_url_options" | "default_url_options=" => {}
        "has_named_route?" => return Some(Value::Unknown),
        "__dir__" => return Some(Value::string(files::folder_of(&eval.program[call.place.file].path))),
        name if name == "instance_eval" || is_among(NOT_ROUTING, name) => return None,
        _ => return devise::handle(eval, scope, call).or_else(|| Some(unknown_macro(eval, scope, call))),
    }
    Some(Value::Nil)
}

/// The block still runs, since most such macros only wrap routes in a constraint.
fn unknown_macro(eval: &mut Eval, scope: &Scope, call: &Invocation) -> Value {
    if !scope.in_unknown_macro {
        let message = format!("`{}` is not understood, so any routes that it draws or changes are missing", call.name);
        gap(eval, scope, message, call.place);
    }
    run_block(eval, Scope { in_unknown_macro: true, ..scope.guarded(format!("inside {}", call.name)) }, call.block);
    Value::Unknown
}

/// A call on something else, made while routes are being drawn.
fn other_call(eval: &mut Eval, scope: &Scope, call: &Invocation) -> Option<Value> {
    if let Some(value) = files::path_call(eval, call).or_else(|| Endpoint::controller_action(eval, call)) {
        return Some(value);
    }
    let is_foreign =
        !call.receiver.is_known() || call.receiver.namespace().is_some_and(|it| !eval.program[it].is_app());
    // `with_options` hands its calls on, and they come back here.
    if matches!(call.receiver, Value::Foreign(path) if path.starts_with("with_options")) {
        return None;
    }
    let has_routes = |block: ClosureId| {
        let is_route = |node: &Node| node.as_call().is_some_and(|it| it.receiver.is_none() && draws(&it.name));
        eval.program[block].block.body.any(is_route)
    };
    let is_hook = is_among("append_features extend_object extended included", &call.name);
    let takes_mapper = !is_hook && call.args.iter().any(|argument| is_mapper(eval, argument));
    let is_unread = (is_foreign && call.block.is_some_and(has_routes))
        || (takes_mapper && (is_foreign || matches!(call.receiver, Value::Object(_))));
    let message = || format!("the routes that `{}` draws here depend on code that cannot be replayed", call.name);
    is_unread.then(|| gap(eval, scope, message(), call.place))
}

/// Notes that the table may lack routes at this point.
fn gap(eval: &mut Eval, scope: &Scope, message: String, place: Place) -> Value {
    eval.program.diagnose("route", message, place);
    eval.macros.mapper.rows.push((scope.set, Row::Gap));
    Value::Unknown
}
