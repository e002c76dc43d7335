//! Every entry point that can reach a target, each with its best path, and every line that does it.
//!
//! A flow ends at its enqueues. What each job reaches is worked out once, and a path is put together from those parts.

mod places;
mod sighting;

use std::collections::BTreeSet;

use indexmap::IndexSet;
use places::Places;
use sighting::{Jobs, Sighting};

use super::effort::{Effort, Reading};
use super::survey::{Survey, not_traced};
use super::target::Target;
use crate::document::EntryKind;
use crate::document::query::{Endpoint, Reach, Reacher};
use crate::flow::{Flow, Flows};
use crate::infer::Routine;
use crate::name::is_among;
use crate::rails::Verb;
use crate::workers::Interrupt;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Narrowing {
    /// A table stands for the queries that read it.
    pub reads: bool,
    /// A kind of write, or the verb of a request.
    pub verb: Option<String>,
    /// Leave out the paths that have a guess.
    pub certain: bool,
}

pub fn reach(flows: &Flows, target: &str, narrowing: &Narrowing, interrupt: &Interrupt) -> Result<Reach> {
    let mut target = Target::parse(flows, target, narrowing.reads)?;
    let request_verb = narrowing.verb.as_deref().map(|verb| narrow(&mut target, verb.trim())).transpose()?.flatten();
    let takes_verb = |endpoint: &Endpoint| {
        request_verb
            .as_ref()
            .is_none_or(|verb| endpoint.routes.iter().any(|route| route.verb == verb.as_str() || route.verb == "ANY"))
    };
    let mut survey = Survey::of(flows, Effort::THOROUGH, interrupt, |flow| Sighting::of(&flow.graph, &target))?;
    for (_, sighting) in survey.answers.iter_mut().filter(|(endpoint, _)| endpoint.without_context) {
        sighting.doubt();
    }
    let jobs = sight_jobs(flows, &mut survey, &target, interrupt)?;
    let (mut entries, mut not_followed, mut places) = (vec![], BTreeSet::new(), Places::default());
    for (endpoint, own) in survey.answers.iter().filter(|(endpoint, _)| takes_verb(endpoint)) {
        let reached = own.with_jobs(&jobs);
        not_followed.extend(reached.iter().flat_map(|(_, sighting)| &sighting.gaps));
        let all = reached.iter().flat_map(|(before, sighting)| sighting.ends.iter().map(move |end| (before, end)));
        let ways: Vec<_> =
            all.filter(|(before, end)| !narrowing.certain || before.certain && end.way.certain).collect();
        let Some(&(before, end)) = ways.iter().min_by_key(|(before, end)| before.rank_with(&end.way)) else { continue };
        places.add(endpoint, &ways);
        let writes: BTreeSet<_> = ways.iter().flat_map(|(_, end)| &end.writes).map(|sql| sql.name()).collect();
        let way = before.then(&end.way);
        entries.push(Reacher {
            endpoint: endpoint.clone(),
            certain: way.certain,
            crosses_enqueue: way.crosses_enqueue,
            writes: writes.into_iter().collect(),
            path: way.path,
        });
    }
    match target.unknown {
        Some(refusal) if entries.is_empty() => Err(refusal),
        _ => Ok(Reach {
            target: target.name,
            reads: narrowing.reads,
            entries,
            places: places.sorted(),
            not_followed: not_followed.into_iter().collect(),
            diagnostics: survey.diagnostics,
        }),
    }
}

/// Gives the verb of a request. Only its case tells `DELETE` from the write of that name.
fn narrow(target: &mut Target, verb: &str) -> Result<Option<String>> {
    let upper = verb.to_uppercase();
    let is_of_request = is_among("GET HEAD POST PUT PATCH DELETE", &upper);
    match [Verb::Insert, Verb::Update, Verb::Delete].into_iter().find(|write| write.word().eq_ignore_ascii_case(verb)) {
        _ if is_of_request && (verb == upper || upper != "DELETE" || !target.is_table()) => Ok(Some(upper)),
        Some(write) => target.narrow_to(write).map(|()| None),
        None => Err(Error::Invalid(format!(
            "Unknown verb {verb:?}. Use insert, update or delete for a write, or one such as POST for a request."
        ))),
    }
}

/// All that the surveyed flows enqueue, and what that enqueues in turn.
fn sight_jobs(flows: &Flows, survey: &mut Survey<Sighting>, target: &Target, interrupt: &Interrupt) -> Result<Jobs> {
    let mut wanted: IndexSet<Routine> = survey.answers.iter().flat_map(|(_, it)| it.enqueued.keys()).copied().collect();
    // A job that is an entry point has been read as it runs from a queue.
    let read = survey
        .answers
        .iter()
        .zip(&survey.routines)
        .filter(|((endpoint, _), routine)| endpoint.kind == EntryKind::Job && wanted.contains(*routine));
    let mut jobs: Jobs = read.map(|((_, sighting), &routine)| (routine, sighting.clone())).collect();
    loop {
        let waiting: Vec<Routine> = wanted.iter().copied().filter(|job| !jobs.contains_key(job)).collect();
        if waiting.is_empty() {
            return Ok(jobs);
        }
        let sight = |flow: &Flow| Sighting::of(&flow.graph, target);
        let readings = Effort::THOROUGH.ask_each(flows, &waiting, true, interrupt, sight)?;
        for (job, reading) in waiting.into_iter().zip(readings) {
            let Some(Reading { answer: mut sighting, without_context }) = reading else {
                survey.diagnostics.push(not_traced(&flows.world().name(job.receiver.class())));
                jobs.insert(job, Sighting::default());
                continue;
            };
            if without_context {
                sighting.doubt();
            }
            wanted.extend(sighting.enqueued.keys());
            jobs.insert(job, sighting);
        }
    }
}
