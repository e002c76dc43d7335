//! Model macros that only add methods: scopes, enums, attributes and attachments.

use super::callbacks::{Callback, Change, Condition, Hook, Passes, Test, declare};
use super::{Cause, Eval, Generated, Rails, generate, validations};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Body, Invocation, NamespaceId, Program, Storage, Value, Visibility};

/// Rails' own models, to which an app can add callbacks, with their tables.
pub const STORED_MODELS: [(&str, &str); 3] = [
    ("ActiveStorage::Blob", "active_storage_blobs"),
    ("ActiveStorage::Attachment", "active_storage_attachments"),
    ("ActionText::RichText", "action_text_rich_texts"),
];

#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    name: Name,
    /// A new file takes the place of the one that is there.
    pub is_single: bool,
    /// Its blob is purged when it is destroyed.
    pub purges: bool,
}

impl Rails {
    pub fn attachment(&self, program: &Program, class: NamespaceId, name: Name) -> Attachment {
        let declared = self.lineage(program, class).flat_map(|facts| &facts.attachments).rfind(|it| it.name == name);
        declared.copied().unwrap_or(Attachment { name, is_single: false, purges: true })
    }
}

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
            if call.name == "attribute" {
                attribute_code(eval, class, column, call);
            }
        }
        "normalizes" => {
            let hook = Hook::of(&call.option("with")?, "call");
            for name in call.names() {
                let changed = Condition { wanted: true, test: Test::Method(format!("{name}_changed?").into()) };
                declare_for_attribute(eval, call, "validation", "normalizes", hook.clone(), changed);
            }
        }
        "has_one_attached" | "has_many_attached" | "has_rich_text" => {
            let (name, rich_text) = (call.arg(0).name()?, call.name == "has_rich_text");
            let purges = call.option("dependent").is_none_or(|how| how.truth() != Some(false));
            let attachment = Attachment { name, is_single: call.name == "has_one_attached", purges };
            eval.macros.class_mut(class).attachments.push(attachment);
            generate(eval, class, &name, Generated::Stored { name, rich_text }, call.place);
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

/// The app's own type for an attribute, and the lambda of its default.
fn attribute_code(eval: &mut Eval, class: NamespaceId, name: Name, call: &Invocation) {
    let own_type = match call.arg(1) {
        Value::Object(own) => Some(own),
        other => other.name().and_then(|name| eval.macros.settings.attribute_types.get(&name).copied()),
    };
    if let Some(own) = own_type.filter(|&own| eval.program[own].is_own()) {
        generate(eval, class, &name, Generated::Typed(own), call.place);
        if eval.find_method(own.instances(), "serialize".into()).is_some() {
            let (hook, is_set) =
                (Hook::Object(Value::Object(own), "serialize".into()), format!("if {name} is written"));
            declare_for_attribute(eval, call, "save", "serialize", hook, Condition::from_text(is_set.into()));
        }
    }
    if let Some(default) = call
        .option("default")
        .and_then(|it| it.closure())
        .filter(|&it| eval.program[it].block.body.any(|node| node.as_call().is_some()))
    {
        let is_new = Condition { wanted: true, test: Test::Method("new_record?".into()) };
        declare_for_attribute(eval, call, "initialize", "default", Hook::Block(default), is_new);
    }
}

/// The hook is given the attribute's value, of which nothing is known.
fn declare_for_attribute(eval: &mut Eval, call: &Invocation, chain: &str, cause: &str, hook: Hook, only: Condition) {
    let callback =
        Callback { conditions: vec![only], passes: Passes::Unknown, ..Callback::new(FilterKind::Before, cause, hook) };
    declare(eval, &call.to(call.receiver.clone(), cause, vec![]), chain, Change::Append, callback);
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
