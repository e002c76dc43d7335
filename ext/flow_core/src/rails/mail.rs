//! What Action Mailer calls besides a mailer's action: observers, interceptors and the lambdas of `default`.

use super::callbacks::{Callback, Change, Hook, Passes, declare};
use super::{Eval, Role, filters, framework};
use crate::document::FilterKind;
use crate::program::{Invocation, NamespaceId, Place, Value};

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    match call.name.as_str() {
        "register_observer" | "register_observers" | "register_interceptor" | "register_interceptors" => {
            register(eval, &call.positional(), call.name.contains("observer"), call.place);
        }
        "default" if framework::role_of(&eval.program, class) == Role::Mailer => {
            let plain = call.to(call.receiver.clone(), "default", vec![]);
            for block in call.options().pairs().iter().filter_map(|(_, value)| value.closure()) {
                filters::add(eval, &plain, Callback::new(FilterKind::After, "default", Hook::Block(block)));
            }
        }
        _ => return None,
    }
    Some(Value::Nil)
}

/// `config.action_mailer.observers` and `interceptors`, which are read once the app's classes are there.
pub(super) fn register_configured(eval: &mut Eval) {
    for (setting, are_observers) in [("observers", true), ("interceptors", false)] {
        if let Some((listed, place)) = eval.macros.settings.mail_hooks.remove(&setting.into()) {
            register(eval, &listed.flattened(), are_observers, place);
        }
    }
}

fn register(eval: &mut Eval, listed: &[Value], are_observers: bool, place: Place) {
    let (kind, cause, method) = match are_observers {
        true => (FilterKind::After, "observer", "delivered_email"),
        false => (FilterKind::Before, "interceptor", "delivering_email"),
    };
    let call = Invocation::new(eval.constantize(NamespaceId::OBJECT, "ActionMailer::Base"), cause, vec![], place);
    for given in listed {
        let name = given.name().map(|name| eval.macros.inflector.camelize(&name));
        let object = name.map_or_else(|| given.clone(), |name| eval.constantize(NamespaceId::OBJECT, &name));
        // Observers run as they were registered, and the end of a chain runs from its last.
        let change = if are_observers { Change::Prepend } else { Change::Append };
        let callback =
            Callback { passes: Passes::Unknown, ..Callback::new(kind, cause, Hook::Object(object, method.into())) };
        declare(eval, &call, "deliver", change, callback);
    }
}
