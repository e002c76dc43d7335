//! The chains of calls and guards by which one entry point comes to an effect.
//!
//! Two ways count as different if they leave the entry point at different calls, or end at different lines.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::paths::{hop, text_at};
use super::target::Target;
use crate::document::lookups::{Chain, GuardedHop, Why};
use crate::document::query::Hop;
use crate::flow::body::{Call, Form, Op, OpKind};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::flow::summary::effects::{self, Place, written_position};
use crate::flow::summary::guards::{self, SuccessChecks};
use crate::flow::{Flow, FlowOptions, Flows, unquoted};
use crate::infer::World;
use crate::rails::{Cause, is_rescued_by};
use crate::{Error, Name, Result};

const WAYS_SHOWN: usize = 3;
/// A guess, an enqueue and a `rescue` each make a way as unlikely as this many more calls.
const GUESS: usize = 12;
const ENQUEUE: usize = 4;
const RESCUE: usize = 8;
/// Of calls on other objects, for an effect that only a job has.
const DEPTH_OF_JOBS: u32 = 40;

enum Sought {
    Target(Target),
    /// With the exceptions that are answered with it.
    Status(u16, Vec<Name>),
    Exception(Name),
    /// As a flow shows it, such as `insert orders`.
    Effect(String),
}

pub fn why(flows: &Flows, entry_point: &str, effect: &str) -> Result<Why> {
    let (entry, world) = (flows.entry(entry_point)?, flows.world());
    let mut flow = flows.flow_of(&entry, None);
    let mut sought = Sought::parse(flows, &flow, unquoted(effect))?;
    let mut ways = chains(world, &flow.graph, &sought);
    if ways.is_empty() && !matches!(sought, Sought::Status(..)) {
        flow = flows.flow_of(&entry, Some(&FlowOptions { max_depth: DEPTH_OF_JOBS, ..FlowOptions::default() }));
        ways = chains(world, &flow.graph, &sought);
    }
    if let Sought::Target(target) = &mut sought
        && ways.is_empty()
        && target.turn_to_reads()
    {
        ways = chains(world, &flow.graph, &sought);
    }
    let effect = match sought {
        Sought::Target(Target { unknown: Some(refusal), .. }) if ways.is_empty() => return Err(refusal),
        Sought::Target(target) => target.name,
        Sought::Status(status, _) => format!("status {status}"),
        Sought::Exception(class) => class.to_string(),
        Sought::Effect(text) => text,
    };
    let other_ways = ways.split_off(WAYS_SHOWN.min(ways.len())).len();
    let incomplete = flow.graph.is_cut || flow.graph.nodes.iter().any(|node| node.body.incomplete);
    Ok(Why {
        entry_point: flow.graph[ENTRY].body.heading.id,
        effect,
        ways,
        other_ways,
        incomplete,
        diagnostics: flow.diagnostics,
    })
}

impl Sought {
    fn parse(flows: &Flows, flow: &Flow, text: &str) -> Result<Self> {
        let (world, text) = (flows.world(), text.trim_start_matches('~'));
        if let Ok(status) =
            text.trim_start_matches("status").trim_start_matches("respond").trim_matches([':', ' ']).parse::<u16>()
        {
            let answers = flow.answers.iter().filter(|answer| answer.status == Some(status));
            return Ok(Self::Status(status, answers.filter_map(|answer| answer.exception).collect()));
        }
        let is_named = |class: &Name| *class == text || class.ends_with(&format!("::{text}"));
        let raised = flow.graph.nodes.iter().flat_map(|node| &node.body.raises).map(|(class, _)| *class);
        let answered = flow.answers.iter().filter_map(|answer| answer.exception);
        let known = world
            .program
            .namespace_named(text)
            .filter(|&class| world.program.inherits(class, "Exception"))
            .map(|class| world.name(class));
        if let Some(class) = raised.chain(answered).find(is_named).or(known) {
            return Ok(Self::Exception(class));
        }
        let text = text.strip_prefix("enqueue ").unwrap_or(text);
        if text.is_empty() {
            return Err(Error::Invalid(
                "No effect was given. Name a table, a job, a method, a status or an exception.".into(),
            ));
        }
        if text.contains(' ') {
            return Ok(Self::Effect(text.into()));
        }
        let is_table = text.starts_with(char::is_lowercase) && !text.contains([':', '#', '.', '/']);
        let target = Target::parse(flows, &if is_table { format!("table:{text}") } else { text.into() }, false);
        let mut has_such_effect = false;
        for node in &flow.graph.nodes {
            Op::walk(&node.body.ops, &mut |op| {
                has_such_effect |= op.as_call().is_some_and(|call| has_effect(call, text))
            });
        }
        target
            .map(Self::Target)
            .or_else(|refusal| if has_such_effect { Ok(Self::Effect(text.into())) } else { Err(refusal) })
    }

    fn is_at(&self, world: &World, graph: &Graph, place: Place) -> bool {
        let call = place.op.as_call();
        let raises = |listed: Name| {
            let own = if let OpKind::Raise(raise) = &place.op.kind {
                &raise.classes[..]
            } else {
                call.map_or(&[][..], |call| &call.raises)
            };
            own.iter().any(|&class| is_rescued_by(&world.program, class, listed))
        };
        match self {
            Self::Target(target) => {
                let is_called = |call: &Call| {
                    call.links.clone().any(|link| {
                        graph[place.node].edges[link].is_some_and(|node| target.is_node(&graph[node]).is_some())
                    })
                };
                let is_enqueued = |call: &Call| {
                    call.effects.iter().any(|it| {
                        it.as_enqueue()
                            .is_some_and(|it| [Some(it.job), it.mail].contains(&Some(target.name.as_str().into())))
                    })
                };
                target.is_op(graph, place)
                    || target.is_node(&graph[place.node]).is_none()
                        && call.is_some_and(|call| is_called(call) || is_enqueued(call))
            }
            Self::Status(status, exceptions) => {
                call.is_some_and(|call| call.links.is_empty() && call.statuses.codes.contains(status))
                    || exceptions.iter().copied().any(raises)
            }
            Self::Exception(class) => raises(*class),
            Self::Effect(text) => call.is_some_and(|call| has_effect(call, text)),
        }
    }
}

fn has_effect(call: &Call, text: &str) -> bool {
    effects::of_call(call).any(|effect| {
        let name = effects::name(effect, call, call.receiver);
        name == text || effect.as_sql().is_none() && name.contains(text)
    })
}

/// The likeliest first.
fn chains(world: &World, graph: &Graph, sought: &Sought) -> Vec<Chain> {
    let places_in = |node: NodeId| {
        let mut places = vec![];
        Op::walk(&graph[node].body.ops, &mut |op| places.push(Place { node, op }));
        places
    };
    let places: Vec<_> = (0..graph.nodes.len()).map(places_in).collect();
    let ends: Vec<Place> =
        places.iter().flatten().copied().filter(|&place| sought.is_at(world, graph, place)).collect();
    let mut starts = vec![];
    for &place in places[ENTRY].iter().filter(|_| !ends.is_empty()) {
        match place.op.as_call().filter(|call| call.cause == Some(Cause::Action)) {
            Some(action) => starts.extend(graph[ENTRY].callees(action).flat_map(|node| &places[node])),
            None => starts.push(place),
        }
    }
    let mut ways = vec![];
    for start in starts {
        let parents = cheapest_ways(graph, &places, start);
        for &end in &ends {
            if std::ptr::eq(end.op, start.op) {
                ways.push(vec![end]);
            } else if parents[end.node].is_some() {
                let before = |place: &Place| parents[place.node].filter(|_| !std::ptr::eq(place.op, start.op));
                let mut path: Vec<_> = std::iter::successors(Some(end), before).collect();
                path.reverse();
                ways.push(path);
            }
        }
    }
    ways.sort_by_cached_key(|path| path.iter().map(|&place| cost(place)).sum::<usize>());
    let mut seen = FxHashSet::default();
    ways.retain(|path| seen.insert((path[0].position(graph), written_position(graph, path))));
    let mut chains: Vec<_> =
        ways.iter().map(|path| (path.iter().map(|&place| cost(place)).sum::<usize>(), chain(graph, path))).collect();
    chains.sort_by_key(|(cost, chain)| {
        let guards = chain.path.iter().flat_map(|hop| &hop.guards);
        cost + guards.map(|guard| if guard.condition.starts_with("rescue") { RESCUE } else { 1 }).sum::<usize>() / 2
    });
    chains.into_iter().map(|(_, chain)| chain).collect()
}

fn cost(place: Place) -> usize {
    let Some(call) = place.op.as_call() else { return 1 };
    [(true, 1), (call.is_guess(), GUESS), (call.form == Form::Enqueue, ENQUEUE), (call.is_for_handler, RESCUE)]
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, cost)| cost)
        .sum()
}

/// For each node that `start` leads to, the call that enters it on its cheapest way.
fn cheapest_ways<'a>(graph: &Graph, places: &[Vec<Place<'a>>], start: Place<'a>) -> Vec<Option<Place<'a>>> {
    let (mut parents, mut costs) = (vec![None; graph.nodes.len()], vec![usize::MAX; graph.nodes.len()]);
    let (mut waiting, mut leaving, mut so_far) = (BinaryHeap::new(), std::slice::from_ref(&start), 0);
    loop {
        for &place in leaving {
            for callee in place.op.as_call().into_iter().flat_map(|call| graph[place.node].callees(call)) {
                if so_far + cost(place) < costs[callee] && callee != start.node {
                    (costs[callee], parents[callee]) = (so_far + cost(place), Some(place));
                    waiting.push(Reverse((costs[callee], callee)));
                }
            }
        }
        let Some(Reverse((cost, node))) = waiting.pop() else { return parents };
        (leaving, so_far) = (&places[node], cost);
    }
}

fn chain(graph: &Graph, path: &[Place]) -> Chain {
    let guarded = |&place: &Place| GuardedHop {
        hop: Hop { uncertain: place.op.as_call().is_some_and(Call::is_guess), ..hop(graph, place) },
        call: text_at(place),
        guards: guards::all(graph, place, SuccessChecks::Count),
    };
    let path: Vec<_> = path.iter().map(guarded).collect();
    Chain { certain: path.iter().all(|it| !it.hop.uncertain), path }
}
