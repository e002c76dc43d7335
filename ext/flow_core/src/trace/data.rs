//! The data-flow section: how variables enter, change in and leave a body or a span of it.

use std::collections::BTreeSet;

use super::graph::{Access, AccessKind, ENTRY, Edge, Graph, NodeId, Region, Site, VariableId};
use super::solver::{Assigned, Link, Reaching};
use crate::Name;
use crate::document::trace::{DataFlow, EdgeKind, NodeKind, Point, VariableFlow, VariableKind};
use crate::syntax::VarScope;

struct Data<'a> {
    graph: &'a Graph,
    region: &'a Region,
    /// Each variable's accesses, in the order of the nodes.
    sites: Vec<Vec<Site>>,
    names: Vec<Name>,
    /// The variables that the section is about.
    shown: &'a dyn Fn(VariableId) -> bool,
}

pub fn section(graph: &Graph, region: &Region, shown: &dyn Fn(VariableId) -> bool) -> DataFlow {
    let mut sites = vec![Vec::new(); graph.variables.iter().len()];
    graph.sites().for_each(|site| sites[site.access.variable].push(site));
    let name = |(id, sites): (VariableId, &Vec<Site>)| {
        let variable = graph.variables.get(id);
        let shared = graph.variables.iter().filter(|other| other.var == variable.var).count() > 1;
        match sites.first().filter(|_| shared && variable.scope != 0) {
            Some(first) => format!("{}:{}", variable.var.name, first.access.line).into(),
            None => variable.var.name,
        }
    };
    let names = sites.iter().enumerate().map(name).collect();
    Data { graph, region, sites, names, shown }.section()
}

fn is_read(site: &Site) -> bool {
    site.access.kind == AccessKind::Read
}

fn is_write(site: &Site) -> bool {
    site.access.kind.assigns()
}

impl Data<'_> {
    fn section(&self) -> DataFlow {
        let (graph, region) = (self.graph, self.region);
        let (assigned, reaching) = (Assigned::since_entry(graph), Reaching::solve(graph));
        let within = Assigned::since(graph, region.edges_in(graph).map(|(_, edge)| edge.to), |id| region.has(id));
        let links = reaching.links();
        let is_captured = |site: &Site| self.is_captured(site);
        DataFlow {
            declared: self.named((0..self.sites.len()).filter(|id| self.is_declared_inside(*id))),
            definitely_assigned_on_entry: self.named(assigned.on_all(self.or_whole(region.edges_in(graph)))),
            definitely_assigned_on_exit: self.named(assigned.on_all(self.or_whole(self.normal_exits()))),
            always_assigned: self.named(within.on_all(self.normal_exits())),
            flows_in: self.named(links.iter().filter(|link| self.flows_in(link)).map(|link| link.read.access.variable)),
            flows_out: self.named(self.flowing_out(&reaching, &links)),
            read_inside: self.having(true, is_read),
            read_outside: self.having(false, is_read),
            written_inside: self.having(true, is_write),
            written_outside: self.having(false, is_write),
            captured_inside: self.having(true, is_captured),
            captured_outside: self.having(false, is_captured),
            variables: (0..self.sites.len()).filter(|id| (self.shown)(*id)).map(self.row(&assigned, &links)).collect(),
        }
    }

    fn named(&self, ids: impl IntoIterator<Item = VariableId>) -> Vec<Name> {
        let ids: BTreeSet<_> = ids.into_iter().filter(|id| (self.shown)(*id)).collect();
        ids.into_iter().map(|id| self.names[id]).collect()
    }

    fn having(&self, inside: bool, wanted: impl Fn(&Site) -> bool) -> Vec<Name> {
        let sites = self.sites.iter().flatten().filter(|site| self.region.has(site.node) == inside && wanted(site));
        self.named(sites.map(|site| site.access.variable))
    }

    /// An empty body has no edges in or out but the one that passes it.
    fn or_whole(&self, edges: impl Iterator<Item = (NodeId, Edge)>) -> impl Iterator<Item = (NodeId, Edge)> {
        edges.chain(self.graph.edges().filter(|_| self.region.is_empty()))
    }

    fn normal_exits(&self) -> impl Iterator<Item = (NodeId, Edge)> {
        self.region.edges_out(self.graph).filter(|(_, edge)| {
            !matches!(edge.kind, EdgeKind::Raise | EdgeKind::Unmatched)
                && self.graph.nodes[edge.to].kind != NodeKind::Unwind
        })
    }

    fn is_local(&self, id: VariableId) -> bool {
        self.graph.variables.get(id).var.scope == VarScope::Local
    }

    /// Ruby declares a local where its first assignment is written.
    fn is_declared_inside(&self, id: VariableId) -> bool {
        let first = self.sites[id].iter().filter(|site| is_write(site)).min_by_key(|site| site.access.offset);
        self.is_local(id) && first.is_some_and(|site| self.region.has(site.node))
    }

    fn is_captured(&self, site: &Site) -> bool {
        let id = site.access.variable;
        self.is_local(id) && self.graph.variables.get(id).scope != self.graph.nodes[site.node].scope
    }

    fn flows_in(&self, link: &Link) -> bool {
        let id = link.read.access.variable;
        let from_before = !self.is_local(id) || !self.sites[id].iter().any(is_write);
        self.region.has(link.read.node) && link.write.map_or(from_before, |write| !self.region.has(write.node))
    }

    /// Any method may read an instance, class or global variable, so a write of one only has to leave the region.
    fn flowing_out(&self, reaching: &Reaching, links: &[Link]) -> Vec<VariableId> {
        let read_outside = links.iter().filter(|link| !self.region.has(link.read.node)).filter_map(|link| link.write);
        let left = self.region.edges_out(self.graph).flat_map(|(from, edge)| reaching.live_on(from, edge));
        let writes = read_outside.chain(left.filter(|site| !self.is_local(site.access.variable)));
        writes.filter(|site| is_write(site) && self.region.has(site.node)).map(|site| site.access.variable).collect()
    }

    fn row(&self, assigned: &Assigned, links: &[Link]) -> impl Fn(VariableId) -> VariableFlow {
        let before: Vec<_> = (ENTRY..self.graph.nodes.len()).map(|node| assigned.before(node)).collect();
        move |id| {
            let sites = || self.sites[id].iter().copied();
            let unset = links.iter().filter(|link| link.write.is_none()).map(|link| link.read).filter(|read| {
                let is_test = |access: &Access| access.kind == AccessKind::Proven && access.variable == id;
                read.access.variable == id && !self.graph.nodes[read.node].accesses.iter().any(is_test)
            });
            let has_writes = self.is_local(id) && sites().any(|site| is_write(&site));
            VariableFlow {
                name: self.names[id],
                kind: self.kind(id),
                writes: points(sites().filter(is_write)),
                reads: points(sites().filter(is_read)),
                captures: points(sites().filter(|site| self.is_captured(site))),
                reads_before_assignment: points(unset.filter(|_| has_writes)),
                assigned_at: (ENTRY..before.len()).filter(|node| before[*node].binary_search(&id).is_ok()).collect(),
            }
        }
    }

    fn kind(&self, id: VariableId) -> VariableKind {
        let variable = self.graph.variables.get(id);
        match (variable.var.scope, variable.scope, variable.is_parameter) {
            (VarScope::Instance, ..) => VariableKind::Instance,
            (VarScope::Class, ..) => VariableKind::Class,
            (VarScope::Global, ..) => VariableKind::Global,
            (VarScope::Local, 0, true) => VariableKind::Parameter,
            (VarScope::Local, 0, false) => VariableKind::Local,
            (VarScope::Local, _, true) => VariableKind::BlockParameter,
            (VarScope::Local, _, false) => VariableKind::BlockLocal,
        }
    }
}

fn points(sites: impl Iterator<Item = Site>) -> Vec<Point> {
    let points: BTreeSet<_> = sites.map(|site| Point { line: site.access.line, node: site.node }).collect();
    points.into_iter().collect()
}
