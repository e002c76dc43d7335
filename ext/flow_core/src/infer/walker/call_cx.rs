//! All that a model of Ruby, Rails or a gem can see of the routine in which its call stands, and do to it.

use super::{Entered, Invocation, Walker};
use crate::Name;
use crate::infer::context::{Note, Query, Subject};
use crate::infer::facts::Routine;
use crate::infer::tables::{Output, Slot};
use crate::infer::types::{Atom, Birth, Gist, Making, Origin, Receiver, Spot, State, Type};
use crate::infer::world::World;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::FieldId;

pub(in crate::infer) struct CallCx<'w, 's, 'a> {
    pub world: &'a World,
    walker: &'w mut Walker<'s, 'a>,
}

impl<'s, 'a> Walker<'s, 'a> {
    pub(super) fn cx(&mut self) -> CallCx<'_, 's, 'a> {
        CallCx { world: self.world, walker: self }
    }
}

impl CallCx<'_, '_, '_> {
    pub fn routine(&self) -> Routine {
        self.walker.routine
    }

    /// The value as it is after the inserts so far.
    pub fn current(&self, value: &Type) -> Type {
        self.walker.current(value)
    }

    pub fn self_type(&self) -> Type {
        self.walker.current(&self.walker.self_type)
    }

    /// The action of the request that is being worked out.
    pub fn action(&mut self) -> Option<Name> {
        self.walker.action()
    }

    /// The root field that the request asks for. None where it may ask for any, and `Some(None)` where no field counts.
    pub fn asked_field(&mut self) -> Option<Option<FieldId>> {
        let asked = self.walker.ask(Query::Field).names().next()?;
        Some(self.world.rails.entries.request(asked).1)
    }

    /// That of the `respond_to` arm around the call.
    pub fn format(&self) -> Option<Name> {
        self.walker.scene.format
    }

    pub fn mail_action(&self) -> Option<Name> {
        self.walker.mail_action()
    }

    pub fn is_in_view(&self) -> bool {
        self.walker.scene.is_in_view
    }

    /// The call that is being worked out. None where only types are wanted.
    pub fn spot(&self) -> Option<Spot> {
        self.walker.spot()
    }

    /// The object of which a RABL template speaks.
    pub fn subject(&self) -> Type {
        self.walker.env.get(name!("root_object")).unwrap_or_default()
    }

    /// Gives the earlier one.
    pub fn replace_subject(&mut self, subject: Type) -> Type {
        let earlier = self.subject();
        self.walker.env.set(name!("root_object"), subject);
        earlier
    }

    /// The verbs that the request can have. Empty where that is not known.
    pub fn verbs(&mut self) -> Type {
        self.walker.ask(Query::Verbs)
    }

    /// The patterns of the paths that the request can have. Empty where that is not known.
    pub fn paths(&mut self) -> Type {
        self.walker.ask(Query::Paths)
    }

    /// Whether the routine is read for one context. Without one nothing is noted, and no object has an origin.
    pub fn has_context(&self) -> bool {
        self.walker.has_context()
    }

    /// Whether the records that the entry point is given may already have been changed.
    pub fn starts_changed(&mut self) -> bool {
        !self.has_context() || !self.walker.ask(Query::StartsChanged).is_empty()
    }

    pub fn note(&mut self, subject: Subject, note: Note, value: &Type) {
        self.walker.note(subject, note, value);
    }

    /// Empty if nothing of the kind was noted.
    pub fn recall(&mut self, subject: Subject, note: Note) -> Type {
        self.walker.ask(Query::Recall(subject, note.bare()))
    }

    pub fn is_noted(&mut self, subject: Subject, note: Note) -> bool {
        self.walker.is_noted(subject, note)
    }

    /// The origin of the record that this call builds or finds.
    pub fn record_origin(&mut self, class: Receiver, making: Making) -> Origin {
        if !self.has_context() {
            return Origin::ANY;
        }
        let origin = Origin::of(Birth::Record { code: self.routine().code, call: self.walker.call, class, making });
        // In a loop, this is not the record that the last round saved.
        let inserted = &mut self.walker.env.inserted;
        *inserted = without_record(inserted, origin);
        origin
    }

    /// The origin of any other object that this call makes from these arguments.
    pub fn object_origin(&self, class: Receiver, arguments: Type) -> Origin {
        if !self.has_context() {
            return Origin::ANY;
        }
        // With no arguments, only the place tells two objects apart.
        let site = (arguments == Type::array(&[])).then(|| (self.routine().code, self.walker.call));
        Origin::of(Birth::Object { class, made_from: Gist::of((site, arguments.coarse_gist())) })
    }

    /// A row is inserted here, for this record where that is known.
    pub fn note_insert(&mut self, table: Name, record: Option<Origin>) {
        self.walker.note_inserts(&Atom::Inserted(table, record).into());
    }

    pub fn may_have_inserted(&self, table: Name) -> bool {
        let inserted = self.walker.env.inserted;
        inserted.unknown
            || inserted.atoms().iter().any(|atom| matches!(*atom, Atom::Inserted(known, _) if known == table))
    }

    /// No code has seen the record while it was new, so none needs to be told of its insert.
    pub fn forget_insert(&mut self, record: Origin) {
        self.walker.env.inserted = without_record(&self.walker.env.inserted, record);
        self.walker.outputs.inserted = without_record(&self.walker.outputs.inserted, record);
    }

    pub fn note_throw(&mut self) {
        self.walker.outputs.throws = true;
    }

    /// What `suppress` and `no_touching` have switched off.
    pub fn muted(&self) -> Type {
        self.walker.muted
    }

    /// Links what `follow` runs without running it in this flow, as for a job that is enqueued.
    pub fn deferring<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.walker.is_deferring, true);
        let followed = follow(self);
        self.walker.is_deferring = outer;
        followed
    }

    /// `args` is their tuple.
    pub fn call_lambda(&mut self, key: Name, args: &Type) -> Type {
        self.walker.call_lambda(key, args)
    }

    /// Whether the facts of calls are wanted, and not only their types.
    pub fn keeps_facts(&self) -> bool {
        self.walker.facts.is_some()
    }

    pub fn may_guess(&mut self) -> bool {
        self.walker.may_guess()
    }

    /// The classes that the innermost open `rescue` clause took.
    pub fn rescued(&self) -> Option<&[Name]> {
        self.walker.rescuing.last().map(Vec::as_slice)
    }

    /// Whether the value came in as the routine's first argument.
    pub fn was_given(&self, atom: &Atom) -> bool {
        self.walker.was_given(atom)
    }

    /// Counts one call that is tried on one class.
    pub fn count_work(&mut self) {
        self.walker.work += 1;
    }

    /// How many calls that pass on to another, such as `delegate` and `send`, are open. They may be circular.
    pub fn indirections(&self) -> u8 {
        self.walker.indirections
    }

    pub fn indirectly<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        self.walker.indirections += 1;
        let followed = follow(self);
        self.walker.indirections -= 1;
        followed
    }

    pub fn enter(&mut self, call: Invocation) -> Entered {
        self.walker.enter(call)
    }

    /// Gives a tuple of arguments to the routine's own block.
    pub fn run_own_block(&mut self, args: &Type) {
        self.walker.hand_out(Output::Yield, args);
    }

    pub fn read(&mut self, slot: Slot) -> Type {
        self.walker.read_slot(slot)
    }

    pub fn write(&mut self, slot: Slot, value: &Type) {
        self.walker.write_slot(slot, value);
    }

    pub fn read_instance(&mut self, receiver: Receiver, state: State, name: Name) -> Type {
        self.walker.read_instance(receiver, state, name)
    }

    pub fn write_instance(&mut self, receiver: Receiver, state: State, name: Name, value: &Type) {
        self.walker.write_instance(receiver, state, name, value);
    }

    pub fn read_shared(&mut self, receiver: Receiver, holder: NamespaceId, name: Name) -> Type {
        self.walker.read_shared(receiver, holder, name)
    }

    /// What `response.status =` has set on the way here.
    pub fn status(&self) -> Option<Type> {
        self.walker.env.get(status_variable())
    }

    pub fn set_status(&mut self, status: Type) {
        self.walker.env.set(status_variable(), status);
    }
}

/// It is kept as a local that no code can name.
fn status_variable() -> Name {
    name!("response status")
}

fn without_record(inserted: &Type, record: Origin) -> Type {
    inserted.map(|atom| match *atom {
        Atom::Inserted(table, origin) if origin == Some(record) => Atom::Inserted(table, None).into(),
        other => other.into(),
    })
}
