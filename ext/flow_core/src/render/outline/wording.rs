//! The words for an effect, a call, and a call that was not followed.

use super::node::{Kind, Node};
use crate::Name;
use crate::document::{EffectKind, Operation, Reason};
use crate::render::text::{effect_phrase, join};

pub fn effect_node(operation: &Operation, kind: EffectKind, effects: &[(EffectKind, Name)]) -> Node {
    let phrases = effects.iter().map(|&(kind, name)| effect_phrase(operation, kind, name));
    let mut text = join(phrases, if kind == EffectKind::Enqueue { " or " } else { ", " });
    if kind == EffectKind::Enqueue {
        text.extend((!operation.args_hint.is_empty()).then(|| format!("({})", join(&operation.args_hint, ", "))));
    }
    let names_call = kind == EffectKind::Write && !operation.writes.is_empty() && operation.label.is_none();
    Node {
        aside: if names_call { short_call(operation) } else { String::new() },
        ..Node::new(Kind::Effect(kind), text)
    }
}

/// The call as written, or its method alone at the end of a long chain.
pub fn short_call(operation: &Operation) -> String {
    const LONGEST: usize = 32;
    let text = operation.call_text();
    operation
        .method
        .filter(|_| operation.target.is_some() && text.len() > LONGEST)
        .map_or(text, |method| format!("….{method}"))
}

/// The node of a call that was not followed and may hide app code.
pub fn gap_node(operation: &Operation) -> Option<Node> {
    let aside = format!("({})", reason_text(operation.gap()?));
    Some(Node { aside, ..Node::new(Kind::Gap, operation.call_text()) })
}

pub fn reason_text(reason: Reason) -> &'static str {
    match reason {
        Reason::External => "external",
        Reason::UnknownReceiver => "unknown receiver",
        Reason::Dynamic => "dynamic",
        Reason::MaxDepth => "past max depth",
        Reason::Private => "private",
        Reason::Limit => "past the step limit",
    }
}
