//! What one endpoint does, in terms that moving, renaming or extracting code leaves alone.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::gates::{Gate, gates};
use super::order::Order;
use crate::Name;
use crate::document::effects::{Effects, Origin, Timing};
use crate::document::query::{EffectName, Outline, Position};
use crate::document::{Document, EffectKind, FilterKind, Operation, OperationType, StepIndex};
use crate::query::survey::written_position;

pub struct Behaviour {
    pub gates: Vec<Gate>,
    /// Up to an enqueue. What a job does is the job's own behaviour.
    pub effects: IndexMap<EffectName, Occurrence>,
    /// The effects inside a transaction that the app's own code opens.
    pub atomic: FxHashSet<EffectName>,
    pub order: Order,
    pub statuses: Vec<u16>,
    pub permitted_params: Vec<Name>,
}

#[derive(Default)]
pub struct Occurrence {
    /// Sorted.
    pub timings: Vec<Timing>,
    pub certain: bool,
    pub position: Position,
    /// Not only an inherited filter or a `rescue_from` leads to it.
    is_own: bool,
}

impl Behaviour {
    pub fn of(flow: &Document) -> Self {
        let (all, index) = (Effects::of(flow), StepIndex::new(flow));
        let mut effects = IndexMap::<_, Occurrence>::new();
        let is_compared = |kind, timing| kind != EffectKind::Response && timing != Timing::Deferred;
        for found in all.found.iter().filter(|found| is_compared(found.kind, found.site.timing)) {
            let site = &found.site;
            let known = effects.entry(stable_name(found.kind, found.name, site.operation)).or_default();
            if known.timings.is_empty() || site.certain && !known.certain {
                (known.position, known.certain) = (written_position(&all.calls(site)), site.certain);
            }
            known.is_own |= matches!(site.origin, Origin::Action | Origin::Filter);
            if let Err(place) = known.timings.binary_search(&site.timing) {
                known.timings.insert(place, site.timing);
            }
        }
        Self {
            gates: gates(flow, &index),
            effects,
            atomic: atomic(flow, &index),
            order: Order::of(flow, &index),
            statuses: flow.summary.iter().flat_map(|summary| &summary.statuses).copied().collect(),
            permitted_params: flow.permitted_params.clone(),
        }
    }

    pub fn outline(&self) -> Outline {
        let own = || self.effects.iter().filter(|(_, occurrence)| occurrence.is_own);
        Outline {
            gates: self.gates.iter().map(|gate| gate.name).collect(),
            effects: own().map(|(&name, _)| name).collect(),
            uncertain: own().filter(|(_, occurrence)| !occurrence.certain).map(|(&name, _)| name).collect(),
            statuses: self.statuses.clone(),
        }
    }
}

pub fn effects_of(operation: &Operation) -> impl Iterator<Item = EffectName> {
    operation.own_effects().into_iter().map(|(kind, name)| stable_name(kind, name, operation))
}

/// Leaves out a receiver that is a variable or a method, since those get renamed.
fn stable_name(kind: EffectKind, name: Name, operation: &Operation) -> EffectName {
    let call = || {
        let is_constant = |target: &Name| {
            target.starts_with(char::is_uppercase)
                && target.chars().all(|it| it.is_alphanumeric() || ":._".contains(it))
        };
        let (target, method, label) = (operation.target.filter(is_constant), operation.method, operation.label);
        Operation { target, method, label, ..Operation::default() }.call_text()
    };
    let name = match (kind, operation.detail) {
        (EffectKind::Write, _) if !operation.writes.is_empty() => name,
        (EffectKind::Enqueue | EffectKind::Mail | EffectKind::Notify, Some(detail)) => detail,
        (EffectKind::Enqueue, None) if !operation.enqueues.is_empty() => name,
        (EffectKind::Lock, _) => "a row".into(),
        (EffectKind::Io, Some(detail)) => format!("{detail} {}", call()).into(),
        _ => call().into(),
    };
    EffectName { kind, name }
}

/// A model's own transaction around one save does not count, or every write would be in one.
fn atomic(flow: &Document, index: &StepIndex) -> FxHashSet<EffectName> {
    let mut waiting: Vec<&Operation> = vec![];
    for step in flow.steps.iter().filter(|step| !step.deferred && (!step.generated || step.method.is_none())) {
        Operation::walk(&step.operations, &mut |operation| {
            waiting.extend(operation.nested.iter().filter(|_| operation.wraps_in_transaction()));
        });
    }
    let entry = flow.steps.iter().take(1).flat_map(|entry| entry.operations.iter());
    let wrapped = entry.skip_while(|it| !(it.filter == Some(FilterKind::Around) && it.yields_in_transaction)).skip(1);
    waiting.extend(wrapped.filter(|it| it.filter != Some(FilterKind::After) && !it.is_rescue_from()));

    let (mut effects, mut entered) = (FxHashSet::default(), FxHashSet::from_iter([0]));
    while let Some(operation) = waiting.pop() {
        if operation.runs_after_commit() || operation.runs_after_rollback() {
            continue;
        }
        effects.extend(effects_of(operation));
        waiting.extend(operation.bodies().flatten());
        let callees =
            index.targets(operation).filter(|&step| operation.op_type != OperationType::Async && entered.insert(step));
        waiting.extend(callees.flat_map(|step| flow.steps[step].operations.iter()));
    }
    effects
}
