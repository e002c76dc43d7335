//! What one flow shows of a target, and of the jobs that may show more.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::Name;
use crate::document::Condition;
use crate::document::effects::{Origin, Timing};
use crate::document::query::{Hop, Position};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::flow::summary::effects::{Place, Search, Site, written_place};
use crate::flow::summary::guards;
use crate::infer::Routine;
use crate::query::paths::{arrival, hops, is_wrapper, text_at};
use crate::query::target::Target;
use crate::rails::Sql;

pub type Jobs = IndexMap<Routine, Sighting>;

/// A certain way is better than a guess, then one without an enqueue, then a shorter one.
pub type Rank = (bool, bool, usize);

#[derive(Clone)]
pub struct Way {
    pub certain: bool,
    pub crosses_enqueue: bool,
    /// It starts at a filter that the controller inherits.
    pub is_shared: bool,
    pub path: Vec<Hop>,
}

/// A line that does what is asked about, with the best way to it.
#[derive(Clone)]
pub struct End {
    pub position: Position,
    pub call: Name,
    pub writes: Vec<Sql>,
    pub when: Option<Condition>,
    pub way: Way,
}

#[derive(Clone, Default)]
pub struct Sighting {
    pub ends: Vec<End>,
    pub gaps: Vec<Position>,
    /// Each routine that it leaves to a queue, with the best way there.
    pub enqueued: IndexMap<Routine, Way>,
}

impl Way {
    const START: Self = Self { certain: true, crosses_enqueue: false, is_shared: false, path: vec![] };

    fn to(graph: &Graph, path: &[Place], site: Site) -> Self {
        let path = hops(graph, path);
        let crosses_enqueue = site.timing == Timing::Deferred || path.iter().any(|hop| hop.enqueues);
        Self { certain: site.certain, crosses_enqueue, is_shared: site.origin == Origin::InheritedFilter, path }
    }

    pub fn then(&self, later: &Self) -> Self {
        let (is_doubted, crosses_enqueue, _) = self.rank_with(later);
        Self {
            certain: !is_doubted,
            crosses_enqueue,
            is_shared: self.is_shared || later.is_shared,
            path: [&self.path[..], &later.path].concat(),
        }
    }

    pub fn rank_with(&self, later: &Self) -> Rank {
        (
            !self.certain || !later.certain,
            self.crosses_enqueue || later.crosses_enqueue,
            self.path.len() + later.path.len(),
        )
    }

    fn rank(&self) -> Rank {
        self.rank_with(&Self::START)
    }
}

impl Sighting {
    pub fn of(graph: &Graph, target: &Target) -> Self {
        Self { ends: ends(graph, target), gaps: target.gaps(graph), enqueued: ways_to_queues(graph) }
    }

    /// No way is certain in a flow that was read without context.
    pub fn doubt(&mut self) {
        for way in self.ends.iter_mut().map(|end| &mut end.way).chain(self.enqueued.values_mut()) {
            way.certain = false;
        }
    }

    /// This one, and that of each job that it leads to with the best way there.
    pub fn with_jobs<'a>(&'a self, jobs: &'a Jobs) -> Vec<(Way, &'a Self)> {
        let (mut best, mut waiting) = (IndexMap::<Routine, Way>::new(), VecDeque::from([(Way::START, self)]));
        while let Some((before, sighting)) = waiting.pop_front() {
            for (&job, way) in &sighting.enqueued {
                if best.get(&job).is_none_or(|known| before.rank_with(way) < known.rank()) {
                    best.insert(job, before.then(way));
                    waiting.push_back((before.then(way), &jobs[&job]));
                }
            }
        }
        [(Way::START, self)].into_iter().chain(best.into_iter().map(|(job, way)| (way, &jobs[&job]))).collect()
    }
}

fn ways_to_queues(graph: &Graph) -> IndexMap<Routine, Way> {
    let mut ways = IndexMap::<Routine, Way>::new();
    if !graph.nodes.iter().any(|node| node.body.links.iter().any(|link| link.enqueued)) {
        return ways;
    }
    let queued = |place: Place| {
        let links = place.op.as_call().map_or(0..0, |call| call.links.clone());
        graph[place.node].body.links[links].iter().filter(|link| link.enqueued)
    };
    let search = Search::untimed(graph, &|place| queued(place).next().is_some());
    for site in search.sites() {
        let way = Way::to(graph, &search.path(&site), site);
        for link in queued(site.place) {
            let way = Way { certain: way.certain && link.certain, ..way.clone() };
            if ways.get(&link.routine).is_none_or(|known| way.rank() < known.rank()) {
                ways.insert(link.routine, way);
            }
        }
    }
    ways
}

fn ends(graph: &Graph, target: &Target) -> Vec<End> {
    let matches: Vec<Option<bool>> = graph.nodes.iter().map(|node| target.is_node(node)).collect();
    if let Some(certain) = matches[ENTRY] {
        let hop = arrival(&graph[ENTRY].body.heading);
        return vec![End {
            position: hop.position,
            call: hop.step,
            writes: vec![],
            when: None,
            way: Way { certain, path: vec![hop], ..Way::START },
        }];
    }
    if matches.iter().all(Option::is_none) && !graph.nodes.iter().any(|node| target.may_stand_in(node)) {
        return vec![];
    }
    // The first node that the operation runs and that is the target, and whether it is sure to be.
    let callee = |place: Place| -> Option<(NodeId, bool)> {
        let call = place.op.as_call()?;
        graph[place.node].callees(call).find_map(|node| Some((node, matches[node]? && call.is_certain())))
    };
    let search = Search::untimed(graph, &|place| callee(place).is_some() || target.is_op(graph, place));
    let (mut ends, mut guards) = (IndexMap::<Position, End>::new(), guards::Nearest::new(graph));
    // What the target calls of itself is no way to it.
    let is_inside = |site: &Site| matches[site.place.node].is_some();
    let has_outside = search.sites().any(|site| !is_inside(&site));
    for site in search.sites().filter(|site| !has_outside || !is_inside(site)) {
        let mut path = search.path(&site);
        let mut way = Way::to(graph, &path, site);
        way.certain &= target.sets_column(graph, site.place).is_some();
        if let Some((node, certain)) = callee(site.place) {
            way.path.push(arrival(&graph[node].body.heading));
            way.certain &= certain;
            path.truncate(
                1 + path.iter().rposition(|place| !is_wrapper(&graph[place.node], &graph[node])).unwrap_or(0),
            );
        }
        // A callback that is the target is run by its declaration.
        let place =
            if target.is_table() { written_place(graph, &path) } else { path.last().copied() }.unwrap_or(site.place);
        let mut end = End {
            position: place.position(graph),
            call: text_at(place),
            writes: target.writes_at(graph, site.place),
            when: guards.on(&path),
            way,
        };
        if let Some(mut known) = ends.swap_remove(&end.position) {
            if (known.way.is_shared, known.way.rank()) <= (end.way.is_shared, end.way.rank()) {
                std::mem::swap(&mut known, &mut end);
            }
            known.writes.retain(|sql| !end.writes.contains(sql));
            end.writes.extend(known.writes);
        }
        ends.insert(end.position, end);
    }
    ends.into_values().collect()
}
