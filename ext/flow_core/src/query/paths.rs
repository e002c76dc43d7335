//! How the places of a graph are shown in an answer.

use crate::document::query::{Hop, Position};
use crate::flow::body::{Form, Heading};
use crate::flow::graph::{ENTRY, Graph};
use crate::flow::summary::effects::Place;
use crate::rails::Cause;

pub fn hop(graph: &Graph, place: Place) -> Hop {
    let call = place.op.as_call();
    // An action goes by the name of its request, even where its method is an alias of another.
    let is_action = graph[ENTRY].links().any(|(link, node)| node == place.node && link.cause == Some(Cause::Action));
    Hop {
        step: graph[if is_action { ENTRY } else { place.node }].body.heading.id,
        position: place.position(graph),
        enqueues: call.is_some_and(|call| call.form == Form::Enqueue),
        uncertain: call.is_some_and(|call| !call.is_certain()),
    }
}

pub fn hops(graph: &Graph, path: &[Place]) -> Vec<Hop> {
    path.iter().map(|&place| hop(graph, place)).collect()
}

/// The last hop of a path that ends at a whole routine.
pub fn arrival(heading: &Heading) -> Hop {
    Hop { step: heading.id, position: start_of(heading), enqueues: false, uncertain: false }
}

pub fn start_of(heading: &Heading) -> Position {
    Position { file_path: heading.file_path, line: heading.line }
}

/// The last place on a path that the app wrote: for a write, the `save` and not the model's sequence.
pub fn written_position(graph: &Graph, path: &[Place]) -> Position {
    let is_written = |place: &&Place| {
        let heading = &graph[place.node].body.heading;
        !heading.generated || heading.method.is_none()
    };
    let place = path.iter().rev().find(is_written).or(path.first());
    place.map(|place| place.position(graph)).unwrap_or_default()
}
