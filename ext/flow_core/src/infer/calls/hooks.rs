//! Callbacks and filters: the routines whose body is a list of them, and the calls that each makes.

use thin_vec::ThinVec;

use super::records::Record;
use super::{Outcome, Site, associations, changes, dirty, implicit, methods, saves, send, send_named, storage};
use crate::Name;
use crate::document::FilterKind;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{Arguments, Code, Facts, Implicit, Routine, Statuses};
use crate::infer::memo::remember;
use crate::infer::plan::{HandlerFacts, HookFacts, StageFacts};
use crate::infer::store::Use;
use crate::infer::types::{Atom, Receiver, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{Body, Visibility};
use crate::rails::method_names::DEFAULT_RENDER;
use crate::rails::{Callback, Cause, Filters, Hook, Passes, Rescuer, Role, Sequence, Stage, Test, Verb};

/// The facts of a routine that has no code of its own: a sequence, a request or a delegation.
/// `args` are what it passes on to the method at its centre.
pub(in crate::infer) fn run_declared(cx: &mut CallCx, args: &Arguments) -> Facts {
    let (world, Routine { code, receiver }) = (cx.world, cx.routine());
    let (class, mut facts) = (receiver.class(), Facts::default());
    match code {
        Code::Sequence(sequence @ (Sequence::Field(_) | Sequence::Selection(_))) => {
            facts.plan.calls = super::graphql::run(cx, sequence)
        }
        Code::Sequence(sequence) => {
            let stages = || world.rails.stages(&world.program, class, sequence).into();
            let stages = remember(|memo| &mut memo.stages, (class, sequence), stages);
            let row = match sequence {
                Sequence::Create { .. } => Some(Row::New),
                Sequence::Update { .. } => Some(Row::Stored),
                _ => None,
            };
            let subject = cx.self_type().bare().map_states(|_, state| row.map_or(state, |row| state.with(row)));
            facts.plan.stages = Chain { subject, args }.run(cx, &stages);
        }
        Code::Request(name) => {
            let (action, _) = world.rails.entries.request(name);
            let Filters { before, after, .. } = world.rails.filters(&world.program, class, action);
            let main = Callback::new(FilterKind::Before, Cause::Action, Hook::Method(action));
            let stages: Vec<_> = before.into_iter().chain([main]).chain(after).map(Stage::Run).collect();
            facts.plan.stages = Chain { subject: cx.self_type(), args }.run(cx, &stages);
            if world.find(receiver.side, DEFAULT_RENDER.into()).is_some() {
                let own = implicit(cx, &cx.self_type(), DEFAULT_RENDER, "render", &Arguments::default());
                facts.plan.render = Vec::from_iter(own);
            } else if world.rails.bare_statuses(&world.program, class, action).is_none() {
                facts.plan.render = super::views::render_by_default(cx, receiver, action);
            }
            let rescuers = world.rails.rescuers(&world.program, class);
            facts.plan.handlers = rescuers.into_iter().map(|rescuer| run_handler(cx, rescuer)).collect();
        }
        Code::Method(id) if let Body::Delegate { to, method, .. } = world.program[id].body => {
            let state = match cx.self_type().only() {
                Some(Atom::Object(_, state)) => state,
                _ => State::UNKNOWN,
            };
            let passed_on = methods::delegate(cx, receiver, state, to, &Site::new(method, args));
            facts.delegation = Some(passed_on.facts.into());
        }
        Code::Method(_) | Code::Closure(_) => {}
    }
    facts
}

/// Callbacks that are run one after another on one subject.
struct Chain<'a> {
    subject: Type,
    args: &'a Arguments,
}

impl Chain<'_> {
    fn run(&mut self, cx: &mut CallCx, stages: &[Stage]) -> Vec<StageFacts> {
        let mut facts = vec![];
        for stage in stages {
            facts.push(match stage {
                Stage::Transaction(inner) => StageFacts::Transaction(self.run(cx, inner)),
                Stage::Run(callback) => StageFacts::Run(self.run_one(cx, callback).into()),
            });
        }
        facts
    }

    fn run_one(&mut self, cx: &mut CallCx, callback: &Callback) -> HookFacts {
        // An around callback sees a new record before its insert and after it, and a rollback takes the insert back.
        let is_unsure = callback.kind == FilterKind::Around || callback.cause == Cause::AfterRollback;
        let subject = match cx.routine().code {
            Code::Sequence(Sequence::Create { .. }) if is_unsure => {
                self.subject.map_states(|_, state| state.with(Row::Either))
            }
            _ => cx.current(&self.subject),
        };
        let mut facts = run_callback(cx, callback.clone(), &subject, self.args);
        facts.call.is_repeated |=
            callback.cause == Cause::AfterCommit && may_commit_as_other_event(cx, callback, &subject);
        if let Hook::Write(sql) = callback.hook
            && sql.verb != Verb::Delete
        {
            if sql.verb == Verb::Insert {
                for (_, state) in subject.objects() {
                    cx.note_insert(sql.table, Some(state.origin));
                }
            }
            // A touch leaves the changes of an earlier save where they are.
            let is_update = matches!(cx.routine().code, Code::Sequence(Sequence::Update { .. }));
            let row = match sql.verb {
                _ if !cx.has_context() => Row::Stored,
                Verb::Insert => Row::Fresh,
                _ if is_update => Row::Updated,
                _ => Row::Stored,
            };
            self.subject = subject.map_states(|_, state| state.with(row));
        }
        facts
    }
}

/// A record that one transaction creates and updates counts as created, and one that it also destroys as destroyed.
fn may_commit_as_other_event(cx: &mut CallCx, callback: &Callback, subject: &Type) -> bool {
    let Code::Sequence(sequence) = cx.routine().code else { return false };
    let is_update = matches!(sequence, Sequence::Update { .. } | Sequence::Touch);
    Record::all_in(subject).any(|record| {
        is_update && !callback.runs_on("create") && record.state.origin.was_built()
            || sequence != Sequence::Destroy
                && !callback.runs_on("destroy")
                && cx.is_noted(record.subject().at_any_time(), Note::Destroyed)
    })
}

fn run_handler(cx: &mut CallCx, rescuer: &Rescuer) -> HandlerFacts {
    let world = cx.world;
    let error = match world.program.namespace_named(&rescuer.exception) {
        Some(class) if world.program[class].is_app() => {
            let is_taken =
                |atom: &Atom| matches!(atom, Atom::Object(error, _) if world.hierarchy.is_a(error.class(), class));
            let raised = cx.recall(Subject::ANYTHING, Note::Raised).without(|atom| !is_taken(atom));
            if raised.is_exact() { raised } else { world.instance(class, true, State::UNKNOWN) }
        }
        _ => Type::foreign(name!("exception")),
    };
    let call = match &rescuer.handler {
        Some(hook) => run_hook(cx, hook, Some(&cx.self_type()), &Arguments::of([error])).facts,
        None => Default::default(),
    };
    HandlerFacts { rescuer: rescuer.clone(), call }
}

/// `main_args` are for the method that the other callbacks stand around.
fn run_callback(cx: &mut CallCx, mut callback: Callback, subject: &Type, main_args: &Arguments) -> HookFacts {
    // Without a context, the callback is read once for the record before its save and after it.
    let given = if cx.has_context() { *subject } else { subject.map_states(|_, _| State::UNKNOWN) };
    let (for_block, for_method) = match callback.passes {
        Passes::AsRails => (Arguments::of([given, Type::foreign(name!("block"))]), Arguments::default()),
        Passes::Unknown => (Arguments::of([Type::unknown()]), Arguments::default()),
        Passes::Request => (Arguments::of([Type::foreign(name!("request"))]), Arguments::default()),
        Passes::Arguments => (main_args.clone(), main_args.clone()),
        Passes::SubjectAndArguments => {
            let mut with_subject = main_args.clone();
            with_subject.given.insert(0, given);
            (with_subject, main_args.clone())
        }
    };
    let (mut conditions, mut ruled_out, mut of_environment) = (vec![], false, false);
    for condition in std::mem::take(&mut callback.conditions) {
        let (hook, name, args) = match condition.test {
            Test::Method(name) if !ruled_out => (Hook::Method(name), name, &for_method),
            Test::Block(closure) if !ruled_out => (Hook::Block(closure), Name::new("call"), &for_block),
            _ => {
                callback.conditions.push(condition);
                continue;
            }
        };
        let tested =
            run_hook_for(cx, &hook, Some(subject), args, if cx.has_context() { Use::Value } else { Use::EffectsOnly });
        let holds = tested.returns.truth().filter(|_| cx.has_context()).map(|truth| truth == condition.wanted);
        // A later condition is asked only if the earlier ones hold.
        conditions.extend(tested.facts.into_implicit(Cause::Condition, name).map(|mut call| {
            call.call.is_repeated = !callback.conditions.is_empty();
            call
        }));
        if holds == Some(false) {
            (ruled_out, of_environment) = (true, tested.returns.of_environment);
        }
        if holds != Some(true) {
            callback.conditions.push(condition);
        }
    }
    let is_private =
        |name| cx.world.find(cx.routine().receiver.side, name).is_some_and(|it| it.visibility != Visibility::Public);
    let hook_args = match callback.cause {
        Cause::Main if !matches!(callback.passes, Passes::Unknown | Passes::Request) => main_args,
        _ if callback.method().is_some() => &for_method,
        _ => &for_block,
    };
    let is_private_action = callback.cause == Cause::Action && callback.method().is_some_and(is_private);
    let runs = !ruled_out && !is_private_action;
    let call = if runs { run_hook(cx, &callback.hook, Some(subject), hook_args).facts } else { Default::default() };
    HookFacts { callback, conditions, ruled_out, of_environment, call }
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
        Hook::Entry(name) => super::entries::run_entry(cx, *name),
        Hook::ForEach { source, method } => {
            let all = send_named(cx, &own, *source, &Arguments::default());
            let (element, load) = super::reads::each_of(cx, &all.returns, *source);
            let mut outcome = send_named(cx, &own, *method, &Arguments::of([element]));
            outcome.facts.before.extend(all.facts.into_implicit("collection", *source).into_iter().chain(load));
            outcome.facts.is_repeated = true;
            outcome
        }
        Hook::Foreign(_, halts) => {
            let mut outcome = Outcome::plain(Type::plain());
            outcome.facts.statuses = Statuses::of(halts);
            outcome
        }
        Hook::Validator { attributes, options, is_unique } => {
            let mut outcome = Outcome::default().reading(super::reads::of_validator(cx, attributes, *is_unique));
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
        Hook::Cascade(id, cascade) => {
            let outcome: Outcome =
                Record::all_in(&own).map(|owner| associations::cascade(cx, *id, *cascade, owner)).collect();
            let tables = super::reads::of_cascade(cx, *id, *cascade, &outcome);
            outcome.reading(tables)
        }
        Hook::Stored { owner, name, rich_text, destroys } => {
            let verb = match cx.routine().code {
                _ if *destroys => Verb::Delete,
                Code::Sequence(Sequence::Create { .. }) => Verb::Insert,
                _ => Verb::Update,
            };
            let mut is_staged =
                |record: &Record| !cx.has_context() || cx.is_noted(record.subject().at_any_time(), Note::Staged(*name));
            let Some(record) = Record::all_in(&own).find(|record| *destroys || is_staged(record)) else {
                return Outcome::default();
            };
            let attachment = cx.world.rails.attachment(&cx.world.program, *owner, *name);
            let mut outcome = if *rich_text {
                storage::for_rich_text(cx, verb)
            } else {
                storage::for_attachment(cx, attachment, verb)
            };
            if !destroys {
                outcome.add(saves::touch(cx, record));
            }
            (outcome.facts.is_autosave, outcome.facts.is_repeated) = (!destroys, true);
            outcome
        }
        Hook::Write(sql) => {
            let is_update = matches!(cx.routine().code, Code::Sequence(Sequence::Update { .. }));
            // Active Record sends no statement for a record with nothing to write.
            let is_idle = is_update && !Record::all_in(&own).any(|record| dirty::may_have_pending_changes(cx, record));
            let outcome = Outcome::plain(Type::plain())
                .writing((!is_idle).then_some(*sql))
                .reading(super::reads::of_required_parents(cx, &own));
            changes::note_written_rows(cx, &outcome);
            let columns = cx.world.rails.columns(cx.routine().receiver.class()).unwrap_or_default();
            let is_checked = !is_idle && sql.verb != Verb::Insert && columns.contains(&name!("lock_version"));
            if is_checked { outcome.raising("ActiveRecord::StaleObjectError") } else { outcome }
        }
    }
}

/// The callbacks of chains that no generated step holds, such as `after_initialize`, as calls beside the one that fires them.
pub(super) fn load_callbacks(cx: &mut CallCx, receiver: Receiver, state: State, chains: &[Name]) -> ThinVec<Implicit> {
    let (world, subject) = (cx.world, Type::from(Atom::Object(receiver, state)));
    let mut calls = ThinVec::new();
    let action = if world.role(receiver) == Role::Controller { cx.action() } else { None };
    for &chain in chains {
        let in_order = || {
            let (before, after) = world.rails.chain(&world.program, receiver.class(), &chain).in_order();
            before.into_iter().chain(after).collect()
        };
        let callbacks = remember(|memo| &mut memo.chains, (receiver.class(), chain), in_order);
        for callback in
            callbacks.iter().filter_map(|it| action.map_or(Some(it.clone()), |action| it.for_action(action)))
        {
            let HookFacts { callback, conditions, call, .. } =
                run_callback(cx, callback, &subject, &Arguments::default());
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
pub(super) fn custom_callbacks(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let mut outcome = Outcome::plain(Atom::BlockResult);
    let calls = load_callbacks(cx, receiver, state, &[site.args.at(0).names().next()?]);
    (outcome.facts.after, outcome.facts.before) =
        calls.into_iter().partition(|call| call.cause.word().starts_with("after"));
    // A callback that comes before may halt the block.
    outcome.facts.is_repeated = !outcome.facts.before.is_empty();
    Some(outcome)
}
