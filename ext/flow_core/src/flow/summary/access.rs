//! What can turn a caller away: filters, policies, checks in the action, and the hooks of a GraphQL resolver.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::effects::{Place, call_text};
use super::guards::{self, SuccessChecks};
use crate::Name;
use crate::document::{Check, CheckKind, FilterKind};
use crate::flow::Flow;
use crate::flow::body::{Call, Form, Op, OpKind};
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::infer::{Code, World};
use crate::program::Value;
use crate::rails::{Cause, Role, Sequence, access, is_graphql_member, is_rescued_by};
use crate::syntax::Kind;

/// The condition of what runs in another controller, which the action hands the request to.
pub const WHEN_IT_DISPATCHES: &str = "when it dispatches";

/// In the order that they run.
pub fn of(world: &World, flow: &Flow) -> Vec<Check> {
    let mut finder = Finder { world, flow, graph: &flow.graph, entered: FxHashSet::default(), checks: vec![] };
    if matches!(flow.graph[ENTRY].routine.code, Code::Request(_) | Code::Sequence(Sequence::Field(_))) {
        finder.search(ENTRY, None);
        finder.add_assertions_of_services();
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

/// What lies behind a call, in the code that handles the request itself.
#[derive(Default)]
struct Behind {
    /// Each with whether it is certain.
    rules: IndexSet<(Name, bool)>,
    raises: Vec<Name>,
    stops: bool,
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
                self.denial(Place { node, op }, outer);
            }
            let Some(call) = op.as_call() else { return };
            let is_late = call.is_for_handler || call.filter.as_ref().is_some_and(|it| it.kind == FilterKind::After);
            if !is_late && call.form != Form::Enqueue && call.cause != Some(Cause::Condition) {
                self.consider(Place { node, op }, call, outer);
            }
        });
    }

    fn add_assertions_of_services(&mut self) {
        let graph = self.graph;
        let certain: FxHashSet<NodeId> = graph.reachable(|_, link| link.certain).into_iter().collect();
        for node in graph.reachable(|_, _| true) {
            if self.handles_request(node) || graph[node].body.heading.is_template {
                continue;
            }
            Op::walk(&graph[node].body.ops, &mut |op| {
                if let Some(call) = op.as_call()
                    && let Some((method, given)) = call.method.zip(call.checked)
                    && access::is_assertion(&method)
                {
                    self.checks.push(Check {
                        kind: CheckKind::Authorization,
                        name: format!("{method} {given}").into(),
                        position: Place { node, op }.position(graph),
                        halts: vec![],
                        condition: Some(format!("in {}", graph[node].body.heading.id).into()),
                        is_filter: false,
                        uncertain: !certain.contains(&node),
                    });
                }
            });
        }
    }

    fn consider(&mut self, place: Place, call: &Call, outer: Option<Name>) {
        let graph = self.graph;
        let called = if call.is_super {
            graph[place.node].body.heading.method
        } else {
            call.method.filter(|_| call.cause.is_some())
        };
        let is_hook = called.is_some_and(|name| access::is_resolver_hook(&name));
        let named = call.method.or(call.label).and_then(|name| access::kind_of(&name));
        let condition = call.condition.or(outer);
        let check = |kind, name| Check {
            kind,
            name,
            position: place.position(graph),
            halts: vec![],
            condition,
            is_filter: false,
            uncertain: false,
        };
        if is_hook {
            for hook in graph[place.node].callees(call) {
                let (kind, name) = self.hook(hook);
                self.checks.push(Check { position: graph[hook].body.heading.position(), ..check(kind, name) });
                self.search(hook, condition);
            }
            return;
        }
        if call.filter.is_some() || named.is_some() {
            let behind = self.behind(place.node, call);
            let halts = self.statuses(call, &behind.raises);
            let is_unread = call.targets.is_empty() && !call.method.is_some_and(|name| name.ends_with('?'));
            let kind =
                named.filter(|_| behind.stops || is_unread).or_else(|| access::kind_of_statuses(&call.statuses.codes));
            let is_check = named.is_some() || kind.is_some() || !call.statuses.codes.is_empty();
            for &(rule, certain) in behind.rules.iter().filter(|_| is_check) {
                self.checks.push(Check {
                    halts: halts.clone(),
                    uncertain: !certain,
                    ..check(CheckKind::Authorization, rule)
                });
            }
            let is_told = !behind.rules.is_empty() && kind != Some(CheckKind::Authentication);
            if !is_told && (kind.is_some() || call.filter.is_some() && !call.statuses.codes.is_empty()) {
                let name = call.checked.map_or(call_text(call), |given| format!("{} {given}", call_text(call)).into());
                self.checks.push(Check {
                    halts,
                    is_filter: call.filter.is_some(),
                    ..check(kind.unwrap_or(CheckKind::Other), name)
                });
            }
            if is_check && is_told || named.is_some() && kind.is_some() && call.filter.is_none() {
                return;
            }
        } else if call.form == Form::Response {
            return self.refusal(place, call);
        }
        for callee in graph[place.node]
            .callees(call)
            .filter(|&callee| self.handles_request(callee) && !self.world.is_stub(graph[callee].routine))
            .collect::<Vec<_>>()
        {
            let is_dispatched = matches!(graph[callee].routine.code, Code::Request(_));
            self.search(callee, if is_dispatched { Some(WHEN_IT_DISPATCHES.into()) } else { condition });
        }
    }

    /// A filter's block or the action raises that access is denied. A method that does so is a check by its own name.
    fn denial(&mut self, place: Place, condition: Option<Name>) {
        let node = &self.graph[place.node];
        let is_action =
            self.graph[ENTRY].links().any(|(link, to)| to == place.node && link.cause == Some(Cause::Action));
        if (is_action || matches!(node.routine.code, Code::Closure(_)))
            && let Some(guard) = guards::of(self.graph, place, SuccessChecks::AreIgnored)
            && !guard.condition.starts_with("rescue")
        {
            self.checks.push(Check {
                kind: CheckKind::Authorization,
                name: format!("refuses {}", guard.condition).into(),
                position: place.position(self.graph),
                halts: vec![],
                condition,
                is_filter: false,
                uncertain: false,
            });
        }
    }

    /// A 401 or a 403 that the action gives under a condition of its own.
    fn refusal(&mut self, place: Place, call: &Call) {
        let is_action =
            self.graph[ENTRY].links().any(|(link, node)| node == place.node && link.cause == Some(Cause::Action));
        if is_action
            && let [status] = call.statuses.codes[..]
            && let Some(kind) = access::kind_of_statuses(&[status])
            && let Some(guard) = guards::of(self.graph, place, SuccessChecks::AreIgnored)
            && !guard.condition.starts_with("rescue")
        {
            let (name, position) = (format!("refuses {}", guard.condition).into(), place.position(self.graph));
            self.checks.push(Check {
                kind,
                name,
                position,
                halts: vec![status],
                condition: None,
                is_filter: false,
                uncertain: false,
            });
        }
    }

    /// The controller's code, a gem's, and that of the resolver that answers.
    fn handles_request(&self, node: NodeId) -> bool {
        let (routine, heading) = (self.graph[node].routine, &self.graph[node].body.heading);
        let is_near = self.graph.is_own(node)
            || self.world.role(routine.receiver) == Role::Controller
            || self.world.is_stub(routine)
            || is_graphql_member(&self.world.program, routine.receiver.class());
        is_near && !heading.is_template && !matches!(routine.code, Code::Sequence(Sequence::Selection(_)))
    }

    fn behind(&self, node: NodeId, call: &Call) -> Behind {
        let (graph, program) = (self.graph, &self.world.program);
        let mut behind = Behind { stops: call.may_respond() || !call.raises.is_empty(), ..Behind::default() };
        let mut nodes: IndexSet<(NodeId, bool)> = graph[node].callees(call).map(|callee| (callee, true)).collect();
        let mut next = 0;
        while let Some(&(node, certain)) = nodes.get_index(next) {
            next += 1;
            let heading = &graph[node].body.heading;
            let is_own_rule = |method: &Name| {
                access::is_rule(program, graph[node].routine.receiver.class(), method)
                    && program[graph[node].routine.receiver.class()].is_own()
            };
            if let Some(method) = heading.method.filter(is_own_rule)
                && (!self.world.is_stub(graph[node].routine)
                    || method.ends_with('?') && !matches!(method.as_str(), "allowed_to?" | "check?"))
            {
                behind.rules.insert((format!("{}#{method}", heading.unit).into(), certain));
            } else if self.handles_request(node) || heading.method.is_some_and(|name| access::kind_of(&name).is_some())
            {
                Op::walk(&graph[node].body.ops, &mut |op| {
                    if let OpKind::Raise(raise) = &op.kind {
                        behind.stops = true;
                        behind.raises.extend(&raise.classes);
                    }
                });
                nodes.extend(
                    graph[node]
                        .links()
                        .filter(|(link, _)| !link.enqueued)
                        .map(|(link, to)| (to, certain && link.certain)),
                );
            }
        }
        behind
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

    /// A hook goes by its module, and by the constants of the resolver that it reads as `self.class::NAME`.
    fn hook(&self, node: NodeId) -> (CheckKind, Name) {
        let (routine, heading, program) =
            (self.graph[node].routine, &self.graph[node].body.heading, &self.world.program);
        let (owner, mut values) = (heading.owner.unwrap_or(heading.unit), IndexSet::new());
        if let Some(written) = self.world.written(routine.code) {
            written.body.walk(&mut |node| {
                if let Kind::Const(constant) = &node.kind
                    && constant.parent.as_ref().is_some_and(|it| it.as_call().is_some())
                {
                    values.extend(
                        program
                            .constant_under(routine.receiver.class(), constant.name)
                            .and_then(Value::names)
                            .into_iter()
                            .flatten(),
                    );
                }
            });
        }
        let given: Vec<_> = values.iter().map(|value: &Name| value.as_str()).collect();
        let name = format!("{owner}#{} {}", heading.method.unwrap_or_default(), given.join(", "));
        let by_method = if heading.owner.is_none() || name.contains("#authorized?") {
            CheckKind::Authorization
        } else {
            CheckKind::Other
        };
        (access::kind_of(&owner).unwrap_or(by_method), name.trim_end().into())
    }
}
