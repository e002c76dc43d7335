//! The type of each kind of expression.

use smallvec::{SmallVec, smallvec};

use super::Walker;
use crate::Name;
use crate::infer::calls;
use crate::infer::context::{Note, Subject};
use crate::infer::effect::Runs;
use crate::infer::memo::remember;
use crate::infer::store::Use;
use crate::infer::tables::Output;
use crate::infer::types::{Atom, Gist, Shape, State, Type};
use crate::name::name;
use crate::program::WILDCARD;
use crate::syntax::{Begin, Jump, Kind, LoopForm, Node, Pair, Quote, Rescue, Span};

/// An interpolated string with more possible values than this keeps only its start and its end.
const MOST_SPELLINGS: usize = 16;

/// A method, a class, a key or a table in SQL. Keeping any other text would only make types grow.
fn can_name_something(text: &str) -> bool {
    let is_name =
        || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:?!=@./-,*".contains(&byte) || !byte.is_ascii());
    let starts_sql =
        |word: &[u8]| [b"insert", b"update", b"delete"].iter().any(|verb| word.eq_ignore_ascii_case(*verb));
    (text.len() < 80 && is_name() && !text.contains(WILDCARD))
        || text.trim_start().as_bytes().get(..6).is_some_and(starts_sql)
        || text.contains("FOR UPDATE")
        || names_a_table(text)
        || text.trim_start().starts_with("-- ")
        || (text.len() < 40
            && text.split_once(' ').is_some_and(|(code, _)| code.len() == 3 && code.parse::<u16>().is_ok()))
}

/// Whether it is a piece of SQL that selects from a table or joins one.
fn names_a_table(text: &str) -> bool {
    text.contains("JOIN ")
        || text.contains("FROM ")
        || text.contains(" join ") && text.contains(" on ")
        || text.contains("select ") && text.contains(" from ")
}

type Texts = SmallVec<[Name; 2]>;

fn string(text: Name) -> Atom {
    let kept =
        || if can_name_something(&text) { Atom::Str(text) } else { Atom::affixed(Name::default(), Name::default()) };
    remember(|memo| &mut memo.strings, text, kept)
}

impl Walker<'_, '_> {
    pub(super) fn eval(&mut self, node: &Node) -> Type {
        self.eval_for(node, Use::Value)
    }

    /// The type says nothing unless the value is used.
    pub(super) fn eval_for(&mut self, node: &Node, used: Use) -> Type {
        match &node.kind {
            Kind::Var(_) | Kind::Str(_) if used == Use::EffectsOnly => Type::default(),
            Kind::Nil => Atom::Nil.into(),
            Kind::Bool(flag) => Atom::Bool(*flag).into(),
            Kind::SelfRef => self.current(&self.self_type),
            Kind::Int(number) => Atom::Int(*number).into(),
            Kind::Sym(text) if text.starts_with(WILDCARD) => Type::plain(),
            Kind::Str(text) => string(*text).into(),
            Kind::Sym(text) => Atom::Sym(*text).into(),
            Kind::Interpolated(quote, parts) => self.interpolate(*quote, parts),
            Kind::Array(items) => self.array(items),
            Kind::Splat(_) => self.array(std::slice::from_ref(node)),
            Kind::Hash(pairs) if pairs.is_empty() && self.has_context() => {
                Type::hash(Shape::empty_at(Gist::of((self.routine.code, node.span))))
            }
            Kind::Hash(pairs) => self.hash(pairs),
            Kind::Var(var) => {
                let value = self.read(*var);
                if self.has_context() && value.only() == Some(Atom::Foreign(name!("block"))) {
                    // Whoever gets the block may run it.
                    self.hand_out(Output::Yield, &Type::default());
                }
                value
            }
            Kind::Const(_) => self.constant(node),
            Kind::Assign(assign) => {
                let value = self.eval(&assign.value);
                self.assign(&assign.target, &value);
                self.note_own_collection(assign);
                value
            }
            Kind::OpAssign(operator, assign) => self.op_assign(*operator, assign),
            Kind::Call(call) => self.eval_call(call, None, used),
            Kind::Yield(args) => {
                let args = self.arguments(args);
                let given = args.splat.map_or_else(|| Type::array(&args.given), |_| Type::list(args.all()));
                self.hand_out(Output::Yield, &given);
                Atom::BlockResult.into()
            }
            Kind::Lambda(block) => self.eval_lambda(block),
            Kind::Seq(statements) => self.eval_statements(statements, used),
            Kind::If(branch) => self.eval_if(branch, used),
            Kind::And(sides) => self.short_circuit(sides, true, used),
            Kind::Or(sides) => self.short_circuit(sides, false, used),
            Kind::Case(case) => self.eval_case(case, used),
            Kind::Loop(repeat) => {
                self.loosen_changed_in(node);
                let head = self.eval(&repeat.head);
                let mut spot = None;
                if let LoopForm::For(target) = &repeat.form {
                    let elements = self.elements_for(&repeat.head, &head);
                    spot = elements.own_loop().map(|each| each.at);
                    self.assign(target, &elements.loosened());
                }
                self.block_exits.push(Default::default());
                self.repeatedly(node, Runs::Each, |this| this.eval_for(&repeat.body, Use::EffectsOnly));
                self.end_loop(spot);
                self.block_exits.pop().unwrap_or_default().1.or(&Atom::Nil.into())
            }
            Kind::Begin(begin) => self.eval_begin(node, begin, used),
            Kind::Jump(jump, value) => self.jump(*jump, value),
            Kind::Range(ends) => {
                ends.iter().for_each(|end| _ = self.eval(end));
                Type::foreign(name!("Range"))
            }
            _ => Type::plain(),
        }
    }

    /// Walks code that may or may not run.
    pub(super) fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Type) -> Type {
        let skipped = self.env.clone();
        let value = walk(self);
        self.env.join(&skipped);
        value
    }

    fn eval_statements(&mut self, statements: &[Node], used: Use) -> Type {
        let mut value = Atom::Nil.into();
        for (index, statement) in statements.iter().enumerate() {
            self.mark_dead(statement.span, self.env.ended);
            if self.env.ended && self.has_context() {
                return Type::default();
            }
            value = self.eval_for(statement, if index + 1 == statements.len() { used } else { Use::EffectsOnly });
        }
        value
    }

    /// Code in a loop is walked again with more values, so the last word on it holds.
    pub(super) fn mark_dead(&mut self, code: Span, is_dead: bool) {
        if self.has_context() {
            self.record(|facts| _ = if is_dead { facts.dead.insert(code) } else { facts.dead.remove(&code) });
        }
    }

    /// Walks code that may run many times: twice, if a variable took a new class or a new record was saved the first time.
    pub(super) fn repeatedly(&mut self, code: &Node, runs: Runs, walk: impl Fn(&mut Self) -> Type) -> Type {
        if runs != Runs::Once {
            self.loosen_changed_in(code);
        }
        let before = self.env.clone();
        let mut value = self.maybe(&walk);
        let saved_one = runs == Runs::Each && self.has_saved_lasting_record(&before);
        if (saved_one || self.env.is_broader_than(&before))
            && runs != Runs::Once
            && !std::mem::replace(&mut self.repeating, true)
        {
            self.loosen_changed_in(code);
            value = self.maybe(&walk);
            self.repeating = false;
        }
        self.loosen_changed_in(code);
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
        if items.splat.is_some() { Type::list(items.all()) } else { Type::array(&items.given) }
    }

    fn hash(&mut self, pairs: &[Pair]) -> Type {
        let mut shape = Shape::default();
        for pair in pairs {
            match (pair.key.as_ref().map(|key| self.eval(key)), self.eval(&pair.value)) {
                (Some(key), value) => shape.store(&key, value),
                (None, spread) if spread.is_empty() && self.may_guess() => shape.merge(&Type::unknown()),
                (None, spread) => {
                    let is_changed = |atom: &Atom| matches!(*atom, Atom::Hash(id) if self.is_noted(Subject::ANYTHING, Note::HashChanged(id)));
                    // No code can name an anonymous `**`, so none has changed it.
                    let is_anonymous = matches!(pair.value.kind, Kind::Var(var) if var.name == "**");
                    shape.merge(&if !is_anonymous && spread.atoms().iter().any(is_changed) {
                        spread.loosened()
                    } else {
                        spread
                    });
                }
            }
        }
        Type::hash(shape)
    }

    fn interpolate(&mut self, quote: Quote, parts: &[Node]) -> Type {
        let mut inexact = false;
        let texts: SmallVec<[Option<Texts>; 8]> = parts
            .iter()
            .map(|part| {
                if let Kind::Str(text) = part.kind {
                    Some(smallvec![text])
                } else {
                    let value = self.stringify(part);
                    inexact |= !value.is_exact() || value.truthy() != value;
                    value.only_names()
                }
            })
            .collect();
        let count = texts.iter().try_fold(1usize, |count, texts| count.checked_mul(texts.as_ref()?.len()));
        let single =
            |texts: &Option<Texts>| texts.as_deref().filter(|texts| texts.len() == 1).map(|texts| texts[0].as_str());
        let start: String = texts.iter().map_while(single).collect();
        let end = texts.last().and_then(single).unwrap_or_default();
        let is_name = texts.iter().flatten().flatten().all(|&text| matches!(string(text), Atom::Str(_)));
        if matches!(quote, Quote::Regex | Quote::Shell)
            || !(is_name || start.contains(' ') && can_name_something(&start) || end.contains("FOR UPDATE"))
        {
            return Atom::affixed(Name::default(), Name::default()).into();
        }
        if count.is_none_or(|count| count > MOST_SPELLINGS) {
            return Atom::affixed(start.into(), end.into()).into();
        }
        let extend = |starts: Vec<String>, ends: &Texts| {
            starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect()
        };
        let spellings = texts.iter().flatten().fold(vec![String::new()], extend);
        let atom = if quote == Quote::Symbol { Atom::Sym } else { Atom::Str };
        let all: Type = spellings.into_iter().map(|text| Type::from(atom(text.into()))).collect();
        if inexact { all.loosened() } else { all }
    }

    fn stringify(&mut self, part: &Node) -> Type {
        let value = self.eval(part);
        if let call @ Some(_) = calls::shown_text(&mut self.cx(), &value) {
            self.record(|facts| drop(facts.implicit.insert(part.span, call.into_iter().collect())));
        } else if value.receivers().any(|receiver| !receiver.side.singleton) {
            let call = calls::implicit(&mut self.cx(), &value, "to_s", "implicit", &Default::default());
            self.record(|facts| drop(facts.implicit.insert(part.span, call.into_iter().collect())));
        }
        value
    }

    fn eval_begin(&mut self, whole: &Node, begin: &Begin, used: Use) -> Type {
        let retries = |rescue: &Rescue| rescue.body.any(|node| matches!(node.kind, Kind::Jump(Jump::Retry, _)));
        if self.has_context() && begin.rescues.iter().any(retries) {
            self.loosen_changed_in(whole);
            // An earlier attempt may have saved any record that was new.
            self.env.inserted.unknown = true;
        }
        let before = self.env.clone();
        let outer = self.attempts.replace(vec![]);
        let mut value = self.eval_for(&begin.body, used);
        let mut on_error = self.env.clone();
        on_error.ended = before.ended;
        on_error.join(&before);
        on_error.inserted.add(&self.outputs.inserted);
        let attempts = std::mem::replace(&mut self.attempts, outer).unwrap_or_default();
        for (name, earlier) in &attempts {
            on_error.get(*name).into_iter().for_each(|last| on_error.set(*name, last.or(earlier)));
        }
        self.attempts.iter_mut().for_each(|outer| outer.extend(attempts.iter().cloned()));
        if let Some(otherwise) = &begin.otherwise {
            value = self.eval_for(otherwise, used);
        }
        for rescue in &begin.rescues {
            let finished = std::mem::replace(&mut self.env, on_error.clone());
            let (mut error, mut names) = (Type::default(), vec![]);
            for class in &rescue.classes {
                let classes = self.eval(class).flattened();
                error.add(&classes.classes().map(|class| self.world.instance(class, true, State::UNKNOWN)).collect());
                let found = self.world.class_names(&classes);
                names.extend(&found);
                self.record(|facts| drop(facts.rescued.insert(class.span, found)));
            }
            if let Some(target) = &rescue.target {
                self.assign(target, &if error.is_empty() { Type::foreign(name!("exception")) } else { error });
            }
            self.loosen_changed_in(&begin.body);
            self.rescuing.push(names);
            value.add(&self.eval_for(&rescue.body, used));
            self.rescuing.pop();
            self.env.join(&finished);
        }
        if let Some(ensure) = &begin.ensure {
            let ended = std::mem::take(&mut self.env.ended);
            self.loosen_changed_in(whole);
            self.eval_for(ensure, Use::EffectsOnly);
            self.env.ended |= ended;
        }
        value
    }
}
