//! Reads and writes of variables and constants.

use std::rc::Rc;

use super::{Walker, Written};
use crate::Name;
use crate::infer::calls;
use crate::infer::facts::{Arguments, Code};
use crate::infer::memo::remember;
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::program::{NamespaceId, Side};
use crate::rails::Role;
use crate::syntax::{Assign, Kind, Node, Var, VarScope};

impl Walker<'_, '_> {
    pub(super) fn read(&mut self, var: Var) -> Type {
        if let Some(value) = self.env.get(var.name) {
            return value;
        }
        match var.scope {
            VarScope::Local => {
                let captured = self.captured.and_then(|scope| self.world.program.local(scope, var.name));
                captured.map(|value| self.world.type_of(value)).unwrap_or_default()
            }
            VarScope::Instance => {
                self.own_receivers().into_iter().map(|own| self.read_instance(own, var.name)).collect()
            }
            VarScope::Class | VarScope::Global => {
                let holder = self.shared_holder(var);
                self.read_shared(self.world.receiver(holder.singleton(), false), holder, var.name)
            }
        }
    }

    fn own_receivers(&self) -> smallvec::SmallVec<[Receiver; 1]> {
        self.self_type.receivers().collect()
    }

    fn shared_holder(&self, var: Var) -> NamespaceId {
        let program = &self.world.program;
        let own = if var.scope == VarScope::Class { program[self.lexical].side.namespace } else { NamespaceId::OBJECT };
        program.superclasses(own).find(|&class| program[class].variables.contains_key(&var.name)).unwrap_or(own)
    }

    pub(super) fn read_instance(&mut self, receiver: Receiver, name: Name) -> Type {
        if let Some(hinted) = calls::hinted_type(&self.cx(), &Atom::Object(receiver, Row::Either).into(), name) {
            return hinted;
        }
        let mut value = self.store.read(Slot::Instance(self.world.variable_holder(receiver), name));
        if self.world.role(receiver) == Role::Controller && !self.store.is_for_request() {
            let above =
                self.world.program.superclasses(receiver.class()).filter(|&class| self.world.program[class].is_app());
            value.add(&above.map(|class| self.store.read(Slot::Shared(class, name))).collect());
        }
        if receiver.side.singleton {
            let set_at_load =
                self.world.sides(receiver).filter_map(|side| self.world.program[side.namespace].variables.get(&name));
            value.add(&set_at_load.map(|value| self.world.type_of(value)).collect());
        }
        value
    }

    /// A superclass's open receiver stands for this one too, so it sees the value as well.
    pub(super) fn write_instance(&mut self, receiver: Receiver, name: Name, value: &Type) {
        let (world, holder) = (self.world, self.world.variable_holder(receiver));
        let value = (*value).with_block_result(&Type::unknown());
        self.store.write(Slot::Instance(holder, name), &value);
        if holder.open && world.role(holder) == Role::Controller {
            self.store.write(Slot::Shared(holder.class(), name), &value);
        }
        if holder.side.singleton || world.role(holder) != Role::Model {
            for class in world.program.superclasses(holder.class()).filter(|&class| world.program[class].is_app()) {
                let open = world.receiver(Side { namespace: class, ..holder.side }, true);
                if open != holder {
                    self.store.write(Slot::Instance(open, name), &value);
                }
            }
        }
    }

    pub(super) fn read_shared(&mut self, receiver: Receiver, holder: NamespaceId, name: Name) -> Type {
        let world = self.world;
        let set_at_load =
            world.sides(receiver).filter_map(|side| world.program.shared_value(side.namespace, holder, name));
        set_at_load.map(|value| world.type_of(value)).collect::<Type>().or(&self.store.read(Slot::Shared(holder, name)))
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
                    self.assign(target, &if index < splat { value.part(index) } else { value.elements() });
                }
            }
            _ => {}
        }
    }

    pub(super) fn write(&mut self, var: Var, value: &Type) {
        match var.scope {
            VarScope::Class | VarScope::Global => {
                return self.store.write(Slot::Shared(self.shared_holder(var), var.name), value);
            }
            VarScope::Instance => {
                self.own_receivers().into_iter().for_each(|own| self.write_instance(own, var.name, value))
            }
            VarScope::Local => {}
        }
        let value = value.shallow(4);
        self.attempts.iter_mut().for_each(|attempts| attempts.push((var.name, value)));
        self.env.set(var.name, value);
    }

    pub(super) fn op_assign(&mut self, operator: Name, assign: &Assign) -> Type {
        let call = assign.target.as_call();
        let receiver = call.map(|call| (self.receiver_of(call), self.arguments(&call.args)));
        let current = match (call, &receiver) {
            (Some(call), Some((receiver, args))) => {
                self.call_with(call, call.id, call.name, receiver, args, Use::Value)
            }
            _ => self.eval(&assign.target),
        };
        let value = match operator.as_str() {
            "||" if self.exact && current.truth() == Some(true) => return current,
            "||" => self.maybe(|this| this.eval(&assign.value)),
            "&&" => self.maybe(|this| this.eval(&assign.value)).or(&Atom::Nil.into()),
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
                self.call_with(
                    call,
                    call.id.writer(),
                    format!("{}=", call.name).into(),
                    &receiver,
                    &args,
                    Use::EffectsOnly,
                );
            }
            _ => self.assign(&assign.target, &value),
        }
        value
    }

    /// A method that was just called on `self` may have assigned what this one remembers.
    pub(super) fn forget_assigned_by(&mut self, code: Code) {
        if self.env.has_instance_variables() {
            let assigned =
                remember(|memo| &mut memo.assigned, code, || instance_variables_set(self.world.written(code)));
            assigned.iter().for_each(|&name| self.env.forget(name));
        }
    }

    pub(super) fn constant(&mut self, node: &Node) -> Type {
        let (world, Kind::Const(constant)) = (self.world, &node.kind) else { return self.eval(node) };
        let look_up = || world.program.constant(self.lexical, node).map(|value| world.type_of(value));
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
                let found: Type = values.map(|value| world.type_of(value)).collect();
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
