//! A call as inference sees it, and what comes of it.

use rustc_hash::FxHashSet;

use crate::Name;
use crate::document::Reason;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallFacts, CallKind, Implicit, add_new};
use crate::infer::store::Use;
use crate::infer::types::{Atom, Row, Trail, Type};
use crate::rails::{Cause, Sql};

#[derive(Clone, Copy)]
pub(in crate::infer) struct Site<'a> {
    pub name: Name,
    pub args: &'a Arguments,
    pub has_block: bool,
    pub on_self: bool,
    pub used: Use,
    /// The last name in the receiver as written, from which its class may be guessed.
    pub receiver_name: Option<Name>,
    /// It fills in what was found to be missing, as the writer of `a.b ||= c` does, and so replaces nothing.
    pub fills_gap: bool,
    /// The receiver is an array that is written out, or a constant.
    pub has_literal_receiver: bool,
    /// Where one receiver stands for several that share the method, what it can really be.
    pub members: Type,
    /// The marks of the receiver.
    pub trail: Trail,
}

#[derive(Default)]
pub(in crate::infer) struct Outcome {
    pub returns: Type,
    /// The tuple of arguments for the call's block.
    pub yields: Type,
    /// What `self` is in that block, where the call changes it.
    pub block_self: Option<Type>,
    /// What a collection is after a call that adds to it.
    pub changed_receiver: Option<Type>,
    /// The row that a new record has after a call that saves it.
    pub leaves_row: Option<Row>,
    /// In this context the method does not run its block.
    pub never_yields: bool,
    /// The routine that it runs may throw. For a save, some callback may halt it.
    pub throws: bool,
    /// It gives false if its block does so for every element.
    pub asks_any: bool,
    /// What it switches off inside its block.
    pub mutes: Type,
    /// The format that is being answered inside its block.
    pub format: Option<Name>,
    /// Inside its block, a RABL template speaks of what the block is given.
    pub binds_subject: bool,
    /// Its result comes from code or a variable, which has already said whether that varies in a loop.
    pub is_from_code: bool,
    pub facts: CallFacts,
}

impl<'a> Site<'a> {
    pub(in crate::infer) fn new(name: impl Into<Name>, args: &'a Arguments) -> Self {
        Self {
            name: name.into(),
            args,
            has_block: false,
            on_self: false,
            used: Use::Value,
            receiver_name: None,
            fills_gap: false,
            has_literal_receiver: false,
            members: Type::default(),
            trail: Trail::default(),
        }
    }

    pub(super) fn named(&self, name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..*self }
    }

    pub(super) fn receiver_word(&self) -> Option<&'static str> {
        Some(self.receiver_name?.as_str().trim_start_matches('@'))
    }

    /// One thing that the receiver can be, as a value.
    pub(super) fn own(&self, atom: Atom) -> Type {
        Type::from(atom).with_trail(self.trail)
    }

    pub(super) fn is_bang(&self) -> bool {
        self.name.ends_with('!')
    }
}

impl Outcome {
    /// A call that only reads or computes.
    pub(super) fn quiet(returns: impl Into<Type>) -> Self {
        Self { returns: returns.into(), ..Self::default() }
    }

    pub(super) fn of(kind: CallKind, returns: impl Into<Type>) -> Self {
        Self { facts: CallFacts { kind, ..CallFacts::default() }, ..Self::quiet(returns) }
    }

    pub(super) fn plain(returns: impl Into<Type>) -> Self {
        Self::of(CallKind::Plain, returns)
    }

    pub(super) fn yielding<const N: usize>(mut self, args: [Type; N]) -> Self {
        self.yields = Type::array(&args);
        self
    }

    /// For calls that seldom have a block.
    pub(super) fn yielding_to<const N: usize>(self, site: &Site, args: impl FnOnce() -> [Type; N]) -> Self {
        if site.has_block { self.yielding(args()) } else { self }
    }

    pub(super) fn giving(self, returns: impl Into<Type>) -> Self {
        Self { returns: returns.into(), ..self }
    }

    pub(super) fn with_effect(mut self, effect: Effect) -> Self {
        add_new(&mut self.facts.effects, [effect]);
        self.facts.kind = self.facts.kind.max(CallKind::Plain);
        self
    }

    pub(super) fn writing(self, statements: impl IntoIterator<Item = Sql>) -> Self {
        statements.into_iter().map(Effect::Sql).fold(self, Self::with_effect)
    }

    pub(super) fn reading(mut self, tables: impl IntoIterator<Item = Name>) -> Self {
        add_new(&mut self.facts.reads, tables);
        self
    }

    /// For a call that runs its block once.
    pub(super) fn running_block(mut self) -> Self {
        self.facts.block.runs = crate::infer::Runs::Once;
        self
    }

    pub(super) fn given_by_code(self) -> Self {
        Self { is_from_code: true, ..self }
    }

    pub(super) fn raising(mut self, exception: &str) -> Self {
        self.facts.raises.push(exception.into());
        self
    }

    pub(super) fn rescuing(mut self, exceptions: impl IntoIterator<Item = Name>) -> Self {
        self.facts.rescues.extend(exceptions);
        self
    }

    pub(super) fn unfollowed(reason: Reason) -> Self {
        let mut outcome = Self::plain(Type::unknown());
        outcome.facts.unfollowed = Some(reason);
        outcome
    }

    /// For a call whose result must decide nothing.
    pub(super) fn loosened(self) -> Self {
        Self { returns: self.returns.loosened(), ..self }
    }

    pub(super) fn or(mut self, other: Self) -> Self {
        self.add(other);
        self
    }

    pub(super) fn add(&mut self, other: Self) {
        self.returns.add(&other.returns);
        self.yields.add(&other.yields);
        self.block_self = self.block_self.take().or(other.block_self);
        self.changed_receiver =
            self.changed_receiver.take().into_iter().chain(other.changed_receiver).reduce(|a, b| a.or(&b));
        self.leaves_row = self.leaves_row.or(other.leaves_row);
        self.never_yields &= other.never_yields;
        self.asks_any &= other.asks_any;
        self.throws |= other.throws;
        self.is_from_code |= other.is_from_code;
        self.facts.add(other.facts);
    }
}

impl FromIterator<Outcome> for Outcome {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut outcomes = outcomes.into_iter();
        let Some(mut all) = outcomes.next() else { return Self::default() };
        // A base class can have hundreds of overrides, too many to compare each with each.
        let mut targets = std::mem::take(&mut all.facts.targets);
        for mut outcome in outcomes {
            targets.extend(std::mem::take(&mut outcome.facts.targets));
            all.add(outcome);
        }
        if targets.len() > 1 {
            let mut seen = FxHashSet::default();
            targets.retain(|target| seen.insert(*target));
        }
        all.facts.targets = targets;
        all
    }
}

impl CallFacts {
    /// None if there is nothing to show for it.
    pub(in crate::infer) fn into_implicit(self, cause: impl Into<Cause>, method: impl Into<Name>) -> Option<Implicit> {
        let shows = !self.targets.is_empty()
            || !self.effects.is_empty()
            || !self.before.is_empty()
            || !self.after.is_empty()
            || !self.raises.is_empty()
            || !self.reads.is_empty();
        shows.then(|| self.implied_by(cause, method))
    }

    pub(super) fn implied_by(self, cause: impl Into<Cause>, method: impl Into<Name>) -> Implicit {
        Implicit { cause: cause.into(), method: method.into(), condition: None, place: None, call: self }
    }
}
