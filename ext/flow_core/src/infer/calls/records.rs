//! The methods of one Active Record record: saving, destroying, locking and assigning attributes.

use thin_vec::ThinVec;

use super::vocabulary::Table;
use super::{Outcome, Site, hooks, implicit, methods, send_named};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind, Code, Implicit};
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{Body, Side, Visibility};
use crate::rails::{Accessor, Generated, Sequence, Verb};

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
    (
        "id id= new_record? persisted? destroyed? previously_new_record? changed changed? changes saved_changes saved_changes? \
         previous_changes changes_to_save attributes attribute_names read_attribute write_attribute [] []= has_attribute? \
         marked_for_destruction? to_key cache_key model_name attribute_changed? attribute_was attribute_present? readonly?",
        Does::Read,
    ),
]);

/// What Active Model puts before and after a column's name.
const ATTRIBUTE_PREFIXES: &[&str] = &["saved_change_to_", "will_save_change_to_", ""];
const ATTRIBUTE_SUFFIXES: &[&str] = &[
    "_before_last_save",
    "_before_type_cast",
    "_previously_changed?",
    "_previously_was",
    "_previous_change",
    "_in_database",
    "_will_change!",
    "_changed?",
    "_change",
    "_was",
    "?",
    "=",
    "",
];

fn validation(context: &Type, row: Row) -> Sequence {
    let by_row = match row {
        Row::New => Some("create".into()),
        Row::Stored => Some("update".into()),
        Row::Either => None,
    };
    Sequence::Validate(context.names().next().or(by_row))
}

pub(super) fn record_call(cx: &mut CallCx, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
    let (world, args, itself) = (cx.world, site.args, Atom::Object(receiver, row));
    let Some(does) = METHODS.get(site.name) else { return attribute_call(cx, receiver, site) };
    // `update` on a record of unknown state means to change its row.
    let likely_row = if row == Row::New { row } else { Row::Stored };
    Some(match does {
        Does::Save if let Some(context) = args.option("context").filter(|it| it.only_names().is_some()) => {
            let validated = for_each_kind(cx, receiver, validation(&context, row));
            let mut outcome = write_record(cx, receiver, row, false, site.is_bang());
            outcome.facts.before.extend(validated.facts.into_implicit("validate", "valid?"));
            if site.is_bang() { outcome.raising("ActiveRecord::RecordInvalid") } else { outcome }
        }
        Does::Save => {
            let validates = args.option("validate").is_none_or(|flag| flag.only() != Some(Atom::Bool(false)));
            write_record(cx, receiver, row, validates, site.is_bang())
        }
        Does::Update => {
            let assigned = assign_attributes(cx, receiver, likely_row, &args.at(0));
            let mut outcome = save(cx, receiver, likely_row, site.is_bang());
            outcome.facts.before.splice(..0, assigned);
            outcome
        }
        Does::UpdateAttribute => {
            let mut outcome = write_record(cx, receiver, likely_row, false, site.name == "update_attribute!");
            for name in args.at(0).names() {
                outcome.facts.before.extend(implicit(
                    cx,
                    &itself.into(),
                    &format!("{name}="),
                    "assign",
                    &args.after(1),
                ));
            }
            outcome
        }
        Does::Direct(verb) => {
            let mut outcome = Outcome::plain(Type::plain());
            let touches = args.option("touch").is_some_and(|touch| !touch.is_blank());
            if touches && matches!(site.name.as_str(), "increment!" | "decrement!") {
                outcome.facts.after = hooks::load_callbacks(cx, receiver, &[name!("touch")]);
            }
            outcome.writing([world.rails.write(&world.program, verb, receiver.class())])
        }
        Does::Destroy if site.is_bang() => destroy(cx, receiver).giving(itself),
        Does::Destroy => for_each_kind(cx, receiver, Sequence::Destroy).with_effect(Effect::Write).giving(itself),
        Does::Touch => for_each_kind(cx, receiver, Sequence::Touch).with_effect(Effect::Write),
        Does::Validate if site.is_bang() => {
            for_each_kind(cx, receiver, validation(&args.at(0), row)).raising("ActiveRecord::RecordInvalid")
        }
        Does::Validate => for_each_kind(cx, receiver, validation(&args.at(0), row)),
        Does::Assign => assigning(cx, receiver, row, site),
        Does::Lock => Outcome::plain(itself).with_effect(Effect::Lock),
        Does::WithLock => Outcome::of(CallKind::Transaction, Atom::BlockResult).with_effect(Effect::Lock),
        Does::Transaction => Outcome::of(CallKind::Transaction, Atom::BlockResult),
        Does::Reload => Outcome::plain(Atom::Object(receiver, Row::Stored)),
        Does::Become => {
            Outcome::plain(args.at(0).classes().map(|class| world.instance(class, false, row)).collect::<Type>())
        }
        Does::Read => Outcome::quiet(Type::plain()),
    })
}

fn attribute_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    if site.name == "errors" {
        return Some(Outcome::quiet(Type::foreign(name!("errors"))));
    }
    let columns = cx.world.rails.columns(receiver.class())?;
    let stem = ATTRIBUTE_PREFIXES.iter().find_map(|prefix| site.name.strip_prefix(prefix))?;
    let mut names = ATTRIBUTE_SUFFIXES.iter().filter_map(|suffix| stem.strip_suffix(suffix));
    names.any(|name| columns.iter().any(|column| *column == name)).then(|| Outcome::quiet(Type::plain()))
}

pub(super) fn active_model_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    match METHODS.get(site.name) {
        Some(Does::Validate) if site.is_bang() => Some(
            methods::run_sequence(cx, receiver, validation(&site.args.at(0), Row::Either))
                .raising("ActiveModel::ValidationError"),
        ),
        Some(Does::Validate) => Some(methods::run_sequence(cx, receiver, validation(&site.args.at(0), Row::Either))),
        Some(Does::Assign) => Some(assigning(cx, receiver, Row::Either, site)),
        _ if site.name == "run_callbacks" => hooks::custom_callbacks(cx, receiver, site),
        _ => attribute_call(cx, receiver, site),
    }
}

fn assigning(cx: &mut CallCx, receiver: Receiver, row: Row, site: &Site) -> Outcome {
    let mut outcome = Outcome::plain(Type::plain());
    outcome.facts.after = assign_attributes(cx, receiver, row, &site.args.at(0));
    outcome
}

/// The save inside `update` or `create`, which goes through the app's own `save` if it has one.
pub(super) fn save(cx: &mut CallCx, receiver: Receiver, row: Row, bang: bool) -> Outcome {
    through_override(cx, receiver, row, if bang { "save!" } else { "save" })
        .unwrap_or_else(|| write_record(cx, receiver, row, true, bang))
}

/// The `destroy` inside `destroy!`, `destroy_all` or `dependent:`.
pub(super) fn destroy(cx: &mut CallCx, receiver: Receiver) -> Outcome {
    let own = through_override(cx, receiver, Row::Stored, "destroy");
    own.unwrap_or_else(|| for_each_kind(cx, receiver, Sequence::Destroy).with_effect(Effect::Write))
}

fn through_override(cx: &mut CallCx, receiver: Receiver, row: Row, name: &str) -> Option<Outcome> {
    let method = cx.world.find(receiver.side, name.into())?.method;
    let is_inside_it = cx.routine().code == Code::Method(method);
    (!is_inside_it).then(|| send_named(cx, &Atom::Object(receiver, row).into(), name, &Arguments::default()))
}

fn write_record(cx: &mut CallCx, receiver: Receiver, row: Row, validate: bool, bang: bool) -> Outcome {
    let sequences = [(Row::New, Sequence::Update { validate }), (Row::Stored, Sequence::Create { validate })];
    let possible = sequences.into_iter().filter(|(ruled_out_by, _)| *ruled_out_by != row);
    let mut outcome = possible
        .map(|(_, sequence)| for_each_kind(cx, receiver, sequence))
        .collect::<Outcome>()
        .with_effect(Effect::Write);
    let world = cx.world;
    let events: &[&str] = match row {
        Row::New => &["create"],
        Row::Stored => &["update"],
        Row::Either => &["create", "update"],
    };
    let can_fail =
        || world.sides(receiver).any(|side| world.rails.has_validations(&world.program, side.namespace, events));
    if !bang {
        outcome.facts.swallows = Some(name!("ActiveRecord::RecordInvalid"));
    }
    if bang && validate && can_fail() { outcome.raising("ActiveRecord::RecordInvalid") } else { outcome }
}

/// The sequence on the class, and on each subclass that it may be and that adds callbacks.
pub(super) fn for_each_kind(cx: &mut CallCx, receiver: Receiver, sequence: Sequence) -> Outcome {
    let world = cx.world;
    let differs = |side: &Side| {
        let has_own_table = || {
            world.program[side.namespace]
                .superclass
                .is_some_and(|above| world.rails.table(above) != world.rails.table(side.namespace))
        };
        world.rails.is_concrete_model(&world.program, side.namespace)
            && (*side == receiver.side || world.rails.has_own_callbacks(side.namespace) || has_own_table())
    };
    world
        .sides(receiver)
        .filter(differs)
        .map(|side| methods::run_sequence(cx, Receiver { side, open: true }, sequence))
        .collect()
}

/// The writers that mass assignment calls. Where the keys are not known, that is any of the app's.
pub(super) fn assign_attributes(cx: &mut CallCx, receiver: Receiver, row: Row, attributes: &Type) -> ThinVec<Implicit> {
    let (world, record) = (cx.world, Type::from(Atom::Object(receiver, row)));
    let mut given: Vec<(Name, Type)> = attributes
        .shape()
        .map(|shape| shape.entries().iter().map(|(key, value)| (format!("{key}=").into(), *value)).collect())
        .unwrap_or_default();
    let is_open = attributes.unknown
        || attributes.atoms().iter().any(|atom| match atom {
            Atom::Hash(shape) => shape.get().is_open(),
            other => matches!(other, Atom::Params(_) | Atom::Plain),
        });
    if is_open {
        let tables =
            world.hierarchy.ancestors(receiver.side).iter().flat_map(|&side| &world.program.table(side).methods);
        for (&name, entry) in tables.filter(|(name, entry)| {
            name.ends_with('=') && name.starts_with(char::is_alphabetic) && entry.visibility == Visibility::Public
        }) {
            let is_nested = matches!(
                world.rails.generated(entry.method),
                Some(Generated::Association(_, Accessor::WriteAttributes))
            );
            let has_code = matches!(world.program[entry.method].body, Body::Def(..) | Body::Block(_))
                && !name.ends_with("attributes=");
            if (has_code || is_nested) && !given.iter().any(|(known, _)| *known == name) {
                given.push((name, Atom::Missing.into()));
            }
        }
    }
    if cx.indirections() >= 3 {
        return ThinVec::new();
    }
    cx.indirectly(|cx| {
        let assign = |(writer, value): (Name, Type)| {
            let condition = value.may_be_missing().then(|| "if given".into());
            let value = value.given();
            Some(Implicit { condition, ..implicit(cx, &record, &writer, "assign", &Arguments::of([value]))? })
        };
        given.into_iter().filter_map(assign).collect()
    })
}
