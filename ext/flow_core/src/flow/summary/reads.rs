//! The queries that a flow repeats, each with the lines of the app that a reader needs.

use rustc_hash::FxHashSet;

use super::effects::{Place, Search};
use crate::document::RepeatedRead;
use crate::document::effects::Timing;
use crate::document::query::Position;
use crate::flow::graph::Graph;
use crate::infer::{Code, Spot, World};
use crate::rails::Sequence;

/// The most calls from a loop to its query. A longer way is too often one that no request takes.
const MOST_CALLS: usize = 5;

/// Each with a path of certain links to it. An association that a round reads twice is loaded once, so only the
/// nearest place is given.
pub fn repeated<'a>(world: &World, graph: &'a Graph) -> Vec<(RepeatedRead, Vec<Place<'a>>)> {
    let (mut found, mut seen, mut preloads) = (vec![], FxHashSet::default(), FxHashSet::default());
    if !graph.inline_bodies().any(|body| body.repeats_reads) {
        return found;
    }
    let search = Search::untimed(graph, &|place| place.op.as_call().is_some_and(|call| !call.repeats.is_empty()));
    for site in search.sites().filter(|site| site.certain && site.timing != Timing::Deferred) {
        let (path, Position { file_path, line }) = (search.path(&site), site.place.position(graph));
        for repeat in site.place.op.as_call().iter().flat_map(|call| &call.repeats) {
            let Some(each) = position(world, graph, repeat.each.at).filter(|_| is_near(graph, &path, repeat.each.at))
            else {
                continue;
            };
            let place = (!repeat.is_loaded_once).then_some((file_path, line));
            if seen.insert((repeat.table, each, repeat.fix, place)) {
                preloads.extend(repeat.is_loaded_once.then_some(repeat.fix));
                let built = repeat.each.built.and_then(|spot| position(world, graph, spot));
                found.push((
                    RepeatedRead { table: repeat.table, file_path, line, each, built, fix: repeat.fix },
                    path.clone(),
                ));
            }
        }
    }
    // A preload does not mend a line that goes on to query what it has loaded.
    let line_of = |read: &RepeatedRead| (read.table, read.each, read.file_path, read.line);
    let is_preload = |read: &RepeatedRead| preloads.contains(&read.fix);
    let queried: FxHashSet<_> =
        found.iter().filter(|(read, _)| !is_preload(read)).map(|(read, _)| line_of(read)).collect();
    found.retain(|(read, _)| !is_preload(read) || !queried.contains(&line_of(read)));
    found
}

/// Whether the path goes through the loop not long before its end, and through the callbacks of one save at most.
fn is_near(graph: &Graph, path: &[Place], each: Spot) -> bool {
    let codes: Vec<Code> = path.iter().map(|place| graph[place.node].routine.code).collect();
    let is_save = |code: &&Code| {
        matches!(code, Code::Sequence(Sequence::Create { .. } | Sequence::Update { .. } | Sequence::Destroy))
    };
    // A loop in a method that only yields is on no path.
    let calls =
        codes.iter().rev().position(|&code| code == each.code).unwrap_or(codes.len().saturating_sub(MOST_CALLS));
    calls <= MOST_CALLS && codes.iter().filter(is_save).count() <= 1
}

/// Code of a stub stands at the line of the app that leads to it.
fn position(world: &World, graph: &Graph, Spot { code, line }: Spot) -> Option<Position> {
    let node = graph.nodes.iter().find(|node| node.routine.code == code);
    match world.written(code).map(|written| &world.program[written.file]) {
        Some(file) if !file.is_stub => Some(Position { file_path: Some(file.path), line: Some(line) }),
        _ => Some(node?.body.heading.position()),
    }
}
