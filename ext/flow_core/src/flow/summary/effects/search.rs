//! Finds the ways from a graph's entry to the operations that a question picks.
//!
//! A flow can have exponentially many paths, so none is enumerated. A breadth-first walk enters each node at most
//! once for each `Context`, of which there are a fixed number, and so takes linear time.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Place;
use super::digest::{Digest, Setting};
use crate::document::effects::{Origin, Timing};
use crate::flow::body::Form;
use crate::flow::graph::{ENTRY, Graph, NodeId};

/// Picks the operations whose ways are wanted.
pub type Sought<'f> = dyn Fn(Place) -> bool + 'f;

/// An operation, and how the flow gets to it.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub place: Place<'a>,
    pub timing: Timing,
    pub origin: Origin,
    /// No link on the path is inferred or one of several, and the operation itself is not inferred.
    pub certain: bool,
    /// What opened the outermost transaction, when the operation runs in one.
    pub transaction: Option<Place<'a>>,
    /// A position in `Search::visits`.
    pub(super) visit: usize,
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    timing: Timing,
    origin: Origin,
    uncertain: bool,
    transaction: Option<Place<'a>>,
}

impl<'a> Context<'a> {
    fn within(self, setting: Setting<'a>) -> Self {
        let timing = if self.timing == Timing::Deferred { self.timing } else { setting.timing.unwrap_or(self.timing) };
        let outer = if setting.is_past_transaction { None } else { self.transaction };
        Self {
            timing,
            origin: setting.origin.unwrap_or(self.origin),
            uncertain: self.uncertain || setting.uncertain,
            transaction: if timing == Timing::Transaction { outer.or(setting.transaction) } else { None },
        }
    }

    fn untimed(self) -> Self {
        let timing = if self.timing == Timing::Deferred { self.timing } else { Timing::Inline };
        let origin = if self.origin == Origin::InheritedFilter { self.origin } else { Origin::Action };
        Self { timing, origin, transaction: None, ..self }
    }

    /// Contexts that differ only in which transaction is open share a bit, so the nearest stands for them all.
    fn bit(self) -> u32 {
        1 << ((self.timing as u8) << 3 | (self.origin as u8) << 1 | u8::from(self.uncertain))
    }
}

#[derive(Clone, Copy)]
struct Visit<'a> {
    node: NodeId,
    context: Context<'a>,
    /// The visit that leads here, and its call that does so.
    parent: Option<(usize, Place<'a>)>,
}

pub struct Search<'a> {
    visits: Vec<Visit<'a>>,
    /// By the item of the digest.
    sites: IndexMap<(usize, Timing, Origin), Site<'a>, FxBuildHasher>,
}

impl<'a> Search<'a> {
    pub fn of(graph: &'a Graph, is_sought: &Sought) -> Self {
        Self::with(graph, is_sought, |context| context)
    }

    /// For a question that minds only enqueues and inherited filters, and so enters each node far fewer times.
    pub fn untimed(graph: &'a Graph, is_sought: &Sought) -> Self {
        Self::with(graph, is_sought, Context::untimed)
    }

    fn with(graph: &'a Graph, is_sought: &Sought, simplified: impl Fn(Context<'a>) -> Context<'a>) -> Self {
        let entry = Visit { node: ENTRY, context: Context::default(), parent: None };
        let mut search = Self { visits: vec![entry], sites: IndexMap::default() };
        let mut digest = Digest::new(graph, is_sought);
        // For each node, the bits of the contexts in which it has been entered.
        let mut entered = vec![0; graph.nodes.len()];
        entered[ENTRY] = entry.context.bit();
        let mut number = 0;
        while let Some(&visit) = search.visits.get(number) {
            for index in digest.of(visit.node) {
                let item = &digest.items[index];
                let mut context = simplified(visit.context.within(item.setting));
                if item.is_sought {
                    search.note(index, item.place, context, number);
                }
                let Some(call) = item.place.op.as_call() else { continue };
                if call.form == Form::Enqueue {
                    context.timing = Timing::Deferred;
                }
                context.uncertain |= !call.is_certain();
                for node in graph[item.place.node].callees(call) {
                    // A guess adds nothing where a certain way has been.
                    if entered[node] & (context.bit() | Context { uncertain: false, ..context }.bit()) == 0 {
                        entered[node] |= context.bit();
                        search.visits.push(Visit { node, context, parent: Some((number, item.place)) });
                    }
                }
            }
            number += 1;
        }
        search
    }

    fn note(&mut self, item: usize, place: Place<'a>, context: Context<'a>, visit: usize) {
        let Context { timing, origin, uncertain, transaction } = context;
        let certain = !uncertain && !place.op.as_call().is_some_and(|call| call.inferred);
        let site = Site { place, timing, origin, certain, transaction, visit };
        let known = self.sites.entry((item, timing, origin)).or_insert(site);
        if certain && !known.certain {
            *known = site;
        }
    }

    /// Each operation that is sought, once for each of its nodes, timings and origins, nearest first. It has its
    /// shortest certain path or, where it has none, its shortest path.
    pub fn sites(&self) -> impl Iterator<Item = Site<'a>> {
        self.sites.values().copied()
    }

    /// The calls that lead from the entry to the site, and then the site's own operation.
    pub fn path(&self, site: &Site<'a>) -> Vec<Place<'a>> {
        let backwards = std::iter::successors(Some((site.visit, site.place)), |&(visit, _)| self.visits[visit].parent);
        let mut path: Vec<_> = backwards.map(|(_, place)| place).collect();
        path.reverse();
        path
    }
}
