//! The routines from which whole-app inference starts, and that of each entry point.

use rustc_hash::FxHashSet;

use super::facts::{Arguments, Code, Routine};
use super::types::{Receiver, Types};
use super::walker::distribute;
use super::world::World;
use crate::Name;
use crate::program::{Body, MethodId, NamespaceId, Side, Value, Visibility};
use crate::rails::{Cause, EntryId, Plan, Role, Sequence};

/// Requests come first, so that a method has its callers' arguments by the time it is first walked.
pub(super) fn seeds(world: &World) -> Vec<Routine> {
    let (program, entries) = (&world.program, &world.rails.entries);
    // A field is reached from the action that executes its schema, and a method is a seed anyway.
    let is_seed = |&id: &EntryId| !matches!(entries[id].plan, Plan::Field(..) | Plan::Method(_));
    let declared: Vec<Routine> =
        entries.ids().into_iter().filter(is_seed).map(|id| world.routine_of_entry(id)).collect();
    let own_method = |id: MethodId| {
        let method = &program[id];
        let (owner, class) = (method.owner, &program[method.owner.namespace]);
        let is_public = world.find(owner, method.name).is_some_and(|entry| entry.visibility == Visibility::Public);
        let is_action = world.rails.role(owner.namespace) == Role::Controller && !owner.singleton;
        let stands_alone = owner.singleton || (class.is_class && (is_public || !is_action));
        let has_code = matches!(method.body, Body::Def(..) | Body::Block(_));
        (has_code && stands_alone).then(|| Routine { code: Code::Method(id), receiver: world.receiver(owner, false) })
    };
    let routed: FxHashSet<NamespaceId> = declared.iter().map(|routine| routine.receiver.class()).collect();
    let callbacks = |class: NamespaceId| {
        let code = match world.rails.role(class) {
            Role::Model if world.rails.has_own_callbacks(class) => {
                vec![Sequence::Create { validate: true }, Sequence::Destroy].into_iter().map(Code::Sequence).collect()
            }
            Role::Controller if !routed.contains(&class) && world.rails.has_own_callbacks(class) => {
                vec![Code::Request(Name::default())]
            }
            _ => vec![],
        };
        code.into_iter().map(move |code| Routine { code, receiver: world.receiver(class.instances(), false) })
    };
    let classes = program.namespace_ids().filter(|&class| program[class].is_own());
    declared
        .into_iter()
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

impl World {
    pub fn routine_of_entry(&self, id: EntryId) -> Routine {
        let entry = &self.rails.entries[id];
        let code = match entry.plan {
            Plan::Request(action) => Code::Request(action),
            Plan::Field(..) => Code::Request(entry.name),
            Plan::BareField(field) => Code::Sequence(Sequence::Field(field)),
            Plan::Method(method) if let Some(routine) = self.routine_on(entry.receiver, method) => return routine,
            Plan::Method(_) | Plan::Hooks(_) => Code::Sequence(Sequence::Entry(id)),
        };
        Routine { code, receiver: Receiver::exactly(entry.receiver) }
    }

    /// A method that the app has written, inside the callbacks that stand around it if there are any.
    pub fn routine_on(&self, side: Side, name: Name) -> Option<Routine> {
        let class = side.namespace;
        let receiver = self.receiver(side, !self.program[class].is_class && !side.singleton);
        let entry = self.find(side, name).filter(|entry| self.written(Code::Method(entry.method)).is_some());
        let adds_something = |&sequence: &Sequence| {
            let stages = self.rails.stages(&self.program, class, sequence);
            !matches!(sequence, Sequence::Wrapped { .. } | Sequence::Hooks(_))
                || stages.iter().any(|stage| stage.callbacks().iter().any(|it| it.cause != Cause::Main))
        };
        let sequence = self
            .rails
            .sequence_for(&self.program, class, name, entry.is_some())
            .filter(|sequence| !side.singleton && adds_something(sequence));
        Some(Routine {
            code: sequence.map(Code::Sequence).or(entry.map(|entry| Code::Method(entry.method)))?,
            receiver,
        })
    }
}
