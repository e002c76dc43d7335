//! The filters of a request.

use crate::flow::body::{Call, Filter, Op};
use crate::flow::graph::{Graph, NodeId};

/// In the order that they start. An around filter holds those that follow it.
pub fn filters(graph: &Graph, request: NodeId) -> Vec<(&Op, &Call, &Filter)> {
    let mut filters = vec![];
    Op::walk(&graph[request].body.ops, &mut |op| {
        if let Some(call) = op.as_call()
            && let Some(filter) = &call.filter
        {
            filters.push((op, call, filter));
        }
    });
    filters
}
