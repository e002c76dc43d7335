//! The queries that a flow repeats, each with the lines of the app that a reader needs.

use rustc_hash::FxHashSet;

use crate::document::RepeatedRead;
use crate::document::query::Position;
use crate::flow::graph::Graph;
use crate::infer::{Spot, World};

/// An association that a round reads twice is loaded once, so only the first place is given.
pub fn repeated(world: &World, graph: &Graph) -> Vec<RepeatedRead> {
    let (mut found, mut seen) = (vec![], FxHashSet::default());
    for &(Position { file_path, line }, repeat) in graph.inline_bodies().flat_map(|body| &body.repeats) {
        let Some(each) = position(world, graph, repeat.each.at) else { continue };
        let is_association = repeat.fix.starts_with("includes(") && repeat.fix.ends_with(')');
        let place = (!is_association).then_some((file_path, line));
        if seen.insert((repeat.table, each, repeat.fix, place)) {
            let built = repeat.each.built.and_then(|spot| position(world, graph, spot));
            found.push(RepeatedRead { table: repeat.table, file_path, line, each, built, fix: repeat.fix });
        }
    }
    found
}

/// Code of a stub stands at the line of the app that leads to it.
fn position(world: &World, graph: &Graph, Spot { code, line }: Spot) -> Option<Position> {
    let node = graph.nodes.iter().find(|node| node.routine.code == code);
    match world.written(code).map(|written| &world.program[written.file]) {
        Some(file) if !file.is_stub => Some(Position { file_path: Some(file.path), line: Some(line) }),
        _ => Some(node?.body.heading.position()),
    }
}
