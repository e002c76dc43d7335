//! Queries, finders and bulk writes, on a model's class or on a relation.

use super::records::Record;
use super::saves::{self, OnFailure};
use super::vocabulary::Table;
use super::{
    Outcome, Site, assignment, associations, changes, collections, hooks, links, methods, objects, vocabulary,
};
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind};
use crate::infer::types::{Atom, Making, Receiver, Row, State, Type, Via};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{MethodId, NamespaceId};
use crate::rails::{AssociationId, Cause, Generated, Verb};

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
         with_recursive optimizer_hints",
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

pub(super) fn model_class_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    match site.name.as_str() {
        "table_name" if let Some(table) = cx.world.rails.table(receiver.class()) => {
            Some(Outcome::quiet(Atom::Str(table)))
        }
        "base_class" => Some(Outcome::quiet(
            cx.world.class_object(cx.world.variable_holder(Receiver::exactly(receiver.class().instances())).class()),
        )),
        "suppress" | "no_touching" if site.has_block && site.args.is_empty() => {
            let mutes =
                if site.name == "suppress" { Atom::Suppressed } else { Atom::Untouched }(receiver.class()).into();
            Some(Outcome { mutes, ..Outcome::plain(Atom::BlockResult) })
        }
        name if name.starts_with("sanitize_sql") => Some(Outcome::quiet(site.args.at(0).flattened())),
        _ => {
            let (world, mut outcome) =
                (cx.world, query(cx, receiver, Scope::Class, site).or_else(|| gem_scope(cx, receiver.class(), site))?);
            let is_scoped =
                !matches!(METHODS.get(site.name), Some(Does::Transaction | Does::Connection | Does::Calculate))
                    && !site.on_self
                    && site.name != "unscoped";
            for scope in world
                .rails
                .default_scopes(&world.program, receiver.class())
                .filter(|&scope| is_scoped && world.may_call_app(scope))
            {
                let called = methods::call_procs(
                    cx,
                    &Atom::Proc(scope).into(),
                    Some(&world.class_object(receiver.class())),
                    &Arguments::default(),
                );
                outcome.facts.before.splice(..0, called.facts.into_implicit("default_scope", "call"));
            }
            Some(outcome)
        }
    }
}

pub(super) fn relation_call(cx: &mut CallCx, class: NamespaceId, via: Option<Via>, site: &Site) -> Option<Outcome> {
    let (world, model) = (cx.world, Receiver::exactly(class.singleton()));
    if let Some(outcome) =
        via.filter(|via| !via.is_narrowed).and_then(|via| associations::collection_call(cx, via, class, site))
    {
        return Some(outcome);
    }
    let goes_over_records =
        site.has_block && matches!(site.name.as_str(), "each" | "find_each") || site.name == "destroy_all";
    if goes_over_records && via.is_some_and(|via| associations::is_empty(cx, via, class)) {
        return Some(Outcome { never_yields: true, ..Outcome::plain(Atom::Relation(class, via)) });
    }
    let loaded = |cx: &mut CallCx| Atom::list(elements(cx, class, via));
    let takes_block = site.has_block
        && matches!(site.name.as_str(), "select" | "find" | "count" | "sum" | "any?" | "none?" | "many?" | "one?");
    let is_rails_own = METHODS.get(site.name).is_some()
        && !matches!(site.name.as_str(), "page" | "per" | "paginate" | "result" | "import" | "with" | "missing");
    match world.find(model.side, site.name) {
        _ if takes_block => {
            let list = loaded(cx);
            collections::list_call(cx, &list, site)
        }
        _ if matches!(site.name.as_str(), "klass" | "model") => Some(Outcome::quiet(world.class_object(class))),
        Some(entry)
            if !is_rails_own && !matches!(site.name.as_str(), "map" | "each" | "sort" | "include?" | "to_s") =>
        {
            Some(class_method(cx, class, via, entry.method, site))
        }
        _ => query(cx, model, via.map_or(Scope::Query, Scope::Association), site).or_else(|| {
            let list = loaded(cx);
            collections::list_call(cx, &list, site).or_else(|| unknown_scope(class, site))
        }),
    }
}

/// A scope or a class method of the app, called on a relation.
fn class_method(cx: &mut CallCx, class: NamespaceId, via: Option<Via>, method: MethodId, site: &Site) -> Outcome {
    if !matches!(cx.world.rails.generated(method), Some(Generated::Scope)) {
        note_scoping(cx, class);
    }
    let outcome = methods::call_method(cx, Receiver::exactly(class.singleton()), State::UNKNOWN, method, site);
    let is_narrowed = outcome.returns.only() == Some(Atom::Relation(class, None));
    let narrowed = outcome.returns.map(|_| narrowed(cx, class, via).into());
    if is_narrowed { outcome.giving(narrowed) } else { outcome }
}

/// What a query on the relation gives. Only a flow has any use for the owner.
fn narrowed(cx: &CallCx, class: NamespaceId, via: Option<Via>) -> Atom {
    Atom::Relation(class, via.filter(|_| cx.has_context()).map(Via::narrowed))
}

fn note_scoping(cx: &mut CallCx, class: NamespaceId) {
    cx.note(Subject::any(class), Note::Scoped, &Type::plain());
}

/// What the relation loads and, for an association, what was put into it.
fn elements(cx: &mut CallCx, class: NamespaceId, via: Option<Via>) -> Type {
    let loaded = Atom::Relation(class, via).elements();
    let Some(via) = via.filter(|via| cx.has_context() && !via.is_narrowed) else { return loaded };
    let held = links::held(cx, via.id, links::known_owner(cx.world, via.id, via.owner()));
    held.objects().fold(loaded, |all, (receiver, state)| all.or(&Atom::Object(receiver, state).into()))
}

/// A method that a relation has and the app does not define is most likely a scope of Rails' or of a gem.
fn unknown_scope(class: NamespaceId, site: &Site) -> Option<Outcome> {
    let relation = Type::from(Atom::Relation(class, None));
    match site.name.as_str() {
        // Active Storage's scopes, such as `with_attached_avatar`.
        name if name.starts_with("with_") => Some(Outcome::quiet(relation)),
        name if name.ends_with(['?', '!', '=']) || site.has_block || vocabulary::is_core(site.name) => None,
        _ => Some(Outcome::plain(relation.guess())),
    }
}

/// `has_flags 1 => :archived` adds the scopes `archived` and `not_archived`.
fn gem_scope(cx: &CallCx, class: NamespaceId, site: &Site) -> Option<Outcome> {
    let is_named =
        cx.world.rails.is_named_by_unknown_macro(&cx.world.program, class, site.name.trim_start_matches("not_"));
    if is_named && site.args.is_empty() { unknown_scope(class, site) } else { None }
}

/// What a query is made on.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Class,
    /// A relation whose conditions are not known, and which gives their values to what it builds.
    Query,
    Association(Via),
}

fn query(cx: &mut CallCx, model: Receiver, scope: Scope, site: &Site) -> Option<Outcome> {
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
                None => objects::instantiate(cx, model, args, Making::Built),
            };
            note_scope_values(cx, scope, &outcome.returns);
            if matches!(does, Does::Build) { outcome } else { outcome.or(Outcome::plain(record)) }
        }
        Does::Create | Does::FindOrCreate => {
            let built = objects::named_by_type(cx, Receiver { side: class.instances(), open: model.open }, args);
            let state = State { row: Row::New, origin: cx.record_origin(built, making_of(site)) };
            note_scope_values(cx, scope, &Atom::Object(stored, state).into());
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
fn note_scope_values(cx: &mut CallCx, scope: Scope, built: &Type) {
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
    let mut made = objects::instantiate(cx, model, site.args, making_of(site));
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
