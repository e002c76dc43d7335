//! GraphQL-Ruby's types, fields and arguments. Each root field is an entry point.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::entries::{Entry, Plan};
use super::{Eval, Rails, class_near};
use crate::Name;
use crate::document::EntryKind;
use crate::name::is_among;
use crate::program::{Body, Invocation, Mixin, NamespaceId, Place, Program, Value};
use crate::syntax::{Kind, Node, ParamKind};

/// What `self` is in the block of a `field`.
const OPEN_FIELD: &str = "GraphQL::Schema::Field.new";
/// These change only how the schema is described or checked.
const SETTINGS: &str = "complexity connection_type_class default_max_page_size deprecation_reason description \
    edge_type_class extras global_id_field max_complexity max_depth null object_class one_of orphan_types use validates value";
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

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    if matches!(call.receiver, Value::Foreign(path) if path == OPEN_FIELD) {
        let holder = eval.macros.graphql.fields.last()?.class;
        let argument = (call.name == "argument").then(|| argument(eval, call, holder)).flatten();
        let field = eval.macros.graphql.fields.last_mut()?;
        match call.name.as_str() {
            "type" => field.written_type = call.arg(0),
            "extension" => field.extensions.extend(call.arg(0).namespace()),
            _ => field.arguments.extend(argument),
        }
        return Some(Value::Nil);
    }
    let is_macro = is_among(
        "field argument type payload_type input_object_class possible_types graphql_name implements query mutation \
         subscription definition_methods field_class argument_class",
        &call.name,
    );
    let class = call
        .receiver
        .namespace()
        .filter(|&class| (is_macro || is_among(SETTINGS, &call.name)) && is_member(&eval.program, class))?;
    let argument = (call.name == "argument").then(|| argument(eval, call, Some(class))).flatten();
    let facts = &mut eval.macros.class_mut(class).graphql;
    match call.name.as_str() {
        "field" => declare_field(eval, class, call)?,
        "argument" => facts.arguments.extend(argument),
        "type" | "payload_type" if !call.args.is_empty() => facts.written_type = Some(call.arg(0)),
        "input_object_class" => facts.input_class = call.arg(0).namespace(),
        "field_class" if !call.args.is_empty() => facts.field_class = call.arg(0).namespace(),
        "argument_class" if !call.args.is_empty() => facts.argument_class = call.arg(0).namespace(),
        "possible_types" => facts.possible_types.extend(call.positional()),
        "graphql_name" if call.args.is_empty() => return Some(facts.graphql_name.map_or(Value::Unknown, Value::Str)),
        "graphql_name" => facts.graphql_name = call.arg(0).name(),
        "query" | "mutation" | "subscription" => {
            facts.roots.push((call.name, call.block.map_or(call.arg(0), Value::Closure)))
        }
        "implements" => call
            .positional()
            .iter()
            .filter_map(Value::namespace)
            .for_each(|interface| eval.mix(class.instances(), interface, Mixin::Include)),
        "definition_methods" => _ = eval.call_block(call.block?, Some(Value::Module(class.singleton())), &[]),
        _ => {}
    }
    Some(Value::Nil)
}

fn declare_field(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<()> {
    let written = call.arg(0).name()?;
    let option = |key| call.option(key)?.name();

    let extensions = call
        .option("extensions")
        .iter()
        .flat_map(Value::items)
        .flat_map(|it| if it.is_hash() { it.pairs().into_iter().map(|(class, _)| class).collect() } else { vec![it] })
        .collect::<Vec<_>>();
    let own_class = eval.macros.type_facts(&eval.program, class).find_map(|facts| facts.field_class);
    let of_class = own_class.map(|class| extensions_of_class(&eval.program, class, call)).unwrap_or_default();
    let field = SchemaField {
        name: if call.option("camelize").is_some_and(|it| it.truth() == Some(false)) {
            written
        } else {
            camelized(&written)
        },
        place: call.place,
        own_method: option("resolver_method").unwrap_or(written),
        object_method: option("method").or(option("hash_key")).unwrap_or(written),
        resolver: ["resolver", "mutation", "subscription"].iter().find_map(|key| call.option(key)?.namespace()),
        arguments: vec![],
        extensions: extensions.iter().filter_map(Value::namespace).chain(of_class).collect(),
        class: own_class,
        returns: None,
        written_type: call.option("type").unwrap_or(call.arg(1)),
    };
    let id = FieldId(eval.macros.graphql.fields.len() as u32);
    eval.macros.graphql.fields.push(field);
    eval.macros.class_mut(class).graphql.fields.push(id);
    let open = Value::Foreign(OPEN_FIELD.into());
    call.block.map(|block| eval.call_block(block, Some(open.clone()), &[open]));
    Some(())
}

/// Those that the `initialize` of a field's class adds. One under a condition is taken to be for the fields that give
/// one of that method's own keywords.
fn extensions_of_class(program: &Program, class: NamespaceId, field: &Invocation) -> Vec<NamespaceId> {
    let initialize = program.find_in(&program.linearize(class.instances()), "initialize".into());
    let Some(Body::Def(def, _)) = initialize.map(|entry| &program[entry.method].body) else { return vec![] };
    let added = |node: &Node| {
        let call = node.as_call().filter(|call| call.name == "extension" && call.is_on_self())?;
        class_near(program, class, &call.args.first()?.constant_path()?)
    };
    if !def.params.iter().any(|param| param.kind == ParamKind::Keyword && field.option(&param.name).is_some()) {
        return def.body.statements().iter().filter_map(added).collect();
    }
    let mut all = vec![];
    def.body.walk(&mut |node| all.extend(added(node)));
    all
}

/// GraphQL-Ruby knows no acronyms, and keeps a leading underscore.
fn camelized(name: &str) -> Name {
    let rest = name.trim_start_matches('_');
    let mut words = rest.split('_');
    let first = format!("{}{}", &name[..name.len() - rest.len()], words.next().unwrap_or_default());
    let capitalized =
        |word: &str| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>();
    (first + &words.map(capitalized).collect::<String>()).into()
}

/// `holder` is the resolver, the input object or the class of the field that it belongs to.
fn argument(eval: &mut Eval, call: &Invocation, holder: Option<NamespaceId>) -> Option<Argument> {
    let name = match call.arg(0) {
        Value::Sym(written) => written.to_string(),
        written => eval.macros.inflector.underscore(&written.name()?),
    };
    let loads = call.option("loads").and_then(|loaded| class_of(eval, &loaded));
    let keyword = match (loads, name.strip_suffix("_id"), name.strip_suffix("_ids")) {
        (Some(_), Some(one), _) => one.into(),
        (Some(_), _, Some(one)) => format!("{one}s").into(),
        _ => Name::from(name),
    };
    let is_input = |eval: &Eval, class: NamespaceId| eval.program.inherits(class, "GraphQL::Schema::InputObject");
    Some(Argument {
        keyword: call.option("as").and_then(|it| it.name()).unwrap_or(keyword),
        place: call.place,
        is_required: call.option("required").is_none_or(|it| it.is_true()) || call.option("default_value").is_some(),
        input: call.arg(1).flattened().first().and_then(Value::namespace).filter(|&class| is_input(eval, class)),
        prepare: call.option("prepare"),
        loads,
        class: holder.and_then(|it| eval.macros.type_facts(&eval.program, it).find_map(|facts| facts.argument_class)),
    })
}

/// The app's class in a type as it is written: in a list, a string, a lambda or a connection.
fn class_of(eval: &mut Eval, written: &Value) -> Option<NamespaceId> {
    let written = written.closure().map_or(written.clone(), |lazy| eval.call_block(lazy, None, &[]));
    let class = match written.flattened().first()? {
        Value::Str(text) | Value::Foreign(text) => {
            eval.program.namespace_named(text.trim_matches(['[', ']', '!']).split('.').next()?)
        }
        other => other.namespace(),
    };
    class.filter(|&class| eval.program[class].is_own())
}

pub(super) fn finish(eval: &mut Eval) {
    if eval.macros.graphql.fields.is_empty() {
        return;
    }
    let mut members: Vec<_> =
        eval.macros.classes.keys().copied().filter(|&class| is_member(&eval.program, class)).collect();
    members.sort();
    for &class in &members {
        let listed = eval.macros.class_mut(class).graphql.possible_types.clone();
        let mut possible: Vec<_> = listed.iter().filter_map(|written| class_of(eval, written)).collect();
        if !eval.program[class].is_class {
            possible.extend(members.iter().filter(|&&other| {
                eval.program[other].is_class && eval.program.linearize(other.instances()).contains(&class.instances())
            }));
        }
        eval.macros.graphql.possible.extend((!possible.is_empty()).then_some((class, possible)));
    }
    for index in 0..eval.macros.graphql.fields.len() {
        let field = &eval.macros.graphql.fields[index];
        let of_resolver = field.resolver.and_then(|resolver| {
            eval.macros.type_facts(&eval.program, resolver).find_map(|facts| facts.written_type.clone())
        });
        let returns = class_of(eval, &field.written_type.clone()).or_else(|| class_of(eval, &of_resolver?));
        let has_fields = |&class: &NamespaceId| {
            eval.macros.graphql.possible.contains_key(&class)
                || !eval.macros.schema_fields(&eval.program, class).is_empty()
        };
        eval.macros.graphql.fields[index].returns = returns.filter(has_fields);
    }
    for schema in members {
        for (operation, written) in eval.macros.class_mut(schema).graphql.roots.clone() {
            class_of(eval, &written).into_iter().for_each(|owner| add_roots(eval, schema, operation, owner));
        }
    }
    eval.macros.graphql.depths = depths(&eval.macros, &eval.program);
}

fn add_roots(eval: &mut Eval, schema: NamespaceId, operation: Name, owner: NamespaceId) {
    let executor = executor(&eval.macros, &eval.program, schema);
    for id in eval.macros.schema_fields(&eval.program, owner) {
        let field = &eval.macros.graphql[id];
        let mut name = Name::from(format!("{operation} {}", field.name));
        if eval.macros.entries.named(name).is_some() {
            name = format!("{name} of {}", eval.program[schema].name).into();
        }
        let (receiver, plan) = match executor {
            Some((controller, action)) => (controller, Plan::Field(action, id)),
            None => (field.resolver.unwrap_or(owner), Plan::BareField(id)),
        };
        let entry = Entry::new(EntryKind::Graphql, name, field.place, receiver.instances(), plan);
        eval.macros.entries.add(Entry { alias: field.resolver.map(|class| eval.program[class].name), ..entry });
        eval.macros.graphql.roots.push(Root { schema, owner, field: id });
    }
}

/// The routed action that executes the schema itself, or else the first of a controller that does.
fn executor(rails: &Rails, program: &Program, schema: NamespaceId) -> Option<(NamespaceId, Name)> {
    let short = program[schema].name.as_str().rsplit("::").next()?;
    let is_schema = |node: &Node| matches!(&node.kind, Kind::Const(constant) if constant.name == short);
    let executes = |node: &Node| {
        node.as_call().is_some_and(|call| {
            is_among("execute multiplex", &call.name) && call.receiver.as_ref().is_some_and(is_schema)
        })
    };
    let mut found = vec![];
    for route in &rails.routes {
        let Some((class, action)) = route.controller.and_then(|name| program.namespace_named(&name)).zip(route.action)
        else {
            continue;
        };
        for (name, entry) in program.superclasses(class).flat_map(|class| &program.table(class.instances()).methods) {
            if matches!(&program[entry.method].body, Body::Def(def, _) if def.body.any(executes)) {
                found.push((*name != action, class, action));
            }
        }
    }
    found.into_iter().min_by_key(|(is_elsewhere, ..)| *is_elsewhere).map(|(_, class, action)| (class, action))
}

fn depths(rails: &Rails, program: &Program) -> FxHashMap<NamespaceId, u8> {
    let (graphql, mut depths) = (&rails.graphql, FxHashMap::default());
    let mut fields: Vec<FieldId> = graphql.roots.iter().map(|root| root.field).collect();
    for depth in 1..u8::MAX {
        let payloads = fields
            .iter()
            .filter_map(|&id| graphql[id].resolver)
            .flat_map(|resolver| rails.schema_fields(program, resolver));
        let returned = payloads.chain(fields.iter().copied()).filter_map(|id| graphql[id].returns);
        let mut next = vec![];
        for class in returned.flat_map(|class| graphql.object_types(class)) {
            depths.entry(class).or_insert_with(|| {
                next.extend(rails.schema_fields(program, class));
                depth
            });
        }
        fields = next;
    }
    depths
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
