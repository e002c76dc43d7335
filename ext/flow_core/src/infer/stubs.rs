//! Tells the code of stubs from the app's own.

use super::facts::{Code, Routine};
use super::memo::remember;
use super::types::Receiver;
use super::world::World;
use crate::Name;
use crate::name::is_among;
use crate::program::{MethodId, Side};
use crate::rails::Sequence;
use crate::syntax::{Kind, Node};

/// What a stub can call and still do nothing that a flow shows.
const INERT: &str = "assigns changes class_of maybe stored unknown value";

impl World {
    /// Whether a stub wrote the routine, or it is a stub's chain or the callbacks of its class.
    pub fn is_stub(&self, routine: Routine) -> bool {
        match self.written(routine.code) {
            Some(written) => self.program[written.file].is_stub,
            None => {
                matches!(routine.code, Code::Sequence(Sequence::Hooks(_)))
                    || self.program[routine.receiver.class()].is_stub
            }
        }
    }

    /// The tables that define the name, without those of stubs. A guess from a name goes by these.
    pub(super) fn own_definers(&self, name: Name) -> impl Iterator<Item = Side> {
        self.hierarchy.definers(name).iter().copied().filter(|side| !self.program[side.namespace].is_stub)
    }

    pub fn only_stubs_define(&self, name: Name) -> bool {
        let is_of_stub = |&side: &Side| {
            let code = self.find(side, name).map(|entry| Code::Method(entry.method));
            code.is_some_and(|code| self.is_stub(Routine { code, receiver: Receiver::exactly(side) }))
        };
        let definers = self.hierarchy.definers(name);
        !definers.is_empty() && definers.iter().all(is_of_stub)
    }

    /// Whether it is a stub's method that does nothing for any caller, and so needs no step where there is no context.
    pub(super) fn is_inert(&self, method: MethodId) -> bool {
        let acts = |node: &Node| match &node.kind {
            Kind::Call(call) => call.is_on_self() || !is_among(INERT, &call.name),
            other => matches!(other, Kind::Yield(_)),
        };
        let written = self.written(Code::Method(method)).filter(|written| self.program[written.file].is_stub);
        written.is_some_and(|written| remember(|memo| &mut memo.inert, method, || !written.body.any(acts)))
    }
}
