//! When an enqueue takes effect. Each release of Rails since 7.2 has its own rule.

use super::{Rails, Role};
use crate::program::{NamespaceId, Program, Value};

pub(super) const AFTER_COMMIT: &str = "enqueue_after_transaction_commit";

/// The adapters that answer no when Rails 7.2 asks whether to wait for the commit.
const IMMEDIATE_ADAPTERS: &[&str] = &["inline", "delayed_job", "good_job", "queue_classic"];

const DATABASE_ADAPTERS: &[&str] = &["delayed_job", "good_job", "que", "queue_classic"];

fn is_one_of(value: Option<&Value>, words: &[&str]) -> bool {
    value.and_then(Value::name).is_some_and(|name| words.contains(&name.as_str()))
}

impl Rails {
    /// Whether enqueuing this job, or this mailer's mail, waits for the transaction around it to commit.
    pub fn enqueues_after_commit(&self, program: &Program, class: NamespaceId) -> bool {
        let delivery_job = || {
            let job = self.settings.of_class(program, class, "delivery_job")?;
            job.namespace().or_else(|| program.namespace_named(&job.name()?))
        };
        match self.role(class) {
            Role::ActiveJob => self.job_waits(program, class),
            Role::Mailer => (delivery_job().or_else(|| program.namespace_named("ActiveJob::Base")))
                .is_some_and(|job| self.job_waits(program, job)),
            Role::Worker => self.settings.value("transactional_push").is_some(),
            _ => false,
        }
    }

    fn job_waits(&self, program: &Program, job: NamespaceId) -> bool {
        let settings = &self.settings;
        let own = program.shared_value(job, job, AFTER_COMMIT.into());
        let either = settings.of_class(program, job, AFTER_COMMIT);
        // With no Gemfile.lock, the release is one in which the setting means what it says.
        let release = settings.installed.unwrap_or(match either {
            Some(Value::Sym(_)) => (7, 2),
            Some(_) => (8, 2),
            None => settings.defaults.unwrap_or_default(),
        });
        match release {
            (..=6, _) | (7, ..=1) => false,
            // Any value but `:always` and `:never` leaves it to the adapter, even `false`.
            (7, _) => {
                let asks_adapter = either.map_or(settings.has_defaults((7, 2)), |it| !is_one_of(Some(it), &["never"]));
                let adapter = settings.of_class(program, job, "queue_adapter");
                is_one_of(either, &["always"]) || (asks_adapter && !is_one_of(adapter, IMMEDIATE_ADAPTERS))
            }
            // In the app's configuration only `:always` counts, and `true` does not.
            (8, 0) => is_one_of(either, &["always"]) || matches!(own, Some(Value::Bool(true))),
            (8, 1) => own.is_some_and(Value::is_true),
            _ => either.map_or(settings.has_defaults((8, 2)), Value::is_true),
        }
    }

    /// Whether Active Job's queue is a table, so that an enqueue is part of the transaction around it.
    pub fn queue_is_in_database(&self, program: &Program) -> bool {
        let base = program.namespace_named("ActiveJob::Base");
        is_one_of(base.and_then(|base| self.settings.of_class(program, base, "queue_adapter")), DATABASE_ADAPTERS)
    }
}
