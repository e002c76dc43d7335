//! Which steps lead to an effect, and to which ones: what pruning and folding need to know.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Detail;
use super::first_use::FirstUse;
use super::text::{effect_phrase, marked};
use crate::Name;
use crate::document::{Document, Operation, OperationType, StepIndex};
use crate::spread::spread;

/// What is behind a folded call. Work past an enqueue is left out.
#[derive(Debug, Default)]
pub struct Digest {
    /// Such as `insert orders` or `~enqueue ShipJob`: the certain ones first, then the nearest.
    pub effects: Vec<String>,
    /// How many steps lead to them.
    pub steps: usize,
}

/// What one step does itself, and where it goes on. Each `bool` says that it is a guess.
#[derive(Default)]
struct Local {
    effects: Vec<(String, bool)>,
    links: Vec<(usize, bool)>,
}

/// What one line of a terminal has left for them.
const ROOM_FOR_NAMES: usize = 70;

pub struct Graph<'a> {
    pub document: &'a Document,
    /// Writes that count as no effect, since they are named apart.
    pub first_use: FirstUse,
    /// The characters for a summary's list of tables or of templates.
    pub room_for_names: usize,
    index: StepIndex,
    locals: Vec<Local>,
    acts: Vec<bool>,
    responds: Vec<bool>,
    digests: RefCell<FxHashMap<Vec<usize>, Rc<Digest>>>,
}

impl<'a> Graph<'a> {
    pub fn new(document: &'a Document, detail: Detail) -> Self {
        let (index, digests) = (StepIndex::new(document), RefCell::default());
        let first_use = if detail == Detail::Summary { FirstUse::find(document, &index) } else { FirstUse::default() };
        let mut graph = Self {
            document,
            first_use,
            room_for_names: ROOM_FOR_NAMES,
            index,
            locals: Vec::new(),
            acts: Vec::new(),
            responds: Vec::new(),
            digests,
        };
        let mut callers = vec![Vec::new(); document.steps.len()];
        for (position, step) in document.steps.iter().enumerate() {
            let (mut local, mut by_callbacks, mut responds, mut hides_effects) =
                (Local::default(), Vec::new(), false, false);
            Operation::walk(&step.operations, &mut |operation| {
                if graph.first_use.contains(operation) {
                    return;
                }
                responds |= operation.responds();
                hides_effects |= operation.hides_effects;
                let effects = if operation.callback.is_some() { &mut by_callbacks } else { &mut local.effects };
                for (kind, name) in operation.own_effects() {
                    effects.push((effect_phrase(operation, kind, name), operation.inferred));
                }
                if operation.op_type != OperationType::Async {
                    let guess = graph.is_guess(operation);
                    local.links.extend(graph.targets(operation).map(|target| (target, guess)));
                }
            });
            // A model's own write is named before those that it brings along.
            local.effects.append(&mut by_callbacks);
            local.links.iter().for_each(|&(target, _)| callers[target].push(position));
            graph.acts.push(!local.effects.is_empty() || hides_effects);
            graph.responds.push(responds);
            graph.locals.push(local);
        }
        spread(&mut graph.acts, &callers);
        spread(&mut graph.responds, &callers);
        graph
    }

    /// The steps that `operation` can run. The entry step is never one, since it holds the filters too.
    pub fn targets(&self, operation: &Operation) -> impl Iterator<Item = usize> {
        self.index.targets(operation).filter(|&step| step != 0)
    }

    /// A choice between sequences of one table, as `save` and STI give, is a branch and no guess.
    pub fn is_guess(&self, operation: &Operation) -> bool {
        let same_table = || {
            let mut tables = self.targets(operation).map(|step| table_of(&self.document.steps[step].operations));
            tables.next().flatten().is_some_and(|first| tables.all(|table| table == Some(first)))
        };
        operation.inferred || !(operation.is_certain() || operation.effect.is_some() && same_table())
    }

    /// The step leads to an effect other than a response.
    pub fn acts(&self, step: usize) -> bool {
        self.acts[step]
    }

    pub fn step_matters(&self, step: usize) -> bool {
        self.acts[step] || self.responds[step]
    }

    /// The operation, or one under it, is an effect or leads to one.
    pub fn matters(&self, operation: &Operation) -> bool {
        if self.first_use.contains(operation) {
            return false;
        }
        !operation.own_effects().is_empty()
            || operation.responds()
            || operation.hides_effects
            || self.targets(operation).any(|step| self.step_matters(step))
            || operation.bodies().flatten().any(|inner| self.matters(inner))
    }

    /// The name by which a step is shown and asked for.
    pub fn id(&self, step: usize) -> Name {
        let step = &self.document.steps[step];
        step.id.unwrap_or(step.unit)
    }

    /// The steps that a user means by `name`: the one with that id, or else each with that method.
    pub fn named(&self, name: &str) -> Vec<usize> {
        let name = name.trim();
        let steps = 0..self.document.steps.len();
        let by_method = |&step: &usize| self.document.steps[step].method.is_some_and(|method| method == name);
        // A plain id stands for every instance of its method.
        let is_instance = |&step: &usize| {
            self.id(step).strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(" ["))
        };
        let instances: Vec<_> = steps.clone().filter(is_instance).collect();
        if instances.is_empty() { steps.filter(by_method).collect() } else { instances }
    }

    pub fn digest(&self, steps: &[usize]) -> Rc<Digest> {
        Rc::clone(self.digests.borrow_mut().entry(steps.to_vec()).or_insert_with(|| Rc::new(self.gather(steps))))
    }

    /// Follows every certain link before the first uncertain one, so that an effect is a guess only if it has to be.
    fn gather(&self, starts: &[usize]) -> Digest {
        let mut effects = IndexMap::new();
        let mut seen = FxHashSet::default();
        let mut queues = [starts.iter().copied().collect(), VecDeque::new()];
        for guessed in [false, true] {
            while let Some(step) = queues[usize::from(guessed)].pop_front() {
                if !seen.insert(step) {
                    continue;
                }
                for (effect, guess) in &self.locals[step].effects {
                    *effects.entry(effect).or_insert(true) &= guessed || *guess;
                }
                for &(target, guess) in self.locals[step].links.iter().filter(|&&(target, _)| self.acts[target]) {
                    queues[usize::from(guessed || guess)].push_back(target);
                }
            }
        }
        effects.sort_by(|_, left, _, right| left.cmp(right));
        let effects = effects.iter().map(|(effect, &guess)| marked(effect, guess)).collect();
        Digest { effects, steps: seen.len() }
    }
}

/// The table of the write that a model's sequence is there for.
fn table_of(sequence: &[Operation]) -> Option<&'static str> {
    sequence.iter().filter(|operation| operation.callback.is_none()).find_map(|operation| {
        match operation.writes.first() {
            Some(write) => write.as_str().rsplit(' ').next(),
            None => table_of(&operation.nested),
        }
    })
}
