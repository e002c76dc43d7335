//! Which exception is which, and `rescue_from`, `retry_on` and `discard_on`.

use super::callbacks::Hook;
use super::{Eval, Rails, statuses};
use crate::Name;
use crate::program::{Invocation, NamespaceId, Place, Program, Value};

pub const ACTION_NOT_FOUND: &str = "AbstractController::ActionNotFound";

/// Exceptions of Ruby and Rails whose every usual source is known, so that a flow without one cannot raise them.
const TRACED: &[&str] = &[
    "ActiveRecord::RecordNotFound",
    "ActiveRecord::RecordInvalid",
    "ActionController::ParameterMissing",
    "NotImplementedError",
];

#[derive(Clone, Debug)]
pub struct Rescuer {
    /// `rescue_from`, `retry_on` or `discard_on`.
    pub declared_with: Name,
    pub exception: Name,
    pub handler: Option<Hook>,
    pub place: Place,
}

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    if !matches!(call.name.as_str(), "rescue_from" | "retry_on" | "discard_on") {
        return None;
    }
    let handler = call.option("with").or(call.block.map(Value::Closure)).map(|value| Hook::of(&value, "call"));
    let exceptions: Vec<_> = call.positional().iter().filter_map(|exception| eval.text_of(exception)).collect();
    let rescuer =
        |exception| Rescuer { declared_with: call.name, exception, handler: handler.clone(), place: call.place };
    eval.macros.class_mut(class).rescuers.extend(exceptions.into_iter().map(rescuer));
    Some(Value::Nil)
}

impl Rails {
    /// In the order that Rails tries them: the last declared first.
    pub fn rescuers<'a>(&'a self, program: &'a Program, class: NamespaceId) -> Vec<&'a Rescuer> {
        self.lineage(program, class).flat_map(|facts| &facts.rescuers).rev().collect()
    }

    /// The status that Rails gives when nothing rescues the exception. It goes by the exact class.
    pub fn unrescued_status(&self, exception: Name) -> Option<u16> {
        self.settings
            .rescue_responses
            .get(&exception)
            .copied()
            .or_else(|| statuses::of_exception(&exception))
            .or((exception == "Grape::Exceptions::ValidationErrors").then_some(400))
    }
}

/// Whether `rescue rescued` takes a `raised`. A gem's class that is not known is taken for a StandardError.
pub fn is_rescued_by(program: &Program, raised: Name, rescued: Name) -> bool {
    if raised == rescued || rescued == "Exception" {
        return true;
    }
    let Some(class) = program.namespace_named(&raised) else { return rescued == "StandardError" };
    let is_ancestor = program.linearize(class.instances()).iter().any(|side| program[side.namespace].name == rescued);
    is_ancestor || (rescued == "StandardError" && !program.inherits(class, "Exception"))
}

/// Whether Ruby, Rails or a gem may raise it from a call that is not known to.
pub fn may_come_unseen(program: &Program, exception: Name) -> bool {
    let is_app_class = program.namespace_named(&exception).is_some_and(|class| program[class].is_app());
    !is_app_class && !TRACED.contains(&exception.as_str())
}
