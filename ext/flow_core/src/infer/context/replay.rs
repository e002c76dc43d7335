//! Walks that a thread has made for earlier flows. One is used again for as long as its questions get the same answers,
//! so this saves time and changes no result.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Context, Derived, Note, Outputs, Solver, Subject};
use crate::infer::facts::Facts;
use crate::infer::memo::with_walks;
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::Type;
use crate::infer::walker::Walker;

/// Of one context. The one that was made longest ago gives way.
const MOST_VARIANTS: usize = 12;
const MOST_WALKS: usize = 100_000;

/// All that a walk can learn from the rest of its flow, or tell it, other than by a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::infer) enum Query {
    Read(Slot),
    Write(Slot, Type),
    Note(Subject, Note, Type),
    Recall(Subject, Note),
    Action,
    Field,
    Verbs,
    Paths,
    /// Whether the records that the entry point is given may already have been changed.
    StartsChanged,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Exchange {
    Asked(Query, Type),
    Entered(Rc<(Context, Use)>, Rc<Outputs>),
}

impl Exchange {
    fn minds_records(&self) -> bool {
        match *self {
            Self::Asked(Query::Recall(_, Note::Holds(_) | Note::Relinked(_)), _) => false,
            Self::Asked(Query::Note(subject, ..) | Query::Recall(subject, _), _) => subject != Subject::ANYTHING,
            Self::Asked(Query::Write(_, value), _) => value.anonymous() != value,
            _ => false,
        }
    }
}

pub(super) struct Walk {
    exchanges: Box<[Exchange]>,
    pub outputs: Outputs,
    pub work: usize,
    /// It changes, keeps or asks about some record, so it matters which one it was given.
    pub minds_records: bool,
    pub facts: Facts,
    pub derived: Derived,
}

#[derive(Default)]
pub(in crate::infer) struct Walks {
    by_context: FxHashMap<Context, Rc<[Rc<Walk>]>>,
    count: usize,
}

pub(in crate::infer) fn remembers_too_much() -> bool {
    with_walks(|walks| walks.count > MOST_WALKS)
}

/// The exchanges of a walk that is reading code, and how many of them that code has come to.
#[derive(Default)]
pub(super) struct Recording {
    exchanges: Vec<Exchange>,
    reached: usize,
}

impl Solver<'_> {
    pub(super) fn replay_or_walk(&mut self, context: &Context) -> Rc<Walk> {
        let known = with_walks(|walks| walks.by_context.get(context).cloned()).unwrap_or_default();
        let exchanges = match self.replay(&known) {
            Ok(walk) => return walk,
            Err(made) => made,
        };
        self.recordings.push(Recording { exchanges, reached: 0 });
        let (facts, outputs, work) = Walker::specialise(self, context);
        let exchanges: Box<[_]> = self.recordings.pop().unwrap_or_default().exchanges.into();
        let minds_records = exchanges.iter().any(Exchange::minds_records);
        let walk = Rc::new(Walk { exchanges, outputs, work, minds_records, facts, derived: Derived::new() });
        let variants = [&walk].into_iter().chain(known.iter()).take(MOST_VARIANTS).cloned().collect();
        with_walks(|walks| {
            walks.count += 1;
            walks.by_context.insert(context.clone(), variants);
        });
        walk
    }

    /// Fails with the exchanges that were made before no earlier walk fitted any more.
    fn replay(&mut self, known: &[Rc<Walk>]) -> Result<Rc<Walk>, Vec<Exchange>> {
        let (mut walk, mut done) = (known.first().ok_or(vec![])?, 0);
        while let Some(expected) = walk.exchanges.get(done) {
            if let Some(actual) = self.differing(expected) {
                let earlier = &walk.exchanges[..done];
                let fits = |other: &&Rc<Walk>| {
                    other.exchanges.get(done) == Some(&actual) && other.exchanges.starts_with(earlier)
                };
                walk = known.iter().find(fits).ok_or_else(|| [earlier, std::slice::from_ref(&actual)].concat())?;
            }
            done += 1;
        }
        Ok(Rc::clone(walk))
    }

    /// Asks again. None if the answer is the same.
    fn differing(&mut self, expected: &Exchange) -> Option<Exchange> {
        match expected {
            Exchange::Asked(query, was) => {
                let answer = self.answer(*query);
                (answer != *was).then_some(Exchange::Asked(*query, answer))
            }
            Exchange::Entered(call, was) => {
                let outputs = self.call(&call.0, call.1);
                (outputs != **was).then(|| Exchange::Entered(Rc::clone(call), outputs.into()))
            }
        }
    }

    /// A walk whose replay broke off first asks again what that had asked. Those answers are not worked out twice.
    fn already_answered(&mut self) -> Option<&Exchange> {
        let recording = self.recordings.last_mut()?;
        recording.reached += 1;
        recording.exchanges.get(recording.reached - 1)
    }

    fn record(&mut self, exchange: Exchange) {
        if let Some(recording) = self.recordings.last_mut() {
            recording.exchanges.push(exchange);
        }
    }

    pub fn ask(&mut self, query: Query) -> Type {
        if let Some(Exchange::Asked(asked, answer)) = self.already_answered() {
            debug_assert_eq!(*asked, query, "a walk depends on something that it did not ask");
            return *answer;
        }
        let answer = self.answer(query);
        self.record(Exchange::Asked(query, answer));
        answer
    }

    pub fn enter(&mut self, context: &Context, used: Use) -> Outputs {
        if let Some(Exchange::Entered(call, outputs)) = self.already_answered() {
            debug_assert_eq!(call.0, *context, "a walk depends on something that it did not ask");
            return **outputs;
        }
        let outputs = self.call(context, used);
        self.record(Exchange::Entered((context.clone(), used).into(), outputs.into()));
        outputs
    }
}
