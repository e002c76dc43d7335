//! The one list of the ways into an app. Macros add to it while classes load, and `finish` adds what classes imply.

mod classes;
mod rack;
mod schedules;
mod tasks;

pub use classes::{ACTION_FALLBACK, JOB_METHOD, MAIN_METHODS};
pub(super) use rack::note_constraint;
use rustc_hash::FxHashMap;
pub(super) use tasks::load_rake_file;
pub use tasks::{TASK_CLASS, task_name};

use super::graphql::FieldId;
use super::{Callback, Eval};
use crate::Name;
use crate::document::{EntryKind, RouteEntry};
use crate::program::{Invocation, Mixin, NamespaceId, Place, Side, Value};
use crate::source::Sources;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EntryId(u32);

#[derive(Debug)]
pub struct Entry {
    pub kind: EntryKind,
    pub name: Name,
    pub place: Place,
    pub receiver: Side,
    pub plan: Plan,
    /// When a schedule runs, or a job that enqueues itself, in words.
    pub time: Option<Name>,
    /// The statuses with which middleware can answer by itself.
    pub halts: Vec<u16>,
    /// What it is also known by: a field's resolver, a schedule's job, a constraint as its route shows it.
    pub alias: Option<Name>,
}

#[derive(Debug)]
pub enum Plan {
    /// This action of the receiver, inside its filters.
    Request(Name),
    /// The same, for a request that asks for this one field of a schema.
    Field(Name, FieldId),
    /// The field alone, where no controller was found to execute its schema.
    BareField(FieldId),
    /// This method of the receiver, inside its callbacks.
    Method(Name),
    Hooks(Vec<Callback>),
}

impl Entry {
    pub(super) fn new(kind: EntryKind, name: impl Into<Name>, place: Place, receiver: Side, plan: Plan) -> Self {
        Self { kind, name: name.into(), place, receiver, plan, time: None, halts: vec![], alias: None }
    }
}

#[derive(Debug, Default)]
pub struct Entries {
    all: Vec<Entry>,
    by_name: FxHashMap<Name, EntryId>,
    /// The routes that Rails tries, with Grape's endpoints in place of their mounts.
    pub routes: Vec<RouteEntry>,
    /// What `self` is in a rake file.
    script_host: Option<NamespaceId>,
    tasks: tasks::Tasks,
    schedules: schedules::Schedules,
    /// The classes of Rack apps and of constraints, until their methods are all defined.
    rack_classes: Vec<(EntryKind, NamespaceId, Option<Name>)>,
    /// What Action Cable's connection is `identified_by`.
    pub identifiers: FxHashMap<Name, NamespaceId>,
}

impl std::ops::Index<EntryId> for Entries {
    type Output = Entry;

    fn index(&self, id: EntryId) -> &Entry {
        &self.all[id.0 as usize]
    }
}

impl Entries {
    /// By kind, and within a kind as they were declared.
    pub fn ids(&self) -> Vec<EntryId> {
        let mut ids: Vec<_> = (0..self.all.len() as u32).map(EntryId).collect();
        ids.sort_by_key(|&id| self[id].kind);
        ids
    }

    pub fn named(&self, name: Name) -> Option<EntryId> {
        self.by_name.get(&name).copied()
    }

    /// The action that a request of this name runs, and the one field that it asks for if it is named after one.
    pub fn request(&self, name: Name) -> (Name, Option<FieldId>) {
        match self.named(name).map(|id| &self[id].plan) {
            Some(&Plan::Field(action, field)) => (action, Some(field)),
            _ => (name, None),
        }
    }

    /// The first of a name is kept.
    pub(super) fn add(&mut self, entry: Entry) -> EntryId {
        *self.by_name.entry(entry.name).or_insert_with(|| {
            self.all.push(entry);
            EntryId(self.all.len() as u32 - 1)
        })
    }
}

/// The class that stands for Ruby's top-level object in rake files and schedules.
pub(super) fn script_host(eval: &mut Eval, place: Place) -> NamespaceId {
    if let Some(host) = eval.macros.entries.script_host {
        return host;
    }
    let host = eval.program.add_unnamed_class("main".into(), NamespaceId::OBJECT, vec![], place);
    eval.mix(host.singleton(), host, Mixin::Include);
    *eval.macros.entries.script_host.insert(host)
}

/// What a block that was written at load time runs on.
fn side_of_block(eval: &mut Eval, block: crate::program::ClosureId) -> Side {
    let closure = &eval.program[block];
    let place = closure.place();
    closure.frame.self_value.namespace().unwrap_or_else(|| script_host(eval, place)).singleton()
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    tasks::handle(eval, call)
        .or_else(|| schedules::handle(eval, call))
        .or_else(|| rack::handle(eval, call))
        .or_else(|| classes::handle(eval, call))
}

/// Call it once every file is loaded and the routes are drawn, and before classes are given their roles.
pub(super) fn finish_declared(eval: &mut Eval, sources: &Sources) {
    classes::add_actions(eval);
    super::grape::finish(eval);
    super::graphql::finish(eval);
    tasks::finish(eval);
    schedules::finish(eval, &sources.schedules);
    rack::finish(eval);
}

pub(super) use classes::add_implied;
