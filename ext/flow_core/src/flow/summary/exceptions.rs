//! Which exceptions get out of a graph's entry.

use rustc_hash::FxHashSet;

use super::unwinding::Unwinder;
use crate::Name;
use crate::flow::body::{Relay, ScopeKind, Site, Thrown};
use crate::flow::graph::Graph;
use crate::program::Program;

/// In order of name.
pub fn raised(graph: &Graph) -> Vec<Name> {
    let distinct: FxHashSet<Name> =
        graph.inline_bodies().flat_map(|body| &body.raises).map(|(class, _)| *class).collect();
    let mut classes = Vec::from_iter(distinct);
    classes.sort_unstable();
    classes
}

/// The exceptions that some path raises with no `rescue` on its way back to the entry, in order of name.
pub fn escaping(program: &Program, graph: &Graph) -> Vec<Name> {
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
    raised(graph).into_iter().filter(escapes).collect()
}

/// What the clauses in which the exception is raised have rescued. Ruby makes that its cause.
pub fn causes(graph: &Graph, exception: Name) -> Vec<Name> {
    let mut causes = vec![];
    for body in graph.inline_bodies() {
        let raises_it =
            |site: &Site| site.relay != Some(Relay::Again) && site.raises.iter().any(|it| it.class == Some(exception));
        for scope in &body.scopes {
            let ScopeKind::Rescue(catchers) = &scope.kind else { continue };
            let raising = catchers.iter().filter(|catcher| body.sites[catcher.sites.clone()].iter().any(raises_it));
            causes.extend(raising.flat_map(|catcher| catcher.classes.iter().flatten()));
        }
    }
    causes
}
