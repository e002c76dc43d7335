//! Calls by which the app's code starts another entry point, and what a channel inherits.

use super::{Outcome, Site, methods, send};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::Arguments;
use crate::infer::store::Use;
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::{CallCx, Invocation};
use crate::infer::{Code, Effect, Routine, Statuses};
use crate::rails::{Sequence, TASK_CLASS, task_name};

/// `OrdersController.action(:show)` is known by this and then the controller and the action.
const RACK_ACTION: &str = "Rack action ";

/// `Rake::Task["name"].invoke`, and the `call` of a controller's action.
pub(super) fn object_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    match site.name.as_str() {
        "[]" if path == TASK_CLASS || path == "Rake" => {
            let tasks: Type =
                site.args.at(0).names().map(|task| Type::foreign(format!("{TASK_CLASS} {task}"))).collect();
            Some(Outcome::quiet(if tasks.is_empty() { Type::foreign(format!("{TASK_CLASS} ")) } else { tasks }))
        }
        "invoke" | "execute" if let Some(task) = path.strip_prefix(TASK_CLASS)?.strip_prefix(' ') => {
            Some(if task.is_empty() { Outcome::unfollowed(Reason::Dynamic) } else { run_entry(cx, task_name(task)) })
        }
        "call" => {
            let (controller, action) = path.strip_prefix(RACK_ACTION)?.split_once('#')?;
            Some(run_request(
                cx,
                Receiver::exactly(cx.world.program.namespace_named(controller)?.instances()),
                action.into(),
            ))
        }
        _ => None,
    }
}

/// A task that the app does not define is a gem's.
pub(super) fn run_entry(cx: &mut CallCx, name: Name) -> Outcome {
    let entries = &cx.world.rails.entries;
    let Some(id) = entries.named(name) else { return Outcome::plain(Type::plain()) };
    methods::run_sequence(
        cx,
        Receiver::exactly(entries[id].receiver),
        State::UNKNOWN,
        Sequence::Entry(id),
        &Arguments::default(),
    )
}

/// `dispatch` and `action`, on a controller or on its class.
pub(super) fn dispatch_call(cx: &mut CallCx, controller: Receiver, site: &Site) -> Option<Outcome> {
    let (world, actions) = (cx.world, site.args.at(0));
    let class = Receiver::exactly(controller.class().instances());
    Some(match site.name.as_str() {
        "dispatch" if actions.names().next().is_none() => Outcome::unfollowed(Reason::Dynamic),
        "dispatch" => actions.names().map(|action| run_request(cx, class, action)).collect(),
        "action" if controller.side.singleton && actions.names().next().is_none() => {
            Outcome::unfollowed(Reason::Dynamic)
        }
        "action" if controller.side.singleton => Outcome::quiet(
            actions
                .names()
                .map(|action| Type::foreign(format!("{RACK_ACTION}{}#{action}", world.name(class.class()))))
                .collect::<Type>(),
        ),
        _ => return None,
    })
}

fn run_request(cx: &mut CallCx, receiver: Receiver, action: Name) -> Outcome {
    let (world, args) = (cx.world, Arguments::default());
    let (routine, own) =
        (Routine { code: Code::Request(action), receiver }, Atom::Object(receiver, State::UNKNOWN).into());
    let mut outcome =
        methods::run(cx, Invocation { routine, own, args: &args, used: Use::EffectsOnly, has_block: false });
    if world.rails.has_template(&world.program, receiver.class(), action) == Some(true) {
        outcome.facts.statuses.add(&Statuses::of(&[200]));
    }
    let handled = world.rails.rescuers(&world.program, receiver.class());
    outcome.giving(Type::plain()).rescuing(handled.into_iter().map(|rescuer| rescuer.exception))
}

pub(super) fn channel_call(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    let world = cx.world;
    match (site.name.as_str(), world.rails.entries.identifiers.get(&site.name)) {
        (_, Some(&connection)) => Some(send(cx, &world.instance(connection, false, State::UNKNOWN), site)),
        ("params", _) => Some(Outcome::quiet(Type::plain())),
        ("transmit", _) => Some(Outcome::plain(Type::plain()).with_effect(Effect::Broadcast)),
        _ => None,
    }
}
