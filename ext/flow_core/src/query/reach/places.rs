//! Turns what each entry point reaches into who reaches each line.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::sighting::{End, Rank, Way};
use crate::Name;
use crate::document::EntryKind;
use crate::document::query::{Arrival, Doer, Endpoint, Position};

/// What only shared filters lead to comes last, and a task, which is run by hand, before that.
type Order = (bool, bool, Rank);

#[derive(Default)]
pub struct Places(IndexMap<Position, Gathered>);

struct Gathered {
    best: (Order, End),
    writes: BTreeSet<Name>,
    from: IndexMap<Name, (Order, Arrival)>,
}

impl Gathered {
    /// The lightest is the place that most entry points lead to, of those that any is sure to.
    fn weight(&self) -> (bool, bool, Reverse<usize>, Order) {
        let own = || self.from.values().map(|(_, arrival)| arrival).filter(|arrival| !arrival.shared);
        (self.best.0.0, !own().any(|arrival| arrival.certain), Reverse(own().count()), self.best.0)
    }
}

impl Places {
    /// Each of `ways` is the way to a job, or an empty one, and an end in that job.
    pub fn add(&mut self, endpoint: &Endpoint, ways: &[(&Way, &End)]) {
        for &(before, end) in ways {
            let (shared, rank) = (before.is_shared || end.way.is_shared, before.rank_with(&end.way));
            let order = (shared, endpoint.kind == EntryKind::Task, rank);
            let whole = || (order, End { way: before.then(&end.way), ..end.clone() });
            let place = self.0.entry(end.position).or_insert_with(|| Gathered {
                best: whole(),
                writes: BTreeSet::new(),
                from: IndexMap::new(),
            });
            if order < place.best.0 {
                place.best = whole();
            }
            place.writes.extend(end.writes.iter().map(|sql| sql.name()));
            if place.from.get(&endpoint.entry_point).is_none_or(|(known, _)| order < *known) {
                let job = end.way.path.first().filter(|_| !before.path.is_empty()).map(|hop| hop.step);
                place.from.insert(
                    endpoint.entry_point,
                    (order, Arrival { entry_point: endpoint.entry_point, certain: !rank.0, job, shared }),
                );
            }
        }
    }

    pub fn sorted(self) -> Vec<Doer> {
        let places = self.0.sorted_by(|left, a, right, b| (a.weight(), left).cmp(&(b.weight(), right)));
        let doer = |(position, Gathered { best: (_, end), writes, from })| Doer {
            position,
            call: end.call,
            writes: writes.into_iter().collect(),
            when: end.when,
            path: end.way.path,
            from: from.sorted_by(|_, a, _, b| a.0.cmp(&b.0)).map(|(_, (_, arrival))| arrival).collect(),
        };
        places.map(doer).collect()
    }
}
