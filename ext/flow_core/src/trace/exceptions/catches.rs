//! Puts what an exception meets into the words of a report.

use crate::Name;
use crate::document::trace::{Catch, CatchKind, Outcome, Place};
use crate::flow::body::ScopeKind;
use crate::flow::summary::clauses::replacements;
use crate::flow::summary::unwinding::{Act, Met};
use crate::trace::Tracer;

impl Tracer<'_> {
    pub(super) fn place_of_met(&self, met: Met) -> Place {
        let scope = &self.index.graph[met.node].body.scopes[met.scope];
        self.index.place(self.world, met.node, scope.file, scope.line)
    }

    /// None for what only sees the exception pass.
    pub(super) fn catch(&self, met: Met) -> Option<Catch> {
        let of_kind = |kind| Catch {
            place: Some(self.place_of_met(met)),
            certain: met.certain,
            ..Catch::new(kind, self.index.units[met.node].name)
        };
        match met.act {
            Act::Rescues(position, caught_as) => self.clause(met, position, caught_as),
            Act::Suppresses(caught_as) => {
                Some(Catch { caught_as, outcomes: vec![Outcome::Swallowed], ..of_kind(CatchKind::Rescue) })
            }
            Act::Absorbs => Some(of_kind(CatchKind::Rails)),
            Act::Discards => Some(of_kind(CatchKind::Ensure)),
            Act::RollsBack | Act::Ensures | Act::Defers => None,
        }
    }

    fn clause(&self, met: Met, position: usize, caught_as: Option<Name>) -> Option<Catch> {
        let body = &self.index.graph[met.node].body;
        let ScopeKind::Rescue(catchers) = &body.scopes[met.scope].kind else { return None };
        let catcher = &catchers[position];
        let replacements = replacements(&self.world.program, body, met.scope, catcher);
        let possible = [
            (catcher.ways.swallows(), Outcome::Swallowed),
            (catcher.raises_again(), Outcome::RaisedAgain),
            (!replacements.is_empty(), Outcome::Wrapped),
            (catcher.ways.retries, Outcome::Retried),
        ];
        Some(Catch {
            place: Some(self.index.place(self.world, met.node, None, Some(catcher.line))),
            caught_as,
            certain: met.certain,
            outcomes: possible.into_iter().filter_map(|(happens, outcome)| happens.then_some(outcome)).collect(),
            wrapped_in: replacements.iter().filter_map(|thrown| thrown.class).collect(),
            ..Catch::new(CatchKind::Rescue, self.index.units[met.node].name)
        })
    }
}
