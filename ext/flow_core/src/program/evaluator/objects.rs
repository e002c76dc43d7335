//! Objects that hold an app's settings. Their methods run only to find the module that `include` is given.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Evaluator, Invocation, Macros};
use crate::Name;
use crate::program::{NamespaceId, Value};

/// All objects of a class are taken for one.
#[derive(Default)]
pub(super) struct Objects {
    /// Whether their methods run.
    pub are_open: bool,
    variables: FxHashMap<NamespaceId, FxHashMap<Name, Value>>,
    /// What was last given to a writer of each name, on any object.
    settings: FxHashMap<Name, Value>,
}

impl<M: Macros> Evaluator<M> {
    pub(super) fn note_setting(&mut self, call: &Invocation) {
        if let Some(name) = call.name.strip_suffix('=').filter(|_| call.args.len() == 1) {
            self.objects.settings.insert(format!("@{name}").into(), call.arg(0));
        }
    }

    /// The class whose variables the object has, if its methods may run now.
    pub(super) fn open_object(&self, object: &Value) -> Option<NamespaceId> {
        match *object {
            Value::Object(class) if self.objects.are_open && self.program[class].is_app() => Some(class),
            _ => None,
        }
    }

    /// Runs `initialize` the first time that the object is used.
    pub(super) fn prepare_object(&mut self, class: NamespaceId, call: &Invocation) {
        if let Entry::Vacant(variables) = self.objects.variables.entry(class) {
            variables.insert(FxHashMap::default());
            self.invoke(&call.to(Value::Object(class), "initialize", vec![]));
        }
    }

    pub(super) fn object_variable(&self, class: NamespaceId, name: Name) -> Value {
        let own = || self.objects.variables.get(&class)?.get(&name);
        let names_module = |value: &&Value| {
            value.namespace().is_some() || value.name().is_some_and(|it| it.starts_with(char::is_uppercase))
        };
        self.objects.settings.get(&name).filter(names_module).or_else(own).cloned().unwrap_or(Value::Nil)
    }

    pub(super) fn set_object_variable(&mut self, class: NamespaceId, name: Name, value: Value) {
        self.objects.variables.entry(class).or_default().insert(name, value);
    }
}
