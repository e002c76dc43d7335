//! Branches, and what a condition says about the variables that it tests.

use super::Walker;
use crate::infer::calls;
use crate::infer::facts::Decision;
use crate::infer::store::Use;
use crate::infer::types::{Atom, Row, State, Type};
use crate::program::{Entry, NamespaceId, Visibility};
use crate::syntax::{Case, If, Kind, Node, Pattern, Var, VarScope};

impl Walker<'_, '_> {
    pub(super) fn eval_if(&mut self, branch: &If, used: Use) -> Type {
        let condition = self.eval_for(&branch.condition, self.use_of_conditions());
        let truth = self.decide(&branch.condition, &condition);
        let take = |this: &mut Self, holds: bool| {
            this.narrow(&branch.condition, holds);
            this.eval_for(if holds == branch.unless { &branch.otherwise } else { &branch.then }, used)
        };
        if let Some(holds) = truth {
            let mut value = take(self, holds);
            value.of_environment |= condition.of_environment;
            return value;
        }
        let before = self.env.clone();
        let first = take(self, !branch.unless);
        let after_first = std::mem::replace(&mut self.env, before);
        let second = take(self, branch.unless);
        self.env.join(&after_first);
        first.or(&second)
    }

    fn use_of_conditions(&self) -> Use {
        if self.has_context() { Use::Value } else { Use::EffectsOnly }
    }

    fn decide(&mut self, condition: &Node, value: &Type) -> Option<bool> {
        self.settle(condition, value.truth(), value)
    }

    /// Only a context decides anything. `value` is what the verdict rests on.
    pub(super) fn settle(&mut self, test: &Node, verdict: Option<bool>, value: &Type) -> Option<bool> {
        if !self.has_context() {
            return None;
        }
        self.record(|facts| match verdict {
            Some(holds) => {
                _ = facts.decided.insert(test.span, Decision { holds, of_environment: value.of_environment })
            }
            None => _ = facts.decided.remove(&test.span),
        });
        verdict
    }

    /// `&&` goes on when the left side is true, and `||` when it is false.
    pub(super) fn short_circuit(&mut self, [left, right]: &[Node; 2], goes_on: bool, used: Use) -> Type {
        let first =
            self.eval_for(left, if goes_on || used == Use::EffectsOnly { self.use_of_conditions() } else { used });
        let truth = self.decide(left, &first);
        if truth == Some(!goes_on) {
            return first;
        }
        let second = self.maybe(|this| {
            this.narrow(left, goes_on);
            this.eval_for(right, used)
        });
        match (goes_on, truth) {
            (_, Some(_)) => second,
            (true, _) => second.or(&Atom::Nil.into()),
            (false, _) => first.truthy().or(&second),
        }
    }

    fn narrow(&mut self, condition: &Node, holds: bool) {
        match &condition.kind {
            Kind::And(sides) if holds => sides.iter().for_each(|side| self.narrow(side, true)),
            Kind::Or(sides) if !holds => sides.iter().for_each(|side| self.narrow(side, false)),
            Kind::Var(_) if holds => self.refine(condition, |_, value| value.truthy()),
            Kind::Var(_) => self.note_missing(condition),
            Kind::Call(call) => match (call.name.as_str(), &call.receiver, call.args.first()) {
                ("!", Some(inner), _) => self.narrow(inner, !holds),
                ("nil?" | "blank?", Some(subject), _) if holds => self.note_missing(subject),
                ("present?", Some(subject), _) if !holds => self.note_missing(subject),
                ("save" | "update", Some(subject), _) if holds => {
                    let stored =
                        |_, state: State| if state.row == Row::Either { state.with(Row::Stored) } else { state };
                    self.refine(subject, |_, value| value.map_states(stored));
                }
                ("is_a?" | "kind_of?", Some(subject), Some(class @ Node { kind: Kind::Const(_), .. })) => {
                    let class = self.constant(class);
                    self.refine(subject, |this, value| this.world.narrowed(value, &class, holds));
                }
                ("respond_to?", Some(subject), Some(name)) if !holds && let Some(name) = name.literal_name() => {
                    let world = self.world;
                    let is_public = |entry: Entry| entry.visibility == Visibility::Public;
                    let has_it = |atom: &Atom| matches!(atom, Atom::Object(it, _) if world.find(it.side, name).is_some_and(is_public));
                    self.refine(subject, |_, value| value.without(has_it));
                }
                ("<" | "<=", Some(subject), Some(class @ Node { kind: Kind::Const(_), .. })) if holds => {
                    let world = self.world;
                    let below = |class: NamespaceId| {
                        Type::from(Atom::Object(world.receiver(class.singleton(), true), State::UNKNOWN))
                    };
                    let classes: Type = self.constant(class).classes().map(below).collect();
                    self.refine(subject, |_, value| {
                        if value.is_blank() && !classes.is_empty() { classes.loosened() } else { *value }
                    });
                }
                // The list is read a second time here, which would double with each condition inside it.
                ("include?", Some(list), Some(subject @ Node { kind: Kind::Var(_), .. }))
                    if holds
                        && !list
                            .any(|it| matches!(it.kind, Kind::If(_) | Kind::And(_) | Kind::Or(_) | Kind::Case(_))) =>
                {
                    let members =
                        self.eval(list).without(|atom| !matches!(atom, Atom::List(_) | Atom::Tuple(_))).elements();
                    let is_known = !members.is_blank() && !members.unknown;
                    self.refine(subject, |_, value| {
                        if is_known && value.receivers().next().is_none() && value.only_names().is_none() {
                            members.loosened()
                        } else {
                            *value
                        }
                    });
                }
                ("new_record?" | "persisted?", Some(subject), _) => {
                    let row = if holds == (call.name == "new_record?") { Row::New } else { Row::Stored };
                    self.refine(subject, |_, value| narrowed_to_row(value, row));
                }
                (_, _, None) if !holds => self.note_missing(condition),
                _ => {}
            },
            _ => {}
        }
    }

    /// Changes what is known of a variable from here on.
    pub(super) fn refine(&mut self, subject: &Node, change: impl FnOnce(&Self, &Type) -> Type) {
        if let Kind::Var(var @ Var { scope: VarScope::Local | VarScope::Instance, name }) = subject.kind {
            let value = self.read(var);
            let refined = change(self, &value);
            if refined != value || !self.has_context() {
                self.env.set(name, refined);
            }
        }
    }

    pub(super) fn eval_case(&mut self, case: &Case, used: Use) -> Type {
        let subject = case.subject.as_ref().map(|subject| self.eval(subject));
        let subject = subject.map(|value| if self.has_context() { calls::as_compared(&value) } else { value });
        let (mut after, mut value) = (None, Type::default());
        let mut matched = false;
        for arm in &case.arms {
            if matched {
                break;
            }
            let (mut tests, mut outcomes) = (vec![], vec![]);
            for written in &arm.tests {
                let test = self.eval_test(written, subject.as_ref());
                let verdict = subject.as_ref().map_or(test.truth(), |subject| self.matches(subject, &test, written));
                outcomes.push(self.settle(written, verdict, subject.as_ref().unwrap_or(&test)));
                tests.push(test);
            }
            if outcomes.iter().all(|outcome| *outcome == Some(false)) {
                continue;
            }
            matched = outcomes.contains(&Some(true));
            let before = self.env.clone();
            match (&case.subject, &arm.tests[..]) {
                (Some(subject), written) if written.iter().all(|test| matches!(test.kind, Kind::Const(_))) => {
                    let classes: Type = tests.into_iter().collect();
                    if classes.atoms().iter().all(|atom| matches!(atom, Atom::Object(..) | Atom::Foreign(_))) {
                        self.refine(subject, |this, value| this.world.narrowed(value, &classes, true));
                    }
                }
                (None, [test]) => self.narrow(test, true),
                _ => {}
            }
            value.add(&self.eval_for(&arm.body, used));
            after.take().into_iter().for_each(|other| self.env.join(&other));
            after = Some(std::mem::replace(&mut self.env, before));
        }
        match &case.otherwise {
            _ if matched => self.env.ended = true,
            Some(otherwise) => value = value.or(&self.eval_for(otherwise, used)),
            None => value = value.or(&Atom::Nil.into()),
        }
        after.into_iter().for_each(|other| self.env.join(&other));
        value
    }

    /// None if the subject may or may not match the value of a `when`.
    fn matches(&self, subject: &Type, test: &Type, written: &Node) -> Option<bool> {
        let value = test.only().filter(|_| subject.is_exact() && test.is_exact())?;
        let is_literal =
            |atom: &Atom| matches!(atom, Atom::Sym(_) | Atom::Int(_) | Atom::Str(_) | Atom::Nil | Atom::Bool(_));
        let verdict = |atom: &Atom| match value {
            _ if is_literal(atom) && is_literal(&value) => Some(*atom == value),
            _ if matches!(written.kind, Kind::Const(_)) => self.world.is_surely_instance(atom, &value),
            _ => None,
        };
        let atoms = subject.atoms();
        let first = verdict(atoms.first()?)?;
        atoms.iter().all(|atom| verdict(atom) == Some(first)).then_some(first)
    }

    fn eval_test(&mut self, test: &Node, subject: Option<&Type>) -> Type {
        let Kind::Pattern(pattern) = &test.kind else { return self.eval(test) };
        let Pattern { class, whole, binds, values, guard } = &**pattern;
        let subject = subject.cloned().unwrap_or_default();
        for &name in binds {
            let by_key = subject.shape().map(|shape| shape.get(name)).filter(|value| !value.is_blank());
            self.env.set(name, by_key.map_or_else(Type::unknown, Type::or_nil).loosened());
        }
        let class = class.as_ref().map(|class| self.eval(class)).unwrap_or_default();
        if let Some(name) = whole {
            let value = self.world.narrowed(&subject, &class, true);
            self.env.set(*name, value);
        }
        values.iter().chain(guard).for_each(|part| _ = self.eval(part));
        Type::unknown()
    }
}

/// The records that can have this row.
fn narrowed_to_row(value: &Type, row: Row) -> Type {
    let fitting = value.without(|atom| {
        matches!(atom, Atom::Object(_, state) if state.row != Row::Either && state.row.is_stored() != row.is_stored())
    });
    match fitting.has_objects() {
        true => fitting.map_states(|_, state| if state.row == Row::Either { state.with(row) } else { state }),
        // A record that is not persisted may also have been destroyed.
        false => value.map_states(|_, state| state.with(Row::Either)),
    }
}
