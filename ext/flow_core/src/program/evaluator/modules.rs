//! The methods of `Module` and `Class`, with `Struct`, `Data` and `Forwardable`.

use super::definitions::visibility_named;
use super::{Evaluator, Invocation, Macros};
use crate::Name;
use crate::program::{Body, Namespace, NamespaceId, Program, Side, Storage, Value, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixin {
    Include,
    Prepend,
}

/// Each superclass, and the classes of Ruby and its standard library that are directly under it.
const CORE_CLASSES: &[(&str, &str)] = &[
    ("Object", "Array Class Data Date Exception File Float Hash Integer Module NilClass Numeric Proc Range Regexp Set"),
    ("Object", "SimpleDelegator String Struct Symbol Time TrueClass FalseClass"),
    ("Exception", "NoMemoryError ScriptError SecurityError SignalException StandardError SystemExit SystemStackError"),
    ("ScriptError", "LoadError NotImplementedError SyntaxError"),
    ("SignalException", "Interrupt"),
    ("StandardError", "ArgumentError EncodingError FiberError IOError IndexError LocalJumpError NameError RangeError"),
    ("StandardError", "RegexpError RuntimeError SystemCallError ThreadError TypeError ZeroDivisionError"),
    ("StandardError", "NoMatchingPatternError SocketError JSON::JSONError"),
    ("JSON::JSONError", "JSON::ParserError"),
    ("ArgumentError", "UncaughtThrowError"),
    ("IOError", "EOFError"),
    ("IndexError", "KeyError StopIteration"),
    ("NameError", "NoMethodError"),
    ("RangeError", "FloatDomainError"),
    ("RuntimeError", "FrozenError Timeout::Error"),
];

pub(super) fn declare_core(program: &mut Program) {
    for (superclass, classes) in CORE_CLASSES {
        for class in classes.split(' ') {
            program.foreign(class, Some(superclass));
        }
    }
}

impl<M: Macros> Evaluator<M> {
    pub(super) fn module_call(&mut self, call: &Invocation) -> Option<Value> {
        let Value::Module(side) = call.receiver else { return None };
        self.mixin_call(side, call)
            .or_else(|| self.method_definition(side, call))
            .or_else(|| self.reflection(side, call))
    }

    /// Adds the module to the table's ancestors and runs no hook.
    pub fn mix(&mut self, side: Side, module: NamespaceId, how: Mixin) {
        let table = self.program.table_mut(side);
        let modules = if how == Mixin::Include { &mut table.includes } else { &mut table.prepends };
        if !modules.contains(&module) {
            modules.push(module);
            // Each later lookup compares every ancestor with every other.
            let cost = modules.len().pow(2) / 32;
            self.charge(cost);
            self.ancestors = Default::default();
        }
    }

    fn mixin_call(&mut self, side: Side, call: &Invocation) -> Option<Value> {
        let hooks = match (call.name.as_str(), call.arg(0)) {
            ("include", _) => ["append_features", "included"],
            ("prepend", _) => ["prepend_features", "prepended"],
            ("extend", _) => ["extend_object", "extended"],
            (name @ ("append_features" | "prepend_features" | "extend_object"), Value::Module(base)) => {
                let target = if name == "extend_object" { base.namespace.singleton() } else { base };
                self.mix(
                    target,
                    side.namespace,
                    if name == "prepend_features" { Mixin::Prepend } else { Mixin::Include },
                );
                return Some(Value::Nil);
            }
            ("included" | "prepended" | "extended" | "inherited", _) => return Some(Value::Nil),
            _ => return None,
        };
        for module in &call.args {
            self.program[side.namespace].has_unknown_mixins |= module.namespace().is_none();
            if module.namespace().is_none_or(|module| !self.program[module].is_app()) {
                self.program[side.namespace].outside_mixins.push((module.clone(), call.place));
            }
        }
        for module in call.args.iter().rev().filter(|module| module.namespace().is_some()) {
            for hook in hooks {
                self.invoke(&call.to(module.clone(), hook, vec![call.receiver.clone()]));
            }
        }
        Some(call.receiver.clone())
    }

    fn method_definition(&mut self, side: Side, call: &Invocation) -> Option<Value> {
        let define = |this: &mut Self, name: Name, body| this.define(side, name, body, call.place, call.visibility);
        match call.name.as_str() {
            "attr" | "attr_reader" | "attr_writer" | "attr_accessor" => {
                for name in call.names() {
                    let storage = Storage::Instance(format!("@{name}").into());
                    if call.name != "attr_writer" {
                        define(self, name, Body::Reader(storage));
                    }
                    if call.name == "attr_writer" || call.name == "attr_accessor" {
                        define(self, format!("{name}=").into(), Body::Writer(storage));
                    }
                }
            }
            "define_method" | "define_singleton_method" => {
                let side = if call.name == "define_method" { side } else { side.namespace.singleton() };
                match (call.arg(0).pattern(), call.block.or(call.arg(1).closure())) {
                    (name, Some(block)) => {
                        self.define(side, name, Body::Block(block), self.program[block].place(), call.visibility);
                    }
                    _ => self.program[side.namespace].has_unknown_methods = true,
                }
            }
            "def_delegator" | "def_instance_delegator" => {
                let names = call.names();
                define(
                    self,
                    *names.last()?,
                    Body::Delegate { to: *names.first()?, method: *names.get(1)?, allows_nil: false },
                );
            }
            "def_delegators" | "def_instance_delegators" => {
                let names = call.names();
                let (&to, methods) = names.split_first()?;
                for &method in methods {
                    define(self, method, Body::Delegate { to, method, allows_nil: false });
                }
            }
            "alias_method" => drop(self.alias(side, call.arg(0).name()?, call.arg(1).name()?, call.place)),
            "undef_method" => drop(self.undefine(side, &call.names(), call.place)),
            "remove_method" => call.names().iter().for_each(|name| {
                self.program.table_mut(side).methods.shift_remove(name);
            }),
            "module_function" => call.names().into_iter().for_each(|name| self.module_function(side.namespace, name)),
            "private_class_method" => {
                call.names()
                    .into_iter()
                    .for_each(|name| self.set_visibility(side.namespace.singleton(), name, Visibility::Private));
            }
            other => {
                let visibility = visibility_named(other)?;
                call.names().into_iter().for_each(|name| self.set_visibility(side, name, visibility));
            }
        }
        Some(Value::array(call.positional()))
    }

    fn reflection(&mut self, side: Side, call: &Invocation) -> Option<Value> {
        let namespace = side.namespace;
        Some(match call.name.as_str() {
            "name" | "to_s" => Value::Str(self.program[namespace].name),
            "singleton_class" => Value::Module(namespace.singleton()),
            "superclass" => self.program[namespace].superclass.unwrap_or(NamespaceId::OBJECT).into(),
            "ancestors" | "included_modules" => {
                Value::array(self.ancestors(side).iter().map(|&side| Value::Module(side)))
            }
            "include?" | "<" | "<=" => {
                Value::Bool(self.ancestors(side).contains(&call.arg(0).namespace()?.instances()))
            }
            "method_defined?" => {
                self.find_method(side, call.arg(0).name()?).map_or(Value::Unknown, |_| Value::Bool(true))
            }
            "respond_to?" => self
                .find_method(namespace.singleton(), call.arg(0).name()?)
                .map_or(Value::Unknown, |_| Value::Bool(true)),
            "class_eval" | "module_eval" => {
                self.call_block(call.block?, Some(call.receiver.clone()), std::slice::from_ref(&call.receiver))
            }
            "class_exec" | "module_exec" => self.call_block(call.block?, Some(call.receiver.clone()), &call.args),
            "const_get" => {
                let path = call.arg(0).name()?;
                let known_here = self.program.namespace_under(namespace, &path).is_some()
                    || self.program.holder_under(namespace, path).is_some();
                self.constantize(if known_here { namespace } else { NamespaceId::OBJECT }, &path)
            }
            "const_defined?" => Value::Bool(self.program.holder_under(namespace, call.arg(0).name()?).map(|_| true)?),
            "const_set" => {
                self.program.set_constant(namespace, call.arg(0).name()?, call.arg(1));
                call.arg(1)
            }
            "instance_variable_get" => {
                self.program[namespace].variables.get(&call.arg(0).name()?).cloned().unwrap_or(Value::Nil)
            }
            "instance_variable_set" | "class_variable_set" => {
                self.program[namespace].variables.insert(call.arg(0).name()?, call.arg(1));
                call.arg(1)
            }
            "private_constant" => Value::Nil,
            "new" | "define" | "instance" => return self.instantiate(namespace, call),
            _ => return None,
        })
    }

    fn instantiate(&mut self, class: NamespaceId, call: &Invocation) -> Option<Value> {
        let (superclass, members) = match (self.program[class].name.as_str(), call.name.as_str()) {
            ("Struct", "new") | ("Data", "define") => (Some(class), call.names()),
            ("Class", "new") => (call.arg(0).namespace().or(Some(NamespaceId::OBJECT)), vec![]),
            ("Module", "new") => (None, vec![]),
            ("Proc", "new") => return call.block.map(Value::Closure),
            ("Hash", "new") if call.block.is_none() => {
                return Some(Value::hash(call.args.first().map(|default| (Value::Unknown, default.clone()))));
            }
            ("Array" | "Set", "new") if !matches!(call.arg(0), Value::Int(_)) => {
                return Some(Value::array(call.arg(0).items()));
            }
            (_, "new" | "instance") if self.program[class].is_app() => {
                self.program.constructions.extend((!call.args.is_empty()).then(|| (class, call.args.to_vec())));
                return Some(Value::Object(class));
            }
            _ => return None,
        };
        let made = self.program.add_namespace(Namespace {
            place: Some(call.place),
            is_stub: self.program[call.place.file].is_stub,
            members: members.clone(),
            ..Namespace::default()
        });
        for member in members {
            let storage = Storage::Instance(format!("@{member}").into());
            self.generate(made, member, Body::Reader(storage), call.place);
            self.generate(made, format!("{member}=").into(), Body::Writer(storage), call.place);
        }
        if let Some(superclass) = superclass {
            self.inherit(made, superclass, call.place);
        }
        if let Some(block) = call.block {
            self.call_block(block, Some(made.into()), &[made.into()]);
        }
        Some(made.into())
    }
}
