//! Turns a body into operations, in the order that Ruby evaluates it.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::document::{Branch, Effect, Handler, Operation, OperationType, Reason};
use crate::infer::{CallKind, Facts, Routine, World};
use crate::syntax::{Assign, Begin, Case, File, Jump, Kind, Loop, LoopForm, Node, Param, Quote, Span};

/// Where an expression stands, which decides whether a call that reaches none of the app's code is listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// The method's last statement.
    Last,
    /// Any other statement, or the value of an assignment.
    Statement,
    /// A receiver, an argument or a condition.
    Inner,
}

pub(super) struct Builder<'a> {
    pub world: &'a World,
    pub facts: &'a Facts,
    /// None for a routine that has no code of its own.
    pub file: Option<&'a File>,
    /// The routine behind each step id that an operation links to.
    pub linked: FxHashMap<Name, Routine>,
}

impl<'a> Builder<'a> {
    pub fn new(world: &'a World, facts: &'a Facts, file: Option<&'a File>) -> Self {
        Self { world, facts, file, linked: FxHashMap::default() }
    }

    pub fn text(&self, span: Span) -> Name {
        self.file.map(|file| file.excerpt(span)).unwrap_or_default()
    }

    pub fn method(&mut self, params: &[Param], body: &Node) -> Vec<Operation> {
        let mut operations = vec![];
        for param in params.iter().filter(|param| !self.facts.always_given.contains(&param.name)) {
            let Some(default) = &param.default else { continue };
            let then_ops = self.list(default, Position::Inner);
            operations.extend(conditional(
                "unless",
                || format!("{} is given", param.name).into(),
                default.line,
                then_ops,
                vec![],
            ));
        }
        self.add(body, Position::Last, &mut operations);
        operations
    }

    pub fn list(&mut self, node: &Node, position: Position) -> Vec<Operation> {
        let mut operations = vec![];
        self.add(node, position, &mut operations);
        operations.shrink_to_fit();
        operations
    }

    pub fn add(&mut self, node: &Node, position: Position, out: &mut Vec<Operation>) {
        let not_last = if position == Position::Last { Position::Statement } else { position };
        match &node.kind {
            Kind::Call(call) => self.call(call, position, out),
            Kind::Seq(statements) => {
                for (index, statement) in statements.iter().enumerate() {
                    self.add(
                        statement,
                        if index + 1 == statements.len() { position } else { Position::Statement },
                        out,
                    );
                    let raises = statement
                        .as_call()
                        .and_then(|call| self.facts.calls.get(&call.id))
                        .is_some_and(|call| call.kind == CallKind::Raise);
                    if raises || matches!(statement.kind, Kind::Jump(..)) {
                        break;
                    }
                }
            }
            Kind::Assign(assign) => {
                self.add(&assign.value, Position::Statement, out);
                self.add(&assign.target, Position::Inner, out);
            }
            Kind::OpAssign(operator, assign) => self.op_assign(*operator, assign, out),
            Kind::If(branch) => {
                self.add(&branch.condition, Position::Inner, out);
                let (then_ops, else_ops) = (self.list(&branch.then, position), self.list(&branch.otherwise, position));
                let kind = if branch.unless { "unless" } else { "if" };
                out.extend(conditional(
                    kind,
                    || self.text(branch.condition.span),
                    branch.condition.line,
                    then_ops,
                    else_ops,
                ));
            }
            Kind::And(sides) | Kind::Or(sides) => {
                self.add(&sides[0], not_last, out);
                let (kind, then_ops) =
                    (if matches!(node.kind, Kind::And(_)) { "if" } else { "unless" }, self.list(&sides[1], position));
                out.extend(conditional(kind, || self.text(sides[0].span), node.line, then_ops, vec![]));
            }
            Kind::Case(case) => self.case(case, node.line, position, out),
            Kind::Loop(repeat) => self.repeat(repeat, node.line, out),
            Kind::Begin(begin) => self.begin(begin, position, out),
            Kind::Jump(jump, value) => {
                self.add(value, Position::Statement, out);
                let kind = match jump {
                    Jump::Return => None,
                    Jump::Next => Some("next"),
                    Jump::Break => Some("break"),
                    Jump::Redo => Some("redo"),
                    Jump::Retry => Some("retry"),
                };
                let is_early = position != Position::Last || matches!(jump, Jump::Redo | Jump::Retry);
                out.extend(is_early.then(|| Operation {
                    kind: kind.map(Name::new),
                    ..Operation::new(OperationType::Return, node.line)
                }));
            }
            Kind::Yield(args) => {
                args.iter().for_each(|arg| self.add(arg, Position::Inner, out));
                out.push(Operation::new(OperationType::Yield, node.line));
            }
            Kind::Lambda(block) => {
                let nested = self.list(&block.body, Position::Last);
                let lambda =
                    Operation { label: Some("lambda".into()), ..Operation::new(OperationType::Call, node.line) };
                out.extend((!nested.is_empty()).then(|| Operation {
                    nested,
                    condition: Some("if it is called".into()),
                    ..lambda
                }));
            }
            Kind::Interpolated(quote, parts) => self.interpolated(*quote, parts, node, out),
            Kind::Def(_) | Kind::Namespace(_) | Kind::Singleton(_) | Kind::Defined(_) => {}
            _ => node.each_child(&mut |child| self.add(child, Position::Inner, out)),
        }
    }

    fn interpolated(&mut self, quote: Quote, parts: &[Node], whole: &Node, out: &mut Vec<Operation>) {
        for part in parts {
            self.add(part, Position::Inner, out);
            let implicit = self.facts.implicit.get(&part.span).map_or(&[][..], Vec::as_slice);
            self.implicit(implicit, part.line, || Some(part.span), out);
        }
        if quote == Quote::Shell {
            let mut command =
                Operation { label: Some(self.text(whole.span)), ..Operation::new(OperationType::Call, whole.line) };
            (command.effect, command.detail) = (Some(Effect::Io), Some("shell".into()));
            command.unlink(Reason::External);
            out.push(command);
        }
    }

    fn op_assign(&mut self, operator: Name, assign: &Assign, out: &mut Vec<Operation>) {
        self.add(&assign.target, Position::Inner, out);
        let mut assigning = self.list(&assign.value, Position::Statement);
        if let Some(call) = assign.target.as_call() {
            self.writer(call, &mut assigning);
        }
        match operator.as_str() {
            "||" => out.extend(conditional(
                "unless",
                || self.text(assign.target.span),
                assign.target.line,
                assigning,
                vec![],
            )),
            "&&" => {
                out.extend(conditional("if", || self.text(assign.target.span), assign.target.line, assigning, vec![]))
            }
            _ => out.extend(assigning),
        }
    }

    fn case(&mut self, case: &Case, line: u32, position: Position, out: &mut Vec<Operation>) {
        case.subject.iter().for_each(|subject| self.add(subject, Position::Inner, out));
        let mut arms: Vec<(Vec<Operation>, Branch)> = vec![];
        for arm in &case.arms {
            let mut tests: Vec<_> = arm.tests.iter().flat_map(|test| self.list(test, Position::Inner)).collect();
            // A pattern's guard runs only once the pattern has matched.
            let mut ops = if matches!(arm.tests[..], [Node { kind: Kind::Pattern(_), .. }]) {
                std::mem::take(&mut tests)
            } else {
                vec![]
            };
            self.add(&arm.body, position, &mut ops);
            let span =
                arm.tests.first().zip(arm.tests.last()).map(|(first, last)| Span { end: last.span.end, ..first.span });
            arms.push((tests, Branch { when: self.text(span.unwrap_or_default()), line: arm.line, ops }));
        }
        let mut else_ops = case.otherwise.as_ref().map(|otherwise| self.list(otherwise, position)).unwrap_or_default();
        let subject = case.subject.as_ref().map(|subject| self.text(subject.span));
        // A test that calls something runs only once the arms above have failed, so it starts a `case` in their `else`.
        let mut branches = vec![];
        for (index, (mut tests, branch)) in arms.into_iter().enumerate().rev() {
            let line = if index == 0 { line } else { branch.line };
            branches.insert(0, branch);
            if index == 0 || !tests.is_empty() {
                tests.extend(branching("case", subject, line, std::mem::take(&mut branches), else_ops));
                else_ops = tests;
            }
        }
        out.extend(else_ops);
    }

    fn repeat(&mut self, repeat: &Loop, line: u32, out: &mut Vec<Operation>) {
        let (head, body) = (self.list(&repeat.head, Position::Inner), self.list(&repeat.body, Position::Statement));
        let (kind, before, nested) = match repeat.form {
            LoopForm::For(_) => ("for", head, body),
            ref form => {
                let kind = if matches!(form, LoopForm::While) { "while" } else { "until" };
                (kind, vec![], if repeat.body_first { [body, head] } else { [head, body] }.concat())
            }
        };
        out.extend(before);
        let (kind, condition) = (Some(kind.into()), Some(self.text(repeat.head.span)));
        out.extend((!nested.is_empty()).then(|| Operation {
            kind,
            condition,
            nested,
            ..Operation::new(OperationType::Loop, line)
        }));
    }

    fn begin(&mut self, begin: &Begin, position: Position, out: &mut Vec<Operation>) {
        let mut rescue = Operation::new(OperationType::Rescue, begin.body.line);
        rescue.nested = self.list(&begin.body, if begin.otherwise.is_some() { Position::Statement } else { position });
        for clause in &begin.rescues {
            let names = |class: &Node| {
                self.facts
                    .rescued
                    .get(&class.span)
                    .filter(|names| !names.is_empty())
                    .cloned()
                    .unwrap_or_else(|| vec![self.text(class.span)])
            };
            let exceptions = if clause.classes.is_empty() {
                vec!["StandardError".into()]
            } else {
                clause.classes.iter().flat_map(names).collect()
            };
            rescue.handlers.push(Handler { exceptions, line: clause.line, ops: self.list(&clause.body, position) });
        }
        rescue.else_ops = begin.otherwise.as_ref().map(|otherwise| self.list(otherwise, position)).unwrap_or_default();
        rescue.ensure_ops =
            begin.ensure.as_ref().map(|ensure| self.list(ensure, Position::Statement)).unwrap_or_default();
        if rescue.bodies().any(|body| !body.is_empty()) {
            out.push(rescue);
        }
    }
}

/// None when neither branch has an operation.
fn conditional(
    kind: &str,
    condition: impl FnOnce() -> Name,
    line: u32,
    then_ops: Vec<Operation>,
    else_ops: Vec<Operation>,
) -> Option<Operation> {
    let plain =
        Operation { kind: Some(kind.into()), then_ops, else_ops, ..Operation::new(OperationType::Conditional, line) };
    let has_operations = plain.bodies().any(|body| !body.is_empty());
    has_operations.then(|| Operation { condition: Some(condition()), ..plain })
}

pub(super) fn branching(
    kind: &str,
    condition: Option<Name>,
    line: u32,
    branches: Vec<Branch>,
    else_ops: Vec<Operation>,
) -> Option<Operation> {
    let whole = Operation {
        kind: Some(kind.into()),
        condition,
        branches,
        else_ops,
        ..Operation::new(OperationType::Conditional, line)
    };
    let has_operations = whole.bodies().any(|body| !body.is_empty());
    has_operations.then_some(whole)
}
