//! What is known of a hash: the value at each literal key, and the keys and values of the rest.

use super::{Atom, Gist, Type};
use crate::Name;

const MOST_KEYS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// Strings and symbols are not told apart. A key that may be absent has `Missing` among its values.
    entries: Vec<(Name, Type)>,
    other_keys: Type,
    other_values: Type,
    /// It was made from a hash whose keys or values may have changed unseen.
    is_loose: bool,
    /// Where an empty hash was written. A change to it in place then says nothing of any other `{}`.
    place: Option<Gist>,
}

impl Shape {
    pub fn of(keys: Type, values: Type) -> Self {
        let other_keys = if keys.is_empty() { Type::plain() } else { keys };
        Self { entries: vec![], other_keys, other_values: values, ..Self::default() }
    }

    pub fn empty_at(place: Gist) -> Self {
        Self { place: Some(place), ..Self::default() }
    }

    /// Of the pairs that a block gives.
    pub fn from_block() -> Self {
        Self::of(Atom::BlockPart(0).into(), Atom::BlockPart(1).into())
    }

    pub fn entries(&self) -> &[(Name, Type)] {
        &self.entries
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && !self.is_open() && !self.is_loose
    }

    /// It may have keys that `entries` does not list.
    pub fn is_open(&self) -> bool {
        !self.other_keys.is_empty()
    }

    pub fn get(&self, key: Name) -> Type {
        let known = self.entries.iter().find(|(known, _)| *known == key).map(|(_, value)| *value);
        let value = known.unwrap_or_else(|| self.other_values.or(&Atom::Missing.into()));
        // A key that was computed may be this one.
        if self.is_open() || self.is_loose { value.loosened() } else { value }
    }

    pub fn at(&self, key: &Type) -> Type {
        match key.only_names() {
            Some(keys) => {
                let found: Type = keys.into_iter().map(|key| self.get(key)).collect();
                let is_sure = key.is_exact() && (!has_string(key) || found.only() == Some(Atom::Missing));
                if is_sure { found } else { found.loosened() }
            }
            None => self.values().or(&Atom::Missing.into()).loosened(),
        }
    }

    pub fn set(&mut self, key: Name, value: Type) {
        match self.entries.iter().position(|(known, _)| *known == key) {
            Some(position) => self.entries[position].1 = value,
            None if self.entries.len() < MOST_KEYS => self.entries.push((key, value)),
            None => self.add_other(&Type::plain(), &value),
        }
    }

    pub fn store(&mut self, key: &Type, value: Type) {
        match key.only_names().as_deref() {
            Some(&[name]) => {
                self.is_loose |= !key.is_exact();
                self.set(name, if has_string(key) { value.loosened() } else { value });
            }
            Some(names) if !key.guessed => {
                self.is_loose |= !key.is_exact();
                for &name in names {
                    self.set(name, value.or(&self.get(name)).loosened());
                }
            }
            _ => self.add_other(&if key.is_empty() { Type::plain() } else { *key }, &value),
        }
    }

    fn add_other(&mut self, keys: &Type, values: &Type) {
        self.other_keys.add(keys);
        self.other_values.add(&values.given());
    }

    pub fn keys(&self) -> Type {
        self.entries
            .iter()
            .map(|(key, _)| Type::from(Atom::Sym(*key)))
            .collect::<Type>()
            .or(&self.other_keys)
            .loosened()
    }

    pub fn values(&self) -> Type {
        let listed: Type = self.entries.iter().map(|(_, value)| *value).collect();
        listed.or(&self.other_values).given()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.entries[..])
    }

    pub(super) fn types(&self) -> impl Iterator<Item = &Type> {
        self.entries.iter().map(|(_, value)| value).chain([&self.other_keys, &self.other_values])
    }

    pub(super) fn map_values(&self, each: &impl Fn(&Type) -> Type) -> Self {
        let entries = self.entries.iter().map(|(key, value)| (*key, each(value))).collect();
        if !self.is_open() {
            return Self { entries, ..*self };
        }
        Self { entries, other_keys: each(&self.other_keys), other_values: each(&self.other_values), ..*self }
    }

    pub(super) fn with_marks_of(&self, other: &Self) -> Self {
        let entries = self.entries.iter().map(|(key, value)| (*key, value.with_marks_of(&other.get(*key)))).collect();
        Self { entries, other_values: self.other_values.with_marks_of(&other.other_values), ..*self }
    }

    /// With no key that is sure to be there.
    pub fn thinned(&self) -> Self {
        let entries = self.entries.iter().map(|(key, value)| (*key, value.or(&Atom::Missing.into()))).collect();
        Self { entries, ..self.clone() }
    }

    pub fn retain(&self, keep: impl Fn(Name) -> bool) -> Self {
        Self { entries: self.entries.iter().filter(|(key, _)| keep(*key)).cloned().collect(), ..self.clone() }
    }

    /// As `merge`: the other's values win where it surely has the key.
    pub fn merge(&mut self, other: &Type) {
        if let Some(shape) = other.shape() {
            // What may also be nil, or a hash that is not known, may lack any key.
            let is_sure = other.only().is_some() && !other.unknown;
            let shape = if is_sure { shape } else { shape.thinned().into() };
            for (key, value) in &shape.entries {
                let given = value.given();
                self.set(*key, if value.may_be_missing() { given.or(&self.get(*key)) } else { given });
            }
            self.add_other(&shape.other_keys, &shape.other_values);
            self.is_loose |= shape.is_loose;
        }
        if other.unknown
            || other.atoms().iter().any(|atom| matches!(atom, Atom::Plain | Atom::Params(_) | Atom::Foreign(_)))
        {
            self.add_other(&Type::plain(), &Type::unknown());
        } else if !other.is_exact() {
            self.is_loose = true;
        }
    }

    /// A hash that is either this one or the other.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let mut joined = self.clone();
        for (key, value) in &mut joined.entries {
            value.add(&other.get(*key));
        }
        for (key, value) in other.entries.iter().filter(|(key, _)| !self.entries.iter().any(|(known, _)| known == key))
        {
            joined.set(*key, (*value).or(&self.get(*key)));
        }
        joined.add_other(&other.other_keys, &other.other_values);
        joined.is_loose |= other.is_loose;
        joined
    }
}

/// A shape keeps `"a"` and `:a` as one key, so no branch is decided by what a string finds or stores.
fn has_string(key: &Type) -> bool {
    key.atoms().iter().any(|atom| matches!(atom, Atom::Str(_)))
}
