//! Dirty tracking, in each of its spellings. A question about an attribute that nothing in the flow can have changed
//! is answered with false or nil. None is ever answered with true: assigning the same value changes nothing.

use super::records::Record;
use super::{Outcome, Site, hooks};
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Row, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::Role;

#[derive(Clone, Copy, PartialEq)]
enum Tense {
    /// What the next save will write.
    Pending,
    /// What the last one wrote.
    Saved,
}

/// What stands before and after an attribute's name, the longest first.
const SPELLINGS: &[(&str, &str, Tense)] = &[
    ("saved_change_to_", "?", Tense::Saved),
    ("saved_change_to_", "", Tense::Saved),
    ("will_save_change_to_", "?", Tense::Pending),
    ("", "_previously_changed?", Tense::Saved),
    ("", "_previous_change", Tense::Saved),
    ("", "_change_to_be_saved", Tense::Pending),
    ("", "_changed?", Tense::Pending),
    ("", "_change", Tense::Pending),
];

pub(super) fn tracking_call(cx: &mut CallCx, record: Record, site: &Site) -> Option<Outcome> {
    let all = |tense| Atom::Changes(record.receiver.class(), record.state, tense == Tense::Saved).into();
    let answer = match site.name.as_str() {
        _ if !site.name.contains("change") => return None,
        "changes" | "changes_to_save" | "changed" | "changed_attributes" | "changed_attribute_names_to_save" => {
            all(Tense::Pending)
        }
        "saved_changes" | "previous_changes" => all(Tense::Saved),
        "changed?" | "has_changes_to_save?" => {
            unless_unchanged(may_have_changed(cx, record.subject(), Tense::Pending), site)
        }
        "saved_changes?" => unless_unchanged(may_have_changed(cx, record.subject(), Tense::Saved), site),
        name => {
            let fits = |&(start, end, tense): &(&str, &str, Tense)| {
                Some((name.strip_prefix(start)?.strip_suffix(end)?, tense))
            };
            let (attribute, tense) = SPELLINGS.iter().find_map(fits)?;
            let may = match attribute {
                "attribute" => any_of(cx, record.subject(), &site.args.at(0), tense, site.args.option("to")),
                _ => may_be_changed(
                    cx,
                    record.subject(),
                    tracked_column(cx, record, attribute.into())?,
                    tense,
                    site.args.option("to"),
                ),
            };
            unless_unchanged(may, site)
        }
    };
    Some(Outcome::quiet(if cx.has_context() { answer } else { Type::plain() }))
}

/// None if the record has no such attribute.
fn tracked_column(cx: &CallCx, record: Record, attribute: Name) -> Option<Name> {
    let (program, rails, class) = (&cx.world.program, &cx.world.rails, record.receiver.class());
    if let Some(association) = rails.association_named(program, class, attribute) {
        return Some(rails.foreign_key(program, association));
    }
    let is_column = rails.columns(class).is_none_or(|columns| columns.contains(&attribute));
    rails.column_behind(program, class, attribute).or(is_column.then_some(attribute))
}

fn unless_unchanged(may_be_changed: bool, site: &Site) -> Type {
    match may_be_changed {
        true => Type::plain(),
        false if site.name.ends_with('?') => Atom::Bool(false).into(),
        false => Atom::Nil.into(),
    }
}

/// The last save of a stored record may have been its insert, unless it is known to have been an update.
fn in_tense(record: Subject, tense: Tense) -> Subject {
    if tense == Tense::Saved && record.state.row != Row::Updated { record.at_any_time() } else { record }
}

/// `after_initialize` and `after_find` also change a record that an association or a relation has loaded.
fn note_changes_on_load(cx: &mut CallCx, Subject { class, state, .. }: Subject) {
    if cx.has_context() && !state.origin.was_built() {
        let receiver = cx.world.receiver(class.instances(), true);
        hooks::load_callbacks(cx, receiver, state.with(Row::Stored), &[name!("find"), name!("initialize")]);
    }
}

fn is_unseen(cx: &mut CallCx, record: Subject) -> bool {
    note_changes_on_load(cx, record);
    !cx.has_context()
        || cx.world.rails.role(record.class) != Role::Model
        || record.state.origin.may_be_given() && cx.starts_changed()
}

/// Whether the next save of a stored record can have a column to write.
pub(super) fn may_have_pending_changes(cx: &mut CallCx, record: Record) -> bool {
    may_have_changed(cx, record.subject(), Tense::Pending)
}

/// Whether it can have this column to write.
pub(super) fn may_change(cx: &mut CallCx, record: Record, column: Name) -> bool {
    may_be_changed(cx, record.subject(), column, Tense::Pending, None)
}

/// Whether anything that is autosaved has a reason to save it.
pub(super) fn may_have_been_changed(cx: &mut CallCx, record: Record) -> bool {
    let subject = record.subject();
    is_unseen(cx, subject) || cx.is_noted(subject, Note::SomeAssigned) || cx.is_noted(subject, Note::ChildChanged)
}

fn may_have_changed(cx: &mut CallCx, record: Subject, tense: Tense) -> bool {
    let (rails, record) = (&cx.world.rails, in_tense(record, tense));
    is_unseen(cx, record)
        || !record.state.row.is_stored() && record.state.origin.may_be_built()
        || rails.columns(record.class).is_none()
        || cx.is_noted(record, Note::SomeAssigned)
        || tense == Tense::Saved && cx.is_noted(record.at_any_time(), Note::Touched)
}

/// `to` is the value that the question asks for, if it asks for one.
fn may_be_changed(cx: &mut CallCx, record: Subject, column: Name, tense: Tense, to: Option<Type>) -> bool {
    let (world, record) = (cx.world, in_tense(record, tense));
    let may_be_insert = !record.state.row.is_stored() && record.state.origin.may_be_built();
    if is_unseen(cx, record)
        || world.rails.is_set_unseen(&world.program, record.class, column, may_be_insert)
        || cx.is_noted(record, Note::AnyAssigned)
    {
        return true;
    }
    let values = cx.recall(record, Note::Assigned(column));
    match (values.only_names(), to.filter(Type::is_exact).and_then(|to| to.only_names())) {
        (Some(values), Some(wanted)) => wanted.iter().any(|value| values.contains(value)),
        _ => !values.is_empty(),
    }
}

fn any_of(cx: &mut CallCx, record: Subject, attributes: &Type, tense: Tense, to: Option<Type>) -> bool {
    let Some(names) = attributes.only_names().filter(|_| attributes.is_exact()) else { return true };
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    names.into_iter().any(|name| {
        may_be_changed(cx, record, rails.column_behind(program, record.class, name).unwrap_or(name), tense, to)
    })
}

/// A call on what `changes` or `saved_changes` gave, or on a part of that.
pub(super) fn changes_call(cx: &mut CallCx, changes: &Atom, site: &Site) -> Outcome {
    let (name, asked) = (site.name.as_str(), site.args.all().flattened());
    let has_any = match (name, *changes) {
        (
            "keys" | "to_a" | "to_h" | "to_set" | "dup" | "with_indifferent_access" | "symbolize_keys" | "except" | "-",
            _,
        ) => {
            return Outcome::quiet(*changes).yielding([Type::plain(); 2]);
        }
        ("key?" | "has_key?" | "include?" | "member?" | "[]" | "&" | "slice" | "intersection" | "intersect?", _) => {
            has_any_of(cx, changes, &asked)
        }
        (_, Atom::Changes(class, state, is_saved)) => {
            may_have_changed(cx, Subject { state, ..Subject::any(class) }, tense(is_saved))
        }
        _ => false,
    };
    let answer = match name {
        _ if has_any => Atom::Plain,
        "key?" | "has_key?" | "include?" | "member?" | "intersect?" | "any?" | "present?" => Atom::Bool(false),
        "empty?" | "blank?" | "none?" => Atom::Bool(true),
        "&" | "slice" | "intersection" => Atom::NoChanges,
        "[]" | "presence" => Atom::Nil,
        _ => Atom::Plain,
    };
    let never_yields = !has_any && matches!(name, "each" | "each_key" | "each_pair" | "map" | "any?");
    Outcome { never_yields, ..Outcome::quiet(answer).yielding([Type::plain(); 2]) }
}

fn has_any_of(cx: &mut CallCx, changes: &Atom, attributes: &Type) -> bool {
    matches!(*changes, Atom::Changes(class, state, is_saved) if any_of(cx, Subject { state, ..Subject::any(class) }, attributes, tense(is_saved), None))
}

fn tense(is_saved: bool) -> Tense {
    if is_saved { Tense::Saved } else { Tense::Pending }
}

/// `WATCHED & changed` and `WATCHED.intersect?(changed)`, which ask what the other order does.
pub(super) fn reversed_call(cx: &mut CallCx, list: &Atom, site: &Site) -> Option<Outcome> {
    let changes = site.args.given.first()?.only().filter(|atom| matches!(atom, Atom::Changes(..)))?;
    let args = Arguments::of([(*list).into()]);
    let is_asked = site.has_literal_receiver && matches!(site.name.as_str(), "&" | "intersection" | "intersect?");
    is_asked.then(|| changes_call(cx, &changes, &Site::new(site.name, &args)))
}

/// `new_record?` and its kin.
pub(super) fn row_call(cx: &mut CallCx, record: Record, site: &Site) -> Type {
    let State { row, origin } = record.state;
    let is_destroyed = cx.is_noted(record.subject().at_any_time(), Note::Destroyed);
    let verdict = match site.name.as_str() {
        _ if !cx.has_context() || row == Row::Either => None,
        "new_record?" => Some(row == Row::New),
        "persisted?" if row == Row::New => Some(false),
        "persisted?" => (!is_destroyed).then_some(true),
        _ => (matches!(row, Row::New | Row::Updated) || !origin.may_be_built()).then_some(false),
    };
    verdict.map_or(Atom::Plain, Atom::Bool).into()
}
