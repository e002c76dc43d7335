//! Which exceptions get out of a graph's entry.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::blocks;
use crate::Name;
use crate::flow::body::ScopeId;
use crate::flow::graph::{Graph, NodeId};
use crate::program::Program;
use crate::rails::is_rescued_by;

/// The exceptions that some path raises with no `rescue` on its way back to the entry, in order of name.
pub fn escaping(program: &Program, graph: &Graph) -> Vec<Name> {
    let raised: BTreeSet<Name> = graph.inline_bodies().flat_map(|body| &body.raises).map(|(class, _)| *class).collect();
    let mut stopped: FxHashMap<(NodeId, ScopeId), Vec<Name>> = FxHashMap::default();
    let escapes = |&exception: &Name| {
        let mut verdicts: FxHashMap<Name, bool> = FxHashMap::default();
        let mut passes = |node: NodeId, scope: Option<ScopeId>| {
            let Some(innermost) = scope else { return true };
            let classes = stopped.entry((node, innermost)).or_insert_with(|| {
                let around = blocks::around(graph, node, scope);
                around.swallows.into_iter().chain(around.signals).collect()
            });
            !classes
                .iter()
                .any(|&class| *verdicts.entry(class).or_insert_with(|| is_rescued_by(program, exception, class)))
        };
        let reached = graph.reachable(|node, link| passes(node, link.scope));
        reached
            .into_iter()
            .any(|node| graph[node].body.raises.iter().any(|&(class, scope)| class == exception && passes(node, scope)))
    };
    raised.into_iter().filter(escapes).collect()
}
