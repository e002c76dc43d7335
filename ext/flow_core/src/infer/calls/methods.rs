//! Calls that reach a method which the app defines, by `def` or by a macro.

use super::records::Record;
use super::saves::OnFailure;
use super::{Outcome, Site, associations, beyond_app, changes, dirty, saves, send, send_named, vocabulary};
use crate::Name;
use crate::infer::facts::{Arguments, CallFacts, CallKind, Code, Implicit, Routine};
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::{CallCx, Entered, Invocation};
use crate::name::name;
use crate::program::{Body, MethodId, NamespaceId, Side, Storage};
use crate::rails::{Generated, Sequence, class_near};

const MOST_DELEGATIONS: u8 = 6;

pub(super) fn call_method(cx: &mut CallCx, receiver: Receiver, state: State, method: MethodId, site: &Site) -> Outcome {
    let world = cx.world;
    let is_scope = matches!(world.rails.generated(method), Some(Generated::Scope));
    let call = |cx: &CallCx, receiver: Receiver| Invocation {
        routine: Routine { code: Code::Method(method), receiver },
        own: real_self(cx, receiver, state, site).with_trail(site.trail),
        args: site.args,
        used: site.used,
        has_block: site.has_block,
    };
    match world.program[method].body {
        Body::Macro if is_scope => Outcome::quiet(Atom::Relation(receiver.class(), None)),
        Body::Block(_) if is_scope => {
            call_scope(cx, Invocation { has_block: false, ..call(cx, receiver) }).given_by_code()
        }
        Body::Def(..) | Body::Block(_) => {
            let receiver = if cx.has_context() { receiver } else { world.shared_receiver(receiver, method) };
            let mut outcome = run(cx, call(cx, receiver));
            outcome.facts.inferred = world.program[method].has_rival && !outcome.facts.targets.is_empty();
            outcome.given_by_code()
        }
        Body::Reader(Storage::Instance(name)) => {
            changes::note_read(cx, receiver, state, world.program[method].name);
            Outcome::quiet(cx.read_instance(receiver, state, name)).given_by_code()
        }
        Body::Reader(Storage::Shared(holder, name)) => Outcome::quiet(cx.read_shared(receiver, holder, name)),
        Body::Writer(storage) => {
            let value = site.args.at(0);
            match storage {
                Storage::Instance(name) => {
                    cx.write_instance(receiver, state, name, &value);
                    changes::note_declared_writer(cx, receiver, state, name.trim_start_matches('@').into());
                }
                Storage::Shared(holder, name) => cx.write(Slot::Shared(holder, name), &value),
            }
            Outcome::quiet(value)
        }
        Body::Delegate { to, method: name, allows_nil } => {
            let mut outcome = delegate(cx, receiver, state, to, &site.named(name));
            let does_more_than_read =
                |way: &Implicit| way.call.matters() || !way.call.before.is_empty() || !way.call.after.is_empty();
            if !outcome.facts.targets.is_empty() || outcome.facts.before.iter().any(does_more_than_read) {
                outcome.facts =
                    run(cx, Invocation { used: Use::EffectsOnly, has_block: false, ..call(cx, receiver) }).facts;
            }
            outcome.facts.is_repeated |= allows_nil;
            outcome.given_by_code()
        }
        Body::Foreign(name) => {
            beyond_app(cx, receiver, state, &site.named(name)).unwrap_or_else(|| Outcome::plain(Type::unknown()))
        }
        Body::Macro => match world.rails.generated(method) {
            Some(meaning) => call_generated(cx, receiver, state, meaning, site),
            None => Outcome::default(),
        },
        Body::Undefined => Outcome::default(),
    }
}

/// Two services that inherit one `call` share its step, and `self` in it is still one of those two.
fn real_self(cx: &CallCx, receiver: Receiver, state: State, site: &Site) -> Type {
    let is_member = |atom: &Atom| matches!(atom, Atom::Object(member, _) if cx.world.hierarchy.ancestors(member.side).contains(&receiver.side));
    let members = site.members.without(|atom| !is_member(atom));
    if members.has_objects() {
        members.atoms().iter().map(|&atom| Type::from(atom)).collect()
    } else {
        Atom::Object(receiver, state).into()
    }
}

/// Links the call to a routine and passes it the arguments.
pub(super) fn run(cx: &mut CallCx, call: Invocation) -> Outcome {
    let Entered { target, returns, yields, block_self, never_yields, throws, is_silent, statuses } = cx.enter(call);
    if is_silent {
        return Outcome { never_yields, ..Outcome::quiet(returns) };
    }
    let block_self = Some(block_self).filter(|it| !it.is_blank());
    let facts = CallFacts { kind: CallKind::Plain, targets: [target].into(), statuses, ..CallFacts::default() };
    Outcome { yields, block_self, never_yields, throws, facts, ..Outcome::quiet(returns) }
}

pub(super) fn run_sequence(
    cx: &mut CallCx,
    receiver: Receiver,
    state: State,
    sequence: Sequence,
    args: &Arguments,
) -> Outcome {
    let receiver = cx.world.receiver(receiver.side, receiver.open);
    let (routine, own) = (Routine { code: Code::Sequence(sequence), receiver }, Atom::Object(receiver, state).into());
    run(cx, Invocation { routine, own, args, used: Use::EffectsOnly, has_block: false }).giving(Type::plain())
}

/// A scope that gives nil gives `all`.
fn call_scope(cx: &mut CallCx, call: Invocation) -> Outcome {
    let outcome = run(cx, call);
    let loaded = outcome.returns.without(|atom| !matches!(atom, Atom::List(_)));
    let relation = Type::from(Atom::Relation(call.routine.receiver.class(), None)).with_trail(outcome.returns.trail);
    outcome.giving(if loaded.is_blank() { relation } else { loaded })
}

fn call_generated(cx: &mut CallCx, receiver: Receiver, state: State, meaning: Generated, site: &Site) -> Outcome {
    let record = Record { receiver, state };
    match meaning {
        Generated::Association(id, accessor) => associations::association_call(cx, id, accessor, record, site),
        Generated::Attribute if site.name.is_writer() => {
            changes::note_declared_writer(cx, receiver, state, site.name.trim_end_matches('=').into());
            Outcome::quiet(Type::plain())
        }
        Generated::Attribute => dirty::tracking_call(cx, record, site).unwrap_or_else(|| Outcome::quiet(Type::plain())),
        Generated::Scope => Outcome::quiet(Type::plain()),
        Generated::Instance(class) => Outcome::quiet(cx.world.instance(class, true, State::UNKNOWN)),
        Generated::EnumSetter(attribute, label) => {
            changes::note_assignment(cx, record, attribute, &Atom::Str(label).into());
            saves::save(cx, record.likely_stored(), OnFailure::Raises)
        }
        Generated::Typed(class) => {
            changes::note_read(cx, receiver, state, site.name);
            typed_attribute(cx, class)
        }
        Generated::Stored { rich_text: true, .. } => Outcome::quiet(Type::foreign(name!("ActionText"))),
        Generated::Stored { name, .. } => Outcome::quiet(Atom::Attached(receiver.class(), name)),
        Generated::StoredWriter(_, name) => {
            changes::note_staged(cx, record, name, &Type::plain());
            Outcome::quiet(Type::plain())
        }
    }
}

/// The first read of an attribute has its type convert what was assigned or loaded.
fn typed_attribute(cx: &mut CallCx, own_type: NamespaceId) -> Outcome {
    let (object, mut outcome) = (cx.world.instance(own_type, false, State::UNKNOWN), Outcome::quiet(Type::plain()));
    for method in ["cast", "cast_value", "deserialize"] {
        if cx.world.find(own_type.instances(), method.into()).is_some() {
            let converted = send_named(cx, &object, method, &Arguments::of([Type::plain()]));
            outcome.returns.add(&converted.returns);
            let call = converted.facts.into_implicit("type", method);
            outcome
                .facts
                .before
                .extend(call.map(|call| Implicit { condition: Some("if it is not yet read".into()), ..call }));
        }
    }
    outcome
}

pub(super) fn delegate(cx: &mut CallCx, receiver: Receiver, state: State, to: Name, site: &Site) -> Outcome {
    if cx.indirections() >= MOST_DELEGATIONS {
        return Outcome::quiet(Type::unknown());
    }
    cx.indirectly(|cx| {
        let (own, mut way) = (site.own(Atom::Object(receiver, state)), vec![]);
        let target = if to == "self" {
            own
        } else if to.starts_with('@') {
            let held = cx.read_instance(receiver, state, to);
            if site.trail.has_loop() { held } else { held.out_of_loop(None) }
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
        // With `allow_nil:` it gives nil for a target that is not there.
        if to == "self" { outcome } else { outcome.loosened() }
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
        let mut objects: Vec<_> = self_type.unwrap_or(&own).objects().collect();
        if objects.is_empty() {
            objects.push((Receiver::exactly(NamespaceId::OBJECT.instances()), State::UNKNOWN));
        }
        for (receiver, state) in objects {
            let receiver = cx.world.receiver(receiver.side, receiver.open);
            let (routine, own) = (
                Routine { code: Code::Closure(closure), receiver },
                Type::from(Atom::Object(receiver, state)).with_trail(self_type.unwrap_or(&own).trail),
            );
            outcome = outcome.or(run(cx, Invocation { routine, own, args, used: Use::Value, has_block: false }));
        }
    }
    outcome.given_by_code()
}

/// A method that the app adds to one of Ruby's own classes.
pub(super) fn core_extension(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    if vocabulary::is_core(site.name) {
        return None;
    }
    let world = cx.world;
    let is_core_class = |side: &&Side| {
        matches!(
            world.name(side.namespace).as_str(),
            "String" | "Symbol" | "Array" | "Hash" | "Integer" | "Numeric" | "Date" | "Time" | "Object"
        )
    };
    let side = *world.hierarchy.definers(site.name).iter().filter(|side| !side.singleton).find(is_core_class)?;
    let mut outcome =
        call_method(cx, Receiver::exactly(side), State::UNKNOWN, world.find(side, site.name)?.method, site);
    outcome.facts.inferred = true;
    Some(outcome)
}
