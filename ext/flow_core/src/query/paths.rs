//! How the places of a graph are shown in an answer.

use crate::Name;
use crate::document::query::{Hop, Position};
use crate::flow::body::{Form, Heading, OpKind};
use crate::flow::graph::{ENTRY, Graph, Node};
use crate::flow::summary::effects::{Place, call_text};
use crate::rails::{Cause, MAIN_METHODS};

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

/// What stands at a place, in a few words.
pub fn text_at(place: Place) -> Name {
    match &place.op.kind {
        OpKind::Call(call) => match call.cause.filter(|cause| !cause.is_centre()) {
            Some(cause) => format!("{} {}", cause.word(), call_text(call)).into(),
            None => call_text(call),
        },
        OpKind::Raise(raise) => format!("raise {}", raise.classes.first().copied().unwrap_or_default()).into(),
        _ => "this line".into(),
    }
}

/// Whether the node only hands a call on to its own class, as the `call` that a service inherits does.
pub fn is_wrapper(node: &Node, callee: &Node) -> bool {
    let heading = &node.body.heading;
    node.routine.receiver.class() == callee.routine.receiver.class()
        && heading.owner.is_some()
        && !matches!(heading.unit_type.as_str(), "model" | "controller" | "view" | "mailer")
        && heading.method.is_some_and(|name| MAIN_METHODS.iter().any(|main| name.starts_with(main)))
}
