//! Devise's route macros.

use rustc_hash::FxHashMap;

use super::declaration::declare_route;
use super::options::{Options, describe};
use super::scope::Scope;
use super::{Eval, gap, path, resources, run_block};
use crate::Name;
use crate::name::is_among;
use crate::program::{Invocation, NamespaceId, Value};

/// Each module that has routes and the name of those, in the order drawn.
const ROUTED_MODULES: [(&str, &str); 6] = [
    ("database_authenticatable", "session"),
    ("omniauthable", "omniauth_callback"),
    ("recoverable", "password"),
    ("registerable", "registration"),
    ("confirmable", "confirmation"),
    ("lockable", "unlock"),
];

const UNROUTED_MODULES: &str = "two_factor_backupable rememberable timeoutable trackable validatable";

/// What models and the initializer have told Devise.
#[derive(Debug, Default)]
pub struct Declared {
    models: FxHashMap<NamespaceId, (Vec<Value>, Options)>,
    /// Each OmniAuth provider, and the conditions under which it is set up.
    providers: Vec<(Value, Vec<Name>)>,
}

pub fn note(eval: &mut Eval, call: &Invocation) {
    match (call.name.as_str(), &call.receiver) {
        ("devise", Value::Module(model)) => {
            let (modules, options) = eval.macros.mapper.devise.models.entry(model.namespace).or_default();
            modules.extend(call.positional());
            options.merge(Options::of(call));
        }
        ("omniauth", Value::Foreign(_)) => {
            let provider = (call.option("name").unwrap_or(call.arg(0)), eval.doubts().to_vec());
            eval.macros.mapper.devise.providers.push(provider);
        }
        _ => {}
    }
}

pub fn handle(eval: &mut Eval, scope: &Scope, call: &Invocation) -> Option<Value> {
    match call.name.as_str() {
        "devise_scope" | "as" => run_block(eval, scope.clone(), call.block),
        "authenticate" | "authenticated" | "unauthenticated" => {
            let arguments: Vec<_> = call.args.iter().map(|argument| describe(eval, argument)).collect();
            run_block(
                eval,
                scope.guarded(format!("{} {}", call.name, arguments.join(", ")).trim_end().into()),
                call.block,
            );
        }
        "devise_for" => {
            for name in call.positional() {
                if name.name().and_then(|name| devise_for(eval, scope, name, call)).is_none() {
                    let message = "not every Devise module of this model is known, so routes may be missing";
                    gap(eval, scope, message.into(), call.place);
                }
            }
        }
        _ => return None,
    }
    Some(Value::Nil)
}

/// None when there may be more routes than were drawn.
fn devise_for(eval: &mut Eval, outer: &Scope, name: Name, call: &Invocation) -> Option<()> {
    let options = Options::of(call);
    let class = options
        .given("class_name")
        .map_or(Some(eval.macros.inflector.classify(&name).into()), |class| eval.text_of(class))?;
    let class = eval.constantize(NamespaceId::OBJECT, &class).namespace()?;
    let (modules, settings) =
        eval.program.superclasses(class).find_map(|class| eval.macros.mapper.devise.models.get(&class))?.clone();
    let setting = |eval: &Eval, options: &Options, key| options.given(key).or(eval.macros.settings.value(key)).cloned();

    let prefix = options
        .given("path_prefix")
        .map_or(outer.path.as_str().into(), |prefix| outer.path_text(eval, prefix, call.place));
    let own_path = options.given("path").map_or(name, |path| outer.path_text(eval, path, call.place));
    let mut scope = Scope { path: path::join(&prefix, &own_path), module: None, ..outer.clone() };
    scope.constrain(eval, options.clone());
    scope.path_names.merge(Options::from_hash(&call.option("path_names").unwrap_or_default()));
    options.get("format").into_iter().for_each(|format| scope.inherited.set("format", format.clone()));
    let module =
        options.text("module").map(|module| module.to_string()).or(outer.module.clone()).unwrap_or("devise".into());

    let [only, skip] = ["only", "skip"].map(|key| {
        let names = options.get(key)?.names()?;
        Some(names.iter().map(|name| eval.macros.inflector.singularize(name)).collect::<Vec<_>>())
    });
    let is_used = |route: &str| match (&only, &skip) {
        (Some(only), _) => only.iter().any(|name| name == route),
        (None, skip) => !skip.iter().flatten().any(|name| name == route || name == "all"),
    };
    // devise-two-factor's module takes the place of the one for passwords.
    let as_routed = |name: Name| if name == "two_factor_authenticatable" { ROUTED_MODULES[0].0.into() } else { name };
    let names: Vec<Name> = modules.iter().filter_map(Value::name).map(as_routed).collect();
    let mut is_complete = names.len() == modules.len()
        && names
            .iter()
            .all(|name| is_among(UNROUTED_MODULES, name) || ROUTED_MODULES.iter().any(|(known, _)| name == known));
    for (_, route) in
        ROUTED_MODULES.into_iter().filter(|&(module, route)| names.contains(&module.into()) && is_used(route))
    {
        let plural = format!("{route}s");
        let controller = call.option("controllers").and_then(|all| all.get(&plural));
        let mut scope = scope.clone();
        scope.inherited.set("controller", controller.unwrap_or(Value::string(&format!("{module}/{plural}"))));
        let mapping = Mapping { scope, outer, call };
        match route {
            "session" => mapping.session(eval, setting(eval, &options, "sign_out_via")),
            "omniauth_callback" => {
                let listed = settings.given("omniauth_providers").map(Value::flattened);
                let listed = listed.map(|names| names.into_iter().map(|name| (name, vec![])).collect());
                let providers = listed.unwrap_or_else(|| eval.macros.mapper.devise.providers.clone());
                is_complete &= providers.iter().all(|(provider, _)| provider.name().is_some());
                mapping.omniauth(eval, providers);
            }
            "unlock"
                if setting(eval, &settings, "unlock_strategy")
                    .and_then(|it| it.name())
                    .is_some_and(|it| is_among("time none", &it)) => {}
            "password" => mapping.resource(eval, route, "new create edit update"),
            "registration" => mapping.resource(eval, route, "new create edit update destroy"),
            _ => mapping.resource(eval, route, "new create show"),
        }
    }
    is_complete.then_some(())
}

/// One controller's routes for one model.
struct Mapping<'a> {
    scope: Scope,
    outer: &'a Scope,
    call: &'a Invocation,
}

impl Mapping<'_> {
    fn route(&self, eval: &mut Eval, scope: &Scope, via: Value, path: &str, action: &str) {
        let options = Options::default().with("via", via).with("action", Value::string(action));
        declare_route(eval, scope, &Value::string(path), options, self.call.place);
    }

    fn session(&self, eval: &mut Eval, sign_out_via: Option<Value>) {
        let [sign_in, sign_out] = ["sign_in", "sign_out"].map(|name| self.scope.action_path(name.into()));
        self.route(eval, &self.scope, Value::string("get"), &sign_in, "new");
        self.route(eval, &self.scope, Value::string("post"), &sign_in, "create");
        self.route(eval, &self.scope, sign_out_via.unwrap_or(Value::string("delete")), &sign_out, "destroy");
    }

    fn omniauth(&self, eval: &mut Eval, providers: Vec<(Value, Vec<Name>)>) {
        let prefix = eval.macros.settings.text("omniauth_path_prefix");
        let scope = Scope {
            path: prefix.map_or(format!("{}/auth", self.scope.path), |it| it.to_string()),
            ..self.scope.clone()
        };
        for (provider, doubts) in providers {
            let Some(provider) = provider.name() else { continue };
            let scope = Scope { guards: [&scope.guards[..], &doubts].concat(), ..scope.clone() };
            let takes_get = eval.macros.stubs.is_locked_before("devise".into(), (5, 0));
            let verbs = takes_get.then_some("get").into_iter().chain(["post"]).map(Value::string);
            self.route(eval, &scope, Value::array(verbs), &provider, "passthru");
            self.route(
                eval,
                &scope,
                Value::array(["get", "post"].map(Value::string)),
                &format!("{provider}/callback"),
                &provider,
            );
        }
    }

    fn resource(&self, eval: &mut Eval, name: &str, actions: &str) {
        let is_registration = name == "registration";
        let path = self.scope.path_names.text(name).unwrap_or(if is_registration { "" } else { name }.into());
        let options = Options::default()
            .with("path", Value::Str(path))
            .with("controller", self.scope.inherited.get("controller").cloned().unwrap_or_default())
            .with("only", Value::array(actions.split(' ').map(Value::string)));
        let mut inner = resources::enter(eval, &self.scope, name.into(), true, options.clone(), self.call);
        if is_registration {
            inner.path_names.set("new", Value::Str(self.scope.action_path("sign_up".into())));
            self.route(eval, &inner, Value::string("get"), &self.scope.action_path("cancel".into()), "cancel");
        } else {
            // Devise hands its `path_names:` for actions to the registration alone.
            inner.path_names = self.outer.path_names.clone();
        }
        resources::draw_actions(eval, &inner, options, self.call);
    }
}
