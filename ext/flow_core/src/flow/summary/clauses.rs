//! Whether a `rescue` clause takes an exception, and what it then does.

use std::ops::BitOr;

use crate::Name;
use crate::flow::body::{Body, Call, Catcher, Clause, Guard, Op, OpKind, Relay, ScopeId, ScopeKind, Thrown, Transfer};
use crate::infer::Runs;
use crate::program::Program;
use crate::rails::is_rescued_by;
use crate::syntax::Jump;

/// With the listed class that matches, where it is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passes,
    MayTake(Option<Name>),
    Takes(Name),
}

impl Verdict {
    /// `listed` is None for a class that is computed at run time.
    pub fn of(program: &Program, thrown: Thrown, listed: Option<Name>) -> Self {
        let Some(listed) = listed else { return Self::MayTake(None) };
        let Some(class) = thrown.class else {
            return if listed == "Exception" { Self::Takes(listed) } else { Self::MayTake(Some(listed)) };
        };
        if is_rescued_by(program, class, listed) {
            return Self::Takes(listed);
        }
        let has_known_ancestors =
            |name: Name| program.namespace_named(&name).is_some_and(|id| program.inherits(id, "Exception"));
        let is_app = || program.namespace_named(&listed).is_some_and(|id| program[id].is_app());
        // A gem's class may descend from one of Ruby's or from another gem's, but from none of the app's or of Rails'.
        let is_apart = || is_app() || has_known_ancestors(listed) && listed.contains("::");
        let may_descend = !has_known_ancestors(class) && !is_apart();
        if may_descend || thrown.open && is_rescued_by(program, listed, class) {
            Self::MayTake(Some(listed))
        } else {
            Self::Passes
        }
    }

    /// That of a clause, from those of the classes that it lists.
    pub fn of_list(verdicts: impl Iterator<Item = Self>) -> Self {
        verdicts.fold(Self::Passes, |best, next| if matches!(best, Self::Takes(_)) { best } else { best.max(next) })
    }
}

impl Catcher {
    pub fn raises_again(&self) -> bool {
        !self.again.is_empty()
    }
}

/// The classes, as they are written, that these clauses take and never raise again.
pub fn ended_by<'a>(clauses: &'a [Clause], catchers: &'a [Catcher]) -> impl Iterator<Item = Name> + 'a {
    let ending = clauses.iter().zip(catchers).filter(|(_, catcher)| !catcher.raises_again());
    ending.flat_map(|(clause, _)| clause.classes.iter().copied())
}

/// What a clause of the scope raises in place of what it took, and does not rescue again itself.
pub fn replacements(program: &Program, body: &Body, scope: ScopeId, catcher: &Catcher) -> Vec<Thrown> {
    let around = body.scopes[scope].outer;
    let stays_inside = |thrown: Thrown, id: ScopeId| match &body.scopes[id].kind {
        ScopeKind::Rescue(inner) => {
            let mut listed = inner.iter().flat_map(|catcher| &catcher.classes);
            listed.any(|&class| matches!(Verdict::of(program, thrown, class), Verdict::Takes(_)))
        }
        other => matches!(other, ScopeKind::Lambda(_)),
    };
    let mut found = vec![];
    for site in
        body.sites[catcher.sites.clone()].iter().filter(|site| site.call.is_none() && site.relay != Some(Relay::Again))
    {
        for &thrown in &site.raises {
            let mut within = body.scope_ids_from(site.scope).take_while(|&id| Some(id) != around);
            if !found.contains(&thrown) && !within.any(|id| stays_inside(thrown, id)) {
                found.push(thrown);
            }
        }
    }
    found
}

/// The ways, other than a raise, by which control can leave the body of a `rescue` or an `ensure`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ways {
    /// It reaches its end.
    pub onward: bool,
    pub retries: bool,
    returns: bool,
    throws: bool,
    /// By `break`, `next` or `redo`.
    leaves_loop: bool,
}

impl BitOr for Ways {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            onward: self.onward | other.onward,
            retries: self.retries | other.retries,
            returns: self.returns | other.returns,
            throws: self.throws | other.throws,
            leaves_loop: self.leaves_loop | other.leaves_loop,
        }
    }
}

impl Ways {
    pub fn of(ops: &[Op]) -> Self {
        ops.iter().fold(Self { onward: true, ..Self::default() }, |ways, op| ways.then(|| Self::of_one(op)))
    }

    /// Some path goes on with no exception, and does not try again.
    pub fn swallows(self) -> bool {
        self.onward || self.returns || self.throws || self.leaves_loop
    }

    fn then(self, next: impl FnOnce() -> Self) -> Self {
        if self.onward { Self { onward: false, ..self } | next() } else { self }
    }

    fn of_one(op: &Op) -> Self {
        let none = Self::default();
        match &op.kind {
            OpKind::Raise(_) => none,
            OpKind::Exit(Jump::Return) => Self { returns: true, ..none },
            OpKind::Exit(Jump::Retry) => Self { retries: true, ..none },
            OpKind::Exit(_) => Self { leaves_loop: true, ..none },
            OpKind::Yield | OpKind::HandOver => Self { onward: true, ..none },
            OpKind::Transaction(ops) => Self::of(ops),
            OpKind::Repeat(repeat) => Self { onward: true, leaves_loop: false, ..Self::of(&repeat.ops) },
            OpKind::Branch(branch) => branch.paths().map(Self::of).fold(none, BitOr::bitor),
            OpKind::Call(call) => Self::of_call(call),
            OpKind::Guard(guard) => Self::of_guard(guard),
        }
    }

    fn of_call(call: &Call) -> Self {
        if call.transfer == Some(Transfer::Throws) {
            return Self { throws: true, ..Self::default() };
        }
        let block = if call.block_use.runs == Runs::Later { Self::default() } else { Self::of(&call.block) };
        let throws = block.throws && call.transfer != Some(Transfer::Catches);
        Self { onward: true, leaves_loop: false, throws, ..block }
    }

    fn of_guard(guard: &Guard) -> Self {
        let mut ways = Self::of(&guard.ops).then(|| Self::of(&guard.otherwise));
        for clause in &guard.clauses {
            ways = ways | Self { retries: false, ..Self::of(&clause.ops) };
        }
        Self::of(&guard.ensure).then(|| ways)
    }
}
