//! All that a walk learns from other routines and tells them. Nothing else that it reads can change.

use std::borrow::Cow;

use super::facts::Routine;
use super::journal::Recorder;
use super::tables::{Number, Output, Signature, Slot, Tables};
use super::types::{Atom, Type};
use super::worklist::Worklist;
use super::world::World;

/// Whether anything depends on an expression's value. If not, its growing is no reason to walk the code again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// The whole app's tables, while they grow or once they have settled.
pub(super) struct Store<'a> {
    pub world: &'a World,
    pub growing: Option<Tables>,
    settled: Option<&'a Tables>,
    /// Whether names may stand in for types that are not known.
    pub guessing: bool,

    /// The routines being walked, outermost first.
    pub open: Vec<Number>,
    /// Walks, and calls tried on one class each.
    pub work: usize,
    pub worklist: Worklist,
    pub recorder: Option<Box<Recorder<'a>>>,
}

impl<'a> Store<'a> {
    /// Without `settled` it starts new tables.
    pub fn new(world: &'a World, settled: Option<&'a Tables>) -> Self {
        Self {
            world,
            guessing: settled.is_some(),
            growing: settled.is_none().then(Tables::default),
            settled,
            open: vec![],
            work: 0,
            worklist: Worklist::default(),
            recorder: None,
        }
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
                if let Some(tables) = &mut self.growing {
                    tables
                        .cells
                        .entry(slot)
                        .or_default()
                        .write(&value.firm())
                        .iter()
                        .for_each(|&it| self.worklist.wake(it));
                }
            }
            Question::HandOut(output, ref value) => {
                if let (Some(number), Some(tables)) = (walking, &mut self.growing) {
                    let cell = &mut tables.routines[number as usize].outputs[output as usize];
                    cell.write(&value.firm()).iter().for_each(|&it| self.worklist.wake(it));
                }
            }
        }
        Type::default()
    }

    fn holding(&mut self, slot: Slot) -> Type {
        if let Some(tables) = &mut self.growing {
            return tables.cells.entry(slot).or_default().read(self.open.last().copied());
        }
        self.settled.and_then(|tables| tables.cells.get(&slot)).map(|cell| cell.holds).unwrap_or_default()
    }

    /// `number` is the routine's, if its tables are growing.
    fn output(&mut self, routine: Routine, number: Option<Number>, output: Output) -> Type {
        if let (Some(number), Some(tables)) = (number, &mut self.growing) {
            return tables.routines[number as usize].outputs[output as usize].read(self.open.last().copied());
        }
        self.settled_signature(routine).map(|signature| signature.outputs[output as usize].holds).unwrap_or_default()
    }

    fn settled_signature(&self, routine: Routine) -> Option<&'a Signature> {
        self.settled?.routines.get(&routine)
    }
}
