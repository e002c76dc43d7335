//! All that a model of Ruby, Rails or a gem can see of the routine in which its call stands, and do to it.

use super::Walker;
use crate::Name;
use crate::infer::facts::{Arguments, Routine};
use crate::infer::store::Use;
use crate::infer::tables::{Output, Slot};
use crate::infer::types::{Atom, Receiver, Type};
use crate::infer::world::World;
use crate::name::name;
use crate::program::NamespaceId;

pub(in crate::infer) struct CallCx<'w, 's, 'a> {
    pub world: &'a World,
    walker: &'w mut Walker<'s, 'a>,
}

/// What a routine hands back to a call of it.
#[derive(Default)]
pub(in crate::infer) struct Entered {
    pub returns: Type,
    /// The tuple of arguments for the call's block.
    pub yields: Type,
    pub block_self: Type,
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

    pub fn self_type(&self) -> Type {
        self.walker.self_type
    }

    /// The action of the request that is being worked out.
    pub fn action(&self) -> Option<Name> {
        self.walker.store.action
    }

    pub fn is_for_request(&self) -> bool {
        self.walker.store.is_for_request()
    }

    /// Whether the facts of calls are wanted, and not only their types.
    pub fn keeps_facts(&self) -> bool {
        self.walker.facts.is_some()
    }

    pub fn may_guess(&mut self) -> bool {
        self.walker.store.may_guess()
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

    /// Hands the arguments to a routine. Only a call with a block learns what the block is given.
    pub fn enter(&mut self, routine: Routine, args: &Arguments, used: Use, has_block: bool) -> Entered {
        self.walker.enter(routine, args, used, has_block)
    }

    /// Gives a tuple of arguments to the routine's own block.
    pub fn run_own_block(&mut self, args: &Type) {
        self.walker.store.hand_out(Output::Yield, args);
    }

    pub fn read(&mut self, slot: Slot) -> Type {
        self.walker.store.read(slot)
    }

    pub fn write(&mut self, slot: Slot, value: &Type) {
        self.walker.store.write(slot, value);
    }

    pub fn read_instance(&mut self, receiver: Receiver, name: Name) -> Type {
        self.walker.read_instance(receiver, name)
    }

    pub fn write_instance(&mut self, receiver: Receiver, name: Name, value: &Type) {
        self.walker.write_instance(receiver, name, value);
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
