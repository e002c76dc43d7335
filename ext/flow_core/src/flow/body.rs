//! One routine's step, with what a flow needs to know of it without reading its operations again.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::operations::Builder;
use super::steps;
use crate::Name;
use crate::document::{Effect, Handler, Operation, OperationType, Reason, Step};
use crate::infer::{Code, Facts, Routine, Staged, Statuses, World};
use crate::program::{Body as MethodBody, Visibility};

#[derive(Debug, Default)]
pub struct Body {
    pub step: Step,
    /// In the order of the operations.
    pub links: Vec<Link>,
    /// Each exception that it raises itself, with the classes that are rescued around that place.
    pub raises: Vec<(Name, Arc<[Name]>)>,
    pub writes: Vec<Name>,
    pub enqueues: Vec<Name>,
    pub permits: Vec<Name>,
    pub statuses: Statuses,
    /// What it leaves unsaved for an autosave, and what its own autosaves wait for.
    pub(super) stages: Vec<Staged>,
    pub(super) needs: Vec<Staged>,
    /// A call that may hide the app's code was not followed.
    pub incomplete: bool,
    pub is_private: bool,
}

#[derive(Debug)]
pub struct Link {
    pub routine: Routine,
    pub id: Name,
    /// A call on another object, which counts towards `max_depth`.
    pub leaves_self: bool,
    pub enqueued: bool,
    /// Neither inferred nor one of several.
    pub certain: bool,
    /// A filter or a callback, which Rails calls whether or not it is private.
    pub by_rails: bool,
    /// The classes that are rescued around the call.
    pub rescued: Arc<[Name]>,
}

impl Body {
    /// `met` has a bit for each of `needs`.
    pub(super) fn of(world: &World, routine: Routine, facts: &Facts, met: u64) -> Self {
        let (step, written) = (steps::heading(world, routine), world.written(routine.code));
        let mut builder = Builder::new(world, facts, written.as_ref().map(|written| &*world.program[written.file]));
        let mut needs = vec![];
        let operations = match (written, routine.code) {
            (Some(written), _) => builder.method(written.params, written.body),
            (None, Code::Sequence(sequence)) => {
                let stages = world.rails.stages(&world.program, routine.receiver.class(), sequence);
                builder.stages(&stages, &step, &mut facts.hooks.iter(), &mut |needed| {
                    needs.push(needed);
                    met & Self::bit(needs.len() - 1) != 0
                })
            }
            (None, Code::Method(id)) if let MethodBody::Delegate { to, method } = world.program[id].body => {
                facts.hooks.iter().flat_map(|hook| builder.delegation(&hook.call, to, method, step.line)).collect()
            }
            _ => vec![],
        };
        let is_private = step.method.and_then(|name| world.find(routine.receiver.side, name)).is_some_and(|entry| {
            routine.code == Code::Method(entry.method)
                && entry.visibility != Visibility::Public
                && step.method != Some("initialize".into())
        });
        Self { needs, is_private, ..Self::new(step, operations, &builder.linked, &[facts]) }
    }

    /// Needs past the last bit share it.
    pub(super) fn bit(need: usize) -> u64 {
        1 << need.min(63)
    }

    pub(super) fn new(
        step: Step,
        mut operations: Vec<Operation>,
        linked: &FxHashMap<Name, Routine>,
        facts: &[&Facts],
    ) -> Self {
        let mut body = Self::default();
        body.read(&operations, &Arc::default(), linked);
        for facts in facts {
            facts.each_call(&mut |call| {
                body.stages.extend(&call.stages);
                body.permits.extend(&call.permits);
                body.statuses.add(&call.statuses);
            });
        }
        body.stages.sort_unstable();
        operations.shrink_to_fit();
        Self { step: Step { operations: operations.into(), ..step }, ..body }
    }

    fn read(&mut self, operations: &[Operation], rescued: &Arc<[Name]>, linked: &FxHashMap<Name, Routine>) {
        let mut rescued = rescued.clone();
        for operation in operations {
            let swallowed = operation
                .handlers
                .iter()
                .filter(|handler| !raises_again(handler))
                .flat_map(|handler| &handler.exceptions);
            let caught: Vec<Name> =
                swallowed.chain(&operation.rescues).copied().chain(turned_into_false(operation)).collect();
            let inner =
                if caught.is_empty() { rescued.clone() } else { rescued.iter().copied().chain(caught).collect() };
            let rescues_its_target =
                operation.nested.is_empty() && operation.filter.is_none() && operation.handlers.is_empty();
            self.note(operation, if rescues_its_target { &inner } else { &rescued }, linked);
            self.read(&operation.nested, &inner, linked);
            operation.bodies().skip(1).for_each(|body| self.read(body, &rescued, linked));
            // An around filter's block is all that follows it.
            if operation.filter.is_some() {
                rescued = inner;
            }
        }
    }

    fn note(&mut self, operation: &Operation, rescued: &Arc<[Name]>, linked: &FxHashMap<Name, Routine>) {
        let is_cascade = operation.effect.is_some() && operation.label.is_some();
        let enqueued = operation.op_type == OperationType::Async;
        self.links.extend(operation.links().filter_map(|id| {
            Some(Link {
                routine: *linked.get(&id)?,
                id,
                leaves_self: enqueued || is_cascade || operation.target.is_some_and(|target| target != "self"),
                enqueued,
                certain: operation.step.is_some() && !operation.inferred,
                by_rails: operation.filter.is_some() || operation.callback.is_some(),
                rescued: rescued.clone(),
            })
        }));
        let raised = operation.exception.filter(|_| operation.op_type == OperationType::Raise);
        self.raises.extend(raised.iter().chain(&operation.raises).map(|&exception| (exception, rescued.clone())));
        self.writes.extend(&operation.writes);
        self.enqueues.extend(&operation.enqueues);
        self.incomplete |= matches!(operation.reason, Some(Reason::UnknownReceiver | Reason::Dynamic));
    }
}

/// Whether a `raise` in a `rescue` clause may raise what the clause took. None is a class that is not known.
pub(super) fn lets_out(raised: Option<Name>, rescued: &[Name]) -> bool {
    raised.is_none_or(|raised| rescued.contains(&raised))
}

fn raises_again(handler: &Handler) -> bool {
    let mut again = false;
    Operation::walk(&handler.ops, &mut |operation| {
        again |= operation.op_type == OperationType::Raise && lets_out(operation.exception, &handler.exceptions);
    });
    again
}

/// `save` and its kin give false where a callback raises what their bang forms would.
fn turned_into_false(operation: &Operation) -> Option<Name> {
    let saves =
        matches!(operation.method?.as_str(), "save" | "update" | "create" | "find_or_create_by" | "first_or_create");
    (saves && operation.effect == Some(Effect::Write)).then(|| "ActiveRecord::RecordInvalid".into())
}
