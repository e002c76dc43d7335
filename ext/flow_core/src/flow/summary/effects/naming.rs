//! How an effect is named in an answer. Nothing reads these names back.

use crate::Name;
use crate::document::{EffectKind, io_name};
use crate::flow::body::Call;
use crate::infer::Effect;

pub fn kind(effect: Effect) -> EffectKind {
    match effect {
        Effect::Sql(_) | Effect::Write => EffectKind::Write,
        Effect::Lock => EffectKind::Lock,
        Effect::Enqueue(_) => EffectKind::Enqueue,
        Effect::Io(_) => EffectKind::Io,
        Effect::Mail(_) => EffectKind::Mail,
        Effect::Broadcast => EffectKind::Broadcast,
        Effect::Cache => EffectKind::Cache,
        Effect::Notify(_) => EffectKind::Notify,
    }
}

/// Such as `insert orders`, a job's class, or `http Net::HTTP.post`. `receiver` stands for the call's own.
pub fn name(effect: Effect, call: &Call, receiver: Option<Name>) -> Name {
    match effect {
        Effect::Sql(sql) => sql.name(),
        Effect::Enqueue(enqueue) => enqueue.job,
        Effect::Lock => receiver.unwrap_or_else(|| "self".into()),
        Effect::Io(Some(channel)) => io_name(channel, &text_on(receiver, call), call.service),
        Effect::Mail(Some(name)) | Effect::Notify(Some(name)) => name,
        _ => text_on(receiver, call),
    }
}

/// `receiver.method` as it is written, or the label of a call that has no name.
pub fn call_text(call: &Call) -> Name {
    text_on(call.receiver, call)
}

/// The same, with another receiver or none.
pub fn text_on(receiver: Option<Name>, call: &Call) -> Name {
    match (receiver, call.method) {
        (Some(receiver), Some(method)) => format!("{receiver}.{method}").into(),
        _ => call.method.or(call.label).or(receiver).unwrap_or_else(|| "(block)".into()),
    }
}
