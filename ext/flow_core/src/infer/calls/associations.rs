//! Reading and changing associations, and what saving or destroying their owner does to them.

use super::{Outcome, Site};
use crate::document::Effect;
use crate::infer::facts::{Arguments, CallKind, Code, Staged};
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::infer::walker::Walker;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{Accessor, AssociationId, AssociationKind, Cascade, Sequence};

impl Walker<'_, '_> {
    pub(super) fn staged(&self, id: AssociationId) -> Staged {
        (self.world.rails[id].owner, self.world.rails[id].name)
    }

    pub(super) fn association_type(&self, id: AssociationId) -> Type {
        let association = &self.world.rails[id];
        let one = |&class: &NamespaceId| match association.is_collection() {
            true => Type::from(Atom::Relation(class, Some(id))),
            false => self.world.instance(class, true, Row::Either),
        };
        if association.targets.is_empty() { Type::unknown() } else { association.targets.iter().map(one).collect() }
    }

    fn each_target(&mut self, id: AssociationId, mut each: impl FnMut(&mut Self, Receiver) -> Outcome) -> Outcome {
        let world = self.world;
        world.rails[id].targets.iter().map(|&class| each(self, world.receiver(class.instances(), true))).collect()
    }

    fn write_targets(&mut self, id: AssociationId, verb: &str) -> Outcome {
        let world = self.world;
        self.each_target(id, |_, target| {
            Outcome::default().writing([world.rails.write(&world.program, verb, target.class())])
        })
    }

    pub(super) fn association_call(
        &mut self,
        id: AssociationId,
        accessor: Accessor,
        owner_row: Row,
        site: &Site,
    ) -> Outcome {
        let association = &self.world.rails[id];
        let class_of = |target: Receiver| Receiver::exactly(target.class().singleton());
        let (mut outcome, stages) = match accessor {
            Accessor::Read => (self.read_association(id, owner_row), false),
            Accessor::Build => {
                (self.each_target(id, |this, target| this.instantiate(class_of(target), site.args)), true)
            }
            Accessor::Create { bang } => {
                (self.each_target(id, |this, target| this.create(class_of(target), site.args, bang)), false)
            }
            Accessor::Write if association.kind == AssociationKind::BelongsTo => {
                (Outcome::default(), matches!(site.args.at(0).truthy().only(), Some(Atom::Object(_, Row::New))))
            }
            Accessor::Write | Accessor::WriteIds if owner_row == Row::New => (Outcome::default(), true),
            Accessor::Write | Accessor::WriteIds => {
                let added = self.add_to(id, &site.args.all().flattened());
                let mut outcome = added.or(self.remove_from(id));
                // An owner that turns out to be new writes nothing yet.
                outcome.facts.inferred |= owner_row == Row::Either;
                (outcome, owner_row == Row::Either)
            }
            Accessor::WriteAttributes => {
                let attributes = Arguments::of([Type::unknown()]);
                let mut built = self.each_target(id, |this, target| this.instantiate(class_of(target), &attributes));
                built.facts.after.iter_mut().for_each(|writer| writer.condition = Some("if given".into()));
                (built, true)
            }
        };
        outcome.facts.stages.extend(stages.then(|| self.staged(id)));
        outcome
    }

    fn read_association(&mut self, id: AssociationId, owner_row: Row) -> Outcome {
        let (world, records) = (self.world, self.association_type(id));
        let pending =
            |atom: &Atom| if let Atom::Relation(class, _) = *atom { Atom::Pending(class, id) } else { *atom }.into();
        let mut outcome = Outcome::quiet(if owner_row == Row::New { records.map(pending) } else { records });
        if let (Some(scope), [target]) =
            (world.rails[id].scope.filter(|&scope| world.may_call_app(scope)), &world.rails[id].targets[..])
        {
            let owner = Arguments::of([world.instance(world.rails[id].owner, true, Row::Either)]);
            let called = self.call_procs(&Atom::Proc(scope).into(), Some(&world.class_object(*target)), &owner);
            outcome.facts.before.extend(called.facts.into_implicit("scope", "call"));
        }
        outcome
    }

    /// Methods that a `has_many`'s collection has and a plain relation does not.
    pub(super) fn collection_call(&mut self, id: AssociationId, class: NamespaceId, site: &Site) -> Option<Outcome> {
        let (world, association) = (self.world, &self.world.rails[id]);
        if let Some((side, entry)) =
            association.extension.and_then(|it| Some((it.instances(), world.find(it.instances(), site.name)?)))
        {
            let is_inside_it = self.routine.code == Code::Method(entry.method);
            if !is_inside_it {
                return Some(self.call_method(Receiver::exactly(side), Row::Either, entry.method, site));
            }
        }
        let has_join = association.through.is_some() || association.kind == AssociationKind::HasAndBelongsToMany;
        let outcome = match site.name.as_str() {
            "<<" | "push" | "append" | "concat" => self.add_to(id, &site.args.all().flattened()),
            "replace" => self.add_to(id, &site.args.all().flattened()).or(self.remove_from(id)),
            "delete" => self.remove_from(id),
            "delete_all" | "clear" | "destroy" | "destroy_all" if has_join => self.change_join(id, false),
            "delete_all" | "clear" => {
                let deletes =
                    association.option("dependent").is_some_and(|how| how == "destroy" || how == "delete_all");
                self.write_targets(id, if deletes { "delete" } else { "update" })
            }
            "proxy_association" => {
                return Some(Outcome::quiet(Type::foreign(format!(
                    "association of {}",
                    world.name(association.owner)
                ))));
            }
            "target" => return Some(Outcome::quiet(Type::list(Atom::Relation(class, None).elements()))),
            _ => return None,
        };
        Some(outcome.giving(Atom::Relation(class, Some(id))))
    }

    fn add_to(&mut self, id: AssociationId, records: &Type) -> Outcome {
        let joined = self.change_join(id, true);
        let is_stored = |atom: &Atom| matches!(atom, Atom::Object(_, Row::Stored));
        let row = match &records.atoms()[..] {
            _ if joined.facts.effect.is_some() && !records.has_new_record() => None,
            [Atom::Object(_, Row::New)] => Some(Row::New),
            atoms if !atoms.is_empty() && atoms.iter().all(is_stored) => Some(Row::Stored),
            _ => Some(Row::Either),
        };
        let saved = row.map(|row| self.each_target(id, |this, target| this.save(target, row, false)));
        let mut outcome = saved.into_iter().chain([joined]).collect::<Outcome>();
        self.note_association_callbacks(id, "add", records, &mut outcome);
        outcome
    }

    fn remove_from(&mut self, id: AssociationId) -> Outcome {
        let joined = self.change_join(id, false);
        let mut outcome = match self.world.rails[id].option("dependent").map(|how| how.as_str()) {
            _ if joined.facts.effect.is_some() => joined,
            Some("destroy") => self.each_target(id, Self::destroy),
            Some("delete" | "delete_all") => self.write_targets(id, "delete"),
            _ => self.write_targets(id, "update"),
        };
        self.note_association_callbacks(id, "remove", &self.association_type(id).flattened(), &mut outcome);
        outcome
    }

    /// `before_add:`, `after_remove:` and their kin.
    fn note_association_callbacks(&mut self, id: AssociationId, event: &str, records: &Type, outcome: &mut Outcome) {
        let association = &self.world.rails[id];
        let owner = self.world.instance(association.owner, true, Row::Either);
        for (option, list) in [
            (format!("before_{event}"), &mut outcome.facts.before),
            (format!("after_{event}"), &mut outcome.facts.after),
        ] {
            for callback in association.options.get(&option).iter().flat_map(|it| it.items()) {
                list.extend(match callback.name() {
                    Some(method) => self.implicit(&owner, &method, &option, &Arguments::of([*records])),
                    None => {
                        let args = Arguments::of([owner, *records]);
                        self.call_procs(&self.world.type_of(&callback), None, &args)
                            .facts
                            .into_implicit(&option, "call")
                    }
                });
            }
        }
    }

    /// Adds or removes the row between the two sides. Nothing for an association that has none.
    pub(super) fn change_join(&mut self, id: AssociationId, adds: bool) -> Outcome {
        let (rails, association) = (&self.world.rails, &self.world.rails[id]);
        match (association.through, rails.join_table(association)) {
            (Some(through), _) if adds => {
                self.each_target(through, |this, join| this.save(Receiver::exactly(join.side), Row::New, false))
            }
            (Some(through), _) if association.option("dependent").is_some_and(|how| how == "destroy") => {
                self.each_target(through, Self::destroy)
            }
            (Some(through), _) if association.option("dependent").is_some_and(|how| how == "nullify") => {
                self.write_targets(through, "update")
            }
            (Some(through), _) => self.write_targets(through, "delete"),
            (None, Some(table)) => {
                Outcome::default().writing([format!("{} {table}", if adds { "insert" } else { "delete" }).into()])
            }
            (None, None) => Outcome::default(),
        }
    }

    pub(super) fn cascade(&mut self, id: AssociationId, cascade: Cascade) -> Outcome {
        let association = &self.world.rails[id];
        match cascade {
            Cascade::Touch => self.each_target(id, |this, target| {
                this.for_each_kind(target, Sequence::Touch).with_effect(Effect::Write, None)
            }),
            Cascade::CounterCache => {
                let mut outcome = self.write_targets(id, "update");
                for &target in association.targets.iter().filter(|_| association.has("touch")) {
                    let target = self.world.receiver(target.instances(), true);
                    outcome.facts.after.extend(self.load_callbacks(target, &[name!("touch")]));
                }
                outcome
            }
            Cascade::Dependent => match association.option("dependent").map(|how| how.as_str()) {
                Some("restrict_with_error") => Outcome::default(),
                Some("restrict_with_exception") => Outcome::default().raising("ActiveRecord::DeleteRestrictionError"),
                Some("destroy_async") => {
                    let mut outcome = Outcome::of(CallKind::Enqueue, Type::default());
                    outcome.facts.enqueues.push("ActiveRecord::DestroyAssociationAsyncJob".into());
                    outcome
                }
                _ => self.remove_from(id),
            },
            Cascade::Autosave => {
                let joined = self.change_join(id, true);
                let nested = association.options.get("nested_attributes");
                let row = if nested.is_some() || association.has("autosave") { Row::Either } else { Row::New };
                let mut outcome = if joined.facts.effect.is_some() {
                    joined
                } else {
                    self.each_target(id, |this, target| this.save(target, row, false))
                };
                if nested.and_then(|options| options.get("allow_destroy")).is_some_and(|it| it.is_true()) {
                    outcome = outcome.or(self.each_target(id, Self::destroy));
                }
                outcome.facts.needs = (!association.has("autosave")).then(|| self.staged(id));
                outcome
            }
        }
    }
}
