//! Which code can assign the instance variables of a class, which says how far their values can be trusted.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::facts::Code;
use super::memo::remember;
use super::types::Receiver;
use super::world::World;
use crate::Name;
use crate::program::{Body, Storage};
use crate::syntax::{Kind, Node, Var, VarScope};

#[derive(Default)]
pub(super) struct Assigners {
    by_variable: FxHashMap<Name, Assigned>,
    /// Some method sets variables whose names are computed.
    pub by_reflection: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Assigned {
    /// By a statement of `initialize` that stands under no condition.
    pub at_birth: bool,
    pub by_writer: bool,
    /// By any other method, which code that is not followed may call.
    pub elsewhere: bool,
    /// With `||=` or behind `defined?`, as a method does that a view may be the first to call.
    pub lazily: bool,
}

impl Assigners {
    pub fn of(&self, variable: Name) -> Assigned {
        self.by_variable.get(&variable).copied().unwrap_or_default()
    }

    fn mark(&mut self, target: &Node, change: impl Fn(&mut Assigned) + Copy) {
        match &target.kind {
            Kind::Var(Var { scope: VarScope::Instance, name }) => change(self.by_variable.entry(*name).or_default()),
            Kind::Targets(_) | Kind::Splat(_) => target.each_child(&mut |part| self.mark(part, change)),
            _ => {}
        }
    }

    fn read(&mut self, body: &Node, is_constructor: bool) {
        for statement in body.statements().iter().filter(|_| is_constructor) {
            if let Kind::Assign(assign) = &statement.kind {
                self.mark(&assign.target, |it| it.at_birth = true);
            } else if statement.any(may_see_unset_variables) {
                break;
            }
        }
        body.walk(&mut |node| match &node.kind {
            Kind::Assign(assign) => self.mark(&assign.target, |it| it.elsewhere |= !is_constructor),
            Kind::OpAssign(_, assign) => {
                self.mark(&assign.target, |it| (it.elsewhere, it.lazily) = (it.elsewhere || !is_constructor, true))
            }
            Kind::Defined(variable) => self.mark(variable, |it| it.lazily = true),
            Kind::Call(call) => self.by_reflection |= call.name == "instance_variable_set",
            _ => {}
        });
    }
}

/// Whether the variables that a constructor assigns after this may be read while they are still nil.
fn may_see_unset_variables(node: &Node) -> bool {
    matches!(node.kind, Kind::Jump(..))
        || node.as_call().is_some_and(|call| call.is_on_self() && !call.is_super() && call.name != "raise")
}

impl World {
    pub(super) fn assigners(&self, receiver: Receiver) -> Rc<Assigners> {
        let work_out = || {
            let mut assigners = Assigners::default();
            let tables: indexmap::IndexSet<_> =
                self.sides(receiver).flat_map(|side| self.hierarchy.ancestors(side)).collect();
            for (name, entry) in tables.into_iter().flat_map(|&side| &self.program.table(side).methods) {
                if let Body::Writer(Storage::Instance(variable)) = self.program[entry.method].body {
                    assigners.by_variable.entry(variable).or_default().by_writer = true;
                } else if let Some(written) = self.written(Code::Method(entry.method)) {
                    assigners.read(written.body, *name == "initialize");
                }
            }
            assigners.into()
        };
        remember(|memo| &mut memo.assigners, receiver, work_out)
    }
}
