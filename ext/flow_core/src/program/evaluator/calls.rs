//! Calls: the app's own methods first, then the macro handler, then Ruby's.

use std::sync::Arc;

use super::{Evaluator, Exit, Invocation, Macros, Outcome};
use crate::program::{Body, Closure, ClosureId, Frame, MethodId, NamespaceId, Place, Side, Storage, Value};
use crate::syntax::{Block, Call, CallForm, Jump, ParamKind};

/// A chain of unanswered calls is named by its path only up to this length.
const LONGEST_PATH: usize = 160;

impl<M: Macros> Evaluator<M> {
    pub(super) fn eval_call(&mut self, call: &Call, frame: &mut Frame) -> Outcome {
        if call.receiver.is_none()
            && call.args.is_empty()
            && let Some(value) = self.frame_call(call.name, frame)
        {
            return Ok(value);
        }
        let invocation = self.invocation(call, frame)?;
        Ok(match call.form {
            CallForm::Safe if matches!(invocation.receiver, Value::Nil) => Value::Nil,
            CallForm::Super => self.invoke_super(invocation, frame),
            CallForm::BareSuper => self.invoke_super(Invocation { args: frame.args.to_vec(), ..invocation }, frame),
            _ => self.evaluate_string(&invocation, call, frame).unwrap_or_else(|| self.invoke(&invocation)),
        })
    }

    pub(super) fn invocation(&mut self, call: &Call, frame: &mut Frame) -> Result<Invocation, Exit> {
        let receiver = match &call.receiver {
            Some(receiver) => self.eval(receiver, frame)?,
            None => frame.self_value.clone(),
        };
        let were_open = self.objects.are_open;
        self.objects.are_open |= matches!(call.name.as_str(), "include" | "prepend" | "extend");
        let args = self.eval_list(&call.args, frame);
        self.objects.are_open = were_open;
        let args = args?;
        let block = match (&call.block, &call.block_arg) {
            (Some(block), _) => Some(self.close_over(block, frame)),
            (_, Some(value)) => self.eval(value, frame)?.closure(),
            _ => None,
        };
        let caller = self.run.caller.filter(|_| self.program[frame.file].is_stub);
        let place = caller.unwrap_or(Place { file: frame.file, line: call.line });
        Ok(Invocation { receiver, name: call.name, args, block, place, visibility: frame.visibility })
    }

    pub(super) fn close_over(&mut self, block: &Arc<Block>, frame: &Frame) -> ClosureId {
        self.program.closures.push(Closure { block: block.clone(), frame: frame.clone() });
        ClosureId(self.program.closures.len() as u32 - 1)
    }

    pub fn invoke(&mut self, call: &Invocation) -> Value {
        let outer = self.run.caller.replace(call.place);
        let value = match self.app_method(call) {
            Some(method) => self.run_method(method, call),
            None => self.invoke_foreign(call),
        };
        self.run.caller = outer;
        value
    }

    fn table_of(&self, receiver: &Value) -> Option<Side> {
        receiver.namespace().map(NamespaceId::singleton).or_else(|| Some(self.open_object(receiver)?.instances()))
    }

    pub(super) fn app_method(&mut self, call: &Invocation) -> Option<MethodId> {
        Some(self.find_method(self.table_of(&call.receiver)?, call.name)?.method)
    }

    fn invoke_super(&mut self, call: Invocation, frame: &Frame) -> Value {
        let (Some(current), Some(side)) = (frame.method, self.table_of(&call.receiver)) else { return Value::Unknown };
        let call = Invocation { name: self.program[current].name, block: call.block.or(frame.block), ..call };
        let ancestors = self.ancestors(side);
        match self.program.find_super_in(&ancestors, current) {
            Some(entry) => self.run_method(entry.method, &call),
            None => self.answer(&call).unwrap_or_default(),
        }
    }

    fn answer(&mut self, call: &Invocation) -> Option<Value> {
        let given = call.args.iter().map(Value::weight).sum::<usize>() + call.args.len() / 16;
        if self.spend_if_any(given, call.place).is_err() {
            return Some(Value::Unknown);
        }
        let value = M::call(self, call)
            .or_else(|| self.module_call(call))
            .or_else(|| self.collection_call(call))
            .or_else(|| self.scalar_call(call))
            .or_else(|| self.object_call(call));
        let Some(value) = value else {
            M::unanswered(self, call);
            return None;
        };
        if matches!(value, Value::Str(_) | Value::Sym(_)) {
            self.charge(value.weight());
        }
        Some(value)
    }

    fn invoke_foreign(&mut self, call: &Invocation) -> Value {
        self.note_setting(call);
        if let Some(value) = self.answer(call) {
            return value;
        }
        let path = match call.receiver {
            Value::Foreign(path) if path.len() < LONGEST_PATH => path,
            Value::Module(side) => self.program[side.namespace].name,
            Value::Object(class) => self.program[class].name,
            _ => return Value::Unknown,
        };
        if self.run.origin.is_none() && call.receiver.namespace().is_some_and(|class| self.program[class].is_own()) {
            self.unanswered.push(call.clone());
        }
        Value::Foreign(format!("{path}.{}", call.name).into())
    }

    fn run_method(&mut self, id: MethodId, call: &Invocation) -> Value {
        let object = self.open_object(&call.receiver);
        let Some(class) = call.receiver.namespace().or(object) else { return Value::Unknown };
        if let Some(class) = object {
            self.prepare_object(class, call);
        }
        let (body, file) = (self.program[id].body.clone(), self.program[id].place.file);
        match body {
            Body::Def(def, lexical) if self.spend(1, call.place).is_ok() => {
                self.program[id].was_replayed = true;
                let frame = self.frame(file, lexical, call.receiver.clone());
                let mut frame =
                    Frame { method: Some(id), args: call.args.as_slice().into(), block: call.block, ..frame };
                let outer_origin = self.run.origin;
                if !self.program[file].is_stub {
                    self.run.origin.get_or_insert(call.place);
                }
                let outcome =
                    self.bind(&def.params, &call.args, &mut frame).and_then(|()| self.enter(&def.body, &mut frame));
                self.run.origin = outer_origin;
                value_of(outcome, Jump::Return)
            }
            Body::Block(closure) => self.call_block(closure, Some(call.receiver.clone()), &call.args),
            Body::Reader(Storage::Instance(name)) if object.is_some() => self.object_variable(class, name),
            Body::Writer(_) if object.is_some() => call.arg(0),
            Body::Reader(Storage::Instance(name)) => {
                self.program[class].variables.get(&name).cloned().unwrap_or(Value::Nil)
            }
            Body::Reader(Storage::Shared(holder, name)) => {
                self.program.shared_value(class, holder, name).cloned().unwrap_or(Value::Nil)
            }
            Body::Writer(Storage::Instance(name) | Storage::Shared(_, name)) => {
                self.program[class].variables.insert(name, call.arg(0));
                // Setting a class attribute defines its reader on the class, above any method of that name.
                if let Body::Writer(storage @ Storage::Shared(..)) = body
                    && self.find_method(class.singleton(), name).is_some_and(
                        |it| matches!(self.program[it.method].body, Body::Def(ref def, _) if !def.params.is_empty()),
                    )
                {
                    self.define(class.singleton(), name, Body::Reader(storage), call.place, Default::default());
                }
                call.arg(0)
            }
            Body::Foreign(name) => self.invoke_foreign(&Invocation { name, ..call.clone() }),
            _ => Value::Unknown,
        }
    }

    /// Runs a block. With a `self_value` it runs as `instance_exec` would, or as `class_exec` on a class.
    pub fn call_block(&mut self, id: ClosureId, self_value: Option<Value>, args: &[Value]) -> Value {
        let (block, mut frame) = (self.program[id].block.clone(), self.program[id].frame.clone());
        if self.spend(1, self.program[id].place()).is_err() {
            return Value::Unknown;
        }
        frame.scope = self.new_scope(Some(frame.scope));
        if let Some(self_value) = self_value {
            if let Value::Module(side) = self_value {
                (frame.definee, frame.visibility, frame.module_function) = (side, Default::default(), false);
            }
            frame.self_value = self_value;
        }
        let spreads =
            block.params.iter().filter(|it| matches!(it.kind, ParamKind::Positional | ParamKind::Rest)).count() > 1;
        let args = match args {
            [only @ Value::Array(_)] if spreads => only.items(),
            [only] if spreads && !only.is_known() => vec![Value::Unknown; block.params.len()],
            _ => args.to_vec(),
        };
        let outcome = self.bind(&block.params, &args, &mut frame).and_then(|()| self.enter(&block.body, &mut frame));
        value_of(outcome, Jump::Next)
    }
}

fn value_of(outcome: Outcome, own_jump: Jump) -> Value {
    match outcome {
        Ok(value) => value,
        Err(Exit::Jump(jump, value)) if jump == own_jump => value,
        Err(_) => Value::Unknown,
    }
}
