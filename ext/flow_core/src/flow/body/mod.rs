//! What one routine does, as typed operations. Every question about behaviour reads this, and none reads syntax again.

mod calls;
mod control;
mod decisions;
mod formats;
mod heading;
mod index;
mod op;
mod plans;
mod raises;
mod scopes;

mod stubs;

use control::Lowering;
pub use heading::{Heading, id};
pub use index::{Link, Relay, Site, SiteId, Thrown};
pub use op::*;
pub(super) use plans::RequestOps;
pub use scopes::{Catcher, Scope, ScopeId, ScopeKind};

use super::export::Exports;
use crate::Name;
use crate::document::query::Position;
use crate::document::{Condition, Unmodelled};
use crate::infer::{Code, Facts, Routine, Statuses, World};
use crate::program::{Body as MethodBody, Visibility};
use crate::rails::Sql;
use crate::syntax::{File, Node};

#[derive(Debug, Default)]
pub struct Body {
    pub heading: Heading,
    pub ops: Vec<Op>,
    /// One for each target of each call, in the order of the operations.
    pub links: Vec<Link>,
    pub scopes: Vec<Scope>,
    /// Each place from which an exception can come, in the order of the operations.
    pub sites: Vec<Site>,
    /// Each exception that it raises itself, with the innermost scope around that place.
    pub raises: Vec<(Name, Option<ScopeId>)>,
    /// The same for each place that runs its block.
    pub yields: Vec<Option<ScopeId>>,
    /// It also gives its block to other code as a value.
    pub hands_block_over: bool,
    pub writes: Vec<Sql>,
    pub enqueues: Vec<Name>,
    pub reads: Vec<Name>,
    /// One of its calls sends a query for each element of a collection.
    pub repeats_reads: bool,
    /// The templates that it asks for and the app does not have.
    pub missing_templates: Vec<(Position, Name)>,
    pub permits: Vec<Name>,
    pub statuses: Statuses,
    /// The conditions under which it leaves code out because the environment is production.
    pub left_out: Vec<Condition>,
    /// Each call into a gem that is not modelled.
    pub unmodelled: Vec<Unmodelled>,
    /// A call that may hide the app's code was not followed.
    pub incomplete: bool,
    pub is_private: bool,
    pub(super) exports: Exports,
}

impl Body {
    /// `shown_at` is the line of the app at which the code of a stub is shown.
    pub(super) fn of(world: &World, routine: Routine, facts: &Facts, shown_at: Option<Position>) -> Self {
        let (heading, written) = (Heading::of(world, routine), world.written(routine.code));
        let mut lowering = Lowering::new(world, facts, written.as_ref().map(|written| &*world.program[written.file]));

        let mut ops = match (written, routine.code, &facts.delegation) {
            (Some(written), ..) => lowering.method(written.params, written.body),
            (_, Code::Request(_), _) => {
                let mut ops = RequestOps::of(world, routine, facts, heading.position());
                ops.action.append(&mut ops.render);
                return ops.into_body(world, facts);
            }
            (_, Code::Method(id), Some(call))
                if let MethodBody::Delegate { to, method, .. } = world.program[id].body =>
            {
                lowering.delegation(call, to, method, heading.line)
            }
            _ => {
                let mut ops = lowering.stages(&facts.plan.stages, heading.line);
                lowering.implicit(&facts.plan.calls, heading.line, None, &mut ops);
                ops
            }
        };
        let is_private = heading.method.and_then(|name| world.find(routine.receiver.side, name)).is_some_and(|entry| {
            routine.code == Code::Method(entry.method)
                && !heading.is_template
                && entry.visibility != Visibility::Public
                && heading.method != Some("initialize".into())
        });
        let Some(position) = shown_at else {
            let (left_out, unmodelled) = (lowering.left_out.take(), lowering.unmodelled.take());
            return Self { left_out, unmodelled, is_private, ..Self::new(world, heading, ops, facts) };
        };
        stubs::move_to(&mut ops, position.line);
        Self::new(world, heading.at(position), ops, facts)
    }

    /// Of code that belongs to no method of an app.
    pub(super) fn of_snippet(world: &World, file: &File, code: &Node, facts: &Facts) -> Self {
        Self::new(world, Heading::default(), Lowering::new(world, facts, Some(file)).method(&[], code), facts)
    }

    fn new(world: &World, heading: Heading, mut ops: Vec<Op>, facts: &Facts) -> Self {
        let mut body = Self { heading, ..Self::default() };
        index::fill(&mut body, world, &mut ops);
        facts.each_call(&mut |call| {
            body.permits.extend(&call.permits);
            body.statuses.add(&call.statuses);
        });

        ops.shrink_to_fit();
        Self { ops, ..body }
    }
}
