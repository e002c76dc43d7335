//! What `new` runs, and the object that it gives.

use super::records::Record;
use super::{Outcome, Site, assignment, hooks, methods};
use crate::infer::facts::{Arguments, CallKind};
use crate::infer::store::Use;
use crate::infer::types::{Atom, Making, Receiver, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::Side;
use crate::rails::Role;

/// `making` counts only for a record.
pub(super) fn instantiate(cx: &mut CallCx, class: Receiver, args: &Arguments, making: Making) -> Outcome {
    let world = cx.world;
    let role = world.role(class);
    let receiver = Receiver { side: Side { singleton: false, ..class.side }, open: class.open };
    let receiver = if role == Role::Model { named_by_type(cx, receiver, args) } else { receiver };
    let state = match role {
        Role::Model => State { row: Row::New, origin: cx.record_origin(receiver, making) },
        _ => State { row: Row::Either, origin: cx.object_origin(receiver, Type::array(&args.given)) },
    };
    let made = Type::from(Atom::Object(receiver, state));
    let site = Site { has_block: true, used: Use::EffectsOnly, ..Site::new(name!("initialize"), args) };
    let dispatch = world.dispatch(receiver, site.name, false);
    let found = dispatch.as_ref().map_or(&[][..], |dispatch| &dispatch.found);
    let mut outcome: Outcome =
        found.iter().map(|&(on, method)| methods::call_method(cx, on, state, method, &site)).collect();
    if matches!(role, Role::Model | Role::ActiveModel) && (found.is_empty() || role == Role::Model) && !args.is_empty()
    {
        outcome.facts.after = assignment::assign_attributes(cx, Record { receiver, state }, &args.at(0));
    }
    outcome.facts.after.extend(hooks::load_callbacks(cx, receiver, state, &[name!("initialize")]));
    let members = world.program.superclasses(class.class()).flat_map(|class| &world.program[class].members);
    for (index, member) in members.enumerate() {
        let by_keyword = args.option(member).filter(|value| !value.is_blank());
        cx.write_instance(
            receiver,
            state,
            format!("@{member}").into(),
            &by_keyword.unwrap_or_else(|| args.at(index)).or_nil(),
        );
    }
    if world.program.inherits(class.class(), "SimpleDelegator") {
        cx.write_instance(receiver, state, "@__wrapped".into(), &args.at(0));
    }
    (outcome.facts.kind, outcome.never_yields, outcome.is_from_code) = (CallKind::Plain, false, false);
    if outcome.yields.is_empty() {
        outcome = outcome.yielding([made]);
    }
    outcome.giving(made)
}

/// The attribute `type` chooses the class of a new record, whichever class is asked.
pub(super) fn named_by_type(cx: &CallCx, asked: Receiver, args: &Arguments) -> Receiver {
    let (world, shape) = (cx.world, args.at(0).shape());
    let Some((_, name)) = shape.iter().flat_map(|shape| shape.entries()).find(|(key, _)| *key == "type") else {
        return asked;
    };
    let named = match name.only() {
        Some(Atom::Str(name)) => world.program.namespace_named(&name),
        _ => None,
    };
    match named.filter(|&class| name.is_exact() && world.hierarchy.is_a(class, asked.class())) {
        Some(class) => Receiver::exactly(class.instances()),
        None => Receiver { open: true, ..asked },
    }
}
