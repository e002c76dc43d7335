//! Lists what a document's flow does to the world: each effect with its place, its timing and a path that leads to it.

mod digest;
mod walk;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walk::{Visit, Walk};

use super::{Condition, Document, EffectKind, Operation, Step, UNKNOWN_STATUS, is_false};
use crate::Name;

/// When something runs. The innermost of a transaction and a commit callback decides; `deferred` outranks both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    #[default]
    Inline,
    Transaction,
    AfterCommit,
    /// Past an enqueue.
    Deferred,
}

/// The part of the entry step that leads to something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Action,
    /// A filter that the controller declares itself.
    Filter,
    InheritedFilter,
    RescueFrom,
}

impl Origin {
    /// For an operation that stands directly in the entry step.
    pub fn of(operation: &Operation) -> Self {
        match operation.filter {
            Some(_) if operation.inherited => Self::InheritedFilter,
            Some(_) => Self::Filter,
            None if operation.is_rescue_from() => Self::RescueFrom,
            None => Self::Action,
        }
    }
}

/// One entry of a document's `effects`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EffectRecord {
    pub kind: EffectKind,
    /// Such as `insert orders`, a job's class, or `http Net::HTTP.post`.
    pub name: Name,
    #[serde(default)]
    pub timing: Timing,
    #[serde(default)]
    pub origin: Origin,
    /// The filter or the `rescue_from` handler that leads to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<Name>,
    /// Every path to it has a guess or a choice among candidates.
    #[serde(default, skip_serializing_if = "is_false")]
    pub uncertain: bool,
    /// It happens in every request that the action answers with a status below 400.
    #[serde(default, skip_serializing_if = "is_false")]
    pub always: bool,
    /// The nearest condition on `path` that decides whether it happens, other than a plain check of success.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Condition>,
    #[serde(default)]
    pub file_path: Option<Name>,
    #[serde(default)]
    pub line: Option<u32>,
    /// The ids of the steps on the shortest path to it, after the entry step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Name>,
}

/// An operation, and how the flow gets to it.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub operation: &'a Operation,
    /// The step that holds the operation.
    pub step: &'a Step,
    pub timing: Timing,
    pub origin: Origin,
    /// The filter or `rescue_from` handler that leads here. Of several with one origin, the nearest.
    pub filter: Option<&'a Operation>,
    /// No link on the path, nor the operation itself, is inferred or one of several candidates.
    pub certain: bool,
    visit: usize,
}

impl Site<'_> {
    pub fn file_path(&self) -> Option<Name> {
        self.operation.file_path.or(self.step.file_path)
    }

    fn prefer_certain(&mut self, farther: Self) {
        if farther.certain && !self.certain {
            *self = farther;
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Found<'a> {
    pub kind: EffectKind,
    /// For a response, its status or `UNKNOWN_STATUS`.
    pub name: Name,
    pub site: Site<'a>,
}

/// The effects of one document. Each operation is listed once for each timing and origin, nearest first, with its
/// shortest certain path or, where it has none, its shortest path.
pub struct Effects<'a> {
    pub found: Vec<Found<'a>>,
    /// The calls that were not followed and may hide app code.
    pub gaps: Vec<Site<'a>>,
    document: &'a Document,
    visits: Vec<Visit<'a>>,
}

impl<'a> Effects<'a> {
    pub fn of(document: &'a Document) -> Self {
        Self::judged(document, &|operation| Some(operation.is_certain()))
    }

    /// With `trust` to say whether each operation's link is certain, or with `None` that it is to be left out.
    pub fn judged(document: &'a Document, trust: &Trust) -> Self {
        let walk = Walk::over(document, trust);
        let (mut found, mut gaps) = (Vec::new(), Vec::new());
        for ((.., as_response), site) in walk.sites {
            let effects = if as_response { responses(site.operation) } else { site.operation.own_effects() };
            // Rails' own jobs for a cascade, as for an attached file or `destroy_async`, wait for the commit.
            let cascades = site.operation.callback.is_some_and(|why| why == "dependent" || why == "autosave");
            let waits = (cascades || site.operation.waits_for_commit) && site.timing == Timing::Transaction;
            let timed = |kind| {
                if waits && kind == EffectKind::Enqueue { Site { timing: Timing::AfterCommit, ..site } } else { site }
            };
            found.extend(effects.into_iter().map(|(kind, name)| Found { kind, name, site: timed(kind) }));
            gaps.extend(site.operation.gap().filter(|_| !as_response).map(|_| site));
        }
        Self { found, gaps, document, visits: walk.visits }
    }

    /// The steps from the entry step to the one that holds `site`, both included.
    pub fn path(&self, site: &Site<'a>) -> Vec<&'a Step> {
        let visits = std::iter::successors(Some(site.visit), |&visit| self.visits[visit].parent);
        let mut steps: Vec<_> = visits.map(|visit| &self.document.steps[self.visits[visit].step]).collect();
        steps.reverse();
        steps
    }

    /// One site for each kind, name, timing and origin: the nearest certain one, or else the nearest.
    pub fn distinct(&self) -> Vec<Found<'a>> {
        let mut best = IndexMap::<_, Found, FxBuildHasher>::default();
        for &found in &self.found {
            let key = (found.kind, found.name, found.site.timing, found.site.origin);
            best.entry(key).or_insert(found).site.prefer_certain(found.site);
        }
        best.into_values().collect()
    }
}

/// The value of a document's `effects`. Responses are left to `summary.answers`.
pub fn records(document: &Document) -> Vec<EffectRecord> {
    let effects = Effects::of(document);
    let record = |Found { kind, name, site }| EffectRecord {
        kind,
        name,
        timing: site.timing,
        origin: site.origin,
        filter: site.filter.map(|filter| filter.call_text().into()),
        uncertain: !site.certain,
        always: false,
        when: None,
        file_path: site.file_path(),
        line: site.operation.line,
        path: effects.path(&site).iter().skip(1).map(|step| step.id.unwrap_or(step.unit)).collect(),
    };
    effects.distinct().into_iter().filter(|found| found.kind != EffectKind::Response).map(record).collect()
}

fn responses(operation: &Operation) -> Vec<(EffectKind, Name)> {
    let mut names: Vec<Name> = operation.statuses().iter().map(|status| status.to_string().into()).collect();
    if names.is_empty() {
        names.push(UNKNOWN_STATUS.into());
    }
    names.into_iter().map(|name| (EffectKind::Response, name)).collect()
}

/// Whether an operation's link is certain. None leaves the operation out.
pub type Trust<'f> = dyn Fn(&Operation) -> Option<bool> + 'f;
