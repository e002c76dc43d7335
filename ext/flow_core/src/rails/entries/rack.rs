//! What sees a request before a controller does: middleware, Rack::Attack's rules, route constraints and Rack apps.

use super::{Entry, Plan, classes, side_of_block};
use crate::Name;
use crate::document::{EntryKind, FilterKind};
use crate::name::is_among;
use crate::program::{Body, ClosureId, Invocation, NamespaceId, Program, Value};
use crate::rails::{Callback, Cause, Eval, Hook, Passes};
use crate::syntax::{Kind, Node};

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    match (&call.receiver, call.name.as_str()) {
        (Value::Foreign(path), name)
            if path.ends_with("middleware") && is_among("use unshift insert insert_before insert_after swap", name) =>
        {
            let given = call.arg(usize::from(!is_among("use unshift", name)));
            let class = given
                .namespace()
                .or_else(|| eval.constantize(NamespaceId::OBJECT, given.name().as_deref()?).namespace())?;
            eval.macros.entries.rack_classes.push((EntryKind::Middleware, class, None));
        }
        (Value::Module(side), "throttle" | "blocklist" | "safelist" | "track")
            if eval.program[side.namespace].name == "Rack::Attack" =>
        {
            add_rule(eval, call, call.block?)
        }
        _ => return None,
    }
    Some(Value::Nil)
}

/// A rule whose name is computed goes by its place.
fn add_rule(eval: &mut Eval, call: &Invocation, block: ClosureId) {
    let name = call.arg(0).name().unwrap_or_else(|| place_text(&eval.program, block));
    let halts = match call.name.as_str() {
        "throttle" => vec![429],
        "blocklist" => vec![403],
        _ => vec![],
    };
    let entry = block_entry(eval, EntryKind::Middleware, format!("Rack::Attack {} {name}", call.name), block);
    eval.macros.entries.add(Entry { halts, ..entry });
}

fn place_text(program: &Program, block: ClosureId) -> Name {
    let place = program[block].place();
    format!("at {}:{}", program[place.file].path.rsplit('/').next().unwrap_or_default(), place.line).into()
}

fn block_entry(eval: &mut Eval, kind: EntryKind, name: String, block: ClosureId) -> Entry {
    let place = eval.program[block].place();
    let callback = Callback {
        place: Some(place),
        passes: Passes::Request,
        ..Callback::new(FilterKind::Before, Cause::Main, Hook::Block(block))
    };
    Entry::new(kind, name, place, side_of_block(eval, block), Plan::Hooks(vec![callback]))
}

/// `text` is how a route shows the constraint.
pub(in crate::rails) fn note_constraint(eval: &mut Eval, constraint: &Value, text: Name) {
    match *constraint {
        Value::Closure(block) if !eval.program[eval.program[block].frame.file].is_stub => {
            let name = format!("constraint {}", place_text(&eval.program, block));
            let entry = block_entry(eval, EntryKind::Constraint, name, block);
            eval.macros.entries.add(Entry { alias: Some(text), ..entry });
        }
        Value::Object(class) => eval.macros.entries.rack_classes.push((EntryKind::Constraint, class, Some(text))),
        Value::Module(side) => {
            eval.macros.entries.rack_classes.push((EntryKind::Constraint, side.namespace, Some(text)))
        }
        _ => {}
    }
}

pub(super) fn finish(eval: &mut Eval) {
    let mounts = eval.macros.routes.iter().filter_map(|route| route.mount);
    let mounted = mounts.filter_map(|app| {
        Some((EntryKind::Middleware, eval.program.namespace_named(app.trim_end_matches(".new"))?, Some(app)))
    });
    let mut all = std::mem::take(&mut eval.macros.entries.rack_classes);
    all.extend(mounted);
    all.retain(|&(_, class, _)| eval.program[class].is_own());
    for (kind, class, alias) in all {
        let methods: &[&str] = if kind == EntryKind::Constraint { &["matches?", "call"] } else { &["call"] };
        if let Some(id) = methods.iter().find_map(|&method| classes::add_method(eval, kind, class, method.into())) {
            let entry = &mut eval.macros.entries.all[id.0 as usize];
            (entry.alias, entry.halts) = (alias, own_statuses(&eval.program, class));
        }
    }
}

/// The statuses of the Rack responses, `[503, headers, body]`, that the class writes out.
fn own_statuses(program: &Program, class: NamespaceId) -> Vec<u16> {
    let mut statuses = std::collections::BTreeSet::new();
    for entry in
        [class.instances(), class.singleton()].into_iter().flat_map(|side| program.table(side).methods.values())
    {
        let Body::Def(def, _) = &program[entry.method].body else { continue };
        def.body.walk(&mut |node| {
            if let Kind::Array(items) = &node.kind
                && let [Node { kind: Kind::Int(status @ 100..600), .. }, headers, _] = &items[..]
                && !matches!(headers.kind, Kind::Int(_))
            {
                statuses.insert(*status as u16);
            }
        });
    }
    statuses.into_iter().collect()
}
