//! What inference tells the later stages about one routine.

use rustc_hash::{FxHashMap, FxHashSet};
use thin_vec::ThinVec;

use super::effect::{BlockUse, Effect, Enqueue};
use super::plan::PlanFacts;
use super::types::{Atom, Loop, Receiver, Type, Types};
use crate::Name;
use crate::document::Reason;
use crate::program::{ClosureId, MethodId, Place, Side};
use crate::rails::{Cause, Sequence, Sql};
use crate::syntax::{CallId, Span};

/// Some code as it runs on one receiver. Types are inferred, and steps made, for each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Routine {
    pub code: Code,
    pub receiver: Receiver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Code {
    Method(MethodId),
    /// A block or a lambda of a class body.
    Closure(ClosureId),
    Sequence(Sequence),
    /// A controller's filters, this action, and its `rescue_from` handlers.
    Request(Name),
}

/// A routine that a call can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub routine: Routine,
    /// Its position in `Instance::callees`. None where the call hands it no context, as an enqueue does not.
    pub callee: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Facts {
    /// Conditions, and the values of a `when`, that always hold or always fail here, by their spans.
    pub decided: FxHashMap<Span, Decision>,
    /// Blocks and lambdas that nothing runs, and statements that no path gets to.
    pub dead: FxHashSet<Span>,
    pub calls: FxHashMap<CallId, CallFacts>,
    /// Calls that Ruby makes for an expression, such as `to_s` in a string, by the expression's span.
    pub implicit: FxHashMap<Span, Vec<Implicit>>,
    /// The classes that each expression after a `rescue` names.
    pub rescued: FxHashMap<Span, Vec<Name>>,
    /// Parameters whose default is never needed.
    pub always_given: Vec<Name>,
    /// For a sequence or a request.
    pub plan: PlanFacts,
    /// The call that a method made by `delegate` passes on.
    pub delegation: Option<Box<CallFacts>>,
    /// What each call is made on. Kept only where it is asked for.
    pub subjects: Option<FxHashMap<CallId, Subject>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub holds: bool,
    /// It rests on taking the environment for production.
    pub of_environment: bool,
}

/// The receiver of a call.
#[derive(Debug, PartialEq)]
pub struct Subject {
    /// A relation counts as its class.
    pub sides: Vec<Side>,
    pub unknown: bool,
    pub guessed: bool,
}

impl Subject {
    pub(super) fn of(receiver: &Type) -> Self {
        let side = |atom: &Atom| match atom {
            Atom::Object(object, _) => Some(object.side),
            Atom::Relation(class, _) => Some(class.singleton()),
            _ => None,
        };
        let sides = receiver.atoms().iter().filter_map(side).collect();
        Self { sides, unknown: receiver.unknown || receiver.atoms().is_empty(), guessed: receiver.guessed }
    }
}

/// What the name of a call tells, beyond what the call does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Meaning {
    #[default]
    Nothing,
    AsksIfResponded,
    /// A helper such as `render_error`, which counts as a response if it makes one.
    NamedAsResponse,
    /// Its first argument is the name of the method to call.
    Sends,
    /// Its receiver is the call that builds a mail.
    Delivers,
    /// It destroys a record, and gives false if a callback throws.
    MayBeHalted,
    /// It saves or destroys a record, which something that cannot be seen, such as a validation, may refuse.
    MayFail,
    /// It asks whether a record is valid or has been saved.
    ChecksSuccess,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallKind {
    /// Reads an attribute or is on the noise list, and so is no operation unless it runs the app's code.
    #[default]
    Quiet,
    Plain,
    /// `respond_to`
    Formats,
    /// `send` and its kin.
    Dispatch,
    Raise,
    Transaction,
    Enqueue,
    Respond,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallFacts {
    pub kind: CallKind,
    /// The likeliest first.
    pub targets: ThinVec<Target>,
    /// There are more than `targets` has room for.
    pub has_more_targets: bool,
    pub inferred: bool,
    /// Why there are no targets, where it is not simply that the method is Ruby's, Rails' or a gem's.
    pub unfollowed: Option<Reason>,
    pub effects: ThinVec<Effect>,
    /// The tables that it selects from or joins.
    pub reads: ThinVec<Name>,
    pub repeats: ThinVec<RepeatedRead>,
    /// The template that it asks for, where the app has none of that name.
    pub missing_template: Option<Name>,
    pub block: BlockUse,
    pub meaning: Meaning,
    pub raises: ThinVec<Name>,
    /// Exceptions from the targets that the app has told Rails to handle, as with `discard_on`.
    pub rescues: ThinVec<Name>,
    /// The exception from the targets for which the call gives false, as `save` does.
    pub swallows: Option<Name>,
    pub statuses: Statuses,
    pub permits: ThinVec<Name>,
    /// It acts once for each of some records, of which there may be none.
    pub is_repeated: bool,
    /// It happens only if the association holds something unsaved.
    pub is_autosave: bool,
    /// Where the link is a guess, the rule that gave it.
    pub guess: Option<Guess>,
    /// Whom its I/O reaches, such as `Stripe`.
    pub service: Option<Name>,
    /// The namespace of the gem that it calls into, where nothing is known of that.
    pub unmodelled: Option<Name>,
    /// The method or the variable that gives its receiver, where a type for that would settle the call.
    pub untyped: Option<Name>,
    /// What Rails or Ruby calls on the way to the targets, and after them.
    pub before: ThinVec<Implicit>,
    pub after: ThinVec<Implicit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guess {
    /// The receiver's class is not known, and is taken from the name of its variable.
    ReceiverName,
    /// The receiver's class is not known, and few classes have a method of this name.
    MethodName,
    /// The receiver is what an earlier guess gave.
    GuessedReceiver,
    /// The receiver can also be something that is not known.
    PartlyKnownReceiver,
}

/// A query that is sent once for each element of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RepeatedRead {
    pub table: Name,
    pub each: Loop,
    /// What would mend it, such as `includes(:author)`.
    pub fix: Name,
    /// It loads an association, which is then in memory for the rest of the round.
    pub is_loaded_once: bool,
}

/// A call that is not written anywhere.
#[derive(Clone, Debug, PartialEq)]
pub struct Implicit {
    pub cause: Cause,
    pub method: Name,
    pub condition: Option<Name>,
    /// Where it is declared, if that is not the line that leads to it.
    pub place: Option<Place>,
    pub call: CallFacts,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Statuses {
    pub codes: ThinVec<u16>,
    /// Some status is computed at run time.
    pub unknown: bool,
    /// The symbol that gave the code, where there is one.
    pub symbol: Option<Name>,
}

/// Keywords are a hash at the end.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Arguments {
    pub given: Types,
    /// The elements of a `*splat` of unknown length, after the others.
    pub splat: Option<Type>,
    /// Another call has already given the real arguments, so these say nothing.
    pub given_elsewhere: bool,
}

impl Arguments {
    pub fn of(given: impl IntoIterator<Item = Type>) -> Self {
        Self { given: given.into_iter().collect(), ..Self::default() }
    }

    pub fn elsewhere() -> Self {
        Self { given_elsewhere: true, splat: Some(Type::default()), ..Self::default() }
    }

    pub fn at(&self, index: usize) -> Type {
        self.given.get(index).or(self.splat.as_ref()).cloned().unwrap_or_default()
    }

    pub fn all(&self) -> Type {
        self.given.iter().chain(&self.splat).cloned().collect()
    }

    pub fn after(&self, count: usize) -> Self {
        Self { given: self.given.iter().skip(count).cloned().collect(), splat: self.splat, ..*self }
    }

    /// The value of a keyword, which may be `Missing`.
    pub fn option(&self, key: &str) -> Option<Type> {
        self.given.last()?.shape().map(|shape| shape.get(key.into()))
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty() && self.splat.is_none()
    }
}

pub(super) fn add_new<T: PartialEq>(list: &mut ThinVec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl Statuses {
    pub fn of(codes: &[u16]) -> Self {
        Self { codes: codes.into(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty() && !self.unknown
    }

    pub fn add(&mut self, other: &Self) {
        self.symbol = if self.is_empty() { other.symbol } else { self.symbol };
        self.unknown |= other.unknown;
        add_new(&mut self.codes, other.codes.iter().copied());
        self.codes.sort_unstable();
    }
}

impl CallFacts {
    /// It runs the app's code, or does something that a flow must show.
    pub fn matters(&self) -> bool {
        self.kind > CallKind::Plain
            || self.unfollowed.is_some()
            || !(self.targets.is_empty()
                && self.raises.is_empty()
                && self.statuses.is_empty()
                && self.effects.is_empty())
    }

    /// It matters, or it reads the database.
    pub fn is_listed(&self) -> bool {
        self.matters() || !self.reads.is_empty()
    }

    /// A stub's `send` and `transaction` are only its means, and count for what they lead to.
    pub fn shows_in_stub(&self) -> bool {
        let acts =
            !(self.targets.is_empty() && self.raises.is_empty() && self.statuses.is_empty() && self.effects.is_empty());
        acts || !self.reads.is_empty() || self.unfollowed.is_some() || self.kind == CallKind::Enqueue
    }

    pub fn routines(&self) -> impl Iterator<Item = Routine> {
        self.targets.iter().map(|target| target.routine)
    }

    pub fn is_write(&self) -> bool {
        self.effects.iter().any(|effect| effect.is_write())
    }

    pub fn statements(&self) -> impl Iterator<Item = Sql> {
        self.effects.iter().filter_map(|effect| effect.as_sql())
    }

    pub fn enqueues(&self) -> impl Iterator<Item = Enqueue> {
        self.effects.iter().filter_map(|effect| effect.as_enqueue())
    }

    pub(super) fn change_enqueues(&mut self, change: impl Fn(&mut Enqueue)) {
        for effect in &mut self.effects {
            if let Effect::Enqueue(enqueue) = effect {
                change(enqueue);
            }
        }
    }

    /// This call and the implicit ones around it.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a CallFacts)) {
        visit(self);
        self.before.iter().chain(&self.after).for_each(|implicit| implicit.call.each(visit));
    }

    /// Takes in what the same call does on another receiver.
    pub(super) fn add(&mut self, other: Self) {
        self.kind = self.kind.max(other.kind);
        self.inferred |= other.inferred;
        self.unfollowed = self.unfollowed.or(other.unfollowed);
        self.swallows = self.swallows.or(other.swallows);
        self.is_repeated |= other.is_repeated;
        self.meaning = if self.meaning == Meaning::Nothing { other.meaning } else { self.meaning };
        self.has_more_targets |= other.has_more_targets;
        self.guess = self.guess.or(other.guess);
        self.service = self.service.or(other.service);
        self.statuses.add(&other.statuses);
        add_new(&mut self.targets, other.targets);
        add_new(&mut self.effects, other.effects);
        add_new(&mut self.reads, other.reads);
        add_new(&mut self.repeats, other.repeats);
        self.missing_template = self.missing_template.or(other.missing_template);
        add_new(&mut self.raises, other.raises);
        add_new(&mut self.rescues, other.rescues);

        add_new(&mut self.permits, other.permits);

        other.before.into_iter().for_each(|implicit| implicit.add_to(&mut self.before));
        other.after.into_iter().for_each(|implicit| implicit.add_to(&mut self.after));
    }
}

impl Implicit {
    pub(super) fn add_to(self, list: &mut ThinVec<Self>) {
        match list
            .iter_mut()
            .find(|known| (known.cause, known.method, known.place) == (self.cause, self.method, self.place))
        {
            Some(known) => known.call.add(self.call),
            None => list.push(self),
        }
    }
}

impl Facts {
    /// Every call, written or implicit, in no particular order.
    pub fn each_call<'a>(&'a self, visit: &mut impl FnMut(&'a CallFacts)) {
        let hooks = self.plan.hooks();
        let implicit = self
            .implicit
            .values()
            .flatten()
            .chain(hooks.iter().flat_map(|hook| &hook.conditions))
            .chain(&self.plan.render)
            .chain(&self.plan.calls);
        let planned = hooks.iter().map(|hook| &hook.call).chain(self.plan.handlers.iter().map(|handler| &handler.call));
        let written = self.calls.values().chain(self.delegation.as_deref());
        for call in written.chain(planned).chain(implicit.map(|implicit| &implicit.call)) {
            call.each(visit);
        }
    }
}
