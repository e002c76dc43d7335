//! The class-level macros of gems that decide control flow, and notification subscribers.

use super::callbacks::{Callback, Change, Hook, declare, hooks_in, kind_named};
use super::{Eval, Generated, Role, filters, framework, generate};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Body, Invocation, NamespaceId, Place, Program, Storage, Value, Visibility};

/// Code that runs when an ActiveSupport::Notifications event is published.
#[derive(Debug)]
pub struct Subscriber {
    /// A string, a regular expression, or nil for every event.
    pub pattern: Value,
    pub hook: Hook,
    pub place: Place,
}

const INTERACTION_INPUTS: &[&str] = &[
    "array",
    "boolean",
    "date",
    "date_time",
    "decimal",
    "file",
    "float",
    "hash",
    "integer",
    "interface",
    "object",
    "record",
    "string",
    "symbol",
    "time",
];

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let role = |eval: &Eval| framework::role_of(&eval.program, class);
    match call.name.as_str() {
        "delegate_all" => eval.macros.class_mut(class).delegates_missing_to = Some("object".into()),
        "pattr_initialize" | "vattr_initialize" | "rattr_initialize" => add_members(eval, class, call, call.names()),
        "param" | "option"
            if eval
                .ancestors(class.singleton())
                .iter()
                .any(|side| eval.program[side.namespace].name == "Dry::Initializer") =>
        {
            add_members(eval, class, call, vec![call.arg(0).name()?]);
        }
        "handle_asynchronously" => {
            let name = call.arg(0).name()?;
            let immediate = Value::Sym(format!("{name}_without_delay").into());
            eval.invoke(&call.to(call.receiver.clone(), "alias_method", vec![immediate.clone(), call.arg(0)]));
            eval.define(
                class.instances(),
                name,
                Body::Delegate { to: "delay".into(), method: immediate.name()?, allows_nil: false },
                call.place,
                Visibility::Public,
            );
        }
        "broadcasts_to" | "broadcasts" | "broadcasts_refreshes" | "broadcasts_refreshes_to" => broadcasts(eval, call),
        "new" if eval.program[class].name.starts_with("ConnectionPool") => {
            return Some(eval.call_block(call.block?, None, &[]));
        }
        "devise" => eval.macros.class_mut(class).is_devise_model = true,
        "load_resource" | "authorize_resource" | "load_and_authorize_resource" => resource_filter(eval, class, call),
        "skip_load_resource" | "skip_authorize_resource" | "skip_load_and_authorize_resource" => {
            let hook = Hook::Resource {
                name: call.arg(0).name().unwrap_or_default(),
                class: None,
                loads: call.name.contains("load"),
                authorizes: call.name.contains("authorize"),
            };
            declare(eval, call, "skipped_resource", Change::Append, Callback::new(FilterKind::Before, call.name, hook));
        }
        "before" | "around" | "after" if role(eval) == Role::Interactor => {
            for hook in hooks_in(call, "call") {
                declare(eval, call, "call", Change::Append, Callback::new(kind_named(&call.name)?, call.name, hook));
            }
        }
        "organize" => {
            for organized in call.positional().iter().filter_map(Value::namespace) {
                declare(
                    eval,
                    call,
                    "organize",
                    Change::Append,
                    Callback::new(FilterKind::Before, "organize", Hook::Organized(organized)),
                );
            }
        }
        name if INTERACTION_INPUTS.contains(&name) && role(eval) == Role::Interaction => {
            for input in call.names() {
                let by_name = || Value::string(&eval.macros.inflector.camelize(&input));
                let wanted = matches!(name, "object" | "record").then(|| call.option("class").unwrap_or_else(by_name));
                let class_of = |it: Value| it.namespace().or_else(|| eval.program.namespace_named(&it.name()?));
                let meaning = wanted.and_then(class_of).map_or(Generated::Attribute, Generated::Instance);
                generate(eval, class, &input, meaning, call.place);
            }
        }
        "subscribe" | "monotonic_subscribe" if eval.program[class].name == "ActiveSupport::Notifications" => {
            let hook = Hook::of(&call.block.map_or(call.arg(1), Value::Closure), "call");
            eval.macros.subscribers.push(Subscriber { pattern: call.arg(0), hook, place: call.place });
        }
        "attach_to" => eval.macros.attached_subscribers.push((class, call.arg(0).name()?, call.place)),
        _ => return None,
    }
    Some(Value::Nil)
}

/// Readers for what the constructor is given, as attr_extras and dry-initializer make them.
fn add_members(eval: &mut Eval, class: NamespaceId, call: &Invocation, names: Vec<Name>) {
    for name in names.iter().map(|name| Name::new(name.trim_end_matches('!'))) {
        eval.program[class].members.push(name);
        eval.generate(class, name, Body::Reader(Storage::Instance(format!("@{name}").into())), call.place);
    }
}

/// Turbo's macros, as the commit callbacks that they stand for.
fn broadcasts(eval: &mut Eval, call: &Invocation) {
    let methods = match call.name.contains("refreshes") {
        true => ["broadcast_refresh_later_to", "broadcast_refresh_later_to", "broadcast_refresh_to"],
        false => ["broadcast_action_later_to", "broadcast_replace_later_to", "broadcast_remove_to"],
    };
    for (event, method) in ["create", "update", "destroy"].into_iter().zip(methods) {
        eval.invoke(&call.to(call.receiver.clone(), &format!("after_{event}_commit"), vec![Value::Sym(method.into())]));
    }
}

fn resource_filter(eval: &mut Eval, controller: NamespaceId, call: &Invocation) {
    let class = call.option("class").and_then(|class| eval.text_of(&class));
    let (loads, authorizes) = (call.name.starts_with("load"), call.name.contains("authorize"));
    // Without a name, the resource is that of whichever controller inherits the filter.
    let hook = Hook::Resource { name: call.arg(0).name().unwrap_or_default(), class, loads, authorizes };
    filters::add(
        eval,
        &Invocation { receiver: controller.into(), ..call.clone() },
        Callback::new(FilterKind::Before, call.name, hook),
    );
}

impl super::Rails {
    pub fn subscribers_to(&self, event: Name) -> Vec<(Hook, Place)> {
        let listens = |subscriber: &&Subscriber| match &subscriber.pattern {
            Value::Regex(pattern) => regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&event)),
            Value::Nil => true,
            other => other.name() == Some(event),
        };
        let attached = self.attached_subscribers.iter().filter_map(|&(class, namespace, place)| {
            let method = event.strip_suffix(namespace.as_str())?.strip_suffix('.')?;
            Some((Hook::Object(Value::Object(class), method.into()), place))
        });
        self.subscribers.iter().filter(listens).map(|it| (it.hook.clone(), it.place)).chain(attached).collect()
    }

    /// Whether CanCanCan skips loading, and whether it skips authorizing, the named resource for this action.
    pub fn skipped_resource(
        &self,
        program: &Program,
        controller: NamespaceId,
        resource: Name,
        action: Name,
    ) -> [bool; 2] {
        let skips = self.chain(program, controller, "skipped_resource").callbacks;
        skips.iter().filter_map(|skip| skip.for_action(action)).fold([false; 2], |[load, check], skip| {
            match skip.hook {
                Hook::Resource { name, loads, authorizes, .. } if name == resource => {
                    [load || loads, check || authorizes]
                }
                _ => [load, check],
            }
        })
    }

    /// The model behind Devise's `current_user` and `authenticate_user!`, given `user`.
    pub fn devise_model(&self, scope: &str) -> Option<NamespaceId> {
        self.devise_scopes.iter().find(|(name, _)| *name == scope).map(|(_, class)| *class)
    }
}
