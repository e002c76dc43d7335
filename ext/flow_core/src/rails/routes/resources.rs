//! `resources`, `resource` and routing concerns.

use super::declaration::declare_route;
use super::options::Options;
use super::scope::{Level, Resource, Scope};
use super::{Eval, gap, run_block, within};
use crate::Name;
use crate::name::is_among;
use crate::program::{Invocation, Value};

/// The others go to a scope around the resource.
const OWN_OPTIONS: &str = "as controller path only except param concerns";

type Action = (Level, &'static str, &'static str);

const INDEX: Action = (Level::Collection, "get", "index");
const CREATE: Action = (Level::Collection, "post", "create");
const OTHER_ACTIONS: [Action; 6] = [
    (Level::New, "get", "new"),
    (Level::Member, "get", "edit"),
    (Level::Member, "get", "show"),
    (Level::Member, "patch", "update"),
    (Level::Member, "put", "update"),
    (Level::Member, "delete", "destroy"),
];

pub fn declare(eval: &mut Eval, scope: &Scope, call: &Invocation) {
    for name in call.positional() {
        match name.name() {
            Some(name) => {
                let inner = enter(eval, scope, name, call.name == "resource", Options::of(call), call);
                run_block(eval, inner.clone(), call.block);
                concerns(
                    eval,
                    &inner,
                    &call.option("concerns").map_or(vec![], |it| it.flattened()),
                    Value::hash([]),
                    call,
                );
                draw_actions(eval, &inner, Options::of(call), call);
            }
            None => drop(gap(eval, scope, "the name or the options of this resource are computed".into(), call.place)),
        }
    }
}

/// The scope of the resource's block.
pub fn enter(
    eval: &mut Eval,
    scope: &Scope,
    name: Name,
    singleton: bool,
    mut options: Options,
    call: &Invocation,
) -> Scope {
    let own = options.split_off(|key, _| is_among(OWN_OPTIONS, key));
    let mut outer = scope.clone();
    // `shallow: true` comes before the nesting, and so shortens the parent's part too. `shallow: false` comes after.
    if options.get("shallow").is_some_and(Value::is_true) {
        outer = outer.shallow();
    }
    let mut inner = outer.at(Level::Nested).unwrap_or(outer).scoped(eval, &[], options, call.place);
    let path = own.given("path").map_or(name, |path| scope.path_text(eval, path, call.place));
    let inflector = &eval.macros.inflector;
    let param = own.text("param").unwrap_or("id".into());
    let alias = own.text("as").unwrap_or(name);
    let (member, controller) = if singleton {
        (alias.to_string(), inflector.pluralize(&name).into())
    } else {
        (inflector.singularize(&alias), name)
    };
    inner.inherited.set("controller", own.given("controller").cloned().unwrap_or(Value::Str(controller)));
    inner.resource = Some(Resource { path, param, nested_param: format!("{member}_{param}").into(), singleton });
    inner.level = if singleton { Level::Resource } else { Level::Resources };
    inner.in_shallow_resource |= inner.is_shallow;
    inner
}

/// Draws the standard actions in the scope that [`enter`] gave.
pub fn draw_actions(eval: &mut Eval, scope: &Scope, options: Options, call: &Invocation) {
    let has_own_limits = options.given("only").or(options.given("except")).is_some();
    let limits = if has_own_limits { &options } else { &scope.actions };
    // Since 8.0 the `only:` of a scope cannot bring back what an API leaves out.
    let only_narrows = !has_own_limits && eval.macros.settings.has_release((8, 0));
    let [only, except] = ["only", "except"].map(|key| limits.given(key).map(Value::names));
    let scope =
        if only == Some(None) || except == Some(None) { &scope.doubting_options(eval, call.place) } else { scope };
    let is_api = scope.set.engine.is_none() && eval.macros.settings.value("api_only").is_some_and(Value::is_true);
    let (only, except) = (only.flatten(), except.flatten().unwrap_or_default());
    let actions = match scope.level {
        Level::Resource => [&OTHER_ACTIONS[..], &[CREATE]].concat(),
        _ => [&[INDEX, CREATE], &OTHER_ACTIONS[..]].concat(),
    };
    for (level, verb, action) in actions {
        let is_default = !is_api || !matches!(action, "new" | "edit");
        let is_wanted =
            only.as_ref().map_or(is_default, |only| only.contains(&action.into()) && (is_default || !only_narrows));
        if let Some(inner) = (is_wanted && !except.contains(&action.into())).then(|| scope.at(level)).flatten() {
            let options = Options::default().with("via", Value::Sym(verb.into()));
            declare_route(eval, &inner, &Value::Sym(action.into()), options, call.place);
        }
    }
}

pub fn concerns(eval: &mut Eval, scope: &Scope, names: &[Value], options: Value, call: &Invocation) {
    for name in names {
        let concern = name.name().and_then(|name| eval.macros.mapper.concerns.get(&name)).cloned();
        within(eval, scope.clone(), |eval, mapper| match concern {
            Some(Value::Closure(block)) if !eval.program[block].block.lambda => {
                eval.call_block(block, Some(mapper), std::slice::from_ref(&options))
            }
            Some(callable) => eval.invoke(&call.to(callable, "call", vec![mapper, options.clone()])),
            None => gap(
                eval,
                scope,
                "this concern is computed or not declared, so its routes are missing".into(),
                call.place,
            ),
        });
    }
}
