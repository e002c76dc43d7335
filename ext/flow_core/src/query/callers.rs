//! The places that call a method or enqueue a job, whether or not an entry point leads to them.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::column_uses::column_uses;
use super::paths::{is_wrapper, text_at};
use super::target::Target;
use crate::document::lookups::{Caller, Callers, Certainty};
use crate::document::query::Position;
use crate::flow::body::{Form, Op};
use crate::flow::graph::{Graph, NodeId};
use crate::flow::summary::effects::Place;
use crate::flow::{Flows, unquoted};
use crate::infer::{Code, World};
use crate::rails::Cause;
use crate::workers::Interrupt;
use crate::{Error, Result};

/// `depth` counts the levels of callers.
pub fn callers(flows: &Flows, target: &str, depth: usize, interrupt: &Interrupt) -> Result<Callers> {
    let target = match Target::parse(flows, target, false) {
        Ok(target) => target,
        // `Order#status` may be a column and no method.
        Err(refusal) => {
            let column = Target::parse(flows, &format!("column:{}", unquoted(target)), false).ok();
            return column
                .and_then(|column| of_column(flows, &column))
                .filter(|it| !it.callers.is_empty())
                .ok_or(refusal);
        }
    };
    if let Some(uses) = of_column(flows, &target) {
        return Ok(uses);
    }
    if target.is_table() && target.as_column().is_none() {
        return Err(Error::Invalid(format!("Nothing calls {}. Ask reach for what writes or reads it.", target.name)));
    }
    if let Some(refusal) = target.unknown {
        return Err(refusal);
    }
    let graph = flows.shared_whole_graph(interrupt)?;
    let mut calls_of = vec![vec![]; graph.nodes.len()];
    for (node, holder) in graph.nodes.iter().enumerate() {
        Op::walk(&holder.body.ops, &mut |op| {
            op.as_call()
                .into_iter()
                .flat_map(|call| holder.callees(call))
                .for_each(|callee| calls_of[callee].push(Place { node, op }));
        });
    }
    let starts: Vec<_> =
        (0..graph.nodes.len()).filter_map(|node| Some((node, target.is_node(&graph[node])?))).collect();
    let mut search = Search { world: flows.world(), graph, calls_of, entered: FxHashSet::default() };
    let mut not_followed = target.gaps(graph);
    not_followed.sort();
    not_followed.dedup();
    let mut callers = search.callers(starts, depth.max(1));
    let mut at_load = in_configuration(flows, &target);
    at_load.retain(|it| callers.iter().all(|known| known.position != it.position));
    callers.splice(..0, at_load);
    Ok(Callers { callers, target: target.name, not_followed, diagnostics: vec![] })
}

/// An initializer's code is in no method, and it is often what starts a job.
fn in_configuration(flows: &Flows, target: &Target) -> Vec<Caller> {
    let (program, mut found) = (&flows.world().program, vec![]);
    for file in program.file_ids().map(|id| &program[id]).filter(|file| file.path.split('/').any(|it| it == "config")) {
        file.root.walk(&mut |node| {
            if let Some(call) = node.as_call().filter(|call| target.is_called_by(flows, call)) {
                let position = Position { file_path: Some(file.path), line: Some(call.line) };
                let (call, certainty) = (file.excerpt(node.span), Certainty::Certain);
                found.push(Caller { step: file.path, position, call, certainty, enqueues: false, callers: vec![] });
            }
        });
    }
    found
}

fn of_column(flows: &Flows, target: &Target) -> Option<Callers> {
    let (table, name) = target.as_column().filter(|_| target.unknown.is_none())?;
    Some(Callers {
        target: target.name.clone(),
        callers: column_uses(flows, table, name),
        not_followed: vec![],
        diagnostics: vec![],
    })
}

struct Search<'a> {
    world: &'a World,
    graph: &'a Graph,
    calls_of: Vec<Vec<Place<'a>>>,
    entered: FxHashSet<NodeId>,
}

impl Search<'_> {
    /// Each start comes with whether it is sure to be what is asked about.
    fn callers(&mut self, starts: Vec<(NodeId, bool)>, depth: usize) -> Vec<Caller> {
        let graph = self.graph;
        let inside: FxHashSet<NodeId> = starts.iter().map(|(node, _)| *node).collect();
        let mut waiting: Vec<_> = starts
            .into_iter()
            .map(|(node, sure)| (node, if sure { Certainty::Certain } else { Certainty::OneOfSeveral }))
            .collect();
        waiting.retain(|(node, _)| self.entered.insert(*node));
        // A job that enqueues itself is its own caller.
        let enqueues = |place: &Place| place.op.as_call().is_some_and(|call| call.form == Form::Enqueue);
        let mut found = IndexMap::<Position, (Caller, Vec<(NodeId, bool)>)>::new();
        while let Some((callee, doubt)) = waiting.pop() {
            for &place in self.calls_of[callee].iter().filter(|place| !inside.contains(&place.node) || enqueues(place))
            {
                let (Some(call), holder) = (place.op.as_call(), &graph[place.node]) else { continue };
                let own = match call.is_certain() {
                    true => Certainty::Certain,
                    false if call.inferred => Certainty::Guess,
                    false => Certainty::OneOfSeveral,
                };
                let is_of_rails = call.cause == Some(Cause::Main)
                    && matches!(holder.routine.code, Code::Sequence(_))
                    && !self.calls_of[place.node].is_empty();
                if is_of_rails || self.world.is_stub(holder.routine) || is_wrapper(holder, &graph[callee]) {
                    waiting.extend(self.entered.insert(place.node).then_some((place.node, doubt.max(own))));
                    continue;
                }
                let caller = Caller {
                    step: holder.body.heading.id,
                    position: place.position(graph),
                    call: text_at(place),
                    certainty: doubt.max(own),
                    enqueues: call.form == Form::Enqueue,
                    callers: vec![],
                };
                let (known, holders) = found.entry(caller.position).or_insert_with(|| (caller.clone(), vec![]));
                holders.push((place.node, true));
                if caller.certainty < known.certainty {
                    *known = caller;
                }
            }
        }
        found.sort_by(|left, a, right, b| (a.0.certainty, left).cmp(&(b.0.certainty, right)));
        let with_callers = |(caller, holders): (Caller, _)| {
            if depth > 1 { Caller { callers: self.callers(holders, depth - 1), ..caller } } else { caller }
        };
        found.into_values().map(with_callers).collect()
    }
}
