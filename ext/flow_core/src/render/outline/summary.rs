//! The parts of a page that do not depend on what is folded: what the flow writes and sends, how it can answer,
//! and what could not be seen.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::builder::{gap_node, reason_text};
use super::node::{Kind, Node, Place, Section};
use crate::Name;
use crate::document::effects::{Effects, Found, Origin, Site, Timing};
use crate::document::{Document, EffectKind, Reason};
use crate::render::Detail;
use crate::render::text::{count, effect_text, join, marked};

/// How many calls that were not followed, and how many diagnostics, are named before the rest are counted.
const NAMED: usize = 3;

/// How many filters and exceptions are named for one status.
const SOURCES: usize = 3;

pub fn sections(document: &Document, detail: Detail) -> Vec<Section> {
    let effects = Effects::of(document);
    let mut found = effects.distinct();
    found.retain(|found| found.site.timing != Timing::Deferred);
    let (inherited, own): (Vec<Found>, Vec<Found>) =
        found.iter().partition(|found| found.site.origin == Origin::InheritedFilter);
    let named = if detail == Detail::All { usize::MAX } else { NAMED };

    let summary = document.summary.as_ref();
    let unseen = |kind: EffectKind, names: &[Name]| {
        let names = names.iter().filter(|&&name| !found.iter().any(|found| found.kind == kind && found.name == name));
        Node::list(Kind::Effect(kind), "deeper than shown:", names.map(|name| effect_text(kind, name)))
    };
    let by_gates = |wanted: fn(EffectKind) -> bool| {
        Node::list(
            Kind::Note,
            "by inherited gates:",
            phrases(&inherited, wanted, |found| effect_text(found.kind, &found.name)),
        )
    };
    let mut writes = writes(&own);
    writes.extend(summary.and_then(|summary| unseen(EffectKind::Write, &summary.writes)));
    writes.extend(by_gates(stores));
    let mut sent = Vec::from_iter(Node::list(Kind::Effect(EffectKind::Enqueue), "", phrases(&own, sends, timed_text)));
    sent.extend(summary.and_then(|summary| unseen(EffectKind::Enqueue, &summary.enqueues)));
    sent.extend(by_gates(sends));

    vec![
        Section { label: "Writes", nodes: writes },
        Section { label: "Sends", nodes: sent },
        Section { label: "Answers", nodes: answers(document, &found, detail).into_iter().collect() },
        Section { label: "Not followed", nodes: gaps(document, &effects.gaps, named) },
        Section { label: "Warnings", nodes: diagnostics(document, named) },
    ]
}

fn stores(kind: EffectKind) -> bool {
    matches!(kind, EffectKind::Write | EffectKind::Cache)
}

fn sends(kind: EffectKind) -> bool {
    !stores(kind) && !matches!(kind, EffectKind::Lock | EffectKind::Response)
}

fn timed_text(found: &Found) -> String {
    let timing = match found.site.timing {
        Timing::Transaction => " (in transaction)",
        Timing::AfterCommit => " (after commit)",
        Timing::Inline | Timing::Deferred => "",
    };
    effect_text(found.kind, &found.name) + timing
}

/// Each phrase once, the certain ones first.
fn phrases(found: &[Found], wanted: impl Fn(EffectKind) -> bool, phrase: impl Fn(&Found) -> String) -> Vec<String> {
    let mut certain = IndexMap::new();
    for found in found.iter().filter(|found| wanted(found.kind)) {
        *certain.entry(phrase(found)).or_insert(false) |= found.site.certain;
    }
    certain.sort_by(|_, left, _, right| right.cmp(left));
    certain.iter().map(|(phrase, certain)| marked(phrase, !certain)).collect()
}

/// One list for each verb: `insert orders · payments`.
fn writes(found: &[Found]) -> Vec<Node> {
    let split = |found: &Found| {
        let text = effect_text(found.kind, &found.name);
        text.split_once(' ').map(|(verb, table)| (verb.to_owned(), table.to_owned())).unwrap_or_default()
    };
    let mut by_verb =
        IndexMap::<String, Vec<Found>>::from_iter(["insert", "update", "delete"].map(|verb| (verb.into(), Vec::new())));
    for found in found.iter().filter(|found| stores(found.kind)) {
        by_verb.entry(split(found).0).or_default().push(*found);
    }
    let list = |(verb, found): (String, Vec<Found>)| {
        Node::list(Kind::Effect(EffectKind::Write), &verb, phrases(&found, stores, |found| split(found).1))
    };
    by_verb.into_iter().filter_map(list).collect()
}

/// The action's own statuses, then the others with the filters and exceptions that give them.
fn answers(document: &Document, found: &[Found], detail: Detail) -> Option<Node> {
    // An empty source stands for the action.
    let mut sources = BTreeMap::<String, IndexSet<String>>::new();
    let mut add = |status: String, source: Option<String>| sources.entry(status).or_default().extend(source);
    let status_text = |status: Option<u16>| {
        status.map_or_else(|| crate::document::UNKNOWN_STATUS.to_owned(), |status| status.to_string())
    };
    match &document.summary {
        Some(summary) => {
            summary.statuses.iter().for_each(|&status| add(status_text(Some(status)), None));
            for answer in &summary.answers {
                let class = answer.exception.and_then(|class| class.as_str().rsplit("::").next());
                let source = class.or(answer.filter.map(Name::as_str)).unwrap_or_default();
                add(status_text(answer.status), Some(source.to_owned()));
            }
        }
        None => {
            for found in found.iter().filter(|found| found.kind == EffectKind::Response) {
                add(
                    found.name.to_string(),
                    Some(found.site.filter.map(|filter| filter.call_text()).unwrap_or_default()),
                );
            }
        }
    }
    let limit = if detail == Detail::Summary { SOURCES } else { usize::MAX };
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for (status, mut sources) in sources {
        let by_action = sources.shift_remove("") || sources.is_empty();
        let more = (sources.len() > limit).then(|| format!("{} more", sources.len() - limit));
        let names = join(sources.into_iter().take(limit).chain(more), ", ");
        match (by_action, names.is_empty()) {
            (true, true) => own.push(status),
            (true, false) => own.push(format!("{status} (also {names})")),
            (false, _) => others.push(format!("{status} {names}")),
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

fn diagnostics(document: &Document, named: usize) -> Vec<Node> {
    let shown = document.diagnostics.iter().take(named).map(|diagnostic| Node {
        place: Place::new(diagnostic.file_path, diagnostic.line),
        ..Node::new(Kind::Gap, &diagnostic.message)
    });
    let rest = document.diagnostics.len().saturating_sub(named);
    shown.chain((rest > 0).then(|| Node::new(Kind::Note, format!("and {}", count(rest, "other warning"))))).collect()
}
