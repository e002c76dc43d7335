//! The two fixed points over a graph: which variables must have a value, and which writes each read may see.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::graph::{Access, AccessKind, ENTRY, Edge, Graph, NodeId, Site, VariableId};
use crate::document::trace::EdgeKind;

/// The state before each node; None where no path leads.
type States = Vec<Option<FixedBitSet>>;

/// Carries `seeds` along the edges until nothing changes. `carry` gives None for an edge that is not followed.
fn solve(
    graph: &Graph,
    seeds: impl IntoIterator<Item = (NodeId, FixedBitSet)>,
    meet: fn(&mut FixedBitSet, &FixedBitSet),
    carry: impl Fn(NodeId, Edge, &FixedBitSet) -> Option<FixedBitSet>,
) -> States {
    let mut states: States = vec![None; graph.nodes.len()];
    let mut arrivals: Vec<_> = seeds.into_iter().collect();
    let mut changed = BTreeSet::new();
    loop {
        for (id, mut state) in arrivals.drain(..) {
            states[id].iter().for_each(|known| meet(&mut state, known));
            if states[id].as_ref() != Some(&state) {
                states[id] = Some(state);
                changed.insert(id);
            }
        }
        let Some(id) = changed.pop_first() else { return states };
        let Some(state) = &states[id] else { continue };
        arrivals.extend(graph.nodes[id].edges.iter().filter_map(|edge| Some((edge.to, carry(id, *edge, state)?))));
    }
}

/// The accesses of `from` that have happened, or for an exception may have, when control takes `edge`.
fn accesses_on(graph: &Graph, from: NodeId, edge: Edge) -> impl Iterator<Item = (usize, &Access)> {
    let node = &graph.nodes[from];
    let count = if edge.kind == EdgeKind::Raise { node.raises_after.unwrap_or(0) } else { node.accesses.len() };
    node.accesses[..count].iter().enumerate().filter(move |(_, access)| !access.on_match || edge.kind == EdgeKind::True)
}

/// The variables that every path has assigned.
pub struct Assigned<'a> {
    graph: &'a Graph,
    /// Whether finding a value in a variable counts, though no path here wrote it.
    trusts_proof: bool,
    before: States,
}

impl<'a> Assigned<'a> {
    pub fn since_entry(graph: &'a Graph) -> Self {
        Self::solve(graph, true, [ENTRY], |_| true)
    }

    /// Counts only the writes made since one of `starts`, on paths that stay `within`.
    pub fn since(graph: &'a Graph, starts: impl IntoIterator<Item = NodeId>, within: impl Fn(NodeId) -> bool) -> Self {
        Self::solve(graph, false, starts, within)
    }

    fn solve(
        graph: &'a Graph,
        trusts_proof: bool,
        starts: impl IntoIterator<Item = NodeId>,
        within: impl Fn(NodeId) -> bool,
    ) -> Self {
        let rules = Self { graph, trusts_proof, before: Vec::new() };
        let seeds = starts.into_iter().map(|id| (id, FixedBitSet::with_capacity(graph.variables.iter().len())));
        let carry = |from, edge: Edge, state: &_| within(edge.to).then(|| rules.carry(from, edge, state));
        Self { before: solve(graph, seeds, FixedBitSet::intersect_with, carry), ..rules }
    }

    fn carry(&self, from: NodeId, edge: Edge, before: &FixedBitSet) -> FixedBitSet {
        let mut state = before.clone();
        for (_, access) in accesses_on(self.graph, from, edge).filter(|_| edge.kind != EdgeKind::Raise) {
            match access.kind {
                AccessKind::Write => state.insert(access.variable),
                AccessKind::Proven if self.trusts_proof => state.insert(access.variable),
                AccessKind::Reset => state.remove(access.variable),
                _ => {}
            }
        }
        state
    }

    pub fn before(&self, node: NodeId) -> Vec<VariableId> {
        let visible = |id: &VariableId| self.graph.variables.is_visible(*id, self.graph.nodes[node].scope);
        self.before[node].iter().flat_map(FixedBitSet::ones).filter(visible).collect()
    }

    /// Those assigned on all of `edges`, and in scope at their ends. Empty when there is no such edge.
    pub fn on_all(&self, edges: impl Iterator<Item = (NodeId, Edge)>) -> Vec<VariableId> {
        let on_edge = |(from, edge): (NodeId, Edge)| {
            let state = self.carry(from, edge, self.before[from].as_ref()?);
            let visible = |id: &VariableId| self.graph.variables.is_visible(*id, self.graph.nodes[edge.to].scope);
            Some(state.ones().filter(visible).collect::<BTreeSet<_>>())
        };
        edges.filter_map(on_edge).reduce(|all, more| &all & &more).into_iter().flatten().collect()
    }
}

/// A read, and a write that it may see. None stands for the value that the variable had before the method started.
pub struct Link {
    pub write: Option<Site>,
    pub read: Site,
}

/// Reaching definitions. Bit `n` is the first value of variable `n`; the bits after those are the accesses in order.
pub struct Reaching<'a> {
    graph: &'a Graph,
    sites: Vec<Site>,
    /// The bit of each node's first access.
    first_bits: Vec<usize>,
    /// For each variable, the bits of all that gives it a value.
    definitions: Vec<FixedBitSet>,
    before: States,
}

impl<'a> Reaching<'a> {
    pub fn solve(graph: &'a Graph) -> Self {
        let variables = graph.variables.iter().len();
        let sites: Vec<_> = graph.sites().collect();
        let first_bit = |node| variables + sites.partition_point(|site| site.node < node);
        let first_bits = (0..graph.nodes.len()).map(first_bit).collect();
        let mut at_entry = FixedBitSet::with_capacity(variables + sites.len());
        let mut definitions = vec![at_entry.clone(); variables];
        let owners = (0..variables).chain(sites.iter().map(|site| site.access.variable));
        owners.enumerate().for_each(|(bit, variable)| definitions[variable].insert(bit));
        at_entry.insert_range(..variables);

        let rules = Self { graph, sites, first_bits, definitions, before: Vec::new() };
        let carry = |from, edge, state: &_| Some(rules.carry(from, edge, state));
        Self { before: solve(graph, [(ENTRY, at_entry)], FixedBitSet::union_with, carry), ..rules }
    }

    fn carry(&self, from: NodeId, edge: Edge, before: &FixedBitSet) -> FixedBitSet {
        let mut state = before.clone();
        for (index, access) in accesses_on(self.graph, from, edge) {
            self.apply(&mut state, self.first_bits[from] + index, access, edge.kind != EdgeKind::Raise);
        }
        state
    }

    fn apply(&self, state: &mut FixedBitSet, bit: usize, access: &Access, surely_ran: bool) {
        if surely_ran && matches!(access.kind, AccessKind::Write | AccessKind::Reset) {
            state.difference_with(&self.definitions[access.variable]);
        }
        state.set(bit, access.kind.defines());
        if access.kind == AccessKind::Reset {
            state.insert(access.variable);
        }
    }

    fn site(&self, bit: usize) -> Option<Site> {
        bit.checked_sub(self.definitions.len()).map(|index| self.sites[index])
    }

    /// The writes whose value may still be in their variable on this edge.
    pub fn live_on(&self, from: NodeId, edge: Edge) -> Vec<Site> {
        let state = self.before[from].iter().map(|before| self.carry(from, edge, before));
        state.flat_map(FixedBitSet::into_ones).filter_map(|bit| self.site(bit)).collect()
    }

    pub fn links(&self) -> Vec<Link> {
        let mut links = Vec::new();
        for (node, before) in self.before.iter().enumerate() {
            let Some(mut state) = before.clone() else { continue };
            for (index, access) in self.graph.nodes[node].accesses.iter().enumerate() {
                if access.kind == AccessKind::Read {
                    let (read, seen) = (Site { node, access: *access }, &self.definitions[access.variable]);
                    links.extend(state.intersection(seen).map(|bit| Link { write: self.site(bit), read }));
                }
                self.apply(&mut state, self.first_bits[node] + index, access, true);
            }
        }
        self.link_closures(&mut links);
        links
    }

    /// A lambda may run at any time after it is made, so it sees every later write, and every later read sees its.
    fn link_closures(&self, links: &mut Vec<Link>) {
        for inner in self.sites.iter().filter(|site| self.graph.nodes[site.node].reachable) {
            let (variable, scope) = (inner.access.variable, self.graph.nodes[inner.node].scope);
            let Some(closure) = self.graph.variables.stored_closure(variable, scope) else { continue };
            let later = self.graph.reached_from(closure, |_, _| true);
            let others = self.definitions[variable].ones().filter_map(|bit| self.site(bit));
            for outer in others.filter(|site| later[site.node] && self.graph.nodes[site.node].scope != scope) {
                for (write, read) in [(*inner, outer), (outer, *inner)] {
                    if write.access.kind.defines() && read.access.kind == AccessKind::Read {
                        links.push(Link { write: Some(write), read });
                    }
                }
            }
        }
    }
}
