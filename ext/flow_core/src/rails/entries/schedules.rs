//! What runs by the clock: Clockwork, whenever, GoodJob, sidekiq-cron, sidekiq-scheduler and Solid Queue.

use super::{Entry, Plan, TASK_CLASS, script_host, side_of_block};
use crate::Name;
use crate::document::{EntryKind, FilterKind};
use crate::program::{ClosureId, Invocation, NamespaceId, Place, Program, Value};
use crate::rails::{Callback, Cause, Eval, Hook, Role, framework};
use crate::source::Schedule;
use crate::syntax::{Call, Kind, Node};

const SIDEKIQ_CONFIG: &str = "Sidekiq::Config";

#[derive(Debug, Default)]
pub(super) struct Schedules {
    /// The time of the `every` of whenever whose block is being replayed.
    open: Option<Name>,
    /// What Clockwork runs for an `every` that has no block.
    handler: Option<ClosureId>,
    /// Those that Ruby declares as data, until their jobs are all loaded.
    declared: Vec<Schedule>,
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let path = eval.program[call.place.file].path;
    let receiver = || eval.text_of(&call.receiver).unwrap_or_default();
    let is_clockwork = || receiver() == "Clockwork" || path.ends_with("clock.rb") || path.ends_with("clockwork.rb");
    match (call.name.as_str(), eval.macros.entries.schedules.open) {
        ("handler", _) if is_clockwork() => eval.macros.entries.schedules.handler = call.block,
        ("every", _) if is_clockwork() => {
            let (time, block) = (time_of_every(eval, call), call.block.or(eval.macros.entries.schedules.handler)?);
            let name = call.arg(1).name().unwrap_or_else(|| format!("{path}:{}", call.place.line).into());
            add(eval, name, time, call.place, block, None);
        }
        ("every", _) if path.ends_with("schedule.rb") => {
            let block = call.block?;
            eval.macros.entries.schedules.open = Some(time_of_every(eval, call));
            eval.call_block(block, None, &[]);
            eval.macros.entries.schedules.open = None;
        }
        // An app's own `job_type` is taken for what its name ends in.
        (kind, Some(time)) if ["runner", "rake", "command", "script"].iter().any(|end| kind.ends_with(end)) => {
            let text = call.arg(0).name()?;
            let code = match kind {
                _ if kind.ends_with("runner") => text.to_string(),
                _ if kind.ends_with("rake") => invocations(&text),
                _ => "system(command)".into(),
            };
            add_text(eval, text, time, (path, call.place.line), &code, None);
        }
        ("cron=", _) if matches!(call.receiver, Value::Foreign(owner) if owner.ends_with("good_job")) => {
            declare_all(eval, call)
        }
        ("load_from_hash" | "load_from_hash!", _) if receiver() == "Sidekiq::Cron::Job" => declare_all(eval, call),
        ("load_from_array" | "load_from_array!", _) if receiver() == "Sidekiq::Cron::Job" => {
            for job in call.arg(0).items() {
                job.get("name").and_then(|name| declare(eval, name.name()?, &job, call.place));
            }
        }
        ("schedule=", _) if receiver() == "Sidekiq" => declare_all(eval, call),
        ("configure_server", _) if receiver() == "Sidekiq" => {
            eval.call_block(call.block?, None, &[Value::Foreign(SIDEKIQ_CONFIG.into())]);
        }
        ("on", _)
            if matches!(call.receiver, Value::Foreign(owner) if owner == SIDEKIQ_CONFIG)
                && call.arg(0).name().is_some_and(|event| event == "startup") =>
        {
            eval.call_block(call.block?, None, &[]);
        }
        ("create" | "new", _) if receiver() == "Sidekiq::Cron::Job" => {
            declare(eval, call.option("name")?.name()?, &call.options(), call.place)?
        }
        ("set_schedule", _) if receiver() == "Sidekiq" => {
            declare(eval, call.arg(0).name()?, &call.options(), call.place)?
        }
        _ => return None,
    }
    Some(Value::Nil)
}

/// The tasks among the words of rake's command line.
fn invocations(command_line: &str) -> String {
    let tasks = command_line.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains('='));
    let calls = tasks.filter_map(|task| task.split('[').next()).map(|task| format!("{TASK_CLASS}[{task:?}].invoke"));
    calls.collect::<Vec<_>>().join("; ")
}

fn declare_all(eval: &mut Eval, call: &Invocation) {
    for (name, options) in call.arg(0).pairs() {
        name.name().and_then(|name| declare(eval, name, &options, call.place));
    }
}

fn declare(eval: &mut Eval, name: Name, options: &Value, place: Place) -> Option<()> {
    let time = ["cron", "every"]
        .into_iter()
        .find_map(|key| Some((key.into(), options.get(key)?.name().unwrap_or("(computed)".into()))))?;
    let class =
        options.get("class").or_else(|| options.get("klass")).and_then(|class| eval.text_of(&class)).unwrap_or(name);
    let schedule = Schedule { name, time, class, command: None, path: eval.program[place.file].path, line: place.line };
    eval.macros.entries.schedules.declared.push(schedule);
    Some(())
}

pub(super) fn finish(eval: &mut Eval, in_files: &[Schedule]) {
    let declared = std::mem::take(&mut eval.macros.entries.schedules.declared);
    for &Schedule { name, time: (key, value), class, command, path, line } in in_files.iter().chain(&declared) {
        let is_active_job = eval
            .program
            .namespace_named(&class)
            .is_none_or(|job| framework::role_of(&eval.program, job) != Role::Worker);
        let enqueue = format!("{class}.{}(*arguments)", if is_active_job { "perform_later" } else { "perform_async" });
        let time = match key.as_str() {
            "cron" | "schedule" => cron_in_words(&value),
            "interval" => format!("every {value}").into(),
            _ => format!("{key} {value}").into(),
        };
        add_text(eval, name, time, (path, line), command.as_deref().unwrap_or(&enqueue), command.or(Some(class)));
    }
}

fn add_text(
    eval: &mut Eval,
    name: Name,
    time: Name,
    (path, line): (Name, u32),
    code: &str,
    runs: Option<Name>,
) -> Option<()> {
    let host = script_host(eval, Place { file: eval.program.file_ids().next()?, line: 1 });
    let block = eval.block_of_text(path, line, code, host)?;
    add(eval, name, time, eval.program[block].place(), block, runs);
    Some(())
}

fn add(eval: &mut Eval, name: Name, time: Name, place: Place, block: ClosureId, runs: Option<Name>) {
    let mut name = Name::from(format!("schedule {}", name.trim_start_matches("schedule:")));
    if eval.macros.entries.named(name).is_some() {
        name = format!("{name} {time}").into();
    }
    let plan = Plan::Hooks(vec![Callback {
        place: Some(place),
        ..Callback::new(FilterKind::Before, Cause::Main, Hook::Block(block))
    }]);
    let entry = Entry::new(EntryKind::Schedule, name, place, side_of_block(eval, block), plan);
    eval.macros.entries.add(Entry { time: Some(time), alias: runs, ..entry });
}

/// When a job runs again, if its file has `self.class.set(wait: 1.hour).perform_later` or `self.class.perform_in(1.hour)`.
/// A retry under `rescue`, or the next batch under a condition, is no schedule.
pub(super) fn own_repeat(program: &Program, job: NamespaceId) -> Option<Name> {
    let (file, mut wait) = (&program[program[job].place?.file], None);
    file.root.walk(&mut |node| {
        let body = match &node.kind {
            Kind::Def(def) if def.name == super::JOB_METHOD => &def.body,
            Kind::Call(call)
                if call.name == "after_perform"
                    && let Some(block) = &call.block =>
            {
                &block.body
            }
            _ => return,
        };
        let last = match &body.kind {
            Kind::Begin(begin) => begin.ensure.as_ref().unwrap_or(&begin.body),
            _ => body,
        };
        wait = wait.or(last.statements().iter().find_map(|statement| wait_of_own_enqueue(statement.as_call()?)));
    });
    Some(format!("enqueues itself to run after {}", file.excerpt(wait?.span)).into())
}

fn wait_of_own_enqueue(call: &Call) -> Option<&Node> {
    let receiver = call.receiver.as_ref()?.as_call()?;
    match (receiver.name.as_str(), call.name.as_str()) {
        ("class", "perform_in") => call.args.first(),
        ("set", "perform_later" | "perform_async") if receiver.receiver.as_ref()?.as_call()?.name == "class" => {
            receiver.keyword("wait")
        }
        _ => None,
    }
}

/// A duration has no value while classes load, so it is read from the source.
fn time_of_every(eval: &Eval, call: &Invocation) -> Name {
    let (file, mut period) = (&eval.program[call.place.file], "(computed)".into());
    file.root.walk(&mut |node: &Node| {
        if let Kind::Call(written) = &node.kind
            && (written.name, written.line) == (call.name, call.place.line)
            && let Some(first) = written.args.first()
        {
            period = file.excerpt(first.span);
        }
    });
    let words = match (call.arg(0), period.split_once('.')) {
        (Value::Str(cron), _) => cron_in_words(&cron).to_string(),
        (Value::Sym(word), _) => format!("every {word}"),
        (_, Some(("1", unit))) => format!("every {}", unit.trim_end_matches('s')),
        (_, Some((count, unit))) if count.parse::<u32>().is_ok() => format!("every {count} {unit}"),
        _ => format!("every {period}"),
    };
    match call.option("at").and_then(|times| times.names()) {
        Some(times) => {
            format!("{words} at {}", times.iter().map(|time| time.as_str()).collect::<Vec<_>>().join(", ")).into()
        }
        None => words.into(),
    }
}

/// The commonest patterns. Any other stays as it is, and so does a time that is already in words.
fn cron_in_words(cron: &str) -> Name {
    let number = |field: &str| field.parse::<u8>().ok();
    let step = |field: &str| field.strip_prefix("*/").and_then(number);
    match cron.split_whitespace().collect::<Vec<_>>()[..] {
        ["*", "*", "*", "*", "*"] => "every minute".to_owned(),
        [minute, "*", "*", "*", "*"] if let Some(step) = step(minute) => format!("every {step} minutes"),
        [minute, "*", "*", "*", "*"] if let Some(minute) = number(minute) => format!("every hour at *:{minute:02}"),
        [minute, hour, "*", "*", "*"] if let Some((minute, step)) = number(minute).zip(step(hour)) => {
            format!("every {step} hours at *:{minute:02}")
        }
        [minute, hour, "*", "*", "*"] if let Some((minute, hour)) = number(minute).zip(number(hour)) => {
            format!("every day at {hour:02}:{minute:02}")
        }
        _ if cron.starts_with(char::is_alphabetic) => cron.to_owned(),
        _ => format!("cron {cron}"),
    }
    .into()
}
