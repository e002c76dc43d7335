//! The methods of one Active Record record: saving, destroying, locking and assigning attributes.

use super::saves::{self, OnFailure, Validation};
use super::vocabulary::Table;
use super::{Outcome, Site, assignment, changes, dirty, hooks, methods};
use crate::document::Reason;
use crate::infer::context::{Note, Subject};
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind, Meaning};
use crate::infer::types::{Atom, Origin, Receiver, Row, Shape, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::{Sequence, Verb};

#[derive(Clone, Copy)]
pub(super) enum Does {
    Save,
    Update,
    UpdateAttribute,
    /// Writes at once with this verb, and runs no callback.
    Direct(Verb),
    Destroy,
    Touch,
    Validate,
    Assign,
    Lock,
    WithLock,
    Transaction,
    Reload,
    Become,
    /// Sets the attribute that its first argument names.
    AssignNamed,
    /// The same, and gives the record.
    Step,
    AsksRow,
    MarkForDestruction,
    ReadNamed,
    Read,
}

pub(super) static METHODS: Table<Does> = Table::new(&[
    ("save save!", Does::Save),
    ("update update! update_attributes update_attributes!", Does::Update),
    ("update_attribute update_attribute! toggle!", Does::UpdateAttribute),
    ("update_column update_columns increment! decrement!", Does::Direct(Verb::Update)),
    ("delete", Does::Direct(Verb::Delete)),
    ("destroy destroy!", Does::Destroy),
    ("touch", Does::Touch),
    ("valid? invalid? validate validate!", Does::Validate),
    ("assign_attributes attributes=", Does::Assign),
    ("lock!", Does::Lock),
    ("with_lock", Does::WithLock),
    ("transaction", Does::Transaction),
    ("reload", Does::Reload),
    ("becomes becomes!", Does::Become),
    ("write_attribute []=", Does::AssignNamed),
    ("increment decrement toggle", Does::Step),
    ("new_record? persisted? previously_new_record?", Does::AsksRow),
    ("mark_for_destruction", Does::MarkForDestruction),
    ("read_attribute []", Does::ReadNamed),
    (
        "id destroyed? attributes attribute_names has_attribute? marked_for_destruction? to_key cache_key model_name \
         attribute_was attribute_present? readonly? attribute_before_last_save attribute_in_database",
        Does::Read,
    ),
]);

/// What Active Model puts after a column's name, other than for dirty tracking.
const ATTRIBUTE_SUFFIXES: &[&str] = &[
    "_before_last_save",
    "_before_type_cast",
    "_previously_was",
    "_in_database",
    "_will_change!",
    "_was",
    "?",
    "=",
    "",
];

/// One record that a call is made on.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub receiver: Receiver,
    pub state: State,
}

impl Record {
    pub fn all_in(value: &Type) -> impl Iterator<Item = Self> + use<> {
        value
            .objects()
            .filter(|(receiver, _)| !receiver.side.singleton)
            .map(|(receiver, state)| Self { receiver, state })
    }

    pub fn with(self, row: Row) -> Self {
        Self { state: self.state.with(row), ..self }
    }

    /// `update` on a record of unknown state means to change its row, unless the flow itself has built the record.
    pub fn likely_stored(self) -> Self {
        if self.state.row == Row::Either && !self.state.origin.was_built() { self.with(Row::Stored) } else { self }
    }

    pub fn subject(self) -> Subject {
        Subject::of(self.receiver, self.state)
    }
}

impl From<Record> for Type {
    fn from(record: Record) -> Self {
        Atom::Object(record.receiver, record.state).into()
    }
}

fn validation(context: &Type, row: Row) -> Sequence {
    let by_row = match row {
        Row::New => Some("create".into()),
        Row::Either => None,
        _ => Some("update".into()),
    };
    Sequence::Validate(context.names().next().or(by_row))
}

pub(super) fn record_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let (world, args, record) = (cx.world, site.args, Record { receiver, state });
    if site.name == "association" && !args.is_empty() {
        // Its methods build, load and replace records, and none is modelled.
        changes::note_any_assignment(cx, record);
        return Some(Outcome::unfollowed(Reason::Dynamic));
    }
    let Some(does) = METHODS.get(site.name) else { return attribute_call(cx, record, site) };
    let on_failure = if site.is_bang() && site.name != "toggle!" { OnFailure::Raises } else { OnFailure::GivesFalse };
    Some(match does {
        Does::Save if let Some(context) = args.option("context").filter(|it| it.only_names().is_some()) => {
            let validated = saves::for_each_kind(cx, record, validation(&context, state.row));
            let mut outcome = saves::write(cx, record, Validation::Skipped, on_failure);
            outcome.facts.before.extend(validated.facts.into_implicit("validate", "valid?"));
            if site.is_bang() { outcome.raising("ActiveRecord::RecordInvalid") } else { outcome }
        }
        Does::Save => {
            // A gem saves what it has just changed, as `update` does.
            let record = if world.is_stub(cx.routine()) { record.likely_stored() } else { record };
            let flag = args.option("validate").unwrap_or(Atom::Missing.into());
            let may_skip =
                flag.atoms().iter().any(|atom| matches!(atom, Atom::Bool(false) | Atom::Plain | Atom::Params(_)));
            let may_run = flag.only() != Some(Atom::Bool(false));
            let ways = [may_run.then_some(Validation::Runs), may_skip.then_some(Validation::Skipped)];
            ways.into_iter().flatten().map(|validation| saves::write(cx, record, validation, on_failure)).collect()
        }
        Does::Update => {
            let assigned = assignment::assign_attributes(cx, record.likely_stored(), &args.at(0));
            let mut outcome = saves::save(cx, record.likely_stored(), on_failure);
            outcome.facts.before.splice(..0, assigned);
            outcome
        }
        Does::UpdateAttribute => {
            let value = if site.name == "toggle!" { Type::plain() } else { args.at(1) };
            let assigned = assignment::assign_named(cx, record.likely_stored(), &args.at(0), &value);
            let mut outcome = saves::write(cx, record.likely_stored(), Validation::Skipped, on_failure);
            outcome.facts.before.extend(assigned);
            outcome
        }
        Does::Direct(verb) => {
            let mut outcome = Outcome::plain(if site.is_bang() { record.into() } else { Type::plain() });
            if site.is_bang() && args.option("touch").is_some_and(|touch| !touch.is_blank()) {
                outcome.facts.after = hooks::load_callbacks(cx, receiver, state, &[name!("touch")]);
            }
            if verb == Verb::Delete {
                cx.note(record.subject().at_any_time(), Note::Destroyed, &Type::plain());
            }
            outcome.writing([world.rails.write(&world.program, verb, receiver.class())])
        }
        Does::Destroy if site.is_bang() => {
            let outcome = saves::destroy(cx, record).giving(record);
            if outcome.throws { outcome.raising("ActiveRecord::RecordNotDestroyed") } else { outcome }
        }
        Does::Destroy => {
            let mut outcome = saves::delete(cx, record).giving(record);
            let mut associations = world.rails.associations_of(&world.program, receiver.class());
            let may_be_refused = outcome.throws
                || world.rails.has_unknown_macros(&world.program, receiver.class())
                || associations
                    .any(|id| world.rails[id].option("dependent").is_some_and(|how| how == "restrict_with_error"));
            outcome.facts.meaning = if may_be_refused { Meaning::MayFail } else { Meaning::MayBeHalted };
            outcome
        }
        Does::Touch => {
            note_named(cx, record.with(Row::Stored), &args.all().without(|atom| matches!(atom, Atom::Hash(_))));
            saves::touch(cx, record)
        }
        Does::Validate => {
            let mut outcome = saves::for_each_kind(cx, record, validation(&args.at(0), state.row));
            outcome.facts.meaning = Meaning::ChecksSuccess;
            if site.is_bang() { outcome.raising("ActiveRecord::RecordInvalid") } else { outcome }
        }
        Does::Assign => assigning(cx, record, site),
        Does::AssignNamed | Does::Step => {
            note_named(cx, record, &if args.at(0).is_empty() { Type::unknown() } else { args.at(0) });
            if matches!(does, Does::Step) { Outcome::plain(record) } else { Outcome::quiet(Type::plain()) }
        }
        Does::MarkForDestruction => {
            cx.note(record.subject().at_any_time(), Note::MarkedForDestruction, &Type::plain());
            changes::note_for_owners(cx, state);
            Outcome::plain(Type::plain())
        }
        Does::Lock => Outcome::plain(record).with_effect(Effect::Lock),
        Does::WithLock => Outcome::of(CallKind::Transaction, Atom::BlockResult).with_effect(Effect::Lock),
        Does::Transaction => Outcome::of(CallKind::Transaction, Atom::BlockResult),
        Does::Reload => Outcome::plain(record.with(Row::Stored)),
        Does::Become => {
            // The two share their attributes, and the new one is of another class than the origin says.
            changes::note_any_assignment(cx, record);
            let state = State { origin: Origin::ANY, ..state };
            let other: Type = args.at(0).classes().map(|class| world.instance(class, false, state)).collect();
            changes::note_any_assignments(cx, &other);
            Outcome::plain(other)
        }
        Does::AsksRow => {
            let mut outcome = Outcome::quiet(dirty::row_call(cx, record, site));
            outcome.facts.meaning = if site.name == "persisted?" { Meaning::ChecksSuccess } else { Meaning::Nothing };
            outcome
        }
        Does::ReadNamed => {
            for name in args.at(0).names() {
                changes::note_read(cx, receiver, state, name);
            }
            Outcome::quiet(Type::plain())
        }
        Does::Read if site.name == "attributes" => Outcome::quiet(Type::hash(Shape::of(Type::plain(), Type::plain()))),
        Does::Read => Outcome::quiet(Type::plain()),
    })
}

/// The attributes of these names are set, past their writers.
fn note_named(cx: &mut CallCx, record: Record, names: &Type) {
    if names.only_names().is_none() && !names.is_empty() {
        changes::note_any_assignment(cx, record);
    }
    for name in names.names() {
        changes::note_assignment(cx, record, name, &Type::plain());
    }
}

fn attribute_call(cx: &mut CallCx, record: Record, site: &Site) -> Option<Outcome> {
    if site.name == "errors" {
        return Some(Outcome::quiet(Type::foreign(name!("errors"))));
    }
    let columns = cx.world.rails.columns(record.receiver.class()).unwrap_or_default();
    let column = |suffix: &&'static str| {
        let name = site.name.strip_suffix(suffix)?;
        Some((*columns.iter().find(|column| **column == name)?, *suffix))
    };
    match ATTRIBUTE_SUFFIXES.iter().find_map(column) {
        Some((column, "=")) => changes::note_assignment(cx, record, column, &site.args.at(0)),
        Some((column, "_will_change!")) => changes::note_assignment(cx, record, column, &Type::plain()),
        Some((column, "")) => changes::note_read(cx, record.receiver, record.state, column),
        Some(_) => {}
        None => return dirty::tracking_call(cx, record, site),
    }
    Some(Outcome::quiet(Type::plain()))
}

pub(super) fn active_model_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    match METHODS.get(site.name) {
        Some(Does::Validate) => {
            let sequence = validation(&site.args.at(0), Row::Either);
            let mut outcome = methods::run_sequence(cx, receiver, state, sequence, &Arguments::default());
            outcome.facts.meaning = Meaning::ChecksSuccess;
            Some(if site.is_bang() { outcome.raising("ActiveModel::ValidationError") } else { outcome })
        }
        Some(Does::Assign) => Some(assigning(cx, Record { receiver, state }, site)),
        _ if site.name == "run_callbacks" => hooks::custom_callbacks(cx, receiver, state, site),
        _ => (site.name == "errors").then(|| Outcome::quiet(Type::foreign(name!("errors")))),
    }
}

fn assigning(cx: &mut CallCx, record: Record, site: &Site) -> Outcome {
    let mut outcome = Outcome::plain(Type::plain());
    outcome.facts.after = assignment::call_writers(cx, record, &site.args.at(0));
    outcome
}
