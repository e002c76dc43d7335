//! What one operation means to a reader, taken from its own keys alone.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Operation, OperationType, Reason};
use crate::Name;

/// Every way in which an operation can be seen from outside the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    Write,
    Lock,
    Enqueue,
    Mail,
    Io,
    Broadcast,
    Cache,
    Notify,
    Response,
}

impl EffectKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Write => "write",
            Self::Lock => "lock",
            Self::Enqueue => "enqueue",
            Self::Mail => "mail",
            Self::Io => "io",
            Self::Broadcast => "broadcast",
            Self::Cache => "cache",
            Self::Notify => "notify",
            Self::Response => "respond",
        }
    }
}

impl From<Effect> for EffectKind {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Write => Self::Write,
            Effect::Lock => Self::Lock,
            Effect::Io => Self::Io,
            Effect::Mail => Self::Mail,
            Effect::Broadcast => Self::Broadcast,
            Effect::Cache => Self::Cache,
            Effect::Notify => Self::Notify,
        }
    }
}

/// The name of a response whose status is computed at run time.
pub const UNKNOWN_STATUS: &str = "unknown";

impl Operation {
    /// `receiver.method` as written, or the label of a call that has no name.
    pub fn call_text(&self) -> String {
        match (self.target.or(self.receiver), self.method.or(self.render_method), self.label) {
            (Some(target), Some(method), _) => format!("{target}.{method}"),
            (_, Some(name), _) | (_, None, Some(name)) | (Some(name), None, None) => name.to_string(),
            (None, None, None) => self.step.map_or("(block)", Name::as_str).to_owned(),
        }
    }

    /// The statuses that this answers or halts with, sorted.
    pub fn statuses(&self) -> Vec<u16> {
        let mut statuses: Vec<u16> =
            self.status_code.iter().chain(&self.status_codes).chain(&self.halts).copied().collect();
        statuses.sort_unstable();
        statuses.dedup();
        statuses
    }

    pub fn responds(&self) -> bool {
        self.op_type == OperationType::Response
            || self.status_code.is_some()
            || !self.status_codes.is_empty()
            || !self.halts.is_empty()
    }

    /// Neither a guess nor one of several candidates.
    pub fn is_certain(&self) -> bool {
        !self.inferred && self.candidates.is_empty()
    }

    /// Why this may hide app code. A call into Ruby, Rails or a gem is no gap.
    pub fn gap(&self) -> Option<Reason> {
        let dynamic = self.op_type == OperationType::DynamicDispatch && self.links().next().is_none();
        let unexplained = (self.resolved == Some(false)).then_some(Reason::UnknownReceiver);
        self.reason.or(dynamic.then_some(Reason::Dynamic)).or(unexplained).filter(|&why| why != Reason::External)
    }

    /// The kind of effect that this has, other than a response.
    pub fn effect_kind(&self) -> Option<EffectKind> {
        // A document need not have `effect` keys, and `lock!` is a lock unless it was looked up and is not one.
        let bare_lock = self.method.is_some_and(|method| method == "lock!")
            && self.resolved.is_none()
            && self.links().next().is_none();
        match self.effect {
            _ if self.op_type == OperationType::Async => Some(EffectKind::Enqueue),
            Some(effect) => Some(effect.into()),
            None => bare_lock.then_some(EffectKind::Lock),
        }
    }

    /// What this does itself, responses aside: `(Write, "insert orders")`, `(Enqueue, "ShipJob")`.
    pub fn own_effects(&self) -> Vec<(EffectKind, Name)> {
        let Some(kind) = self.effect_kind() else { return Vec::new() };
        let subject = || self.target.or(self.receiver);
        let names = match (kind, self.detail) {
            // A call that opens a model's sequence leaves the write to that step.
            (EffectKind::Write, _) if !self.writes.is_empty() || self.links().next().is_some() => self.writes.clone(),
            (EffectKind::Enqueue, _) if !self.enqueues.is_empty() => self.enqueues.clone(),
            (EffectKind::Enqueue, _) => vec![subject().unwrap_or_else(|| self.call_text().into())],
            (EffectKind::Lock, _) => vec![subject().unwrap_or_else(|| "self".into())],
            (EffectKind::Io, Some(detail)) => vec![io_name(detail, &self.call_text(), self.service)],
            (EffectKind::Mail | EffectKind::Notify, Some(detail)) => vec![detail],
            _ => vec![self.call_text().into()],
        };
        // A write can enqueue too, as attaching a file does.
        let jobs = self.enqueues.iter().filter(|_| kind != EffectKind::Enqueue).map(|&job| (EffectKind::Enqueue, job));
        names.into_iter().map(|name| (kind, name)).chain(jobs).collect()
    }

    /// Its `nested` operations run inside a database transaction.
    pub fn wraps_in_transaction(&self) -> bool {
        self.op_type == OperationType::Transaction || self.yields_in_transaction
    }

    pub fn runs_after_commit(&self) -> bool {
        self.callback.is_some_and(|callback| callback.starts_with("after_") && callback.ends_with("commit"))
    }

    pub fn runs_after_rollback(&self) -> bool {
        self.callback.is_some_and(|callback| callback == "after_rollback")
    }

    pub fn is_rescue_from(&self) -> bool {
        self.callback.is_some_and(|callback| callback == "rescue_from")
    }
}

/// `http Stripe::Refund.create`. The service is added where the call as it is written does not name it.
pub fn io_name(channel: Name, call: &str, service: Option<Name>) -> Name {
    match service.filter(|service| !call.to_lowercase().starts_with(&service.to_lowercase())) {
        Some(service) => format!("{channel} {call} ({service})").into(),
        None => format!("{channel} {call}").into(),
    }
}
