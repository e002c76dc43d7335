//! The keyword options of a routing call.

use super::Eval;
use crate::Name;
use crate::program::{Invocation, Value};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pairs: Vec<(Name, Value)>,
    /// A `**splat` could not be read, so any option may be missing.
    pub incomplete: bool,
}

impl Options {
    pub fn of(call: &Invocation) -> Self {
        Self::from_hash(&call.options())
    }

    /// Only symbols are options: a string key is a path.
    pub fn from_hash(hash: &Value) -> Self {
        let pairs = hash.pairs().into_iter().filter_map(|(key, value)| match key {
            Value::Sym(name) => Some((name, value)),
            _ => None,
        });
        Self { pairs: pairs.collect(), incomplete: hash.has_unknown_keys() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Name, Value)> {
        self.pairs.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// The value, even when it is nil.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.pairs.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// The value, unless it is nil or false.
    pub fn given(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| value.truth() != Some(false))
    }

    pub fn text(&self, key: &str) -> Option<Name> {
        self.get(key)?.name()
    }

    pub fn take(&mut self, key: &str) -> Option<Value> {
        let position = self.pairs.iter().position(|(known, _)| *known == key)?;
        Some(self.pairs.remove(position).1)
    }

    /// Takes out the options for which `test` holds.
    pub fn split_off(&mut self, test: impl Fn(&str, &Value) -> bool) -> Self {
        Self { pairs: self.pairs.extract_if(.., |(key, value)| test(key, value)).collect(), incomplete: false }
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.take(key);
        self.pairs.push((key.into(), value));
    }

    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.set(key, value);
        self
    }

    pub fn merge(&mut self, later: Self) {
        later.pairs.into_iter().for_each(|(key, value)| self.set(&key, value));
    }
}

/// A constraint or a Rack app, about as it was written.
pub fn describe(eval: &Eval, value: &Value) -> String {
    match value {
        Value::Str(text) => format!("{text:?}"),
        Value::Sym(name) => format!(":{name}"),
        Value::Regex(source) => format!("/{source}/"),
        Value::Foreign(path) => path.to_string(),
        Value::Object(class) => format!("{}.new", eval.program[*class].name),
        Value::Closure(closure) => {
            let closure = &eval.program[*closure];
            format!("-> {{ {} }}", eval.program[closure.frame.file].excerpt(closure.block.body.span))
        }
        Value::Array(_) => {
            let items = value.flattened().into_iter().filter(|item| !matches!(item, Value::Array(_)));
            format!("[{}]", items.map(|item| describe(eval, &item)).collect::<Vec<_>>().join(", "))
        }
        Value::Nil => "nil".into(),
        other => eval.text_of(other).map_or("(computed)", Name::as_str).into(),
    }
}
