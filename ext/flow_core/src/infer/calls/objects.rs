//! The methods that every object and every class has.

use super::construction::instantiate;
use super::records::Record;
use super::reflection::{dispatch, reflect_on_variable};
use super::{Outcome, Site, assignment, changes, collections, implicit, send, send_named, strings, vocabulary};
use crate::document::Reason;
use crate::infer::context::{Note, Subject};
use crate::infer::effect::{Effect, Runs};
use crate::infer::facts::{Arguments, CallKind, Implicit};
use crate::infer::types::{Atom, Making, Receiver, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::Visibility;
use crate::rails::Role;

pub(super) fn object_call(cx: &mut CallCx, atom: &Atom, site: &Site) -> Option<Outcome> {
    let itself = || site.own(*atom);
    Some(match site.name.as_str() {
        "dup" | "clone" | "deep_dup" => match atom {
            Atom::Object(receiver, _) if cx.world.role(*receiver) == Role::Model => {
                let copy = Record {
                    receiver: *receiver,
                    state: State { row: Row::New, origin: cx.record_origin(*receiver, Making::Built) },
                };
                changes::note_any_assignment(cx, copy);
                let mut outcome = Outcome::quiet(copy);
                for method in ["initialize_dup", "initialize_copy"] {
                    outcome.facts.after.extend(implicit(cx, &copy.into(), method, "dup", &Arguments::of([itself()])));
                }
                outcome
            }
            _ => Outcome::quiet(itself()),
        },
        // The module's methods take the place of the object's own from here on, which is not followed.
        "extend" if site.args.all().receivers().any(|module| cx.world.program[module.class()].is_app()) => {
            Outcome::unfollowed(Reason::Dynamic).giving(itself().guess())
        }
        "freeze" | "itself" | "extend" => Outcome::quiet(itself()),
        "presence" if matches!(atom, Atom::Sym(_) | Atom::Int(_)) => Outcome::quiet(itself()),
        "presence" | "presence_in" => Outcome::quiet(itself()).loosened(),
        "tap" => Outcome::quiet(itself()).yielding([itself()]),
        "then" | "yield_self" => Outcome::quiet(Atom::BlockResult).yielding([itself()]),
        "instance_eval" | "instance_exec" => Outcome {
            block_self: Some(itself()),
            yields: Type::array(&site.args.given),
            ..Outcome::quiet(Atom::BlockResult)
        },
        "class" => match atom {
            Atom::Object(own, _) if !own.side.singleton => {
                Outcome::quiet(Atom::Object(cx.world.receiver(own.class().singleton(), own.open), State::UNKNOWN))
            }
            _ => Outcome::quiet(Type::foreign(name!("Class"))),
        },
        "is_a?" | "kind_of?" => {
            let known = site.args.at(0).only().and_then(|class| cx.world.is_surely_instance(atom, &class));
            Outcome::quiet(known.map_or(Atom::Plain, Atom::Bool))
        }
        "respond_to?"
            if let (Atom::Object(own, _), Some(&[name])) = (atom, site.args.at(0).only_names().as_deref()) =>
        {
            // A gem may define what the app does not, so the answer is never false.
            let has_it = cx.world.find(own.side, name).is_some_and(|entry| entry.visibility == Visibility::Public);
            Outcome::quiet(if has_it { Atom::Bool(true) } else { Atom::Plain })
        }
        "nil?" => Outcome::quiet(if itself().truth().is_some() { Atom::Bool(false) } else { Atom::Plain }),
        "!" => Outcome::quiet(itself().truth().map_or(Atom::Plain, |truth| Atom::Bool(!truth))),
        "try" | "try!" if site.args.is_empty() => Outcome::quiet(Atom::BlockResult).yielding([itself()]).loosened(),
        "try" | "try!" => dispatch(cx, atom, site).loosened(),
        "send" | "__send__" | "public_send" => dispatch(cx, atom, site),
        "method" if let Some(name) = site.args.at(0).names().next() => {
            let mut outcome = Outcome::quiet(Type::foreign(name!("Method")));
            let call = implicit(cx, &itself(), &name, "method", &Arguments::elsewhere());
            outcome.facts.after.extend(call.map(|call| Implicit { condition: Some("if it is called".into()), ..call }));
            outcome
        }
        "instance_variable_get" | "instance_variable_set" => reflect_on_variable(cx, atom, site),
        "delay" => Outcome::quiet(Atom::Delayed(itself().receivers().next()?)),
        "blank?" | "present?" if matches!(atom, Atom::Object(..)) => {
            let mut outcome = Outcome::quiet(Type::plain());
            let asked: &[&str] = match site.name.as_str() {
                "present?" => &["blank?", "empty?"],
                _ => &["empty?"],
            };
            outcome
                .facts
                .before
                .extend(asked.iter().find_map(|name| implicit(cx, &itself(), name, "implicit", &Arguments::default())));
            outcome
        }
        _ if site.on_self => return kernel_call(cx, site),
        _ => return None,
    })
}

/// What `nil` and the booleans give, which decides branches when a helper is read for one call.
pub(super) fn answer_for_nil(receiver: &Type, site: &Site, outcome: &mut Outcome) {
    if receiver.only().is_some_and(|atom| !matches!(atom, Atom::Nil | Atom::Missing | Atom::Bool(_))) {
        return;
    }
    for atom in receiver.atoms().iter() {
        let truthy = match atom {
            Atom::Nil | Atom::Missing | Atom::Bool(false) => false,
            Atom::Bool(true) => true,
            _ => continue,
        };
        let answer = match site.name.as_str() {
            "nil?" => Atom::Bool(!matches!(atom, Atom::Bool(_))),
            "!" | "blank?" => Atom::Bool(!truthy),
            "present?" => Atom::Bool(truthy),
            "is_a?" | "kind_of?" if *atom == Atom::Nil => Atom::Bool(false),
            "==" | "!="
                if let Some(other @ (Atom::Nil | Atom::Bool(_) | Atom::Sym(_) | Atom::Str(_) | Atom::Int(_))) =
                    site.args.at(0).only() =>
            {
                let is_same = other == *atom || other == Atom::Nil && *atom == Atom::Missing;
                Atom::Bool(is_same == (site.name == "=="))
            }
            "==" | "!=" | "to_s" | "to_i" => Atom::Plain,
            "presence" | "try" | "dup" if !truthy => Atom::Nil,
            // Ruby and Active Support give nil many methods, such as `to_a` and `in?`.
            _ => {
                outcome.returns.inexact = true;
                Atom::Nil
            }
        };
        outcome.returns.add(&answer.into());
    }
}

/// The private methods of `Kernel`.
pub(super) fn kernel_call(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    Some(match site.name.as_str() {
        "raise" | "fail" => raise(cx, site),
        "throw" => {
            cx.note_throw();
            Outcome::plain(Type::default())
        }
        "abort" | "exit" => Outcome::of(CallKind::Raise, Type::default()).raising("SystemExit"),
        "loop" => Outcome::quiet(Type::default()),
        "catch" => Outcome::quiet(Type::from(Atom::BlockResult).or(&Type::unknown())),
        "Array" => Outcome::quiet(Type::list(site.args.at(0).flattened())),
        "system" | "spawn" | "exec" => Outcome::plain(Type::plain()).with_effect(Effect::Io(Some(name!("shell")))),
        "define_method" | "define_singleton_method" | "eval" => {
            let mut outcome = Outcome::unfollowed(Reason::Dynamic);
            outcome.facts.kind = CallKind::Dispatch;
            outcome
        }
        "logger" => Outcome::quiet(Type::foreign(name!("logger"))),
        "block_given?" | "respond_to?" | "format" | "sprintf" | "rand" | "t" | "l" => Outcome::quiet(Type::plain()),
        _ => return None,
    })
}

fn raise(cx: &mut CallCx, site: &Site) -> Outcome {
    let (mut outcome, raised) = (Outcome::of(CallKind::Raise, Type::default()), site.args.at(0));
    let is_message = raised.atoms().iter().any(|atom| matches!(atom, Atom::Str(_) | Atom::Affixed(..)));
    outcome.facts.raises = match cx.rescued() {
        Some(rescued) if site.args.is_empty() || raised.only() == Some(Atom::Foreign(name!("exception"))) => {
            rescued[..].into()
        }
        _ if is_message || site.args.is_empty() => [name!("RuntimeError")].into(),
        _ => cx.world.class_names(&raised).into(),
    };
    let instance = |error: Receiver| cx.world.instance(error.class(), error.open, State::UNKNOWN);
    let errors: Type = raised.receivers().map(instance).collect();
    if raised.unknown || !errors.is_empty() {
        cx.note(Subject::ANYTHING, Note::Raised, &if raised.unknown { Type::unknown() } else { errors });
    }
    let classes = raised.without(|atom| !matches!(atom, Atom::Object(receiver, _) if receiver.side.singleton));
    if !classes.is_blank() {
        let made = send_named(cx, &classes, "new", &site.args.after(1));
        outcome.facts.before.extend(made.facts.into_implicit("raise", "new"));
    }
    outcome
}

pub(super) fn class_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    let (world, class) = (cx.world, receiver.class());
    if !receiver.side.singleton {
        return enumerable_object(cx, receiver, site);
    }
    let below = |deep: bool| {
        let classes = world
            .hierarchy
            .descendants(class)
            .iter()
            .filter(|&&it| deep || world.program[it].superclass == Some(class));
        Type::list(classes.map(|&it| world.class_object(it)).collect())
    };
    Some(match site.name.as_str() {
        "new" if world.program[class].is_class => instantiate(cx, receiver, site.args, Making::Built),
        "instance" | "allocate" => Outcome::quiet(world.instance(class, receiver.open, State::UNKNOWN)),
        "name" | "to_s" => Outcome::quiet(
            world.sides(receiver).map(|side| Type::from(Atom::Str(world.name(side.namespace)))).collect::<Type>(),
        ),
        "==" | "!="
            if let Some(Atom::Object(other, _)) = site.args.at(0).only()
                && other.side.singleton
                && !other.open
                && !receiver.open =>
        {
            Outcome::quiet(Atom::Bool((other.side == receiver.side) == (site.name == "==")))
        }
        "superclass" => Outcome::quiet(
            world.program[class].superclass.map_or_else(Type::unknown, |above| world.type_of(&above.into())),
        ),
        "subclasses" | "descendants" => Outcome::quiet(below(site.name == "descendants")),
        "const_get" => Outcome::quiet(strings::constantize(cx, Some(class), &site.args.at(0))),
        "class_eval" | "module_eval" => Outcome {
            block_self: Some(Atom::Object(receiver, State::UNKNOWN).into()),
            ..Outcome::plain(Type::unknown())
        },
        _ => return None,
    })
}

/// `Enumerable` and `Comparable` call back into `each` and `<=>`.
fn enumerable_object(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    let (world, own) = (cx.world, Type::from(Atom::Object(receiver, State::UNKNOWN)));

    if matches!(site.name.as_str(), "<" | "<=" | ">" | ">=" | "between?" | "clamp") {
        let mut outcome = Outcome::quiet(Type::plain());
        outcome.facts.before.extend(implicit(cx, &own, "<=>", "implicit", site.args));
        return Some(outcome);
    }
    if !site.has_block && !vocabulary::is_core(site.name)
        || !world.mixes_in(receiver.side, name!("Enumerable"))
        || site.name == "each"
    {
        return None;
    }
    let each = send(cx, &own, &Site { has_block: true, ..Site::new("each", &Arguments::default()) });
    let mut outcome = collections::list_call(cx, &Atom::list(each.yields.part(0)), site)?;
    outcome.facts.before.extend(each.facts.into_implicit("implicit", "each"));
    Some(outcome)
}

/// `Current.user` is `Current.instance.user`.
pub(super) fn current_call(cx: &mut CallCx, class: Receiver, site: &Site) -> Option<Outcome> {
    let instance = cx.world.instance(class.class(), false, State::UNKNOWN);
    if matches!(site.name.as_str(), "set" | "with") {
        let mut outcome = Outcome::quiet(Atom::BlockResult);
        outcome.facts.block.runs = Runs::Once;
        outcome.facts.before = assignment::assign_attributes(
            cx,
            Record { receiver: Receiver::exactly(class.class().instances()), state: State::UNKNOWN },
            &site.args.at(0),
        );
        return Some(outcome);
    }
    cx.world.find(class.class().instances(), site.name).map(|_| send(cx, &instance, site))
}
