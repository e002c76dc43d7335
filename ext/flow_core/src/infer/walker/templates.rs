//! What is particular to a template: its locals, and the scene in which it is chosen.

use super::Walker;
use crate::Name;
use crate::infer::calls;
use crate::infer::context::Scene;
use crate::infer::facts::{Code, Routine};
use crate::infer::types::Type;
use crate::name::name;
use crate::rails::{Role, Sequence};
use crate::syntax::Call;

impl Walker<'_, '_> {
    /// Each key of `local_assigns` is a local.
    pub(super) fn receive_locals(&mut self) {
        let Some(template) = self.world.template(self.routine.code) else { return };
        let given = self.env.get(name!("local_assigns")).and_then(|locals| locals.shape()).unwrap_or_default();
        for &(name, _) in given.entries() {
            if self.env.get(name).is_none() {
                self.env.set(name, given.get(name).or_nil());
            }
        }
        if let Some((name, builder)) = calls::builder_of(template.language) {
            self.env.set(name, builder);
        }
    }

    /// The parser takes a local that a template is given for a call.
    pub(super) fn template_local(&self, call: &Call) -> Option<Type> {
        if call.receiver.is_some() || !call.args.is_empty() || call.block.is_some() || call.block_arg.is_some() {
            return None;
        }
        self.world.template(self.routine.code)?;
        let value = self.env.get(call.name)?;
        Some(if value.is_empty() { Type::unknown() } else { self.current(&value) })
    }

    pub(super) fn scene_for(&self, callee: Routine) -> Scene {
        let is_in_view = self.scene.is_in_view
            || self.world.template(callee.code).is_some()
            || matches!(callee.code, Code::Sequence(Sequence::Selection(_)));
        match self.world.role(callee.receiver) {
            Role::Controller if let Code::Request(action) = callee.code => Scene { action: Some(action), ..self.scene },
            Role::Controller if !is_in_view => Scene { action: self.dispatched_action(), ..self.scene },
            Role::Mailer => Scene { action: self.mail_action(), is_in_view, ..self.scene },
            _ => Scene { is_in_view, ..Scene::default() },
        }
    }

    /// The action to which another controller has handed the request.
    pub(super) fn dispatched_action(&self) -> Option<Name> {
        self.scene.action.filter(|_| self.world.role(self.routine.receiver) == Role::Controller)
    }

    /// The first method of a mailer on the way here.
    pub(super) fn mail_action(&self) -> Option<Name> {
        let Routine { code: Code::Method(method), receiver } = self.routine else { return self.scene.action };
        let is_mailer = self.world.role(receiver) == Role::Mailer && !receiver.side.singleton;
        self.scene.action.or(is_mailer.then(|| self.world.program[method].name))
    }
}
