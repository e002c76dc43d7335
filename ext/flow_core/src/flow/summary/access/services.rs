//! The calls of a policy's gem that count wherever the app makes them, outside its views.

use rustc_hash::FxHashSet;

use super::handles_request;
use crate::document::{Check, CheckKind};
use crate::flow::body::Op;
use crate::flow::graph::{Graph, NodeId};
use crate::flow::summary::effects::Place;
use crate::infer::World;
use crate::rails::access;

/// Those that insist on a right, beyond the code that handles the request.
pub(super) fn assertions(world: &World, graph: &Graph) -> Vec<Check> {
    let is_service = |node: NodeId| !handles_request(world, graph, node) && !graph[node].body.heading.is_template;
    let found = calls_in(
        graph,
        graph.reachable(|_, _| true).into_iter().filter(|&node| is_service(node)),
        access::is_assertion,
    );
    if found.is_empty() {
        return vec![];
    }
    let certain: FxHashSet<NodeId> = graph.reachable(|_, link| link.certain).into_iter().collect();
    let placed = |(node, check): (NodeId, Check)| Check {
        condition: Some(format!("in {}", graph[node].body.heading.id).into()),
        uncertain: !certain.contains(&node),
        ..check
    };
    found.into_iter().map(placed).collect()
}

/// Those that only ask for a right. What the app does with the answer may be no refusal, so `of` leaves them out.
pub fn questions(world: &World, graph: &Graph) -> Vec<Check> {
    let nodes = graph.reachable(|_, link| !link.is_template && !link.inferred);
    let is_policy = |node: NodeId| access::holds_rules(&world.name(graph[node].routine.receiver.class()));
    let found = calls_in(graph, nodes.into_iter().filter(|&node| !is_policy(node)), access::is_question);
    found.into_iter().map(|(_, check)| check).collect()
}

fn calls_in(graph: &Graph, nodes: impl Iterator<Item = NodeId>, is_wanted: fn(&str) -> bool) -> Vec<(NodeId, Check)> {
    let mut found = vec![];
    for node in nodes {
        Op::walk(&graph[node].body.ops, &mut |op| {
            if let Some((method, given)) = op.as_call().and_then(|call| call.method.zip(call.checked))
                && is_wanted(&method)
            {
                let position = Place { node, op }.position(graph);
                found.push((node, Check::new(CheckKind::Authorization, format!("{method} {given}"), position)));
            }
        });
    }
    found
}
