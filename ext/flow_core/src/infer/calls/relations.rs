//! Queries, finders and bulk writes, on a model's class or on a relation.

use super::vocabulary::Table;
use super::{Outcome, Site, associations, collections, hooks, methods, objects, records};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind};
use crate::infer::types::{Atom, Receiver, Row, Type};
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
        name if name.starts_with("sanitize_sql") => Some(Outcome::quiet(site.args.at(0).flattened())),
        _ => {
            let (world, mut outcome) = (cx.world, query(cx, receiver, None, site)?);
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

pub(super) fn relation_call(
    cx: &mut CallCx,
    class: NamespaceId,
    via: Option<AssociationId>,
    site: &Site,
) -> Option<Outcome> {
    let (world, model) = (cx.world, Receiver::exactly(class.singleton()));
    if let Some(outcome) = via.and_then(|id| associations::collection_call(cx, id, class, site)) {
        return Some(outcome);
    }
    let loaded = Atom::list(Atom::Relation(class, None).elements());
    let takes_block = site.has_block
        && matches!(site.name.as_str(), "select" | "find" | "count" | "sum" | "any?" | "none?" | "many?" | "one?");
    let is_rails_own = METHODS.get(site.name).is_some()
        && !matches!(site.name.as_str(), "page" | "per" | "paginate" | "result" | "import" | "with" | "missing");
    match world.find(model.side, site.name) {
        _ if takes_block => collections::list_call(cx, &loaded, site),
        _ if matches!(site.name.as_str(), "klass" | "model") => Some(Outcome::quiet(world.class_object(class))),
        Some(entry)
            if !is_rails_own && !matches!(site.name.as_str(), "map" | "each" | "sort" | "include?" | "to_s") =>
        {
            Some(methods::call_method(cx, model, Row::Either, entry.method, site))
        }
        _ => query(cx, model, via, site).or_else(|| collections::list_call(cx, &loaded, site)).or_else(|| {
            // Active Storage's scopes, such as `with_attached_avatar`.
            site.name.starts_with("with_").then(|| Outcome::quiet(Atom::Relation(class, None)))
        }),
    }
}

fn query(cx: &mut CallCx, model: Receiver, via: Option<AssociationId>, site: &Site) -> Option<Outcome> {
    let (world, class, args) = (cx.world, model.class(), site.args);
    let dynamic_finder =
        || site.name.starts_with("find_by_").then_some(if site.is_bang() { Does::FindOrRaise } else { Does::Find });
    let scope =
        || (site.name.starts_with("with_attached_") || site.name.starts_with("with_rich_text_")).then_some(Does::Query);
    let does = METHODS.get(site.name).or_else(dynamic_finder).or_else(scope)?;
    let (relation, stored) = (Atom::Relation(class, None), world.receiver(class.instances(), true));
    let record = relation.elements();
    Some(match does {
        Does::Query if site.has_block => Outcome::plain(Atom::BlockResult),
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
            outcome.facts.after = hooks::load_callbacks(cx, stored, &[name!("find"), name!("initialize")]);
            if matches!(does, Does::Find) { outcome } else { outcome.raising("ActiveRecord::RecordNotFound") }
        }
        Does::Build | Does::FindOrBuild => {
            let mut outcome = objects::instantiate(cx, model, args);
            outcome.facts.stages.extend(via.map(|id| associations::staged(cx, id)));
            if matches!(does, Does::Build) { outcome } else { outcome.or(Outcome::plain(record)) }
        }
        Does::Create | Does::FindOrCreate => {
            let mut outcome = create(cx, model, args, site.is_bang());
            if site.is_bang()
                && via.is_none()
                && outcome.facts.raises.is_empty()
                && may_lack_parent(cx, class, &args.at(0))
            {
                outcome = outcome.raising("ActiveRecord::RecordInvalid");
            }
            outcome.facts.after.extend(via.and_then(|id| {
                associations::change_join(cx, id, true).facts.into_implicit(Cause::Autosave, world.rails[id].name)
            }));
            outcome
        }
        Does::Update => {
            let assigned = records::assign_attributes(cx, stored, Row::Stored, args.given.last()?);
            let mut outcome = records::save(cx, stored, Row::Stored, site.is_bang()).giving(record);
            outcome.facts.before.splice(..0, assigned);
            if args.given.len() > 1 { outcome.raising("ActiveRecord::RecordNotFound") } else { outcome }
        }
        Does::Destroy if site.name == "destroy" && via.is_none() => {
            records::destroy(cx, stored).giving(record).raising("ActiveRecord::RecordNotFound")
        }
        Does::Destroy => records::destroy(cx, stored).giving(Type::list(record)),
        Does::Direct(verbs) => Outcome::plain(Type::plain())
            .writing(verbs.iter().map(|&verb| world.rails.write(&world.program, verb, class))),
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

/// `new`, then `save`. The call links to the save, and shows what `new` runs before it.
pub(super) fn create(cx: &mut CallCx, model: Receiver, args: &Arguments, bang: bool) -> Outcome {
    let mut made = objects::instantiate(cx, model, args);
    let record = Receiver { side: model.class().instances(), ..model };
    let mut outcome = records::save(cx, record, Row::New, bang);
    let assigned = std::mem::take(&mut made.facts.after);
    outcome.facts.before.splice(..0, made.facts.into_implicit("new", "initialize").into_iter().chain(assigned));
    outcome.yields = made.yields;
    outcome.giving(Atom::Object(record, Row::Stored))
}
