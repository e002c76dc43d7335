//! Lowers a body's syntax to operations, in the order that Ruby evaluates it.

use std::cell::{Cell, RefCell};

use super::raises::{Handling, unmatched};
use super::{Arm, Branch, BranchForm, Call, Guard, Op, OpKind, Repeat, Test, Transfer, shown};
use crate::Name;
use crate::document::{Condition, Reason, Unmodelled};
use crate::flow::summary::exits::leaves;
use crate::infer::{BlockUse, CallKind, Effect, Facts, Runs, World};
use crate::syntax::{
    Assign, Begin, Case, File, Jump, Kind, Loop, LoopForm, Node, Param, ParamKind, Quote, Span, VarScope,
};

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

pub(super) struct Lowering<'a> {
    pub world: &'a World,
    pub facts: &'a Facts,
    /// None for a routine that has no code of its own.
    file: Option<&'a File>,
    /// The routine's `&block` parameter.
    own_block: Option<Name>,
    pub parameters: Vec<Name>,
    /// The locals that have been given a lambda so far.
    pub lambdas: RefCell<Vec<Name>>,
    /// The `rescue` clauses around the code at hand, from the outermost.
    pub handling: RefCell<Vec<Handling>>,
    pub left_out: RefCell<Vec<Condition>>,
    pub unmodelled: RefCell<Vec<Unmodelled>>,
    /// The local that was last given a record which may have failed to save, and the line on which that ends.
    pub just_created: Cell<Option<(Name, u32)>>,
}

impl<'a> Lowering<'a> {
    pub fn new(world: &'a World, facts: &'a Facts, file: Option<&'a File>) -> Self {
        let (lambdas, handling, left_out, unmodelled, just_created) = Default::default();
        Self {
            world,
            facts,
            file,
            own_block: None,
            parameters: vec![],
            lambdas,
            handling,
            left_out,
            unmodelled,
            just_created,
        }
    }

    pub fn text(&self, span: Span) -> Name {
        let text = self.file.map(|file| file.excerpt(span)).unwrap_or_default();
        if self.is_in_stub() { super::stubs::worded(text) } else { text }
    }

    pub fn is_in_stub(&self) -> bool {
        self.file.is_some_and(|file| file.is_stub)
    }

    pub fn source(&self, span: Span) -> &[u8] {
        self.file.map_or(&[], |file| file.slice(span))
    }

    pub fn path(&self) -> Option<Name> {
        self.file.map(|file| file.path)
    }

    pub fn is_own_block(&self, node: &Node) -> bool {
        matches!(node.kind, Kind::Var(var) if Some(var.name) == self.own_block)
    }

    pub fn method(&mut self, params: &[Param], body: &Node) -> Vec<Op> {
        self.own_block = params.iter().find(|param| param.kind == ParamKind::Block).map(|param| param.name);
        self.parameters = params.iter().map(|param| param.name).collect();
        let mut ops = vec![];
        for param in params.iter().filter(|param| !self.facts.always_given.contains(&param.name)) {
            let Some(default) = &param.default else { continue };
            let arm = self.list(default, Position::Inner);
            let test =
                || Test { text: format!("{} is given", param.name).into(), asks_if_responded: false, success: None };
            ops.extend(conditional(BranchForm::Unless, test, default.line, arm, vec![]));
        }
        self.add(body, Position::Last, &mut ops);
        // A guard clause that is sure to return has become the method's end.
        ops.pop_if(|last| matches!(last.kind, OpKind::Exit(Jump::Return)));
        ops
    }

    pub fn list(&self, node: &Node, position: Position) -> Vec<Op> {
        let mut ops = vec![];
        self.add(node, position, &mut ops);
        ops.shrink_to_fit();
        ops
    }

    /// An argument, or what is assigned.
    pub fn add_value(&self, node: &Node, position: Position, out: &mut Vec<Op>) {
        if self.is_own_block(node) {
            out.push(Op::hidden(node.line, OpKind::HandOver));
        }
        self.add(node, position, out);
    }

    pub fn add(&self, node: &Node, position: Position, out: &mut Vec<Op>) {
        match &node.kind {
            Kind::Call(call) => self.call(call, position, out),
            Kind::Seq(statements) => self.statements(statements, position, out),
            Kind::Assign(assign) => self.assign(assign, out),
            Kind::OpAssign(operator, assign) => self.op_assign(*operator, assign, out),
            Kind::If(branch) => {
                self.add(&branch.condition, Position::Inner, out);
                let [when_true, when_false] =
                    if branch.unless { [&branch.otherwise, &branch.then] } else { [&branch.then, &branch.otherwise] };
                if let Some(holds) = self.decided(&branch.condition, [Some(when_true), Some(when_false)]) {
                    return self.add(if holds { when_true } else { when_false }, position, out);
                }
                let (arm, otherwise) = (self.list(&branch.then, position), self.list(&branch.otherwise, position));
                let form = if branch.unless { BranchForm::Unless } else { BranchForm::If };
                out.extend(conditional(form, || self.test(&branch.condition), branch.condition.line, arm, otherwise));
            }
            Kind::And(sides) | Kind::Or(sides) => {
                self.add(&sides[0], if position == Position::Last { Position::Statement } else { position }, out);
                let goes_on = matches!(node.kind, Kind::And(_));
                let (form, arms) = if goes_on {
                    (BranchForm::If, [Some(&sides[1]), None])
                } else {
                    (BranchForm::Unless, [None, Some(&sides[1])])
                };
                match self.decided(&sides[0], arms) {
                    Some(holds) if holds == goes_on => return self.add(&sides[1], position, out),
                    Some(_) => return,
                    None => {}
                }
                out.extend(conditional(
                    form,
                    || self.test(&sides[0]),
                    node.line,
                    self.list(&sides[1], position),
                    vec![],
                ));
            }
            Kind::Case(case) => self.case(case, node.line, position, out),
            Kind::Loop(repeat) => self.repeat(repeat, node.line, out),
            Kind::Begin(begin) => self.begin(begin, position, out),
            Kind::Jump(jump, value) => {
                self.add(value, Position::Statement, out);
                if position != Position::Last || matches!(jump, Jump::Redo | Jump::Retry) {
                    out.push(Op::new(node.line, OpKind::Exit(*jump)));
                }
            }
            Kind::Yield(args) => {
                for arg in args {
                    self.add(arg, Position::Inner, out);
                }
                out.push(Op::new(node.line, OpKind::Yield));
            }
            Kind::Lambda(block) if self.is_dead(block.span) => {}
            Kind::Lambda(block) => {
                let lambda = Call {
                    label: Some("lambda".into()),
                    condition: Some("if it is called".into()),
                    block: self.list(&block.body, Position::Last),
                    block_use: BlockUse { runs: Runs::Later, ..BlockUse::default() },
                    ..Call::default()
                };
                out.extend(compound(node.line, OpKind::Call(lambda.into())));
            }
            Kind::Interpolated(quote, parts) => self.interpolated(*quote, parts, node, out),
            Kind::Def(_) | Kind::Namespace(_) | Kind::Singleton(_) | Kind::Defined(_) => {}
            _ => node.each_child(&mut |child| self.add_value(child, Position::Inner, out)),
        }
    }

    fn statements(&self, statements: &[Node], position: Position, out: &mut Vec<Op>) {
        for (index, statement) in statements.iter().enumerate() {
            if self.is_dead(statement.span) {
                break;
            }
            let first = out.len();
            self.add(statement, if index + 1 == statements.len() { position } else { Position::Statement }, out);
            let facts = statement.as_call().and_then(|call| self.facts.calls.get(&call.id));
            if facts.is_some_and(|call| call.kind == CallKind::Raise)
                || matches!(statement.kind, Kind::Jump(..))
                || leaves(&out[first..])
            {
                break;
            }
        }
    }

    fn interpolated(&self, quote: Quote, parts: &[Node], whole: &Node, out: &mut Vec<Op>) {
        for part in parts {
            self.add(part, Position::Inner, out);
            let implicit = self.facts.implicit.get(&part.span).map_or(&[][..], Vec::as_slice);
            self.implicit(implicit, Some(part.line), Some(part.span), out);
        }
        if quote == Quote::Shell {
            let command = Call {
                label: Some(self.text(whole.span)),
                effects: [Effect::Io(Some("shell".into()))].into(),
                unfollowed: Some(Reason::External),
                ..Call::default()
            };
            out.push(Op::call(whole.line, command));
        }
    }

    fn assign(&self, assign: &Assign, out: &mut Vec<Op>) {
        let first = out.len();
        self.note_creation(assign);
        self.add_value(&assign.value, Position::Statement, out);
        if let Some(local) = local_name(&assign.target)
            && matches!(assign.value.kind, Kind::Lambda(_) | Kind::Call(_))
            && assign.value.as_call().is_none_or(|call| call.block.is_some())
            && let Some(Op { kind: OpKind::Call(lambda), .. }) = out[first..].last_mut()
            && lambda.block_use.runs == Runs::Later
        {
            lambda.transfer = Some(Transfer::KeepsIn(local));
            self.lambdas.borrow_mut().push(local);
        }
        self.add(&assign.target, Position::Inner, out);
    }

    fn op_assign(&self, operator: Name, assign: &Assign, out: &mut Vec<Op>) {
        self.add(&assign.target, Position::Inner, out);
        let held = self.decided(&assign.target, [None, Some(&assign.value)]).filter(|_| operator == "||");
        if held == Some(true) {
            return;
        }
        let mut assigning = vec![];
        self.add_value(&assign.value, Position::Statement, &mut assigning);
        if let Some(call) = assign.target.as_call() {
            self.writer(call, &mut assigning);
        }
        let form = match operator.as_str() {
            "||" if held.is_none() => BranchForm::Unless,
            "&&" => BranchForm::If,
            _ => return out.extend(assigning),
        };
        out.extend(conditional(form, || self.test(&assign.target), assign.target.line, assigning, vec![]));
    }

    fn case(&self, case: &Case, line: u32, position: Position, out: &mut Vec<Op>) {
        if let Some(subject) = &case.subject {
            self.add(subject, Position::Inner, out);
        }
        let test = case.subject.as_ref().map(|subject| self.test(subject));
        let (mut possible, mut sure) = (vec![], None);
        for arm in &case.arms {
            let verdicts: Vec<_> = arm
                .tests
                .iter()
                .map(|test| self.decided_for(case.subject.as_ref(), test, [Some(&arm.body), None]))
                .collect();
            if verdicts.contains(&Some(true)) {
                sure = Some(&arm.body);
                break;
            }
            if verdicts.contains(&None) {
                possible.push(arm);
            }
        }
        let mut otherwise = match sure.or(case.otherwise.as_ref()) {
            Some(body) => self.list(body, position),
            None => unmatched(case, line).into_iter().collect(),
        };
        let mut arms = vec![];
        for (index, arm) in possible.into_iter().enumerate().rev() {
            let mut tests: Vec<_> = arm.tests.iter().flat_map(|test| self.list(test, Position::Inner)).collect();
            // A pattern's guard runs only once the pattern has matched.
            let is_pattern = matches!(arm.tests[..], [Node { kind: Kind::Pattern(_), .. }]);
            let mut ops = if is_pattern { std::mem::take(&mut tests) } else { vec![] };
            self.add(&arm.body, position, &mut ops);
            let ends = arm.tests.first().zip(arm.tests.last());
            let span = ends.map(|(first, last)| Span { end: last.span.end, ..first.span });
            arms.insert(0, Arm { when: self.text(span.unwrap_or_default()), line: arm.line, ops });
            // A test that calls something runs only once the arms above have failed, so it starts a `case` in their `else`.
            if index == 0 || !tests.is_empty() {
                let arms = std::mem::take(&mut arms);
                let branch = Branch { form: BranchForm::Case, test: test.clone(), arms, otherwise };
                tests.extend(compound(if index == 0 { line } else { arm.line }, OpKind::Branch(branch.into())));
                otherwise = tests;
            }
        }
        out.extend(otherwise);
    }

    fn repeat(&self, repeat: &Loop, line: u32, out: &mut Vec<Op>) {
        let mut head = self.list(&repeat.head, Position::Inner);
        let body = self.list(&repeat.body, Position::Statement);
        let keyword = match repeat.form {
            LoopForm::While => "while",
            LoopForm::Until => "until",
            LoopForm::For(_) => {
                out.append(&mut head);
                let load = self.facts.implicit.get(&repeat.head.span).map_or(&[][..], Vec::as_slice);
                self.implicit(load, Some(repeat.head.line), Some(repeat.head.span), out);
                "for"
            }
        };
        let ops = if repeat.body_first { [body, head] } else { [head, body] }.into_iter().flatten().collect();
        let repeat = Repeat { keyword: keyword.into(), head: self.text(repeat.head.span), ops };
        out.extend(compound(line, OpKind::Repeat(repeat.into())));
    }

    fn begin(&self, begin: &Begin, position: Position, out: &mut Vec<Op>) {
        let guard = Guard {
            ops: self.list(&begin.body, if begin.otherwise.is_some() { Position::Statement } else { position }),
            clauses: begin.rescues.iter().map(|rescue| self.clause(rescue, position)).collect(),
            otherwise: begin.otherwise.as_ref().map(|body| self.list(body, position)).unwrap_or_default(),
            ensure: begin.ensure.as_ref().map(|body| self.list(body, Position::Statement)).unwrap_or_default(),
            ensure_line: begin.ensure.as_ref().filter(|body| !body.is_absent()).map(|body| body.line),
        };
        out.extend(compound(begin.body.line, OpKind::Guard(guard.into())));
    }
}

pub(super) fn local_name(node: &Node) -> Option<Name> {
    match node.kind {
        Kind::Var(var) if var.scope == VarScope::Local => Some(var.name),
        _ => None,
    }
}

fn conditional(
    form: BranchForm,
    test: impl FnOnce() -> Test,
    line: u32,
    ops: Vec<Op>,
    otherwise: Vec<Op>,
) -> Option<Op> {
    if ops.is_empty() && otherwise.is_empty() {
        return None;
    }
    let arms = vec![Arm { when: Name::default(), line, ops }];
    compound(line, OpKind::Branch(Branch { form, test: Some(test()), arms, otherwise }.into()))
}

/// An operation that is only there for those under it. None if there are none.
pub(super) fn compound(line: u32, kind: OpKind) -> Option<Op> {
    let op = Op::new(line, kind);
    let (mut is_empty, mut is_shown) = (true, false);
    op.each_part(|part| {
        is_empty &= part.is_empty();
        is_shown |= shown(part).next().is_some();
    });
    (!is_empty).then_some(Op { is_shown, ..op })
}
