//! Whether a job that is enqueued inside a transaction can start before that commits.

use super::{Rails, Role};
use crate::Name;
use crate::program::{NamespaceId, Program};

/// How a job is handed to its queue.
#[derive(Clone, Copy, Debug)]
pub enum Handover {
    /// As a mail that is delivered later.
    Mail,
    /// By a call on this receiver, as it is written.
    Call(Option<Name>),
}

impl Rails {
    /// Whether the job is sure to leave for a queue that the transaction around it does not cover.
    pub fn enqueues_at_once(&self, program: &Program, job: NamespaceId, handover: Handover) -> bool {
        if self.enqueues_after_commit(program, job) {
            return false;
        }
        match (self.role(job), handover) {
            (Role::ActiveJob, _) | (Role::Mailer, Handover::Mail) => !self.queue_is_in_database(program),
            (Role::Worker, _) => true,
            (_, Handover::Call(Some(queue))) => queue.trim_start_matches("::") == "Resque",
            _ => false,
        }
    }
}
