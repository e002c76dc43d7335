//! Instance variables: those of one object where a flow knows which it is, and otherwise those of its whole class.

use super::Walker;
use crate::Name;
use crate::infer::calls;
use crate::infer::context::{Note, Query, Subject};
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Birth, Origin, Receiver, Row, State, Type};
use crate::program::{NamespaceId, Side};
use crate::rails::{Role, unknown_controller_above};

impl Walker<'_, '_> {
    /// A view has the variables of its controller.
    fn holder_of(&self, receiver: Receiver, state: State) -> (Receiver, State) {
        let is_view = self.world.role(receiver) == Role::View;
        let Some(owner) = is_view.then(|| self.world.rails.views.owner_of(receiver.class())).flatten() else {
            return (receiver, state);
        };
        let origin = if let Some(Birth::View { owner, .. }) = state.origin.birth() { owner } else { Origin::ANY };
        (Receiver::exactly(owner.instances()), State { origin, ..State::UNKNOWN })
    }

    pub(super) fn read_instance(&mut self, receiver: Receiver, state: State, name: Name) -> Type {
        let (receiver, state) = self.holder_of(receiver, state);
        self.read_field(receiver, state, name)
    }

    fn read_field(&mut self, receiver: Receiver, state: State, name: Name) -> Type {
        if let Some(hinted) = calls::hinted_type(&self.cx(), &Atom::Object(receiver, State::UNKNOWN).into(), name) {
            return hinted;
        }
        // An object that is known by its class alone may be this one.
        let through_alias = self.ask(Query::Read(Slot::Instance(self.world.variable_holder(receiver), name))).aged();
        if !has_own_fields(state) {
            return self.read_of_class(receiver, name).or(&through_alias);
        }
        let own = self.ask(Query::Read(Slot::Field(state.origin, name)));
        // Only a controller and a plain object are told which records have been inserted so far.
        let is_told =
            self.world.role(receiver) != Role::Model && self.self_type.objects().any(|it| it == (receiver, state));
        let value = if is_told { self.current(&own) } else { own.aged() }.or(&through_alias);
        let is_never_set = value.is_empty() || value.is_exact() && value.only() == Some(Atom::Nil);
        match self.world.role(receiver) {
            Role::Controller if is_never_set && self.stays_unset(receiver, name) => Atom::Nil.into(),
            Role::Controller => value.loosened(),
            _ if self.is_all_seen(receiver, state, name) => {
                let is_set = self.world.assigners(receiver).of(name).at_birth && !value.is_empty();
                if is_set { value } else { value.or(&Atom::Nil.into()) }
            }
            _ if value.is_empty() && !self.assigns(name) => self.read_of_class(receiver, name).guess(),
            _ => value.loosened(),
        }
    }

    /// Whether nothing but the request's own code could assign the controller's variable.
    fn stays_unset(&mut self, controller: Receiver, name: Name) -> bool {
        let world = self.world;
        let assigned = world.assigners(controller).of(name);
        // One that no method of the app assigns is a gem's, or a view's.
        assigned.elsewhere
            && !(assigned.lazily || assigned.by_writer)
            && unknown_controller_above(&world.program, controller.class()).is_none()
            && !world.rails.is_named_by_unknown_macro(&world.program, controller.class(), name.trim_start_matches('@'))
            && ![Some(name), None].into_iter().any(|set| self.is_noted(Subject::ANYTHING, Note::VariableSet(set)))
    }

    /// Whether the flow sees every value that the variable is given.
    fn is_all_seen(&mut self, receiver: Receiver, state: State, name: Name) -> bool {
        let assigners = self.world.assigners(receiver);
        let assigned = assigners.of(name);
        if assigned.elsewhere || assigners.by_reflection || !(assigned.at_birth || assigned.by_writer) {
            return false;
        }
        if !assigned.by_writer {
            return true;
        }
        let (program, subject) = (&self.world.program, Subject::of(receiver, state.with(Row::Either)));
        let attribute = Name::new(name.trim_start_matches('@'));
        let is_known = |class: NamespaceId| program[class].is_app() && program[class].members.is_empty();
        let has_known_ancestors =
            self.world.role(receiver) == Role::Model || program.superclasses(receiver.class()).all(is_known);
        has_known_ancestors
            && !self.world.rails.is_declared_attribute(program, receiver.class(), attribute)
            && !self.is_noted(subject, Note::Assigned(attribute))
            && !self.is_noted(subject, Note::AnyAssigned)
            && self.ask(Query::StartsChanged).is_empty()
    }

    fn read_of_class(&mut self, receiver: Receiver, name: Name) -> Type {
        let world = self.world;
        let mut value = self.read_slot(Slot::Instance(world.variable_holder(receiver), name));
        if world.role(receiver) == Role::Controller {
            for class in world.program.superclasses(receiver.class()).filter(|&class| world.program[class].is_app()) {
                value.add(&self.read_slot(Slot::Shared(class, name)));
            }
        }
        if receiver.side.singleton {
            let set_at_load =
                world.sides(receiver).filter_map(|side| world.program[side.namespace].variables.get(&name));
            value.add(&set_at_load.map(|value| world.type_of(value)).collect());
        }
        value
    }

    /// A superclass's open receiver stands for this one too, so it sees the value as well.
    pub(super) fn write_instance(&mut self, receiver: Receiver, state: State, name: Name, value: &Type) {
        let (receiver, state) = self.holder_of(receiver, state);
        let (world, holder) = (self.world, self.world.variable_holder(receiver));
        let value = value.with_block_result(&Type::unknown());
        if self.has_context() {
            self.note_kept(&value);
            let slot =
                if has_own_fields(state) { Slot::Field(state.origin, name) } else { Slot::Instance(holder, name) };
            let stored =
                value.map_young(&|_, state| if state.row == Row::Fresh { state.with(Row::Stored) } else { state });
            self.ask(Query::Write(slot, if stored.is_empty() { Type::unknown() } else { stored }));
            return;
        }
        self.write_slot(Slot::Instance(holder, name), &value);
        if holder.open && world.role(holder) == Role::Controller {
            self.write_slot(Slot::Shared(holder.class(), name), &value);
        }
        if holder.side.singleton || world.role(holder) != Role::Model {
            for class in world.program.superclasses(holder.class()).filter(|&class| world.program[class].is_app()) {
                let open = world.receiver(Side { namespace: class, ..holder.side }, true);
                if open != holder {
                    self.write_slot(Slot::Instance(open, name), &value);
                }
            }
        }
    }
}

/// The member of an association can be reached under several origins, so it has no variables of its own.
fn has_own_fields(state: State) -> bool {
    !matches!(state.origin.birth(), None | Some(Birth::Member { .. }))
}
