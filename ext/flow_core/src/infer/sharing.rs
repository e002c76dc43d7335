//! Which of a controller's inherited methods are inferred once for all controllers.
//!
//! Whole-app inference needs controllers only for the arguments that they pass on, and a request infers its own
//! controller again. Walking each inherited helper once for every controller would be half of all the work.

use super::memo::remember;
use super::types::Receiver;
use super::world::World;
use crate::program::{Body, Method, MethodId, NamespaceId, Side};
use crate::rails::Role;
use crate::syntax::{Kind, Node, Var, VarScope};

const MANY_USERS: usize = 3;

/// Whether the code assigns an instance variable or asks which controller it runs on.
fn is_particular(node: &Node) -> bool {
    match &node.kind {
        Kind::Assign(assign) | Kind::OpAssign(_, assign) => {
            assign.target.any(|it| matches!(it.kind, Kind::Var(Var { scope: VarScope::Instance, .. })))
        }
        Kind::Call(call) => {
            call.is_on_self()
                && matches!(
                    call.name.as_str(),
                    "class" | "controller_name" | "controller_path" | "instance_variable_set"
                )
        }
        _ => false,
    }
}

impl World {
    fn is_shareable(&self, method: MethodId) -> bool {
        let Method { owner, body: Body::Def(def, _), place, .. } = &self.program[method] else { return false };
        let serves_controllers =
            !self.program[owner.namespace].is_class || self.rails.role(owner.namespace) == Role::Controller;
        serves_controllers
            && !self.program[place.file].is_stub
            && remember(|memo| &mut memo.shareable, method, || !def.body.any(is_particular))
    }

    /// The topmost controller that has this same method, standing for all below it. For a module that many
    /// controllers mix in, it is the class from which they all inherit.
    pub(super) fn shared_receiver(&self, receiver: Receiver, method: MethodId) -> Receiver {
        if self.role(receiver) == Role::View {
            let has_it = |&class: &NamespaceId| {
                self.role(Receiver::exactly(class.instances())) == Role::View
                    && self.hierarchy.is_a(class, self.program[method].owner.namespace)
            };
            return self
                .program
                .superclasses(receiver.class())
                .take_while(has_it)
                .last()
                .map_or(receiver, |top| Receiver::exactly(top.instances()));
        }
        if receiver.side.singleton || self.role(receiver) != Role::Controller || !self.is_shareable(method) {
            return receiver;
        }
        remember(
            |memo| &mut memo.shared,
            (receiver, method),
            || {
                let owner = self.program[method].owner.namespace;
                let above =
                    || self.program.superclasses(receiver.class()).take_while(|&class| self.program[class].is_app());
                let is_controller =
                    |side: &Side| !side.singleton && self.rails.role(side.namespace) == Role::Controller;
                let users: Vec<_> = self.topmost_users(owner).filter(is_controller).collect();
                let covers_all =
                    |&class: &NamespaceId| users.iter().all(|user| self.hierarchy.is_a(user.namespace, class));
                let common = above().find(covers_all).filter(|_| users.len() >= MANY_USERS);
                let top = common.or_else(|| above().take_while(|&class| self.hierarchy.is_a(class, owner)).last());
                top.filter(|&top| top != receiver.class()).map_or(receiver, |top| self.receiver(top.instances(), true))
            },
        )
    }
}
