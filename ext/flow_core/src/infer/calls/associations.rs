//! Reading and changing associations, and what saving or destroying their owner does to them.

use super::{Outcome, Site, hooks, implicit, methods, objects, records, relations};
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind, Code, Staged};
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{Accessor, AssociationId, AssociationKind, Cascade, Sequence, Verb};

pub(super) fn staged(cx: &CallCx, id: AssociationId) -> Staged {
    (cx.world.rails[id].owner, cx.world.rails[id].name)
}

pub(super) fn association_type(cx: &CallCx, id: AssociationId) -> Type {
    let association = &cx.world.rails[id];
    let one = |&class: &NamespaceId| match association.is_collection() {
        true => Type::from(Atom::Relation(class, Some(id))),
        false => cx.world.instance(class, true, Row::Either),
    };
    if association.targets.is_empty() { Type::unknown() } else { association.targets.iter().map(one).collect() }
}

fn each_target(cx: &mut CallCx, id: AssociationId, mut each: impl FnMut(&mut CallCx, Receiver) -> Outcome) -> Outcome {
    let world = cx.world;
    world.rails[id].targets.iter().map(|&class| each(cx, world.receiver(class.instances(), true))).collect()
}

fn write_targets(cx: &mut CallCx, id: AssociationId, verb: Verb) -> Outcome {
    let world = cx.world;
    each_target(cx, id, |_, target| {
        Outcome::default().writing([world.rails.write(&world.program, verb, target.class())])
    })
}

pub(super) fn association_call(
    cx: &mut CallCx,
    id: AssociationId,
    accessor: Accessor,
    owner_row: Row,
    site: &Site,
) -> Outcome {
    let association = &cx.world.rails[id];
    let class_of = |target: Receiver| Receiver::exactly(target.class().singleton());
    let (mut outcome, stages) = match accessor {
        Accessor::Read => (read_association(cx, id, owner_row), false),
        Accessor::Build => {
            (each_target(cx, id, |cx, target| objects::instantiate(cx, class_of(target), site.args)), true)
        }
        Accessor::Create { bang } => {
            (each_target(cx, id, |cx, target| relations::create(cx, class_of(target), site.args, bang)), false)
        }
        Accessor::Write if association.kind == AssociationKind::BelongsTo => {
            (Outcome::default(), matches!(site.args.at(0).truthy().only(), Some(Atom::Object(_, Row::New))))
        }
        Accessor::Write | Accessor::WriteIds if owner_row == Row::New => (Outcome::default(), true),
        Accessor::Write | Accessor::WriteIds => {
            let added = add_to(cx, id, &site.args.all().flattened());
            let mut outcome = added.or(remove_from(cx, id));
            // An owner that turns out to be new writes nothing yet.
            outcome.facts.inferred |= owner_row == Row::Either;
            (outcome, owner_row == Row::Either)
        }
        Accessor::WriteAttributes => {
            let attributes = Arguments::of([Type::unknown()]);
            let mut built = each_target(cx, id, |cx, target| objects::instantiate(cx, class_of(target), &attributes));
            built.facts.after.iter_mut().for_each(|writer| writer.condition = Some("if given".into()));
            (built, true)
        }
    };
    outcome.facts.stages.extend(stages.then(|| staged(cx, id)));
    outcome
}

fn read_association(cx: &mut CallCx, id: AssociationId, owner_row: Row) -> Outcome {
    let (world, records) = (cx.world, association_type(cx, id));
    let pending =
        |atom: &Atom| if let Atom::Relation(class, _) = *atom { Atom::Pending(class, id) } else { *atom }.into();
    let mut outcome = Outcome::quiet(if owner_row == Row::New { records.map(pending) } else { records });
    if let (Some(scope), [target]) =
        (world.rails[id].scope.filter(|&scope| world.may_call_app(scope)), &world.rails[id].targets[..])
    {
        let owner = Arguments::of([world.instance(world.rails[id].owner, true, Row::Either)]);
        let called = methods::call_procs(cx, &Atom::Proc(scope).into(), Some(&world.class_object(*target)), &owner);
        outcome.facts.before.extend(called.facts.into_implicit("scope", "call"));
    }
    outcome
}

/// Methods that a `has_many`'s collection has and a plain relation does not.
pub(super) fn collection_call(cx: &mut CallCx, id: AssociationId, class: NamespaceId, site: &Site) -> Option<Outcome> {
    let (world, association) = (cx.world, &cx.world.rails[id]);
    if let Some((side, entry)) =
        association.extension.and_then(|it| Some((it.instances(), world.find(it.instances(), site.name)?)))
    {
        let is_inside_it = cx.routine().code == Code::Method(entry.method);
        if !is_inside_it {
            return Some(methods::call_method(cx, Receiver::exactly(side), Row::Either, entry.method, site));
        }
    }
    let has_join = association.through.is_some() || association.kind == AssociationKind::HasAndBelongsToMany;
    let outcome = match site.name.as_str() {
        "<<" | "push" | "append" | "concat" => add_to(cx, id, &site.args.all().flattened()),
        "replace" => add_to(cx, id, &site.args.all().flattened()).or(remove_from(cx, id)),
        "delete" => remove_from(cx, id),
        "delete_all" | "clear" | "destroy" | "destroy_all" if has_join => change_join(cx, id, false),
        "delete_all" | "clear" => {
            let deletes = association.option("dependent").is_some_and(|how| how == "destroy" || how == "delete_all");
            write_targets(cx, id, if deletes { Verb::Delete } else { Verb::Update })
        }
        "proxy_association" => return Some(Outcome::quiet(Atom::ProxyAssociation(association.owner))),
        "target" => return Some(Outcome::quiet(Type::list(Atom::Relation(class, None).elements()))),
        _ => return None,
    };
    Some(outcome.giving(Atom::Relation(class, Some(id))))
}

fn add_to(cx: &mut CallCx, id: AssociationId, records: &Type) -> Outcome {
    let joined = change_join(cx, id, true);
    let is_stored = |atom: &Atom| matches!(atom, Atom::Object(_, Row::Stored));
    let row = match &records.atoms()[..] {
        _ if joined.facts.is_write() && !records.has_new_record() => None,
        [Atom::Object(_, Row::New)] => Some(Row::New),
        atoms if !atoms.is_empty() && atoms.iter().all(is_stored) => Some(Row::Stored),
        _ => Some(Row::Either),
    };
    let saved = row.map(|row| each_target(cx, id, |cx, target| records::save(cx, target, row, false)));
    let mut outcome = saved.into_iter().chain([joined]).collect::<Outcome>();
    note_association_callbacks(cx, id, "add", records, &mut outcome);
    outcome
}

fn remove_from(cx: &mut CallCx, id: AssociationId) -> Outcome {
    let joined = change_join(cx, id, false);
    let mut outcome = match cx.world.rails[id].option("dependent").map(|how| how.as_str()) {
        _ if joined.facts.is_write() => joined,
        Some("destroy") => each_target(cx, id, records::destroy),
        Some("delete" | "delete_all") => write_targets(cx, id, Verb::Delete),
        _ => write_targets(cx, id, Verb::Update),
    };
    note_association_callbacks(cx, id, "remove", &association_type(cx, id).flattened(), &mut outcome);
    outcome
}

/// `before_add:`, `after_remove:` and their kin.
fn note_association_callbacks(cx: &mut CallCx, id: AssociationId, event: &str, records: &Type, outcome: &mut Outcome) {
    let association = &cx.world.rails[id];
    let owner = cx.world.instance(association.owner, true, Row::Either);
    for (option, list) in
        [(format!("before_{event}"), &mut outcome.facts.before), (format!("after_{event}"), &mut outcome.facts.after)]
    {
        for callback in association.options.get(&option).iter().flat_map(|it| it.items()) {
            list.extend(match callback.name() {
                Some(method) => implicit(cx, &owner, &method, &option, &Arguments::of([*records])),
                None => {
                    let args = Arguments::of([owner, *records]);
                    methods::call_procs(cx, &cx.world.type_of(&callback), None, &args)
                        .facts
                        .into_implicit(option.as_str(), "call")
                }
            });
        }
    }
}

/// Adds or removes the row between the two sides. Nothing for an association that has none.
pub(super) fn change_join(cx: &mut CallCx, id: AssociationId, adds: bool) -> Outcome {
    let (rails, association) = (&cx.world.rails, &cx.world.rails[id]);
    match (association.through, rails.join_table(association)) {
        (Some(through), _) if adds => {
            let mut outcome =
                each_target(cx, through, |cx, join| records::save(cx, Receiver::exactly(join.side), Row::New, false));
            outcome.facts.swallows = None;
            outcome
        }
        (Some(through), _) if association.option("dependent").is_some_and(|how| how == "destroy") => {
            each_target(cx, through, records::destroy)
        }
        (Some(through), _) if association.option("dependent").is_some_and(|how| how == "nullify") => {
            write_targets(cx, through, Verb::Update)
        }
        (Some(through), _) => write_targets(cx, through, Verb::Delete),
        (None, Some(table)) => Outcome::default().writing([if adds { Verb::Insert } else { Verb::Delete }.on(table)]),
        (None, None) => Outcome::default(),
    }
}

pub(super) fn cascade(cx: &mut CallCx, id: AssociationId, cascade: Cascade) -> Outcome {
    let association = &cx.world.rails[id];
    match cascade {
        Cascade::Touch => each_target(cx, id, |cx, target| {
            records::for_each_kind(cx, target, Sequence::Touch).with_effect(Effect::Write)
        }),
        Cascade::CounterCache => {
            let mut outcome = write_targets(cx, id, Verb::Update);
            for &target in association.targets.iter().filter(|_| association.has("touch")) {
                let target = cx.world.receiver(target.instances(), true);
                outcome.facts.after.extend(hooks::load_callbacks(cx, target, &[name!("touch")]));
            }
            outcome
        }
        Cascade::Dependent => match association.option("dependent").map(|how| how.as_str()) {
            Some("restrict_with_error") => Outcome::default(),
            Some("restrict_with_exception") => Outcome::default().raising("ActiveRecord::DeleteRestrictionError"),
            Some("destroy_async") => Outcome::of(CallKind::Enqueue, Type::default())
                .with_effect(Effect::enqueue("ActiveRecord::DestroyAssociationAsyncJob")),
            _ => remove_from(cx, id),
        },
        Cascade::Autosave => {
            let joined = change_join(cx, id, true);
            let nested = association.options.get("nested_attributes");
            let row = if nested.is_some() || association.has("autosave") { Row::Either } else { Row::New };
            let mut outcome = if joined.facts.is_write() {
                joined
            } else {
                each_target(cx, id, |cx, target| records::save(cx, target, row, false))
            };
            if nested.and_then(|options| options.get("allow_destroy")).is_some_and(|it| it.is_true()) {
                outcome = outcome.or(each_target(cx, id, records::destroy));
            }
            // A child that cannot be saved makes its owner raise.
            outcome.facts.swallows = None;
            outcome.facts.needs = (!association.has("autosave")).then(|| staged(cx, id));
            outcome
        }
    }
}
