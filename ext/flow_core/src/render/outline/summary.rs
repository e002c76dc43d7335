//! The parts of a page that do not depend on what is folded: what the flow writes and sends, how it can answer,
//! and what could not be seen.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::ends;
use super::node::{Kind, Node, Place, Section};
use super::wording::{gap_node, reason_text};
use crate::Name;
use crate::document::effects::{Effects, Found, Origin, Site, Timing};
use crate::document::{Document, EffectKind, Operation, Reason, Summary, UNKNOWN_STATUS};
use crate::render::Detail;
use crate::render::graph::Graph;
use crate::render::text::{count, effect_phrase, effect_text, last_segment, marked, some_of};

/// How many calls that were not followed, and how many diagnostics, are named before the rest are counted.
const NAMED: usize = 2;

/// How many calls of one kind of I/O, and how many exceptions for one status, are named.
const LISTED: usize = 2;

/// With `in_full`, every write, all that is sent and every status are listed too.
pub fn sections(graph: &Graph, detail: Detail, in_full: bool) -> Vec<Section> {
    let (document, none) = (graph.document, Summary::default());
    let summary = document.summary.as_ref().unwrap_or(&none);
    let effects = Effects::judged(document, &|operation| Some(!graph.is_guess(operation)));
    // A document of an earlier release has neither, and the lists stand in for them.
    let has_ends = !summary.deeds.is_empty() || !document.outcomes.is_empty();
    let mut sections = Vec::from_iter(has_ends.then(|| ends::ends(document, &summary.deeds)));
    if in_full || !has_ends {
        sections.extend(lists(graph, &effects, summary, detail));
    } else if document.outcomes.is_empty() {
        sections.push(Section { label: "Answers", nodes: answers(document, &[], detail).into_iter().collect() });
    }
    let mut rendered = IndexSet::new();
    if let Some(entry) = document.steps.first() {
        Operation::walk(&entry.operations, &mut |operation| {
            rendered.extend(operation.renders.iter().filter(|id| summary.templates.contains(id)))
        });
    }
    sections.extend(super::reads::sections(graph, summary, &Vec::from_iter(rendered.into_iter().copied()), detail));
    sections.extend((has_ends && !in_full).then(|| ends::shared(&summary.deeds)));
    let (named, limit) = (if detail == Detail::All { usize::MAX } else { NAMED }, listed(detail));
    sections.extend([
        Section {
            label: "Not followed",
            nodes: gaps(document, &effects.gaps, named).into_iter().chain(not_modelled(document, limit)).collect(),
        },
        Section { label: "Left out", nodes: left_out(document, limit).into_iter().collect() },
        Section { label: "Warnings", nodes: diagnostics(document, named) },
    ]);
    sections
}

fn lists(graph: &Graph, effects: &Effects, summary: &Summary, detail: Detail) -> [Section; 3] {
    let document = graph.document;
    let before_response = |found: &Found| found.site.timing != Timing::Deferred;
    let all: Vec<Found> = effects.found.iter().copied().filter(before_response).collect();
    let trust = |operation: &Operation| (!graph.first_use.contains(operation)).then(|| !graph.is_guess(operation));
    let mut own = Effects::judged(document, &trust).found;
    own.retain(|found| before_response(found) && found.site.origin != Origin::InheritedFilter);
    let names = |found: &[Found]| found.iter().map(|found| (found.kind, found.name)).collect::<FxHashSet<_>>();
    let (own_names, all_names) = (names(&own), names(&all));
    let others: Vec<Found> =
        all.iter().filter(|found| !own_names.contains(&(found.kind, found.name))).copied().collect();

    let deeper = |kind: EffectKind, names: &[Name]| {
        let names = names.iter().filter(|&&name| !all_names.contains(&(kind, name)));
        Node::list(Kind::Effect(kind), "past max depth:", names.map(|name| effect_text(kind, name)))
    };
    let others_label =
        if graph.first_use.steps.is_empty() { "inherited gates:" } else { "inherited gates and first use:" };
    let readers = graph.first_use.steps.iter().map(|&step| graph.id(step).to_string());
    let limit = listed(detail);

    let line = |(verb, tables): (String, _)| Node::list(Kind::Effect(EffectKind::Write), &verb, tables);
    let mut writes: Vec<Node> = by_verb(&own, |found| stores(found.kind)).into_iter().filter_map(line).collect();
    writes.extend(deeper(EffectKind::Write, &summary.writes));
    writes.extend(Node::list(Kind::Note, others_label, phrases(by_verb(&others, |found| stores(found.kind)), limit)));
    writes.extend(Node::list(Kind::Note, "first use makes a record in:", some_of(readers, limit)));

    let timings =
        [(Timing::Inline, ""), (Timing::Transaction, "in a transaction:"), (Timing::AfterCommit, "after commit:")];
    let line = |(timing, label)| {
        let sent = by_verb(&own, |found| sends(found.kind) && found.site.timing == timing);
        Node::list(Kind::Effect(EffectKind::Enqueue), label, phrases(sent, limit))
    };
    let mut sent: Vec<Node> = timings.into_iter().filter_map(line).collect();
    sent.extend(deeper(EffectKind::Enqueue, &summary.enqueues));
    sent.extend(Node::list(Kind::Note, others_label, phrases(by_verb(&others, |found| sends(found.kind)), limit)));

    [
        Section { label: "Writes", nodes: writes },
        Section { label: "Sends", nodes: sent },
        Section { label: "Answers", nodes: answers(document, &all, detail).into_iter().collect() },
    ]
}

fn stores(kind: EffectKind) -> bool {
    matches!(kind, EffectKind::Write | EffectKind::Cache)
}

fn sends(kind: EffectKind) -> bool {
    !stores(kind) && !matches!(kind, EffectKind::Lock | EffectKind::Response)
}

/// Each verb with what it applies to, the certain ones first: `("insert", ["orders", "~payments"])`.
fn by_verb(found: &[Found], wanted: impl Fn(&Found) -> bool) -> Vec<(String, Vec<String>)> {
    let mut verbs = IndexMap::<String, IndexMap<String, bool>>::new();
    for found in found.iter().filter(|found| wanted(found)) {
        let phrase = effect_phrase(found.site.operation, found.kind, found.name);
        let (verb, object) = phrase.split_once(' ').unwrap_or_default();
        *verbs.entry(verb.to_owned()).or_default().entry(object.to_owned()).or_default() |= found.site.certain;
    }
    let order = ["insert", "update", "delete", "enqueue"];
    verbs.sort_by_key(|verb, _| order.iter().position(|first| first == verb).unwrap_or(order.len()));
    let objects = |objects: IndexMap<String, bool>| {
        let objects = objects.sorted_by(|_, left, _, right| right.cmp(left));
        objects.map(|(object, certain)| marked(&object, !certain)).collect()
    };
    verbs.into_iter().map(|(verb, group)| (verb, objects(group))).collect()
}

/// `enqueue ShipJob` for every job and mail, and `file File.open, File.delete, 3 more` for any other verb.
fn phrases(verbs: Vec<(String, Vec<String>)>, limit: usize) -> Vec<String> {
    let phrases = |(verb, objects): (String, Vec<String>)| match verb.as_str() {
        "enqueue" | "mail" => objects.iter().map(|object| format!("{verb} {object}")).collect(),
        _ => vec![format!("{verb} {}", some_of(objects, limit).join(", "))],
    };
    verbs.into_iter().flat_map(phrases).collect()
}

fn listed(detail: Detail) -> usize {
    if detail == Detail::Summary { LISTED } else { usize::MAX }
}

/// The action's own statuses, then the others with the filters and exceptions that give them.
fn answers(document: &Document, found: &[Found], detail: Detail) -> Option<Node> {
    #[derive(Default)]
    struct Sources {
        action: bool,
        filters: IndexSet<String>,
        exceptions: IndexSet<String>,
    }
    let mut by_status = BTreeMap::<String, Sources>::new();
    let mut add = |status: String, filter: Option<String>, exception: Option<Name>| {
        let sources = by_status.entry(status).or_default();
        sources.action |= filter.is_none() && exception.is_none();
        sources.filters.extend(filter.filter(|_| exception.is_none()));
        sources.exceptions.extend(exception.map(|class| last_segment(class).to_owned()));
    };
    if let Some(summary) = &document.summary {
        for answer in &summary.answers {
            let status = answer.status.map_or_else(|| UNKNOWN_STATUS.to_owned(), |status| status.to_string());
            add(status, answer.filter.map(|filter| filter.to_string()), answer.exception);
        }
        let unexplained = |status: &&u16| summary.answers.iter().all(|answer| answer.status != Some(**status));
        summary.statuses.iter().filter(unexplained).for_each(|status| add(status.to_string(), None, None));
    } else {
        for found in found.iter().filter(|found| found.kind == EffectKind::Response) {
            add(found.name.to_string(), found.site.filter.map(Operation::call_text), None);
        }
    }
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for (status, Sources { action, filters, exceptions }) in by_status {
        let gates = if filters.len() > 1 && detail == Detail::Summary {
            vec![count(filters.len(), "gate")]
        } else {
            Vec::from_iter(filters)
        };
        let names = [gates, some_of(exceptions, listed(detail))].concat().join(", ");
        match action {
            true if names.is_empty() || detail == Detail::Summary => own.push(status),
            true => own.push(format!("{status} (also {names})")),
            false => others.push(format!("{status} by {names}")),
        }
    }
    Node::list(Kind::Effect(EffectKind::Response), "", own.into_iter().chain(others))
}

/// The action's nearest calls that were not followed, and a count of the others by reason.
fn gaps(document: &Document, sites: &[Site], named: usize) -> Vec<Node> {
    let mut seen = IndexSet::new();
    let mut sites: Vec<&Site> = sites.iter().collect();
    sites.sort_by_key(|site| {
        (site.timing == Timing::Deferred, site.origin, site.operation.gap() == Some(Reason::MaxDepth))
    });
    sites.retain(|site| seen.insert((site.file_path(), site.operation.line, site.operation.method)));

    let rest = sites.split_off(named.min(sites.len()));
    let node = |site: &Site| {
        Some(Node { place: Place::new(site.file_path(), site.operation.line), ..gap_node(site.operation)? })
    };
    let mut nodes: Vec<Node> = sites.into_iter().filter_map(node).collect();
    let mut by_reason = IndexMap::<Reason, usize>::new();
    rest.iter().filter_map(|site| site.operation.gap()).for_each(|reason| *by_reason.entry(reason).or_default() += 1);
    let counts = by_reason.into_iter().map(|(reason, number)| format!("{number} {}", reason_text(reason)));
    nodes.extend(Node::list(Kind::Note, &format!("and {} more:", rest.len()), counts));
    if nodes.is_empty() && document.summary.as_ref().is_some_and(|summary| summary.incomplete) {
        nodes.push(Node::new(Kind::Note, "a status is unknown, or a call outside these steps was not followed"));
    }
    nodes
}

fn not_modelled(document: &Document, limit: usize) -> Option<Node> {
    Node::list(Kind::Note, "not modelled:", some_of(document.not_modelled.iter().map(|it| it.name.to_string()), limit))
}

fn left_out(document: &Document, limit: usize) -> Option<Node> {
    let conditions: IndexSet<_> = document.left_out.iter().map(|it| it.condition.to_string()).collect();
    Node::list(Kind::Note, "not in production:", some_of(conditions, limit))
}

fn diagnostics(document: &Document, named: usize) -> Vec<Node> {
    let shown = document.diagnostics.iter().take(named).map(|diagnostic| Node {
        place: Place::new(diagnostic.file_path, diagnostic.line),
        ..Node::new(Kind::Gap, &diagnostic.message)
    });
    let rest = document.diagnostics.len().saturating_sub(named);
    shown.chain((rest > 0).then(|| Node::new(Kind::Note, format!("and {}", count(rest, "other warning"))))).collect()
}
