//! Joins fields to their types once all classes are loaded, and makes each root field an entry point.

use rustc_hash::FxHashMap;

use super::declarations::class_of;
use super::{FieldId, Root, is_member};
use crate::Name;
use crate::document::EntryKind;
use crate::name::is_among;
use crate::program::{Body, NamespaceId, Program};
use crate::rails::entries::{Entry, Plan};
use crate::rails::{Eval, Rails};
use crate::syntax::{Kind, Node};

pub(in crate::rails) fn finish(eval: &mut Eval) {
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
