//! Which calls of a routine share one instance. Sharing joins their values, so it may claim too much but loses nothing.

use super::Scene;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use crate::infer::World;
use crate::infer::facts::Routine;
use crate::infer::tables::{Number, grow};
use crate::infer::types::{Gist, Origin, Type};

/// A routine may have as many contexts as its code fits into this many bytes, within the two bounds. Short methods
/// that pass their arguments on need the most, and cost the least.
const BYTES_FOR_CONTEXTS: usize = 6_000;
const CONTEXTS: (usize, usize) = (8, 64);
/// Past that, this many more are told apart by the classes that they are given, as in `find_all(Order)`.
const MOST_BY_CLASS: usize = 64;
/// Contexts that differ only in which records they hold.
const MOST_KIN: usize = 4;

#[derive(Default)]
pub(super) struct Sharing {
    counts: FxHashMap<(Routine, Option<Origin>, bool), usize>,
    /// The instances of a routine whose contexts have one gist.
    kin: FxHashMap<(Routine, Type, Scene, Gist), SmallVec<[Number; 4]>>,
    /// For a routine that has no room for another context, the instances that further ones share.
    shared: FxHashMap<(Routine, Type, Scene, Gist), Number>,
}

impl Sharing {
    /// None if the context gets an instance of its own, whose number will be `next`.
    pub fn instance_to_share(
        &mut self,
        world: &World,
        context: &Context,
        next: Number,
        minds_records: impl Fn(Number) -> bool,
    ) -> Option<Number> {
        let key = (context.routine, context.muted, context.scene, context.gist());
        if let Some(kin) = self.kin.get(&key)
            && (kin.len() >= MOST_KIN || !kin.iter().any(|&number| minds_records(number)))
        {
            return kin.last().copied();
        }
        let most = most_contexts(world, context.routine);
        // The objects of a class do not use up one another's room, since joining them would mix their variables.
        let object =
            context.own.only().map(|own| own.origin()).filter(|origin| origin.is_known() && !origin.is_record());
        let count = self.counts.entry((context.routine, object, context.scene.is_in_view)).or_default();
        *count += 1;
        if *count > most {
            let classes = (*count <= most + MOST_BY_CLASS).then(|| context.classes());
            let shared = *self
                .shared
                .entry((context.routine, context.muted, context.scene, Gist::of((object, classes))))
                .or_insert(next);
            *count -= usize::from(shared != next);
            return Some(shared).filter(|&shared| shared != next);
        }
        self.kin.entry(key).or_default().push(next);
        None
    }
}

fn most_contexts(world: &World, routine: Routine) -> usize {
    let Some(written) = world.written(routine.code) else { return 2 * CONTEXTS.0 };
    let bytes = (written.body.span.end - written.body.span.start) as usize;
    (BYTES_FOR_CONTEXTS / bytes.max(1)).clamp(CONTEXTS.0, CONTEXTS.1)
}

impl Context {
    fn classes(&self) -> Gist {
        Gist::of([&self.own].into_iter().chain(&self.params).flat_map(Type::classes).collect::<Vec<_>>())
    }

    fn gist(&self) -> Gist {
        Gist::of((self.own.gist(), self.params.iter().map(Type::gist).collect::<SmallVec<[_; 4]>>()))
    }

    /// None if it has no marks.
    pub(super) fn bare(&self) -> Option<Self> {
        let has_marks = [&self.own].into_iter().chain(&self.params).any(|value| value.nesting().has_trail);
        has_marks.then(|| Self { own: self.own.bare(), params: self.params.iter().map(Type::bare).collect(), ..*self })
    }

    /// False if its marks already stood for the other's.
    pub(super) fn take_marks(&mut self, other: &Self) -> bool {
        let (given, mut has_changed) = ([&other.own].into_iter().chain(&other.params), false);
        for (known, value) in [&mut self.own].into_iter().chain(&mut self.params).zip(given) {
            let marked = known.with_marks_of(value);
            has_changed |= std::mem::replace(known, marked) != marked;
        }
        has_changed
    }

    /// Makes it stand for the other too, and for any records of their classes. False if it already did.
    pub(super) fn widen(&mut self, other: &Self) -> bool {
        let before = self.clone();
        let given = [&other.own].into_iter().chain(&other.params);
        for (known, value) in [&mut self.own].into_iter().chain(&mut self.params).zip(given) {
            if known.bare() == value.bare() {
                *known = known.with_marks_of(value);
            } else {
                *known = known.anonymous();
                grow(known, &value.anonymous());
            }
        }
        if self.inserted != other.inserted {
            self.inserted = Type::unknown();
        }
        *self != before
    }
}
