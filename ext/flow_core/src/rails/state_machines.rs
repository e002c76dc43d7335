//! AASM and state_machines: each event becomes a method that runs its guards and callbacks around a save.

use super::callbacks::{Callback, Condition, Hook};
use super::{Eval, Generated, Rails, generate};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Invocation, NamespaceId, Place, Value};

/// `self` in the blocks of a machine's definition.
const BUILDER: &str = "state machine";

/// When each of AASM's and state_machines' callbacks runs: before the new state is saved, or after.
const BEFORE_SAVE: &[&str] = &[
    "before_all_transactions",
    "before_transaction",
    "before_all_events",
    "before",
    "guard",
    "guards",
    "if",
    "unless",
    "before_exit",
    "exit",
    "after_all_transitions",
    "transition_after",
    "before_enter",
    "enter",
    "before_transition",
    "around_transition",
];
const AFTER_SAVE: &[&str] = &[
    "before_success",
    "success",
    "after_exit",
    "after_enter",
    "after",
    "after_all_events",
    "after_transition",
    "ensure",
    "after_transaction",
    "after_all_transactions",
    "after_commit",
    "after_all_commits",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventId {
    machine: u32,
    event: u32,
}

#[derive(Debug)]
pub(super) struct Machine {
    class: NamespaceId,
    is_aasm: bool,
    /// The attribute that holds the state.
    column: Name,
    events: Vec<Event>,
    hooks: Vec<MachineHook>,
    open_event: Option<Name>,
}

#[derive(Debug, Default)]
struct Event {
    name: Name,
    from: Vec<Name>,
    to: Vec<Name>,
}

/// A list that is None stands for any event or state.
#[derive(Debug)]
struct MachineHook {
    phase: Name,
    hook: Hook,
    on: Option<Vec<Name>>,
    from: Option<Vec<Name>>,
    to: Option<Vec<Name>>,
    conditions: Vec<Condition>,
    place: Place,
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let builder = Value::Foreign(BUILDER.into());
    if matches!(call.name.as_str(), "aasm" | "state_machine") {
        let (class, block) = (call.receiver.namespace()?, call.block?);
        let named = call.option("column").or(call.option("attribute")).unwrap_or(call.arg(0)).name();
        let column = named.unwrap_or(if call.name == "aasm" { "aasm_state" } else { "state" }.into());
        eval.macros.class_mut(class).columns.defaults.push(column);
        eval.macros.machines.push(Machine {
            class,
            column,
            is_aasm: call.name == "aasm",
            events: vec![],
            hooks: vec![],
            open_event: None,
        });
        return Some(eval.call_block(block, Some(builder), &[]));
    }
    if !matches!(call.receiver, Value::Foreign(path) if path == BUILDER) {
        return None;
    }
    let machine = eval.macros.machines.last_mut()?;
    let (class, event) = (machine.class, machine.open_event.map(|name| vec![name]));
    match call.name.as_str() {
        "event" => {
            for name in call.names() {
                define_event(eval, class, name, call)?;
                call.block.map(|block| eval.call_block(block, Some(builder.clone()), &[]));
                eval.macros.machines.last_mut()?.open_event = None;
            }
        }
        "state" => {
            let states = Some(call.names());
            machine.add_options(call, |phase| {
                if phase.contains("exit") { (None, states.clone(), None) } else { (None, None, states.clone()) }
            });
            call.names()
                .iter()
                .for_each(|state| generate(eval, class, &format!("{state}?"), Generated::Attribute, call.place));
        }
        "transitions" | "transition" => {
            let (from, to) = ends(call);
            let open = machine.events.iter_mut().rfind(|it| Some(it.name) == machine.open_event)?;
            open.from.extend(from.into_iter().flatten());
            open.to.extend(to.into_iter().flatten());
            machine.add_options(call, |_| (event.clone(), None, None));
        }
        phase if BEFORE_SAVE.contains(&phase) || AFTER_SAVE.contains(&phase) => {
            let ((from, to), on) = (ends(call), event.or_else(|| call.option("on")?.names()));
            let given = call
                .positional()
                .into_iter()
                .chain(call.option("do").into_iter().flat_map(|it| it.items()))
                .chain(call.block.map(Value::Closure));
            for hook in given.map(|value| Hook::of(&value, "call")) {
                let (on, from, to, conditions) =
                    (on.clone(), from.clone(), to.clone(), Condition::all_in(&call.options()));
                machine.hooks.push(MachineHook { phase: call.name, hook, on, from, to, conditions, place: call.place });
            }
        }
        _ => return Some(Value::Unknown),
    }
    Some(Value::Nil)
}

fn define_event(eval: &mut Eval, class: NamespaceId, name: Name, call: &Invocation) -> Option<()> {
    let number = eval.macros.machines.len() as u32 - 1;
    let machine = eval.macros.machines.last_mut()?;
    let (id, is_aasm) = (EventId { machine: number, event: machine.events.len() as u32 }, machine.is_aasm);
    machine.events.push(Event { name, ..Event::default() });
    machine.open_event = Some(name);
    machine.add_options(call, |_| (Some(vec![name]), None, None));
    // AASM saves only for the bang method. state_machines saves for both.
    generate(eval, class, &name, Generated::Event { id, saves: !is_aasm }, call.place);
    generate(eval, class, &format!("{name}!"), Generated::Event { id, saves: true }, call.place);
    generate(
        eval,
        class,
        &format!("{}_{name}?", if is_aasm { "may" } else { "can" }),
        Generated::Attribute,
        call.place,
    );
    Some(())
}

/// The states of `from: :a, to: :b` or of `:a => :b`.
fn ends(call: &Invocation) -> (Option<Vec<Name>>, Option<Vec<Name>>) {
    let is_option = |key: &Value| {
        let known =
            |name: Name| ["from", "to", "on", "do"].iter().chain(BEFORE_SAVE).chain(AFTER_SAVE).any(|it| name == *it);
        key.name().is_some_and(|name| known(name) || name.starts_with("except_"))
    };
    match call.options().pairs().into_iter().find(|(key, _)| !is_option(key)) {
        Some((from, to)) => (from.names(), to.names()),
        None => (call.option("from").and_then(|it| it.names()), call.option("to").and_then(|it| it.names())),
    }
}

type Limits = (Option<Vec<Name>>, Option<Vec<Name>>, Option<Vec<Name>>);

impl Machine {
    /// Adds the callbacks that are given as options, such as `guard: :paid?`.
    fn add_options(&mut self, call: &Invocation, limits: impl Fn(&str) -> Limits) {
        for (key, values) in call.options().pairs() {
            let Some(mut phase) =
                key.name().filter(|key| BEFORE_SAVE.contains(&key.as_str()) || AFTER_SAVE.contains(&key.as_str()))
            else {
                continue;
            };
            if phase == "after" && call.name == "transitions" {
                phase = "transition_after".into();
            }
            for value in values.items() {
                let (on, from, to) = limits(&phase);
                self.hooks.push(MachineHook {
                    phase,
                    hook: Hook::of(&value, "call"),
                    on,
                    from,
                    to,
                    conditions: vec![],
                    place: call.place,
                });
            }
        }
    }
}

impl Rails {
    pub fn event_name(&self, id: EventId) -> Name {
        self.machines[id.machine as usize].events[id.event as usize].name
    }

    pub fn state_column(&self, id: EventId) -> Name {
        self.machines[id.machine as usize].column
    }

    /// What the event raises when no transition fits. state_machines raises only from the bang method.
    pub fn refusal_of(&self, id: EventId, bang: bool) -> Option<Name> {
        if self.machines[id.machine as usize].is_aasm {
            Some("AASM::InvalidTransition".into())
        } else {
            bang.then(|| "StateMachines::InvalidTransition".into())
        }
    }

    /// What runs before the new state is saved, and what after.
    pub(super) fn event_callbacks(&self, id: EventId) -> [Vec<Callback>; 2] {
        let machine = &self.machines[id.machine as usize];
        let event = &machine.events[id.event as usize];
        let meets = |wanted: &Option<Vec<Name>>, given: &[Name]| {
            wanted.as_ref().is_none_or(|wanted| given.is_empty() || given.iter().any(|it| wanted.contains(it)))
        };
        let applies = |it: &&MachineHook| {
            meets(&it.on, &[event.name]) && meets(&it.from, &event.from) && meets(&it.to, &event.to)
        };
        let callback = |it: &MachineHook| {
            let unsure = [("from", &it.from, &event.from), ("to", &it.to, &event.to)].into_iter().filter_map(
                |(word, wanted, given)| {
                    let wanted = wanted
                        .as_ref()
                        .filter(|wanted| given.is_empty() || given.iter().any(|state| !wanted.contains(state)))?;
                    let states: Vec<_> = wanted.iter().map(|state| state.as_str()).collect();
                    Some(Condition::from_text(format!("if {word} {}", states.join(" or ")).into()))
                },
            );
            let conditions = it.conditions.iter().cloned().chain(unsure).collect();
            Callback {
                conditions,
                place: Some(it.place),
                ..Callback::new(FilterKind::Before, it.phase, it.hook.clone())
            }
        };
        [BEFORE_SAVE, AFTER_SAVE].map(|phases| {
            let in_phase = |phase: &'static &str| machine.hooks.iter().filter(move |it| it.phase == *phase);
            phases.iter().flat_map(in_phase).filter(applies).map(callback).collect()
        })
    }
}
