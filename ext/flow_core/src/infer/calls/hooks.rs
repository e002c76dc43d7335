//! Callbacks and filters: the routines whose body is a list of them, and the calls that each makes.

use thin_vec::ThinVec;

use super::{Outcome, Site, associations, authorization, implicit, methods, records, send, send_named, storage};
use crate::Name;
use crate::document::FilterKind;
use crate::infer::facts::{Arguments, CallKind, Code, Facts, Implicit, Routine, Statuses};
use crate::infer::memo::remember;
use crate::infer::plan::{HandlerFacts, HookFacts, StageFacts};
use crate::infer::store::Use;
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{Body, Visibility};
use crate::rails::{Callback, Cause, Filters, Hook, Rescuer, Sequence, Stage, Test, Verb};

/// The facts of a routine that has no code of its own: a sequence, a request or a delegation.
pub(in crate::infer) fn run_declared(cx: &mut CallCx) -> Facts {
    let (world, Routine { code, receiver }) = (cx.world, cx.routine());
    let (class, mut facts) = (receiver.class(), Facts::default());
    match code {
        Code::Sequence(sequence) => {
            let row = match sequence {
                Sequence::Create { .. } => Row::New,
                Sequence::Update { .. } | Sequence::Event { .. } => Row::Stored,
                _ => Row::Either,
            };
            let stages = world.rails.stages(&world.program, class, sequence);
            facts.plan.stages = run_stages(cx, stages, &Atom::Object(receiver, row).into());
        }
        Code::Request(action) => {
            let Filters { before, after, .. } = world.rails.filters(&world.program, class, action);
            let action = Callback::new(FilterKind::Before, Cause::Action, Hook::Method(action));
            let stages = before.into_iter().chain([action]).chain(after).map(Stage::Run).collect();
            facts.plan.stages = run_stages(cx, stages, &cx.self_type());
            let rescuers = world.rails.rescuers(&world.program, class);
            facts.plan.handlers = rescuers.into_iter().map(|rescuer| run_handler(cx, rescuer)).collect();
        }
        Code::Method(id) if let Body::Delegate { to, method } = world.program[id].body => {
            let passed_on =
                methods::delegate(cx, receiver, Row::Either, to, &Site::new(method, &Arguments::elsewhere()));
            facts.delegation = Some(passed_on.facts.into());
        }
        Code::Method(_) | Code::Closure(_) => {}
    }
    facts
}

fn run_stages(cx: &mut CallCx, stages: Vec<Stage>, subject: &Type) -> Vec<StageFacts> {
    let run = |stage| match stage {
        Stage::Run(callback) => StageFacts::Run(run_callback(cx, callback, subject).into()),
        Stage::Transaction(inner) => StageFacts::Transaction(run_stages(cx, inner, subject)),
    };
    stages.into_iter().map(run).collect()
}

fn run_handler(cx: &mut CallCx, rescuer: &Rescuer) -> HandlerFacts {
    let world = cx.world;
    let error = match world.program.namespace_named(&rescuer.exception) {
        Some(class) if world.program[class].is_app() => world.instance(class, true, Row::Either),
        _ => Type::foreign(name!("exception")),
    };
    let call = match &rescuer.handler {
        Some(hook) => run_hook(cx, hook, Some(&cx.self_type()), &Arguments::of([error])).facts,
        None => Default::default(),
    };
    HandlerFacts { rescuer: rescuer.clone(), call }
}

fn run_callback(cx: &mut CallCx, callback: Callback, subject: &Type) -> HookFacts {
    // The callback sees a record that may have been saved since.
    let args = Arguments::of([
        subject
            .map(|atom| if let Atom::Object(own, _) = atom { Atom::Object(*own, Row::Either) } else { *atom }.into()),
        Type::foreign(name!("block")),
    ]);
    let no_arguments = if callback.cause == Cause::Main { Arguments::elsewhere() } else { Arguments::default() };
    let hook_args = if callback.method().is_some() { &no_arguments } else { &args };
    let (mut conditions, mut ruled_out) = (vec![], false);
    for condition in &callback.conditions {
        let (hook, name, args) = match condition.test {
            Test::Method(name) => (Hook::Method(name), name, &Arguments::default()),
            Test::Block(closure) => (Hook::Block(closure), Name::new("call"), &args),
            _ => continue,
        };
        let may_decide = matches!(cx.routine().code, Code::Request(_)) && cx.action().is_some();
        let tested =
            run_hook_for(cx, &hook, Some(subject), args, if may_decide { Use::Value } else { Use::EffectsOnly });
        ruled_out |= may_decide && !tested.returns.guessed && tested.returns.truth() == Some(!condition.wanted);
        conditions.extend(tested.facts.into_implicit(Cause::Condition, name));
    }
    let is_private = |name| {
        callback.cause == Cause::Action
            && cx.world.find(cx.routine().receiver.side, name).is_some_and(|it| it.visibility != Visibility::Public)
    };
    let runs = !ruled_out && !callback.method().is_some_and(is_private);
    let call = if runs { run_hook(cx, &callback.hook, Some(subject), hook_args).facts } else { Default::default() };
    HookFacts { callback, conditions, ruled_out, call }
}

/// `subject` is the record, the job or the controller that the hook runs on.
pub(super) fn run_hook(cx: &mut CallCx, hook: &Hook, subject: Option<&Type>, args: &Arguments) -> Outcome {
    run_hook_for(cx, hook, subject, args, Use::EffectsOnly)
}

fn run_hook_for(cx: &mut CallCx, hook: &Hook, subject: Option<&Type>, args: &Arguments, used: Use) -> Outcome {
    let own = subject.cloned().unwrap_or_default();
    match hook {
        Hook::Method(name) => send(cx, &own, &Site { on_self: true, used, ..Site::new(*name, args) }),
        Hook::Block(closure) => methods::call_procs(cx, &Atom::Proc(*closure).into(), subject, args),
        Hook::Object(object, method) => send_named(
            cx,
            &cx.world.type_of(object),
            *method,
            &Arguments::of([args.at(0), Type::plain(), Type::unknown()]),
        ),
        Hook::Foreign(_, halts) => {
            let mut outcome = Outcome::plain(Type::plain());
            outcome.facts.statuses = Statuses::of(halts);
            outcome
        }
        Hook::Validator { attributes, options } => {
            let mut outcome = Outcome::default();
            outcome.facts.before = attributes
                .iter()
                .filter_map(|name| implicit(cx, &own, name, "validate", &Arguments::default()))
                .collect();
            for option in options {
                let (name, args) = if let Hook::Method(name) = option {
                    (*name, &Arguments::default())
                } else {
                    ("call".into(), args)
                };
                outcome.facts.before.extend(run_hook(cx, option, subject, args).facts.into_implicit("validate", name));
            }
            outcome
        }
        Hook::Cascade(id, cascade) => associations::cascade(cx, *id, *cascade),
        Hook::Stored { owner, name, rich_text, destroys } => {
            let verb = match cx.routine().code {
                _ if *destroys => Verb::Delete,
                Code::Sequence(Sequence::Create { .. }) => Verb::Insert,
                _ => Verb::Update,
            };
            let mut outcome = if *rich_text { storage::for_rich_text(verb) } else { storage::for_attachment(verb) };
            if !destroys {
                outcome = outcome.or(records::for_each_kind(cx, cx.routine().receiver, Sequence::Touch));
                outcome.facts.needs = Some((*owner, *name));
            }
            outcome
        }
        Hook::Write(write) => Outcome::of(CallKind::Plain, Type::plain()).writing([*write]),
        Hook::Resource { name, class, loads, authorizes } => {
            authorization::resource_filter(cx, *name, *class, *loads, *authorizes)
        }
        Hook::Organized(class) => send_named(cx, &cx.world.class_object(*class), "call", &Arguments::default()),
        Hook::Save => records::save(cx, cx.routine().receiver, Row::Stored, false),
    }
}

/// The callbacks of chains that no generated step holds, such as `after_initialize`, as calls beside the one that fires them.
pub(super) fn load_callbacks(cx: &mut CallCx, receiver: Receiver, chains: &[Name]) -> ThinVec<Implicit> {
    let (world, subject) = (cx.world, Type::from(Atom::Object(receiver, Row::Either)));
    let (mut calls, action) = (ThinVec::new(), cx.action());
    for &chain in chains {
        let in_order = || {
            let (before, after) = world.rails.chain(&world.program, receiver.class(), &chain).in_order();
            before.into_iter().chain(after).collect()
        };
        let callbacks = remember(|memo| &mut memo.chains, (receiver.class(), chain), in_order);
        for callback in
            callbacks.iter().filter_map(|it| action.map_or(Some(it.clone()), |action| it.for_action(action)))
        {
            let HookFacts { callback, conditions, call, .. } = run_callback(cx, callback, &subject);
            let call = call.into_implicit(callback.cause, callback.method().unwrap_or("call".into()));
            calls.extend(
                conditions
                    .into_iter()
                    .chain(call.map(|call| Implicit { condition: callback.condition_text(&world.program), ..call })),
            );
        }
    }
    calls
}

/// `run_callbacks(:ship) { ... }`
pub(super) fn custom_callbacks(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    let mut outcome = Outcome::plain(Atom::BlockResult);
    let calls = load_callbacks(cx, receiver, &[site.args.at(0).names().next()?]);
    (outcome.facts.after, outcome.facts.before) =
        calls.into_iter().partition(|call| call.cause.word().starts_with("after"));
    Some(outcome)
}
