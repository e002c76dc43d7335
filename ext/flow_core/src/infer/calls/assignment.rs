//! Mass assignment: the writers that a hash of attributes calls, and what those change.

use thin_vec::ThinVec;

use super::records::Record;
use super::{Site, changes, hashes, implicit, not_in_app};
use crate::Name;
use crate::infer::facts::{Arguments, Code, Implicit};
use crate::infer::store::Use;
use crate::infer::types::{Atom, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{Body, Visibility};
use crate::rails::{Accessor, Generated};

/// Writers that assign in turn are followed this deep.
const DEEPEST_ASSIGNMENT: u8 = 3;

/// As `new` and `update` do it, through the app's own `assign_attributes` if it has one.
pub(super) fn assign_attributes(cx: &mut CallCx, record: Record, attributes: &Type) -> ThinVec<Implicit> {
    let own = cx.world.find(record.receiver.side, name!("assign_attributes"));
    if own.is_none_or(|own| cx.routine().code == Code::Method(own.method)) {
        return call_writers(cx, record, attributes);
    }
    implicit(cx, &record.into(), "assign_attributes", "assign", &Arguments::of([*attributes])).into_iter().collect()
}

/// Where the keys are not known, any of the app's writers may be called.
pub(super) fn call_writers(cx: &mut CallCx, record: Record, attributes: &Type) -> ThinVec<Implicit> {
    // `create` takes a list of hashes too.
    let attributes = attributes
        .map(|atom| if matches!(atom, Atom::List(_) | Atom::Tuple(_)) { atom.elements() } else { (*atom).into() });
    let shape = attributes.shape();
    let mut given: Vec<(Name, Type)> =
        shape.iter().flat_map(|shape| shape.entries()).map(|(key, value)| (format!("{key}=").into(), *value)).collect();
    let is_from_outside = attributes.atoms().iter().any(|atom| matches!(atom, Atom::Params(_) | Atom::Plain));
    let is_open = attributes.unknown || is_from_outside || shape.as_ref().is_some_and(|shape| shape.is_open());
    // The keys of `pairs.to_h` are not told apart, but may all be known.
    let keys = shape
        .as_ref()
        .map(|shape| shape.keys())
        .filter(|keys| !(keys.guessed || attributes.unknown || is_from_outside));
    // What the record's errors name are its own attributes, which stage nothing.
    let are_own = keys.is_some_and(|keys| keys.only() == Some(Atom::Foreign(name!("errors"))) && !keys.unknown);
    if let Some(keys) = keys.and_then(|keys| keys.only_names()) {
        for writer in keys.iter().map(|key| Name::from(format!("{key}="))) {
            if !given.iter().any(|(known, _)| *known == writer) {
                given.push((writer, Type::unknown().or(&Atom::Missing.into())));
            }
        }
    } else if is_open && !are_own {
        add_any_writer(cx, record, is_from_outside && !attributes.unknown, &mut given);
    }
    let has_other_keys =
        is_open || attributes.is_empty() || attributes.atoms().iter().any(|atom| matches!(atom, Atom::Foreign(_)));
    if cx.has_context()
        && (has_other_keys || cx.indirections() >= DEEPEST_ASSIGNMENT || hashes::may_have_grown(cx, &attributes))
    {
        changes::note_any_assignment(cx, record);
    }
    if cx.indirections() >= DEEPEST_ASSIGNMENT {
        return ThinVec::new();
    }
    cx.indirectly(|cx| given.into_iter().filter_map(|(writer, value)| assign(cx, record, writer, &value)).collect())
}

/// As `update_attribute`, which takes one name and one value.
pub(super) fn assign_named(cx: &mut CallCx, record: Record, name: &Type, value: &Type) -> ThinVec<Implicit> {
    let mut shape = Shape::default();
    for name in name.names() {
        shape.set(name, *value);
    }
    if name.only_names().is_none() {
        changes::note_any_assignment(cx, record);
    }
    call_writers(cx, record, &Type::hash(shape))
}

/// `is_from_client` is for a hash whose keys a client chooses, as after `permit!`.
fn add_any_writer(cx: &CallCx, record: Record, is_from_client: bool, given: &mut Vec<(Name, Type)>) {
    let world = cx.world;
    let tables =
        world.hierarchy.ancestors(record.receiver.side).iter().flat_map(|&side| &world.program.table(side).methods);
    for (&name, entry) in tables.filter(|(name, entry)| {
        name.is_writer() && !name.starts_with(['[', '_']) && entry.visibility == Visibility::Public
    }) {
        let is_reached = match world.rails.generated(entry.method) {
            Some(Generated::Association(_, Accessor::WriteAttributes)) => true,
            Some(Generated::Association(id, Accessor::WriteIds)) => {
                is_from_client && world.rails[id].targets.len() == 1
            }
            _ => match world.program[entry.method].body {
                Body::Def(..) => !name.ends_with("attributes="),
                // Macros make such writers by the dozen, and code that builds its own hash names few of them.
                Body::Block(_) => is_from_client && !name.ends_with("attributes="),
                Body::Delegate { to, .. } => is_from_client && to != "self",
                _ => false,
            },
        };
        if is_reached && !given.iter().any(|(known, _)| *known == name) {
            given.push((name, Atom::Missing.into()));
        }
    }
}

fn assign(cx: &mut CallCx, record: Record, writer: Name, value: &Type) -> Option<Implicit> {
    let args = Arguments::of([value.given()]);
    if cx.has_context() && cx.world.find(record.receiver.side, writer).is_none() {
        // Rails' own writer shows as no call, and still changes its column.
        not_in_app(cx, record.receiver, record.state, &Site { used: Use::EffectsOnly, ..Site::new(writer, &args) });
    }
    let condition = value.may_be_missing().then(|| "if given".into());
    Some(Implicit { condition, ..implicit(cx, &record.into(), &writer, "assign", &args)? })
}
