//! Finds the ways to each effect.
//!
//! A flow can have exponentially many paths, so none is enumerated. A breadth-first walk enters each step at most
//! once for each `Context`, of which there are a fixed number, and so takes linear time.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::digest::Digest;
use super::{Origin, Site, Timing, Trust};
use crate::document::{Document, FilterKind, Operation, Step};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Context {
    timing: Timing,
    origin: Origin,
    uncertain: bool,
    /// A call above gave its own statuses, which are more exact than those of the helper that it shares.
    answered: bool,
}

impl Context {
    fn timed(self, timing: Timing) -> Self {
        if self.timing == Timing::Deferred { self } else { Self { timing, ..self } }
    }

    /// A different one for each context.
    fn bit(self) -> u64 {
        1 << ((self.timing as u8) << 4
            | (self.origin as u8) << 2
            | u8::from(self.uncertain) << 1
            | u8::from(self.answered))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Visit<'a> {
    pub step: usize,
    context: Context,
    filter: Option<&'a Operation>,
    /// The visit that leads here.
    pub parent: Option<usize>,
}

/// An item of the digest, and whether it counts as a response.
type SiteKey = (usize, Timing, Origin, bool);

pub(super) struct Walk<'a> {
    document: &'a Document,
    pub visits: Vec<Visit<'a>>,
    /// For each step, the bits of the contexts in which it has been entered.
    entered: Vec<u64>,
    pub sites: IndexMap<SiteKey, Site<'a>, FxBuildHasher>,
}

impl<'a> Walk<'a> {
    pub fn over(document: &'a Document, trust: &Trust) -> Self {
        let count = document.steps.len();
        let mut walk = Self { document, visits: vec![], entered: vec![0; count], sites: IndexMap::default() };
        let (mut digest, mut digested) = (Digest::new(document, trust), vec![None; count]);
        document.steps.first().into_iter().for_each(|entry| walk.start(&mut digest, entry));
        let mut next = 1;
        while let Some(&visit) = walk.visits.get(next) {
            let step = &document.steps[visit.step];
            let items = digested[visit.step].get_or_insert_with(|| digest.add(&step.operations)).clone();
            walk.items(&digest, items, next, &visit);
            next += 1;
        }
        walk
    }

    fn start(&mut self, digest: &mut Digest<'a, '_>, entry: &'a Step) {
        self.visits.push(Visit::default());
        let mut around = Context::default();
        for operation in entry.operations.iter() {
            let origin = Origin::of(operation);
            // Whether an after filter runs inside an around filter depends on an order that the document lacks.
            let outside = origin == Origin::RescueFrom || operation.filter == Some(FilterKind::After);
            let context = Context { origin, ..if outside { Context::default() } else { around } };
            let filter = (origin != Origin::Action).then_some(operation);
            let items = digest.add(std::slice::from_ref(operation));
            self.items(digest, items, 0, &Visit { context, filter, ..Visit::default() });
            if operation.filter == Some(FilterKind::Around) && operation.yields_in_transaction {
                around.timing = Timing::Transaction;
            }
        }
    }

    /// `number` is the visit's own.
    fn items(&mut self, digest: &Digest<'a, '_>, mut items: Range<usize>, number: usize, visit: &Visit<'a>) {
        while !items.is_empty() {
            self.item(digest, items.start, number, *visit);
            items.start = digest.items[items.start].end;
        }
    }

    fn item(&mut self, digest: &Digest<'a, '_>, index: usize, number: usize, mut visit: Visit<'a>) {
        let item = &digest.items[index];
        visit.context = item.timing.map_or(visit.context, |timing| visit.context.timed(timing));
        let here = visit.context;
        if item.is_noted {
            self.note(item.operation, (index, false), number, &visit);
        }
        if item.responds && !here.answered {
            self.note(item.operation, (index, true), number, &visit);
        }

        let context = Context {
            timing: if item.enqueues { Timing::Deferred } else { here.timing },
            uncertain: here.uncertain || !item.certain,
            answered: here.answered || item.responds,
            ..here
        };
        for &step in &digest.targets[item.targets.clone()] {
            if self.entered[step] & context.bit() == 0 {
                self.entered[step] |= context.bit();
                self.visits.push(Visit { step, context, parent: Some(number), ..visit });
            }
        }

        if item.wrapped_end > index + 1 {
            let context = Context { uncertain: context.uncertain, ..here.timed(Timing::Transaction) };
            self.items(digest, index + 1..item.wrapped_end, number, &Visit { context, ..visit });
        }
        if item.end > item.wrapped_end {
            self.items(digest, item.wrapped_end..item.end, number, &visit);
        }
    }

    fn note(
        &mut self,
        operation: &'a Operation,
        (index, as_response): (usize, bool),
        number: usize,
        visit: &Visit<'a>,
    ) {
        let Context { timing, origin, uncertain, .. } = visit.context;
        let certain = !uncertain && !operation.inferred;
        let step = &self.document.steps[visit.step];
        let site = Site { operation, step, timing, origin, filter: visit.filter, certain, visit: number };
        self.sites.entry((index, timing, origin, as_response)).or_insert(site).prefer_certain(site);
    }
}
