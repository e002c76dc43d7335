//! What one call does, for each thing that its receiver can be: the app's own method if there is one,
//! otherwise what is known of Ruby, Rails and common gems.

mod assignment;
mod associations;
mod autosave;
mod blocks;
mod callables;
mod changes;
mod collections;
mod configured;
mod construction;
mod controllers;
mod conversions;
mod dirty;
mod entries;
mod foreign;
mod graphql;
mod guesses;
mod hashes;
mod hooks;
mod intrinsics;
mod jobs;
mod json;
mod links;
mod methods;
mod missing;
mod objects;
mod outcome;
mod presenters;
mod queries;
mod reads;
mod records;
mod reflection;
mod relations;
mod requests;
mod saves;
mod serializers;
mod storage;
mod strings;
mod views;
mod vocabulary;

pub(super) use changes::{note_any_assignments, note_unplaced_assignment};
pub(super) use configured::hinted_type;
pub(super) use hashes::with_added_elements;
pub(super) use hooks::run_declared;
pub(super) use methods::call_procs;
pub(super) use missing::Fallbacks;
pub(super) use outcome::{Outcome, Site};
pub(super) use reads::each_of;
pub(super) use requests::as_compared;
pub(super) use views::{builder_of, shown_text};
pub(super) use vocabulary::is_core;

use super::facts::{Arguments, Code, Guess, Implicit, Meaning};
use super::store::Use;
use super::types::{Atom, Origin, Receiver, State, Type};
use super::walker::CallCx;
use crate::Name;
use crate::infer::effect::Effect;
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
    let general = cx.world.generalized(receiver, site.name);
    let site = &Site {
        members: if general == *receiver { Type::default() } else { *receiver },
        trail: receiver.trail,
        ..*site
    };
    let (atoms, mut has_seen_scalar) = (general.atoms(), false);
    // No code means the same `delete` or `update` for a hash and for a table. Only a guess has put both in one value.
    let is_for_hash =
        receiver.guessed && matches!(site.name.as_str(), "delete" | "update") && receiver.shape().is_some();
    for mut atom in atoms.iter().filter(|atom| !matches!(atom, Atom::Nil | Atom::Missing | Atom::Bool(_))) {
        if is_for_hash && matches!(atom, Atom::Relation(..)) {
            continue;
        }
        if atom.is_scalar() && !strings::depends_on_value(site.name) {
            if std::mem::replace(&mut has_seen_scalar, true) {
                continue;
            }
            atom = &Atom::Plain;
        }
        match send_to(cx, atom, site) {
            Some(mut one) => {
                one.returns.inexact |= one.returns.is_empty();
                some_foreign |= one.facts.targets.is_empty();
                match &mut answered {
                    Some(all) => all.add(one),
                    None => answered = Some(one),
                }
            }
            None => some_unanswered = true,
        }
    }
    let is_nothing = receiver.is_blank() && !(cx.has_context() && receiver.is_exact());
    let is_unsure = receiver.unknown || is_nothing || receiver.may_be_block_result();
    let mut outcome = match answered {
        Some(outcome) if !is_unsure || outcome.facts.matters() || vocabulary::is_core(site.name) => outcome,
        known if is_unsure => known.into_iter().chain([guesses::send_unknown(cx, receiver, site)]).collect(),
        _ if some_unanswered => {
            changes::hand_to_unknown_code(cx, site);
            Outcome::of(vocabulary::kind_of(site.name), Type::unknown())
        }
        _ => Outcome::of(vocabulary::kind_of(site.name), Type::default()),
    };
    let is_linked = !outcome.facts.targets.is_empty();
    let rests_on_receiver = is_linked || outcome.facts.statements().next().is_some();
    outcome.facts.inferred |= rests_on_receiver
        && (receiver.unknown || receiver.guessed || (is_linked && some_foreign && vocabulary::is_core(site.name)));
    outcome.returns.guessed |= receiver.guessed && !outcome.returns.is_blank();
    outcome.returns.unknown |= receiver.unknown;
    if rests_on_receiver && outcome.facts.inferred && (receiver.unknown || receiver.guessed) {
        outcome.facts.guess.get_or_insert(if receiver.guessed {
            Guess::GuessedReceiver
        } else {
            Guess::PartlyKnownReceiver
        });
    }
    if cx.has_context() {
        // The result of a method that is not the app's follows from its arguments too.
        let operands = || site.args.given.iter().chain(&site.args.splat).filter(|_| !is_linked);
        outcome.returns.inexact |= !receiver.is_exact()
            || some_unanswered
            || outcome.facts.inferred
            || !matches!(outcome.returns.only(), Some(Atom::Path(_))) && operands().any(|given| !given.is_exact());
        outcome.returns.of_environment |= receiver.of_environment || operands().any(|given| given.of_environment);
        if intrinsics::asks_of_classes(receiver, site) {
            outcome.returns = outcome.returns.firm();
        }
        outcome.never_yields &= !outcome.facts.inferred && !some_unanswered && !is_unsure;
        outcome.yields.inexact |= !site.has_literal_receiver || !receiver.is_exact();
    }
    outcome.yields.guessed |= receiver.guessed;
    if receiver.guessed || receiver.unknown {
        outcome.yields = outcome.yields.map_inner(&|argument| (*argument).guess());
    }
    objects::answer_for_nil(receiver, site, &mut outcome);

    if cx.keeps_facts() {
        strings::note_sql(cx, site, &mut outcome);
    }
    changes::note_written_rows(cx, &outcome);
    if !is_linked && site.name.starts_with("broadcast_") && outcome.facts.effects.contains(&Effect::Broadcast) {
        views::broadcast(cx, receiver, site, &mut outcome);
    }
    if !is_linked {
        conversions::note(cx, site, &mut outcome);
    }
    configured::apply_hints(cx, receiver, site, &mut outcome);
    if cx.keeps_facts() && outcome.facts.meaning == Meaning::Nothing {
        outcome.facts.meaning = blocks::meaning_of(site);
    }
    if site.has_block {
        blocks::note_block_use(cx, site, &mut outcome);
    }
    if cx.keeps_facts() {
        reads::note(cx, receiver, site, &mut outcome);
        outcome.facts.inferred |= receiver.guessed && !is_linked && !outcome.facts.reads.is_empty();
    }
    outcome
}

/// None if the atom has no such method, as far as is known.
fn send_to(cx: &mut CallCx, atom: &Atom, site: &Site) -> Option<Outcome> {
    cx.count_work();
    let own = match atom {
        Atom::Object(receiver, state) => return send_to_object(cx, *receiver, *state, site),
        Atom::Relation(..) | Atom::List(_) | Atom::Tuple(_) | Atom::Hash(_) if json::encodes(site.name) => {
            Some(json::encoding_call(cx, *atom, site))
        }
        Atom::Relation(..)
            if site.name == "decorate"
                && let Some(decorated) = presenters::decorate_relation(cx, *atom, site) =>
        {
            Some(decorated)
        }
        Atom::Relation(class, via) => relations::relation_call(cx, *class, *via, site),
        Atom::Changes(..) | Atom::NoChanges => return Some(dirty::changes_call(cx, atom, site)),
        Atom::List(_) | Atom::Tuple(_) => collections::list_call(cx, atom, site),
        Atom::Hash(shape) => hashes::hash_call(cx, *shape, site),
        Atom::Params(path) => hashes::params_call(cx, *path, site),
        Atom::Proc(_) if matches!(site.name.as_str(), "call" | "[]" | "yield") => {
            Some(methods::call_procs(cx, &(*atom).into(), None, site.args))
        }
        Atom::Lambda(key) if matches!(site.name.as_str(), "call" | "[]" | "yield") => {
            let result = cx.call_lambda(*key, &Type::array(&site.args.given));
            // A lambda's own block is not followed, and one that takes a block mostly hands on what that gives.
            let may_hand_on = site.has_block && (result.unknown || result.is_empty());
            Some(Outcome::quiet(if may_hand_on {
                result.or(&Type::unknown()).or(&Atom::BlockResult.into())
            } else {
                result
            }))
        }
        // Whoever gets the new lambda may call this one.
        Atom::Lambda(key) if matches!(site.name.as_str(), "curry" | ">>" | "<<") => {
            changes::hand_to_unknown_code(cx, site);
            cx.call_lambda(*key, &Type::list(Type::unknown()));
            Some(Outcome::quiet(Type::unknown()))
        }
        Atom::Attached(owner, name) => {
            return objects::object_call(cx, atom, site)
                .or_else(|| Some(storage::attachment_call(cx, *owner, *name, site)));
        }
        Atom::ProxyAssociation(owner) if site.name == "owner" => {
            Some(Outcome::quiet(cx.world.instance(*owner, true, State::UNKNOWN)))
        }
        Atom::Mail(mailer, action) => jobs::mail_call(cx, *mailer, *action, site),
        Atom::Delayed(receiver) => Some(jobs::delayed_call(cx, *receiver, site)),
        Atom::Foreign(path) => {
            return first_of!(
                views::object_call(cx, *path, site),
                serializers::library_call(cx, *path, site),
                storage::model_call(cx, *path, site),
                graphql::object_call(cx, *path, site),
                entries::object_call(cx, *path, site),
                requests::request_call(cx, *path, site),
                intrinsics::stub_call(cx, *path, site),
                objects::object_call(cx, atom, site),
                Some(foreign::foreign_call(cx, *path, site))
            );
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
        (*atom == Atom::Plain && site.has_block).then(|| collections::mapping_call(cx, site)).flatten(),
        is_scalar.then(|| {
            changes::hand_lambdas_to_unknown_code(cx, site);
            Outcome::quiet(Type::plain()).yielding_to(site, || [Type::plain(); 2])
        })
    )
}

fn send_to_object(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let world = cx.world;
    // What only a name suggests is not spread over every class that inherits from it or includes it.
    if state.origin == Origin::GUESSED && cx.has_context() {
        let is_replaced = || world.dispatch(receiver, site.name, false).is_some_and(|it| it.found.len() > 1);
        return match world.find(receiver.side, site.name) {
            Some(entry) if !world.is_placeholder(entry.method) || !is_replaced() => {
                Some(methods::call_method(cx, receiver, state, entry.method, site))
            }
            _ if !world.program[receiver.class()].is_class => Some(guesses::unresolved(cx, &Type::unknown(), site)),
            _ => {
                not_in_app(cx, receiver, state, site).or_else(|| Some(guesses::unresolved(cx, &Type::unknown(), site)))
            }
        };
    }
    let Some(dispatch) = world.dispatch(receiver, site.name, !cx.has_context()) else {
        if !receiver.open || world.program[receiver.class()].is_class || receiver.side.singleton {
            return not_in_app(cx, receiver, state, site);
        }
        let includers = world.topmost_users(receiver.class()).filter(|side| !side.singleton);
        return includers
            .filter_map(|side| not_in_app(cx, world.receiver(side, true), state, site))
            .reduce(Outcome::or);
    };
    if let ([(on, method)], true) = (&dispatch.found[..], dispatch.is_own) {
        return Some(methods::call_method(cx, *on, state, *method, site));
    }
    let mut outcome: Outcome =
        dispatch.found.iter().map(|&(on, method)| methods::call_method(cx, on, state, method, site)).collect();
    // Only some subclasses define it, so the others get Rails' own.
    if !dispatch.is_own
        && let Some(inherited) = beyond_app(cx, receiver, state, site)
    {
        outcome = inherited.or(outcome);
        outcome.facts.inferred = true;
    }
    Some(outcome)
}

fn not_in_app(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    beyond_app(cx, receiver, state, site).or_else(|| {
        changes::note_unknown_method(cx, receiver, state, site);
        missing::method_missing(cx, receiver, state, site)
    })
}

/// The method that an object of the app has from Ruby, Rails or a gem.
fn beyond_app(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let by_role = match (cx.world.role(receiver), receiver.side.singleton) {
        (Role::Model, false) => records::record_call(cx, receiver, state, site),
        (Role::Model, true) => relations::model_class_call(cx, receiver, site),
        (Role::Controller, false) => controllers::controller_call(cx, receiver, site)
            .or_else(|| requests::helper_call(cx, site))
            .or_else(|| entries::dispatch_call(cx, receiver, site)),
        (Role::Controller, true) => {
            entries::dispatch_call(cx, receiver, site).or_else(|| views::controller_class_call(cx, receiver, site))
        }
        (Role::Channel, false) => entries::channel_call(cx, site),
        (Role::Mailer, true) => jobs::mailer_call(cx, receiver.class(), site),
        (Role::Mailer, false) => views::mailer_call(cx, receiver, state, site),
        (Role::View, false) => views::view_call(cx, receiver, state, site),
        (Role::FormBuilder, false) => views::form_builder_call(cx, receiver, state, site),
        (Role::Current, true) => objects::current_call(cx, receiver, site),
        (Role::ActiveModel, false) => records::active_model_call(cx, receiver, state, site),
        _ => None,
    };
    first_of!(
        by_role,
        jobs::job_call(cx, receiver, state, site),
        presenters::decorator_call(cx, receiver, state, site),
        serializers::serializer_call(cx, receiver, state, site),
        graphql::member_call(cx, receiver, state, site),
        storage::model_call(cx, cx.world.name(receiver.class()), site),
        json::object_call(cx, receiver, state, site),
        objects::class_call(cx, receiver, site),
        objects::object_call(cx, &Atom::Object(receiver, state), site),
        foreign::by_name(site),
        foreign::reopened_call(cx, receiver, site),
        callables::instance_call_by_convention(cx, receiver, site)
    )
}

pub(super) fn send_super(cx: &mut CallCx, site: &Site) -> Outcome {
    let (world, receiver, own) = (cx.world, cx.routine().receiver, cx.self_type());
    let Code::Method(current) = cx.routine().code else { return Outcome::plain(Type::unknown()) };
    let site = Site { members: own, trail: own.trail, ..site.named(world.program[current].name) };
    let state = match own.only() {
        Some(Atom::Object(_, state)) => state,
        _ => State::UNKNOWN,
    };
    let found = world.overrides(receiver, |side| world.program.find_super_in(world.hierarchy.ancestors(side), current));
    if !found.is_empty() {
        return found.iter().map(|&(on, method)| methods::call_method(cx, on, state, method, &site)).collect();
    }
    let inherited = match (site.name.as_str(), own.only()) {
        ("initialize", _) => None,
        (_, Some(relation @ Atom::Relation(..))) => {
            send_to(cx, &relation, &Site { on_self: false, ..site }).filter(|it| !it.facts.effects.is_empty())
        }
        _ => beyond_app(cx, receiver, state, &site),
    };
    let mut outcome = inherited.unwrap_or_else(|| {
        changes::note_unknown_method(cx, receiver, state, &site);
        Outcome::plain(Type::unknown())
    });
    if cx.keeps_facts() {
        reads::note(cx, &own, &site, &mut outcome);
    }
    outcome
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

/// What Rails or a gem gets by calling a reader on those of the values that are objects of the app, and that call.
fn ask(cx: &mut CallCx, values: &Type, reader: Name, cause: &str) -> (Type, Option<Implicit>) {
    let mut objects = values.without(|atom| !matches!(atom, Atom::Object(..)));
    objects.unknown = false;
    if !objects.has_objects() {
        return (Type::unknown(), None);
    }
    let Outcome { returns, facts, .. } = send_named(cx, &objects, reader, &Arguments::default());
    (returns, facts.into_implicit(cause, reader))
}
