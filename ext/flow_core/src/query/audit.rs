//! Places that break a rule of thumb, each proved by a path of certain links.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::survey::{Survey, hop, written_position};
use crate::document::effects::{Effects, Found, Origin, Timing};
use crate::document::query::{Audit, Finding, Position, Rule};
use crate::document::{Document, EffectKind, Step};
use crate::flow::{Flows, nearest};
use crate::rails::Role;
use crate::workers::Interrupt;
use crate::{Error, Name, Result};

pub fn audit(flows: &Flows, required_filters: &[String], interrupt: &Interrupt) -> Result<Audit> {
    let required: Vec<Name> = required_filters.iter().map(|name| name.trim().trim_start_matches(':').into()).collect();
    let survey = Survey::of(flows, interrupt, |flow| {
        let findings = match missing_action(flows, flow) {
            Some(finding) => vec![finding],
            None => [missing_filters(flow, &required), misplaced_effects(flows, flow)].concat(),
        };
        let skipped = flow.skipped_filters.iter().map(|skipped| skipped.method);
        (findings, filters(flow).chain(skipped).collect::<Vec<_>>())
    })?;
    let known: BTreeSet<Name> = survey.answers.iter().flat_map(|(_, (_, filters))| filters).copied().collect();
    if let Some(name) = required.iter().find(|name| !known.contains(name)) {
        let near = nearest(name, known.iter().map(Name::to_string));
        return Err(Error::NotFound(format!("No route has a filter {name:?}.{near} Name a before_action's method.")));
    }

    let (searched, mut merged) = (survey.answers.len(), IndexMap::<_, Finding>::new());
    for (endpoint, (findings, _)) in survey.answers {
        for finding in findings {
            let kept = match merged.entry((finding.rule, finding.position, finding.subject)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(finding.clone()),
            };
            if !kept.endpoints.contains(&endpoint) {
                kept.endpoints.push(endpoint.clone());
            }
            if finding.path.len() < kept.path.len() {
                (kept.path, kept.transaction) = (finding.path, finding.transaction);
                kept.endpoints.sort_by_key(|it| *it != endpoint);
            }
        }
    }
    merged.sort_keys();
    Ok(Audit { searched, findings: merged.into_values().collect(), diagnostics: survey.diagnostics })
}

fn finding(rule: Rule, subject: Name, position: Position) -> Finding {
    Finding {
        rule,
        subject,
        position,
        effect: None,
        transaction: None,
        skipped_by: None,
        path: vec![],
        endpoints: vec![],
    }
}

fn filters(flow: &Document) -> impl Iterator<Item = Name> {
    let operations = flow.steps.iter().take(1).flat_map(|entry| entry.operations.iter());
    operations.filter(|operation| operation.filter.is_some()).filter_map(|filter| filter.method.or(filter.label))
}

fn missing_action(flows: &Flows, flow: &Document) -> Option<Finding> {
    let answers = &flow.summary.as_ref()?.answers;
    answers.iter().find(|answer| answer.exception.is_some_and(|it| it == "AbstractController::ActionNotFound"))?;
    let route = flows.routes.iter().find(|route| route.target() == flow.entry_point)?;
    let world = flows.world();
    let class = world.program.namespace_named(&route.controller?)?;
    let ancestors = world.hierarchy.ancestors(class.instances());
    let may_define_it = world.find(class.instances(), "action_missing".into()).is_some()
        || ancestors.iter().any(|ancestor| world.program[ancestor.namespace].has_unknown_methods);
    let position = Position { file_path: route.file_path, line: route.line };
    (!may_define_it).then(|| finding(Rule::MissingAction, world.name(class), position))
}

fn missing_filters(flow: &Document, required: &[Name]) -> Vec<Finding> {
    let Some(entry) = flow.steps.first().filter(|_| !flow.routes.is_empty()) else { return vec![] };
    // A gem's controller may declare the filter, unless the app is seen to skip it.
    let sees_all = !flow.diagnostics.iter().any(|diagnostic| diagnostic.kind == "unknown_ancestor");
    let lacking = |&name: &Name| match flow.skipped_filters.iter().find(|skipped| skipped.method == name) {
        Some(skip) => {
            let position = Position { file_path: Some(skip.file_path), line: Some(skip.line) };
            Some(Finding { skipped_by: Some(skip.reason), ..finding(Rule::MissingFilter, name, position) })
        }
        None => {
            sees_all.then(|| finding(Rule::MissingFilter, name, Position { file_path: entry.file_path, line: None }))
        }
    };
    required.iter().filter(|&&name| !filters(flow).any(|filter| filter == name)).filter_map(lacking).collect()
}

fn misplaced_effects(flows: &Flows, flow: &Document) -> Vec<Finding> {
    let effects = Effects::of(flow);
    let proved = |rule: Rule, Found { kind, name, site }: &Found| {
        let calls = effects.calls(site);
        Finding {
            effect: Some(*kind),
            transaction: site.transaction.filter(|_| rule != Rule::WriteInGet).map(hop),
            path: calls.iter().copied().map(hop).collect(),
            ..finding(rule, *name, written_position(&calls))
        }
    };
    let certain = || effects.found.iter().filter(|found| found.site.certain && found.site.timing != Timing::Deferred);
    let in_transaction =
        certain().filter(|found| found.site.timing == Timing::Transaction).filter_map(|found| match found.kind {
            EffectKind::Io | EffectKind::Mail => Some(proved(Rule::IoInTransaction, found)),
            EffectKind::Enqueue if enqueues_at_once(flows, found) => Some(proved(Rule::EnqueueInTransaction, found)),
            _ => None,
        });
    in_transaction.chain(own_write_of_get(flow, &effects).map(|found| proved(Rule::WriteInGet, found))).collect()
}

/// The nearest write that a GET action is sure to be able to make.
fn own_write_of_get<'a>(flow: &Document, effects: &'a Effects<'a>) -> Option<&'a Found<'a>> {
    // An action that also takes another verb usually asks which it was given.
    if flow.routes.is_empty() || !flow.routes.iter().all(|route| matches!(route.verb.as_str(), "GET" | "HEAD")) {
        return None;
    }
    let writes = effects.found.iter().filter(|it| it.kind == EffectKind::Write && it.site.timing != Timing::Deferred);
    let (own, others): (Vec<&Found>, Vec<&Found>) = writes.partition(|found| found.site.origin == Origin::Action);
    // What the filters reach too, such as a current user who is created on first use, is not the action's own.
    let position = |found: &Found| written_position(&effects.calls(&found.site));
    let shared: BTreeSet<_> = others.into_iter().map(position).collect();
    // A setter of the app's is read once for new and saved records, and in a form's action its record is new.
    let is_setter = |step: &Step| step.method.is_some_and(|name| name.ends_with('='));
    let in_setter = |found: &Found| effects.calls(&found.site).iter().any(|(step, _)| is_setter(step));
    own.into_iter().find(|found| found.site.certain && !in_setter(found) && !shared.contains(&position(found)))
}

/// Whether the job is sure to leave for a queue that the transaction does not cover.
fn enqueues_at_once(flows: &Flows, found: &Found) -> bool {
    let (world, operation) = (flows.world(), found.site.operation);
    let (program, rails) = (&world.program, &world.rails);
    let Some(class) = program.namespace_named(&found.name) else { return false };
    let by_active_job = !rails.queue_is_in_database(program);
    match rails.role(class) {
        _ if rails.enqueues_after_commit(program, class) => false,
        Role::ActiveJob => by_active_job,
        Role::Mailer if operation.method.is_some_and(|method| method.starts_with("deliver_later")) => by_active_job,
        Role::Worker => true,
        _ => operation.target.is_some_and(|queue| queue.trim_start_matches("::") == "Resque"),
    }
}
