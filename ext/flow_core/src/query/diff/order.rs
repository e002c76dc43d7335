//! The order in which a flow first has each effect. Effects in different branches have no order.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::behaviour::effects_of;
use crate::document::query::EffectName;
use crate::document::{Document, EffectKind, Operation, OperationType, StepIndex};

/// The arm that is taken at each fork on the way to something, the outermost first. Forks are numbered.
type Choices = Vec<(usize, usize)>;

#[derive(Default)]
pub struct Order(IndexMap<EffectName, Choices>);

impl Order {
    pub fn of(flow: &Document, index: &StepIndex) -> Self {
        let mut walk =
            Walk { flow, index, entered: FxHashSet::default(), choices: vec![], forks: 0, order: Self::default() };
        walk.step(0);
        walk.order
    }

    fn is_before(&self, first: &EffectName, second: &EffectName) -> bool {
        let Some(((early, _, a), (late, _, b))) = self.0.get_full(first).zip(self.0.get_full(second)) else {
            return false;
        };
        early < late && a.iter().zip(b).find(|(a, b)| a != b).is_none_or(|(a, b)| a.0 != b.0)
    }

    /// Each effect that now comes before others that it used to follow, among those that `is_compared` picks.
    pub fn moved_since(
        &self,
        old: &Self,
        is_compared: impl Fn(&EffectName) -> bool,
    ) -> Vec<(EffectName, Vec<EffectName>)> {
        let effects: Vec<EffectName> = self.0.keys().copied().filter(is_compared).collect();
        let passed = |effect: &EffectName| {
            let is_passed = |other: &&EffectName| self.is_before(effect, other) && old.is_before(other, effect);
            (*effect, effects.iter().filter(is_passed).copied().collect::<Vec<_>>())
        };
        effects.iter().map(passed).filter(|(_, others)| !others.is_empty()).collect()
    }
}

struct Walk<'a> {
    flow: &'a Document,
    index: &'a StepIndex,
    entered: FxHashSet<usize>,
    choices: Choices,
    forks: usize,
    order: Order,
}

impl Walk<'_> {
    fn step(&mut self, step: usize) {
        if self.entered.insert(step) {
            self.list(&self.flow.steps[step].operations);
        }
    }

    fn list(&mut self, operations: &[Operation]) {
        let depth = self.choices.len();
        operations.iter().for_each(|operation| self.operation(operation));
        self.choices.truncate(depth);
    }

    fn operation(&mut self, operation: &Operation) {
        if operation.is_rescue_from() {
            return;
        }
        for effect in effects_of(operation).filter(|it| !operation.inferred && it.kind != EffectKind::Cache) {
            self.order.0.entry(effect).or_insert_with(|| self.choices.clone());
        }
        if operation.is_certain() && operation.op_type != OperationType::Async {
            self.index.targets(operation).for_each(|step| self.step(step));
        }
        if operation.op_type != OperationType::Conditional {
            return operation.bodies().for_each(|body| self.list(body));
        }
        self.forks += 1;
        let fork = self.forks;
        // What follows a guard clause is the guard's other arm: it shares arm 0 with the arms that go on.
        let has_guard = operation.bodies().any(|body| leaves(body));
        for (arm, body) in (1..).zip(operation.bodies()) {
            self.choices.push((fork, if has_guard && !leaves(body) { 0 } else { arm }));
            self.list(body);
            self.choices.pop();
        }
        self.choices.extend(has_guard.then_some((fork, 0)));
    }
}

fn leaves(body: &[Operation]) -> bool {
    body.last().is_some_and(|last| matches!(last.op_type, OperationType::Return | OperationType::Raise))
}
