//! What one endpoint does, in terms that moving, renaming or extracting code leaves alone.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::gates::{Gate, gates};
use super::order::Order;
use super::working_filters::{self, WorkingFilters};
use crate::Name;
use crate::document::effects::{Origin, Timing};
use crate::document::query::{EffectName, Outline, Position};
use crate::document::{Check, CheckKind, RepeatedRead};
use crate::flow::Flow;
use crate::flow::body::{Call, Form, Op};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::flow::summary::effects::{self, Found, Search, written_position};
use crate::flow::summary::{access, reads};
use crate::infer::{Effect, World};
use crate::rails::{self, Cause};

const MOST_COLUMNS_NAMED: usize = 6;

pub struct Behaviour {
    pub gates: Vec<Gate>,
    pub working_filters: WorkingFilters,
    /// Up to an enqueue. What a job does is the job's own behaviour.
    pub effects: IndexMap<EffectName, Occurrence>,
    /// The certain calls that set columns without a save, which tell a second write to a table from the first.
    pub direct_writes: IndexMap<(EffectName, Name), Position>,
    /// The effects inside a transaction that the app's own code opens.
    pub atomic: FxHashSet<EffectName>,
    pub order: Order,
    pub statuses: Vec<u16>,
    pub permitted_params: Vec<Name>,
    /// The checks of authorization, other than those that are told as gates.
    pub checks: IndexMap<Name, Position>,
    /// Each table, with whether the action itself leads to a read of it.
    pub reads: BTreeMap<Name, bool>,
    pub templates: Vec<Name>,
    /// One for each table.
    pub repeats: IndexMap<Name, RepeatedRead>,
    /// The statuses that the action gives, and no filter or handler.
    pub own_statuses: Vec<u16>,
}

#[derive(Default)]
pub struct Occurrence {
    /// Sorted.
    pub timings: Vec<Timing>,
    pub certain: bool,
    pub position: Position,
    /// Not only an inherited filter or a `rescue_from` leads to it.
    is_own: bool,
    pub is_of_action: bool,
}

impl Behaviour {
    pub fn of(world: &World, flow: &Flow) -> Self {
        let graph = &flow.graph;
        let search = Search::for_effects(graph);
        let (mut effects, mut direct_writes) = (IndexMap::<_, Occurrence>::new(), IndexMap::new());
        for Found { effect, call, site } in search.effects() {
            if let Some(written) = direct_write(call).filter(|_| site.certain) {
                direct_writes.entry((stable_name(effect, call), written)).or_insert(site.place.position(graph));
            }
            let known = effects.entry(stable_name(effect, call)).or_default();
            if known.timings.is_empty() || site.certain && !known.certain {
                (known.position, known.certain) = (written_position(graph, &search.path(&site)), site.certain);
            }
            known.is_own |= matches!(site.origin, Origin::Action | Origin::Filter);
            known.is_of_action |= site.origin == Origin::Action;
            if let Err(place) = known.timings.binary_search(&site.timing) {
                known.timings.insert(place, site.timing);
            }
        }
        let gates = gates(graph);
        let is_gate = |check: &Check| check.is_filter && gates.iter().any(|gate| gate.name == check.name);
        let checks: IndexMap<_, _> = access::of(world, flow)
            .into_iter()
            .filter(|check| check.kind != CheckKind::Other && !is_gate(check))
            .chain(access::questions(world, graph))
            .map(|check| (check.name, check.position))
            .collect();
        let templates: BTreeSet<_> =
            graph.inline_bodies().filter(|body| body.heading.is_template).map(|body| body.heading.id).collect();

        let own_answers = flow.answers.iter().filter(|answer| answer.filter.is_none() && answer.exception.is_none());
        Self {
            checks,
            reads: tables_read(graph),
            templates: templates.into_iter().collect(),
            repeats: reads::repeated(world, graph).into_iter().map(|(read, _)| (read.table, read)).collect(),
            own_statuses: own_answers.filter_map(|answer| answer.status).collect(),
            working_filters: working_filters::of(graph, &gates),
            direct_writes,
            gates,
            effects,
            atomic: atomic(graph),
            order: Order::of(graph),
            statuses: flow.statuses(),
            permitted_params: flow.permitted_params(),
        }
    }

    pub fn outline(&self) -> Outline {
        let own = || self.effects.iter().filter(|(_, occurrence)| occurrence.is_own);
        let is_question = |check: &Name| check.split([' ', '(']).next().is_some_and(rails::access::is_question);
        let (asks, checks): (Vec<Name>, Vec<Name>) = self.checks.keys().copied().partition(is_question);
        Outline {
            gates: self.gates.iter().map(|gate| gate.name).chain(checks).collect(),
            asks,
            effects: own().map(|(&name, _)| name).collect(),
            uncertain: own().filter(|(_, occurrence)| !occurrence.certain).map(|(&name, _)| name).collect(),
            statuses: self.statuses.clone(),
        }
    }
}

pub fn effects_of(call: &Call) -> impl Iterator<Item = EffectName> {
    effects::of_call(call).map(|effect| stable_name(effect, call))
}

/// Leaves out a receiver that is a variable or a method, since those get renamed.
fn stable_name(effect: Effect, call: &Call) -> EffectName {
    let is_constant = |receiver: &Name| {
        receiver.starts_with(char::is_uppercase)
            && receiver.chars().all(|it| it.is_alphanumeric() || ":._".contains(it))
    };
    let receiver = call.receiver.filter(is_constant);
    let name = match effect {
        Effect::Lock => "a row".into(),
        Effect::Enqueue(enqueue) if call.effects.contains(&effect) => enqueue.mail.unwrap_or(enqueue.job),
        // The job's class is not known.
        Effect::Enqueue(_) => effects::text_on(receiver, call),
        _ => effects::name(effect, call, receiver),
    };
    EffectName { kind: effects::kind(effect), name }
}

/// A model's own transaction around one save does not count, or every write would be in one.
fn atomic(graph: &Graph) -> FxHashSet<EffectName> {
    let mut waiting: Vec<(NodeId, &[Op])> = vec![];
    for (id, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.inline && !node.body.scopes.is_empty()) {
        Op::walk(&node.body.ops, &mut |op| {
            if let Some(call) = op.as_call()
                && effects::opens_transaction(graph, id, call)
            {
                waiting.push((id, &call.block));
            }
        });
    }
    let (mut found, mut entered) = (FxHashSet::default(), FxHashSet::default());
    while let Some((node, ops)) = waiting.pop() {
        for op in ops {
            if let Some(call) = op.as_call() {
                if effects::after_transaction(call).is_some() {
                    continue;
                }
                found.extend(effects_of(call));
                for callee in graph[node].callees(call) {
                    if call.form != Form::Enqueue && entered.insert(callee) {
                        waiting.push((callee, &graph[callee].body.ops));
                    }
                }
            }
            op.each_part(|part| waiting.push((node, part)));
        }
    }
    found
}

fn tables_read(graph: &Graph) -> BTreeMap<Name, bool> {
    let mut tables: BTreeMap<_, _> =
        graph.inline_bodies().flat_map(|body| &body.reads).map(|&table| (table, false)).collect();
    let of_action =
        graph.reachable(|node, link| node != ENTRY || link.cause.is_none_or(Cause::is_centre) || link.is_template);
    tables.extend(of_action.into_iter().flat_map(|node| &graph[node].body.reads).map(|&table| (table, true)));
    tables
}

/// `update_all of paid_at`, for a call that the app wrote and that sets columns by SQL of its own.
fn direct_write(call: &Call) -> Option<Name> {
    let columns: BTreeSet<&str> = call.columns.iter().flatten().map(|column| column.as_str()).collect();
    let method = call.method.filter(|_| call.targets.is_empty() && !columns.is_empty())?;
    let is_listed = columns.len() <= MOST_COLUMNS_NAMED && !columns.contains("");
    Some(if is_listed { format!("{method} of {}", Vec::from_iter(columns).join(", ")).into() } else { method })
}
