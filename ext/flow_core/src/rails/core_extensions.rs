//! What Active Support adds to Ruby's own classes: inflections, `delegate`, class attributes and `with_options`.

use super::{Eval, Generated, Role, framework};
use crate::Name;
use crate::program::{Body, Invocation, NamespaceId, Side, Storage, Value, Visibility};

/// What the block of `with_options` is given, followed by a number.
const OPTION_MERGER: &str = "with_options#";

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    with_options(eval, call).or_else(|| on_values(eval, call)).or_else(|| match call.receiver {
        Value::Module(side) => on_modules(eval, side, call),
        _ => None,
    })
}

fn with_options(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    if let Value::Foreign(path) = call.receiver {
        let (receiver, defaults) =
            eval.macros.option_mergers.get(path.strip_prefix(OPTION_MERGER)?.parse::<usize>().ok()?)?.clone();
        let mut args = call.args.clone();
        let own = args.pop_if(|last| last.is_hash()).map(|options| options.pairs());
        args.push(Value::hash(defaults.pairs().into_iter().chain(own.into_iter().flatten())));
        return Some(eval.invoke(&Invocation { receiver, args, ..call.clone() }));
    }
    let block = call.block.filter(|_| call.name == "with_options")?;
    let merger = Value::Foreign(format!("{OPTION_MERGER}{}", eval.macros.option_mergers.len()).into());
    eval.macros.option_mergers.push((call.receiver.clone(), call.options()));
    let self_value = eval.program[block].block.params.is_empty().then(|| merger.clone());
    Some(eval.call_block(block, self_value, &[merger]))
}

fn on_values(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let blank = || match &call.receiver {
        Value::Str(text) => Some(text.trim().is_empty()),
        Value::Array(_) => Some(call.receiver.items().is_empty()),
        Value::Hash(_) => Some(call.receiver.pairs().is_empty()),
        other => other.truth().map(|truth| !truth),
    };
    Some(match call.name.as_str() {
        "blank?" => Value::Bool(blank()?),
        "present?" => Value::Bool(!blank()?),
        "presence" if blank()? => Value::Nil,
        "presence" => call.receiver.clone(),
        "wrap" if eval.program[call.receiver.namespace()?].name == "Array" => Value::array(call.arg(0).items()),
        "constantize" | "safe_constantize" => eval.constantize(NamespaceId::OBJECT, &call.receiver.name()?),
        name => Value::string(&eval.macros.inflect(name, &call.receiver.name()?)?),
    })
}

fn on_modules(eval: &mut Eval, side: Side, call: &Invocation) -> Option<Value> {
    let class = side.namespace;
    match call.name.as_str() {
        "delegate" => delegate(eval, side, call)?,
        "delegate_missing_to" => eval.macros.class_mut(class).delegates_missing_to = call.arg(0).name(),
        "alias_attribute" => {
            let (new, old) = (call.arg(0).name()?, call.arg(1).name()?);
            eval.macros.class_mut(class).columns.declared.push((new, old));
            // Since 7.2 a model's alias goes to the attribute, past any method of that name.
            let is_direct =
                eval.macros.settings.has_release((7, 2)) && framework::role_of(&eval.program, class) == Role::Model;
            for suffix in ["", "=", "?"] {
                let alias = format!("{new}{suffix}");
                if is_direct {
                    super::generate(eval, class, &alias, Generated::Attribute, call.place);
                } else {
                    let body = Body::Delegate {
                        to: "self".into(),
                        method: format!("{old}{suffix}").into(),
                        allows_nil: false,
                    };
                    eval.generate(class, alias.into(), body, call.place);
                }
            }
        }
        "attribute" if framework::role_of(&eval.program, class) == Role::Current => {
            for name in call.names() {
                eval.generate(class, name, Body::Reader(Storage::Shared(class, name)), call.place);
                eval.generate(class, format!("{name}=").into(), Body::Writer(Storage::Shared(class, name)), call.place);
            }
        }
        "class_attribute" | "config_accessor" => class_attributes(eval, class, call, ""),
        name if ["cattr_", "mattr_", "thread_cattr_", "thread_mattr_"]
            .iter()
            .any(|prefix| name.starts_with(prefix)) =>
        {
            class_attributes(eval, class, call, "@@");
        }
        _ => return None,
    }
    Some(Value::Nil)
}

fn delegate(eval: &mut Eval, side: Side, call: &Invocation) -> Option<()> {
    let to = eval.text_of(&call.option("to")?)?;
    let prefix = match call.option("prefix") {
        Some(Value::Bool(true)) => format!("{to}_"),
        prefix => prefix.and_then(|it| it.name()).map(|it| format!("{it}_")).unwrap_or_default(),
    };
    for method in call.names() {
        eval.define(
            side,
            format!("{prefix}{method}").into(),
            Body::Delegate { to, method, allows_nil: call.option("allow_nil").is_some_and(|it| it.is_true()) },
            call.place,
            Visibility::Public,
        );
    }
    Some(())
}

fn class_attributes(eval: &mut Eval, class: NamespaceId, call: &Invocation, sigil: &str) {
    for name in call.names() {
        let variable = Name::from(format!("{sigil}{name}"));
        let default = call.option("default").or_else(|| Some(eval.call_block(call.block?, None, &[])));
        eval.program[class].variables.extend(default.map(|value| (variable, value)));
        let storage = Storage::Shared(class, variable);
        for (name, body) in [(name, Body::Reader(storage)), (format!("{name}=").into(), Body::Writer(storage))] {
            eval.define(class.singleton(), name, body.clone(), call.place, Visibility::Public);
            eval.generate(class, name, body, call.place);
        }
        super::generate(eval, class, &format!("{name}?"), Generated::Attribute, call.place);
    }
}

impl super::Rails {
    /// What the String method of this name gives, if it is one of the inflector's.
    pub fn inflect(&self, method: &str, text: &str) -> Option<String> {
        let inflector = &self.inflector;
        Some(match method {
            "pluralize" => inflector.pluralize(text),
            "singularize" => inflector.singularize(text),
            "camelize" | "camelcase" => inflector.camelize(text),
            "underscore" => inflector.underscore(text),
            "classify" => inflector.classify(text),
            "demodulize" => inflector.demodulize(text),
            "tableize" => inflector.pluralize(&inflector.underscore(text)),
            _ => return None,
        })
    }
}
