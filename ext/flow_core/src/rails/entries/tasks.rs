//! Rake's tasks, with their namespaces and prerequisites.

use indexmap::IndexMap;

use super::{Entry, Plan, script_host};
use crate::Name;
use crate::document::{EntryKind, FilterKind};
use crate::program::{ClosureId, FileId, Invocation, Place, Value};
use crate::rails::{Callback, Cause, Eval, Hook, Passes};

/// `Rake::Task["db:seed"]` is known by this and then the task's name.
pub const TASK_CLASS: &str = "Rake::Task";

#[derive(Debug, Default)]
pub(super) struct Tasks {
    /// The namespaces that are open, the outermost first.
    open: Vec<Name>,
    /// A task can be defined more than once, and then does all of it.
    declared: IndexMap<Name, Vec<Definition>>,
}

#[derive(Debug)]
struct Definition {
    place: Place,
    namespaces: Vec<Name>,
    prerequisites: Vec<Name>,
    block: Option<ClosureId>,
}

/// The name of a task's entry point.
pub fn task_name(task: &str) -> Name {
    format!("rake {task}").into()
}

fn in_namespaces(namespaces: &[Name], task: &str) -> Name {
    namespaces.iter().map(|name| name.as_str()).chain([task]).collect::<Vec<_>>().join(":").into()
}

pub(in crate::rails) fn load_rake_file(eval: &mut Eval, file: FileId) {
    let host = script_host(eval, Place { file, line: 1 });
    eval.load_script(file, host);
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let host = eval.macros.entries.script_host?;
    let is_on_host = call.receiver.namespace() == Some(host);
    match (&call.receiver, call.name.as_str()) {
        (_, "namespace") if is_on_host => {
            let (name, block) = (call.arg(0).name().unwrap_or("(computed)".into()), call.block?);
            eval.macros.entries.tasks.open.push(name);
            eval.call_block(block, None, &[]);
            eval.macros.entries.tasks.open.pop();
        }
        (_, "task" | "multitask") if is_on_host => {
            let (key, prerequisites) = call.options().pairs().into_iter().next().unwrap_or((Value::Nil, Value::Nil));
            let name = call.arg(0).name().or(key.name())?;
            let name = in_namespaces(&eval.macros.entries.tasks.open, &name);
            declare(eval, call, name, &prerequisites);
        }
        (_, "desc") if is_on_host => {}
        (Value::Module(side), "[]") if eval.program[side.namespace].name == TASK_CLASS => {
            return Some(Value::Foreign(format!("{TASK_CLASS} {}", call.arg(0).name()?).into()));
        }
        (Value::Foreign(path), "enhance") => {
            declare(eval, call, path.strip_prefix(TASK_CLASS)?.strip_prefix(' ')?.into(), &call.arg(0))
        }
        _ => return None,
    }
    Some(Value::Nil)
}

fn declare(eval: &mut Eval, call: &Invocation, name: Name, prerequisites: &Value) {
    let tasks = &mut eval.macros.entries.tasks;
    let prerequisites = prerequisites.flattened().iter().filter_map(Value::name).collect();
    let definition = Definition { place: call.place, namespaces: tasks.open.clone(), prerequisites, block: call.block };
    tasks.declared.entry(name).or_default().push(definition);
}

pub(super) fn finish(eval: &mut Eval) {
    let declared = std::mem::take(&mut eval.macros.entries.tasks.declared);
    for (name, definitions) in &declared {
        let mut hooks = vec![];
        for Definition { place, namespaces, prerequisites, .. } in definitions {
            for prerequisite in prerequisites.iter().filter(|&&name| name != "environment") {
                // Rake looks in the innermost namespace first.
                let mut names =
                    (0..=namespaces.len()).rev().map(|depth| in_namespaces(&namespaces[..depth], prerequisite));
                let hook = names
                    .find(|name| declared.contains_key(name))
                    .map_or(Hook::Foreign(*prerequisite, &[]), |name| Hook::Entry(task_name(&name)));
                hooks.push(Callback { place: Some(*place), ..Callback::new(FilterKind::Before, "prerequisite", hook) });
            }
        }
        for Definition { place, block, .. } in definitions {
            let callback = |block| Callback::new(FilterKind::Before, Cause::Main, Hook::Block(block));
            hooks.extend(block.map(|block| Callback {
                place: Some(*place),
                passes: Passes::Unknown,
                ..callback(block)
            }));
        }
        let place = definitions[0].place;
        let host = script_host(eval, place).singleton();
        eval.macros.entries.add(Entry::new(EntryKind::Task, task_name(name), place, host, Plan::Hooks(hooks)));
    }
}
