//! What an expression in a class body comes to, as far as it can be told without running anything.

use std::sync::Arc;

use super::contents::Contents;
use super::model::{ClosureId, NamespaceId, Side};
use crate::Name;

/// Longer strings and larger collections become unknown, so that no loop can fill the memory.
const LONGEST_STRING: usize = 1 << 16;
pub(super) const LARGEST_COLLECTION: usize = 10_000;

pub const WILDCARD: &str = "__name__";

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Unknown,
    Nil,
    Bool(bool),
    Int(i64),
    Str(Name),
    Sym(Name),
    Regex(Name),
    Array(Arc<Contents<Value>>),
    /// An unknown key stands for a `**splat` that could not be read.
    Hash(Arc<Contents<(Value, Value)>>),
    /// A class or a module. With `singleton`, its singleton class.
    Module(Side),
    /// An instance of the class.
    Object(NamespaceId),
    Closure(ClosureId),
    /// What a chain of calls that nothing answers gives, by its path: `Rails.application.config`.
    Foreign(Name),
    /// A string with `WILDCARD` in place of each part that is not known. It can still name a method.
    Partial(Name),
    /// An object that a macro handler made and knows by this number.
    Host(u32),
}

impl From<NamespaceId> for Value {
    fn from(namespace: NamespaceId) -> Self {
        Self::Module(namespace.instances())
    }
}

impl Value {
    pub fn string(text: &str) -> Self {
        if text.len() > LONGEST_STRING { Self::Unknown } else { Self::Str(text.into()) }
    }

    pub(super) fn joined(parts: &[&str], separator: &str) -> Self {
        let length = parts.iter().map(|part| part.len() + separator.len()).sum::<usize>();
        if length > LONGEST_STRING { Self::Unknown } else { Self::string(&parts.join(separator)) }
    }

    pub fn array(items: impl IntoIterator<Item = Value>) -> Self {
        let items: Vec<_> = items.into_iter().take(LARGEST_COLLECTION + 1).collect();
        if items.len() > LARGEST_COLLECTION { Self::Unknown } else { Self::Array(Contents::shared(items)) }
    }

    /// A later pair replaces an earlier one with the same key.
    pub fn hash(pairs: impl IntoIterator<Item = (Value, Value)>) -> Self {
        let hash = Self::Hash(Contents::shared(vec![]));
        pairs.into_iter().for_each(|(key, value)| hash.store(key, value));
        hash
    }

    /// None when it cannot be told.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Unknown | Self::Foreign(_) | Self::Partial(_) => None,
            Self::Nil | Self::Bool(false) => Some(false),
            _ => Some(true),
        }
    }

    pub fn is_known(&self) -> bool {
        self.truth().is_some()
    }

    pub fn is_true(&self) -> bool {
        self.truth() == Some(true)
    }

    /// The text of a string or a symbol.
    pub fn name(&self) -> Option<Name> {
        match self {
            Self::Str(name) | Self::Sym(name) => Some(*name),
            _ => None,
        }
    }

    /// Its text, with `WILDCARD` for whatever is not known.
    pub(super) fn pattern(&self) -> Name {
        match self {
            Self::Str(text) | Self::Sym(text) | Self::Partial(text) => *text,
            _ => WILDCARD.into(),
        }
    }

    pub fn namespace(&self) -> Option<NamespaceId> {
        match self {
            Self::Module(side) if !side.singleton => Some(side.namespace),
            _ => None,
        }
    }

    pub fn closure(&self) -> Option<ClosureId> {
        match self {
            Self::Closure(closure) => Some(*closure),
            _ => None,
        }
    }

    pub fn is_hash(&self) -> bool {
        matches!(self, Self::Hash(_))
    }

    /// Zero for what is not a collection.
    pub fn item_count(&self) -> usize {
        match self {
            Self::Array(items) => items.read().len(),
            Self::Hash(pairs) => pairs.read().len(),
            _ => 0,
        }
    }

    /// The evaluator's steps for reading all of it. Nothing for a value of ordinary size.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Str(text) | Self::Sym(text) | Self::Partial(text) | Self::Regex(text) => text.len() / 64,
            other => other.item_count() / 16,
        }
    }

    /// As `Array.wrap` gives them.
    pub fn items(&self) -> Vec<Value> {
        match self {
            Self::Array(items) => items.read().clone(),
            Self::Nil => vec![],
            other => vec![other.clone()],
        }
    }

    /// The items with nested arrays opened, to a depth that an array inside itself cannot exceed.
    pub fn flattened(&self) -> Vec<Value> {
        let open = |items: Vec<Value>, _| items.iter().flat_map(Value::items).take(LARGEST_COLLECTION).collect();
        (0..3).fold(self.items(), open)
    }

    /// The strings and symbols among the items. None if any item is something else.
    pub fn names(&self) -> Option<Vec<Name>> {
        self.flattened().iter().map(Value::name).collect()
    }

    pub fn pairs(&self) -> Vec<(Value, Value)> {
        match self {
            Self::Hash(pairs) => pairs.read().clone(),
            _ => vec![],
        }
    }

    /// A hash's value for a string or a symbol.
    pub fn get(&self, key: &str) -> Option<Value> {
        let Self::Hash(pairs) = self else { return None };
        pairs.read().iter().find(|(known, _)| known.name().is_some_and(|name| name == key)).map(|pair| pair.1.clone())
    }

    /// A hash that may hold more than could be read.
    pub fn has_unknown_keys(&self) -> bool {
        matches!(self, Self::Hash(pairs) if pairs.read().iter().any(|(key, _)| !key.is_known()))
    }

    pub fn store(&self, key: Value, value: Value) {
        let Self::Hash(pairs) = self else { return };
        let position = pairs.read().iter().position(|(known, _)| known.equals(&key) == Some(true));
        let mut pairs = pairs.write();
        match position {
            Some(position) => pairs[position].1 = value,
            None if pairs.len() < LARGEST_COLLECTION => pairs.push((key, value)),
            None => pairs[LARGEST_COLLECTION - 1] = Default::default(),
        }
    }

    pub(super) fn replace_items(&self, mut new_items: Vec<Value>) {
        if let Self::Array(items) = self {
            if new_items.len() > LARGEST_COLLECTION {
                new_items.splice(LARGEST_COLLECTION - 1.., [Self::Unknown]);
            }
            *items.write() = new_items;
        }
    }

    /// None when it cannot be told.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            _ if !self.is_known() || !other.is_known() => None,
            (Self::Nil, Self::Nil) => Some(true),
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Int(a), Self::Int(b)) => Some(a == b),
            (Self::Str(a), Self::Str(b)) | (Self::Sym(a), Self::Sym(b)) => Some(a == b),
            (Self::Module(a), Self::Module(b)) => Some(a == b),
            (Self::Closure(a), Self::Closure(b)) => Some(a == b),
            (Self::Array(a), Self::Array(b)) if Arc::ptr_eq(a, b) => Some(true),
            (Self::Hash(a), Self::Hash(b)) if Arc::ptr_eq(a, b) => Some(true),
            _ if std::mem::discriminant(self) == std::mem::discriminant(other) => None,
            _ => Some(false),
        }
    }
}
