//! The outline of a method or a block that the app has written out.

use std::collections::BTreeSet;

use super::clauses::quiet_outcomes;
use super::{Clause, GuardId, GuardKind, Relay, Thrown, Verdict, Writer, verdict};
use crate::Name;
use crate::document::trace::{CallKind, Outcome};
use crate::infer::{self, CallFacts, Routine};
use crate::syntax::{Begin, Call, Kind, Node, ParamKind, Rescue, Var, VarScope};
use crate::trace::graph::{Graph, is_closure};
use crate::trace::source::Source;

/// A `rescue` clause whose body is being read.
struct Handling {
    guard: GuardId,
    clause: usize,
    variable: Option<Name>,
    /// The innermost guard around the clause itself.
    around: Option<GuardId>,
}

struct Reader<'w, 'a> {
    writer: &'w mut Writer<'a>,
    routine: Routine,
    source: Source<'a>,
    graph: Graph,
    handling: Vec<Handling>,
}

pub(super) fn outline<'a>(writer: &mut Writer<'a>, routine: Routine, source: Source<'a>) {
    let mut reader = Reader { graph: source.graph(Some(writer.facts)), writer, routine, source, handling: Vec::new() };
    source.code.params.iter().filter_map(|param| param.default.as_ref()).for_each(|default| reader.read(default));
    reader.read(source.code.body);
}

fn local_name(node: &Node) -> Option<Name> {
    match node.kind {
        Kind::Var(Var { scope: VarScope::Local, name }) => Some(name),
        _ => None,
    }
}

fn makes_closure(node: &Node) -> bool {
    matches!(node.kind, Kind::Lambda(_)) || node.as_call().is_some_and(|call| call.block.is_some() && is_closure(call))
}

impl Reader<'_, '_> {
    fn inside(&mut self, guard: GuardKind, read: impl FnOnce(&mut Self)) {
        let outer = self.writer.guard;
        self.writer.enter(guard);
        read(self);
        self.writer.guard = outer;
    }

    fn children(&mut self, node: &Node) {
        node.each_child(&mut |child| self.read(child));
    }

    fn read(&mut self, node: &Node) {
        let place = self.source.at(node.line);
        match &node.kind {
            Kind::Def(_) | Kind::Namespace(_) | Kind::Singleton(_) | Kind::Defined(_) => {}
            Kind::Assign(assign) if makes_closure(&assign.value) => {
                self.inside(GuardKind::Closure(local_name(&assign.target)), |this| this.children(&assign.value));
                self.read(&assign.target);
            }
            _ if makes_closure(node) => self.inside(GuardKind::Closure(None), |this| this.children(node)),
            Kind::Call(call) => self.call(call),
            Kind::Begin(begin) => self.begin(begin),
            _ => self.children(node),
        }
        match &node.kind {
            Kind::Yield(_) => _ = self.writer.add(place, "yield".into(), Vec::new(), Some(Relay::Yield)),
            Kind::Case(_) if self.graph.can_fail_to_match(node) => {
                self.raise(place.line, "in".into(), vec![Thrown::exactly("NoMatchingPatternError".into())]);
            }
            Kind::OpAssign(_, assign) => {
                if let Some(call) = assign.target.as_call()
                    && let Some(facts) = self.writer.facts.calls.get(&call.id.writer())
                {
                    self.writer.add_call(place, format!("{}=", call.name).into(), CallKind::Direct, facts);
                }
            }
            _ => {}
        }
        for implicit in self.writer.facts.implicit.get(&node.span).into_iter().flatten() {
            self.writer.add_call(place, implicit.method, CallKind::Callback, &implicit.call);
        }
    }

    fn call(&mut self, call: &Call) {
        call.receiver.iter().chain(&call.args).chain(call.block_arg.as_deref()).for_each(|operand| self.read(operand));
        if !self.graph.live_calls.contains(&call.id) {
            return;
        }
        let (unknown, place) = (CallFacts::default(), self.source.at(call.line));
        let facts = self.writer.facts.calls.get(&call.id).unwrap_or(&unknown);
        if facts.kind == infer::CallKind::Raise {
            return self.explicit_raise(call, facts);
        }
        self.writer.add_call(place, call.name, if call.is_super() { CallKind::Super } else { CallKind::Direct }, facts);
        if let Some(handling) = self.handling.len().checked_sub(1).filter(|_| self.callee_raises_again(call, facts)) {
            self.raise_again(call, handling);
        }
        let called_local = call.receiver.as_ref().and_then(local_name);
        if let Some(local) = called_local.filter(|_| matches!(call.name.as_str(), "call" | "[]" | "yield")) {
            let relay = if self.is_own_block(local) { Relay::Yield } else { Relay::Closure(local) };
            self.writer.add(place, call.name, Vec::new(), Some(relay));
        }
        let passed = call.block_arg.as_deref().and_then(local_name);
        if call.block.is_some() || passed.is_some() || call.is_super() {
            self.inside(self.around_block(call, facts), |this| match (&call.block, passed) {
                (Some(block), _) => this.read(&block.body),
                (_, Some(local)) if !this.is_own_block(local) => {
                    this.writer.add(place, call.name, Vec::new(), Some(Relay::Closure(local)));
                }
                _ => _ = this.writer.add(place, call.name, Vec::new(), Some(Relay::Yield)),
            });
        }
    }

    fn is_own_block(&self, local: Name) -> bool {
        self.source.code.params.iter().any(|param| param.kind == ParamKind::Block && param.name == local)
    }

    fn around_block(&self, call: &Call, facts: &CallFacts) -> GuardKind {
        let (world, place) = (self.writer.world, self.source.at(call.line));
        let swallows = |classes| {
            let outcomes = BTreeSet::from([Outcome::Swallowed]);
            GuardKind::Rescue(vec![Clause { place, classes, outcomes, wrapped_in: Vec::new() }])
        };
        let class_named = |node: &Node| {
            let known = world.program.constant(world.written(self.routine.code)?.lexical, node);
            known.and_then(|value| value.namespace()).map(|id| world.name(id)).or(node.constant_path().map(Name::from))
        };
        match call.name.as_str() {
            _ if facts.kind == infer::CallKind::Transaction => GuardKind::Transaction(place),
            _ if !facts.targets.is_empty() || call.receiver.is_some() => GuardKind::Block(self.writer.targets(facts)),
            "suppress" => swallows(call.args.iter().map(class_named).collect()),
            "loop" => swallows(vec![Some("StopIteration".into())]),
            _ => GuardKind::Block(Vec::new()),
        }
    }

    fn explicit_raise(&mut self, call: &Call, facts: &CallFacts) {
        // `raise error`, and the copies that `raise error.class, message` and `error.exception(message)` make.
        let mut subject = call.args.first();
        while let Some(inner) =
            subject.and_then(Node::as_call).filter(|it| matches!(it.name.as_str(), "class" | "new" | "exception"))
        {
            subject = inner.receiver.as_ref();
        }
        let variable = subject.and_then(local_name);
        let took_it = |handling: &Handling| call.args.is_empty() || variable.is_some() && handling.variable == variable;
        match self.handling.iter().rposition(took_it) {
            Some(handling) => self.raise_again(call, handling),
            None if facts.raises.is_empty() => self.raise(call.line, call.name, vec![Thrown::UNKNOWN]),
            None => self.raise(call.line, call.name, facts.raises.iter().copied().map(Thrown::exactly).collect()),
        }
    }

    /// As `def report(error) = raise error` does, when a clause gives it the exception.
    fn callee_raises_again(&self, call: &Call, facts: &CallFacts) -> bool {
        let variable = self.handling.last().and_then(|handling| handling.variable);
        let is_passed = variable.is_some() && call.args.iter().any(|argument| local_name(argument) == variable);
        let mut callees = facts.targets.iter().filter_map(|target| Source::of(self.writer.world, target.code));
        callees.any(|callee| {
            let is_param = |name| is_passed && callee.code.params.iter().any(|param| param.name == name);
            let rescues = callee.has_clauses();
            callee.code.body.any(|node| {
                let raise = node.as_call().filter(|call| call.name == "raise" && call.receiver.is_none());
                raise.is_some_and(|raise| {
                    raise.args.first().map_or(!rescues, |first| local_name(first).is_some_and(is_param))
                })
            })
        })
    }

    fn clause(&mut self, handling: usize) -> Option<&mut Clause> {
        let Handling { guard, clause, .. } = self.handling[handling];
        match &mut self.writer.outline.guards[guard].kind {
            GuardKind::Rescue(clauses) => clauses.get_mut(clause),
            _ => None,
        }
    }

    fn raise_again(&mut self, call: &Call, handling: usize) {
        let relay = Relay::Again(self.handling[handling].guard, self.handling[handling].clause);
        let Some(clause) = self.clause(handling) else { return };
        clause.outcomes.insert(Outcome::RaisedAgain);
        let raises = clause.classes.iter().map(|class| Thrown { class: *class, open: true }).collect();
        self.writer.add(self.source.at(call.line), call.name, raises, Some(relay));
    }

    fn raise(&mut self, line: u32, name: Name, raises: Vec<Thrown>) {
        let (outline, program) = (&self.writer.outline, &self.writer.world.program);
        let leaves = |handling: &Handling, thrown: Thrown| {
            let mut within = outline.guards_from(self.writer.guard).take_while(|id| Some(*id) != handling.around);
            !within.any(|id| match &outline.guards[id].kind {
                GuardKind::Rescue(all) => {
                    all.iter().any(|it| matches!(verdict(program, thrown, &it.classes), Verdict::Takes(_)))
                }
                other => matches!(other, GuardKind::Closure(_)),
            })
        };
        let pairs = (0..self.handling.len()).flat_map(|handling| raises.iter().map(move |thrown| (handling, *thrown)));
        let wrapping: Vec<_> = pairs.filter(|(at, thrown)| leaves(&self.handling[*at], *thrown)).collect();
        for (handling, thrown) in wrapping {
            let Some(clause) = self.clause(handling) else { continue };
            clause.outcomes.insert(Outcome::Wrapped);
            clause.wrapped_in.extend(thrown.class.filter(|class| !clause.wrapped_in.contains(class)));
        }
        self.writer.add(self.source.at(line), name, raises, None);
    }

    fn begin(&mut self, begin: &Begin) {
        let outer = self.writer.guard;
        if let Some(body) = begin.ensure.as_ref().filter(|body| !body.is_absent()) {
            let lets_through = self.graph.lets_exceptions_through(body);
            self.writer.enter(GuardKind::Ensure { place: self.source.at(body.line), lets_through });
        }
        let around = self.writer.guard;
        let guard = self.writer.enter(GuardKind::Rescue(begin.rescues.iter().map(|it| self.new_clause(it)).collect()));
        self.read(&begin.body);
        self.writer.guard = around;
        for (clause, rescue) in begin.rescues.iter().enumerate() {
            let variable = rescue.target.as_ref().and_then(local_name);
            self.handling.push(Handling { guard, clause, variable, around });
            self.read(&rescue.body);
            self.handling.pop();
        }
        begin.otherwise.iter().for_each(|otherwise| self.read(otherwise));
        self.writer.guard = outer;
        begin.ensure.iter().for_each(|body| self.read(body));
    }

    fn new_clause(&self, rescue: &Rescue) -> Clause {
        let named = |class: &Node| match self.writer.facts.rescued.get(&class.span).filter(|names| !names.is_empty()) {
            Some(names) => names.iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let mut classes: Vec<_> = rescue.classes.iter().flat_map(named).collect();
        classes.extend(rescue.classes.is_empty().then(|| Some("StandardError".into())));
        let outcomes = quiet_outcomes(&self.graph, rescue);
        Clause { place: self.source.at(rescue.line), classes, outcomes, wrapped_in: Vec::new() }
    }
}
