//! Each context, query and set of outputs that a thread has met, under a number. Replaying a walk then compares numbers.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::replay::{Query, Walk};
use super::sharing::{Kinds, Traits};
use super::{Context, Outputs};
use crate::infer::World;
use crate::infer::memo::with_shelf;
use crate::infer::tables::grow;
use crate::infer::types::Type;

const MOST_WALKS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::infer) struct ContextId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct OutputsId(u32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct QueryId(u32);

/// How one context takes in another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Merge {
    Marks,
    Values,
}

#[derive(Clone, Copy)]
pub(super) struct Growth {
    pub outputs: OutputsId,
    pub has_new_result: bool,
    /// Something other than the result grew.
    pub has_more: bool,
}

#[derive(Default)]
pub(in crate::infer) struct Shelf {
    contexts: IndexMap<Rc<Context>, Known, FxBuildHasher>,
    /// Each with the same outputs without their result.
    outputs: IndexMap<Outputs, Option<OutputsId>, FxBuildHasher>,
    grown: FxHashMap<(Option<OutputsId>, OutputsId), Growth>,
    queries: IndexSet<Query, FxBuildHasher>,
    merged: FxHashMap<(ContextId, ContextId, Merge), ContextId>,
    kinds: Kinds,
    walks: usize,
}

#[derive(Default)]
struct Known {
    /// The latest first.
    walks: Option<Rc<[Rc<Walk>]>>,
    bare: Option<ContextId>,
    traits: Option<Traits>,
}

pub(in crate::infer) fn remembers_too_much() -> bool {
    with_shelf(|shelf| shelf.walks > MOST_WALKS)
}

impl Shelf {
    pub(super) fn id_of(&mut self, context: Context) -> ContextId {
        let known = self.contexts.get_index_of(&context);
        ContextId(known.unwrap_or_else(|| self.contexts.insert_full(context.into(), Known::default()).0) as u32)
    }

    pub(super) fn context(&self, id: ContextId) -> &Rc<Context> {
        self.contexts.get_index(id.0 as usize).expect("an id of this shelf").0
    }

    fn known(&mut self, id: ContextId) -> &mut Known {
        &mut self.contexts[id.0 as usize]
    }

    /// The same context without its marks.
    pub(super) fn bare(&mut self, id: ContextId) -> ContextId {
        if let Some(bare) = self.known(id).bare {
            return bare;
        }
        let bare = self.context(id).bare().map_or(id, |bare| self.id_of(bare));
        *self.known(id).bare.insert(bare)
    }

    pub(super) fn traits(&mut self, world: &World, id: ContextId) -> Traits {
        if let Some(traits) = self.known(id).traits {
            return traits;
        }
        let context = Rc::clone(self.context(id));
        let traits = self.kinds.traits_of(world, &context);
        *self.known(id).traits.insert(traits)
    }

    /// The context that stands for both. It is the first if that already did.
    pub(super) fn merged(&mut self, id: ContextId, other: ContextId, merge: Merge) -> ContextId {
        if let Some(&merged) = self.merged.get(&(id, other, merge)) {
            return merged;
        }
        let mut context = Context::clone(self.context(id));
        match merge {
            Merge::Marks => context.take_marks(self.context(other)),
            Merge::Values => context.widen(self.context(other)),
        }
        let merged = self.id_of(context);
        self.merged.insert((id, other, merge), merged);
        merged
    }

    pub(super) fn walks(&mut self, id: ContextId) -> Option<Rc<[Rc<Walk>]>> {
        self.known(id).walks.clone()
    }

    pub(super) fn keep_walks(&mut self, id: ContextId, walks: Rc<[Rc<Walk>]>) {
        self.walks += 1;
        self.known(id).walks = Some(walks);
    }

    pub(super) fn id_of_outputs(&mut self, outputs: Outputs) -> OutputsId {
        let entry = self.outputs.entry(outputs);
        let id = OutputsId(entry.index() as u32);
        entry.or_default();
        id
    }

    pub(super) fn outputs(&self, id: OutputsId) -> &Outputs {
        self.outputs.get_index(id.0 as usize).expect("an id of this shelf").0
    }

    pub(super) fn without_result(&mut self, id: OutputsId) -> OutputsId {
        if let Some(known) = self.outputs[id.0 as usize] {
            return known;
        }
        let rest = self.id_of_outputs(Outputs { result: Type::default(), ..*self.outputs(id) });
        *self.outputs[id.0 as usize].insert(rest)
    }

    /// What an instance hands back after one more walk.
    pub(super) fn grown(&mut self, before: Option<OutputsId>, walked: OutputsId) -> Growth {
        if let Some(&growth) = self.grown.get(&(before, walked)) {
            return growth;
        }
        let (mut all, other) = (before.map(|id| *self.outputs(id)).unwrap_or_default(), self.outputs(walked));
        let has_new_result = grow(&mut all.result, &other.result);
        let has_more = grow(&mut all.yields, &other.yields)
            | grow(&mut all.block_self, &other.block_self)
            | grow(&mut all.statuses, &other.statuses)
            | grow(&mut all.inserted, &other.inserted)
            | (other.throws && !std::mem::replace(&mut all.throws, true))
            | (other.shows && !std::mem::replace(&mut all.shows, true));
        let growth = Growth { outputs: self.id_of_outputs(all), has_new_result, has_more };
        self.grown.insert((before, walked), growth);
        growth
    }

    pub(super) fn id_of_query(&mut self, query: Query) -> QueryId {
        QueryId(self.queries.insert_full(query).0 as u32)
    }

    pub(super) fn query(&self, id: QueryId) -> Query {
        self.queries[id.0 as usize]
    }
}
