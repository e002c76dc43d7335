//! `validate`, `validates` and their kin, as callbacks of the `validate` chain.

use indexmap::IndexSet;

use super::callbacks::{Callback, Change, Hook, declare, hooks_in};
use super::{Eval, Rails};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Invocation, NamespaceId, Program, Value};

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
            for (name, options) in named {
                // A validator's own `if:` or `on:` replaces the one that all of them share.
                let merged = Value::hash(call.options().pairs().into_iter().chain(options.pairs()));
                let own = call.to(call.receiver.clone(), &call.name, vec![merged]);
                let callback = validation(named_validator(eval, class, call, name, &options));
                declare(eval, &own, "validate", Change::Append, callback);
            }
            vec![]
        }
        name if name.starts_with("validates_") => vec![validation(built_in(name, call.names(), &call.options()))],
        _ => return None,
    };
    callbacks.into_iter().for_each(|callback| declare(eval, call, "validate", Change::Append, callback));
    Some(Value::Nil)
}

/// A validation of one attribute that another macro adds, such as `enum` with `validate: true`.
pub(super) fn implied(eval: &mut Eval, call: &Invocation, attribute: Name, options: Value) {
    let own = call.to(call.receiver.clone(), &call.name, vec![options]);
    declare(eval, &own, "validate", Change::Append, validation(built_in("", vec![attribute], &Value::Nil)));
}

fn validation(hook: Hook) -> Callback {
    Callback::new(FilterKind::Before, "validate", hook)
}

fn named_validator(eval: &mut Eval, class: NamespaceId, call: &Invocation, name: Name, options: &Value) -> Hook {
    let path = format!("{}Validator", eval.macros.inflector.camelize(&name));
    let found = [class, NamespaceId::OBJECT].into_iter().find_map(|scope| eval.program.namespace_under(scope, &path));
    match found {
        Some(validator) => {
            let full_name = eval.program[validator].name;
            eval.constantize(NamespaceId::OBJECT, &full_name);
            validator_hook(eval, validator)
        }
        None => built_in(&name, call.names(), options),
    }
}

fn validator_hook(eval: &mut Eval, validator: NamespaceId) -> Hook {
    let whole_record = eval.find_method(validator.instances(), "validate".into()).is_some();
    Hook::Object(Value::Object(validator), if whole_record { "validate" } else { "validate_each" }.into())
}

fn built_in(kind: &str, attributes: Vec<Name>, options: &Value) -> Hook {
    let code = CODE_OPTIONS
        .iter()
        .filter_map(|key| options.get(key))
        .filter(|it| matches!(it, Value::Sym(_) | Value::Closure(_)));
    Hook::Validator {
        attributes,
        options: code.map(|value| Hook::of(&value, "call")).collect(),
        is_unique: kind.contains("uniqueness"),
    }
}

impl Rails {
    /// Whether `save!` can fail a validation that the model declares, or one of a record that is autosaved with it.
    pub fn has_validations(&self, program: &Program, class: NamespaceId, events: &[&str]) -> bool {
        let declares = |class, events: &[&str]| {
            let all = self.lineage(program, class).flat_map(|facts| &facts.declarations);
            let mut kept = all.rev().filter(|it| it.chain == "validate").take_while(|it| it.change != Change::Reset);
            kept.any(|it| events.iter().any(|event| it.callback.runs_on(event)))
        };
        let mut reached = IndexSet::from([class]);
        let mut next = 0;
        while let Some(&owner) = reached.get_index(next) {
            if declares(owner, if next == 0 { events } else { &["create", "update"] }) {
                return true;
            }
            let associations = self.associations_of(program, owner).map(|id| &self[id]);
            reached.extend(associations.filter(|it| it.validates_changes()).flat_map(|it| &it.targets));
            next += 1;
        }
        false
    }
}
