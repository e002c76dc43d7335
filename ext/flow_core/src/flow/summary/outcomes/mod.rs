//! Each way in which an action can end, with what has always been sent by then and what may have been.

mod calls;
mod paths;
mod walk;

use fixedbitset::FixedBitSet;
use paths::{Exit, Group, Paths, Response, Sent};
use rustc_hash::FxHashSet;
use walk::Walk;

use super::effects::Place;
use crate::Name;
use crate::document::{Answer, EffectKind, Outcome};
use crate::flow::Flow;
use crate::flow::graph::ENTRY;
use crate::infer::{Code, World};
use crate::rails::{is_rescued_by, may_come_unseen};

pub struct Endings {
    /// Empty unless the entry point is an action.
    pub outcomes: Vec<Outcome>,
    /// The effects of every request that is answered with a status below 400, or of every call that returns.
    pub always: FxHashSet<(EffectKind, Name)>,
}

/// An outcome, before its effects have names.
struct Ending<'a> {
    response: Option<Response<'a>>,
    status: Option<u16>,
    exception: Option<Name>,
    sent: Sent,
}

pub fn of(world: &World, flow: &Flow) -> Endings {
    let mut walk = Walk::new(&world.program, &flow.graph);
    let mut paths = walk.summary(ENTRY).paths.clone();
    if !matches!(flow.graph[ENTRY].routine.code, Code::Request(_)) {
        let returning = paths.0.iter().filter(|group| group.goes_on());
        return Endings { outcomes: vec![], always: shared(&walk, returning.map(|group| &group.sent)) };
    }
    let anywhere = paths.may();
    let mut endings = answered(paths.take(|group| group.response.is_some()), None);
    endings.extend(handled(&mut walk, &mut paths, &anywhere));
    endings.extend(unrescued(flow, &paths, &anywhere));
    let successes = endings.iter().filter(|ending| ending.status.is_none_or(|status| status < 400));
    let always = shared(&walk, successes.map(|ending| &ending.sent));
    let mut outcomes: Vec<Outcome> = vec![];
    for ending in &endings {
        let outcome = outcome(&walk, ending);
        let is_alike =
            |known: &&mut Outcome| Outcome { statuses: outcome.statuses.clone(), ..(**known).clone() } == outcome;
        match outcomes.iter_mut().find(is_alike) {
            Some(known) if !known.statuses.is_empty() && ending.status.is_some() => {
                known.statuses.extend(ending.status);
                known.statuses.sort_unstable();
            }
            _ => outcomes.push(outcome),
        }
    }
    outcomes.sort_by_key(|outcome| {
        (outcome.exception.is_some(), outcome.statuses.first().copied(), outcome.file_path, outcome.line)
    });
    Endings { outcomes, always }
}

fn answered(paths: Paths, exception: Option<Name>) -> Vec<Ending> {
    let paths = paths.absorbing(&[Exit::Throw]);
    let responding = paths.0.into_iter().filter_map(|group| Some((group.response?, group.sent)));
    responding
        .map(|(response, sent)| Ending { response: Some(response), status: response.status, exception, sent })
        .collect()
}

/// Takes the exceptions that a `rescue_from` handler answers out of `paths`.
fn handled<'a>(walk: &mut Walk<'a>, paths: &mut Paths<'a>, anywhere: &Sent) -> Vec<Ending<'a>> {
    let (program, mut endings) = (walk.program, vec![]);
    for op in &walk.graph[ENTRY].body.ops {
        let Some((call, listed)) = op.as_call().and_then(|call| Some((call, call.handles?))) else { continue };
        let mut taken =
            paths.take(|group| matches!(group.exit, Exit::Raise(Some(class)) if is_rescued_by(program, class, listed)));
        if taken.0.is_empty()
            || may_come_unseen(program, listed)
            || paths.0.iter().any(|group| group.exit == Exit::Raise(None))
        {
            taken = taken.or(Paths::one(Exit::Onward, anywhere.clone()));
        }
        let taken = taken.map(|group| Group { exit: Exit::Onward, ..group });
        endings.extend(answered(taken.then(&walk.call(Place { node: ENTRY, op }, call)), Some(listed)));
    }
    endings
}

/// The exceptions for which Rails has a status of its own.
fn unrescued<'a>(flow: &Flow, paths: &Paths, anywhere: &Sent) -> Vec<Ending<'a>> {
    let handlers = flow.graph[ENTRY].body.ops.iter().filter_map(|op| op.as_call()?.handles);
    let handled: Vec<Name> = handlers.collect();
    let by_rails = flow.answers.iter().filter(|answer| answer.exception.is_some_and(|class| !handled.contains(&class)));
    let ending = |answer: &Answer| {
        let raising = paths.0.iter().find(|group| group.exit == Exit::Raise(answer.exception));
        let sent = raising.map_or(anywhere, |group| &group.sent).clone();
        Ending { response: None, status: answer.status, exception: answer.exception, sent }
    };
    by_rails.map(ending).collect()
}

fn shared<'a>(walk: &Walk, all: impl Iterator<Item = &'a Sent>) -> FxHashSet<(EffectKind, Name)> {
    let always = all.map(Sent::promised).reduce(|first, other| &first & &other).unwrap_or_default();
    always.ones().filter_map(|index| walk.effects[index]).collect()
}

fn outcome(walk: &Walk, Ending { response, status, exception, sent }: &Ending) -> Outcome {
    let names = |set: &FixedBitSet| {
        let name = |index: usize| match walk.effects[index]? {
            (EffectKind::Write, statement) => Some(statement),
            (EffectKind::Enqueue, job) => Some(format!("enqueue {job}").into()),
            _ => None,
        };
        let mut names: Vec<Name> = set.ones().filter_map(name).collect();
        names.sort_unstable();
        names
    };
    let (always, mut may) = (sent.promised(), sent.may.clone());
    may.difference_with(&always);
    let written = response.filter(|response| response.place.op.as_call().is_some_and(|call| call.method.is_some()));
    let position = written.map(|response| response.place.position(walk.graph)).unwrap_or_default();
    Outcome {
        statuses: status.iter().copied().collect(),
        file_path: position.file_path,
        line: position.line,
        when: response.and_then(|response| response.guard),
        exception: *exception,
        always: names(&always),
        may: names(&may),
    }
}
