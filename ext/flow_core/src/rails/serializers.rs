//! The attributes and the associations that an ActiveModel::Serializer declares.

use super::callbacks::Hook;
use super::{Eval, Rails};
use crate::Name;
use crate::program::{ClosureId, Invocation, NamespaceId, Program, Value};

pub const SERIALIZER: &str = "ActiveModel::Serializer";

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub block: Option<ClosureId>,
    /// Its `if:` and `unless:`.
    pub conditions: Vec<Hook>,
    pub is_association: bool,
    /// The class that an association names for its records.
    pub serializer: Option<Value>,
}

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let is_association = matches!(call.name.as_str(), "belongs_to" | "has_one" | "has_many");
    let is_attribute = matches!(call.name.as_str(), "attribute" | "attributes");
    if !(is_association || is_attribute) || !eval.program.inherits(class, SERIALIZER) {
        return None;
    }
    let field = |name| Field {
        name,
        block: call.block,
        conditions: ["if", "unless"].iter().filter_map(|key| Some(Hook::of(&call.option(key)?, "call"))).collect(),
        is_association,
        serializer: call.option("each_serializer").or_else(|| call.option("serializer")),
    };
    eval.macros.class_mut(class).fields.extend(call.names().into_iter().map(field));
    Some(Value::Nil)
}

impl Rails {
    /// The attributes and then the associations. A subclass's takes the place of one with its name.
    pub fn serialized_fields(&self, program: &Program, class: NamespaceId) -> Vec<&Field> {
        let declared = self.lineage(program, class).flat_map(|facts| &facts.fields);
        let by_name: indexmap::IndexMap<_, _> = declared.map(|field| (field.name, field)).collect();
        let mut fields: Vec<_> = by_name.into_values().collect();
        fields.sort_by_key(|field| field.is_association);
        fields
    }
}
