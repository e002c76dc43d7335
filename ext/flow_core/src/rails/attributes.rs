//! Model macros that only add methods: scopes, enums, attributes and attachments.

use super::callbacks::{Callback, Change, Hook, declare};
use super::{Cause, Eval, Generated, generate, validations};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Body, Invocation, NamespaceId, Storage, Value, Visibility};

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    match call.name.as_str() {
        "scope" => {
            scope(eval, class, call, &call.arg(0).name()?, call.arg(1).closure().map_or(Body::Macro, Body::Block))
        }
        "serialize" => {
            eval.macros.class_mut(class).columns.serialized.extend(call.arg(0).name());
            let coder = call.option("coder").unwrap_or(call.arg(1));
            if coder.namespace().and_then(|coder| eval.find_method(coder.singleton(), "dump".into())).is_none() {
                return Some(Value::Nil);
            }
            declare(
                eval,
                call,
                "save",
                Change::Append,
                Callback::new(FilterKind::Before, "serialize", Hook::Object(coder, "dump".into())),
            );
        }
        "default_scope" => {
            let body = call.block.or(call.arg(0).closure())?;
            eval.macros.class_mut(class).default_scopes.push(body);
        }
        "enum" => enums(eval, class, call),
        "attribute" | "store_accessor" | "store" => {
            let names = match call.name.as_str() {
                "attribute" => call.arg(0).names(),
                "store" => call.option("accessors").and_then(|accessors| accessors.names()),
                _ => call.names().get(1..).map(<[_]>::to_vec),
            };
            let (column, columns) = (call.arg(0).name()?, &mut eval.macros.class_mut(class).columns);
            columns.declared.extend(names.iter().flatten().map(|&name| (name, column)));
            columns.defaults.extend(call.option("default").map(|_| column));
            // Only the simplest types of `attribute` are sure to hold nothing that can be changed in place.
            let is_simple =
                call.arg(1).name().is_some_and(|kind| !kind.contains("json")) && call.option("array").is_none();
            if call.name != "attribute" || !is_simple {
                columns.serialized.push(column);
            }
            for name in names.unwrap_or_default() {
                let storage = Storage::Instance(format!("@{name}").into());
                eval.generate(class, name, Body::Reader(storage), call.place);
                eval.generate(class, format!("{name}=").into(), Body::Writer(storage), call.place);
            }
        }
        "has_one_attached" | "has_many_attached" | "has_rich_text" => {
            let (name, rich_text) = (call.arg(0).name()?, call.name == "has_rich_text");
            generate(eval, class, &name, Generated::Stored { rich_text }, call.place);
            generate(eval, class, &format!("{name}="), Generated::StoredWriter(class, name), call.place);
            let plain = call.to(call.receiver.clone(), &call.name, vec![]);
            let callback = |kind, cause, destroys| {
                Callback::new(kind, cause, Hook::Stored { owner: class, name, rich_text, destroys })
            };
            declare(eval, &plain, "save", Change::Prepend, callback(FilterKind::After, Cause::Autosave, false));
            declare(eval, &plain, "destroy", Change::Append, callback(FilterKind::Before, Cause::Dependent, true));
        }
        "has_secure_token" => {
            let name = call.arg(0).name().unwrap_or("token".into());
            eval.macros.class_mut(class).columns.defaults.push(name);
            generate(
                eval,
                class,
                &format!("regenerate_{name}"),
                Generated::EnumSetter(name, Name::default()),
                call.place,
            );
        }
        "has_secure_password" => {
            let name = call.arg(0).name().unwrap_or("password".into());
            let short = (name == "password").then(|| "authenticate".into());
            for method in short.into_iter().chain([format!("authenticate_{name}")]) {
                generate(eval, class, &method, Generated::Instance(class), call.place);
            }
            if call.option("validations").is_none_or(|it| it.is_true()) {
                validations::implied(eval, call, name, Value::Nil);
            }
        }
        _ => return None,
    }
    Some(Value::Nil)
}

pub(super) fn scope(eval: &mut Eval, class: NamespaceId, call: &Invocation, name: &str, body: Body) {
    let method = eval.define(class.singleton(), name.into(), body, call.place, Visibility::Public);
    eval.macros.generated.insert(method, Generated::Scope);
}

/// `enum :status, values, prefix: true`, and the older `enum status: values, _prefix: true`.
fn enums(eval: &mut Eval, class: NamespaceId, call: &Invocation) {
    let definitions = match call.arg(0).name() {
        Some(name) => vec![(Value::Sym(name), call.arg(1))],
        None => call.options().pairs(),
    };
    // In `enum :status, open: 0, default: :open` the options stand among the labels, and are not numbers.
    let is_option = |(key, value): &(Value, Value)| {
        let is_known = key.name().is_some_and(|key| {
            ["prefix", "suffix", "default", "scopes", "validate", "instance_methods"].contains(&key.as_str())
        });
        is_known && call.args.len() == 2 && !matches!(value, Value::Int(_))
    };
    for (name, values) in definitions {
        let Some(name) = name.name().filter(|name| !name.starts_with('_')) else { continue };
        let option = |key: &str| call.option(key).or_else(|| call.option(&format!("_{key}")));
        let affix = |key: &str| match option(key)? {
            Value::Bool(true) => Some(name),
            other => other.name(),
        };
        let wants = |key: &str| option(key).is_none_or(|it| it.truth() != Some(false));
        let prefix = affix("prefix").map(|it| format!("{it}_")).unwrap_or_default();
        let suffix = affix("suffix").map(|it| format!("_{it}")).unwrap_or_default();
        let labels = if values.is_hash() {
            values.pairs().into_iter().filter(|pair| !is_option(pair)).map(|pair| pair.0).collect()
        } else {
            values.items()
        };
        eval.program[class].has_unknown_methods |= !values.is_known();
        eval.macros.class_mut(class).columns.defaults.extend(option("default").map(|_| name));
        for label in labels.iter().filter_map(Value::name) {
            let words = label.split(|letter: char| letter.is_ascii() && !letter.is_alphanumeric() && letter != '_');
            let method = format!("{prefix}{}{suffix}", words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("_"));
            if wants("instance_methods") {
                generate(eval, class, &format!("{method}?"), Generated::Attribute, call.place);
                generate(eval, class, &format!("{method}!"), Generated::EnumSetter(name, label), call.place);
            }
            if wants("scopes") {
                scope(eval, class, call, &method, Body::Macro);
                scope(eval, class, call, &format!("not_{method}"), Body::Macro);
            }
        }
        if let Some(options) = option("validate").filter(|it| it.is_true() && !matches!(it, Value::Int(_))) {
            validations::implied(eval, call, name, options);
        }
    }
}
