//! Every routine of the app with its calls and its callers. Made once, for the first trace.

use std::fmt;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use crate::document::trace::Place;
use crate::flow::Flows;
use crate::flow::body::{Site, SiteId};
use crate::flow::graph::{Graph, NodeId};
use crate::infer::{Code, Facts, Inference, Routine, World};
use crate::program::{self, Side};
use crate::workers::Interrupt;
use crate::{Name, Result};

/// A position in `Index::units`, and the same routine's in `Index::graph`.
pub type UnitId = NodeId;

/// One routine, and what a trace needs to know of it beside its body.
pub struct Unit {
    pub routine: Routine,
    /// By the class that defines it, so that the routines of one method share a name.
    pub name: Name,
    /// Each with the call in its body.
    pub callers: Vec<(UnitId, SiteId)>,
    /// It is not seen to run: a save that the app never makes, a method that is called only on other receivers, or the
    /// first of some methods that are called only by one another.
    pub is_idle: bool,
    facts: OnceLock<Box<Facts>>,
}

pub struct Index {
    pub graph: Graph,
    pub units: Vec<Unit>,
    ids: FxHashMap<Routine, UnitId>,
}

impl fmt::Debug for Index {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Index of {} routines", self.units.len())
    }
}

impl Unit {
    /// Values and writes are followed through syntax, which needs the facts of each expression.
    pub fn facts(&self, inference: &Inference) -> &Facts {
        self.facts.get().unwrap_or_else(|| {
            // Made outside the cell: a child that is forked meanwhile would wait for it for ever.
            let facts = inference.facts_with_subjects(self.routine);
            self.facts.get_or_init(|| facts.into())
        })
    }
}

impl Index {
    /// Uses rayon, so call it in a pool.
    pub fn of(flows: &Flows, interrupt: &Interrupt) -> Result<Self> {
        let graph = flows.whole_graph(interrupt)?;
        let unit = |routine| {
            let name = name_of(flows.world(), routine);
            Unit { routine, name, callers: Vec::new(), is_idle: false, facts: OnceLock::new() }
        };
        let mut units: Vec<Unit> = graph.nodes.par_iter().map(|node| unit(node.routine)).collect();
        for (caller, node) in graph.nodes.iter().enumerate() {
            for (position, site) in node.body.sites.iter().enumerate() {
                for &callee in node.edges[site.links.clone()].iter().flatten() {
                    units[callee].callers.push((caller, position));
                }
            }
        }
        let called: FxHashSet<_> = units.iter().filter(|it| !it.callers.is_empty()).map(|it| it.routine.code).collect();
        for id in roots(&graph) {
            let code = units[id].routine.code;
            units[id].is_idle = called.contains(&code) || matches!(code, Code::Sequence(_));
        }
        let ids = units.iter().enumerate().map(|(id, unit)| (unit.routine, id)).collect();
        Ok(Self { graph, units, ids })
    }

    pub fn sites(&self, unit: UnitId) -> &[Site] {
        &self.graph[unit].body.sites
    }

    pub fn targets(&self, unit: UnitId, site: &Site) -> impl Iterator<Item = UnitId> + use<'_> {
        self.graph[unit].edges[site.links.clone()].iter().flatten().copied()
    }

    /// The place of a line of the unit's body. `file` is set for a callback.
    pub fn place(&self, world: &World, unit: UnitId, file: Option<Name>, line: Option<u32>) -> Place {
        let heading = &self.graph[unit].body.heading;
        let own_file = || Source::of(world, self.units[unit].routine.code).map(|source| source.file.path);
        let file_path = file.or_else(own_file).or(heading.file_path).unwrap_or_default();
        Place { file_path, line: line.or(heading.line).unwrap_or(1) }
    }

    /// A call that Rails makes and that is declared nowhere stands at the method that it runs.
    pub fn place_of_site(&self, world: &World, unit: UnitId, site: &Site) -> Place {
        if site.file.is_none()
            && matches!(self.units[unit].routine.code, Code::Sequence(_) | Code::Request(_))
            && let Some(target) = self.targets(unit, site).next()
            && let Some(source) = Source::of(world, self.units[target].routine.code)
        {
            return source.at(source.code.line);
        }
        self.place(world, unit, site.file, site.line)
    }

    /// The routines of one method share it.
    pub fn shared_name(&self, units: &[UnitId]) -> Option<Name> {
        units.first().map(|&id| self.units[id].name)
    }

    pub fn id(&self, routine: &Routine) -> Option<UnitId> {
        self.ids.get(routine).copied()
    }
}

/// Each node that nothing calls, and one node of each cycle that nothing outside it calls.
fn roots(graph: &Graph) -> Vec<NodeId> {
    let starts = |candidates: Vec<NodeId>| {
        let (mut reached, mut starts) = (vec![false; graph.nodes.len()], vec![]);
        for candidate in candidates {
            if reached[candidate] {
                continue;
            }
            starts.push(candidate);
            let mut waiting = vec![candidate];
            while let Some(id) = waiting.pop() {
                if !std::mem::replace(&mut reached[id], true) {
                    waiting.extend(graph[id].edges.iter().flatten());
                }
            }
        }
        starts
    };
    // No start is reached from an earlier one, so going through them backwards leaves those that no other reaches.
    let mut candidates = starts((0..graph.nodes.len()).collect());
    candidates.reverse();
    starts(candidates)
}

pub fn member_name(world: &World, side: Side, name: &str) -> Name {
    format!("{}{}{name}", world.name(side.namespace), side.sign()).into()
}

fn name_of(world: &World, routine: Routine) -> Name {
    let (program, side) = (&world.program, routine.receiver.side);
    match routine.code {
        Code::Method(id) => member_name(world, program[id].owner, &program[id].name),
        Code::Closure(id) => format!("block at {}", place(world, program[id].place())).into(),
        Code::Sequence(sequence) => {
            format!("{}#({})", world.name(side.namespace), world.rails.sequence_name(sequence)).into()
        }
        Code::Request(action) => format!("{} (request)", member_name(world, side, &action)).into(),
    }
}

pub fn place(world: &World, place: program::Place) -> Place {
    Place { file_path: world.program[place.file].path, line: place.line }
}

/// Whether one object can be both: a class and its subclass, or a module and a class that includes it.
pub fn overlaps(world: &World, one: Side, other: Side) -> bool {
    let descends = |low: Side, high: Side| world.hierarchy.ancestors(low).contains(&high);
    descends(one, other) || descends(other, one)
}

/// The same, where it does not matter whether `one` is an instance or the class itself.
pub fn overlaps_either_side(world: &World, one: Side, other: Side) -> bool {
    overlaps(world, Side { singleton: other.singleton, ..one }, other)
}
