//! The methods of strings, symbols and integers, and those that every object has.

use super::{Evaluator, Invocation, Macros};
use crate::Name;
use crate::program::{NamespaceId, Value};

impl<M: Macros> Evaluator<M> {
    /// As `to_s`.
    pub fn text_of(&self, value: &Value) -> Option<Name> {
        match value {
            Value::Nil => Some(Name::default()),
            Value::Bool(flag) => Some(flag.to_string().into()),
            Value::Int(number) => Some(number.to_string().into()),
            Value::Module(side) => Some(self.program[side.namespace].name),
            Value::Regex(text) => Some(*text),
            other => other.name(),
        }
    }

    /// As `test === value`.
    pub(super) fn case_equal(&mut self, test: &Value, value: &Value) -> Option<bool> {
        let Some(class) = test.namespace() else {
            return test.equals(value).filter(|_| !matches!(test, Value::Regex(_) | Value::Array(_)));
        };
        let own_class = match value {
            Value::Object(own) => return Some(self.ancestors(own.instances()).contains(&class.instances())),
            Value::Module(side) if self.ancestors(side.namespace.singleton()).contains(&class.instances()) => {
                return Some(true);
            }
            Value::Module(side) if self.program[side.namespace].is_class => "Class Module",
            Value::Module(_) => "Module",
            Value::Nil => "NilClass",
            Value::Bool(true) => "TrueClass",
            Value::Bool(false) => "FalseClass",
            Value::Int(_) => "Integer Numeric",
            Value::Str(_) => "String",
            Value::Sym(_) => "Symbol",
            Value::Regex(_) => "Regexp",
            Value::Array(_) => "Array Enumerable",
            Value::Hash(_) => "Hash Enumerable",
            Value::Closure(_) => "Proc",
            Value::Unknown | Value::Partial(_) | Value::Foreign(_) | Value::Host(_) => return None,
        };
        Some(class == NamespaceId::OBJECT || own_class.split(' ').any(|name| self.program[class].name == name))
    }

    pub(super) fn scalar_call(&mut self, call: &Invocation) -> Option<Value> {
        if let (Value::Int(left), Value::Int(right)) = (&call.receiver, call.arg(0)) {
            return match call.name.as_str() {
                "+" => left.checked_add(right).map(Value::Int),
                "-" => left.checked_sub(right).map(Value::Int),
                "*" => left.checked_mul(right).map(Value::Int),
                "<" | "<=" | ">" | ">=" => {
                    let strict = if call.name.starts_with('<') { *left < right } else { *left > right };
                    Some(Value::Bool(strict || (call.name.ends_with('=') && *left == right)))
                }
                _ => None,
            };
        }
        if let (Value::Int(count), "times") = (&call.receiver, call.name.as_str()) {
            self.spend(1, call.place).ok()?;
            return self.collection_call(&Invocation {
                receiver: Value::array((0..*count).map(Value::Int)),
                name: "each".into(),
                ..call.clone()
            });
        }
        let text = call.receiver.name()?.as_str();
        self.spend_if_any(call.receiver.weight(), call.place).ok()?;
        let argument = |index| call.arg(index).name().map(Name::as_str);
        let same_kind = |text: &str| {
            if matches!(call.receiver, Value::Sym(_)) { Value::Sym(text.into()) } else { Value::string(text) }
        };
        Some(match call.name.as_str() {
            "to_sym" | "intern" => Value::Sym(text.into()),
            "name" | "-@" | "+@" => Value::string(text),
            "+" => Value::string(&[text, argument(0)?].concat()),
            "upcase" => same_kind(&text.to_uppercase()),
            "downcase" => same_kind(&text.to_lowercase()),
            "capitalize" => {
                let (first, rest) = text.split_at(text.ceil_char_boundary(1));
                same_kind(&(first.to_uppercase() + &rest.to_lowercase()))
            }
            "strip" => Value::string(text.trim()),
            "chomp" | "delete_suffix" => Value::string(text.strip_suffix(argument(0).unwrap_or("\n")).unwrap_or(text)),
            "delete_prefix" => Value::string(text.strip_prefix(argument(0)?).unwrap_or(text)),
            "sub" => Value::string(&text.replacen(argument(0)?, argument(1)?, 1)),
            "gsub" | "tr" if call.name == "gsub" || argument(0)?.len() == 1 => {
                let (from, to) = (argument(0)?, argument(1).filter(|to| to.len() < 256)?);
                self.spend_if_any(text.matches(from).count() * to.len() / 64, call.place).ok()?;
                Value::string(&text.replace(from, to))
            }
            "split" if call.args.is_empty() => Value::array(text.split_whitespace().map(Value::string)),
            "split" => Value::array(text.split(argument(0)?).map(Value::string)),
            "start_with?" => Value::Bool(text.starts_with(argument(0)?)),
            "end_with?" => Value::Bool(text.ends_with(argument(0)?)),
            "include?" => Value::Bool(text.contains(argument(0)?)),
            "empty?" => Value::Bool(text.is_empty()),
            _ => return None,
        })
    }

    pub(super) fn object_call(&mut self, call: &Invocation) -> Option<Value> {
        let receiver = &call.receiver;
        let itself = std::slice::from_ref(receiver);
        let maybe = |truth: Option<bool>| truth.map_or(Value::Unknown, Value::Bool);
        Some(match call.name.as_str() {
            "to_sym" | "to_s" | "squish" if matches!(receiver, Value::Partial(_)) => receiver.clone(),
            "freeze" | "dup" | "clone" | "itself" | "to_proc" => receiver.clone(),
            "to_s" => Value::Str(self.text_of(receiver)?),
            "!" => maybe(receiver.truth().map(|truth| !truth)),
            "nil?" => maybe(receiver.equals(&Value::Nil)),
            "==" | "equal?" | "eql?" => maybe(receiver.equals(&call.arg(0))),
            "!=" => maybe(receiver.equals(&call.arg(0)).map(|same| !same)),
            "is_a?" | "kind_of?" | "instance_of?" => maybe(self.case_equal(&call.arg(0), receiver)),
            "send" | "__send__" | "public_send" => {
                self.invoke(&Invocation { name: call.arg(0).name()?, args: call.args[1..].to_vec(), ..call.clone() })
            }
            "tap" => {
                self.call_block(call.block?, None, itself);
                receiver.clone()
            }
            "then" | "yield_self" => self.call_block(call.block?, None, itself),
            "instance_eval" => self.call_block(call.block?, Some(receiver.clone()), itself),
            "instance_exec" => self.call_block(call.block?, Some(receiver.clone()), &call.args),
            "call" | "[]" => self.call_block(receiver.closure()?, None, &call.args),
            "instance_variable_get" => self.object_variable(self.open_object(receiver)?, call.arg(0).name()?),
            "lambda" | "proc" => Value::Closure(call.block?),
            "Array" if call.arg(0).is_known() => Value::array(call.arg(0).items()),
            "include" if matches!(receiver, Value::Object(NamespaceId::OBJECT)) => {
                self.invoke(&Invocation { receiver: NamespaceId::OBJECT.into(), ..call.clone() })
            }
            "require" | "require_relative" | "require_dependency" => self.require(call)?,
            _ => return None,
        })
    }

    fn require(&mut self, call: &Invocation) -> Option<Value> {
        let (feature, from) = (call.arg(0).name()?, self.program[call.place.file].path);
        let feature = format!("{}.rb", feature.trim_end_matches(".rb"));
        let mut folders = from.rmatch_indices('/').map(|(slash, _)| &from[..=slash]).chain([""]);
        let file = if call.name == "require_relative" {
            let relative = feature.trim_start_matches("./");
            let below = relative.trim_start_matches("../");
            self.program.file_at(&[folders.nth((relative.len() - below.len()) / 3)?, below].concat())
        } else {
            folders.find_map(|folder| self.program.file_at(&format!("{folder}lib/{feature}")))
        };
        file.into_iter().for_each(|file| self.load(file));
        Some(Value::Bool(true))
    }
}
