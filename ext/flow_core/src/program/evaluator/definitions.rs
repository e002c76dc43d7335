//! `class`, `module`, `def`, `alias` and visibility.

use std::sync::Arc;

use super::{Evaluator, Invocation, Macros, Outcome};
use crate::Name;
use crate::program::*;
use crate::syntax::{self, Call, Def, File, Node};

/// Classes above a class. The cost of a hierarchy grows with the cube of its depth.
const MAX_SUPERCLASSES: usize = 200;

impl<M: Macros> Evaluator<M> {
    pub(super) fn eval_namespace(&mut self, definition: &syntax::Namespace, line: u32, frame: &mut Frame) -> Outcome {
        let Some((parent, name)) = self.constant_place(&definition.path, frame)? else { return Ok(Value::Unknown) };
        let place = Place { file: frame.file, line };
        // A file that reopens a class needs the file that defines it first.
        if self.autoloads.get(&(parent, name)).is_some_and(|files| files.first() != Some(&frame.file)) {
            self.constant_in(parent, name);
        }
        let namespace = self.program.child(parent, name);
        self.program[namespace].is_class |= definition.is_class;
        self.program[namespace].is_stub |= self.program[namespace].place.is_none() && self.program[frame.file].is_stub;
        self.program[namespace].place.get_or_insert(place);
        if let Some(superclass) =
            definition.superclass.as_ref().filter(|_| self.program[namespace].superclass.is_none())
        {
            self.program[namespace].place = Some(place);
            let above = self.eval_constant(superclass, frame, Some(namespace))?.namespace().unwrap_or_else(|| {
                let name = self.program[frame.file].excerpt(superclass.span);
                self.program.add_namespace(Namespace { name, ..Namespace::default() })
            });
            self.inherit(namespace, above, place);
        }
        self.run_body(namespace.instances(), &definition.body, frame)
    }

    pub(super) fn inherit(&mut self, class: NamespaceId, superclass: NamespaceId, place: Place) {
        if self.program.superclasses(superclass).count() >= MAX_SUPERCLASSES {
            let message = format!("a class here has over {MAX_SUPERCLASSES} superclasses, so they are left out");
            self.program.diagnose("limit", message, place);
        } else if self.set_superclass(class, superclass) {
            self.invoke(&Invocation::new(superclass.into(), "inherited", vec![class.into()], place));
        } else {
            let message =
                format!("{} would inherit from itself, so its superclass is left out", self.program[class].name);
            self.program.diagnose("cyclic_inheritance", message, place);
        }
    }

    /// Runs no hook. False if the class would become its own ancestor.
    pub fn set_superclass(&mut self, class: NamespaceId, superclass: NamespaceId) -> bool {
        self.program[superclass].is_class = true;
        self.ancestors = Default::default();
        self.program.set_superclass(class, superclass)
    }

    pub(super) fn eval_singleton(&mut self, [subject, body]: &[Node; 2], frame: &mut Frame) -> Outcome {
        match self.eval(subject, frame)?.namespace() {
            Some(namespace) => self.run_body(namespace.singleton(), body, frame),
            None => Ok(Value::Unknown),
        }
    }

    fn run_body(&mut self, side: Side, body: &Node, outer: &Frame) -> Outcome {
        let lexical = self.nest(side, outer.lexical);
        let mut frame = self.frame(outer.file, lexical, Value::Module(side));
        Ok(self.enter(body, &mut frame).unwrap_or_default())
    }

    fn nest(&mut self, side: Side, outer: LexicalId) -> LexicalId {
        self.program.lexicals.push(Lexical { side, outer: Some(outer) });
        LexicalId(self.program.lexicals.len() as u32 - 1)
    }

    /// `class_eval` with a string. Its lines count from the call's, as with `__FILE__, __LINE__ + 1`.
    pub(super) fn evaluate_string(&mut self, call: &Invocation, written: &Call, outer: &Frame) -> Option<Value> {
        let Value::Module(side) = call.receiver else { return None };
        if !matches!(call.name.as_str(), "class_eval" | "module_eval") || call.block.is_some() {
            return None;
        }
        let code = call.arg(0).pattern();
        if code == WILDCARD || self.spend(code.len() / 8, call.place).is_err() {
            self.program[side.namespace].has_unknown_methods = true;
            return Some(Value::Unknown);
        }
        let source = &self.program[outer.file];
        let is_heredoc = source.text(written.args.first()?.span).starts_with("<<");
        let line = written.line + u32::from(is_heredoc);
        let file = Arc::new(File {
            is_stub: source.is_stub,
            ..File::parse_from_line(source.path, code.as_bytes().into(), line)
        });
        self.program.files.push(file.clone());
        let frame = Frame { file: FileId(self.program.files.len() as u32 - 1), ..outer.clone() };
        self.run_body(side, &file.root, &frame).ok()
    }

    pub(super) fn eval_def(&mut self, def: &Arc<Def>, frame: &mut Frame) -> Outcome {
        let (body, place) = (Body::Def(def.clone(), frame.lexical), Place { file: frame.file, line: def.line });
        match &def.receiver {
            Some(receiver) => {
                if let Some(namespace) = self.eval(receiver, frame)?.namespace() {
                    self.define(namespace.singleton(), def.name, body, place, Visibility::Public);
                }
            }
            None => {
                let visibility = if def.name == "initialize" { Visibility::Private } else { frame.visibility };
                self.define(frame.definee, def.name, body, place, visibility);
                if frame.module_function {
                    self.module_function(frame.definee.namespace, def.name);
                }
            }
        }
        Ok(Value::Sym(def.name))
    }

    pub fn define(&mut self, owner: Side, name: Name, body: Body, place: Place, visibility: Visibility) -> MethodId {
        let method = MethodId(self.program.methods.len() as u32);
        self.program[owner.namespace].has_partial_names |= name.contains(WILDCARD);
        let has_rival = !self.doubts().is_empty() && self.program.table(owner).methods.contains_key(&name);
        self.program.methods.push(Method { name, owner, place, body, has_rival, was_replayed: false });
        self.program.table_mut(owner).methods.insert(name, Entry { method, visibility });
        method
    }

    /// Defines an instance method beneath the class's own and those of its mixins.
    pub fn generate(&mut self, class: NamespaceId, name: Name, body: Body, place: Place) -> MethodId {
        let module = self.program[class].generated.unwrap_or_else(|| {
            let module =
                self.program.add_namespace(Namespace { name: self.program[class].name, ..Namespace::default() });
            self.program[class].generated = Some(module);
            self.program.table_mut(class.instances()).includes.insert(0, module);
            self.ancestors = Default::default();
            module
        });
        self.define(module.instances(), name, body, place, Visibility::Public)
    }

    pub(super) fn alias(&mut self, side: Side, new: Name, old: Name, place: Place) -> Value {
        if let Some(entry) = self.find_method(side, old) {
            self.program.table_mut(side).methods.insert(new, entry);
        } else {
            self.define(side, new, Body::Foreign(old), place, Visibility::Public);
        }
        Value::Nil
    }

    pub(super) fn undefine(&mut self, side: Side, names: &[Name], place: Place) -> Value {
        for &name in names {
            self.define(side, name, Body::Undefined, place, Visibility::Private);
        }
        Value::Nil
    }

    pub(super) fn set_visibility(&mut self, side: Side, name: Name, visibility: Visibility) {
        if let Some(entry) = self.find_method(side, name) {
            self.program.table_mut(side).methods.insert(name, Entry { visibility, ..entry });
        }
    }

    pub(super) fn module_function(&mut self, module: NamespaceId, name: Name) {
        if let Some(entry) = self.find_method(module.instances(), name) {
            self.program
                .table_mut(module.singleton())
                .methods
                .insert(name, Entry { visibility: Visibility::Public, ..entry });
            self.set_visibility(module.instances(), name, Visibility::Private);
        }
    }

    /// Calls with no receiver or argument that read or change the frame they stand in.
    pub(super) fn frame_call(&mut self, name: Name, frame: &mut Frame) -> Option<Value> {
        match name.as_str() {
            "block_given?" => return Some(Value::Bool(frame.block.is_some())),
            "module_function" => frame.module_function = true,
            _ => (frame.visibility, frame.module_function) = (visibility_named(&name)?, false),
        }
        Some(Value::Nil)
    }
}

pub(super) fn visibility_named(name: &str) -> Option<Visibility> {
    match name {
        "public" => Some(Visibility::Public),
        "protected" => Some(Visibility::Protected),
        "private" => Some(Visibility::Private),
        _ => None,
    }
}
