//! The methods through which Rails and gems enter the app's classes.

use super::{Cause, Rails, Role, Sequence};
use crate::Name;
use crate::program::{NamespaceId, Program};

/// What a queue calls on a job.
pub const JOB_METHOD: &str = "perform";

/// What a service or a job is usually run by, the likeliest first.
pub const MAIN_METHODS: [&str; 5] = ["call", JOB_METHOD, "execute", "run", "process"];

/// What Rails calls on a controller in place of an action that it cannot find.
pub const ACTION_FALLBACK: &str = "action_missing";

impl Rails {
    /// By its ancestors, or by the folder that it is in.
    pub fn is_job(&self, program: &Program, class: NamespaceId) -> bool {
        matches!(self.unit_type(program, class).as_str(), "job" | "worker")
    }

    /// The sequence of callbacks that stands for an instance method. `is_written` says that the app defines it.
    pub fn sequence_for(
        &self,
        program: &Program,
        class: NamespaceId,
        method: Name,
        is_written: bool,
    ) -> Option<Sequence> {
        if self.stub_chain(program, class, method).iter().any(|hook| hook.cause == Cause::Main) {
            return Some(Sequence::Hooks(method));
        }
        Some(match (self.role(class), method.as_str(), is_written) {
            (Role::ActiveJob, JOB_METHOD, true) => Sequence::Wrapped { chain: method, method },
            (Role::Mailer, _, true) => Sequence::Wrapped { chain: "process_action".into(), method },
            (Role::Model, "create" | "create!", false) => Sequence::Create { validate: true },
            (Role::Model, "update" | "update!", false) => Sequence::Update { validate: true },
            (Role::Model, "destroy" | "destroy!", false) => Sequence::Destroy,
            _ => return None,
        })
    }
}
