//! Associations: the methods and callbacks that each adds, and the classes that it leads to.

use super::callbacks::{Callback, Cascade, Change, Hook, declare};
use super::{Cause, Eval, Generated, Rails, attributes, concerns, generate, validations};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{Body, ClosureId, Invocation, NamespaceId, Program, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AssociationId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssociationKind {
    BelongsTo,
    HasOne,
    HasMany,
    HasAndBelongsToMany,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accessor {
    Read,
    Write,
    WriteIds,
    WriteAttributes,
    Build,
    Create { bang: bool },
}

#[derive(Debug)]
pub struct Association {
    pub owner: NamespaceId,
    pub name: Name,
    pub kind: AssociationKind,
    pub options: Value,
    /// The module that holds the methods of its block.
    pub extension: Option<NamespaceId>,
    pub scope: Option<ClosureId>,
    /// Several when it is polymorphic; none when the class is a gem's.
    pub targets: Vec<NamespaceId>,
    pub through: Option<AssociationId>,
    /// A `belongs_to` whose record must be there.
    pub required: bool,
}

impl Association {
    pub fn is_collection(&self) -> bool {
        matches!(self.kind, AssociationKind::HasMany | AssociationKind::HasAndBelongsToMany)
    }

    pub fn option(&self, key: &str) -> Option<Name> {
        self.options.get(key)?.name()
    }

    pub fn has(&self, key: &str) -> bool {
        self.options.get(key).is_some_and(|value| value.truth() != Some(false))
    }

    /// None by default, when only new records are saved with their owner. Nested attributes turn it on.
    pub fn autosave(&self) -> Option<bool> {
        self.options.get("nested_attributes").map(|_| true).or_else(|| match self.options.get("autosave")? {
            Value::Bool(saves) => Some(saves),
            _ => None,
        })
    }

    /// Whether a change to one of its records can make the owner invalid.
    pub(super) fn validates_changes(&self) -> bool {
        self.autosave() == Some(true) && !matches!(self.options.get("validate"), Some(Value::Bool(false)))
    }
}

impl std::ops::Index<AssociationId> for Rails {
    type Output = Association;

    fn index(&self, id: AssociationId) -> &Association {
        &self.associations[id.0 as usize]
    }
}

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let kind = match call.name.as_str() {
        "belongs_to" => AssociationKind::BelongsTo,
        "has_one" => AssociationKind::HasOne,
        "has_many" => AssociationKind::HasMany,
        "has_and_belongs_to_many" => AssociationKind::HasAndBelongsToMany,
        "delegated_type" => return delegated_type(eval, class, call),
        "accepts_nested_attributes_for" => {
            for name in call.names() {
                let id = eval.macros.association_named(&eval.program, class, name)?;
                eval.macros[id].options.store(Value::Sym("nested_attributes".into()), call.options());
                generate(
                    eval,
                    class,
                    &format!("{name}_attributes="),
                    Generated::Association(id, Accessor::WriteAttributes),
                    call.place,
                );
            }
            return Some(Value::Nil);
        }
        _ => return None,
    };
    let (name, options) = (call.arg(0).name()?, Value::hash(call.options().pairs()));
    let extension = extension(eval, call, name);
    let optional =
        options.get("optional").and_then(|it| it.truth()).or_else(|| Some(!options.get("required")?.truth()?));
    let settings = &eval.macros.settings;
    let by_default = settings.of_class(&eval.program, class, "belongs_to_required_by_default").and_then(Value::truth);
    let required = kind == AssociationKind::BelongsTo
        && optional.map(|optional| !optional).or(by_default).unwrap_or(settings.has_defaults((5, 0)));
    if kind == AssociationKind::HasOne && optional == Some(false) {
        validations::implied(eval, call, name, Value::Nil);
    }
    let id = AssociationId(eval.macros.associations.len() as u32);
    eval.macros.associations.push(Association {
        owner: class,
        name,
        kind,
        options,
        extension,
        scope: call.arg(1).closure(),
        targets: vec![],
        through: None,
        required,
    });
    eval.macros.class_mut(class).associations.push(id);
    eval.macros.extensions.extend(extension.map(|module| (module, id)));
    add_methods(eval, id, call);
    add_callbacks(eval, id, call);
    Some(Value::Nil)
}

/// A polymorphic `belongs_to`, with a scope, a reader and a test for each type.
fn delegated_type(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let role = call.arg(0).name()?;
    let polymorphic = (Value::Sym("polymorphic".into()), Value::Bool(true));
    let options = Value::hash(call.options().pairs().into_iter().chain([polymorphic]));
    handle(eval, class, &call.to(call.receiver.clone(), "belongs_to", vec![call.arg(0), options]))?;
    generate(eval, class, &format!("{role}_name"), Generated::Attribute, call.place);
    for name in call.option("types").and_then(|types| types.names()).unwrap_or_default() {
        let plural = eval.macros.inflect("tableize", &name)?.replace('/', "_");
        let singular = eval.macros.inflector.singularize(&plural);
        attributes::scope(eval, class, call, &plural, Body::Macro);
        for suffix in ["?", "_id"] {
            generate(eval, class, &format!("{singular}{suffix}"), Generated::Attribute, call.place);
        }
        if let Some(target) = class_near(&eval.program, class, &name) {
            generate(eval, class, &singular, Generated::Instance(target), call.place);
        }
    }
    Some(Value::Nil)
}

fn extension(eval: &mut Eval, call: &Invocation, name: Name) -> Option<NamespaceId> {
    let Some(block) = call.block else { return call.option("extend")?.items().first()?.namespace() };
    let module =
        concerns::own_module(eval, call, &format!("{}AssociationExtension", eval.macros.inflector.camelize(&name)));
    eval.call_block(block, Some(module.clone()), &[]);
    module.namespace()
}

fn add_methods(eval: &mut Eval, id: AssociationId, call: &Invocation) {
    let Association { owner, name, .. } = eval.macros[id];
    let mut methods = vec![(name.to_string(), Accessor::Read), (format!("{name}="), Accessor::Write)];
    if eval.macros[id].is_collection() {
        let ids = format!("{}_ids", eval.macros.inflector.singularize(&name));
        generate(eval, owner, &ids, Generated::Attribute, call.place);
        methods.push((ids + "=", Accessor::WriteIds));
    } else {
        let settings = &eval.macros.settings;
        let tracks = eval.macros[id].kind == AssociationKind::BelongsTo && !settings.is_before((7, 0));
        let tests = ["changed?", "previously_changed?"].map(|test| tracks.then(|| format!("{name}_{test}")));
        let reset = (!settings.is_before((7, 1))).then(|| format!("reset_{name}"));
        for method in tests.into_iter().chain([reset]).flatten() {
            generate(eval, owner, &method, Generated::Attribute, call.place);
        }
        methods.push((format!("reload_{name}"), Accessor::Read));
        methods.push((format!("build_{name}"), Accessor::Build));
        methods.push((format!("create_{name}"), Accessor::Create { bang: false }));
        methods.push((format!("create_{name}!"), Accessor::Create { bang: true }));
    }
    for (method, accessor) in methods {
        generate(eval, owner, &method, Generated::Association(id, accessor), call.place);
    }
}

fn add_callbacks(eval: &mut Eval, id: AssociationId, call: &Invocation) {
    use FilterKind::{After, Before};

    let association = &eval.macros[id];
    let belongs_to = association.kind == AssociationKind::BelongsTo;
    let mut callbacks = vec![];
    let mut add = |wanted: bool, kind, chains: &[&'static str], cause: Cause, cascade| {
        callbacks.extend(
            chains
                .iter()
                .filter(|_| wanted)
                .map(|&chain| (chain, Callback::new(kind, cause, Hook::Cascade(id, cascade)))),
        );
    };
    let is_ignored = association.kind == AssociationKind::HasOne && association.has("through");
    let has_dependents =
        (association.has("dependent") && !is_ignored) || association.kind == AssociationKind::HasAndBelongsToMany;
    let is_later = association.option("dependent").is_some_and(|how| how == "destroy_async");
    add(
        has_dependents && !is_later,
        if belongs_to { After } else { Before },
        &["destroy"],
        Cause::Dependent,
        Cascade::Dependent,
    );
    add(belongs_to, Before, &["save"], Cause::Autosave, Cascade::Autosave);
    add(!belongs_to, After, &["create", "update"], Cause::Autosave, Cascade::Autosave);
    let counts = belongs_to && association.has("counter_cache");
    add(counts, After, &["counter"], "counter_cache".into(), Cascade::CounterCache);
    // The update of a counter touches too, with no transaction of the parent's.
    let touched_by: &[_] = if counts { &["update", "touch"] } else { &["create", "update", "destroy", "touch"] };
    add(association.has("touch"), After, touched_by, "touch".into(), Cascade::Touch);
    let later = Callback {
        on: Some(vec!["destroy".into()]),
        ..Callback::new(After, "after_commit", Hook::Cascade(id, Cascade::Dependent))
    };
    callbacks.extend(is_later.then_some(("commit", later)));
    let default = association.options.get("default").and_then(|it| it.closure());
    callbacks
        .extend(default.map(|block| ("validation", Callback::new(Before, "before_validation", Hook::Block(block)))));
    // The association's own options, such as `on:` or `if:`, mean nothing to these callbacks.
    let plain = call.to(call.receiver.clone(), &call.name, vec![]);
    for (chain, callback) in callbacks {
        let prepends = callback.kind == After && (chain != "commit" || eval.macros.settings.commits_in_order());
        declare(eval, &plain, chain, if prepends { Change::Prepend } else { Change::Append }, callback);
    }
}

impl Rails {
    pub fn association_named(&self, program: &Program, class: NamespaceId, name: Name) -> Option<AssociationId> {
        self.associations_of(program, class).rev().find(|&id| self[id].name == name)
    }

    pub fn associations_of(
        &self,
        program: &Program,
        class: NamespaceId,
    ) -> impl DoubleEndedIterator<Item = AssociationId> {
        self.lineage(program, class).flat_map(|facts| facts.associations.iter().copied())
    }

    pub fn all_associations(&self) -> impl Iterator<Item = AssociationId> + use<> {
        (0..self.associations.len() as u32).map(AssociationId)
    }

    /// The association whose block or `extend:` made this module.
    pub fn extended_by(&self, module: NamespaceId) -> Option<AssociationId> {
        self.extensions.get(&module).copied()
    }

    pub(super) fn resolve_associations(&mut self, program: &Program) {
        // A `through:` can lead through another, so repeat until every target that can be found is.
        for round in 0..5 {
            for id in self.all_associations().filter(|&id| self[id].targets.is_empty()).collect::<Vec<_>>() {
                let association = &self[id];
                let through = association
                    .option("through")
                    .and_then(|name| self.association_named(program, association.owner, name));
                let mut targets = match association.has("polymorphic") && !association.has("types") {
                    true if round == 0 => vec![],
                    true => self.owners_in_role(program, association),
                    false => self.find_targets(program, association, through),
                };
                targets.dedup();
                let association = &mut self.associations[id.0 as usize];
                (association.targets, association.through) = (targets, through);
            }
        }
    }

    /// The classes with an `as:` that names this polymorphic association, where that can lead to its model.
    fn owners_in_role(&self, program: &Program, polymorphic: &Association) -> Vec<NamespaceId> {
        let is_kin = |&target: &NamespaceId| {
            program.superclasses(target).any(|class| class == polymorphic.owner)
                || program.superclasses(polymorphic.owner).any(|class| class == target)
        };
        let points_here = |other: &&Association| {
            other.option("as") == Some(polymorphic.name)
                && (other.targets.is_empty() || other.targets.iter().any(is_kin))
        };
        self.associations.iter().filter(points_here).map(|other| other.owner).collect()
    }

    fn find_targets(
        &self,
        program: &Program,
        association: &Association,
        through: Option<AssociationId>,
    ) -> Vec<NamespaceId> {
        let named = ["class_name", "source_type", "types"].iter().find_map(|key| association.options.get(key));
        if let Some(named) = named {
            let class =
                |value: &Value| value.namespace().or_else(|| class_near(program, association.owner, &value.name()?));
            return named.items().iter().filter_map(class).collect();
        }
        let singular = self.inflector.singularize(&association.name);
        let Some(through) = through else {
            let word = if association.is_collection() { &singular } else { association.name.as_str() };
            return class_near(program, association.owner, &self.inflector.camelize(word)).into_iter().collect();
        };
        let sources =
            association.option("source").map_or(vec![singular.into(), association.name], |source| vec![source]);
        let source_on =
            |&class: &NamespaceId| sources.iter().find_map(|&name| self.association_named(program, class, name));
        self[through].targets.iter().filter_map(source_on).flat_map(|source| self[source].targets.clone()).collect()
    }
}

/// Looks a class up as Active Record does: inside the model, then in each module around it.
pub fn class_near(program: &Program, model: NamespaceId, path: &str) -> Option<NamespaceId> {
    let mut scopes = program.enclosing(model).filter(|&scope| !path.starts_with("::") || scope == NamespaceId::OBJECT);
    scopes.find_map(|scope| program.namespace_under(scope, path).filter(|&class| program[class].is_class))
}
