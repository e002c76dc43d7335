//! Types and statuses within one request, where the action and the controller's class are known exactly.

use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

use super::Inference;
use super::facts::{Arguments, CallFacts, CallKind, Code, Facts, Routine, Statuses};
use super::plan::StageFacts;
use super::store::Store;
use super::tables::Tables;
use super::types::Receiver;
use super::walker::Walker;
use crate::workers::Interrupt;

/// Helpers inside helpers that are read again with their arguments. Past it, all of a helper's statuses count.
const MOST_READINGS: usize = 2_000;

/// The facts of each routine that runs on the controller itself.
pub type RequestFacts = FxHashMap<Routine, Arc<Facts>>;

impl Inference {
    pub fn request(&self, entry: Routine) -> RequestFacts {
        let action = if let Code::Request(action) = entry.code { Some(action) } else { None };
        let mut store = self.store(Some(Tables::only(entry.receiver.side)));
        store.action = action;
        store.solve(&[entry], &Interrupt::default()).ok();
        let tables = store.growing.unwrap_or_default();

        let mut store = Store::new(&self.world, None, &[&tables, &self.tables]);
        store.action = action;
        let read = |routine: Routine| (routine, Walker::facts_of(&mut store, routine, None));
        let mut facts: FxHashMap<Routine, Facts> = tables.routines().map(read).collect();
        let general = general_statuses(&facts, entry.receiver);
        let mut reader = StatusReader { store, general, known: vec![], open: vec![] };
        for routine in tables.routines() {
            let Some(facts) = facts.get_mut(&routine) else { continue };
            let mut written: Vec<_> = facts.calls.iter_mut().collect();
            written.sort_unstable_by_key(|(id, _)| **id);
            let hooks = facts.plan.stages.iter_mut().filter_map(|stage| match stage {
                StageFacts::Run(hook) => Some(&mut hook.call),
                StageFacts::Transaction(_) => None,
            });
            let handlers = facts.plan.handlers.iter_mut().map(|handler| &mut handler.call);
            let calls = written
                .into_iter()
                .map(|(_, call)| call)
                .chain(facts.delegation.as_deref_mut())
                .chain(hooks)
                .chain(handlers);
            calls.for_each(|call| {
                call.each_mut(&mut |call| (call.statuses, call.arguments) = (reader.of_call(call), None))
            });
        }
        facts.into_iter().map(|(routine, facts)| (routine, facts.into())).collect()
    }
}

/// For each routine that can respond, itself or through others, the statuses over all of its callers.
fn general_statuses(facts: &FxHashMap<Routine, Facts>, controller: Receiver) -> FxHashMap<Routine, Statuses> {
    let mut callers: FxHashMap<Routine, FxHashSet<Routine>> = FxHashMap::default();
    let mut waiting = vec![];
    for (&routine, facts) in facts {
        facts.each_call(&mut |call| {
            waiting.extend(
                (!call.statuses.is_empty()).then(|| (routine, Statuses { symbol: None, ..call.statuses.clone() })),
            );
            for target in
                call.targets.iter().filter(|target| target.receiver == controller && call.kind != CallKind::Enqueue)
            {
                callers.entry(*target).or_default().insert(routine);
            }
        });
    }
    let mut all: FxHashMap<Routine, Statuses> = FxHashMap::default();
    while let Some((routine, more)) = waiting.pop() {
        let statuses = all.entry(routine).or_default();
        let before = statuses.clone();
        statuses.add(&more);
        if *statuses != before {
            waiting.extend(callers.get(&routine).into_iter().flatten().map(|&caller| (caller, statuses.clone())));
        }
    }
    all
}

/// Reads a helper again for each call, with that call's arguments, so that `render_404` and `render_403`
/// differ although both end in one `render_error`.
struct StatusReader<'a> {
    store: Store<'a>,
    general: FxHashMap<Routine, Statuses>,
    known: Vec<(Routine, Arguments, Statuses)>,
    open: Vec<Routine>,
}

impl StatusReader<'_> {
    fn of_call(&mut self, call: &CallFacts) -> Statuses {
        let mut statuses = call.statuses.clone();
        for &target in &call.targets {
            statuses.add(&self.of_routine(target, call.arguments.as_deref()));
        }
        statuses
    }

    fn of_routine(&mut self, routine: Routine, arguments: Option<&Arguments>) -> Statuses {
        let Some(general) = self.general.get(&routine) else { return Statuses::default() };
        let Some(arguments) = arguments.filter(|_| !self.open.contains(&routine) && self.known.len() < MOST_READINGS)
        else {
            return general.clone();
        };
        if let Some((.., statuses)) =
            self.known.iter().find(|(known, given, _)| *known == routine && given == arguments)
        {
            return statuses.clone();
        }
        let facts = Walker::facts_of(&mut self.store, routine, Some(arguments));
        let mut calls: Vec<_> = facts.calls.iter().collect();
        calls.sort_unstable_by_key(|(id, _)| **id);
        let mut statuses = Statuses::default();
        self.open.push(routine);
        calls.into_iter().for_each(|(_, call)| call.each(&mut |call| statuses.add(&self.of_call(call))));
        self.open.pop();
        self.known.push((routine, arguments.clone(), statuses.clone()));
        statuses
    }
}
