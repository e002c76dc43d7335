//! Who may call each route and field.

use super::effort::Effort;
use super::survey::Survey;
use crate::Result;
use crate::document::lookups::{Access, Guarded};
use crate::document::{CheckKind, EntryKind, EntryPoint, RouteEntry};
use crate::flow::Flows;
use crate::flow::summary::access::of as checks_of;
use crate::workers::Interrupt;

/// Of the entry points that hold all of the words.
pub fn access(flows: &Flows, words: &str, interrupt: &Interrupt) -> Result<Access> {
    let is_wanted = |entry: &EntryPoint| entry.fits(&[EntryKind::Action, EntryKind::Graphql, EntryKind::Grape], words);
    let survey = Survey::of_some(flows, Effort::THOROUGH, is_wanted, interrupt, |flow| {
        let skipped: Vec<_> = flow.skipped_filters.iter().map(|skipped| skipped.method).collect();
        (!flow.lacks_action).then(|| (checks_of(flows.world(), flow), skipped, flow.has_unknown_ancestor))
    })?;
    let mut entries = vec![];
    for ((endpoint, answer), routine) in survey.answers.into_iter().zip(survey.routines) {
        let Some((checks, skipped, incomplete)) = answer else { continue };
        let mut routes = flows.routes_to(routine).map(RouteEntry::conditions);
        let mut constraints = routes.next().unwrap_or_default();
        routes.for_each(|other| constraints.retain(|it| other.contains(it)));
        entries.push(Guarded { endpoint, checks, skipped, constraints, incomplete });
    }
    entries.sort_by_key(|entry| {
        let has = |kind| entry.checks.iter().any(|check| check.kind == kind && check.condition.is_none());
        let is_known = has(CheckKind::Authentication) || entry.constraints.iter().any(|it| it.contains("authenticate"));
        (is_known, has(CheckKind::Authorization), !entry.checks.is_empty() || entry.incomplete)
    });
    Ok(Access { entries, diagnostics: survey.diagnostics })
}
