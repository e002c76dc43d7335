//! What a flow does to its records and hashes anywhere, in any order.
//!
//! A note is never taken back, so it may claim a change that a save has already written. It is on a subject that may
//! stand for many objects, so a change through any alias is seen.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::infer::tables::{Number, grow};
use crate::infer::types::{Atom, Id, Receiver, Row, Shape, State, Type};
use crate::infer::world::World;
use crate::program::NamespaceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::infer) enum Note {
    /// With the values that the attribute is given.
    Assigned(Name),
    /// Any attribute may have been assigned.
    AnyAssigned,
    /// Some attribute has been.
    SomeAssigned,
    /// This foreign key is assigned directly, and not through its association.
    Relinked(Name),
    /// With the records that were put into this association.
    Holds(Name),
    /// With those of them that the owner's next save will write. Also for an attachment.
    Staged(Name),
    /// Something that is autosaved with it has changed.
    ChildChanged,
    MarkedForDestruction,
    Destroyed,
    Touched,
    /// While it was new it was put where it outlives the call that built it.
    Kept,
    /// A class method runs inside a relation, whose conditions are given to any record that it builds.
    Scoped,
    /// A row of this table is inserted or updated.
    RowWritten(Name),
    /// A hash of this shape is changed in place at this key, or at one that is computed.
    KeyChanged(Id<Shape>, Option<Name>),
    /// The same, at whatever key.
    HashChanged(Id<Shape>),
    /// With the elements that were added to such a list in place.
    ListGrown(Atom),
    /// With the exceptions of the app's own classes that are raised.
    Raised,
    /// Something is called that may be any lambda.
    LambdaCalled,
    /// This instance variable is set on an object that is not known, or one whose name is computed on any object.
    VariableSet(Option<Name>),
    /// Code preloads an association of this name for records that it already has.
    Preloaded(Name),
    /// Code asks whether this association is loaded, and so chooses whether to query.
    AsksIfLoaded(Name),
}

impl Note {
    /// Whether it matters to the action even if a template made it.
    pub(super) fn is_seen_by_action(self) -> bool {
        matches!(self, Self::Raised | Self::LambdaCalled)
    }

    /// A hash or a list is the same one whatever its marks.
    pub fn bare(self) -> Self {
        let shape = |id| if let Some(Atom::Hash(bare)) = Type::from(Atom::Hash(id)).bare().only() { bare } else { id };
        match self {
            Self::KeyChanged(id, key) => Self::KeyChanged(shape(id), key),
            Self::HashChanged(id) => Self::HashChanged(shape(id)),
            Self::ListGrown(list) => Self::ListGrown(Type::from(list).bare().only().unwrap_or(list)),
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::infer) struct Subject {
    pub class: NamespaceId,
    /// A question about a stored record passes over what was noted while it was new, and the reverse.
    pub state: State,
    /// The record asked about has been nowhere yet, so what was noted of a record of unknown origin was of another.
    pub has_no_alias: bool,
}

impl Subject {
    pub const ANYTHING: Self = Self::any(NamespaceId::OBJECT);

    pub const fn any(class: NamespaceId) -> Self {
        Self { class, state: State::UNKNOWN, has_no_alias: false }
    }

    pub fn of(receiver: Receiver, state: State) -> Self {
        Self { state, ..Self::any(receiver.class()) }
    }

    /// For a note that still holds after a new record is saved.
    pub fn at_any_time(self) -> Self {
        Self { state: self.state.with(Row::Either), ..self }
    }

    fn concerns(self, asked: Self, world: &World) -> bool {
        let is_a =
            |low: Self, high: Self| high.class == NamespaceId::OBJECT || world.hierarchy.is_a(low.class, high.class);
        let (row, asked_row) = (self.state.row, asked.state.row);
        !(row == Row::New && asked_row.is_stored() || row.is_stored() && asked_row == Row::New)
            && (!asked.has_no_alias || self.state.origin.is_known() || self.state.origin.was_built())
            && (self.class == asked.class || is_a(self, asked) || is_a(asked, self))
            && self.state.origin.may_be(asked.state.origin)
    }
}

#[derive(Default)]
pub(super) struct Notes(FxHashMap<Note, Page>);

#[derive(Default)]
struct Page {
    noted: Vec<(Subject, Type)>,
    readers: Vec<(Subject, Number)>,
}

impl Notes {
    /// Gives the instances that must be walked again.
    pub fn add(&mut self, world: &World, subject: Subject, note: Note, value: &Type) -> Vec<Number> {
        let page = self.0.entry(note).or_default();
        let position = page.noted.iter().position(|(known, _)| *known == subject).unwrap_or(page.noted.len());
        if position == page.noted.len() {
            page.noted.push((subject, Type::default()));
        }
        if !grow(&mut page.noted[position].1, value) {
            return vec![];
        }
        page.readers.extract_if(.., |(asked, _)| subject.concerns(*asked, world)).map(|(_, reader)| reader).collect()
    }

    /// The attributes that are assigned by name, in order. None if any may be.
    pub fn assigned(&self, world: &World, asked: Subject) -> Option<Vec<Name>> {
        let is_noted = |page: &Page| page.noted.iter().any(|(subject, _)| subject.concerns(asked, world));
        if self.0.get(&Note::AnyAssigned).is_some_and(is_noted) {
            return None;
        }
        let mut names = world.rails.columns(asked.class)?.to_vec();
        names.retain(|&column| self.0.get(&Note::Assigned(column)).is_some_and(is_noted));
        Some(names)
    }

    /// Empty if nothing of the kind was noted.
    pub fn recall(&mut self, world: &World, asked: Subject, note: Note, reader: Number) -> Type {
        let page = self.0.entry(note).or_default();
        if page.readers.last() != Some(&(asked, reader)) {
            page.readers.push((asked, reader));
        }
        page.noted.iter().filter(|(subject, _)| subject.concerns(asked, world)).map(|(_, value)| *value).collect()
    }
}
