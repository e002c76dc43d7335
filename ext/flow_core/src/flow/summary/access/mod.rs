//! What can turn a caller away: filters, policies, checks in the action, and the hooks of a GraphQL resolver.

mod behind;
mod hooks;
mod services;

use behind::Behind;
use rustc_hash::FxHashSet;
pub use services::questions;

use super::effects::{Place, call_text};
use super::guards::{self, SuccessChecks};
use crate::Name;
use crate::document::{Check, CheckKind, FilterKind, WHEN_IT_DISPATCHES};
use crate::flow::Flow;
use crate::flow::body::{Call, Form, Op, OpKind};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::infer::{Code, World};
use crate::rails::{Cause, Role, Sequence, access, is_graphql_member, is_rescued_by};

/// In the order that they run.
pub fn of(world: &World, flow: &Flow) -> Vec<Check> {
    let mut finder = Finder { world, flow, graph: &flow.graph, entered: FxHashSet::default(), checks: vec![] };
    if matches!(flow.graph[ENTRY].routine.code, Code::Request(_) | Code::Sequence(Sequence::Field(_))) {
        finder.search(ENTRY, None);
        finder.checks.extend(services::assertions(world, &flow.graph));
    }
    let mut named = FxHashSet::default();
    finder.checks.retain(|check| named.insert(check.name));
    finder.checks
}

struct Finder<'a> {
    world: &'a World,
    flow: &'a Flow,
    graph: &'a Graph,
    entered: FxHashSet<NodeId>,
    checks: Vec<Check>,
}

impl Finder<'_> {
    /// `outer` is a condition under which the node runs.
    fn search(&mut self, node: NodeId, outer: Option<Name>) {
        if !self.entered.insert(node) {
            return;
        }
        let graph = self.graph;
        Op::walk(&graph[node].body.ops, &mut |op| {
            if let OpKind::Raise(raise) = &op.kind
                && raise.classes.iter().any(|class| access::is_denial(class))
            {
                self.refusal(Place { node, op }, CheckKind::Authorization, vec![], outer);
            }
            let Some(call) = op.as_call() else { return };
            let is_late = call.is_for_handler || call.filter.as_ref().is_some_and(|it| it.kind == FilterKind::After);
            if !is_late && call.form != Form::Enqueue && call.cause != Some(Cause::Condition) {
                self.consider(Place { node, op }, call, outer);
            }
        });
    }

    fn consider(&mut self, place: Place, call: &Call, outer: Option<Name>) {
        let (graph, condition) = (self.graph, call.condition.or(outer));
        if hooks::is_called_by(graph, place.node, call) {
            for hook in graph[place.node].callees(call) {
                self.checks.push(Check { condition, ..hooks::check_of(self.world, graph, hook) });
                self.search(hook, condition);
            }
            return;
        }
        let named = call.method.or(call.label).and_then(|name| access::kind_of(&name));
        if call.filter.is_some() || named.is_some() {
            if self.add_checks_of(place, call, named, condition) {
                return;
            }
        } else if call.form == Form::Response {
            if let [status] = call.statuses.codes[..]
                && let Some(kind) = access::kind_of_statuses(&[status])
                && self.is_action(place.node)
            {
                self.refusal(place, kind, vec![status], None);
            }
            return;
        }
        for callee in graph[place.node].callees(call) {
            if handles_request(self.world, graph, callee) && !self.world.is_stub(graph[callee].routine) {
                let is_dispatched = matches!(graph[callee].routine.code, Code::Request(_));
                self.search(callee, if is_dispatched { Some(WHEN_IT_DISPATCHES.into()) } else { condition });
            }
        }
    }

    /// For a filter, or a call that is `named` as a check. True if that tells all that lies behind the call.
    fn add_checks_of(&mut self, place: Place, call: &Call, named: Option<CheckKind>, condition: Option<Name>) -> bool {
        let behind = Behind::of(self.world, self.graph, place.node, call);
        let (halts, position) = (self.statuses(call, &behind.raises), place.position(self.graph));
        let check = |kind, name| Check { halts: halts.clone(), condition, ..Check::new(kind, name, position) };
        let is_unread = call.targets.is_empty() && !call.method.is_some_and(|name| name.ends_with('?'));
        let kind =
            named.filter(|_| behind.stops || is_unread).or_else(|| access::kind_of_statuses(&call.statuses.codes));
        let is_check = named.is_some() || kind.is_some() || !call.statuses.codes.is_empty();
        for &(rule, certain) in behind.rules.iter().filter(|_| is_check) {
            self.checks.push(Check { uncertain: !certain, ..check(CheckKind::Authorization, rule) });
        }
        let is_told = !behind.rules.is_empty() && kind != Some(CheckKind::Authentication);
        if !is_told && (kind.is_some() || call.filter.is_some() && !call.statuses.codes.is_empty()) {
            let name = call.checked.map_or(call_text(call), |given| format!("{} {given}", call_text(call)).into());
            self.checks
                .push(Check { is_filter: call.filter.is_some(), ..check(kind.unwrap_or(CheckKind::Other), name) });
        }
        is_check && is_told || named.is_some() && kind.is_some() && call.filter.is_none()
    }

    /// The action or a filter's block turns the caller away under a condition. A method that does so is a check by its name.
    fn refusal(&mut self, place: Place, kind: CheckKind, halts: Vec<u16>, condition: Option<Name>) {
        if (self.is_action(place.node) || matches!(self.graph[place.node].routine.code, Code::Closure(_)))
            && let Some(guard) = guards::of(self.graph, place, SuccessChecks::AreIgnored)
            && !guard.condition.starts_with("rescue")
        {
            let check = Check::new(kind, format!("refuses {}", guard.condition), place.position(self.graph));
            self.checks.push(Check { halts, condition, ..check });
        }
    }

    fn is_action(&self, node: NodeId) -> bool {
        self.graph[ENTRY].links().any(|(link, to)| to == node && link.cause == Some(Cause::Action))
    }

    fn statuses(&self, call: &Call, raises: &[Name]) -> Vec<u16> {
        let is_taken_as = |listed: Name| raises.iter().any(|&class| is_rescued_by(&self.world.program, class, listed));
        let answers = self.flow.answers.iter().filter(|answer| answer.exception.is_some_and(is_taken_as));
        let mut statuses: Vec<u16> =
            answers.filter_map(|answer| answer.status).chain(call.statuses.codes.iter().copied()).collect();
        statuses.sort_unstable();
        statuses.dedup();
        statuses
    }
}

/// The controller's code, a gem's, and that of the resolver that answers.
fn handles_request(world: &World, graph: &Graph, node: NodeId) -> bool {
    let (routine, heading) = (graph[node].routine, &graph[node].body.heading);
    let is_near = graph.is_own(node)
        || world.role(routine.receiver) == Role::Controller
        || world.is_stub(routine)
        || is_graphql_member(&world.program, routine.receiver.class());
    is_near && !heading.is_template && !matches!(routine.code, Code::Sequence(Sequence::Selection(_)))
}
