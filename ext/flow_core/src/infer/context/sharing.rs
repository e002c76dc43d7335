//! Which calls of a routine share one instance. Sharing joins their values, so it may claim too much but loses nothing.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Context, Scene};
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

/// What decides whether a context shares an instance. It is the same in every flow.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// The same for the contexts of a routine that have one gist.
    kin: u32,
    /// The same for the contexts that use up one another's room.
    family: u32,
    room: u32,
    pub is_in_view: bool,
}

/// The numbers of kins and of families.
#[derive(Default)]
pub(super) struct Kinds {
    kins: IndexSet<(Routine, Type, Scene, Gist), FxBuildHasher>,
    families: IndexSet<(Routine, Option<Origin>, bool), FxBuildHasher>,
}

impl Kinds {
    pub fn traits_of(&mut self, world: &World, context: &Context) -> Traits {
        let kin = self.kins.insert_full((context.routine, context.muted, context.scene, context.gist())).0;
        // The objects of a class do not use up one another's room, since joining them would mix their variables.
        let family = self.families.insert_full((context.routine, context.object(), context.scene.is_in_view)).0;
        Traits {
            kin: kin as u32,
            family: family as u32,
            room: most_contexts(world, context.routine) as u32,
            is_in_view: context.scene.is_in_view,
        }
    }
}

#[derive(Default)]
pub(super) struct Sharing {
    /// By family.
    counts: FxHashMap<u32, usize>,
    /// The instances of each kin.
    kin: FxHashMap<u32, SmallVec<[Number; 4]>>,
    /// For a routine that has no room for another context, the instances that further ones share.
    shared: FxHashMap<(Routine, Type, Scene, Gist), Number>,
}

impl Sharing {
    /// None if the context gets an instance of its own, whose number will be `next`.
    pub fn instance_to_share(
        &mut self,
        context: &Context,
        traits: Traits,
        next: Number,
        minds_records: impl Fn(Number) -> bool,
    ) -> Option<Number> {
        if let Some(kin) = self.kin.get(&traits.kin)
            && (kin.len() >= MOST_KIN || !kin.iter().any(|&number| minds_records(number)))
        {
            return kin.last().copied();
        }
        let (count, most) = (self.counts.entry(traits.family).or_default(), traits.room as usize);
        *count += 1;
        if *count > most {
            let classes = (*count <= most + MOST_BY_CLASS).then(|| context.classes());
            let key = (context.routine, context.muted, context.scene, Gist::of((context.object(), classes)));
            let shared = *self.shared.entry(key).or_insert(next);
            *count -= usize::from(shared != next);
            return Some(shared).filter(|&shared| shared != next);
        }
        self.kin.entry(traits.kin).or_default().push(next);
        None
    }
}

fn most_contexts(world: &World, routine: Routine) -> usize {
    let Some(written) = world.written(routine.code) else { return 2 * CONTEXTS.0 };
    let bytes = (written.body.span.end - written.body.span.start) as usize;
    (BYTES_FOR_CONTEXTS / bytes.max(1)).clamp(CONTEXTS.0, CONTEXTS.1)
}

impl Context {
    /// Which object `self` is, if it is one that is known and no record.
    fn object(&self) -> Option<Origin> {
        self.own.only().map(|own| own.origin()).filter(|origin| origin.is_known() && !origin.is_record())
    }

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

    /// Makes its marks stand for the other's too.
    pub(super) fn take_marks(&mut self, other: &Self) {
        let given = [&other.own].into_iter().chain(&other.params);
        for (known, value) in [&mut self.own].into_iter().chain(&mut self.params).zip(given) {
            *known = known.with_marks_of(value);
        }
    }

    /// Makes it stand for the other too, and for any records of their classes.
    pub(super) fn widen(&mut self, other: &Self) {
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
    }
}
