//! Methods and variables that are named at run time.

use thin_vec::ThinVec;

use super::records::Record;
use super::{Outcome, Site, changes, send};
use crate::Name;
use crate::document::Reason;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{CallKind, add_new};
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::program::Visibility;
use crate::rails::Role;

/// A name built at run time is followed to this many methods, and the call says that there are more.
const MOST_DISPATCHED: usize = 200;

/// `send` and `try`, followed where the name is a literal or has a literal start or end.
pub(super) fn dispatch(cx: &mut CallCx, atom: &Atom, site: &Site) -> Outcome {
    let (written, rest, receiver) = (site.args.at(0), site.args.after(1), site.own(*atom));
    let mut names: ThinVec<Name> = written.names().collect();
    let is_literal = written.only_names().is_some();
    // With no request at hand, a policy's stub knows only that the name ends in `?`.
    let shortest = if cx.world.is_stub(cx.routine()) { 1 } else { 2 };
    for (start, end) in
        written.atoms().iter().filter_map(|it| if let Atom::Affixed(ends) = it { Some(*ends.get()) } else { None })
    {
        let tables = receiver
            .receivers()
            .flat_map(|own| cx.world.sides(own))
            .flat_map(|side| cx.world.hierarchy.ancestors(side));
        let defined = tables.flat_map(|&side| cx.world.program.table(side).methods.keys().copied());
        let fits = |name: &Name| {
            start.len() + end.len() >= shortest
                && name.len() > start.len() + end.len()
                && name.starts_with(start.as_str())
                && name.ends_with(end.as_str())
        };
        add_new(&mut names, defined.filter(fits));
    }
    if !is_literal && names.is_empty() {
        names = mail_actions(cx, atom, &written);
    }
    if cx.indirections() > 2 {
        names.clear();
    }
    let has_more = names.len() > MOST_DISPATCHED || !names.is_empty() && written.atoms().contains(&Atom::Plain);
    names.truncate(MOST_DISPATCHED);
    let mut outcome: Outcome = cx.indirectly(|cx| {
        names.iter().map(|&name| send(cx, &receiver, &Site { name, args: &rest, on_self: true, ..*site })).collect()
    });
    if names.is_empty() && matches!(atom, Atom::Object(..)) {
        outcome = Outcome::unfollowed(Reason::Dynamic);
    }
    outcome.returns.unknown |= !is_literal;
    outcome.facts.has_more_targets |= has_more && matches!(atom, Atom::Object(..));
    if !is_literal
        && let Atom::Object(receiver, state) = *atom
        && !site.args.after(1).is_empty()
    {
        // The name may be that of any writer.
        changes::note_any_assignment(cx, Record { receiver, state });
    }
    outcome.facts.is_repeated |= site.name.starts_with("try") || names.len() > 1 || !is_literal;
    outcome.facts.inferred |= !is_literal && !outcome.facts.targets.is_empty();
    if !site.name.starts_with("try") && outcome.facts.kind <= CallKind::Plain {
        outcome.facts.kind = CallKind::Dispatch;
    }
    outcome
}

/// What a mailer's class is sent can only be one of its actions.
fn mail_actions(cx: &CallCx, mailer: &Atom, written: &Type) -> ThinVec<Name> {
    let (world, Atom::Object(mailer, _)) = (cx.world, mailer) else { return ThinVec::new() };
    let is_mailer = mailer.side.singleton && world.role(*mailer) == Role::Mailer;
    let methods = world.program.table(mailer.class().instances()).methods.iter().filter(|_| is_mailer);
    let ends = written.only().and_then(|atom| atom.ends()).unwrap_or_default();
    let fits = |name: &Name| name.starts_with(&*ends.0) && name.ends_with(&*ends.1);
    methods.filter(|(_, entry)| entry.visibility == Visibility::Public).map(|(name, _)| *name).filter(fits).collect()
}

pub(super) fn reflect_on_variable(cx: &mut CallCx, atom: &Atom, site: &Site) -> Outcome {
    let (written, sets) = (site.args.at(0), site.name == "instance_variable_set");
    let Atom::Object(receiver, state) = *atom else { return Outcome::quiet(Type::unknown()) };
    let is_known = written.only_names().is_some();
    if !sets {
        let values: Type = written.names().map(|name| cx.read_instance(receiver, state, name)).collect();
        return Outcome::quiet(if is_known { values } else { values.or(&Type::unknown()) });
    }
    if !is_known {
        cx.note(Subject::ANYTHING, Note::VariableSet(None), &Type::plain());
    }
    for name in written.names() {
        cx.write_instance(receiver, state, name, &site.args.at(1));
    }
    Outcome::quiet(site.args.at(1))
}
