//! Walks the instances of one flow, each as soon as it is called, and again whenever something that it read has grown.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::notes::Notes;
use super::replay::{Query, Recording, Walk};
use super::sharing::Sharing;
use super::shelf::{ContextId, Growth, Merge, OutputsId, Shelf};
use super::turns::Turns;
use super::{Context, Instance, Outputs, Solution, Start};
use crate::infer::facts::{Code, Routine};
use crate::infer::memo::with_shelf;
use crate::infer::store::Use;
use crate::infer::tables::{Cell, Number, Output, Readers, Slot};
use crate::infer::types::{Atom, Birth, Origin, Row, State, Type, Types};
use crate::infer::{Inference, World};

/// Instances that are walked inside one another. A deeper one waits for its turn.
const DEEPEST_NESTING: usize = 150;
const MOST_INSTANCES: usize = 60_000;
const VIEW_DISCOUNT: usize = 16;

pub(in crate::infer) struct Solver<'a> {
    pub inference: &'a Inference,
    start: Start<'a>,
    /// The thread's, for as long as this solves.
    pub(super) shelf: Shelf,
    progress: Vec<Progress>,
    by_context: FxHashMap<ContextId, Number>,
    /// Contexts that differ only in their marks are one instance.
    by_bare_context: FxHashMap<ContextId, Number>,
    sharing: Sharing,
    cells: FxHashMap<Slot, Cell>,
    notes: Notes,
    turns: Turns,
    /// What templates note, which only templates see.
    view_notes: Notes,
    open: Vec<Number>,

    work: usize,
    most_work: usize,
    pub(super) recordings: Vec<Recording>,
}

struct Progress {
    context: ContextId,
    is_in_view: bool,
    walk: Option<Rc<Walk>>,
    /// What all of its walks have given. None until the first ends.
    outputs: Option<OutputsId>,
    callees: Vec<Number>,
    /// Each with whether it uses the result.
    callers: Vec<(Number, Use)>,

    is_waiting: bool,
    /// As `Walk::minds_records`, for it or anything that it calls.
    minds_records: bool,
}

impl Progress {
    fn of(context: ContextId, is_in_view: bool) -> Self {
        let (walk, outputs, callees, callers, is_waiting, minds_records) = Default::default();
        Self { context, is_in_view, walk, outputs, callees, callers, is_waiting, minds_records }
    }

    /// Whether it matters which record of a class the instance is given.
    fn minds_records(&self, shelf: &Shelf) -> bool {
        let Some(Outputs { result, yields, .. }) = self.outputs.map(|id| shelf.outputs(id)) else { return true };
        self.minds_records || [result, yields].into_iter().any(|value| value.anonymous() != *value)
    }

    fn into_instance(self, shelf: &Shelf) -> Instance {
        let context = Rc::clone(shelf.context(self.context));
        let result = self.walk.as_ref().map(|walk| shelf.outputs(walk.outputs).result).unwrap_or_default();
        Instance { routine: context.routine, callees: self.callees, walk: self.walk, context, result }
    }
}

impl<'a> Solver<'a> {
    pub(super) fn new(inference: &'a Inference, start: Start<'a>, most_work: usize) -> Self {
        Self {
            inference,
            start,
            shelf: with_shelf(std::mem::take),
            progress: vec![],
            by_context: FxHashMap::default(),
            by_bare_context: FxHashMap::default(),
            sharing: Sharing::default(),
            cells: FxHashMap::default(),
            notes: Notes::default(),
            turns: Turns::default(),
            view_notes: Notes::default(),
            open: vec![],

            work: 0,
            most_work,
            recordings: vec![],
        }
    }

    pub fn world(&self) -> &'a World {
        &self.inference.world
    }

    pub(super) fn solve(mut self, entry: Routine) -> Solution {
        let context = self.shelf.id_of(self.entry_context(entry));
        self.instance_for(context);
        while self.work < self.most_work
            && let Some(number) = self.turns.take()
        {
            self.progress[number as usize].is_waiting = false;
            self.walk(number);
        }
        let instances = self.progress.into_iter().map(|progress| progress.into_instance(&self.shelf)).collect();
        with_shelf(|shelf| *shelf = self.shelf);
        Solution {
            is_cut: self.work >= self.most_work,
            work: self.work,
            notes: self.notes,
            starts_changed: matches!(self.start, Start::Anywhere),
            instances,
        }
    }

    fn entry_context(&self, routine: Routine) -> Context {
        let own = match routine.code {
            Code::Request(_) => {
                Atom::Object(routine.receiver, State { row: Row::Either, origin: Origin::of(Birth::Controller) }).into()
            }
            _ => self.world().self_type(routine),
        };
        Context {
            routine,
            own,
            params: self.inference.general_params(routine),
            inserted: Type::default(),
            muted: Type::default(),
            scene: Default::default(),
        }
    }

    pub(super) fn call(&mut self, context: ContextId, used: Use) -> OutputsId {
        let number = self.instance_for(context);
        if let Some(&caller) = self.open.last() {
            self.progress[caller as usize].callees.push(number);
            let callers = &mut self.progress[number as usize].callers;
            if callers.last() != Some(&(caller, used)) {
                callers.push((caller, used));
            }
        }
        let outputs = self.progress[number as usize].outputs.unwrap_or_else(|| self.stand_in(context));
        if used == Use::Value { outputs } else { self.shelf.without_result(outputs) }
    }

    /// A method that calls itself has no result yet, and a call on nothing would be guessed from its name.
    fn stand_in(&mut self, context: ContextId) -> OutputsId {
        let routine = self.shelf.context(context).routine;
        let [result, yields] = [Output::Result, Output::Yield].map(|it| self.inference.general_output(routine, it));
        self.shelf.id_of_outputs(Outputs { result, yields, ..Outputs::default() })
    }

    fn instance_for(&mut self, context: ContextId) -> Number {
        if let Some(&number) = self.by_context.get(&context) {
            return number;
        }
        let bare = self.shelf.bare(context);
        if let Some(&number) = self.by_bare_context.get(&bare) {
            self.by_context.insert(context, number);
            self.merge(number, context, Merge::Marks);
            return number;
        }
        let (next, traits) = (self.progress.len() as Number, self.shelf.traits(&self.inference.world, context));
        let minds_records = |number: Number| self.progress[number as usize].minds_records(&self.shelf);
        let number =
            self.sharing.instance_to_share(self.shelf.context(context), traits, next, minds_records).unwrap_or(next);
        self.by_context.insert(context, number);
        self.by_bare_context.insert(bare, number);
        if number != next {
            self.merge(number, context, Merge::Values);
            return number;
        }
        self.progress.push(Progress::of(context, traits.is_in_view));
        if self.open.len() < DEEPEST_NESTING {
            self.walk(number)
        } else {
            self.wake(number)
        }
        number
    }

    fn merge(&mut self, number: Number, other: ContextId, merge: Merge) {
        let own = &mut self.progress[number as usize].context;
        let merged = self.shelf.merged(*own, other, merge);
        if std::mem::replace(own, merged) != merged {
            self.wake(number);
        }
    }

    fn wake(&mut self, number: Number) {
        let progress = &mut self.progress[number as usize];
        if !std::mem::replace(&mut progress.is_waiting, true) {
            self.turns.add(number);
        }
    }

    fn walk(&mut self, number: Number) {
        let index = number as usize;
        if index >= MOST_INSTANCES || self.work >= self.most_work {
            return;
        }
        self.progress[index].callees.clear();
        self.open.push(number);
        let walk = self.replay_or_walk(self.progress[index].context);
        self.open.pop();
        let callee_minds = self.progress[index].callees.iter().any(|&it| self.progress[it as usize].minds_records);
        let progress = &mut self.progress[index];
        // Pages share most of their templates and helpers, whose walks are then only replayed.
        self.work += walk.work / if progress.is_in_view { VIEW_DISCOUNT } else { 1 } + 1;

        progress.minds_records |= walk.minds_records || callee_minds;
        let Growth { outputs, has_new_result, has_more } = self.shelf.grown(progress.outputs, walk.outputs);
        let is_stale = |(_, used): &mut (Number, Use)| has_more || has_new_result && *used == Use::Value;
        let stale: Readers = progress.callers.extract_if(.., is_stale).map(|(caller, _)| caller).collect();
        (progress.outputs, progress.walk) = (Some(outputs), Some(walk));
        for caller in stale {
            self.wake(caller);
        }
    }

    pub(super) fn answer(&mut self, query: Query) -> Type {
        let (world, walking) = (self.world(), self.open.last().copied());
        let is_in_view = walking.is_some_and(|number| self.progress[number as usize].is_in_view);
        let stale = match (query, self.start) {
            (Query::Read(slot), _) => return self.cells.entry(slot).or_default().read(walking),
            (Query::Recall(subject, note), _) => {
                let mut noted = self.notes.recall(world, subject, note, walking.unwrap_or_default());
                if is_in_view {
                    noted.add(&self.view_notes.recall(world, subject, note, walking.unwrap_or_default()));
                }
                return noted;
            }
            (Query::Action, Start::Request { action, .. }) => return Atom::Str(action).into(),
            (Query::Verbs, Start::Request { verbs: names, .. })
            | (Query::Paths, Start::Request { paths: names, .. }) => {
                return names.iter().map(|&name| Type::from(Atom::Str(name))).collect();
            }
            (Query::Field, Start::Request { alone: Some(name), .. }) => return Atom::Str(name).into(),
            (Query::StartsChanged, Start::Anywhere) => return Type::plain(),
            (Query::Action | Query::Field | Query::Verbs | Query::Paths | Query::StartsChanged, _) => {
                return Type::default();
            }
            (Query::Write(slot, value), _) => self.cells.entry(slot).or_default().write(&value),
            (Query::Note(subject, note, value), _) if is_in_view && !note.is_seen_by_action() => {
                self.view_notes.add(world, subject, note, &value).into()
            }
            (Query::Note(subject, note, value), _) => self.notes.add(world, subject, note, &value).into(),
        };
        for reader in stale {
            self.wake(reader);
        }
        Type::default()
    }
}

impl Inference {
    /// What all of the routine's callers in the app give it.
    pub(in crate::infer) fn general_params(&self, routine: Routine) -> Types {
        let count = self.world.written(routine.code).map_or(0, |written| written.params.len());
        let given = self.tables.routines.get(&routine).map_or(&[][..], |signature| &signature.params);
        (0..count).map(|index| given.get(index).map(Type::aged).unwrap_or_default().loosened()).collect()
    }

    pub(in crate::infer) fn general_output(&self, routine: Routine, output: Output) -> Type {
        let signature = self.tables.routines.get(&routine);
        signature.map(|signature| signature.outputs[output as usize].holds.aged()).unwrap_or_default().loosened()
    }

    pub(in crate::infer) fn general_value(&self, slot: Slot) -> Type {
        self.tables.cells.get(&slot).map(|cell| cell.holds.aged()).unwrap_or_default().loosened()
    }
}
