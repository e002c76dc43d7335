//! The order in which a flow first has each effect. Effects in different branches have no order.

use indexmap::IndexMap;

use super::behaviour::effects_of;
use crate::document::EffectKind;
use crate::document::query::EffectName;
use crate::flow::body::{Branch, Call, Form, Op, OpKind, shown};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::flow::summary::exits::leaves;
use crate::rails::Cause;

/// The arm that is taken at each fork on the way to something, the outermost first. Forks are numbered.
type Choices = Vec<(usize, usize)>;

#[derive(Default)]
pub struct Order(IndexMap<EffectName, Choices>);

impl Order {
    pub fn of(graph: &Graph) -> Self {
        let entered = vec![false; graph.nodes.len()];
        let mut walk = Walk { graph, entered, choices: vec![], forks: 0, order: Self::default() };
        walk.enter(ENTRY);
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
    graph: &'a Graph,
    entered: Vec<bool>,
    choices: Choices,
    forks: usize,
    order: Order,
}

impl Walk<'_> {
    fn enter(&mut self, node: NodeId) {
        if !std::mem::replace(&mut self.entered[node], true) {
            self.list(node, &self.graph[node].body.ops);
        }
    }

    fn list(&mut self, node: NodeId, ops: &[Op]) {
        let depth = self.choices.len();
        for op in shown(ops) {
            match &op.kind {
                OpKind::Call(call) => self.call(node, call),
                OpKind::Branch(branch) => self.branch(node, branch),
                _ => op.each_part(|part| self.list(node, part)),
            }
        }
        self.choices.truncate(depth);
    }

    fn call(&mut self, node: NodeId, call: &Call) {
        if call.cause == Some(Cause::RescueFrom) {
            return;
        }
        for effect in effects_of(call).filter(|it| !call.inferred && it.kind != EffectKind::Cache) {
            self.order.0.entry(effect).or_insert_with(|| self.choices.clone());
        }
        if call.is_certain() && call.form != Form::Enqueue {
            for callee in self.graph[node].callees(call) {
                self.enter(callee);
            }
        }
        self.list(node, &call.block);
    }

    fn branch(&mut self, node: NodeId, branch: &Branch) {
        self.forks += 1;
        let fork = self.forks;
        // What follows a guard clause is the guard's other arm: it shares arm 0 with the arms that go on.
        let has_guard = branch.paths().any(leaves);
        for (arm, ops) in (1..).zip(branch.paths()) {
            self.choices.push((fork, if has_guard && !leaves(ops) { 0 } else { arm }));
            self.list(node, ops);
            self.choices.pop();
        }
        if has_guard {
            self.choices.push((fork, 0));
        }
    }
}
