//! All that a walk learns from other routines and tells them. Nothing else that it reads can change.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::facts::Routine;
use super::journal::Recorder;
use super::tables::{Number, Output, Signature, Slot, Tables};
use super::types::{Atom, Type};
use super::worklist::Worklist;
use super::world::World;
use crate::Name;

/// Whether anything depends on an expression's value. If not, its growing is no reason to walk the code again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Value,
    EffectsOnly,
}

/// One exchange between a walk and the tables. Those that only write are answered with an empty type.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Question<'a> {
    Read(Slot),
    Write(Slot, Type),
    /// A parameter of the routine that is being walked, over all of its callers.
    Parameter(Routine, usize),
    /// Gives a routine these parameters, and may ask for its result.
    Enter(Routine, Cow<'a, [Type]>, Use),
    Output(Routine, Output),
    /// Adds to an output of the routine that is being walked.
    HandOut(Output, Type),
    MayGuess,
}

/// Tables that are still growing, if any, on top of ones that have settled.
pub(super) struct Store<'a> {
    pub world: &'a World,
    pub growing: Option<Tables>,
    settled: SmallVec<[&'a Tables; 2]>,
    /// Whether names may stand in for types that are not known.
    pub guessing: bool,
    /// The action of the request that is being worked out.
    pub action: Option<Name>,
    /// The routines being walked, outermost first.
    pub open: Vec<Number>,
    /// Walks, and calls tried on one class each.
    pub work: usize,
    pub worklist: Worklist,
    pub recorder: Option<Box<Recorder<'a>>>,
}

impl<'a> Store<'a> {
    /// The first of `settled` to cover a slot gives its type.
    pub fn new(world: &'a World, growing: Option<Tables>, settled: &[&'a Tables]) -> Self {
        Self {
            world,
            guessing: growing.is_none(),
            growing,
            settled: settled.into(),
            action: None,
            open: vec![],
            work: 0,
            worklist: Worklist::default(),
            recorder: None,
        }
    }

    /// Whether it holds tables for one request's controller.
    pub fn is_for_request(&self) -> bool {
        self.growing.as_ref().or(self.settled.first().copied()).is_some_and(|tables| tables.only.is_some())
    }

    /// Whether the arguments of a call to this routine are kept.
    pub fn grows(&self, routine: Routine) -> bool {
        self.growing.as_ref().is_some_and(|tables| tables.covers(routine.receiver))
    }

    pub fn read(&mut self, slot: Slot) -> Type {
        let mut value = self.ask(Question::Read(slot));
        value.may_be_unset = true;
        value
    }

    pub fn write(&mut self, slot: Slot, value: &Type) {
        if !value.is_empty() {
            self.ask(Question::Write(slot, *value));
        }
    }

    pub fn hand_out(&mut self, output: Output, value: &Type) {
        self.ask(Question::HandOut(output, *value));
    }

    /// Whether a guess may be made now. If not, the routine is walked again once it may.
    pub fn may_guess(&mut self) -> bool {
        !self.ask(Question::MayGuess).is_blank()
    }

    pub fn ask(&mut self, question: Question) -> Type {
        if self.recorder.is_some() { self.ask_and_record(question) } else { self.answer(&question) }
    }

    pub fn answer(&mut self, question: &Question) -> Type {
        let walking = self.open.last().copied();
        match *question {
            Question::Read(slot) => return self.holding(slot),
            Question::Parameter(routine, index) => {
                let signature = match (walking, &self.growing) {
                    (Some(number), Some(tables)) => Some(&tables.routines[number as usize]),
                    _ => self.settled_signature(routine),
                };
                return signature.and_then(|signature| signature.params.get(index)).copied().unwrap_or_default();
            }
            Question::Enter(routine, ref arguments, Use::EffectsOnly) => _ = self.enter(routine, arguments),
            Question::Enter(routine, ref arguments, Use::Value) => {
                let number = self.enter(routine, arguments);
                return self.output(routine, number, Output::Result);
            }
            Question::Output(routine, output) => {
                let number = self.growing.as_ref().and_then(|tables| tables.routines.get_index_of(&routine));
                return self.output(routine, number.map(|number| number as Number), output);
            }
            Question::MayGuess if self.guessing => return Atom::Bool(true).into(),
            Question::MayGuess => walking.into_iter().for_each(|number| self.worklist.note_guess(number, true)),
            Question::Write(slot, ref value) => {
                if let Some(tables) = self.growing.as_mut().filter(|tables| tables.covers_slot(slot)) {
                    tables.cells.entry(slot).or_default().write(value).iter().for_each(|&it| self.worklist.wake(it));
                }
            }
            Question::HandOut(output, ref value) => {
                if let (Some(number), Some(tables)) = (walking, &mut self.growing) {
                    let cell = &mut tables.routines[number as usize].outputs[output as usize];
                    cell.write(value).iter().for_each(|&it| self.worklist.wake(it));
                }
            }
        }
        Type::default()
    }

    fn holding(&mut self, slot: Slot) -> Type {
        if let Some(tables) = self.growing.as_mut().filter(|tables| tables.covers_slot(slot)) {
            return tables.cells.entry(slot).or_default().read(self.open.last().copied());
        }
        let tables = self.settled.iter().find(|tables| tables.covers_slot(slot));
        tables.and_then(|tables| tables.cells.get(&slot)).map(|cell| cell.holds).unwrap_or_default()
    }

    /// `number` is the routine's, if its tables are growing.
    fn output(&mut self, routine: Routine, number: Option<Number>, output: Output) -> Type {
        if let (Some(number), Some(tables)) = (number, &mut self.growing) {
            return tables.routines[number as usize].outputs[output as usize].read(self.open.last().copied());
        }
        self.settled_signature(routine).map(|signature| signature.outputs[output as usize].holds).unwrap_or_default()
    }

    fn settled_signature(&self, routine: Routine) -> Option<&'a Signature> {
        self.settled.iter().find(|tables| tables.covers(routine.receiver))?.routines.get(&routine)
    }
}
