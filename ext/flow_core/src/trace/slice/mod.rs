//! The forward slice: every place that a value, or something computed from it, can reach.
//!
//! A body is walked until no more of its writes are found to carry the value. A read carries it when one of the
//! writes that reach the read does. A test that decides what happens is listed, but is not followed further.

mod arguments;
mod calls;
mod expressions;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Tracer;
use super::budget::Budget;
use super::graph::{Site, VariableId};
use super::index::UnitId;
use super::solver::Reaching;
use super::source::{Source, first_line};
use crate::Name;
use crate::document::trace::{Listing, ValueKind, ValueStep};
use crate::syntax::Node;

/// Expressions and nodes of graphs that one slice reads.
const MOST_STEPS: usize = 2_000_000;

/// How an object stands to the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Bond {
    /// It has the value in one of the attributes that `Slice::held` names.
    Holds,
    /// It is the value, or is computed from it.
    Is,
}

/// An expression that gives the value.
#[derive(Clone, Copy)]
struct Carried<'a> {
    bond: Bond,
    /// The variable that it came from.
    from: Name,
    node: &'a Node,
}

/// How the value enters a routine.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Seed {
    params: Vec<(Name, Bond)>,
    receiver: Option<Bond>,
}

/// How the value leaves a routine.
#[derive(Clone, Copy, Default)]
struct Exits {
    returned: Option<Bond>,
    yielded: Option<Bond>,
    /// It stays in `self`.
    stored: bool,
}

/// An access, by where it is written and the variable's name.
type Key = (u32, Name);

struct Slice<'a> {
    tracer: &'a Tracer<'a>,
    budget: Budget<'a>,
    /// Each with how many calls deep it is.
    steps: IndexMap<ValueStep, usize>,
    /// The instance variables and attributes that have taken the value, without their `@`.
    held: FxHashSet<Name>,
    known: FxHashMap<(UnitId, Seed, usize), Exits>,
}

/// The walk of one routine.
struct Walk<'s, 'a> {
    slice: &'s mut Slice<'a>,
    unit: UnitId,
    source: Source<'a>,
    /// The writes that each read may see. None is the value from before the routine.
    seen_by: FxHashMap<Key, Vec<Option<Key>>>,
    carrying: FxHashMap<Key, Bond>,
    receiver: Option<Bond>,
    exits: Exits,
    /// What `next` and `break` have given in each open block.
    block_values: Vec<Option<Carried<'a>>>,
    depth: usize,
    inferred: bool,
}

impl<'a> Tracer<'a> {
    /// For a parameter, the value that it is given. For any other variable, every value that it has.
    pub(super) fn slice(&'a self, units: &[UnitId], variable: VariableId) -> Listing<ValueStep> {
        let budget = Budget::new(self, MOST_STEPS, "the search for the uses of the value");
        let mut slice = Slice {
            tracer: self,
            budget,
            steps: IndexMap::new(),
            held: FxHashSet::default(),
            known: FxHashMap::default(),
        };
        for &unit in units {
            slice.walk(unit, &Seed::default(), Some(variable), 0, false);
        }
        // Where the table must be cut, the deepest steps go, and never one at which the value leaves the process.
        let total = slice.steps.len();
        let mut steps: Vec<_> = slice.steps.into_iter().enumerate().collect();
        steps.sort_by_key(|(_, (step, depth))| (!step.kind.is_sink(), *depth));
        steps.truncate(self.most_rows());
        steps.sort_by_key(|(order, _)| *order);
        Listing { total, rows: steps.into_iter().map(|(_, (step, _))| step).collect() }
    }
}

impl Slice<'_> {
    fn walk(&mut self, unit: UnitId, seed: &Seed, variable: Option<VariableId>, depth: usize, inferred: bool) -> Exits {
        let (tracer, start) = (self.tracer, &self.tracer.index.units[unit]);
        let Some(source) = Source::of(tracer.world, start.routine.code) else { return Exits::default() };
        let graph = source.graph(Some(tracer.facts(unit)));
        if self.budget.spend(graph.nodes.len()).is_none() {
            return Exits::default();
        }
        let key = |site: Site| (site.access.offset, graph.variables.get(site.access.variable).var.name);
        let mut seen_by: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for link in Reaching::solve(&graph).links() {
            seen_by.entry(key(link.read)).or_default().push(link.write.map(key));
        }
        let mut carrying: FxHashMap<_, _> =
            seed.params.iter().map(|&(name, bond)| ((source.code.span.start, name), bond)).collect();
        if let Some(id) = variable {
            let writes = graph.sites().filter(|site| site.access.variable == id && site.access.kind.assigns());
            let count = if graph.variables.get(id).is_parameter { 1 } else { usize::MAX };
            carrying.extend(writes.take(count).map(|site| (key(site), Bond::Is)));
        }
        let (exits, block_values) = Default::default();
        let mut walk =
            Walk { slice: self, unit, source, seen_by, carrying, receiver: None, exits, block_values, depth, inferred };
        loop {
            let before = walk.carrying.clone();
            walk.receiver = seed.receiver;
            source.code.params.iter().for_each(|param| walk.default(param, source.code.span.start));
            let last = walk.value(source.code.body);
            walk.returns(last);
            if walk.carrying == before {
                return walk.exits;
            }
        }
    }
}

impl<'a> Walk<'_, 'a> {
    fn step(&mut self, kind: ValueKind, carried: Carried, to: Option<Name>, at: &Node, inferred: bool) {
        let (method, place) = (self.slice.tracer.index.units[self.unit].name, self.source.at(at.line));
        let (code, inferred) = (first_line(self.source.file, at.span), inferred || self.inferred);
        let step = ValueStep { kind, from: carried.from, to, method, place, code, inferred };
        if !self.slice.steps.contains_key(&ValueStep { inferred: false, ..step.clone() }) {
            self.slice.steps.entry(step).or_insert(self.depth);
        }
    }

    fn carry(&mut self, write: Key, bond: Bond) {
        self.carrying.entry(write).and_modify(|known| *known = bond.max(*known)).or_insert(bond);
    }

    /// The value is now in `self`, under this name.
    fn keep(&mut self, name: &str) {
        self.slice.held.insert(bare(name));
        self.receiver = self.receiver.max(Some(Bond::Holds));
        self.exits.stored = true;
    }

    fn returns(&mut self, value: Option<Carried<'a>>) {
        let Some(carried) = value else { return };
        self.exits.returned = self.exits.returned.max(Some(carried.bond));
        if !self.slice.tracer.index.units[self.unit].name.ends_with("#initialize") {
            self.step(ValueKind::Return, carried, None, carried.node, false);
        }
    }
}

/// `total` for `@total` and `total=`.
fn bare(name: &str) -> Name {
    name.trim_start_matches('@').trim_end_matches('=').into()
}

/// The one that says most.
fn strongest<'a>(values: impl IntoIterator<Item = Option<Carried<'a>>>) -> Option<Carried<'a>> {
    values.into_iter().flatten().reduce(|best, next| if next.bond > best.bond { next } else { best })
}
