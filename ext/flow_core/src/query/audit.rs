//! Places that break a rule of thumb, each proved by a path of certain links.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::effort::Effort;
use super::filters::filters;
use super::paths::{hop, hops};
use super::survey::Survey;
use crate::document::effects::{Origin, Timing};
use crate::document::query::{Audit, Finding, Position, Rule};
use crate::document::{EntryKind, RepeatedRead};
use crate::flow::graph::{ENTRY, Graph};
use crate::flow::summary::effects::{self, Found, Place, Search, written_position};
use crate::flow::summary::reads;
use crate::flow::{Flow, Flows, nearest};
use crate::infer::{Effect, Enqueue};
use crate::rails::{ACTION_FALLBACK, Handover};
use crate::workers::Interrupt;
use crate::{Error, Name, Result};

pub fn audit(flows: &Flows, required_filters: &[String], interrupt: &Interrupt) -> Result<Audit> {
    let required: Vec<Vec<Name>> = required_filters.iter().map(|names| alternatives(names)).collect();
    let survey = Survey::of(flows, Effort::PROOF, interrupt, |flow| {
        let names = filter_names(&flow.graph);
        let findings = match missing_action(flows, flow) {
            Some(finding) => vec![finding],
            None => [
                missing_filters(flows, flow, &names, &required),
                misplaced_effects(flows, flow),
                missing_templates(flow),
                repeated_reads(flows, flow),
            ]
            .concat(),
        };
        let skipped = flow.skipped_filters.iter().map(|skipped| skipped.method);
        (findings, names.into_iter().chain(skipped).collect::<Vec<_>>())
    })?;
    let known: BTreeSet<Name> = survey.answers.iter().flat_map(|(_, (_, filters))| filters).copied().collect();
    if let Some(name) = required.iter().flatten().find(|name| !known.contains(name)) {
        let near = nearest(name, known.iter().map(Name::to_string));
        return Err(Error::NotFound(format!("No route has a filter {name:?}.{near} Name a before_action's method.")));
    }

    let (searched, mut merged) = (survey.answers.len(), IndexMap::<_, Finding>::new());
    for (endpoint, (findings, _)) in survey.answers {
        for finding in findings {
            let kept = match merged.entry((
                finding.rule,
                finding.position,
                finding.subject,
                finding.repeated_read.map(|it| it.each),
            )) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(finding.clone()),
            };
            if !kept.endpoints.contains(&endpoint) {
                kept.endpoints.push(endpoint.clone());
            }
            // A path that was read in context is better proof than a shorter one that was not.
            if (endpoint.without_context, finding.path.len()) < (kept.endpoints[0].without_context, kept.path.len()) {
                (kept.path, kept.transaction) = (finding.path, finding.transaction);
                kept.endpoints.sort_by_key(|it| *it != endpoint);
            }
        }
    }
    merged.sort_keys();
    let findings =
        merged.into_values().map(|finding| Finding { within: flows.name_around(finding.position), ..finding });
    Ok(Audit { searched, accepted: 0, findings: findings.collect(), diagnostics: survey.diagnostics })
}

/// `a,b` or `a|b`, of which one will do.
fn alternatives(names: &str) -> Vec<Name> {
    names.split([',', '|']).map(|name| name.trim().trim_start_matches(':').into()).collect()
}

fn finding(rule: Rule, subject: Name, position: Position) -> Finding {
    Finding {
        rule,
        subject,
        position,
        within: None,
        effect: None,
        transaction: None,
        skipped_by: None,
        repeated_read: None,
        path: vec![],
        endpoints: vec![],
    }
}

fn filter_names(graph: &Graph) -> Vec<Name> {
    filters(graph, ENTRY).into_iter().filter_map(|(_, call, _)| call.method.or(call.label)).collect()
}

fn missing_action(flows: &Flows, flow: &Flow) -> Option<Finding> {
    if !flow.lacks_action {
        return None;
    }
    let (world, request) = (flows.world(), flow.graph[ENTRY].routine);
    let route = flows.routes.iter().find(|route| flows.action_of(route) == Some(request))?;
    let class = request.receiver.class();
    let ancestors = world.hierarchy.ancestors(class.instances());
    let may_define_it = world.find(class.instances(), ACTION_FALLBACK.into()).is_some()
        || ancestors.iter().any(|ancestor| world.program[ancestor.namespace].has_unknown_methods);
    let position = Position { file_path: route.file_path, line: route.line };
    (!may_define_it).then(|| finding(Rule::MissingAction, world.name(class), position))
}

fn missing_templates(flow: &Flow) -> Vec<Finding> {
    let missing = flow.graph.inline_bodies().flat_map(|body| &body.missing_templates);
    missing.map(|&(position, name)| finding(Rule::MissingTemplate, name, position)).collect()
}

fn repeated_reads(flows: &Flows, flow: &Flow) -> Vec<Finding> {
    let found = |(read, path): (RepeatedRead, Vec<Place>)| {
        let position = Position { file_path: read.file_path, line: read.line };
        Finding {
            repeated_read: Some(read),
            path: hops(&flow.graph, &path),
            ..finding(Rule::RepeatedRead, read.table, position)
        }
    };
    reads::repeated(flows.world(), &flow.graph).into_iter().map(found).collect()
}

fn missing_filters(flows: &Flows, flow: &Flow, present: &[Name], required: &[Vec<Name>]) -> Vec<Finding> {
    if required.is_empty()
        || flows.entry_point_of(flow.graph[ENTRY].routine).is_none_or(|entry| entry.kind != EntryKind::Action)
    {
        return vec![];
    }
    let entry = &flow.graph[ENTRY].body.heading;
    // A gem's controller may declare the filter, unless the app is seen to skip it.
    let sees_all = !flow.has_unknown_ancestor;
    let lacking = |names: &Vec<Name>| {
        let name = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(" or ").into();
        match flow.skipped_filters.iter().find(|skipped| names.contains(&skipped.method)) {
            Some(skip) => {
                let position = Position { file_path: Some(skip.file_path), line: Some(skip.line) };
                Some(Finding { skipped_by: Some(skip.reason), ..finding(Rule::MissingFilter, name, position) })
            }
            None => sees_all
                .then(|| finding(Rule::MissingFilter, name, Position { file_path: entry.file_path, line: None })),
        }
    };
    required.iter().filter(|names| !names.iter().any(|name| present.contains(name))).filter_map(lacking).collect()
}

fn misplaced_effects(flows: &Flows, flow: &Flow) -> Vec<Finding> {
    let graph = &flow.graph;
    // An action that also takes another verb usually asks which it was given.
    let is_get =
        !flow.routes.is_empty() && flow.routes.iter().all(|route| matches!(route.verb.as_str(), "GET" | "HEAD"));
    let has_transaction = || graph.inline_bodies().flat_map(|body| &body.scopes).any(|scope| scope.own.in_transaction);
    if !is_get && !has_transaction() {
        return vec![];
    }
    let search = Search::for_effects(graph);
    let proved = |rule: Rule, Found { effect, call, site }: Found| {
        let path = search.path(&site);
        let opener = if rule == Rule::WriteInGet { None } else { site.transaction };
        Finding {
            effect: Some(effects::kind(effect)),
            transaction: opener.map(|place| hop(graph, place)),
            path: hops(graph, &path),
            ..finding(rule, effects::name(effect, call, call.receiver), written_position(graph, &path))
        }
    };
    let mut findings = vec![];
    for found in search.effects().filter(|found| found.site.certain && found.site.timing == Timing::Transaction) {
        match found.effect {
            Effect::Io(_) | Effect::Mail(_) => findings.push(proved(Rule::IoInTransaction, found)),
            Effect::Enqueue(enqueue) if leaves_at_once(flows, enqueue, found.call.receiver) => {
                findings.push(proved(Rule::EnqueueInTransaction, found));
            }
            _ => {}
        }
    }
    if is_get && let Some(found) = own_write(graph, &search) {
        findings.push(proved(Rule::WriteInGet, found));
    }
    findings
}

/// The nearest write that the action itself is sure to be able to make.
fn own_write<'a>(graph: &Graph, search: &Search<'a>) -> Option<Found<'a>> {
    let writes = search.effects().filter(|found| found.effect.is_write());
    let (mut own, others): (Vec<_>, Vec<_>) = writes.partition(|found| found.site.origin == Origin::Action);
    // A setter of the app's is read once for new and saved records, and in a form's action its record is new.
    let is_in_setter = |place: &Place| graph[place.node].body.heading.method.is_some_and(|name| name.ends_with('='));
    own.retain(|found| found.site.certain && !search.path(&found.site).iter().any(is_in_setter));
    if own.is_empty() {
        return None;
    }
    // What the filters reach too, such as a current user who is created on first use, is not the action's own.
    let position = |found: &Found<'a>| written_position(graph, &search.path(&found.site));
    let shared: BTreeSet<_> = others.iter().map(position).collect();
    own.into_iter().find(|found| !shared.contains(&position(found)))
}

fn leaves_at_once(flows: &Flows, enqueue: Enqueue, receiver: Option<Name>) -> bool {
    let (program, rails) = (&flows.world().program, &flows.world().rails);
    let handover = if enqueue.mail.is_some() { Handover::Mail } else { Handover::Call(receiver) };
    program.namespace_named(&enqueue.job).is_some_and(|job| rails.enqueues_at_once(program, job, handover))
}
