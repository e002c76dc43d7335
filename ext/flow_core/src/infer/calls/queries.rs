//! Queries, finders and bulk writes, which a model's class and its relations have alike.

use super::records::Record;
use super::relations::{elements, narrowed, note_scoping};
use super::saves::{self, OnFailure};
use super::vocabulary::Table;
use super::{Outcome, Site, assignment, associations, changes, construction, hooks, links};
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::effect::Effect;
use crate::infer::facts::CallKind;
use crate::infer::types::{Atom, Making, Receiver, Row, State, Type, Via};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{AssociationId, Cause, Verb};

#[derive(Clone, Copy)]
pub(super) enum Does {
    Query,
    Lock,
    Find,
    FindOrRaise,
    Build,
    FindOrBuild,
    Create,
    FindOrCreate,
    Update,
    Destroy,
    /// Writes with these verbs, and runs no callback.
    Direct(&'static [Verb]),
    Each,
    Batches,
    Load,
    Calculate,
    Transaction,
    Connection,
}

pub(super) static METHODS: Table<Does> = Table::new(&[
    (
        "all where not or and order reorder limit offset joins left_joins left_outer_joins includes preload eager_load references \
         group having distinct select reselect rewhere unscope unscoped none merge readonly extending from except only \
         reverse_order create_with excluding without invert_where missing associated strict_loading in_order_of with annotate \
         scoping reload reset load load_async page per paginate padding accessible_by ransack result friendly regroup \
         with_recursive optimizer_hints search_for",
        Does::Query,
    ),
    ("lock", Does::Lock),
    (
        "find_by first last take second third fourth fifth forty_two second_to_last third_to_last \
         find_signed find_by_token_for authenticate_by",
        Does::Find,
    ),
    (
        "find find_by! first! last! take! second! third! fourth! fifth! forty_two! second_to_last! third_to_last! \
         sole find_sole_by find_signed! find_by_token_for!",
        Does::FindOrRaise,
    ),
    ("new build", Does::Build),
    ("find_or_initialize_by first_or_initialize", Does::FindOrBuild),
    ("create create!", Does::Create),
    (
        "find_or_create_by find_or_create_by! first_or_create first_or_create! create_or_find_by create_or_find_by!",
        Does::FindOrCreate,
    ),
    ("update update!", Does::Update),
    ("destroy destroy_all destroy_by", Does::Destroy),
    (
        "update_all touch_all update_counters increment_counter decrement_counter reset_counters",
        Does::Direct(&[Verb::Update]),
    ),
    ("delete delete_all delete_by", Does::Direct(&[Verb::Delete])),
    ("insert insert! insert_all insert_all! import import!", Does::Direct(&[Verb::Insert])),
    ("upsert upsert_all", Does::Direct(&[Verb::Insert, Verb::Update])),
    ("find_each", Does::Each),
    ("find_in_batches in_batches", Does::Batches),
    ("to_a records find_by_sql", Does::Load),
    (
        "count sum average minimum maximum calculate pluck pick ids exists? any? none? many? one? empty? size to_sql table_name \
      quoted_table_name primary_key column_names columns_hash human_attribute_name model_name sti_name arel_table \
         count_by_sql async_count async_sum async_average async_minimum async_maximum async_pluck async_pick async_ids",
        Does::Calculate,
    ),
    ("transaction", Does::Transaction),
    ("connection lease_connection with_connection", Does::Connection),
]);

/// What a query is made on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Class,
    /// A relation whose conditions are not known, and which gives their values to what it builds.
    Query,
    Association(Via),
}

pub(super) fn query(cx: &mut CallCx, model: Receiver, scope: Scope, site: &Site) -> Option<Outcome> {
    let via = if let Scope::Association(via) = scope { Some(via) } else { None };
    let owner = via.map(|via| (via.id, links::known_owner(cx.world, via.id, via.owner())));
    let (world, class, args) = (cx.world, model.class(), site.args);
    let dynamic_finder =
        || site.name.starts_with("find_by_").then_some(if site.is_bang() { Does::FindOrRaise } else { Does::Find });
    let named_scope =
        || (site.name.starts_with("with_attached_") || site.name.starts_with("with_rich_text_")).then_some(Does::Query);
    let does = METHODS.get(site.name).or_else(dynamic_finder).or_else(named_scope)?;
    let (relation, stored) = (narrowed(cx, class, via), world.receiver(class.instances(), true));
    let record = match does {
        Does::Find | Does::FindOrRaise | Does::FindOrBuild | Does::FindOrCreate
            if via.is_none() && (scope == Scope::Class || site.name.starts_with("find")) =>
        {
            Atom::Object(stored, State { row: Row::Stored, origin: cx.record_origin(stored, Making::Found) }).into()
        }
        Does::Find | Does::FindOrRaise | Does::Load if !site.name.starts_with("find") => elements(cx, class, via),
        _ => Atom::Relation(class, via).elements(),
    };
    let on_failure = if site.is_bang() { OnFailure::Raises } else { OnFailure::GivesFalse };
    Some(match does {
        Does::Query if site.has_block => {
            if site.name == "scoping" {
                note_scoping(cx, class);
            }
            Outcome::plain(Atom::BlockResult)
        }
        Does::Query if matches!(site.name.as_str(), "reload" | "reset" | "load") => {
            Outcome::plain(Atom::Relation(class, via))
        }
        Does::Query => Outcome::plain(relation),
        Does::Lock => Outcome::plain(relation).with_effect(Effect::Lock),
        Does::Find | Does::FindOrRaise => {
            let takes_count = matches!(site.name.as_str(), "first" | "last" | "take") && !args.is_empty();
            let takes_list = site.name == "find"
                && args.at(0).atoms().iter().any(|atom| matches!(atom, Atom::List(_) | Atom::Tuple(_)));
            let mut outcome = Outcome::plain(if takes_count || takes_list { Type::list(record) } else { record });
            outcome.facts.after = hooks::load_callbacks(
                cx,
                stored,
                Record::all_in(&record).next().map_or(State::STORED, |it| it.state),
                &[name!("find"), name!("initialize")],
            );
            if matches!(does, Does::Find) { outcome } else { outcome.raising("ActiveRecord::RecordNotFound") }
        }
        Does::Build | Does::FindOrBuild => {
            let outcome = match owner {
                Some((id, owner)) => associations::build(cx, id, owner, model, site),
                None => construction::instantiate(cx, model, args, Making::Built),
            };
            note_scope_values(cx, scope, site, &outcome.returns);
            if matches!(does, Does::Build) { outcome } else { outcome.or(Outcome::plain(record)) }
        }
        Does::Create | Does::FindOrCreate => {
            let built = construction::named_by_type(cx, Receiver { side: class.instances(), open: model.open }, args);
            let state = State { row: Row::New, origin: cx.record_origin(built, making_of(site)) };
            note_scope_values(cx, scope, site, &Atom::Object(stored, state).into());
            let mut outcome = create(cx, model, owner, site, on_failure);
            if site.is_bang()
                && via.is_none()
                && outcome.facts.raises.is_empty()
                && may_lack_parent(cx, class, &args.at(0))
            {
                outcome = outcome.raising("ActiveRecord::RecordInvalid");
            }
            if let Some((id, owner)) = owner {
                let joined = associations::change_join(cx, id, owner, associations::Join::Add);
                outcome.facts.after.extend(joined.facts.into_implicit(Cause::Autosave, world.rails[id].name));
            }
            if matches!(does, Does::FindOrCreate) || args.at(0).flattened() != args.at(0) {
                outcome.facts.is_repeated = true;
                outcome.returns.add(&record);
            }
            outcome
        }
        Does::Update => {
            let each = Record::all_in(&record).next()?;
            let assigned = assignment::assign_attributes(cx, each, args.given.last()?);
            let mut outcome = saves::save(cx, each, on_failure).giving(record);
            outcome.facts.before.splice(..0, assigned);
            outcome.facts.is_repeated = true;
            if args.given.len() > 1 { outcome.raising("ActiveRecord::RecordNotFound") } else { outcome }
        }
        Does::Destroy => {
            let mut outcome = saves::destroy(cx, Record::all_in(&record).next()?);
            outcome.facts.is_repeated = true;
            match site.name == "destroy" && via.is_none_or(|via| via.is_narrowed) {
                true => outcome.giving(record).raising("ActiveRecord::RecordNotFound"),
                false => outcome.giving(Type::list(record)),
            }
        }
        Does::Direct(verbs) => {
            let statements: Vec<_> = verbs.iter().map(|&verb| world.rails.write(&world.program, verb, class)).collect();
            if let Some(insert) = statements.iter().find(|sql| sql.verb == Verb::Insert) {
                cx.note_insert(insert.table, None);
            }
            let mut outcome = Outcome::plain(Type::plain()).writing(statements);
            // A bulk insert of no rows sends nothing, and neither does a relation that is known to be empty.
            outcome.facts.is_repeated = verbs.contains(&Verb::Insert) || scope != Scope::Class;
            outcome
        }
        Does::Each => Outcome::quiet(Type::list(record)).yielding([record]),
        Does::Batches => Outcome::quiet(relation).yielding([relation.into()]),
        Does::Load => Outcome::plain(Type::list(record)),
        Does::Calculate => Outcome::quiet(Type::plain()),
        Does::Transaction => Outcome::of(CallKind::Transaction, Atom::BlockResult),
        Does::Connection => {
            Outcome::quiet(Type::foreign(name!("connection"))).yielding([Type::foreign(name!("connection"))])
        }
    })
}

/// Whether the attributes can leave out a `belongs_to` that is required.
fn may_lack_parent(cx: &CallCx, class: NamespaceId, attributes: &Type) -> bool {
    let rails = &cx.world.rails;
    let is_given = |name: Name| attributes.shape().is_some_and(|shape| !shape.get(name).may_be_missing());
    let mut required = rails
        .associations_of(&cx.world.program, class)
        .map(|id| &rails[id])
        .filter(|it| it.required && !it.has("default"));
    required.any(|it| {
        !is_given(it.name) && !is_given(it.option("foreign_key").unwrap_or_else(|| format!("{}_id", it.name).into()))
    })
}

/// `where(kind: "gift").create` and a default scope set attributes that the call does not name.
fn note_scope_values(cx: &mut CallCx, scope: Scope, site: &Site, built: &Type) {
    if site.receiver_word() == Some("unscoped") {
        return;
    }
    for record in Record::all_in(built) {
        let is_scoped = match scope {
            Scope::Class => cx.is_noted(Subject::any(record.receiver.class()), Note::Scoped),
            Scope::Query => true,
            Scope::Association(via) => via.is_narrowed,
        };
        if is_scoped || cx.world.rails.default_scopes(&cx.world.program, record.receiver.class()).next().is_some() {
            changes::note_any_assignment(cx, record);
        }
    }
}

/// `new`, then `save`. The call links to the save, and shows what `new` runs before it.
pub(super) fn create(
    cx: &mut CallCx,
    model: Receiver,
    owner: Option<(AssociationId, Record)>,
    site: &Site,
    on_failure: OnFailure,
) -> Outcome {
    let mut made = construction::instantiate(cx, model, site.args, making_of(site));
    let Some(record) = Record::all_in(&made.returns).next() else { return made };
    if let Some((id, owner)) = owner {
        associations::adopt(cx, id, owner, site, &mut made);
    }
    let mut outcome = saves::save(cx, record, on_failure);
    cx.forget_insert(record.state.origin);
    let assigned = std::mem::take(&mut made.facts.after);
    outcome.facts.before.splice(..0, made.facts.into_implicit("new", "initialize").into_iter().chain(assigned));
    outcome.yields = made.yields;
    let row = outcome.leaves_row.take().unwrap_or(Row::Either);
    outcome.giving(record.with(row))
}

/// A block is given the record while it is new, and may hand it on.
fn making_of(site: &Site) -> Making {
    if site.has_block { Making::Built } else { Making::Created }
}
