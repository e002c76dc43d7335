//! What a stub's methods say through `FlowStub`, where no Ruby or Rails of their own would say it.

use super::records::Record;
use super::{Outcome, Site, changes, foreign, methods, vocabulary};
use crate::Name;
use crate::document::Reason;
use crate::infer::effect::Effect;
use crate::infer::facts::CallKind;
use crate::infer::types::{Atom, Making, Receiver, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::program::{NamespaceId, Side};
use crate::rails::{Role, STUB_API, Sequence, Verb};

/// An object that takes any reader and writer, as an interactor's context does.
const BAG: &str = "FlowStub::Bag";

pub(super) fn stub_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    if path == BAG {
        return bag_call(cx, site);
    }
    if path != STUB_API {
        return None;
    }
    let (world, args) = (cx.world, site.args);
    let name_at = |index| args.at(index).names().next();
    Some(match site.name.as_str() {
        "maybe" | "value" => Outcome::quiet(Type::plain()),
        "unknown" => Outcome::quiet(Type::unknown()),
        "stored" => {
            let records = stored(cx, &args.at(0));
            let tables: Vec<_> = records.receivers().filter_map(|record| world.rails.table(record.class())).collect();
            Outcome::quiet(super::reads::loaded_alone(cx, records)).reading(tables)
        }
        "class_of" => Outcome::quiet(
            args.at(0).flattened().map(|atom| model_of(atom).map(|it| world.class_object(it)).unwrap_or_default()),
        ),
        "class_named_after" => Outcome::quiet(classes_named_after(cx, &args.at(0), &name_at(1)?)),
        "defines?" => Outcome::quiet(defines(cx, &args.at(0), &args.at(1))),
        "changes" => {
            changes::note_any_assignments(cx, &args.at(0));
            Outcome::quiet(Type::plain())
        }
        "assigns" => {
            for record in Record::all_in(&args.at(0)) {
                args.at(1).names().for_each(|name| changes::note_assignment(cx, record, name, &args.at(2)));
            }
            Outcome::quiet(Type::plain())
        }
        "write" => {
            let verb = [Verb::Insert, Verb::Update, Verb::Delete]
                .into_iter()
                .find(|it| Some(it.word().into()) == name_at(0))?;
            Outcome::plain(Type::plain()).writing(args.at(1).names().map(|table| verb.on(table)))
        }
        "io" => {
            let mut outcome = Outcome::plain(Type::plain()).with_effect(Effect::Io(name_at(0)));
            outcome.facts.service = name_at(1);
            outcome
        }
        "enqueue" => Outcome::of(CallKind::Enqueue, Type::plain()).with_effect(Effect::enqueue(name_at(0)?)),
        "run" => run_chain(cx, site),
        "template" => super::views::render_component(cx, &args.at(0)),
        "view" => Outcome::quiet(super::views::view_or_default(cx, &args.at(0))).given_by_code(),
        _ => Outcome::unfollowed(Reason::Dynamic),
    })
}

fn stored(cx: &mut CallCx, classes: &Type) -> Type {
    let mut records = Type::default();
    for class in classes.atoms().iter().filter_map(model_of) {
        let receiver = cx.world.receiver(class.instances(), true);
        let state = State { row: Row::Stored, origin: cx.record_origin(receiver, Making::Found) };
        records.add(&Atom::Object(receiver, state).into());
    }
    if records.is_empty() { Type::unknown() } else { records.loosened() }
}

fn model_of(atom: &Atom) -> Option<NamespaceId> {
    match *atom {
        Atom::Object(receiver, _) => Some(receiver.class()),
        Atom::Relation(class, _) => Some(class),
        _ => None,
    }
}

/// The chain on the object's class, and on each subclass that it may be and that adds hooks.
fn run_chain(cx: &mut CallCx, site: &Site) -> Outcome {
    let (world, args, mut outcomes) = (cx.world, site.args.after(2), vec![]);
    for (receiver, state) in site.args.at(0).objects() {
        for chain in site.args.at(1).names() {
            let differs = |side: &Side| match *side == receiver.side {
                true => !world.rails.stub_chain(&world.program, side.namespace, chain).is_empty(),
                false => world.rails.has_own_stub_hooks(side.namespace, chain),
            };
            for side in world.sides(receiver).filter(differs) {
                outcomes.push(methods::run_sequence(
                    cx,
                    Receiver { side, ..receiver },
                    state,
                    Sequence::Hooks(chain),
                    &args,
                ));
            }
        }
    }
    outcomes.into_iter().collect::<Outcome>().giving(Type::plain())
}

/// Whether the app, its schema or a stub defines the method, for each class that the object can be of.
fn defines(cx: &CallCx, object: &Type, method: &Type) -> Type {
    let (world, Some(names)) = (cx.world, method.only_names()) else { return Type::plain() };
    let sides: Vec<Side> = object.receivers().flat_map(|receiver| world.sides(receiver)).collect();
    let has = |side: Side, name| {
        world.find(side, name).is_some()
            || !side.singleton && world.rails.columns(side.namespace).is_some_and(|it| it.contains(&name))
    };
    let answers = sides.iter().flat_map(|&side| names.iter().map(move |&name| has(side, name)));
    let answers: Type = answers.map(|answer| Type::from(Atom::Bool(answer))).collect();
    if answers.is_empty() { Atom::Bool(false).into() } else { answers }
}

/// `OrderPolicy` for an order, its class, its relation or `:order`, and `Admin::OrderPolicy` for `[:admin, order]`.
fn classes_named_after(cx: &CallCx, subject: &Type, suffix: &str) -> Type {
    let (world, inflector) = (cx.world, &cx.world.rails.inflector);
    let in_tuple = |atom: &Atom| match atom {
        Atom::Tuple(parts) => parts.get().split_last().map(|(last, modules)| (*last, modules.to_vec())),
        _ => None,
    };
    let (subject, modules) = subject.atoms().iter().find_map(in_tuple).unwrap_or((*subject, vec![]));
    let prefix: String =
        modules.iter().flat_map(Type::names).map(|module| inflector.camelize(&module) + "::").collect();
    let named = |name: &str| {
        let class = world.program.namespace_named(&format!("{prefix}{name}{suffix}"));
        class.filter(|&class| world.program[class].is_app()).map(|class| world.class_object(class))
    };
    let of_class = |class: NamespaceId| {
        let below = world.sides(world.receiver(class.instances(), world.rails.role(class) == Role::Model)).skip(1);
        let own = world.program.superclasses(class).find_map(|class| named(&world.name(class)));
        own.into_iter().chain(below.filter_map(|side| named(&world.name(side.namespace)))).collect()
    };
    let found = subject.map(|atom| match atom {
        Atom::Sym(name) | Atom::Str(name) => named(&inflector.camelize(name)).unwrap_or_default(),
        other => model_of(other).map(of_class).unwrap_or_default(),
    });
    if found.is_blank() { Type::unknown() } else { found }
}

/// Every bag shares one slot for a key, so what it holds may be another's.
fn bag_call(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    let args = site.args;
    let (key, written) = match site.name.as_str() {
        "merge!" => {
            for (key, value) in args.at(0).shape().iter().flat_map(|shape| shape.entries()) {
                foreign::keyed(cx, BAG.into(), *key, Some(value.given()));
            }
            return Some(Outcome::quiet(Type::foreign(BAG)));
        }
        "[]" => (args.at(0).names().next()?, None),
        "[]=" => (args.at(0).names().next()?, Some(args.at(1))),
        _ if vocabulary::kind_of(site.name) == CallKind::Quiet => return Some(Outcome::quiet(Type::plain())),
        name => (name.trim_end_matches('=').into(), site.name.is_writer().then(|| args.at(0))),
    };
    let held = foreign::keyed(cx, BAG.into(), key, written).returns;
    Some(Outcome::quiet(if held.is_blank() { Type::unknown() } else { held.guess() }))
}

/// Whether the call asks which methods a value has. That follows from its classes, whichever object of them it is.
pub(super) fn asks_of_classes(receiver: &Type, site: &Site) -> bool {
    let (object, method) = match site.name.as_str() {
        "respond_to?" => (*receiver, site.args.at(0)),
        "defines?" if receiver.only() == Some(Atom::Foreign(STUB_API.into())) => (site.args.at(0), site.args.at(1)),
        _ => return false,
    };
    object.has_objects() && !object.unknown && !object.guessed && method.is_exact()
}
