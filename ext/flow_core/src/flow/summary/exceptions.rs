//! Which exceptions get out of a graph's entry.

use std::collections::BTreeSet;

use super::unwinding::Unwinder;
use crate::Name;
use crate::flow::body::{Site, Thrown};
use crate::flow::graph::Graph;
use crate::program::Program;

/// The exceptions that some path raises with no `rescue` on its way back to the entry, in order of name.
pub fn escaping(program: &Program, graph: &Graph) -> Vec<Name> {
    let raised: BTreeSet<Name> = graph.inline_bodies().flat_map(|body| &body.raises).map(|(class, _)| *class).collect();
    let escapes = |&exception: &Name| {
        // What a clause raises again is followed from its first raise, unless a gem may have made that.
        let is_app_class = program.namespace_named(&exception).is_some_and(|class| program[class].is_app());
        let starts_it = |site: &&Site| {
            site.raises.iter().any(|thrown| thrown.class == Some(exception) && !(thrown.open && is_app_class))
        };
        let mut unwinder = Unwinder::new(program, graph, Thrown::exactly(exception));
        let reached = graph.reachable(|node, link| unwinder.gets_out(node, link.scope));
        reached.into_iter().any(|node| {
            let body = &graph[node].body;
            !body.raises.is_empty()
                && body.sites.iter().filter(starts_it).any(|site| unwinder.gets_out(node, site.scope))
        })
    };
    raised.into_iter().filter(escapes).collect()
}
