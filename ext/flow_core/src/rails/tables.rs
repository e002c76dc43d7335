//! Which table each model uses, by Rails' rules.

use rustc_hash::FxHashMap;

use super::associations::{Association, AssociationKind};
use super::{Eval, Rails, Role, Sql, Verb, framework};
use crate::Name;
use crate::program::{Invocation, NamespaceId, Program, Value};

/// The columns of each table.
pub(super) type Schema = FxHashMap<Name, Vec<Name>>;

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let is_model = |eval: &Eval| framework::role_of(&eval.program, class) == Role::Model;
    match call.name.as_str() {
        "abstract_class=" => eval.macros.class_mut(class).is_abstract = call.arg(0).is_true(),
        "primary_abstract_class" => eval.macros.class_mut(class).is_abstract = true,
        "table_name=" => eval.macros.class_mut(class).table = call.arg(0).name(),
        "table_name_prefix=" | "table_name_suffix=" | "pluralize_table_names=" => {
            eval.program[class].variables.insert(call.name.trim_end_matches('=').into(), call.arg(0));
        }
        "table_name_prefix" | "table_name_suffix" if is_model(eval) => {
            return Some(setting(eval, class, &call.name).unwrap_or(Value::string("")));
        }
        "table_name" if is_model(eval) => {
            return Some(conventional_table(eval, class, call).map(Value::Str).unwrap_or_default());
        }
        _ => return None,
    }
    Some(Value::Nil)
}

/// The models of an isolated engine have its module's name before their tables'.
pub(super) fn isolate(eval: &mut Eval, module: NamespaceId) {
    let prefix = eval.macros.inflector.underscore(&eval.program[module].name).replace('/', "_") + "_";
    eval.program[module].variables.insert("table_name_prefix".into(), Value::string(&prefix));
}

fn setting(eval: &Eval, class: NamespaceId, name: &str) -> Option<Value> {
    eval.macros.settings.of_class(&eval.program, class, name).cloned()
}

fn conventional_table(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Name> {
    let concrete = |eval: &Eval, class: NamespaceId| {
        let is_abstract = eval.macros.class(class).is_some_and(|facts| facts.is_abstract);
        eval.program[class].is_app() && !is_abstract && framework::role_of(&eval.program, class) == Role::Model
    };
    let own = eval.program.superclasses(class).find_map(|class| eval.macros.class(class)?.table);
    if own.is_some() || !concrete(eval, class) {
        return own;
    }
    let base = eval.program.superclasses(class).take_while(|&class| concrete(eval, class)).last()?;
    let inflector = &eval.macros.inflector;
    let word = inflector.underscore(&inflector.demodulize(&eval.program[base].name));
    let pluralizes = setting(eval, base, "pluralize_table_names").is_none_or(|it| it.truth() != Some(false));
    let word = if pluralizes { inflector.pluralize(&word) } else { word };
    let outer_model = eval.program[base]
        .parent
        .filter(|&parent| concrete(eval, parent) && !eval.program.superclasses(parent).any(|it| it == base));
    let contained = outer_model.and_then(|parent| conventional_table(eval, parent, call));
    let contained = contained.map(|table| eval.macros.inflector.singularize(&table) + "_").unwrap_or_default();
    let (prefix, suffix) = (affix(eval, base, "table_name_prefix", call), affix(eval, base, "table_name_suffix", call));
    Some(format!("{prefix}{contained}{word}{suffix}").into())
}

/// From the nearest enclosing module that has one, or else from the model itself.
fn affix(eval: &mut Eval, class: NamespaceId, name: &str, call: &Invocation) -> Name {
    for outer in eval.program.enclosing(class).skip(1).chain([class]).collect::<Vec<_>>() {
        if eval.find_method(outer.singleton(), name.into()).is_some() {
            return eval.invoke(&call.to(outer.into(), name, vec![])).name().unwrap_or_default();
        }
        if let Some(affix) = eval.program[outer].variables.get(&name.into()).and_then(Value::name) {
            return affix;
        }
    }
    setting(eval, class, name).and_then(|it| it.name()).unwrap_or_default()
}

/// Asks each model for its table, once every file is loaded.
pub(super) fn name_tables(eval: &mut Eval) {
    let models = eval.program.namespace_ids().filter(|&class| eval.macros.role(class) == Role::Model);
    let models: Vec<_> = models.filter_map(|class| Some((class, eval.program[class].place?))).collect();
    let ask = |(class, place): (NamespaceId, _)| {
        let call = Invocation::new(class.into(), "table_name", vec![], place);
        (class, eval.invoke(&call).name())
    };
    for (class, table) in models.into_iter().map(ask).collect::<Vec<_>>() {
        eval.macros.class_mut(class).table = table;
    }
}

impl Rails {
    pub fn table(&self, class: NamespaceId) -> Option<Name> {
        self.class(class)?.table
    }

    /// None where there is no schema for the model's table.
    pub fn columns(&self, class: NamespaceId) -> Option<&[Name]> {
        self.schema.get(&self.table(class)?).map(Vec::as_slice)
    }

    pub fn all_columns(&self) -> impl Iterator<Item = Name> {
        self.schema.values().flatten().copied()
    }

    /// The class's name stands in where the table cannot be worked out.
    pub fn write(&self, program: &Program, verb: Verb, class: NamespaceId) -> Sql {
        verb.on(self.table(class).unwrap_or(program[class].name))
    }

    /// The table between the two sides of a `has_and_belongs_to_many`.
    pub fn join_table(&self, association: &Association) -> Option<Name> {
        if association.kind != AssociationKind::HasAndBelongsToMany {
            return None;
        }
        association.option("join_table").or_else(|| {
            let mut tables = [self.table(association.owner)?, self.table(*association.targets.first()?)?];
            tables.sort();
            let [first, second] = tables;
            let shared =
                first.rmatch_indices('_').map(|(index, _)| &first[..=index]).find(|prefix| second.starts_with(prefix));
            Some(format!("{first}_{}", &second[shared.map_or(0, str::len)..]).into())
        })
    }
}
