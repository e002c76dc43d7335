//! The macros that add to a model's, a job's or any other object's callback chains.

use super::Eval;
use super::callbacks::{Callback, Change, declare, hooks_in, kind_named, reset};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Invocation, NamespaceId, Value};

const MODEL_EVENTS: &[&str] = &["validation", "save", "create", "update", "destroy", "touch", "initialize", "find"];
const OTHER_EVENTS: &[&str] = &["perform", "enqueue", "deliver", "subscribe", "unsubscribe", "processing"];

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    match call.name.as_str() {
        "define_model_callbacks" => eval.macros.class_mut(class).events.extend(call.names()),
        "set_callback" | "skip_callback" => set_callback(eval, class, call)?,
        "on_subscribe" | "on_unsubscribe" => {
            event_macro(eval, class, call, FilterKind::After, &call.name["on_".len()..])?
        }
        "reset_callbacks" => reset(eval, call, &call.arg(0).name()?),
        "clear_validators!" => reset(eval, call, "validate"),
        name => {
            let (kind, event) = name.split_once('_')?;
            event_macro(eval, class, call, kind_named(kind)?, event)?;
        }
    }
    Some(Value::Nil)
}

fn event_macro(eval: &mut Eval, class: NamespaceId, call: &Invocation, kind: FilterKind, event: &str) -> Option<()> {
    let after = kind == FilterKind::After;
    let (chain, on, runs_as_declared): (_, &[&str], _) = match event {
        "commit" if !after => ("before_commit", &[], false),
        "commit" | "rollback" => (event, &[], eval.macros.settings.commits_in_order()),
        "save_commit" => ("commit", &["create", "update"], eval.macros.settings.commits_in_order()),
        "create_commit" | "update_commit" | "destroy_commit" => {
            ("commit", &[event.trim_end_matches("_commit")], eval.macros.settings.commits_in_order())
        }
        _ if OTHER_EVENTS.contains(&event) => (event, &[], false),
        _ if is_model_event(eval, class, event) => (event, &[], true),
        _ => return None,
    };
    // After callbacks run from the end of the chain, so Rails prepends those that should run as declared.
    let change = if after && runs_as_declared { Change::Prepend } else { Change::Append };
    let label = if chain == "commit" { "after_commit" } else { call.name.as_str() };
    for hook in hooks_in(call, &object_method(eval, class, call.name.split('_').next()?, chain)) {
        let on = (!on.is_empty()).then(|| on.iter().copied().map(Name::new).collect());
        declare(eval, call, chain, change, Callback { on, ..Callback::new(kind, label, hook) });
    }
    Some(())
}

fn is_model_event(eval: &Eval, class: NamespaceId, event: &str) -> bool {
    MODEL_EVENTS.contains(&event)
        || eval.macros.lineage(&eval.program, class).any(|facts| facts.events.contains(&event.into()))
}

/// What Rails calls on an object that is given as a callback: `before_save` in a model, but `before` in a job.
fn object_method(eval: &Eval, class: NamespaceId, kind: &str, chain: &str) -> String {
    let names_chain = matches!(chain, "commit" | "rollback" | "before_commit") || is_model_event(eval, class, chain);
    if names_chain { format!("{kind}_{chain}") } else { kind.into() }
}

fn set_callback(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<()> {
    let chain = call.arg(0).name()?;
    let written = call.arg(1).name().filter(|kind| kind_named(kind).is_some());
    let kind = written.unwrap_or("before".into());
    let rest = Invocation { args: call.args[1 + usize::from(written.is_some())..].to_vec(), ..call.clone() };
    let change = if call.name == "skip_callback" { Change::Skip } else { Change::Append };
    for hook in hooks_in(&rest, &object_method(eval, class, &kind, &chain)) {
        declare(
            eval,
            &rest,
            &chain,
            change,
            Callback::new(kind_named(&kind)?, format!("{kind}_{chain}").as_str(), hook),
        );
    }
    Some(())
}
