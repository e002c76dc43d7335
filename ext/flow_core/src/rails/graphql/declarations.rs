//! The macros with which types, resolvers and schemas declare their fields and arguments.

use super::{Argument, FieldId, SchemaField, is_member};
use crate::Name;
use crate::name::is_among;
use crate::program::{Body, Invocation, Mixin, NamespaceId, Program, Value};
use crate::rails::{Eval, class_near};
use crate::syntax::{Node, ParamKind};

/// What `self` is in the block of a `field`.
const OPEN_FIELD: &str = "GraphQL::Schema::Field.new";
/// These change only how the schema is described or checked.
const SETTINGS: &str = "complexity connection_type_class default_max_page_size deprecation_reason description \
    edge_type_class extras global_id_field max_complexity max_depth null object_class one_of orphan_types use validates value";

pub(in crate::rails) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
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
pub(super) fn class_of(eval: &mut Eval, written: &Value) -> Option<NamespaceId> {
    let written = written.closure().map_or(written.clone(), |lazy| eval.call_block(lazy, None, &[]));
    let class = match written.flattened().first()? {
        Value::Str(text) | Value::Foreign(text) => {
            eval.program.namespace_named(text.trim_matches(['[', ']', '!']).split('.').next()?)
        }
        other => other.namespace(),
    };
    class.filter(|&class| eval.program[class].is_own())
}
