//! Which routes of two tables are the same route.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::document::RouteEntry;

/// Each route of the new table with its old self, if any, and then each old route that has gone.
pub fn pair<'a>(old: &'a [RouteEntry], new: &'a [RouteEntry]) -> Vec<(Option<&'a RouteEntry>, Option<&'a RouteEntry>)> {
    let mut unpaired = FxHashMap::<_, Vec<usize>>::default();
    old.iter().enumerate().for_each(|(position, route)| unpaired.entry(route.route()).or_default().push(position));
    let likenesses: [fn(&RouteEntry, &RouteEntry) -> bool; 3] = [
        |a, b| a.target() == b.target() && constraints(a) == constraints(b),
        |a, b| a.target() == b.target(),
        |_, _| true,
    ];
    let mut pairs: Vec<_> = new.iter().map(|route| (None, Some(route))).collect();
    for is_like in likenesses {
        for ((earlier, _), route) in pairs.iter_mut().zip(new).filter(|((earlier, _), _)| earlier.is_none()) {
            let Some(rivals) = unpaired.get_mut(&route.route()) else { continue };
            *earlier = rivals.iter().position(|&it| is_like(&old[it], route)).map(|at| &old[rivals.remove(at)]);
        }
    }
    let mut gone: Vec<usize> = unpaired.into_values().flatten().collect();
    gone.sort_unstable();
    pairs.extend(gone.into_iter().map(|position| (Some(&old[position]), None)));
    pairs
}

pub fn constraints(route: &RouteEntry) -> Vec<Name> {
    route.conditions().into_iter().map(Name::from).collect()
}
