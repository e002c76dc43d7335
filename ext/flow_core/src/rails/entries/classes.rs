//! The methods through which Rails and gems enter the app's classes.

use indexmap::IndexSet;

use super::{Entry, Plan};
use crate::Name;
use crate::document::{EntryKind, FilterKind};
use crate::program::{Body, Invocation, NamespaceId, Program, Value, Visibility};
use crate::rails::{Callback, Cause, Eval, Hook, Rails, Role, Sequence};

/// What a queue calls on a job.
pub const JOB_METHOD: &str = "perform";

/// What a service or a job is usually run by, the likeliest first.
pub const MAIN_METHODS: [&str; 5] = ["call", JOB_METHOD, "execute", "run", "process"];

/// What Rails calls on a controller in place of an action that it cannot find.
pub const ACTION_FALLBACK: &str = "action_missing";

const CONNECTION: &str = "ActionCable::Connection::Base";
const MAILBOX: &str = "ActionMailbox::Base";

/// Each superclass, with the methods that its framework calls.
const CALLED: &[(&str, EntryKind, &str)] = &[
    (CONNECTION, EntryKind::Channel, "connect disconnect"),
    ("ActionCable::Channel::Base", EntryKind::Channel, "subscribed unsubscribed"),
    (MAILBOX, EntryKind::Mailbox, "process"),
    ("Karafka::BaseConsumer", EntryKind::Consumer, "consume"),
    ("Racecar::Consumer", EntryKind::Consumer, "process process_batch"),
];

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let class = call.receiver.namespace()?;
    match call.name.as_str() {
        "identified_by" if eval.program.inherits(class, CONNECTION) => {
            eval.macros.entries.identifiers.extend(call.names().into_iter().map(|name| (name, class)));
            eval.invoke(&call.to(class.into(), "attr_accessor", call.args.clone()));
        }
        "periodically" => {
            let hook = Hook::of(&call.block.map_or(call.arg(0), Value::Closure), "call");
            let name =
                format!("{}#{}", eval.program[class].name, call.arg(0).name().unwrap_or("(periodically)".into()));
            let plan = Plan::Hooks(vec![Callback {
                place: Some(call.place),
                ..Callback::new(FilterKind::Before, Cause::Main, hook)
            }]);
            eval.macros.entries.add(Entry::new(EntryKind::Channel, name, call.place, class.instances(), plan));
        }
        // A mailbox's route names a class, which is an entry point anyway.
        "routing" if eval.program.inherits(class, MAILBOX) => {}
        _ => return None,
    }
    Some(Value::Nil)
}

/// Each routed action of a controller that the app or a stub defines, in the order of the routes.
pub(super) fn add_actions(eval: &mut Eval) {
    let routed: IndexSet<_> =
        eval.macros.routes.iter().filter_map(|route| route.controller.zip(route.action)).collect();
    for (controller, action) in routed {
        let Some(class) = eval.program.namespace_named(&controller).filter(|&class| eval.program[class].is_app())
        else {
            continue;
        };
        let method = eval.find_method(class.instances(), action).map(|entry| eval.program[entry.method].place);
        let Some(place) = method.filter(|place| !eval.program[place.file].is_stub).or(eval.program[class].place) else {
            continue;
        };
        let name = format!("{}#{action}", eval.program[class].name);
        eval.macros.entries.add(Entry::new(EntryKind::Action, name, place, class.instances(), Plan::Request(action)));
    }
}

/// Jobs, mailers, channels and the like, by the names of their classes.
pub(in crate::rails) fn add_implied(eval: &mut Eval) {
    let program = &eval.program;
    let is_named =
        |&class: &NamespaceId| program[class].is_class && program[class].is_own() && !program[class].name.is_empty();
    let mut classes: Vec<_> = program.namespace_ids().filter(is_named).collect();
    classes.sort_by_key(|&class| program[class].name);
    for class in classes {
        for (kind, method) in entered_methods(&eval.macros, &eval.program, class) {
            add_method(eval, kind, class, method);
        }
        add_maintenance_task(eval, class);
    }
}

fn entered_methods(rails: &Rails, program: &Program, class: NamespaceId) -> Vec<(EntryKind, Name)> {
    let public = |kind| {
        let methods = program.table(class.instances()).methods.iter();
        methods.filter(|(_, entry)| entry.visibility == Visibility::Public).map(move |(name, _)| (kind, *name))
    };
    let called = CALLED.iter().filter(|(superclass, ..)| program.inherits(class, superclass));
    let mut methods: Vec<_> =
        called.flat_map(|&(_, kind, names)| names.split(' ').map(move |name| (kind, name.into()))).collect();
    match rails.role(class) {
        Role::Mailer if program[class].name != "ApplicationMailer" => methods.extend(public(EntryKind::Mailer)),
        Role::Channel => methods.extend(public(EntryKind::Channel)),
        _ if rails.is_job(program, class) => methods.push((EntryKind::Job, JOB_METHOD.into())),
        _ => {}
    }
    methods
}

/// Nothing is added unless the app has written the method, for the class's objects or else for the class itself.
pub(super) fn add_method(eval: &mut Eval, kind: EntryKind, class: NamespaceId, method: Name) -> Option<super::EntryId> {
    let (side, found) = [class.instances(), class.singleton()]
        .into_iter()
        .find_map(|side| Some((side, eval.find_method(side, method)?.method)))
        .or_else(|| {
            // Sidekiq's own `perform` drives an iterable job.
            Some((
                class.instances(),
                eval.find_method(class.instances(), "each_iteration".into()).filter(|_| kind == EntryKind::Job)?.method,
            ))
        })?;
    let found = Some(&eval.program[found]).filter(|found| matches!(found.body, Body::Def(..) | Body::Block(_)))?;
    let place = if eval.program[found.place.file].is_stub { eval.program[class].place? } else { found.place };
    let name = format!("{}{}{method}", eval.program[class].name, side.sign());
    let time = (kind == EntryKind::Job).then(|| super::schedules::own_repeat(&eval.program, class)).flatten();
    Some(eval.macros.entries.add(Entry { time, ..Entry::new(kind, name, place, side, Plan::Method(method)) }))
}

fn add_maintenance_task(eval: &mut Eval, class: NamespaceId) -> Option<()> {
    eval.program.inherits(class, "MaintenanceTasks::Task").then_some(())?;
    let process = eval.find_method(class.instances(), "process".into())?.method;
    let (name, place) = (format!("{}#process", eval.program[class].name), eval.program[process].place);
    let each = Hook::ForEach { source: "collection".into(), method: "process".into() };
    let plan =
        Plan::Hooks(vec![Callback { place: Some(place), ..Callback::new(FilterKind::Before, Cause::Main, each) }]);
    eval.macros.entries.add(Entry::new(EntryKind::Maintenance, name, place, class.instances(), plan));
    Some(())
}

impl Rails {
    /// By its ancestors, or by the folder that it is in.
    pub fn is_job(&self, program: &Program, class: NamespaceId) -> bool {
        matches!(self.unit_type(program, class).as_str(), "job" | "worker")
    }

    /// The callbacks around a mailer's action whose mail is sent. Those of the delivery hold those of the action.
    pub fn delivery_chain(&self, program: &Program, mailer: NamespaceId) -> &'static str {
        if self.chain(program, mailer, "deliver").callbacks.is_empty() { "process_action" } else { "deliver" }
    }

    /// The sequence of callbacks that stands for an instance method. `is_written` says that the app defines it.
    pub fn sequence_for(
        &self,
        program: &Program,
        class: NamespaceId,
        method: Name,
        is_written: bool,
    ) -> Option<Sequence> {
        if self.stub_chain(program, class, method).iter().any(|hook| hook.cause == Cause::Main) {
            return Some(Sequence::Hooks(method));
        }
        let wrapped = |chain: &str| Sequence::Wrapped { chain: chain.into(), method };
        Some(match (self.role(class), method.as_str(), is_written) {
            (Role::ActiveJob, JOB_METHOD, true) => wrapped(JOB_METHOD),
            // A mail is built to be sent, so its interceptors and observers count too.
            (Role::Mailer, _, true) => wrapped(self.delivery_chain(program, class)),
            (Role::Channel, "subscribed", true) => wrapped("subscribe"),
            (Role::Channel, "unsubscribed", true) => wrapped("unsubscribe"),
            (_, "process", true) if program.inherits(class, MAILBOX) => wrapped("processing"),
            (Role::Model, "create" | "create!", false) => Sequence::Create { validate: true },
            (Role::Model, "update" | "update!", false) => Sequence::Update { validate: true },
            (Role::Model, "destroy" | "destroy!", false) => Sequence::Destroy,
            _ => return None,
        })
    }
}
