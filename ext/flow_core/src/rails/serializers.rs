//! The attributes and the associations that a serializer declares, with ActiveModel::Serializer, Blueprinter, Alba or Grape::Entity.

use super::{Eval, Hook, Rails};
use crate::Name;
use crate::name::is_among;
use crate::program::{ClosureId, Invocation, NamespaceId, Place, Program, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    ActiveModel,
    Blueprinter,
    Alba,
    GrapeEntity,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub place: Place,
    pub block: Option<ClosureId>,
    /// Its `if:` and `unless:`.
    pub conditions: Vec<Hook>,
    pub is_association: bool,
    /// The class that an association names for its records, and the view of it.
    pub serializer: Option<Value>,
    pub inner_view: Option<Name>,
    /// The view that has it. None for one that every view has.
    view: Option<Name>,
}

/// What one class's own body declares.
#[derive(Debug, Default)]
pub(super) struct SerializerFacts {
    fields: Vec<Field>,
    /// The view whose block is being replayed.
    open_view: Option<Name>,
    /// Each view with another that it includes.
    included: Vec<(Name, Name)>,
    /// Each view with a field that it leaves out.
    excluded: Vec<(Option<Name>, Name)>,
}

impl Library {
    pub fn of(program: &Program, class: NamespaceId) -> Option<Self> {
        let is_alba = |(module, _): &(Value, Place)| match *module {
            Value::Module(side) => program[side.namespace].name.starts_with("Alba::"),
            Value::Foreign(path) => path.starts_with("Alba::"),
            _ => false,
        };
        program.superclasses(class).find_map(|class| match program[class].name.as_str() {
            "ActiveModel::Serializer" => Some(Self::ActiveModel),
            "Blueprinter::Base" => Some(Self::Blueprinter),
            "Grape::Entity" => Some(Self::GrapeEntity),
            _ => program[class].outside_mixins.iter().any(is_alba).then_some(Self::Alba),
        })
    }
}

const ASSOCIATIONS: &str = "association belongs_to has_many has_one many one";
const ATTRIBUTES: &str = "attribute attributes expose field fields identifier";
const GROUPS: &str = "view nested nested_attribute include_view include_views exclude excludes unexpose";
/// These change only the keys or the order.
const SETTINGS: &str = "root_key root_key! root_key_for_collection transform_keys collection_key key_transform type";

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    [ASSOCIATIONS, ATTRIBUTES, GROUPS, SETTINGS].iter().any(|macros| is_among(macros, &call.name)).then_some(())?;
    let library = Library::of(&eval.program, class)?;
    // A block of `expose` that takes no record holds more exposures.
    let is_nesting =
        call.name == "expose" && call.block.is_some_and(|block| eval.program[block].block.params.is_empty());
    let facts = &mut eval.macros.class_mut(class).serializer;
    let view = facts.open_view;
    match call.name.as_str() {
        name if is_among(SETTINGS, name) => {}
        "include_view" | "include_views" => {
            facts.included.extend(call.names().into_iter().filter_map(|it| Some((view?, it))))
        }
        "exclude" | "excludes" | "unexpose" => facts.excluded.extend(call.names().into_iter().map(|it| (view, it))),
        name if is_among(GROUPS, name) || is_nesting => {
            facts.open_view = if name == "view" { call.arg(0).name().filter(|it| *it != "default") } else { view };
            call.block.map(|block| eval.call_block(block, None, &[]));
            eval.macros.class_mut(class).serializer.open_view = view;
        }
        _ => {
            let fields = fields_of(eval, library, call, view);
            eval.macros.class_mut(class).serializer.fields.extend(fields);
        }
    }
    Some(Value::Nil)
}

fn fields_of(eval: &mut Eval, library: Library, call: &Invocation, view: Option<Name>) -> Vec<Field> {
    let mut serializer = ["each_serializer", "serializer", "blueprint", "resource", "using", "with"]
        .iter()
        .find_map(|key| call.option(key));
    let is_association = is_among(ASSOCIATIONS, &call.name) || library == Library::GrapeEntity && serializer.is_some();
    let mut block = call.block;
    // In Alba the block of an association is the body of a class for its records.
    if let (Library::Alba, true, Some(body)) = (library, is_association, block) {
        let above = call.receiver.namespace().unwrap_or(NamespaceId::OBJECT);
        let name = format!("{}::({})", eval.program[above].name, call.arg(0).name().unwrap_or_default());
        let inline = eval.program.add_implied_class(name.into(), NamespaceId::OBJECT, vec![]);
        eval.program[inline].outside_mixins.push((Value::Foreign("Alba::Resource".into()), call.place));
        eval.call_block(body, Some(inline.into()), &[]);
        (serializer, block) = (Some(inline.into()), None);
    }
    let field = |name| Field {
        name,
        place: call.place,
        block: block.or_else(|| call.option("source").or(call.option("proc"))?.closure()),
        conditions: ["if", "unless"].iter().filter_map(|key| Some(Hook::of(&call.option(key)?, "call"))).collect(),
        is_association,
        serializer: serializer.clone(),
        inner_view: call.option("view").and_then(|it| it.name()),
        view,
    };
    // Alba's `attributes name: String` gives each attribute a type.
    let typed = call.args.last().filter(|_| library == Library::Alba && call.name == "attributes").map(Value::pairs);
    let typed = typed.into_iter().flatten().filter_map(|(key, _)| key.name()).filter(|key| *key != "if");
    call.names().into_iter().chain(typed).map(field).collect()
}

impl Rails {
    /// The attributes and then the associations. A subclass's takes the place of one with its name.
    pub fn serialized_fields(&self, program: &Program, class: NamespaceId, view: Option<Name>) -> Vec<&Field> {
        let lineage = || self.lineage(program, class).map(|facts| &facts.serializer);
        let mut views: indexmap::IndexSet<_> = [None, view].into_iter().collect();
        let mut next = 0;
        while let Some(&view) = views.get_index(next) {
            let included = lineage().flat_map(|facts| &facts.included).filter(|(outer, _)| Some(*outer) == view);
            views.extend(included.map(|(_, inner)| Some(*inner)));
            next += 1;
        }
        let is_excluded =
            |name| lineage().flat_map(|facts| &facts.excluded).any(|it| views.contains(&it.0) && it.1 == name);
        let declared =
            lineage().flat_map(|facts| &facts.fields).filter(|it| views.contains(&it.view) && !is_excluded(it.name));
        let by_name: indexmap::IndexMap<_, _> = declared.map(|field| (field.name, field)).collect();
        let mut fields: Vec<_> = by_name.into_values().collect();
        fields.sort_by_key(|field| field.is_association);
        fields
    }
}
