//! Reads and writes of variables and constants.

use std::rc::Rc;

use super::invocations::Part;
use super::{Walker, Written};
use crate::Name;
use crate::infer::calls;
use crate::infer::facts::{Arguments, Code};
use crate::infer::memo::remember;
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Receiver, Type};
use crate::program::NamespaceId;
use crate::syntax::{Assign, Kind, Node, Var, VarScope};

impl Walker<'_, '_> {
    pub(super) fn read(&mut self, var: Var) -> Type {
        if let Some(value) = self.env.get(var.name) {
            return if value.is_empty() { value.loosened() } else { self.current(&value) };
        }
        match var.scope {
            VarScope::Local => {
                let captured = self.captured.and_then(|scope| self.world.program.local(scope, var.name));
                let value = captured.map(|value| self.world.type_of(value)).unwrap_or_default();
                // A stub does not change what its blocks have captured.
                if self.world.is_stub(self.routine) && !value.is_empty() { value } else { value.loosened() }
            }
            VarScope::Instance => {
                let value: Type =
                    self.self_type.objects().map(|(own, state)| self.read_instance(own, state, var.name)).collect();
                // An object that is the same in every round may have been given the value in any of them.
                let value = if self.self_type.trail.has_loop() { value } else { value.out_of_loop(None) };
                if self.self_type.is_exact() && !value.is_empty() { value } else { value.loosened() }
            }
            VarScope::Class | VarScope::Global => {
                let holder = self.shared_holder(var);
                self.read_shared(self.world.receiver(holder.singleton(), false), holder, var.name)
            }
        }
    }

    fn shared_holder(&self, var: Var) -> NamespaceId {
        let program = &self.world.program;
        let own = if var.scope == VarScope::Class { program[self.lexical].side.namespace } else { NamespaceId::OBJECT };
        program.superclasses(own).find(|&class| program[class].variables.contains_key(&var.name)).unwrap_or(own)
    }

    pub(super) fn read_shared(&mut self, receiver: Receiver, holder: NamespaceId, name: Name) -> Type {
        let world = self.world;
        let set_at_load =
            world.sides(receiver).filter_map(|side| world.program.shared_value(side.namespace, holder, name));
        set_at_load.map(|value| world.type_of(value)).collect::<Type>().or(&self.read_slot(Slot::Shared(holder, name)))
    }

    pub(super) fn assign(&mut self, target: &Node, value: &Type) {
        match &target.kind {
            Kind::Var(var) => self.write(*var, value),
            Kind::Call(call) => _ = self.eval_call(call, Some(value), Use::EffectsOnly),
            Kind::Splat(rest) => self.assign(rest, &Type::list(*value)),
            Kind::Targets(targets) => {
                let splat =
                    targets.iter().position(|target| matches!(target.kind, Kind::Splat(_))).unwrap_or(usize::MAX);
                for (index, target) in targets.iter().enumerate() {
                    self.assign(target, &if index < splat { value.part(index) } else { value.elements().loosened() });
                }
            }
            _ => {}
        }
    }

    pub(super) fn write(&mut self, var: Var, value: &Type) {
        match var.scope {
            VarScope::Class | VarScope::Global => {
                return self.write_slot(Slot::Shared(self.shared_holder(var), var.name), value);
            }
            VarScope::Instance => {
                for (own, state) in self.self_type.objects() {
                    self.write_instance(own, state, var.name, value);
                }
            }
            VarScope::Local => {}
        }
        let value = value.shallow(4);
        self.attempts.iter_mut().for_each(|attempts| attempts.push((var.name, value)));
        self.env.set(var.name, value);
    }

    pub(super) fn op_assign(&mut self, operator: Name, assign: &Assign) -> Type {
        if let Kind::Var(var @ Var { scope: VarScope::Instance, name }) = assign.target.kind
            && operator == "||"
            && self.has_context()
            && self.env.get(name).is_none()
        {
            return self.memoize(var, assign);
        }
        let call = assign.target.as_call();
        let receiver = call.map(|call| (self.receiver_of(call), self.arguments(&call.args)));
        let current = match (call, &receiver) {
            (Some(call), Some((receiver, args))) => self.call_with(call, Part::Whole(Use::Value), receiver, args),
            _ => self.eval(&assign.target),
        };
        let value = match operator.as_str() {
            "||" if self.settle(&assign.target, current.truth(), &current) == Some(true) => return current,
            "||" => self.eval_for_gap(&assign.target, &assign.value),
            "&&" => self.maybe(|this| this.eval(&assign.value)).or(&Atom::Nil.into()).loosened(),
            _ => {
                let operand = Arguments::of([self.eval(&assign.value)]);
                let as_list = current.map(|atom| {
                    if matches!(atom, Atom::Relation(..)) { Type::list(atom.elements()) } else { (*atom).into() }
                });
                calls::send_named(&mut self.cx(), &as_list, operator, &operand).returns
            }
        };
        let written = value;
        let value = if operator == "||" { current.truthy().or(&value) } else { value };
        match (call, receiver) {
            (Some(call), Some((receiver, mut args))) => {
                args.given.push(if call.name == "[]" { value } else { written });
                self.call_with(call, Part::Writer { fills_gap: operator == "||" }, &receiver, &args);
            }
            _ => self.assign(&assign.target, &value),
        }
        self.current(&value)
    }

    /// `@user ||= find`. Reading after writing saves the walk that the write would otherwise cause.
    fn memoize(&mut self, var: Var, assign: &Assign) -> Type {
        let value = self.eval_for_gap(&assign.target, &assign.value);
        self.write(var, &value);
        self.env.forget(var.name);
        let value = self.read(var).truthy().or(&self.current(&value)).loosened();
        self.env.set(var.name, value);
        value
    }

    pub(super) fn note_own_collection(&mut self, assign: &Assign) {
        if let (Kind::Var(var), true) = (&assign.target.kind, self.has_context()) {
            self.own_collections.retain(|name| *name != var.name);
            let is_copy = assign
                .value
                .as_call()
                .is_some_and(|call| matches!(call.name.as_str(), "dup" | "merge" | "slice" | "except"));
            if is_copy || matches!(assign.value.kind, Kind::Hash(_) | Kind::Array(_)) {
                self.own_collections.push(var.name);
            }
        }
    }

    /// Whether this routine's own code assigns the instance variable.
    pub(super) fn assigns(&self, name: Name) -> bool {
        self.assigned_by(self.routine.code).contains(&name)
    }

    fn assigned_by(&self, code: Code) -> Rc<[Name]> {
        remember(|memo| &mut memo.assigned, code, || instance_variables_set(self.world.written(code)))
    }

    /// A method that was just called on `self` may have assigned what this one remembers.
    pub(super) fn forget_assigned_by(&mut self, code: Code) {
        if self.env.has_instance_variables() {
            let assigned = self.assigned_by(code);
            assigned.iter().for_each(|&name| self.env.forget(name));
        }
    }

    pub(super) fn constant(&mut self, node: &Node) -> Type {
        let (world, Kind::Const(constant)) = (self.world, &node.kind) else { return self.eval(node) };
        let look_up =
            || world.program.constant(self.lexical, node).map(|value| world.type_of_constant(constant.name, value));
        if let Some(value) =
            remember(|memo| &mut memo.constants, (self.lexical, std::ptr::from_ref(node).addr()), look_up)
        {
            return value;
        }
        let Some(parent) = &constant.parent else { return Atom::Foreign(constant.name).into() };
        let parent = self.eval(parent);
        parent.map(|atom| match atom {
            Atom::Object(receiver, _) => {
                let values = world
                    .sides(*receiver)
                    .filter_map(|side| world.program.constant_under(side.namespace, constant.name));
                let found: Type = values.map(|value| world.type_of_constant(constant.name, value)).collect();
                if found.is_empty() {
                    Type::foreign(format!("{}::{}", world.name(receiver.class()), constant.name))
                } else {
                    found
                }
            }
            Atom::Foreign(path) => Type::foreign(format!("{path}::{}", constant.name)),
            _ => Type::unknown(),
        })
    }
}

fn instance_variables_set(written: Option<Written>) -> Rc<[Name]> {
    let mut names = vec![];
    written.iter().for_each(|written| {
        written.body.walk(&mut |node| {
            if let Kind::Assign(assign) | Kind::OpAssign(_, assign) = &node.kind
                && let Kind::Var(Var { scope: VarScope::Instance, name }) = assign.target.kind
            {
                names.push(name);
            }
        })
    });
    names.into()
}
