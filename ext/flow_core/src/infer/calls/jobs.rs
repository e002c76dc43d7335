//! Jobs and mail: what is enqueued, and what runs inline inside its callbacks.

use super::{Outcome, Site, hooks, implicit, methods, send, send_named, strings};
use crate::Name;
use crate::document::Reason;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallFacts, CallKind, Implicit};
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{NamespaceId, Side};
use crate::rails::{Role, Sequence};

/// The arguments of the job among those of an enqueuing method. None if the name is not one.
pub(super) fn job_arguments(site: &Site) -> Option<Arguments> {
    match site.name.as_str() {
        "perform_later" | "perform_async" => Some(site.args.clone()),
        "perform_in" | "perform_at" => Some(site.args.after(1)),
        "perform_bulk" => {
            Some(Arguments { splat: Some(site.args.at(0).elements().elements()), ..Arguments::default() })
        }
        _ => None,
    }
}

/// Links to the method itself where no callback stands around it.
pub(super) fn run_wrapped(cx: &mut CallCx, receiver: Receiver, chain: &str, method: Name, args: &Arguments) -> Outcome {
    let (world, sequence) = (cx.world, Sequence::Wrapped { chain: chain.into(), method });
    let direct = send_named(cx, &Atom::Object(receiver, State::UNKNOWN).into(), method, args);
    let stages = world.rails.stages(&world.program, receiver.class(), sequence);
    if stages.len() == 1 && !direct.facts.targets.is_empty() {
        direct
    } else {
        methods::run_sequence(cx, receiver, State::UNKNOWN, sequence, args).giving(direct.returns)
    }
}

fn enqueued(cx: &CallCx, class: NamespaceId, work: Outcome) -> Outcome {
    let facts = CallFacts {
        kind: CallKind::Enqueue,
        targets: work.facts.targets,
        effects: [Effect::enqueue(cx.world.name(class))].into(),
        ..CallFacts::default()
    };
    Outcome { facts, ..Outcome::quiet(Type::plain()) }
}

pub(super) fn enqueue(cx: &mut CallCx, job: Receiver, args: &Arguments) -> Outcome {
    let world = cx.world;
    let performs = |side: &Side| world.find(side.namespace.instances(), "perform".into()).is_some();
    let mut classes: Vec<_> = world.sides(job).filter(performs).map(|side| side.namespace).collect();
    classes.extend(classes.is_empty().then_some(job.class()));
    let enqueue_one = |class: NamespaceId| {
        let instance = Receiver::exactly(class.instances());
        let work = cx.deferring(|cx| run_wrapped(cx, instance, "perform", "perform".into(), args));
        let mut outcome = enqueued(cx, class, work);
        let (job, is_active_job) =
            (Type::from(Atom::Object(instance, State::UNKNOWN)), world.role(instance) == Role::ActiveJob);
        let own = |cx: &mut CallCx, method, args| {
            is_active_job.then(|| implicit(cx, &job, method, "enqueue", args)).flatten()
        };
        let none = Arguments::default();
        outcome.facts.before.extend(own(cx, "initialize", args));
        outcome.facts.before.extend(hooks::load_callbacks(cx, instance, State::UNKNOWN, &[name!("enqueue")]));
        outcome.facts.before.extend(own(cx, "serialize", &none));
        let waits = cx.keeps_facts() && world.rails.enqueues_after_commit(&world.program, class);
        outcome.facts.change_enqueues(|it| it.waits = waits);
        outcome
    };
    classes.into_iter().map(enqueue_one).collect()
}

pub(super) fn job_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let instance = Receiver { side: receiver.class().instances(), ..receiver };
    if let Some(args) = job_arguments(site).filter(|_| receiver.side.singleton) {
        let mut outcome = enqueue(cx, receiver, &args);
        outcome.facts.change_enqueues(|it| it.waits &= site.name != "perform_bulk");
        return Some(outcome);
    }
    let is_job = matches!(cx.world.role(receiver), Role::ActiveJob | Role::Worker);
    match site.name.as_str() {
        "set" if is_job => Some(Outcome::quiet(Atom::Object(receiver, State::UNKNOWN))),
        "enqueue" | "retry_job" if is_job && !receiver.side.singleton => {
            Some(enqueue(cx, receiver, &Arguments::default()))
        }
        "perform_now" | "perform_inline" | "perform_sync" if is_job => Some(perform_inline(cx, instance, site.args)),
        "step"
            if is_job
                && !site.has_block
                && cx.world.ancestor_names(receiver.side).any(|name| name == "ActiveJob::Continuable") =>
        {
            let own = Type::from(Atom::Object(receiver, State::UNKNOWN));
            Some(send_named(cx, &own, site.args.at(0).names().next()?, &Arguments::of([Type::unknown()])))
        }
        "run_callbacks" => hooks::custom_callbacks(cx, receiver, state, site),
        "broadcast_to" if cx.world.role(receiver) == Role::Channel => {
            Some(Outcome::plain(Type::plain()).with_effect(Effect::Broadcast))
        }
        "params" if cx.world.role(receiver) == Role::Mailer => {
            Some(Outcome::quiet(cx.read(Slot::Keyed("mailer".into(), cx.world.name(receiver.class())))))
        }
        _ => None,
    }
}

/// The job's own handlers take what it raises, and `retry_on` then puts it on the queue.
fn perform_inline(cx: &mut CallCx, instance: Receiver, args: &Arguments) -> Outcome {
    let (world, job) = (cx.world, Type::from(Atom::Object(instance, State::UNKNOWN)));
    let rescuers = world.rails.rescuers(&world.program, instance.class());
    let mut outcome =
        run_wrapped(cx, instance, "perform", "perform".into(), args).rescuing(rescuers.iter().map(|it| it.exception));
    outcome.facts.before.extend(implicit(cx, &job, "initialize", "new", args));
    for rescuer in rescuers {
        let mut calls = vec![];
        if rescuer.declared_with == "retry_on" {
            let class = Receiver::exactly(instance.class().singleton());
            calls.extend(enqueue(cx, class, args).facts.into_implicit(rescuer.declared_with, "retry_job"));
        }
        if let Some(hook) = &rescuer.handler {
            let error = Type::foreign(name!("exception"));
            let given = if rescuer.declared_with == "rescue_from" {
                Arguments::of([error])
            } else {
                Arguments::of([job, error])
            };
            calls.extend(
                hooks::run_hook(cx, hook, Some(&job), &given).facts.into_implicit(rescuer.declared_with, "call"),
            );
        }
        for call in calls {
            Implicit { condition: Some("if it raises what the job handles".into()), ..call }
                .add_to(&mut outcome.facts.after);
        }
    }
    outcome
}

/// Queues that take the job's class, or the job itself, as an argument.
pub(super) fn queue_call(cx: &mut CallCx, path: &str, site: &Site) -> Option<Outcome> {
    let (args, name) = (site.args, site.name.as_str());
    let (jobs, rest) = match (path, name) {
        ("Resque", "enqueue") => (args.at(0), args.after(1)),
        ("Resque", "enqueue_to" | "enqueue_in" | "enqueue_at") => (args.at(1), args.after(2)),
        ("Delayed::Job", "enqueue") if let Some(payload) = args.option("payload_object").filter(Type::has_objects) => {
            (payload.given(), Arguments::default())
        }
        ("Delayed::Job", "enqueue") | ("ActiveJob", "perform_all_later") => {
            (args.all().flattened(), Arguments::default())
        }
        ("Sidekiq::Client", "push" | "push_bulk") => (args.option("class").unwrap_or_default(), Arguments::default()),
        ("Sidekiq::Client", "enqueue") => (args.at(0), args.after(1)),
        ("Sidekiq::Client", "enqueue_to" | "enqueue_in") => (args.at(1), args.after(2)),
        ("Sidekiq::Client", "enqueue_to_in") => (args.at(2), args.after(3)),
        ("ActionMailer", "deliver_all_later" | "deliver_all_later!") => {
            let mut outcome = send_named(cx, &args.all().flattened(), "deliver_later", &Arguments::default());
            outcome.facts.kind = CallKind::Enqueue;
            return Some(outcome);
        }
        _ => return None,
    };
    let jobs = jobs.map(|atom| {
        if let Atom::Str(_) = atom { strings::constantize(cx, None, &(*atom).into()) } else { (*atom).into() }
    });
    let one = |job: Receiver| match path {
        "Resque" => {
            let work = cx.deferring(|cx| send_named(cx, &Atom::Object(job, State::UNKNOWN).into(), "perform", &rest));
            enqueued(cx, job.class(), work)
        }
        _ => enqueue(cx, job, &rest),
    };
    let mut outcome: Outcome = jobs.receivers().map(one).collect();
    outcome.facts.kind = CallKind::Enqueue;
    if name == "perform_all_later" {
        outcome.facts.before.clear();
        outcome.facts.change_enqueues(|it| it.waits &= cx.world.rails.settings.has_release((8, 1)));
    }
    outcome.facts.change_enqueues(|it| it.waits &= name != "push_bulk");
    outcome.facts.unfollowed = outcome.facts.effects.is_empty().then_some(Reason::UnknownReceiver);
    Some(outcome)
}

/// A method that the configuration lists under `enqueue`. The job is its first class argument, or its receiver.
pub(super) fn custom_enqueue(cx: &mut CallCx, receiver: &Type, site: &Site, own: CallFacts) -> CallFacts {
    let given = site.args.at(0).receivers().find(|it| it.side.singleton).map(|job| (job, site.args.after(1)));
    match given.or_else(|| Some((receiver.receivers().next()?, site.args.clone()))) {
        Some((job, args)) if cx.world.find(job.class().instances(), "perform".into()).is_some() => {
            enqueue(cx, job, &args).facts
        }
        job => CallFacts {
            kind: CallKind::Enqueue,
            statuses: Default::default(),
            effects: job.map(|(job, _)| Effect::enqueue(cx.world.name(job.class()))).into_iter().collect(),
            ..own
        },
    }
}

pub(super) fn delayed_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Outcome {
    let mut work = cx
        .deferring(|cx| send(cx, &Atom::Object(receiver, State::UNKNOWN).into(), &Site { used: Use::Value, ..*site }));
    if let [Atom::Mail(mailer, action)] = *work.returns.atoms() {
        work = cx.deferring(|cx| run_mailer(cx, mailer, action, true));
    }
    enqueued(cx, receiver.class(), work)
}

/// An action called on the class does not run until the mail is delivered.
pub(super) fn mailer_call(cx: &mut CallCx, mailer: NamespaceId, site: &Site) -> Option<Outcome> {
    if site.name == "with" {
        cx.write(Slot::Keyed("mailer".into(), cx.world.name(mailer)), &site.args.at(0));
        return Some(Outcome::quiet(cx.world.class_object(mailer)));
    }
    cx.world.find(mailer.instances(), site.name)?;
    cx.deferring(|cx| {
        send(
            cx,
            &cx.world.instance(mailer, false, State::UNKNOWN),
            &Site { has_block: false, used: Use::EffectsOnly, ..*site },
        )
    });
    Some(Outcome::quiet(Atom::Mail(mailer, site.name)))
}

fn run_mailer(cx: &mut CallCx, mailer: NamespaceId, action: Name, delivers: bool) -> Outcome {
    let chain = if delivers { cx.world.rails.delivery_chain(&cx.world.program, mailer) } else { "process_action" };
    run_wrapped(cx, Receiver::exactly(mailer.instances()), chain, action, &Arguments::elsewhere())
}

pub(super) fn mail_call(cx: &mut CallCx, mailer: NamespaceId, action: Name, site: &Site) -> Option<Outcome> {
    let mail = Some(Name::from(format!("{}#{action}", cx.world.name(mailer))));
    let built = match site.name.trim_end_matches('!') {
        "deliver_later" => cx.deferring(|cx| run_mailer(cx, mailer, action, true)),
        "deliver_now" => run_mailer(cx, mailer, action, true),
        "deliver" | "message" => run_mailer(cx, mailer, action, false),
        _ => return None,
    };
    Some(match site.name.trim_end_matches('!') {
        "deliver_later" => {
            let mut outcome = enqueued(cx, mailer, built);
            let waits = cx.world.rails.enqueues_after_commit(&cx.world.program, mailer);
            outcome.facts.change_enqueues(|it| (it.mail, it.waits) = (mail, waits));
            outcome
        }
        "message" => built.giving(Type::foreign(name!("Mail"))),
        _ => built.giving(Type::foreign(name!("Mail"))).with_effect(Effect::Mail(mail)),
    })
}
