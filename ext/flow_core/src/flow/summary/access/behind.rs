//! What lies behind a call, in the code that handles the request itself.

use indexmap::IndexSet;

use super::handles_request;
use crate::Name;
use crate::flow::body::{Call, Op, OpKind};
use crate::flow::graph::{Graph, Node, NodeId};
use crate::infer::World;
use crate::rails::access;

#[derive(Default)]
pub(super) struct Behind {
    /// Each with whether it is certain.
    pub rules: IndexSet<(Name, bool)>,
    pub raises: Vec<Name>,
    pub stops: bool,
}

impl Behind {
    pub fn of(world: &World, graph: &Graph, node: NodeId, call: &Call) -> Self {
        let mut behind = Self { stops: call.may_respond() || !call.raises.is_empty(), ..Self::default() };
        let mut nodes: IndexSet<(NodeId, bool)> = graph[node].callees(call).map(|callee| (callee, true)).collect();
        let mut next = 0;
        while let Some(&(node, certain)) = nodes.get_index(next) {
            next += 1;
            let is_named_as_check =
                || graph[node].body.heading.method.is_some_and(|name| access::kind_of(&name).is_some());
            if let Some(rule) = rule_of(world, &graph[node]) {
                behind.rules.insert((rule, certain));
            } else if handles_request(world, graph, node) || is_named_as_check() {
                Op::walk(&graph[node].body.ops, &mut |op| {
                    if let OpKind::Raise(raise) = &op.kind {
                        behind.stops = true;
                        behind.raises.extend(&raise.classes);
                    }
                });
                let inline = graph[node].links().filter(|(link, _)| !link.enqueued);
                nodes.extend(inline.map(|(link, to)| (to, certain && link.certain)));
            }
        }
        behind
    }
}

/// None unless the node is a rule of one of the app's policies.
fn rule_of(world: &World, node: &Node) -> Option<Name> {
    let (class, method) = (node.routine.receiver.class(), node.body.heading.method?);
    let is_of_app = access::is_rule(&world.program, class, &method) && world.program[class].is_own();
    let only_asks_one =
        world.is_stub(node.routine) && (!method.ends_with('?') || access::is_question(&method) || method == "check?");
    (is_of_app && !only_asks_one).then(|| format!("{}#{method}", node.body.heading.unit).into())
}
