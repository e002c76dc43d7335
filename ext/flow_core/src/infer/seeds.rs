//! The routines from which whole-app inference starts.

use super::facts::Arguments;
use super::types::Types;
use super::walker::distribute;
use crate::program::Value;
use rustc_hash::FxHashSet;

use super::facts::{Code, Routine};
use super::types::Receiver;
use super::world::World;
use crate::Name;
use crate::program::{Body, MethodId, NamespaceId, Visibility};
use crate::rails::{Role, Sequence};

/// Requests come first, so that a method has its callers' arguments by the time it is first walked.
pub(super) fn seeds(world: &World, actions: &[(Name, Name)]) -> Vec<Routine> {
    let program = &world.program;
    let request = |&(controller, action): &(Name, Name)| {
        Some(Routine {
            code: Code::Request(action),
            receiver: Receiver::exactly(program.namespace_named(&controller)?.instances()),
        })
    };
    let own_method = |id: MethodId| {
        let method = &program[id];
        let (owner, class) = (method.owner, &program[method.owner.namespace]);
        let is_public = world.find(owner, method.name).is_some_and(|entry| entry.visibility == Visibility::Public);
        let is_action = world.rails.role(owner.namespace) == Role::Controller && !owner.singleton;
        let stands_alone = owner.singleton || (class.is_class && (is_public || !is_action));
        let has_code = matches!(method.body, Body::Def(..) | Body::Block(_));
        (has_code && stands_alone).then(|| Routine { code: Code::Method(id), receiver: world.receiver(owner, false) })
    };
    let routed: FxHashSet<Name> = actions.iter().map(|(controller, _)| *controller).collect();
    let callbacks = |class: NamespaceId| {
        let code = match world.rails.role(class) {
            Role::Model if world.rails.has_own_callbacks(class) => {
                vec![Sequence::Create { validate: true }, Sequence::Destroy].into_iter().map(Code::Sequence).collect()
            }
            Role::Controller if !routed.contains(&world.name(class)) && world.rails.has_own_callbacks(class) => {
                vec![Code::Request(Name::default())]
            }
            _ => vec![],
        };
        code.into_iter().map(move |code| Routine { code, receiver: world.receiver(class.instances(), false) })
    };
    let classes = program.namespace_ids().filter(|&class| program[class].is_own());
    actions
        .iter()
        .filter_map(request)
        .chain(classes.flat_map(callbacks))
        .chain(program.method_ids().filter_map(own_method).filter(|&routine| !world.is_stub(routine)))
        .collect()
}

/// The `initialize` of each object that is made while classes load, with what it is given.
pub(super) fn constructions(world: &World) -> Vec<(Routine, Types)> {
    let call = |(class, given): &(NamespaceId, Vec<Value>)| {
        let code = Code::Method(world.find(class.instances(), "initialize".into())?.method);
        let args = Arguments::of(given.iter().map(|value| world.type_of(value)));
        Some((
            Routine { code, receiver: world.receiver(class.instances(), false) },
            distribute(world.written(code)?.params, &args),
        ))
    };
    world.program.constructions.iter().filter_map(call).collect()
}
