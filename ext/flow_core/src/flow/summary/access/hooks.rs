//! The methods with which a GraphQL resolver can refuse.

use indexmap::IndexSet;

use crate::document::{Check, CheckKind};
use crate::flow::body::Call;
use crate::flow::graph::{Graph, NodeId};
use crate::infer::World;
use crate::program::Value;
use crate::rails::access;
use crate::syntax::Kind;

/// By GraphQL-Ruby, or by the `super` of such a method.
pub(super) fn is_called_by(graph: &Graph, node: NodeId, call: &Call) -> bool {
    let called =
        if call.is_super { graph[node].body.heading.method } else { call.method.filter(|_| call.cause.is_some()) };
    called.is_some_and(|name| access::is_resolver_hook(&name))
}

/// A hook goes by its module, and by the constants of the resolver that it reads as `self.class::NAME`.
pub(super) fn check_of(world: &World, graph: &Graph, hook: NodeId) -> Check {
    let (routine, heading) = (graph[hook].routine, &graph[hook].body.heading);
    let (owner, mut values) = (heading.owner.unwrap_or(heading.unit), IndexSet::new());
    if let Some(written) = world.written(routine.code) {
        written.body.walk(&mut |node| {
            if let Kind::Const(constant) = &node.kind
                && constant.parent.as_ref().is_some_and(|it| it.as_call().is_some())
                && let Some(value) = world.program.constant_under(routine.receiver.class(), constant.name)
            {
                values.extend(Value::names(value).into_iter().flatten());
            }
        });
    }
    let given: Vec<_> = values.iter().map(|value| value.as_str()).collect();
    let name = format!("{owner}#{} {}", heading.method.unwrap_or_default(), given.join(", "));
    let by_method = if heading.owner.is_none() || name.contains("#authorized?") {
        CheckKind::Authorization
    } else {
        CheckKind::Other
    };
    Check::new(access::kind_of(&owner).unwrap_or(by_method), name.trim_end(), heading.position())
}
