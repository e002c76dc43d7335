//! What each walk asked and was told, so that inference after an edit can skip the walks that would be the same.
//!
//! The new solution takes the very steps that one from scratch would, and so ends with the same tables. It only
//! takes a walk's questions from the journal, and not from the code, for as long as the answers are as they were.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::edits::Edits;
use super::facts::Routine;
use super::memo::Joins;
use super::store::{Question, Store};
use super::types::Type;
use super::walker::Walker;

#[derive(Debug, Default)]
pub(super) struct Journal {
    /// Each routine's, in order.
    walks: FxHashMap<Routine, Vec<Arc<Walk>>>,
    pub joins: Joins,
    /// How many of them read the routine's code, and did not come from an earlier journal.
    pub fresh_walks: usize,
}

#[derive(Debug)]
struct Walk {
    exchanges: Box<[Exchange]>,
    work: usize,
}

type Exchange = (Question<'static>, Type);

#[derive(Default)]
pub(super) struct Recorder<'a> {
    earlier: Option<(&'a Journal, &'a Edits)>,
    journal: Journal,
    /// For each open walk that reads code, its exchanges and how many of them that code has come to.
    open: Vec<(Vec<Exchange>, usize)>,
}

impl<'a> Recorder<'a> {
    pub fn after(earlier: Option<(&'a Journal, &'a Edits)>) -> Self {
        Self { earlier, ..Self::default() }
    }

    pub fn finish(self, joins: Joins) -> Journal {
        Journal { joins, ..self.journal }
    }
}

impl Walk {
    /// The callers of an edited method look into it, as for the variables that it sets.
    fn survives(&self, edits: &Edits) -> bool {
        let enters_edit =
            |(question, _): &Exchange| matches!(question, Question::Enter(callee, ..) if edits.rewrites(callee.code));
        !self.exchanges.iter().any(enters_edit)
    }
}

impl Store<'_> {
    /// Gives the walk's work.
    pub fn replay_or_walk(&mut self, routine: Routine) -> usize {
        let walk = self.replay(routine).unwrap_or_else(|done| {
            if let Some(recorder) = &mut self.recorder {
                recorder.open.push((done, 0));
            }
            let work = Walker::walk(self, routine);
            let exchanges = self.recorder.as_mut().and_then(|recorder| {
                recorder.journal.fresh_walks += 1;
                recorder.open.pop()
            });
            Arc::new(Walk { exchanges: exchanges.unwrap_or_default().0.into(), work })
        });
        self.recorder
            .iter_mut()
            .for_each(|recorder| recorder.journal.walks.entry(routine).or_default().push(walk.clone()));
        walk.work
    }

    /// Fails with the exchanges that were made before no earlier walk fitted any more.
    fn replay(&mut self, routine: Routine) -> Result<Arc<Walk>, Vec<Exchange>> {
        let Some(Recorder { earlier: Some((earlier, edits)), journal, .. }) = self.recorder.as_deref() else {
            return Err(vec![]);
        };
        let (earlier, edits) = (*earlier, *edits);
        let known = earlier.walks.get(&routine).filter(|_| !edits.moves(self.world, routine.code)).ok_or(vec![])?;
        let likeliest = known.get(journal.walks.get(&routine).map_or(0, Vec::len)).or(known.last());
        let (mut walk, mut done) = (likeliest.filter(|walk| walk.survives(edits)).ok_or(vec![])?, 0);
        while let Some((question, expected)) = walk.exchanges.get(done) {
            let answer = self.answer(question);
            if answer != *expected {
                let so_far = [&walk.exchanges[..done], &[(question.clone(), answer)]].concat();
                let fits = |other: &&Arc<Walk>| other.exchanges.starts_with(&so_far) && other.survives(edits);
                walk = known.iter().find(fits).ok_or(so_far)?;
            }
            done += 1;
        }
        Ok(Arc::clone(walk))
    }

    /// A walk whose replay broke off first asks again what that had asked. Those answers are not worked out twice.
    pub fn ask_and_record(&mut self, question: Question) -> Type {
        if let Some((exchanges, reached)) = self.recorder.as_mut().and_then(|recorder| recorder.open.last_mut()) {
            *reached += 1;
            if let Some((asked, answer)) = exchanges.get(*reached - 1) {
                debug_assert_eq!(*asked, question, "a walk depends on something that the journal does not hold");
                return *answer;
            }
        }
        let answer = self.answer(&question);
        if let Some((exchanges, _)) = self.recorder.as_mut().and_then(|recorder| recorder.open.last_mut()) {
            exchanges.push((question.into_owned(), answer));
        }
        answer
    }
}

impl Question<'_> {
    fn into_owned(self) -> Question<'static> {
        match self {
            Self::Read(slot) => Question::Read(slot),
            Self::Write(slot, value) => Question::Write(slot, value),
            Self::Parameter(routine, index) => Question::Parameter(routine, index),
            Self::Enter(routine, given, used) => Question::Enter(routine, Cow::Owned(given.into_owned()), used),
            Self::Output(routine, output) => Question::Output(routine, output),
            Self::HandOut(output, value) => Question::HandOut(output, value),
            Self::MayGuess => Question::MayGuess,
        }
    }
}
