//! What a flow does to the world: each effect with its place, its timing and a path that leads to it.

mod digest;
mod naming;
mod search;

pub use naming::{call_text, kind, name, text_on};
pub use search::{Search, Site, Sought};

use super::blocks;
use crate::document::effects::Timing;
use crate::document::query::Position;
use crate::flow::body::{Call, Form, Op};
use crate::flow::graph::{Graph, NodeId};
use crate::infer::Effect;
use crate::rails::Cause;

/// An operation, and the node whose body holds it.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub node: NodeId,
    pub op: &'a Op,
}

impl Place<'_> {
    pub fn position(self, graph: &Graph) -> Position {
        let declared_in = self.op.as_call().and_then(|call| call.file);
        Position { file_path: declared_in.or(graph[self.node].body.heading.file_path), line: self.op.line }
    }
}

/// The last place on a path that the app wrote: for a write, the `save` and not the model's sequence.
pub fn written_place<'a>(graph: &Graph, path: &[Place<'a>]) -> Option<Place<'a>> {
    let is_written = |place: &&Place| {
        let heading = &graph[place.node].body.heading;
        !heading.generated || heading.method.is_none()
    };
    path.iter().rev().find(is_written).or(path.first()).copied()
}

pub fn written_position(graph: &Graph, path: &[Place]) -> Position {
    written_place(graph, path).map(|place| place.position(graph)).unwrap_or_default()
}

/// One effect of a call.
#[derive(Clone, Copy, Debug)]
pub struct Found<'a> {
    pub effect: Effect,
    pub call: &'a Call,
    pub site: Site<'a>,
}

impl<'a> Search<'a> {
    /// Finds the ways to each call that has an effect.
    pub fn for_effects(graph: &'a Graph) -> Self {
        Self::of(graph, &|place| place.op.as_call().is_some_and(has_effects))
    }

    /// The effects of the sites, nearest first.
    pub fn effects(&self) -> impl Iterator<Item = Found<'a>> {
        let calls = self.sites().filter_map(|site| Some((site, site.place.op.as_call()?)));
        calls.flat_map(|(site, call)| {
            of_call(call).map(move |effect| {
                let timing = timing_of(effect, call, site.timing);
                Found { effect, call, site: Site { timing, ..site } }
            })
        })
    }
}

fn has_effects(call: &Call) -> bool {
    !call.effects.is_empty() || call.form == Form::Enqueue
}

/// What the call does itself. A job whose class is not known is named as it is written.
pub fn of_call(call: &Call) -> impl Iterator<Item = Effect> {
    // A call that opens a model's sequence leaves the write to that sequence.
    let is_told_elsewhere = |effect: Effect| {
        effect == Effect::Write && (!call.targets.is_empty() || call.effects.iter().any(|it| it.as_sql().is_some()))
    };
    let lacks_job = call.form == Form::Enqueue && call.effects.iter().all(|it| it.as_enqueue().is_none());
    let unknown_job = lacks_job.then(|| Effect::enqueue(call.receiver.unwrap_or_else(|| call_text(call))));
    call.effects.iter().copied().filter(move |&effect| !is_told_elsewhere(effect)).chain(unknown_job)
}

fn timing_of(effect: Effect, call: &Call, of_site: Timing) -> Timing {
    // Rails' own jobs for a cascade, as for an attached file, wait for the commit.
    let is_cascade = matches!(call.cause, Some(Cause::Dependent | Cause::Autosave));
    match effect {
        Effect::Enqueue(enqueue) if of_site == Timing::Transaction && (enqueue.waits || is_cascade) => {
            Timing::AfterCommit
        }
        _ => of_site,
    }
}

/// Whether the block of one of the node's calls runs in a transaction that the call opens, on every path.
pub fn opens_transaction(graph: &Graph, node: NodeId, call: &Call) -> bool {
    !call.block.is_empty()
        && (call.block_use.in_transaction || blocks::around_block(graph, node, call.links.clone()).in_transaction)
}

/// The timing of a call that runs only once the transaction around it has ended.
pub fn after_transaction(call: &Call) -> Option<Timing> {
    match call.cause? {
        Cause::AfterCommit => Some(Timing::AfterCommit),
        Cause::AfterRollback => Some(Timing::Inline),
        _ => None,
    }
}
