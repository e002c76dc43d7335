//! A routine reduced to its calls and raises, each with the clauses, transactions and blocks around it.

mod clauses;
mod hooks;
mod written;

pub use clauses::{Clause, Thrown, Verdict, verdict};

use super::index::UnitId;
use super::source::Source;
use crate::Name;
use crate::document::trace::{CallKind, Place};
use crate::infer::{self, CallFacts, Facts, Routine, World};

/// A position in `Outline::guards`.
pub type GuardId = usize;

#[derive(Default)]
pub struct Outline {
    pub events: Vec<Event>,
    pub guards: Vec<Guard>,
}

/// A place from which an exception can come.
pub struct Event {
    pub place: Place,
    /// The method, as it is called.
    pub name: Name,
    pub kind: CallKind,
    pub targets: Vec<UnitId>,
    pub raises: Vec<Thrown>,
    pub relay: Option<Relay>,
    /// The innermost one around it.
    pub guard: Option<GuardId>,
}

/// An event that hands on an exception from elsewhere in the routine, or from its caller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relay {
    /// It runs the block that the routine was given.
    Yield,
    /// It raises what this clause of this guard took.
    Again(GuardId, usize),
    /// It calls the lambda in this local.
    Closure(Name),
    /// It is a `rescue_from` handler, which Rails runs outside the others.
    Handler,
}

pub struct Guard {
    pub kind: GuardKind,
    pub outer: Option<GuardId>,
}

pub enum GuardKind {
    Rescue(Vec<Clause>),
    Ensure {
        place: Place,
        lets_through: bool,
    },
    Transaction(Place),
    /// The block of a call of these routines, so whatever surrounds their `yield` surrounds it too.
    Block(Vec<UnitId>),
    /// A lambda, with the local that takes it.
    Closure(Option<Name>),
}

impl Outline {
    pub fn of(world: &World, routine: Routine, facts: &Facts, unit_of: &dyn Fn(&Routine) -> Option<UnitId>) -> Self {
        let mut writer = Writer { world, facts, unit_of, outline: Self::default(), guard: None };
        match Source::of(world, routine.code) {
            Some(source) => written::outline(&mut writer, routine, source),
            None => hooks::outline(&mut writer, routine),
        }
        writer.outline
    }

    /// From the inside out.
    pub fn guards_from(&self, innermost: Option<GuardId>) -> impl Iterator<Item = GuardId> + '_ {
        std::iter::successors(innermost, |&id| self.guards[id].outer)
    }

    pub fn relays(&self, relay: Relay) -> impl Iterator<Item = usize> + '_ {
        (0..self.events.len()).filter(move |&position| self.events[position].relay == Some(relay))
    }
}

struct Writer<'a> {
    world: &'a World,
    facts: &'a Facts,
    unit_of: &'a dyn Fn(&Routine) -> Option<UnitId>,
    outline: Outline,
    guard: Option<GuardId>,
}

impl Writer<'_> {
    /// Puts the events that follow inside a new guard.
    fn enter(&mut self, kind: GuardKind) -> GuardId {
        self.outline.guards.push(Guard { kind, outer: self.guard });
        *self.guard.insert(self.outline.guards.len() - 1)
    }

    fn targets(&self, call: &CallFacts) -> Vec<UnitId> {
        call.targets.iter().filter_map(self.unit_of).collect()
    }

    fn add(&mut self, place: Place, name: Name, raises: Vec<Thrown>, relay: Option<Relay>) -> &mut Event {
        let event =
            Event { place, name, kind: CallKind::Direct, targets: Vec::new(), raises, relay, guard: self.guard };
        self.outline.events.push_mut(event)
    }

    /// The call and the implicit ones around it. `written_as` is its kind, unless its facts say more.
    fn add_call(&mut self, place: Place, name: Name, written_as: CallKind, call: &CallFacts) {
        call.before.iter().for_each(|first| self.add_call(place, first.method, CallKind::Callback, &first.call));
        let kind = match call.kind {
            infer::CallKind::Enqueue => CallKind::Enqueue,
            // An autosave happens only where something unsaved was put into the association.
            _ if call.inferred || call.needs.is_some() => CallKind::Inferred,
            _ if call.targets.len() > 1 && !are_sequences(call) => CallKind::Virtual,
            infer::CallKind::Dispatch => CallKind::Dynamic,
            _ => written_as,
        };
        if !call.targets.is_empty() || !call.raises.is_empty() {
            let (targets, raises) = (self.targets(call), call.raises.iter().copied().map(Thrown::exactly).collect());
            let event = self.add(place, name, raises, None);
            (event.kind, event.targets) = (kind, targets);
        }
        call.after.iter().for_each(|last| self.add_call(place, last.method, CallKind::Callback, &last.call));
    }
}

/// A `save` can be a create or an update of one class, and no class chooses between them.
fn are_sequences(call: &CallFacts) -> bool {
    let same_class = |target: &Routine| target.receiver == call.targets[0].receiver;
    call.targets.iter().all(|target| matches!(target.code, infer::Code::Sequence(_)) && same_class(target))
}
