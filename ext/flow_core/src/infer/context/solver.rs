//! Walks the instances of one flow, each as soon as it is called, and again whenever something that it read has grown.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::notes::Notes;
use super::replay::{Query, Recording};
use super::sharing::Sharing;
use super::{Context, Instance, Outputs, Solution, Start};
use crate::infer::facts::{Code, Routine};
use crate::infer::store::Use;
use crate::infer::tables::{Cell, Number, Output, Readers, Slot, grow};
use crate::infer::types::{Atom, Birth, Origin, Row, State, Type, Types};
use crate::infer::{Inference, World};

/// Instances that are walked inside one another. A deeper one waits for its turn.
const DEEPEST_NESTING: usize = 150;
const MOST_INSTANCES: usize = 60_000;
const VIEW_DISCOUNT: usize = 16;

pub(in crate::infer) struct Solver<'a> {
    pub inference: &'a Inference,
    start: Start<'a>,
    instances: Vec<Instance>,
    progress: Vec<Progress>,
    by_context: FxHashMap<Context, Number>,
    /// Contexts that differ only in their marks are one instance.
    by_bare_context: FxHashMap<Context, Number>,
    sharing: Sharing,
    cells: FxHashMap<Slot, Cell>,
    notes: Notes,
    waiting: VecDeque<Number>,
    /// What templates note, which only templates see.
    view_notes: Notes,
    open: Vec<Number>,
    work: usize,
    most_work: usize,
    pub(super) recordings: Vec<Recording>,
}

#[derive(Default)]
struct Progress {
    outputs: Outputs,
    /// Each with whether it uses the result.
    callers: Vec<(Number, Use)>,
    is_waiting: bool,
    /// As `Walk::minds_records`, for it or anything that it calls.
    minds_records: bool,
}

impl Progress {
    /// Whether it matters which record of a class the instance is given.
    fn minds_records(&self) -> bool {
        self.minds_records || [self.outputs.result, self.outputs.yields].iter().any(|value| value.anonymous() != *value)
    }
}

impl<'a> Solver<'a> {
    pub(super) fn new(inference: &'a Inference, start: Start<'a>, most_work: usize) -> Self {
        let (instances, progress, by_context, sharing, cells, notes, waiting, open, work, recordings) =
            Default::default();
        Self {
            inference,
            start,
            instances,
            progress,
            by_context,
            by_bare_context: FxHashMap::default(),
            sharing,
            cells,
            notes,
            view_notes: Notes::default(),
            waiting,
            open,
            work,
            most_work,
            recordings,
        }
    }

    pub fn world(&self) -> &'a World {
        &self.inference.world
    }

    pub(super) fn solve(mut self, entry: Routine) -> Solution {
        self.instance_for(&self.entry_context(entry));
        while self.work < self.most_work
            && let Some(number) = self.waiting.pop_front()
        {
            self.progress[number as usize].is_waiting = false;
            self.walk(number);
        }
        Solution {
            is_cut: self.work >= self.most_work,
            work: self.work,
            notes: self.notes,
            starts_changed: matches!(self.start, Start::Anywhere),
            instances: self.instances,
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

    pub(super) fn call(&mut self, context: &Context, used: Use) -> Outputs {
        let number = self.instance_for(context);
        let progress = &mut self.progress[number as usize];
        if let Some(&caller) = self.open.last() {
            self.instances[caller as usize].callees.push(number);
            if progress.callers.last() != Some(&(caller, used)) {
                progress.callers.push((caller, used));
            }
        }
        let mut outputs = progress.outputs;
        // A method that calls itself has no result yet, and a call on nothing would be guessed from its name.
        if self.instances[number as usize].walk.is_none() {
            outputs.result = self.inference.general_output(context.routine, Output::Result);
            outputs.yields = self.inference.general_output(context.routine, Output::Yield);
        }
        if used == Use::EffectsOnly {
            outputs.result = Type::default();
        }
        outputs
    }

    fn instance_for(&mut self, context: &Context) -> Number {
        if let Some(&number) = self.by_context.get(context) {
            return number;
        }
        let bare = context.bare().unwrap_or_else(|| context.clone());
        if let Some(&number) = self.by_bare_context.get(&bare) {
            self.by_context.insert(context.clone(), number);
            if self.instances[number as usize].context.take_marks(context) {
                self.wake(number);
            }
            return number;
        }
        let next = self.instances.len() as Number;
        let minds_records = |number: Number| {
            self.instances[number as usize].walk.is_none() || self.progress[number as usize].minds_records()
        };
        let number =
            self.sharing.instance_to_share(&self.inference.world, context, next, minds_records).unwrap_or(next);
        self.by_context.insert(context.clone(), number);
        self.by_bare_context.insert(bare, number);
        if number != next {
            if self.instances[number as usize].context.widen(context) {
                self.wake(number);
            }
            return number;
        }
        self.instances.push(Instance {
            routine: context.routine,
            callees: vec![],
            walk: None,
            context: context.clone(),
        });
        self.progress.push(Progress::default());
        if self.open.len() < DEEPEST_NESTING {
            self.walk(number)
        } else {
            self.wake(number)
        }
        number
    }

    fn wake(&mut self, number: Number) {
        if !std::mem::replace(&mut self.progress[number as usize].is_waiting, true) {
            self.waiting.push_back(number);
        }
    }

    fn walk(&mut self, number: Number) {
        let index = number as usize;
        if index >= MOST_INSTANCES || self.work >= self.most_work {
            return;
        }
        self.instances[index].callees.clear();
        self.open.push(number);
        let walk = self.replay_or_walk(&self.instances[index].context.clone());
        self.open.pop();
        // Pages share most of their templates and helpers, whose walks are then only replayed.
        let share = if self.instances[index].context.scene.is_in_view { VIEW_DISCOUNT } else { 1 };
        self.work += walk.work / share + 1;
        let callee_minds = self.instances[index].callees.iter().any(|&it| self.progress[it as usize].minds_records);
        let Progress { outputs, callers, minds_records, .. } = &mut self.progress[index];
        *minds_records |= walk.minds_records || callee_minds;
        let has_new_result = grow(&mut outputs.result, &walk.outputs.result);
        let has_more = grow(&mut outputs.yields, &walk.outputs.yields)
            | grow(&mut outputs.block_self, &walk.outputs.block_self)
            | grow(&mut outputs.statuses, &walk.outputs.statuses)
            | grow(&mut outputs.inserted, &walk.outputs.inserted)
            | (walk.outputs.throws && !std::mem::replace(&mut outputs.throws, true))
            | (walk.outputs.shows && !std::mem::replace(&mut outputs.shows, true));
        let stale: Readers = callers
            .extract_if(.., |(_, used)| has_more || has_new_result && *used == Use::Value)
            .map(|(caller, _)| caller)
            .collect();
        self.instances[index].walk = Some(walk);
        for caller in stale {
            self.wake(caller);
        }
    }

    pub(super) fn answer(&mut self, query: Query) -> Type {
        let (world, walking) = (self.world(), self.open.last().copied());
        let is_in_view = walking.is_some_and(|number| self.instances[number as usize].context.scene.is_in_view);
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
