//! The graph of a whole app, for questions that start at no entry point.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Flows;
use super::graph::{Graph, Node};
use crate::Result;
use crate::document::EntryKind;
use crate::infer::{Code, Routine};
use crate::rails::Sequence;
use crate::workers::Interrupt;

impl Flows {
    /// A node for every routine, whether or not anything calls it. It has no entry. Uses rayon, so call it in a pool.
    pub fn shared_whole_graph(&self, interrupt: &Interrupt) -> Result<&Graph> {
        match self.whole.get() {
            Some(graph) => Ok(graph),
            // Made outside the cell: a child that is forked meanwhile would wait for it for ever.
            None => self.whole_graph(interrupt).map(|graph| self.whole.get_or_init(|| graph)),
        }
    }

    /// The same, for a caller that takes it apart.
    pub fn whole_graph(&self, interrupt: &Interrupt) -> Result<Graph> {
        let (mut routines, mut nodes) = (self.all_routines(), Vec::new());
        // A method that nothing calls can be the only caller of a routine.
        while nodes.len() < routines.len() {
            let waiting: Vec<_> = routines.iter().skip(nodes.len()).copied().collect();
            let lower = |routine| interrupt.check().map(|()| (routine, self.body(routine)));
            for (routine, body) in waiting.into_par_iter().map(lower).collect::<Result<Vec<_>>>()? {
                let edges = body.links.iter().map(|link| Some(routines.insert_full(link.routine).0)).collect();
                nodes.push(Node { routine, body, edges, inline: false, context: None, changes: None });
            }
        }
        Ok(Graph { nodes, ..Graph::default() })
    }

    fn all_routines(&self) -> IndexSet<Routine, FxBuildHasher> {
        let world = self.world();
        let mut routines: IndexSet<_, FxBuildHasher> = self.inference.routines().collect();
        routines.extend(
            self.entries.iter().filter(|(entry, _)| entry.kind != EntryKind::Graphql).map(|(_, routine)| *routine),
        );
        let reached: FxHashSet<_> = routines.iter().map(|routine| routine.code).collect();
        let never_called = world
            .program
            .method_ids()
            .filter(|&id| !reached.contains(&Code::Method(id)))
            .map(|id| world.routine_of(id));
        routines
            .extend(never_called.filter(|routine| world.written(routine.code).is_some() && !world.is_stub(*routine)));

        // A model's callbacks are code too, whether or not the app is found to save it.
        let models = world.program.namespace_ids().filter(|&id| world.rails.is_concrete_model(&world.program, id));
        for class in models.filter(|&class| world.rails.has_own_callbacks(class) && !world.program[class].is_stub) {
            let sequences =
                [Sequence::Create { validate: true }, Sequence::Update { validate: true }, Sequence::Destroy];
            let receiver = world.receiver(class.instances(), true);
            routines.extend(sequences.map(|sequence| Routine { code: Code::Sequence(sequence), receiver }));
        }
        routines
    }
}
