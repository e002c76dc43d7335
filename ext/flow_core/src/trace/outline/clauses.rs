//! Whether a `rescue` clause takes an exception, and what it then does.

use std::collections::BTreeSet;

use crate::Name;
use crate::document::trace::{EdgeKind, NodeKind, Outcome, Place};
use crate::program::Program;
use crate::rails::is_rescued_by;
use crate::syntax::Rescue;
use crate::trace::graph::Graph;

/// What is known of an exception's class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Thrown {
    pub class: Option<Name>,
    /// It can be any subclass, as when a clause raises whatever it took.
    pub open: bool,
}

impl Thrown {
    pub const UNKNOWN: Self = Self { class: None, open: true };

    pub fn exactly(class: Name) -> Self {
        Self { class: Some(class), open: false }
    }
}

pub struct Clause {
    pub place: Place,
    /// None for one that is computed at run time.
    pub classes: Vec<Option<Name>>,
    pub outcomes: BTreeSet<Outcome>,
    pub wrapped_in: Vec<Name>,
}

/// With the listed class that matches, where it is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passes,
    MayTake(Option<Name>),
    Takes(Name),
}

pub fn verdict(program: &Program, thrown: Thrown, classes: &[Option<Name>]) -> Verdict {
    let verdicts = || classes.iter().map(|listed| verdict_of_one(program, thrown, *listed));
    verdicts().find(|verdict| matches!(verdict, Verdict::Takes(_))).or(verdicts().max()).unwrap_or(Verdict::Passes)
}

fn verdict_of_one(program: &Program, thrown: Thrown, listed: Option<Name>) -> Verdict {
    let Some(listed) = listed else { return Verdict::MayTake(None) };
    let Some(class) = thrown.class else {
        return if listed == "Exception" { Verdict::Takes(listed) } else { Verdict::MayTake(Some(listed)) };
    };
    let has_known_ancestors =
        |name: Name| program.namespace_named(&name).is_some_and(|id| program.inherits(id, "Exception"));
    let is_app = program.namespace_named(&listed).is_some_and(|id| program[id].is_app());
    // A gem's class may descend from one of Ruby's or from another gem's, but from none of the app's or of Rails'.
    let is_apart = is_app || has_known_ancestors(listed) && listed.contains("::");
    let may_descend = !has_known_ancestors(class) && !is_apart;
    if is_rescued_by(program, class, listed) {
        Verdict::Takes(listed)
    } else if may_descend || thrown.open && is_rescued_by(program, listed, class) {
        Verdict::MayTake(Some(listed))
    } else {
        Verdict::Passes
    }
}

/// The ways out of a clause's body other than a raise.
pub(super) fn quiet_outcomes(graph: &Graph, rescue: &Rescue) -> BTreeSet<Outcome> {
    let mut outcomes = BTreeSet::new();
    for (_, nodes) in graph.handlers.iter().filter(|(start, _)| *start == rescue.body.span.start) {
        for node in &graph.nodes[nodes.clone()] {
            let mut leaving = node.edges.iter().filter(|edge| !nodes.contains(&edge.to));
            if leaving.any(|edge| !matches!(edge.kind, EdgeKind::Raise | EdgeKind::Unmatched)) {
                let retries = node.kind == NodeKind::Retry || node.construct.is_some_and(|reason| reason == "retry");
                outcomes.insert(if retries { Outcome::Retried } else { Outcome::Swallowed });
            }
        }
    }
    outcomes
}
