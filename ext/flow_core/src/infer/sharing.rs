//! Which of a controller's inherited methods are inferred once for all controllers.
//!
//! Whole-app inference needs controllers only for the arguments that they pass on, and a request infers its own
//! controller again. Walking each inherited helper once for every controller would be half of all the work.

use super::types::Receiver;
use super::world::World;
use crate::program::{Body, Method, MethodId, NamespaceId, Program, Side};
use crate::rails::{Rails, Role};
use crate::syntax::{Kind, Node, Var, VarScope};

/// For each method, whether it neither assigns an instance variable nor asks which controller it runs on.
pub(super) fn shareable_methods(program: &Program, rails: &Rails) -> Vec<bool> {
    let is_particular = |node: &Node| match &node.kind {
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
    };
    let may_serve_controllers = |owner: Side| {
        !owner.singleton && (!program[owner.namespace].is_class || rails.role(owner.namespace) == Role::Controller)
    };
    let is_shareable = |method: &Method| {
        may_serve_controllers(method.owner) && matches!(&method.body, Body::Def(def, _) if !def.body.any(is_particular))
    };
    program.method_ids().map(|id| is_shareable(&program[id])).collect()
}

impl World {
    /// The topmost controller that has this same method, standing for all below it.
    pub(super) fn shared_receiver(&self, receiver: Receiver, method: MethodId) -> Receiver {
        if receiver.side.singleton || self.role(receiver) != Role::Controller || !self.shareable[method.index()] {
            return receiver;
        }
        let owner = self.program[method].owner;
        let has_it = |&class: &NamespaceId| {
            self.program[class].is_app() && self.hierarchy.ancestors(class.instances()).contains(&owner)
        };
        let top = self.program.superclasses(receiver.class()).take_while(has_it).last();
        top.filter(|&top| top != receiver.class()).map_or(receiver, |top| self.receiver(top.instances(), true))
    }
}
