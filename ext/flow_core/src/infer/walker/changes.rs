//! Keeps a flow from trusting a value that may have changed since it was worked out.

use std::rc::Rc;

use super::Walker;
use super::env::Env;
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::memo::remember;
use crate::infer::types::{Atom, Origin, Receiver, Row, State, Type};
use crate::name::is_among;
use crate::syntax::{Kind, Node, Var};

impl Walker<'_, '_> {
    /// The value as it is by now: a record that was new when it was put aside may have been saved since.
    pub(super) fn current(&self, value: &Type) -> Type {
        let inserted = self.env.inserted;
        if inserted.is_empty() {
            return *value;
        }
        let (program, rails) = (&self.world.program, &self.world.rails);
        let atoms = inserted.atoms();
        let was_saved = |receiver: Receiver, state: State| {
            let is_it =
                |table, origin: Origin| rails.table(receiver.class()) == Some(table) && origin.may_be(state.origin);
            atoms.iter().any(|atom| matches!(*atom, Atom::Inserted(table, Some(origin)) if is_it(table, origin)))
        };
        let may_have_children = |receiver: Receiver, state: State| {
            let is_child = |table| rails.has_children_in(program, receiver.class(), table);
            // A record of a model that has many of its own kind is not its own child.
            let is_other = |inserted: Option<Origin>| !state.origin.is_known() || inserted != Some(state.origin);
            atoms.iter().any(|atom| matches!(*atom, Atom::Inserted(table, it) if is_child(table) && is_other(it)))
        };
        value.map_young(&|receiver, state| match state.row {
            Row::New if inserted.unknown || was_saved(receiver, state) => state.with(Row::Either),
            Row::Fresh if inserted.unknown || may_have_children(receiver, state) => state.with(Row::Stored),
            _ => state,
        })
    }

    /// For a value that is put where a later round of a loop can find it.
    pub(super) fn note_kept(&mut self, value: &Type) {
        if value.has_new_record() {
            for (receiver, state) in value.objects() {
                self.note(Subject::of(receiver, state.with(Row::Either)), Note::Kept, &Type::plain());
            }
        }
    }

    /// Whether a record was inserted since `before` that the next round of a loop may come to again.
    pub(super) fn has_saved_lasting_record(&mut self, before: &Env) -> bool {
        let (now, earlier) = (self.env.inserted.atoms(), before.inserted.atoms());
        now.iter().filter(|atom| !earlier.contains(atom)).any(|atom| match *atom {
            _ if before.has_new_record() => true,
            Atom::Inserted(_, Some(origin)) => {
                self.is_noted(Subject { state: State { row: Row::Either, origin }, ..Subject::ANYTHING }, Note::Kept)
            }
            _ => false,
        })
    }

    /// A variable that a loop or a block changes has another value in the next round, and after a `next` or a raise.
    pub(super) fn loosen_changed_in(&mut self, code: &Node) {
        if self.has_context() {
            let names = remember(|memo| &mut memo.changed_inside, std::ptr::from_ref(code).addr(), || changed_in(code));
            self.env.loosen(|name| names.contains(&name));
        }
    }
}

fn changed_in(code: &Node) -> Rc<[Name]> {
    let mut names = vec![];
    code.walk(&mut |node| match &node.kind {
        Kind::Assign(assign) | Kind::OpAssign(_, assign) => add_roots(&assign.target, &mut names),
        Kind::Call(call) if changes_its_receiver(call.name) => add_roots(node, &mut names),
        _ => {}
    });
    names.into()
}

/// The variables whose value an assignment to the target changes: `totals` for `totals[:net][:eur]`.
fn add_roots(target: &Node, names: &mut Vec<Name>) {
    match &target.kind {
        Kind::Var(Var { name, .. }) => names.push(*name),
        Kind::Call(call) if let Some(receiver) = &call.receiver => add_roots(receiver, names),
        Kind::Targets(_) | Kind::Splat(_) => target.each_child(&mut |part| add_roots(part, names)),
        _ => {}
    }
}

pub(super) fn changes_its_receiver(method: Name) -> bool {
    let names = "<< store update delete delete_if delete_at keep_if clear replace push append unshift prepend insert concat pop shift";
    method.is_writer() || method.len() > 1 && method.ends_with('!') || is_among(names, &method)
}
