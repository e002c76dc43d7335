//! What one call does, for each thing that its receiver can be: the app's own method if there is one,
//! otherwise what is known of Ruby, Rails and common gems.

mod associations;
mod authorization;
mod blocks;
mod callables;
mod collections;
mod configured;
mod controllers;
mod foreign;
mod guesses;
mod hashes;
mod hooks;
mod jobs;
mod methods;
mod missing;
mod objects;
mod outcome;
mod presenters;
mod records;
mod relations;
mod storage;
mod strings;
mod vocabulary;

pub(super) use configured::hinted_type;
pub(super) use hooks::run_declared;
pub(super) use methods::call_procs;
pub(super) use missing::Fallbacks;
pub(super) use outcome::{Outcome, Site};

use super::facts::{Arguments, Code, Implicit};
use super::store::Use;
use super::tables::Slot;
use super::types::{Atom, Receiver, Row, Type};
use super::walker::CallCx;
use crate::Name;
use crate::infer::effect::Effect;
use crate::name::name;
use crate::rails::Role;

/// As a chain of `or_else`, which would copy a large outcome at every link.
macro_rules! first_of {
    ($($answer:expr),+) => {
        'first: {
            $(if let Some(answer) = $answer {
                break 'first Some(answer);
            })+
            None
        }
    };
}

pub(super) fn send(cx: &mut CallCx, receiver: &Type, site: &Site) -> Outcome {
    let (mut answered, mut some_foreign, mut some_unanswered) = (None::<Outcome>, false, false);
    let (atoms, mut has_seen_scalar) = (cx.world.generalized(receiver, site.name).atoms(), false);
    for mut atom in atoms.iter().filter(|atom| !matches!(atom, Atom::Nil | Atom::Missing | Atom::Bool(_))) {
        if atom.is_scalar() && !strings::depends_on_value(site.name) {
            if std::mem::replace(&mut has_seen_scalar, true) {
                continue;
            }
            atom = &Atom::Plain;
        }
        match send_to(cx, atom, site) {
            Some(one) => {
                some_foreign |= one.facts.targets.is_empty();
                match &mut answered {
                    Some(all) => all.add(one),
                    None => answered = Some(one),
                }
            }
            None => some_unanswered = true,
        }
    }
    let is_unsure = receiver.unknown || receiver.is_blank() || receiver.may_be_block_result();
    let mut outcome = match answered {
        Some(outcome) if !is_unsure || outcome.facts.matters() || vocabulary::is_core(site.name) => outcome,
        known if is_unsure => known.into_iter().chain([guesses::send_unknown(cx, receiver, site)]).collect(),
        _ => {
            Outcome::of(vocabulary::kind_of(site.name), if some_unanswered { Type::unknown() } else { Type::default() })
        }
    };
    let is_linked = !outcome.facts.targets.is_empty();
    let rests_on_receiver = is_linked || outcome.facts.statements().next().is_some();
    outcome.facts.inferred |= rests_on_receiver
        && (receiver.unknown || receiver.guessed || (is_linked && some_foreign && vocabulary::is_core(site.name)));
    outcome.returns.guessed |= receiver.guessed && !outcome.returns.is_blank();
    outcome.returns.unknown |= receiver.unknown;
    if !is_linked && outcome.returns.truth().is_some() {
        outcome.returns.may_be_unset = receiver.may_be_unset || site.args.given.iter().any(|given| given.may_be_unset);
    }
    outcome.yields.guessed |= receiver.guessed;
    if receiver.guessed || receiver.unknown {
        outcome.yields = outcome.yields.map_inner(&|argument| (*argument).guess());
    }
    objects::answer_for_nil(receiver, site, &mut outcome);
    outcome.returns.may_be_unset |= receiver.may_be_unset && receiver.is_blank();
    if cx.keeps_facts() {
        strings::note_sql(cx, site, &mut outcome);
    }
    if !is_linked {
        note_conversions(cx, site, &mut outcome);
    }
    configured::apply_hints(cx, receiver, site, &mut outcome);
    if cx.keeps_facts() {
        outcome.facts.meaning = blocks::meaning_of(site);
        if site.has_block {
            blocks::note_block_use(cx, site, &mut outcome);
        }
    }
    outcome
}

/// None if the atom has no such method, as far as is known.
fn send_to(cx: &mut CallCx, atom: &Atom, site: &Site) -> Option<Outcome> {
    cx.count_work();
    let own = match atom {
        Atom::Object(receiver, row) => return send_to_object(cx, *receiver, *row, site),
        Atom::Relation(class, via) => relations::relation_call(cx, *class, *via, site),
        Atom::Pending(_, id)
            if matches!(site.name.as_str(), "<<" | "push" | "append" | "concat" | "replace" | "delete" | "clear") =>
        {
            let mut outcome = Outcome::plain(*atom);
            outcome.facts.stages.push(associations::staged(cx, *id));
            Some(outcome)
        }
        Atom::Pending(class, id) => return send_to(cx, &Atom::Relation(*class, Some(*id)), site),
        Atom::List(_) | Atom::Tuple(_) => collections::list_call(cx, atom, site),
        Atom::Hash(shape) => hashes::hash_call(cx, *shape, site),
        Atom::Params(path) => hashes::params_call(cx, *path, site),
        Atom::Proc(_) if matches!(site.name.as_str(), "call" | "[]" | "yield") => {
            Some(methods::call_procs(cx, &(*atom).into(), None, site.args))
        }
        Atom::Lambda(key) if matches!(site.name.as_str(), "call" | "[]" | "yield") => {
            cx.write(Slot::Keyed(*key, name!("arguments")), &Type::array(&site.args.given));
            Some(Outcome::quiet(cx.read(Slot::Keyed(*key, name!("result")))))
        }
        Atom::Attached(owner) => {
            return objects::object_call(cx, atom, site).or_else(|| Some(storage::attachment_call(cx, *owner, site)));
        }
        Atom::ProxyAssociation(owner) if site.name == "owner" => {
            Some(Outcome::quiet(cx.world.instance(*owner, true, Row::Either)))
        }
        Atom::Mail(mailer, action) => jobs::mail_call(cx, *mailer, *action, site),
        Atom::Delayed(receiver) => Some(jobs::delayed_call(cx, *receiver, site)),
        Atom::Foreign(path) => {
            return objects::object_call(cx, atom, site).or_else(|| Some(foreign::foreign_call(cx, *path, site)));
        }
        Atom::BlockResult | Atom::BlockElements | Atom::BlockPart(_) => return None,
        _ => strings::string_call(cx, atom, site),
    };
    let is_scalar = !matches!(atom, Atom::Relation(..) | Atom::List(_) | Atom::Tuple(_) | Atom::Hash(_));
    // A serialized column or a decoded payload can be an object of the app after all.
    let may_be_object = || *atom == Atom::Plain && site.name.contains('_');
    first_of!(
        own,
        objects::object_call(cx, atom, site),
        methods::core_extension(cx, site),
        if may_be_object() { guesses::guess_from(cx, site, |side| !side.singleton) } else { None },
        is_scalar.then(|| Outcome::quiet(Type::plain()).yielding_to(site, || [Type::plain(); 2]))
    )
}

fn send_to_object(cx: &mut CallCx, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
    let world = cx.world;
    let Some(dispatch) = world.dispatch(receiver, site.name, !cx.is_for_request()) else {
        if !receiver.open || world.program[receiver.class()].is_class || receiver.side.singleton {
            return not_in_app(cx, receiver, row, site);
        }
        let includers = world.topmost_users(receiver.class()).filter(|side| !side.singleton);
        return includers.filter_map(|side| not_in_app(cx, world.receiver(side, true), row, site)).reduce(Outcome::or);
    };
    if let ([(on, method)], true) = (&dispatch.found[..], dispatch.is_own) {
        return Some(methods::call_method(cx, *on, row, *method, site));
    }
    let mut outcome: Outcome =
        dispatch.found.iter().map(|&(on, method)| methods::call_method(cx, on, row, method, site)).collect();
    // Only some subclasses define it, so the others get Rails' own.
    if !dispatch.is_own
        && let Some(inherited) = beyond_app(cx, receiver, row, site)
    {
        outcome = inherited.or(outcome);
        outcome.facts.inferred = true;
    }
    Some(outcome)
}

fn not_in_app(cx: &mut CallCx, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
    first_of!(beyond_app(cx, receiver, row, site), missing::method_missing(cx, receiver, row, site))
}

/// The method that an object of the app has from Ruby, Rails or a gem.
fn beyond_app(cx: &mut CallCx, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
    let by_role = match (cx.world.role(receiver), receiver.side.singleton) {
        (Role::Model, false) => records::record_call(cx, receiver, row, site),
        (Role::Model, true) => relations::model_class_call(cx, receiver, site),
        (Role::Controller, false) => controllers::controller_call(cx, receiver, site)
            .or_else(|| authorization::authorization_call(cx, receiver, site)),
        (Role::Mailer, true) => jobs::mailer_call(cx, receiver.class(), site),
        (Role::Current, true) => objects::current_call(cx, receiver, site),
        (Role::Interactor | Role::Interaction, _) => jobs::service_call(cx, receiver, site),
        (Role::ActiveModel, false) => records::active_model_call(cx, receiver, site),
        _ => None,
    };
    first_of!(
        by_role,
        jobs::job_call(cx, receiver, site),
        presenters::presenter_call(cx, receiver, site),
        objects::class_call(cx, receiver, site),
        objects::object_call(cx, &Atom::Object(receiver, row), site),
        foreign::by_name(site),
        foreign::reopened_call(cx, receiver, site),
        callables::instance_call_by_convention(cx, receiver, site)
    )
}

pub(super) fn send_super(cx: &mut CallCx, site: &Site) -> Outcome {
    let (world, receiver) = (cx.world, cx.routine().receiver);
    let Code::Method(current) = cx.routine().code else { return Outcome::plain(Type::unknown()) };
    let site = site.named(world.program[current].name);
    let found = world.overrides(receiver, |side| world.program.find_super_in(world.hierarchy.ancestors(side), current));
    if !found.is_empty() {
        return found.iter().map(|&(on, method)| methods::call_method(cx, on, Row::Either, method, &site)).collect();
    }
    let inherited = match (site.name.as_str(), cx.self_type().only()) {
        ("initialize", _) => None,
        (_, Some(relation @ Atom::Relation(..))) => {
            send_to(cx, &relation.clone(), &Site { on_self: false, ..site }).filter(|it| !it.facts.effects.is_empty())
        }
        _ => beyond_app(cx, receiver, Row::Either, &site),
    };
    inherited.unwrap_or_else(|| Outcome::plain(Type::unknown()))
}

pub(super) fn send_named(cx: &mut CallCx, receiver: &Type, name: impl Into<Name>, args: &Arguments) -> Outcome {
    send(cx, receiver, &Site::new(name, args))
}

/// A call that Ruby or Rails makes, if it reaches the app's code. No guess is made for it.
pub(super) fn implicit(
    cx: &mut CallCx,
    receiver: &Type,
    name: &str,
    cause: &str,
    args: &Arguments,
) -> Option<Implicit> {
    let (world, name) = (cx.world, receiver.has_objects().then(|| Name::new(name))?);
    world.hierarchy.definers(name).first()?;
    let defines = |atom: &Atom| matches!(atom, Atom::Object(own, _) if world.dispatch(*own, name, false).is_some());
    let definers = Some(receiver.without(|atom| !defines(atom))).filter(|definers| !definers.is_blank())?;
    send(cx, &definers, &Site { used: Use::EffectsOnly, ..Site::new(name, args) }).facts.into_implicit(cause, name)
}

/// Route helpers ask a record for its `to_param`, and Turbo and `dom_id` for its `to_key`.
fn note_conversions(cx: &mut CallCx, site: &Site, outcome: &mut Outcome) {
    let is_route_helper = site.name.ends_with("_path") || site.name.ends_with("_url") || site.name == "url_for";
    if is_route_helper && site.on_self {
        let own = cx.self_type();
        outcome.facts.before.extend(implicit(cx, &own, "default_url_options", "implicit", &Arguments::default()));
    }
    let method = match site.name.as_str() {
        _ if site.args.is_empty() => return,
        name if is_route_helper || name == "redirect_to" => "to_param",
        name if name == "dom_id" || outcome.facts.effects.contains(&Effect::Broadcast) => "to_key",
        _ => return,
    };
    let given = site.args.all();
    let mut records = given
        .shape()
        .filter(|_| site.name != "redirect_to" || site.args.given.len() == 1)
        .map(|shape| shape.values())
        .unwrap_or_default()
        .or(&given)
        .flattened();
    if method == "to_key" && site.on_self {
        records.add(&cx.self_type());
    }
    records.unknown = false;
    outcome.facts.before.extend(implicit(cx, &records, method, "implicit", &Arguments::default()));
}
