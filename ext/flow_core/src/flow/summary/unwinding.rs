//! What an exception meets on its way out of one body. Flows and traces both go by this.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::clauses::Verdict;
use crate::Name;
use crate::flow::body::{Catcher, Relay, Scope, ScopeId, ScopeKind, SiteId, Thrown};
use crate::flow::graph::{Graph, NodeId};
use crate::program::Program;

#[derive(Clone, Default)]
pub struct Unwinding {
    /// From the inside out.
    pub met: Vec<Met>,
    pub fate: Fate,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Leaves,
    /// The last thing that it met stops it.
    Ends,
    /// It comes out again at these sites of the same body: where a clause raises it, or where its lambda is called.
    Resumes(Vec<SiteId>),
}

/// A scope that does something about the exception. It is in another body where that one runs the block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Met {
    pub node: NodeId,
    pub scope: ScopeId,
    pub act: Act,
    /// False where the class may not match, or where the block may run elsewhere.
    pub certain: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Act {
    /// The clause at this position takes it, as this listed class.
    Rescues(usize, Option<Name>),
    /// The method that runs the block takes it, as this class.
    Suppresses(Option<Name>),
    /// A transaction takes it for a signal, or a call keeps it from the caller.
    Absorbs,
    RollsBack,
    Ensures,
    /// An `ensure` body always jumps or raises.
    Discards,
    /// It is in a lambda that is not seen to be called, and is taken to run where it is written.
    Defers,
}

/// Whose body is being left.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Whose {
    Own,
    /// That of a method which runs the block. The exception still has to leave the block's own method afterwards.
    Runner,
}

/// Answers for one exception, and keeps what it has worked out.
pub struct Unwinder<'a> {
    program: &'a Program,
    graph: &'a Graph,
    thrown: Thrown,
    verdicts: FxHashMap<Option<Name>, Verdict>,
    /// For each place where a method runs its block. None while that is being worked out.
    yields: FxHashMap<(NodeId, Option<ScopeId>), Option<Unwinding>>,
    exits: FxHashMap<(NodeId, ScopeId), bool>,
}

impl<'a> Unwinder<'a> {
    pub fn new(program: &'a Program, graph: &'a Graph, thrown: Thrown) -> Self {
        let (verdicts, yields, exits) = Default::default();
        Self { program, graph, thrown, verdicts, yields, exits }
    }

    pub fn verdict(&mut self, classes: impl IntoIterator<Item = Option<Name>>) -> Verdict {
        let of_one = |it| *self.verdicts.entry(it).or_insert_with(|| Verdict::of(self.program, self.thrown, it));
        Verdict::of_list(classes.into_iter().map(of_one))
    }

    /// Takes the exception through the scopes from `innermost` out.
    pub fn unwind(&mut self, node: NodeId, innermost: Option<ScopeId>) -> Unwinding {
        self.through_scopes(node, innermost, Whose::Own)
    }

    /// Whether it leaves the body by some way.
    pub fn gets_out(&mut self, node: NodeId, innermost: Option<ScopeId>) -> bool {
        let Some(id) = innermost else { return true };
        if let Some(&known) = self.exits.get(&(node, id)) {
            return known;
        }
        let (mut waiting, mut seen, mut leaves) = (Vec::new(), FxHashSet::default(), false);
        let mut next = Some(innermost);
        while let Some(scope) = next {
            match self.unwind(node, scope).fate {
                Fate::Leaves => leaves = true,
                Fate::Ends => {}
                Fate::Resumes(sites) => waiting.extend(sites.into_iter().filter(|&site| seen.insert(site))),
            }
            next = waiting.pop().map(|site| self.graph[node].body.sites[site].scope);
        }
        self.exits.insert((node, id), leaves);
        leaves
    }

    fn through_scopes(&mut self, node: NodeId, innermost: Option<ScopeId>, whose: Whose) -> Unwinding {
        let (body, mut met) = (&self.graph[node].body, vec![]);
        for id in body.scope_ids_from(innermost) {
            let scope = &body.scopes[id];
            if self.through_runners(node, scope, &mut met) == Fate::Ends {
                return Unwinding { met, fate: Fate::Ends };
            }
            let mut meet = |act, certain| met.push(Met { node, scope: id, act, certain });
            let fate = match &scope.kind {
                ScopeKind::Rescue(catchers) => self.try_clauses(catchers, whose, &mut meet),
                ScopeKind::Block | ScopeKind::Targets => self.leave_call(scope, &mut meet),
                ScopeKind::Ensure(ways) => {
                    meet(Act::Ensures, true);
                    if ways.onward {
                        continue;
                    }
                    meet(Act::Discards, true);
                    Fate::Ends
                }
                ScopeKind::Lambda(local) => {
                    let calls_it =
                        |&site: &SiteId| local.is_some() && body.sites[site].relay == local.map(Relay::Lambda);
                    let calls: Vec<_> = (0..body.sites.len()).filter(calls_it).collect();
                    if calls.is_empty() || whose == Whose::Runner {
                        meet(Act::Defers, true);
                        continue;
                    }
                    Fate::Resumes(calls)
                }
            };
            if fate != Fate::Leaves {
                return Unwinding { met, fate };
            }
        }
        Unwinding { met, fate: Fate::Leaves }
    }

    fn try_clauses(&mut self, catchers: &[Catcher], whose: Whose, meet: &mut impl FnMut(Act, bool)) -> Fate {
        for (position, catcher) in catchers.iter().enumerate() {
            match self.verdict(catcher.classes.iter().copied()) {
                Verdict::Passes => {}
                Verdict::MayTake(class) => meet(Act::Rescues(position, class), false),
                Verdict::Takes(class) => {
                    meet(Act::Rescues(position, Some(class)), true);
                    return match whose {
                        _ if !catcher.raises_again() => Fate::Ends,
                        Whose::Own => Fate::Resumes(catcher.again.clone()),
                        Whose::Runner => Fate::Leaves,
                    };
                }
            }
        }
        Fate::Leaves
    }

    /// What a method of Ruby, Rails or a gem does about an exception from its block or its targets.
    fn leave_call(&mut self, scope: &Scope, meet: &mut impl FnMut(Act, bool)) -> Fate {
        let (own, is_block) = (&scope.own, matches!(scope.kind, ScopeKind::Block));
        if own.in_transaction {
            meet(Act::RollsBack, true);
        }
        if let Verdict::Takes(class) = self.verdict(own.signals.iter().copied().map(Some)) {
            meet(if own.in_transaction { Act::Absorbs } else { Act::Suppresses(Some(class)) }, true);
            return Fate::Ends;
        }
        match self.verdict(own.swallows.iter().copied().map(Some)) {
            Verdict::Takes(class) => {
                meet(if is_block { Act::Suppresses(Some(class)) } else { Act::Absorbs }, true);
                return Fate::Ends;
            }
            Verdict::MayTake(class) if is_block => meet(Act::Suppresses(class), false),
            _ => {}
        }
        Fate::Leaves
    }

    /// It ends here only if it ends at every place where the app's methods run the block.
    fn through_runners(&mut self, node: NodeId, scope: &Scope, met: &mut Vec<Met>) -> Fate {
        let (graph, mut is_all_seen) = (self.graph, true);
        let mut places = IndexSet::<_, FxBuildHasher>::default();
        for &runner in &graph[node].edges[scope.runners.clone()] {
            is_all_seen &= runner.is_some_and(|runner| !graph[runner].body.hands_block_over);
            if let Some(runner) = runner {
                places.extend(graph[runner].body.yields.iter().map(|&around| (runner, around)));
            }
        }
        let ways: Vec<_> = places.into_iter().filter_map(|place| self.through_yield(place)).collect();
        let Some(last) = ways.last() else { return Fate::Leaves };
        let ends = is_all_seen && ways.iter().all(|way| way.fate == Fate::Ends);
        let is_only_way = is_all_seen && ways.len() == 1;
        let doubted = |it: &Met| Met { certain: it.certain && is_only_way, ..*it };
        let ending = last.met.last().filter(|_| ends).map(doubted);
        let all: IndexSet<_, FxBuildHasher> = ways.iter().flat_map(|way| &way.met).map(doubted).collect();
        met.extend(all.into_iter().filter(|&it| Some(it) != ending).chain(ending));
        if ends { Fate::Ends } else { Fate::Leaves }
    }

    /// None for a method that hands the block on to itself, which adds nothing to its other ways.
    fn through_yield(&mut self, place: (NodeId, Option<ScopeId>)) -> Option<Unwinding> {
        if let Some(known) = self.yields.get(&place) {
            return known.clone();
        }
        self.yields.insert(place, None);
        let unwinding = Some(self.through_scopes(place.0, place.1, Whose::Runner));
        self.yields.insert(place, unwinding.clone());
        unwinding
    }
}
