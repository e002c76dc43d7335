//! Walks that a thread has made for earlier flows. One is used again for as long as its questions get the same answers,
//! so this saves time and changes no result.

use std::rc::Rc;

use super::shelf::{ContextId, OutputsId, QueryId};
use super::{Context, Derived, Note, Outputs, Solver, Subject};
use crate::infer::facts::Facts;
use crate::infer::store::Use;
use crate::infer::tables::Slot;
use crate::infer::types::Type;
use crate::infer::walker::Walker;

/// Of one context. The one that was made longest ago gives way.
const MOST_VARIANTS: usize = 12;

/// All that a walk can learn from the rest of its flow, or tell it, other than by a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl Query {
    fn minds_records(self) -> bool {
        match self {
            Self::Recall(_, Note::Holds(_) | Note::Relinked(_)) => false,
            Self::Note(subject, ..) | Self::Recall(subject, _) => subject != Subject::ANYTHING,
            Self::Write(_, value) => value.anonymous() != value,
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Exchange {
    Asked(QueryId, Type),
    Entered(ContextId, Use, OutputsId),
}

pub(super) struct Walk {
    exchanges: Box<[Exchange]>,
    pub outputs: OutputsId,
    pub work: usize,
    /// It changes, keeps or asks about some record, so it matters which one it was given.
    pub minds_records: bool,
    pub facts: Facts,
    pub derived: Derived,
}

/// The exchanges of a walk that is reading code, and how many of them that code has come to.
#[derive(Default)]
pub(super) struct Recording {
    exchanges: Vec<Exchange>,
    reached: usize,
}

impl Solver<'_> {
    pub(super) fn replay_or_walk(&mut self, id: ContextId) -> Rc<Walk> {
        let known = self.shelf.walks(id);
        let known = known.as_deref().unwrap_or_default();
        let exchanges = match self.replay(known) {
            Ok(walk) => return walk,
            Err(made) => made,
        };
        self.recordings.push(Recording { exchanges, reached: 0 });
        let context = Rc::clone(self.shelf.context(id));
        let (facts, outputs, work) = Walker::specialise(self, &context);
        let exchanges: Box<[_]> = self.recordings.pop().unwrap_or_default().exchanges.into();
        let minds = |it: &Exchange| matches!(*it, Exchange::Asked(query, _) if self.shelf.query(query).minds_records());
        let (minds_records, outputs) = (exchanges.iter().any(minds), self.shelf.id_of_outputs(outputs));
        let walk = Rc::new(Walk { exchanges, outputs, work, minds_records, facts, derived: Derived::new() });
        self.shelf.keep_walks(id, [&walk].into_iter().chain(known).take(MOST_VARIANTS).cloned().collect());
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
        match *expected {
            Exchange::Asked(query, ref was) => {
                let answer = self.answer(self.shelf.query(query));
                (answer != *was).then_some(Exchange::Asked(query, answer))
            }
            Exchange::Entered(callee, used, was) => {
                let outputs = self.call(callee, used);
                (outputs != was).then_some(Exchange::Entered(callee, used, outputs))
            }
        }
    }

    /// A walk whose replay broke off first asks again what that had asked. Those answers are not worked out twice.
    fn already_answered(&mut self) -> Option<Exchange> {
        let recording = self.recordings.last_mut()?;
        recording.reached += 1;
        recording.exchanges.get(recording.reached - 1).copied()
    }

    fn record(&mut self, exchange: Exchange) {
        if let Some(recording) = self.recordings.last_mut() {
            recording.exchanges.push(exchange);
        }
    }

    pub fn ask(&mut self, query: Query) -> Type {
        if let Some(Exchange::Asked(asked, answer)) = self.already_answered() {
            debug_assert_eq!(self.shelf.query(asked), query, "a walk depends on something that it did not ask");
            return answer;
        }
        let (answer, query) = (self.answer(query), self.shelf.id_of_query(query));
        self.record(Exchange::Asked(query, answer));
        answer
    }

    pub fn id_of(&mut self, context: Context) -> ContextId {
        self.shelf.id_of(context)
    }

    pub fn enter(&mut self, callee: ContextId, used: Use) -> Outputs {
        if let Some(Exchange::Entered(entered, _, outputs)) = self.already_answered() {
            debug_assert_eq!(entered, callee, "a walk depends on something that it did not ask");
            return *self.shelf.outputs(outputs);
        }
        let outputs = self.call(callee, used);
        self.record(Exchange::Entered(callee, used, outputs));
        *self.shelf.outputs(outputs)
    }
}
