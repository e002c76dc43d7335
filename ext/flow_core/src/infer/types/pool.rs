//! Where the parts of types are kept, each once, so that a type is copied and compared as a few words.
//!
//! Whole-app inference fills a pool, which then never changes. A thread that asks about the app adds what else it
//! needs to a pool of its own on top of that one, so nothing is locked and all is freed with the app.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::marks::Marks;
use super::{Atom, Birth, Nesting, Shape, Type};
use crate::Name;

/// A part in the pools of this thread. Equal parts have equal ids.
#[derive(Debug)]
pub struct Id<T: ?Sized> {
    index: u32,
    pub(super) nesting: Nesting,
    part: PhantomData<fn() -> Box<T>>,
}

#[derive(Clone, Debug, Default)]
pub struct Pool {
    atoms: Shelf<[Atom]>,
    elements: Shelf<Type>,
    tuples: Shelf<[Type]>,
    shapes: Shelf<Shape>,
    ends: Shelf<Ends>,
    births: Shelf<Birth>,
    marks: Shelf<Marks>,
    /// An estimate.
    pub bytes: usize,
}

/// The start and the end of a string.
pub type Ends = (Name, Name);

#[derive(Debug)]
pub struct Shelf<T: ?Sized> {
    parts: Vec<Arc<T>>,
    ids: HashTable<(u32, Id<T>)>,
}

#[derive(Default)]
struct Pools {
    settled: Arc<Pool>,
    own: Pool,
}

thread_local! {
    static POOLS: RefCell<Pools> = RefCell::default();
}

impl Pool {
    /// Makes this thread's types stand on `settled` alone. Every other type that it has made loses its meaning.
    pub fn start(settled: Arc<Self>, own: Self) {
        POOLS.set(Pools { settled, own });
    }

    /// Takes what this thread has added.
    pub fn finish() -> Self {
        POOLS.take().own
    }

    pub fn is_started(settled: &Arc<Self>) -> bool {
        POOLS.with_borrow(|pools| Arc::ptr_eq(&pools.settled, settled))
    }

    /// Of what this thread has added.
    pub fn added_bytes() -> usize {
        POOLS.with_borrow(|pools| pools.own.bytes)
    }
}

pub trait Part: Hash + Eq {
    fn shelf(pool: &Pool) -> &Shelf<Self>;
    fn shelf_mut(pool: &mut Pool) -> &mut Shelf<Self>;
    fn shared(&self) -> Arc<Self>;
    fn bytes(&self) -> usize;
    fn nesting(&self) -> Nesting;
}

macro_rules! parts {
    ($($shelf:ident: $part:ty, $bytes:expr, $nesting:expr;)*) => {$(
        impl Part for $part {
            fn shelf(pool: &Pool) -> &Shelf<Self> {
                &pool.$shelf
            }

            fn shelf_mut(pool: &mut Pool) -> &mut Shelf<Self> {
                &mut pool.$shelf
            }

            fn shared(&self) -> Arc<Self> {
                self.to_owned().into()
            }

            fn bytes(&self) -> usize {
                $bytes(self)
            }

            fn nesting(&self) -> Nesting {
                $nesting(self)
            }
        }
    )*};
}

parts! {
    atoms: [Atom], size_of_val, |atoms: &[Atom]| atoms.iter().map(Atom::nesting).sum();
    elements: Type, size_of_val, Type::nesting;
    tuples: [Type], size_of_val, |items: &[Type]| items.iter().map(Type::nesting).sum();
    shapes: Shape, Shape::bytes, |shape: &Shape| shape.types().map(Type::nesting).sum();
    ends: Ends, size_of_val, |_| Nesting::default();
    births: Birth, size_of_val, |_| Nesting::default();
    marks: Marks, size_of_val, |_| Nesting::default();
}

/// What the allocator and the shelf spend on each part.
const OVERHEAD_BYTES: usize = 72;

impl<T: Part + ?Sized> Id<T> {
    pub fn of(part: &T) -> Self {
        let hash = FxBuildHasher.hash_one(part) as u32;
        POOLS.with_borrow_mut(|Pools { settled, own }| {
            let below = T::shelf(settled);
            let known = below.find(hash, part, 0).or_else(|| T::shelf(own).find(hash, part, below.parts.len()));
            known.unwrap_or_else(|| {
                own.bytes += part.bytes() + OVERHEAD_BYTES;
                T::shelf_mut(own).add(hash, part, below.parts.len())
            })
        })
    }

    pub fn get(self) -> Arc<T> {
        self.read(Arc::clone)
    }

    /// `read` must neither make a type nor look into another.
    pub(super) fn read<R>(self, read: impl FnOnce(&Arc<T>) -> R) -> R {
        POOLS.with_borrow(|Pools { settled, own }| {
            let (below, index) = (&T::shelf(settled).parts, self.index as usize);
            read(below.get(index).unwrap_or_else(|| &T::shelf(own).parts[index - below.len()]))
        })
    }
}

impl<T: Part + ?Sized> Shelf<T> {
    /// `first` is the index of this shelf's first part.
    fn find(&self, hash: u32, part: &T, first: usize) -> Option<Id<T>> {
        let is_it = |(known, id): &(u32, Id<T>)| *known == hash && *self.parts[id.index as usize - first] == *part;
        self.ids.find(spread(hash), is_it).map(|(_, id)| *id)
    }

    fn add(&mut self, hash: u32, part: &T, first: usize) -> Id<T> {
        let id = Id { index: (first + self.parts.len()) as u32, nesting: part.nesting(), part: PhantomData };
        self.parts.push(part.shared());
        self.ids.insert_unique(spread(hash), (hash, id), |(hash, _)| spread(*hash));
        id
    }
}

/// For a part that holds no types.
impl<T> Id<T> {
    pub(super) fn at(index: u32) -> Self {
        Self { index, nesting: Nesting::default(), part: PhantomData }
    }

    pub(super) fn index(self) -> u32 {
        self.index
    }
}

/// The table looks at both the highest bits and the lowest.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T: ?Sized> Default for Shelf<T> {
    fn default() -> Self {
        Self { parts: vec![], ids: HashTable::new() }
    }
}

impl<T: ?Sized> Clone for Shelf<T> {
    fn clone(&self) -> Self {
        Self { parts: self.parts.clone(), ids: self.ids.clone() }
    }
}

impl<T: ?Sized> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Id<T> {}

impl<T: ?Sized> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<T: ?Sized> Eq for Id<T> {}

impl<T: ?Sized> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}
