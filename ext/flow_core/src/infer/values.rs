//! The types of the values that class bodies made, such as constants, and the names of a type's classes.

use super::types::{Atom, LONGEST_TUPLE, Shape, State, Type};
use super::world::World;
use crate::Name;
use crate::program::Value;

impl World {
    /// The class of an object that is given as a callback.
    pub fn describe(&self, object: &Value) -> Name {
        self.class_names(&self.type_of(object)).first().copied().unwrap_or("object".into())
    }

    pub(super) fn type_of(&self, value: &Value) -> Type {
        self.type_within(value, 3, 100_000)
    }

    /// Code that runs later may fill a hash or an empty array, so those decide nothing.
    pub(super) fn type_of_constant(&self, name: Name, value: &Value) -> Type {
        let may_grow = value.is_hash() || matches!(value, Value::Array(_)) && value.item_count() == 0;
        if may_grow || self.program.doubtful_constants.contains(&name) {
            self.type_of(value).loosened()
        } else {
            self.type_of(value)
        }
    }

    /// A collection's items share its `room`, since one that holds itself has no end of them.
    fn type_within(&self, value: &Value, depth: usize, room: usize) -> Type {
        let count = value.item_count();
        let depth = if count > room { 0 } else { depth };
        let inner = |value: &Value| self.type_within(value, depth - 1, room / count);
        match value {
            Value::Nil => Atom::Nil.into(),
            Value::Bool(flag) => Atom::Bool(*flag).into(),
            Value::Int(number) => Atom::Int(*number).into(),
            Value::Str(text) => Atom::Str(*text).into(),
            Value::Sym(text) => Atom::Sym(*text).into(),
            Value::Regex(_) => Type::plain(),
            Value::Module(side) if self.program[side.namespace].is_app() => self.class_object(side.namespace),
            Value::Module(side) => Atom::Foreign(self.name(side.namespace)).into(),
            Value::Object(class) => self.instance(*class, false, State::UNKNOWN),
            Value::Closure(closure) => Atom::Proc(*closure).into(),
            Value::Foreign(path) => Type::foreign(path.trim_end_matches(".new")),
            Value::Array(_) if depth > 0 => match value.items() {
                items if items.len() <= LONGEST_TUPLE => Type::array(&items.iter().map(inner).collect::<Vec<_>>()),
                items => Type::list(items.iter().map(inner).collect()),
            },
            Value::Hash(_) if depth > 0 => {
                let mut shape = Shape::default();
                value.pairs().iter().for_each(|(key, value)| shape.store(&inner(key), inner(value)));
                Type::hash(shape)
            }
            _ => Type::unknown(),
        }
    }

    /// The name of a class, for a `rescue` or a `raise`.
    pub(super) fn class_names(&self, classes: &Type) -> Vec<Name> {
        let name = |atom: &Atom| match atom {
            Atom::Object(receiver, _) => Some(self.name(receiver.class())),
            Atom::Foreign(path) => {
                Some(path.split('.').next()?.into()).filter(|path: &Name| path.starts_with(char::is_uppercase))
            }
            _ => None,
        };
        classes.atoms().iter().filter_map(name).collect()
    }
}
