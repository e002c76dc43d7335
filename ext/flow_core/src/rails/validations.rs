//! `validate`, `validates` and their kin, as callbacks of the `validate` chain.

use super::Eval;
use super::callbacks::{Callback, Change, Condition, Hook, declare, hooks_in};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Invocation, NamespaceId, Value};

/// Options of `validates` that name no validator.
const SHARED_OPTIONS: &[&str] = &["if", "unless", "on", "allow_blank", "allow_nil", "strict", "except_on"];

/// Options of Rails' validators that take a method's name or a lambda.
const CODE_OPTIONS: &[&str] = &[
    "in",
    "within",
    "with",
    "without",
    "maximum",
    "minimum",
    "is",
    "equal_to",
    "other_than",
    "greater_than",
    "greater_than_or_equal_to",
    "less_than",
    "less_than_or_equal_to",
];

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let callbacks: Vec<Callback> = match call.name.as_str() {
        "validate" => hooks_in(call, "validate").into_iter().map(validation).collect(),
        "validates_each" => vec![validation(Hook::Block(call.block?))],
        "validates_with" => {
            let classes = call.positional().iter().filter_map(Value::namespace).collect::<Vec<_>>();
            classes.into_iter().map(|validator| validation(validator_hook(eval, validator))).collect()
        }
        "validates" | "validates!" => {
            let validators = call.options().pairs().into_iter().filter(|(_, options)| options.truth() != Some(false));
            let named = validators.filter_map(|(key, options)| Some((key.name()?, options)));
            let named = named.filter(|(name, _)| !SHARED_OPTIONS.contains(&name.as_str()));
            named.map(|(name, options)| named_validator(eval, class, call, name, &options)).collect()
        }
        name if name.starts_with("validates_") => vec![validation(built_in(call.names(), &call.options()))],
        _ => return None,
    };
    callbacks.into_iter().for_each(|callback| declare(eval, call, "validate", Change::Append, callback));
    Some(Value::Nil)
}

pub(super) fn validation(hook: Hook) -> Callback {
    Callback::new(FilterKind::Before, "validate", hook)
}

fn named_validator(eval: &mut Eval, class: NamespaceId, call: &Invocation, name: Name, options: &Value) -> Callback {
    let path = format!("{}Validator", eval.macros.inflector.camelize(&name));
    let found = [class, NamespaceId::OBJECT].into_iter().find_map(|scope| eval.program.namespace_under(scope, &path));
    let hook = match found {
        Some(validator) => {
            let full_name = eval.program[validator].name;
            eval.constantize(NamespaceId::OBJECT, &full_name);
            validator_hook(eval, validator)
        }
        None => built_in(call.names(), options),
    };
    Callback {
        conditions: Condition::all_in(options),
        on: options.get("on").and_then(|on| on.names()),
        ..validation(hook)
    }
}

fn validator_hook(eval: &mut Eval, validator: NamespaceId) -> Hook {
    let whole_record = eval.find_method(validator.instances(), "validate".into()).is_some();
    Hook::Object(Value::Object(validator), if whole_record { "validate" } else { "validate_each" }.into())
}

fn built_in(attributes: Vec<Name>, options: &Value) -> Hook {
    let code = CODE_OPTIONS
        .iter()
        .filter_map(|key| options.get(key))
        .filter(|it| matches!(it, Value::Sym(_) | Value::Closure(_)));
    Hook::Validator { attributes, options: code.map(|value| Hook::of(&value, "call")).collect() }
}

impl super::Rails {
    /// Whether the model declares a validation of its own, which `save!` can fail.
    pub fn has_validations(&self, program: &crate::program::Program, class: NamespaceId, events: &[&str]) -> bool {
        let applies = |on: &Vec<Name>| on.iter().any(|event| events.contains(&event.as_str()));
        self.lineage(program, class).any(|facts| {
            facts.declarations.iter().any(|it| it.chain == "validate" && it.callback.on.as_ref().is_none_or(applies))
        })
    }
}
