//! What stands around a block when it runs. The block stays in the method that wrote it, so this is read from the
//! methods that run it, and from those that they hand it on to.

use std::ops::Range;

use crate::flow::body::ScopeId;
use crate::flow::graph::{Graph, NodeId};
use crate::infer::BlockUse;

/// How many methods deep a block is followed as each hands it to the next.
const DEEPEST_FORWARDING: usize = 6;

/// What holds wherever the methods behind these links of the node run their block.
pub fn around_block(graph: &Graph, node: NodeId, runners: Range<usize>) -> BlockUse {
    of_runners(graph, node, runners, &mut vec![])
}

/// All that stands around a place in the node's own body.
pub fn around(graph: &Graph, node: NodeId, scope: Option<ScopeId>) -> BlockUse {
    of_scope(graph, node, scope, &mut vec![])
}

fn of_scope(graph: &Graph, node: NodeId, innermost: Option<ScopeId>, open: &mut Vec<NodeId>) -> BlockUse {
    let mut all = BlockUse::default();
    for scope in graph[node].body.scopes_from(innermost) {
        for more in [&of_runners(graph, node, scope.runners.clone(), open), &scope.own] {
            all.in_transaction |= more.in_transaction;
            // The outermost come first.
            all.swallows.splice(..0, more.swallows.iter().copied());
            all.signals.extend_from_slice(&more.signals);
        }
    }
    all
}

fn of_runners(graph: &Graph, node: NodeId, runners: Range<usize>, open: &mut Vec<NodeId>) -> BlockUse {
    let mut shared: Option<BlockUse> = None;
    for &runner in &graph[node].edges[runners] {
        let Some(runner) = runner.filter(|&it| !graph[it].body.hands_block_over && open.len() < DEEPEST_FORWARDING)
        else {
            return BlockUse::default();
        };
        if open.contains(&runner) {
            continue;
        }
        open.push(runner);
        for &scope in &graph[runner].body.yields {
            let here = of_scope(graph, runner, scope, open);
            let shared = shared.get_or_insert_with(|| here.clone());
            shared.in_transaction &= here.in_transaction;
            shared.swallows.retain(|class| here.swallows.contains(class));
            shared.signals.retain(|class| here.signals.contains(class));
        }
        open.pop();
    }
    shared.unwrap_or_default()
}
