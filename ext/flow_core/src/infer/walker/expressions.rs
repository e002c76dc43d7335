//! The type of each kind of expression.

use super::Walker;
use crate::Name;
use crate::infer::shape::Shape;
use crate::infer::store::Output;
use crate::infer::types::{Atom, Row, Type};
use crate::program::WILDCARD;
use crate::syntax::{Begin, Jump, Kind, LoopForm, Node, Pair, Quote};

/// An interpolated string with more possible values than this keeps only its start and its end.
const MOST_SPELLINGS: usize = 16;

/// A method, a class, a key or a table in SQL. Keeping any other text would only make types grow.
fn can_name_something(text: &str) -> bool {
    let is_name =
        || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:?!=@./".contains(&byte) || !byte.is_ascii());
    let starts_sql =
        |word: &[u8]| [b"insert", b"update", b"delete"].iter().any(|verb| word.eq_ignore_ascii_case(*verb));
    (text.len() < 80 && is_name() && !text.contains(WILDCARD))
        || text.trim_start().as_bytes().get(..6).is_some_and(starts_sql)
        || text.contains("FOR UPDATE")
        || text.trim_start().starts_with("-- ")
        || (text.len() < 40
            && text.split_once(' ').is_some_and(|(code, _)| code.len() == 3 && code.parse::<u16>().is_ok()))
}

impl Walker<'_, '_, '_> {
    pub(super) fn eval(&mut self, node: &Node) -> Type {
        match &node.kind {
            Kind::Nil => Atom::Nil.into(),
            Kind::Bool(flag) => Atom::Bool(*flag).into(),
            Kind::SelfRef => self.self_type.clone(),
            Kind::Int(number) => Atom::Int(*number).into(),
            Kind::Str(text) if !can_name_something(text) => Atom::Affixed(Name::default(), Name::default()).into(),
            Kind::Sym(text) if text.starts_with(WILDCARD) => Type::plain(),
            Kind::Str(text) => Atom::Str(*text).into(),
            Kind::Sym(text) => Atom::Sym(*text).into(),
            Kind::Interpolated(quote, parts) => self.interpolate(*quote, parts),
            Kind::Array(items) => self.array(items),
            Kind::Splat(_) => self.array(std::slice::from_ref(node)),
            Kind::Hash(pairs) => self.hash(pairs),
            Kind::Var(var) => self.read(*var),
            Kind::Const(_) => self.constant(node),
            Kind::Assign(assign) => {
                let value = self.eval(&assign.value);
                self.assign(&assign.target, &value);
                value
            }
            Kind::OpAssign(operator, assign) => self.op_assign(*operator, assign),
            Kind::Call(call) => self.eval_call(call, None),
            Kind::Yield(args) => {
                let args = self.arguments(args);
                let given =
                    args.splat.clone().map_or_else(|| Type::array(args.given.clone()), |_| Type::list(args.all()));
                self.store.hand_out(Output::Yield, &given);
                Atom::BlockResult.into()
            }
            Kind::Lambda(block) => self.eval_lambda(block),
            Kind::Seq(statements) => statements.iter().fold(Type::default(), |_, statement| self.eval(statement)),
            Kind::If(branch) => self.eval_if(branch),
            Kind::And(sides) => self.short_circuit(sides, true),
            Kind::Or(sides) => self.short_circuit(sides, false),
            Kind::Case(case) => self.eval_case(case),
            Kind::Loop(repeat) => {
                let head = self.eval(&repeat.head);
                if let LoopForm::For(target) = &repeat.form {
                    self.assign(target, &head.elements());
                }
                self.block_exits.push(Default::default());
                self.repeatedly(|this| this.eval(&repeat.body));
                self.block_exits.pop().unwrap_or_default().1.or(&Atom::Nil.into())
            }
            Kind::Begin(begin) => self.eval_begin(begin),
            Kind::Jump(jump, value) => self.jump(*jump, value),
            Kind::Range(ends) => {
                ends.iter().for_each(|end| drop(self.eval(end)));
                Type::foreign("Range")
            }
            _ => Type::plain(),
        }
    }

    /// Walks code that may or may not run.
    pub(super) fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Type) -> Type {
        let skipped = self.env.clone();
        let value = walk(self);
        self.env.join(skipped);
        value
    }

    /// Walks code that may run many times: twice, if a variable took a new class the first time.
    pub(super) fn repeatedly(&mut self, walk: impl Fn(&mut Self) -> Type) -> Type {
        let before = self.env.breadth();
        let value = self.maybe(&walk);
        if self.env.breadth() <= before || std::mem::replace(&mut self.repeating, true) {
            return value;
        }
        let value = self.maybe(&walk);
        self.repeating = false;
        value
    }

    fn jump(&mut self, jump: Jump, value: &Node) -> Type {
        let value = self.eval(value);
        match (jump, self.block_exits.last_mut()) {
            (Jump::Return, _) => self.returns.add(&value),
            (Jump::Next, Some((next, _))) => next.add(&value),
            (Jump::Break, Some((_, broke))) => broke.add(&value),
            _ => false,
        };
        // What a `break` or a `next` leaves in the variables is still seen after the loop.
        self.env.ended |= jump == Jump::Return;
        Type::default()
    }

    fn array(&mut self, items: &[Node]) -> Type {
        let items = self.arguments(items);
        if items.splat.is_some() { Type::list(items.all()) } else { Type::array(items.given) }
    }

    fn hash(&mut self, pairs: &[Pair]) -> Type {
        let mut shape = Shape::default();
        for pair in pairs {
            match (pair.key.as_ref().map(|key| self.eval(key)), self.eval(&pair.value)) {
                (Some(key), value) => shape.store(&key, value),
                (None, spread) if spread.is_empty() && self.store.may_guess() => shape.merge(&Type::unknown()),
                (None, spread) => shape.merge(&spread),
            }
        }
        Type::hash(shape)
    }

    fn interpolate(&mut self, quote: Quote, parts: &[Node]) -> Type {
        let texts: Vec<Option<Vec<Name>>> = parts
            .iter()
            .map(
                |part| {
                    if let Kind::Str(text) = part.kind { Some(vec![text]) } else { self.stringify(part).only_names() }
                },
            )
            .collect();
        let single = |texts: &Option<Vec<Name>>| {
            texts.as_deref().filter(|texts| texts.len() == 1).map(|texts| texts[0].as_str())
        };
        let start: String = texts.iter().map_while(single).collect();
        let end = texts.last().and_then(single).unwrap_or_default();
        let is_name = texts.iter().flatten().flatten().all(|text| can_name_something(text));
        if matches!(quote, Quote::Regex | Quote::Shell)
            || !(is_name || start.contains(' ') && can_name_something(&start) || end.contains("FOR UPDATE"))
        {
            return Atom::Affixed(Name::default(), Name::default()).into();
        }
        let count = texts.iter().try_fold(1usize, |count, texts| count.checked_mul(texts.as_ref()?.len()));
        if count.is_none_or(|count| count > MOST_SPELLINGS) {
            return Atom::Affixed(start.into(), end.into()).into();
        }
        let extend = |starts: Vec<String>, ends: &Vec<Name>| {
            starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect()
        };
        let spellings = texts.iter().flatten().fold(vec![String::new()], extend);
        spellings.into_iter().map(|text| Type::from(Atom::Str(text.into()))).collect()
    }

    fn stringify(&mut self, part: &Node) -> Type {
        let value = self.eval(part);
        if value.receivers().any(|receiver| !receiver.side.singleton) {
            let call = self.implicit(&value, "to_s", "implicit", &Default::default());
            self.record(|facts| drop(facts.implicit.insert(part.span, call.into_iter().collect())));
        }
        value
    }

    fn eval_begin(&mut self, begin: &Begin) -> Type {
        let before = self.env.clone();
        let outer = self.attempts.replace(vec![]);
        let mut value = self.eval(&begin.body);
        let mut on_error = self.env.clone();
        on_error.ended = before.ended;
        on_error.join(before);
        let attempts = std::mem::replace(&mut self.attempts, outer).unwrap_or_default();
        for (name, earlier) in &attempts {
            on_error.get(*name).cloned().into_iter().for_each(|last| on_error.set(*name, last.or(earlier)));
        }
        self.attempts.iter_mut().for_each(|outer| outer.extend(attempts.iter().cloned()));
        if let Some(otherwise) = &begin.otherwise {
            value = self.eval(otherwise);
        }
        for rescue in &begin.rescues {
            let finished = std::mem::replace(&mut self.env, on_error.clone());
            let (mut error, mut names) = (Type::default(), vec![]);
            for class in &rescue.classes {
                let classes = self.eval(class).flattened();
                error.add(&classes.classes().map(|class| self.world.instance(class, true, Row::Either)).collect());
                let found = self.world.class_names(&classes);
                names.extend(&found);
                self.record(|facts| drop(facts.rescued.insert(class.span, found)));
            }
            if let Some(target) = &rescue.target {
                self.assign(target, &if error.is_empty() { Type::foreign("exception") } else { error });
            }
            self.rescuing.push(names);
            value.add(&self.eval(&rescue.body));
            self.rescuing.pop();
            self.env.join(finished);
        }
        if let Some(ensure) = &begin.ensure {
            let ended = std::mem::take(&mut self.env.ended);
            self.eval(ensure);
            self.env.ended |= ended;
        }
        value
    }
}
