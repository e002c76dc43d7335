//! Every routine of the app with its calls and its callers. Made once, for the first trace.

use std::fmt;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::outline::Outline;
use crate::Name;
use crate::document::trace::Place;
use crate::infer::{Code, Facts, Inference, Routine, World};
use crate::program::{self, Side};
use crate::rails::Sequence;

/// A position in `Index::units`.
pub type UnitId = usize;

/// One routine, and what a trace needs to know of it.
pub struct Unit {
    pub routine: Routine,
    /// By the class that defines it, so that the routines of one method share a name.
    pub name: Name,
    pub facts: Facts,
    pub outline: Outline,
    /// Each with the position of the call in its outline.
    pub callers: Vec<(UnitId, usize)>,
    /// Nothing calls it, and it is a save that the app never makes or a method that is called on other receivers.
    pub is_idle: bool,
}

pub struct Index {
    pub units: Vec<Unit>,
    routines: IndexSet<Routine, FxBuildHasher>,
}

impl fmt::Debug for Index {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Index of {} routines", self.units.len())
    }
}

impl Index {
    /// Uses rayon, so call it in a pool.
    pub fn of(inference: &Inference) -> Self {
        let world = &inference.world;
        let mut routines: IndexSet<_, FxBuildHasher> = inference.routines().collect();
        let reached: FxHashSet<_> = routines.iter().map(|routine| routine.code).collect();
        let never_called = world
            .program
            .method_ids()
            .filter(|&id| !reached.contains(&Code::Method(id)))
            .map(|id| Routine { code: Code::Method(id), receiver: world.receiver(world.program[id].owner, true) });
        routines.extend(never_called.filter(|routine| world.written(routine.code).is_some()));

        // A model's callbacks are code too, whether or not the app is found to save it.
        let models = world.program.namespace_ids().filter(|&id| world.rails.is_concrete_model(&world.program, id));
        for class in models.filter(|&class| world.rails.has_own_callbacks(class)) {
            let sequences =
                [Sequence::Create { validate: true }, Sequence::Update { validate: true }, Sequence::Destroy];
            let receiver = world.receiver(class.instances(), true);
            routines.extend(sequences.map(|sequence| Routine { code: Code::Sequence(sequence), receiver }));
        }

        // A method that nothing calls can be the only caller of a routine.
        let mut facts: Vec<Facts> = Vec::new();
        while facts.len() < routines.len() {
            let waiting: Vec<_> = routines.iter().skip(facts.len()).copied().collect();
            let found: Vec<_> = waiting.into_par_iter().map(|routine| inference.facts_with_subjects(routine)).collect();
            let mut targets = Vec::new();
            found.iter().for_each(|facts| facts.each_call(&mut |call| targets.extend(&call.targets)));
            targets.sort_unstable();
            routines.extend::<Vec<Routine>>(targets);
            facts.extend(found);
        }

        let unit = |(id, facts): (UnitId, Facts)| {
            let routine = routines[id];
            let outline = Outline::of(world, routine, &facts, &|target| routines.get_index_of(target));
            Unit { routine, name: name_of(world, routine), facts, outline, callers: Vec::new(), is_idle: false }
        };
        let mut units: Vec<Unit> = facts.into_par_iter().enumerate().map(unit).collect();
        for caller in 0..units.len() {
            let events = units[caller].outline.events.iter().enumerate();
            let calls = events.flat_map(|(position, event)| event.targets.iter().map(move |&to| (to, position)));
            for (callee, position) in calls.collect::<Vec<_>>() {
                units[callee].callers.push((caller, position));
            }
        }
        let called: FxHashSet<_> = units.iter().filter(|it| !it.callers.is_empty()).map(|it| it.routine.code).collect();
        for unit in units.iter_mut().filter(|unit| unit.callers.is_empty()) {
            unit.is_idle = called.contains(&unit.routine.code) || matches!(unit.routine.code, Code::Sequence(_));
        }
        Self { units, routines }
    }

    /// The routines of one method share it.
    pub fn shared_name(&self, units: &[UnitId]) -> Option<Name> {
        units.first().map(|&id| self.units[id].name)
    }

    pub fn id(&self, routine: &Routine) -> Option<UnitId> {
        self.routines.get_index_of(routine)
    }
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
