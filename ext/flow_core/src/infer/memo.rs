//! Answers that a thread has already worked out about one app. They only save time: none changes a result.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::calls::Fallbacks;
use super::context::Shelf;
use super::facts::Code;
use super::fields::Assigners;
use super::types::{Atom, Gist, Grain, JoinKey, Joined, Receiver, Trail, Type};
use super::world::Dispatch;
use crate::Name;
use crate::program::{ClosureId, LexicalId, MethodId, NamespaceId, Side};
use crate::rails::{Callback, Sequence, Stage};

/// A table that has more answers than this is emptied.
const MOST_ANSWERS: usize = 900_000;

/// These hold for any app whose types stand in the same pool.
pub(super) type Joins = FxHashMap<JoinKey, Joined>;

#[derive(Default)]
pub(super) struct Memo {
    pub joins: Joins,
    pub elements: FxHashMap<Atom, Type>,
    pub shallow: FxHashMap<(Type, u8), Type>,
    pub anonymous: FxHashMap<Type, Type>,
    pub bare: FxHashMap<Type, Type>,
    pub trails: FxHashMap<[(Trail, bool); 2], Trail>,
    pub gists: FxHashMap<(Type, Grain), Gist>,
    pub strings: FxHashMap<Name, Atom>,
    /// By the address of the constant's node.
    pub constants: FxHashMap<(LexicalId, usize), Option<Type>>,
    /// The instance variables that some code sets.
    pub assigned: FxHashMap<Code, Rc<[Name]>>,
    pub chains: FxHashMap<(NamespaceId, Name), Rc<[Callback]>>,
    pub calls_app: FxHashMap<ClosureId, bool>,
    pub inert: FxHashMap<MethodId, bool>,
    pub unmodelled: FxHashMap<Name, Option<Name>>,
    pub dispatch: FxHashMap<(Receiver, Name, bool), Option<Rc<Dispatch>>>,
    pub shareable: FxHashMap<MethodId, bool>,
    pub shared: FxHashMap<(Receiver, MethodId), Receiver>,
    pub fallbacks: FxHashMap<(Side, Name), Fallbacks>,
    /// The variables that a block or a loop changes, by the address of its body.
    pub changed_inside: FxHashMap<usize, Rc<[Name]>>,
    pub assigners: FxHashMap<Receiver, Rc<Assigners>>,
    pub stages: FxHashMap<(NamespaceId, Sequence), Rc<[Stage]>>,
    pub shelf: Shelf,
    pub generalized: FxHashMap<(Type, Name), Type>,
}

thread_local! {
    static MEMO: RefCell<Memo> = RefCell::default();
}

/// The answer for `key` in one of the tables, which `work_out` gives the first time.
pub(super) fn remember<K: Hash + Eq, V: Clone>(
    table: impl Fn(&mut Memo) -> &mut FxHashMap<K, V>,
    key: K,
    work_out: impl FnOnce() -> V,
) -> V {
    MEMO.with_borrow_mut(|memo| table(memo).get(&key).cloned()).unwrap_or_else(|| {
        let answer = work_out();
        MEMO.with_borrow_mut(|memo| {
            let table = table(memo);
            if table.len() >= MOST_ANSWERS {
                table.clear();
            }
            table.insert(key, answer.clone());
        });
        answer
    })
}

/// Forgets all, and starts again with these joins. Gives those that it knew.
pub(super) fn restart(joins: Joins) -> Joins {
    MEMO.replace(Memo { joins, ..Memo::default() }).joins
}

pub(super) fn with_shelf<T>(read: impl FnOnce(&mut Shelf) -> T) -> T {
    MEMO.with_borrow_mut(|memo| read(&mut memo.shelf))
}
