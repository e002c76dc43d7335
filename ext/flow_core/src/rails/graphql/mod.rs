//! GraphQL-Ruby's types, fields and arguments. Each root field is an entry point.

mod declarations;
mod roots;

pub(super) use declarations::handle;
use indexmap::IndexMap;
pub(super) use roots::finish;
use rustc_hash::FxHashMap;

use super::Rails;
use crate::Name;
use crate::name::is_among;
use crate::program::{NamespaceId, Place, Program, Value};

/// How many types, one inside another, a root field's flow holds. A type that no root field has so near is followed further.
const NEAR: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldId(u32);

#[derive(Debug)]
pub struct SchemaField {
    /// As a query spells it.
    pub name: Name,
    pub place: Place,
    /// What is called on the type, and what is called on its object if the type does not have that.
    pub own_method: Name,
    pub object_method: Name,
    pub resolver: Option<NamespaceId>,
    pub arguments: Vec<Argument>,
    pub extensions: Vec<NamespaceId>,
    /// The app's class of which the field itself is an object.
    pub class: Option<NamespaceId>,
    /// Its type, or its resolver's, if that has fields.
    pub returns: Option<NamespaceId>,
    written_type: Value,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub keyword: Name,
    pub place: Place,
    pub is_required: bool,
    /// An input object, or a list of them.
    pub input: Option<NamespaceId>,
    pub prepare: Option<Value>,
    pub loads: Option<NamespaceId>,
    /// The app's class of which the argument itself is an object.
    pub class: Option<NamespaceId>,
}

/// What one class's own body declares.
#[derive(Debug, Default)]
pub(super) struct TypeFacts {
    fields: Vec<FieldId>,
    arguments: Vec<Argument>,
    written_type: Option<Value>,
    input_class: Option<NamespaceId>,
    field_class: Option<NamespaceId>,
    argument_class: Option<NamespaceId>,
    possible_types: Vec<Value>,
    graphql_name: Option<Name>,
    /// Of a schema: `query`, `mutation` or `subscription`, with its type.
    roots: Vec<(Name, Value)>,
}

#[derive(Debug)]
pub struct Root {
    pub schema: NamespaceId,
    pub owner: NamespaceId,
    pub field: FieldId,
}

#[derive(Debug, Default)]
pub struct Graphql {
    fields: Vec<SchemaField>,
    pub roots: Vec<Root>,
    /// The object types that each union and interface can be.
    possible: FxHashMap<NamespaceId, Vec<NamespaceId>>,
    /// The fewest types that lead from any root field to each.
    depths: FxHashMap<NamespaceId, u8>,
}

impl std::ops::Index<FieldId> for Graphql {
    type Output = SchemaField;

    fn index(&self, id: FieldId) -> &SchemaField {
        &self.fields[id.0 as usize]
    }
}

impl Graphql {
    pub fn is_root(&self, field: FieldId) -> bool {
        self.roots.iter().any(|root| root.field == field)
    }

    /// An object type stands for itself.
    pub fn object_types(&self, class: NamespaceId) -> Vec<NamespaceId> {
        self.possible.get(&class).cloned().unwrap_or_else(|| vec![class])
    }

    pub fn is_followed(&self, class: NamespaceId, depth: u8) -> bool {
        depth <= NEAR || self.depths.get(&class) == Some(&depth)
    }
}

/// Whether it is a schema, a type, a resolver or an interface.
pub fn is_member(program: &Program, class: NamespaceId) -> bool {
    let is_of_gem = |name: Name| name.starts_with("GraphQL::Schema") || name.starts_with("GraphQL::Types::Relay");
    match program[class].is_class {
        true => program.superclasses(class).any(|class| is_of_gem(program[class].name)),
        false => program.linearize(class.instances()).iter().any(|side| is_of_gem(program[side.namespace].name)),
    }
}

impl Rails {
    /// The class's own first.
    fn type_facts<'a>(
        &'a self,
        program: &Program,
        class: NamespaceId,
    ) -> impl DoubleEndedIterator<Item = &'a TypeFacts> + use<'a> {
        program
            .linearize(class.instances())
            .into_iter()
            .filter_map(|side| self.class(side.namespace))
            .map(|facts| &facts.graphql)
    }

    /// With those that it inherits and implements. For a mutation, those of its payload.
    pub fn schema_fields(&self, program: &Program, class: NamespaceId) -> Vec<FieldId> {
        let declared = self.type_facts(program, class).rev().flat_map(|facts| &facts.fields);
        declared.map(|&id| (self.graphql[id].name, id)).collect::<IndexMap<_, _>>().into_values().collect()
    }

    /// With those of its `input_object_class`, which a Relay mutation is given one by one.
    pub fn resolver_arguments(&self, program: &Program, resolver: NamespaceId) -> Vec<&Argument> {
        let input = self.type_facts(program, resolver).find_map(|facts| facts.input_class);
        input
            .into_iter()
            .chain([resolver])
            .flat_map(|class| self.type_facts(program, class).rev())
            .flat_map(|facts| &facts.arguments)
            .collect()
    }

    /// The model that a type is named after: `Invoice` for `InvoiceType`, `Invoices::Object` or `graphql_name "Invoice"`.
    pub fn model_of_type(&self, program: &Program, class: NamespaceId) -> Option<NamespaceId> {
        let given = self.class(class).and_then(|facts| facts.graphql.graphql_name);
        let mut parts = program[class].name.as_str().rsplit("::");
        let own = parts.next()?;
        let by_name = if is_among("Object Type", own) {
            self.inflector.singularize(parts.next()?)
        } else {
            own.trim_end_matches("Type").to_owned()
        };
        given
            .into_iter()
            .chain([by_name.into()])
            .find_map(|name| program.namespace_named(&name).filter(|&model| self.is_concrete_model(program, model)))
    }
}
