//! Every route and job that can reach a target, each with its best path.
//!
//! A flow ends at its enqueues. What each job reaches is worked out once, and a path is put together from those parts.

use std::collections::{BTreeSet, VecDeque};

use indexmap::{IndexMap, IndexSet};

use super::effort::{Effort, Reading};
use super::paths::{arrival, hops};
use super::survey::{Survey, not_traced};
use super::target::Target;
use crate::Result;
use crate::document::effects::Timing;
use crate::document::query::{Hop, Position, Reach, Reacher};
use crate::flow::graph::{ENTRY, Graph};
use crate::flow::summary::effects::{Place, Search, Site};
use crate::flow::{Flow, Flows};
use crate::infer::Routine;
use crate::rails::Sql;
use crate::workers::Interrupt;

type Jobs = IndexMap<Routine, Sighting>;

/// With `reads`, a table stands for the queries that read it.
pub fn reach(flows: &Flows, target: &str, reads: bool, interrupt: &Interrupt) -> Result<Reach> {
    let target = Target::parse(flows, target, reads)?;
    let mut survey = Survey::of(flows, Effort::THOROUGH, interrupt, |flow| Sighting::of(&flow.graph, &target))?;
    for (_, sighting) in survey.answers.iter_mut().filter(|(endpoint, _)| endpoint.without_context) {
        sighting.doubt();
    }
    let jobs = sight_jobs(flows, &mut survey, &target, interrupt)?;
    let (mut entries, mut not_followed) = (vec![], BTreeSet::new());
    for (endpoint, own) in survey.answers {
        let reached = own.with_jobs(&jobs);
        not_followed.extend(reached.iter().flat_map(|(_, sighting)| &sighting.gaps));
        let ways = reached.iter().filter_map(|(before, sighting)| Some(before.then(sighting.way.as_ref()?)));
        let Some(Way { certain, crosses_enqueue, path }) = ways.min_by_key(Way::rank) else { continue };
        let writes: BTreeSet<_> =
            reached.iter().flat_map(|(_, sighting)| &sighting.writes).map(|sql| sql.name()).collect();
        entries.push(Reacher { endpoint, certain, crosses_enqueue, writes: writes.into_iter().collect(), path });
    }
    match target.unknown {
        Some(refusal) if entries.is_empty() => Err(refusal),
        _ => Ok(Reach {
            target: target.name,
            reads,
            entries,
            not_followed: not_followed.into_iter().collect(),
            diagnostics: survey.diagnostics,
        }),
    }
}

/// All that the surveyed flows enqueue, and what that enqueues in turn.
fn sight_jobs(flows: &Flows, survey: &mut Survey<Sighting>, target: &Target, interrupt: &Interrupt) -> Result<Jobs> {
    let mut wanted: IndexSet<Routine> = survey.answers.iter().flat_map(|(_, it)| it.enqueued.keys()).copied().collect();
    let mut jobs = Jobs::new();
    while jobs.len() < wanted.len() {
        let waiting: Vec<Routine> = wanted.iter().skip(jobs.len()).copied().collect();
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
    Ok(jobs)
}

#[derive(Clone)]
struct Way {
    certain: bool,
    crosses_enqueue: bool,
    path: Vec<Hop>,
}

impl Way {
    fn to(graph: &Graph, search: &Search, site: Site) -> Self {
        let path = hops(graph, &search.path(&site));
        let crosses_enqueue = site.timing == Timing::Deferred || path.iter().any(|hop| hop.enqueues);
        Self { certain: site.certain, crosses_enqueue, path }
    }

    fn then(&self, later: &Self) -> Self {
        Self {
            certain: self.certain && later.certain,
            crosses_enqueue: self.crosses_enqueue || later.crosses_enqueue,
            path: [&self.path[..], &later.path].concat(),
        }
    }

    /// A certain way is better than a guess, then one without an enqueue, then a shorter one.
    fn rank(&self) -> (bool, bool, usize) {
        (!self.certain, self.crosses_enqueue, self.path.len())
    }
}

/// What one flow shows of the target.
#[derive(Default)]
struct Sighting {
    way: Option<Way>,
    writes: BTreeSet<Sql>,
    gaps: Vec<Position>,
    /// Each routine that it leaves to a queue, with the best way there.
    enqueued: IndexMap<Routine, Way>,
}

impl Sighting {
    fn of(graph: &Graph, target: &Target) -> Self {
        let (writes, gaps) = (target.writes(graph), target.gaps(graph));
        Self { way: best_way(graph, target), writes, gaps, enqueued: ways_to_queues(graph) }
    }

    /// No way is certain in a flow that was read without context.
    fn doubt(&mut self) {
        for way in self.way.iter_mut().chain(self.enqueued.values_mut()) {
            way.certain = false;
        }
    }

    /// This one, and that of each job that it leads to with the best way there.
    fn with_jobs<'a>(&'a self, jobs: &'a Jobs) -> Vec<(Way, &'a Self)> {
        let start = Way { certain: true, crosses_enqueue: false, path: vec![] };
        let (mut best, mut waiting) = (IndexMap::new(), VecDeque::from([(start.clone(), self)]));
        while let Some((before, sighting)) = waiting.pop_front() {
            for (&job, way) in &sighting.enqueued {
                let way = before.then(way);
                if keep_better(&mut best, job, &way) {
                    waiting.push_back((way, &jobs[&job]));
                }
            }
        }
        [(start, self)].into_iter().chain(best.into_iter().map(|(job, way)| (way, &jobs[&job]))).collect()
    }
}

/// False if a way that is as good was known.
fn keep_better(ways: &mut IndexMap<Routine, Way>, job: Routine, way: &Way) -> bool {
    let is_better = ways.get(&job).is_none_or(|known| way.rank() < known.rank());
    if is_better {
        ways.insert(job, way.clone());
    }
    is_better
}

fn ways_to_queues(graph: &Graph) -> IndexMap<Routine, Way> {
    let queued = |place: Place| {
        let links = place.op.as_call().map_or(0..0, |call| call.links.clone());
        graph[place.node].body.links[links].iter().filter(|link| link.enqueued)
    };
    let (search, mut ways) = (Search::of(graph, &|place| queued(place).next().is_some()), IndexMap::new());
    for site in search.sites() {
        let way = Way::to(graph, &search, site);
        for link in queued(site.place) {
            keep_better(&mut ways, link.routine, &Way { certain: way.certain && link.certain, ..way.clone() });
        }
    }
    ways
}

fn best_way(graph: &Graph, target: &Target) -> Option<Way> {
    let matches: Vec<Option<bool>> = graph.nodes.iter().map(|node| target.is_node(node)).collect();
    if let Some(certain) = matches[ENTRY] {
        return Some(Way { certain, crosses_enqueue: false, path: vec![arrival(&graph[ENTRY].body.heading)] });
    }
    if matches.iter().all(Option::is_none) && !graph.nodes.iter().any(|node| target.may_stand_in(node)) {
        return None;
    }
    // The first node that the operation runs and that is the target, and whether it is sure to be.
    let callee = |place: Place| {
        let call = place.op.as_call()?;
        graph[place.node].callees(call).find_map(|node| Some((node, matches[node]? && call.is_certain())))
    };
    let search = Search::of(graph, &|place| callee(place).is_some() || target.is_op(graph, place));
    let way = |site: Site| {
        let mut way = Way::to(graph, &search, site);
        if let Some((node, certain)) = callee(site.place) {
            way.path.push(arrival(&graph[node].body.heading));
            way.certain &= certain;
        }
        way
    };
    search.sites().map(way).min_by_key(Way::rank)
}
