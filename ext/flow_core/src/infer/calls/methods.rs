//! Calls that reach a method which the app defines, by `def` or by a macro.

use super::{Outcome, Site, associations, beyond_app, records, send, send_named, vocabulary};
use crate::Name;
use crate::infer::facts::{Arguments, CallFacts, CallKind, Code, Routine};
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::infer::walker::{CallCx, Entered};
use crate::name::name;
use crate::program::{Body, MethodId, NamespaceId, Side, Storage};
use crate::rails::{Generated, Role, Sequence, class_near};

const MOST_DELEGATIONS: u8 = 6;

pub(super) fn call_method(cx: &mut CallCx, receiver: Receiver, row: Row, method: MethodId, site: &Site) -> Outcome {
    let world = cx.world;
    let is_scope = matches!(world.rails.generated(method), Some(Generated::Scope));
    match world.program[method].body {
        Body::Macro if is_scope => Outcome::quiet(Atom::Relation(receiver.class(), None)),
        Body::Block(_) if is_scope => call_scope(cx, Routine { code: Code::Method(method), receiver }, site),
        Body::Def(..) | Body::Block(_) => {
            let receiver = if cx.is_for_request() { receiver } else { world.shared_receiver(receiver, method) };
            let mut outcome =
                run(cx, Routine { code: Code::Method(method), receiver }, site.args, site.used, site.has_block);
            outcome.facts.inferred = world.program[method].has_rival;
            outcome
        }
        Body::Reader(Storage::Instance(name)) => Outcome::quiet(cx.read_instance(receiver, name)),
        Body::Reader(Storage::Shared(holder, name)) => Outcome::quiet(cx.read_shared(receiver, holder, name)),
        Body::Writer(storage) => {
            match storage {
                Storage::Instance(name) => cx.write_instance(receiver, name, &site.args.at(0)),
                Storage::Shared(holder, name) => cx.write(Slot::Shared(holder, name), &site.args.at(0)),
            }
            Outcome::quiet(site.args.at(0))
        }
        Body::Delegate { to, method: name } => {
            let mut outcome = delegate(cx, receiver, row, to, &site.named(name));
            if !outcome.facts.targets.is_empty() || !outcome.facts.before.is_empty() {
                let routine = Routine { code: Code::Method(method), receiver };
                cx.enter(routine, &Arguments::elsewhere(), Use::EffectsOnly, false);
                outcome.facts = CallFacts { kind: CallKind::Plain, targets: [routine].into(), ..CallFacts::default() };
            }
            outcome
        }
        Body::Foreign(name) => {
            beyond_app(cx, receiver, row, &site.named(name)).unwrap_or_else(|| Outcome::plain(Type::unknown()))
        }
        Body::Macro => world
            .rails
            .generated(method)
            .map(|meaning| call_generated(cx, receiver, row, meaning, site))
            .unwrap_or_default(),
        Body::Undefined => Outcome::default(),
    }
}

/// Links the call to a routine and passes it the arguments.
pub(super) fn run(cx: &mut CallCx, routine: Routine, args: &Arguments, used: Use, has_block: bool) -> Outcome {
    let Entered { returns, yields, block_self } = cx.enter(routine, args, used, has_block);
    let mut outcome =
        Outcome { yields, block_self: Some(block_self).filter(|it| !it.is_blank()), ..Outcome::plain(returns) };
    outcome.facts.targets.push(routine);
    if cx.keeps_facts()
        && routine.receiver == cx.routine().receiver
        && cx.world.role(routine.receiver) == Role::Controller
    {
        outcome.facts.arguments = Some(args.clone().into());
    }
    outcome
}

pub(super) fn run_sequence(cx: &mut CallCx, receiver: Receiver, sequence: Sequence) -> Outcome {
    let receiver = cx.world.receiver(receiver.side, receiver.open);
    run(cx, Routine { code: Code::Sequence(sequence), receiver }, &Arguments::default(), Use::EffectsOnly, false)
        .giving(Type::plain())
}

/// A scope that gives nil gives `all`.
fn call_scope(cx: &mut CallCx, scope: Routine, site: &Site) -> Outcome {
    let outcome = run(cx, scope, site.args, site.used, false);
    let loaded = outcome.returns.without(|atom| !matches!(atom, Atom::List(_)));
    let relation = Type::from(Atom::Relation(scope.receiver.class(), None));
    outcome.giving(if loaded.is_blank() { relation } else { loaded })
}

fn call_generated(cx: &mut CallCx, receiver: Receiver, row: Row, meaning: Generated, site: &Site) -> Outcome {
    match meaning {
        Generated::Association(id, accessor) => associations::association_call(cx, id, accessor, row, site),
        Generated::Attribute | Generated::Scope => Outcome::quiet(Type::plain()),
        Generated::Instance(class) => Outcome::quiet(cx.world.instance(class, true, Row::Either)),
        Generated::EnumSetter(_) => records::save(cx, receiver, if row == Row::New { row } else { Row::Stored }, true),
        Generated::Stored { rich_text: true } => Outcome::quiet(Type::foreign(name!("ActionText"))),
        Generated::Stored { rich_text: false } => Outcome::quiet(Atom::Attached(receiver.class())),
        Generated::StoredWriter(class, name) => {
            let mut outcome = Outcome::quiet(Type::plain());
            outcome.facts.stages.push((class, name));
            outcome
        }
        Generated::Event { id, saves } => {
            let mut outcome = run_sequence(cx, receiver, Sequence::Event { id, saves });
            outcome.facts.raises.extend(cx.world.rails.refusal_of(id, site.is_bang()));
            outcome
        }
    }
}

pub(super) fn delegate(cx: &mut CallCx, receiver: Receiver, row: Row, to: Name, site: &Site) -> Outcome {
    if cx.indirections() >= MOST_DELEGATIONS {
        return Outcome::quiet(Type::unknown());
    }
    cx.indirectly(|cx| {
        let (own, mut way) = (Type::from(Atom::Object(receiver, row)), vec![]);
        let target = if to == "self" {
            own
        } else if to.starts_with('@') {
            cx.read_instance(receiver, to)
        } else if to.starts_with(char::is_uppercase) {
            let class =
                class_near(&cx.world.program, receiver.class(), &to).or_else(|| cx.world.program.namespace_named(&to));
            class.map_or_else(|| Type::foreign(to), |class| cx.world.type_of(&class.into()))
        } else {
            to.split('.').fold(own, |object, reader| {
                let read = send_named(cx, &object, reader, &Arguments::default());
                way.extend(read.facts.into_implicit("delegate", reader));
                read.returns
            })
        };
        let mut outcome = send(cx, &target, &Site { on_self: to == "self", receiver_name: Some(to), ..*site });
        outcome.facts.before.splice(..0, way);
        outcome
    })
}

/// Lambdas from class bodies. With a `self_type` they run as `instance_exec` would.
pub(in crate::infer) fn call_procs(
    cx: &mut CallCx,
    procs: &Type,
    self_type: Option<&Type>,
    args: &Arguments,
) -> Outcome {
    let mut outcome = Outcome::default();
    for atom in procs.atoms().iter() {
        let Atom::Proc(closure) = *atom else { continue };
        let own = cx.world.type_of(&cx.world.program[closure].frame.self_value);
        let receivers: Vec<_> = self_type.unwrap_or(&own).receivers().collect();
        let top_level = Receiver::exactly(NamespaceId::OBJECT.instances());
        for receiver in if receivers.is_empty() { vec![top_level] } else { receivers } {
            let receiver = cx.world.receiver(receiver.side, receiver.open);
            outcome = outcome.or(run(cx, Routine { code: Code::Closure(closure), receiver }, args, Use::Value, false));
        }
    }
    outcome
}

/// A method that the app adds to one of Ruby's own classes.
pub(super) fn core_extension(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    let world = cx.world;
    let is_core_class = |side: &&Side| {
        matches!(
            world.name(side.namespace).as_str(),
            "String" | "Symbol" | "Array" | "Hash" | "Integer" | "Numeric" | "Date" | "Time" | "Object"
        )
    };
    let side = *world
        .hierarchy
        .definers(site.name)
        .iter()
        .filter(|side| !side.singleton)
        .find(is_core_class)
        .filter(|_| !vocabulary::is_core(site.name))?;
    let mut outcome = call_method(cx, Receiver::exactly(side), Row::Either, world.find(side, site.name)?.method, site);
    outcome.facts.inferred = true;
    Some(outcome)
}
