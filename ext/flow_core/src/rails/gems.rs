//! Notification subscribers, and the class-level macros of the few gems that have no stub.

use super::Eval;
use super::callbacks::Hook;
use crate::Name;
use crate::program::{Body, Invocation, NamespaceId, Place, Storage, Value};

/// Code that runs when an ActiveSupport::Notifications event is published.
#[derive(Debug)]
pub struct Subscriber {
    /// A string, a regular expression, or nil for every event.
    pub pattern: Value,
    pub hook: Hook,
    pub place: Place,
}

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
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
        "broadcasts_to" | "broadcasts" | "broadcasts_refreshes" | "broadcasts_refreshes_to" => broadcasts(eval, call),
        "new" if eval.program[class].name.starts_with("ConnectionPool") => {
            return Some(eval.call_block(call.block?, None, &[]));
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
}
