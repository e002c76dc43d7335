//! The items of an array or the pairs of a hash, which the values that name it share.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::RwLock;

use super::value::Value;

/// Freed without recursion, since a loop of `list = [list]` nests deeper than a stack can follow.
#[derive(Debug)]
pub struct Contents<T: Item>(RwLock<Vec<T>>);

pub trait Item {
    fn into_values(self) -> impl Iterator<Item = Value>;
}

impl Item for Value {
    fn into_values(self) -> impl Iterator<Item = Value> {
        std::iter::once(self)
    }
}

impl Item for (Value, Value) {
    fn into_values(self) -> impl Iterator<Item = Value> {
        [self.0, self.1].into_iter()
    }
}

impl<T: Item> Contents<T> {
    pub(super) fn shared(items: Vec<T>) -> Arc<Self> {
        Arc::new(Self(RwLock::new(items)))
    }

    fn empty_into(&mut self, collections: &mut Vec<Value>) {
        let values = self.0.get_mut().drain(..).flat_map(T::into_values);
        collections.extend(values.filter(|value| matches!(value, Value::Array(_) | Value::Hash(_))));
    }
}

impl<T: Item> Deref for Contents<T> {
    type Target = RwLock<Vec<T>>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Item> Drop for Contents<T> {
    fn drop(&mut self) {
        let mut waiting = vec![];
        self.empty_into(&mut waiting);
        while let Some(value) = waiting.pop() {
            match value {
                Value::Array(items) => Arc::into_inner(items).iter_mut().for_each(|it| it.empty_into(&mut waiting)),
                Value::Hash(pairs) => Arc::into_inner(pairs).iter_mut().for_each(|it| it.empty_into(&mut waiting)),
                _ => {}
            }
        }
    }
}
