//! Literals and control flow.

use super::{Evaluator, Exit, Macros, Outcome};
use crate::Name;
use crate::program::value::LARGEST_COLLECTION;
use crate::program::{Frame, Place, Value, WILDCARD};
use crate::syntax::{Case, Jump, Kind, LoopForm, Node, Pair, Quote};

impl<M: Macros> Evaluator<M> {
    pub(super) fn eval(&mut self, node: &Node, frame: &mut Frame) -> Outcome {
        self.run.steps = self.run.steps.saturating_add(1);
        Ok(match &node.kind {
            Kind::Nil => Value::Nil,
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::SelfRef => frame.self_value.clone(),
            Kind::Int(number) => Value::Int(*number),
            Kind::Str(text) => Value::Str(*text),
            Kind::Sym(text) => Value::Sym(*text),
            Kind::Regex(text) => Value::Regex(*text),
            Kind::Interpolated(quote, parts) => self.interpolate(*quote, parts, frame)?,
            Kind::Array(items) => Value::array(self.eval_list(items, frame)?),
            Kind::Hash(pairs) => self.eval_hash(pairs, frame)?,
            Kind::Range(ends) => match (self.eval(&ends[0], frame)?, self.eval(&ends[1], frame)?) {
                (Value::Int(first), Value::Int(last)) if last.saturating_sub(first) < 256 => {
                    Value::array((first..=last).map(Value::Int))
                }
                _ => Value::Unknown,
            },
            Kind::Splat(_) => Value::array(self.eval_list(std::slice::from_ref(node), frame)?),
            Kind::Var(var) => self.read(*var, frame),
            Kind::Const(_) => self.eval_constant(node, frame, None)?,
            Kind::Assign(assign) => {
                let value = self.eval(&assign.value, frame)?;
                self.assign(&assign.target, value.clone(), frame)?;
                value
            }
            Kind::OpAssign(operator, assign) => self.op_assign(*operator, assign, frame)?,
            Kind::Call(call) => self.eval_call(call, frame)?,
            Kind::Yield(args) => {
                let args = self.eval_list(args, frame)?;
                frame.block.map(|block| self.call_block(block, None, &args)).unwrap_or_default()
            }
            Kind::Lambda(block) => Value::Closure(self.close_over(block, frame)),
            Kind::Seq(statements) => statements.iter().try_fold(Value::Nil, |_, node| self.eval(node, frame))?,
            Kind::If(branch) => {
                let (truthy, falsy) =
                    if branch.unless { (&branch.otherwise, &branch.then) } else { (&branch.then, &branch.otherwise) };
                match self.eval(&branch.condition, frame)?.truth() {
                    Some(holds) => self.eval(if holds { truthy } else { falsy }, frame)?,
                    None => self.either(&branch.condition, Some(truthy), Some(falsy), frame),
                }
            }
            Kind::And(sides) | Kind::Or(sides) => {
                let (left, goes_on) = (self.eval(&sides[0], frame)?, matches!(node.kind, Kind::And(_)));
                match left.truth() {
                    Some(holds) if holds == goes_on => self.eval(&sides[1], frame)?,
                    Some(_) => left,
                    None => {
                        self.either(&sides[0], goes_on.then_some(&sides[1]), (!goes_on).then_some(&sides[1]), frame)
                    }
                }
            }
            Kind::Case(case) => self.eval_case(case, frame)?,
            Kind::Loop(repeat) => {
                let LoopForm::For(target) = &repeat.form else { return Ok(Value::Unknown) };
                for item in self.eval(&repeat.head, frame)?.items() {
                    self.spend(1, Place { file: frame.file, line: node.line })?;
                    self.assign(target, item, frame)?;
                    self.eval(&repeat.body, frame).ok();
                }
                Value::Unknown
            }
            Kind::Begin(begin) => {
                let value = self.eval(&begin.body, frame)?;
                begin.otherwise.iter().chain(&begin.ensure).try_for_each(|part| self.eval(part, frame).map(drop))?;
                value
            }
            Kind::Jump(jump, value) => return Err(Exit::Jump(*jump, self.eval(value, frame)?)),
            Kind::Defined(code) => match self.program.constant(frame.lexical, code).and_then(Value::namespace) {
                Some(namespace) if self.program[namespace].is_app() || self.program[namespace].foreign => {
                    Value::Bool(true)
                }
                _ => Value::Unknown,
            },
            Kind::Def(def) => self.eval_def(def, frame)?,
            Kind::Namespace(definition) => self.eval_namespace(definition, node.line, frame)?,
            Kind::Singleton(parts) => self.eval_singleton(parts, frame)?,
            Kind::Alias(new, old) => self.alias(frame.definee, *new, *old, Place { file: frame.file, line: node.line }),
            Kind::Undef(names) => self.undefine(frame.definee, names, Place { file: frame.file, line: node.line }),
            Kind::Opaque | Kind::Targets(_) | Kind::Pattern(_) => Value::Unknown,
        })
    }

    pub(super) fn eval_list(&mut self, nodes: &[Node], frame: &mut Frame) -> Result<Vec<Value>, Exit> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            match &node.kind {
                Kind::Splat(list) => {
                    let list = self.eval(list, frame)?;
                    self.spend_if_any(list.weight(), Place { file: frame.file, line: node.line })?;
                    values.extend(list.items());
                }
                Kind::Hash(pairs) if !pairs.is_empty() && pairs.iter().all(|pair| pair.key.is_none()) => {
                    values.extend(Some(self.eval(node, frame)?).filter(|keywords| !keywords.pairs().is_empty()));
                }
                _ => values.push(self.eval(node, frame)?),
            }
        }
        Ok(values)
    }

    fn eval_hash(&mut self, pairs: &[Pair], frame: &mut Frame) -> Outcome {
        if pairs.len() > LARGEST_COLLECTION {
            return Ok(Value::Unknown);
        }
        let hash = Value::hash([]);
        for pair in pairs {
            let key = pair.key.as_ref().map(|key| self.eval(key, frame)).transpose()?;
            match (key, self.eval(&pair.value, frame)?) {
                (Some(key), value) => hash.store(key, value),
                (None, spread) if spread.is_known() => {
                    self.spend_if_any(
                        spread.item_count().pow(2) / 256,
                        Place { file: frame.file, line: pair.value.line },
                    )?;
                    spread.pairs().into_iter().for_each(|(key, value)| hash.store(key, value))
                }
                (None, _) => hash.store(Value::Unknown, Value::Unknown),
            }
        }
        Ok(hash)
    }

    fn interpolate(&mut self, quote: Quote, parts: &[Node], frame: &mut Frame) -> Outcome {
        let values = self.eval_list(parts, frame)?;
        let texts: Vec<_> =
            values.iter().map(|value| self.text_of(value).unwrap_or_else(|| value.pattern()).as_str()).collect();
        let text = Value::joined(&texts, "");
        self.charge(text.weight());
        Ok(match (quote, text) {
            (Quote::String | Quote::Symbol, Value::Str(text)) if text.contains(WILDCARD) => Value::Partial(text),
            (_, Value::Str(text)) if text.contains(WILDCARD) => Value::Unknown,
            (Quote::String, text) => text,
            (Quote::Symbol, Value::Str(text)) => Value::Sym(text),
            (Quote::Regex, Value::Str(text)) => Value::Regex(text),
            _ => Value::Unknown,
        })
    }

    fn eval_case(&mut self, case: &Case, frame: &mut Frame) -> Outcome {
        let subject = case.subject.as_ref().map(|subject| self.eval(subject, frame)).transpose()?;
        let mut decided = true;
        for arm in &case.arms {
            let tests = self.eval_list(&arm.tests, frame)?;
            let matches: Vec<_> = tests
                .iter()
                .map(|test| subject.as_ref().map_or(test.truth(), |it| self.case_equal(test, it)))
                .collect();
            if decided && matches.contains(&Some(true)) {
                return self.eval(&arm.body, frame);
            }
            if let Some(test) = arm.tests.first().filter(|_| matches.iter().any(|it| *it != Some(false))) {
                decided = false;
                self.either(case.subject.as_ref().unwrap_or(test), Some(&arm.body), None, frame);
            }
        }
        match (&case.otherwise, &case.subject) {
            (Some(otherwise), _) if decided => self.eval(otherwise, frame),
            (Some(otherwise), subject) => {
                Ok(self.either(subject.as_ref().unwrap_or(otherwise), None, Some(otherwise), frame))
            }
            (None, _) => Ok(if decided { Value::Nil } else { Value::Unknown }),
        }
    }

    /// Replays both sides of a condition that cannot be decided. A local on which they differ becomes unknown.
    fn either(&mut self, condition: &Node, truthy: Option<&Node>, falsy: Option<&Node>, frame: &mut Frame) -> Value {
        let text = self.program[frame.file].excerpt(condition.span);
        let doubts: [Name; 2] = [format!("if {text}").into(), format!("unless {text}").into()];
        let before = self.program[frame.scope].locals.clone();
        let (mut ends, mut lasting) = (vec![], vec![]);
        for (index, branch) in [truthy, falsy].into_iter().enumerate() {
            let depth = self.run.doubts.len();
            self.run.doubts.push(doubts[index]);
            let outcome = branch.map(|branch| self.eval(branch, frame));
            self.run.doubts.truncate(depth);
            let locals = std::mem::replace(&mut self.program[frame.scope].locals, before.clone());
            match outcome {
                Some(Err(Exit::Jump(Jump::Return | Jump::Next | Jump::Break, _))) => lasting.push(doubts[1 - index]),
                _ => ends.push(locals),
            }
        }
        self.run.doubts.extend(lasting);
        if let Some((first, others)) = ends.split_first() {
            let mut merged = first.clone();
            for (index, (name, value)) in others.iter().flatten().enumerate() {
                // A local from before the branches is at the same index in both.
                match merged[index.min(before.len())..].iter_mut().find(|(known, _)| known == name) {
                    Some((_, known)) if known.equals(value) == Some(true) || is_same_handle(known, value) => {}
                    Some((_, known)) => *known = Value::Unknown,
                    None => merged.push((*name, Value::Unknown)),
                }
            }
            self.program[frame.scope].locals = merged;
        }
        Value::Unknown
    }
}

/// Values that `equals` cannot compare but that are plainly the one thing.
fn is_same_handle(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Foreign(a), Value::Foreign(b)) | (Value::Regex(a), Value::Regex(b)) => a == b,
        (Value::Host(a), Value::Host(b)) => a == b,
        (Value::Object(a), Value::Object(b)) => a == b,
        _ => false,
    }
}
