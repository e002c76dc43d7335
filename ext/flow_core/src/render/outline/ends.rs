//! How a flow can end, and what it has done by then: what always happens, then what a guard decides, then a count.

use indexmap::{IndexMap, IndexSet};

use super::node::{Kind, Node, Place, Section};
use crate::Name;
use crate::document::{Condition, Deed, Document, EffectKind, Outcome, UNKNOWN_STATUS};
use crate::render::text::{clip, effect_text, fitting, join, last_segment, marked};

const GUARDED_ROWS: usize = 7;
const OTHER_ENDINGS: usize = 4;
const GUARD_WIDTH: usize = 36;
/// The characters for the effects of one line, with their separators.
const LINE: usize = 70;

pub fn phrase(deed: &Deed) -> String {
    effect_text(deed.kind, &deed.mail.unwrap_or(deed.name))
}

/// As an outcome names it. None for what outcomes do not list.
fn listed_as(deed: &Deed) -> Option<Name> {
    match deed.kind {
        EffectKind::Write => Some(deed.name),
        EffectKind::Enqueue => Some(format!("enqueue {}", deed.name).into()),
        _ => None,
    }
}

fn phrases<'a>(deeds: impl IntoIterator<Item = &'a Deed>, room: usize) -> Vec<String> {
    fitting(deeds.into_iter().map(|deed| marked(&clip(&phrase(deed), LINE - 10), deed.uncertain)), room)
}

pub fn ends(document: &Document, deeds: &[Deed]) -> Section {
    let own: Vec<&Deed> = deeds
        .iter()
        .filter(|deed| !deed.shared && (deed.kind != EffectKind::Cache || deeds.len() <= GUARDED_ROWS))
        .collect();
    let (answered, raised): (Vec<&Outcome>, Vec<_>) =
        document.outcomes.iter().partition(|outcome| outcome.exception.is_none());
    let succeeds = |outcome: &Outcome| {
        outcome.statuses.first().is_none_or(|&status| status < 400)
            && outcome.when.is_none_or(|it| !it.condition.starts_with("rescue"))
    };
    let weight =
        |outcome: &&Outcome| (succeeds(outcome), outcome.always.len(), outcome.may.len(), outcome.when.is_none());
    let Some(main) = answered.iter().copied().max_by_key(weight) else {
        let (always, others): (Vec<&Deed>, Vec<_>) = own.iter().partition(|deed| deed.always);
        let first = Node::list(Kind::Call, "always:", phrases(always, 2 * LINE));
        let nodes = first.into_iter().chain(guarded(&others)).chain(by_exception(&raised)).collect();
        return Section { label: if document.outcomes.is_empty() { "Does" } else { "Ends" }, nodes };
    };
    let is_in = |list: &[Name], deed: &Deed| listed_as(deed).is_some_and(|name| list.contains(&name));
    let is_promised = |outcome: &Outcome, deed: &Deed| {
        let is_only_mail = own.iter().filter(|other| other.name == deed.name).count() == 1;
        is_in(&outcome.always, deed) && is_only_mail
    };
    let (always, others): (Vec<&Deed>, Vec<_>) = own.iter().partition(|deed| deed.always || is_promised(main, deed));
    let mut first = ending(main, if always.is_empty() { "" } else { "always" }, phrases(always, 2 * LINE));
    first.children = guarded(
        &others
            .into_iter()
            .filter(|deed| listed_as(deed).is_none() || is_in(&main.may, deed) || is_in(&main.always, deed))
            .collect::<Vec<_>>(),
    );
    if first.items.is_empty() && first.children.is_empty() {
        first = ending(main, "", vec![NOTHING.into()]);
    }

    let mut alike = IndexMap::<_, &Outcome>::new();
    for outcome in answered.into_iter().filter(|&outcome| !std::ptr::eq(outcome, main)) {
        alike.entry((&outcome.statuses, outcome.when.map(|it| it.condition))).or_insert(outcome);
    }
    alike.sort_by_key(|_, outcome| std::cmp::Reverse(outcome.always.len().min(1)));
    let other = |outcome: &&Outcome| {
        let always = phrases(own.iter().copied().filter(|deed| is_promised(outcome, deed)), LINE / 2);
        let may = phrases(
            own.iter().copied().filter(|deed| is_in(&outcome.may, deed) || is_in(&outcome.always, deed)),
            LINE / 2,
        );
        match (always.is_empty(), may.is_empty()) {
            (false, _) => ending(outcome, "", always),
            (true, false) => ending(outcome, "may", may),
            (true, true) => ending(outcome, "", vec![NOTHING.into()]),
        }
    };
    let mut nodes = vec![first];
    nodes.extend(alike.values().take(OTHER_ENDINGS).map(other));
    let rest: IndexSet<_> = alike.values().skip(OTHER_ENDINGS).map(|outcome| statuses(outcome)).collect();
    nodes.extend(Node::list(Kind::Note, &format!("and {} more:", alike.len().saturating_sub(OTHER_ENDINGS)), rest));
    nodes.extend(by_exception(&raised));
    Section { label: "Ends", nodes }
}

const NOTHING: &str = "no write or job of its own";

fn statuses(outcome: &Outcome) -> String {
    if outcome.statuses.is_empty() { format!("{UNKNOWN_STATUS} status") } else { join(&outcome.statuses, " or ") }
}

fn ending(outcome: &Outcome, word: &str, items: Vec<String>) -> Node {
    let guard = outcome.when.map(|it| format!(" {}", clip(&it.condition, GUARD_WIDTH))).unwrap_or_default();
    let text = match (word, items.is_empty()) {
        (_, true) => format!("{}{guard}", statuses(outcome)),
        ("", _) => format!("{}{guard}:", statuses(outcome)),
        _ if guard.is_empty() => format!("{} {word}:", statuses(outcome)),
        _ => format!("{}{guard}, {word}:", statuses(outcome)),
    };
    Node {
        items,
        place: Place::new(outcome.file_path, outcome.line),
        ..Node::new(Kind::Effect(EffectKind::Response), text)
    }
}

/// A row for each guard, as far as there is room. The deeds come weightiest first.
fn guarded(deeds: &[&Deed]) -> Vec<Node> {
    let mut groups = IndexMap::<Option<Condition>, Vec<&Deed>>::new();
    deeds.iter().for_each(|deed| groups.entry(deed.when).or_default().push(deed));
    let row = |(guard, deeds): (&Option<Condition>, &Vec<&Deed>)| {
        let text = guard.map_or("may:".into(), |it| format!("{}:", clip(&it.condition, GUARD_WIDTH)));
        let room = if guard.is_some() { LINE.saturating_sub(text.len()) } else { 2 * LINE - 20 };
        let place = guard.map_or(Place::new(deeds[0].position.file_path, deeds[0].position.line), |it| {
            Place::new(it.file_path, it.line)
        });
        Node { items: phrases(deeds.iter().copied(), room), place, ..Node::new(Kind::Branch, text) }
    };
    let mut nodes: Vec<_> = groups.iter().take(GUARDED_ROWS).map(row).collect();
    let rest: usize = groups.values().skip(GUARDED_ROWS).map(Vec::len).sum();
    nodes
        .extend((rest > 0).then(|| {
            Node::new(Kind::Note, format!("and {rest} more under other guards: --detail effects lists them"))
        }));
    nodes
}

/// `404 by RecordNotFound · 422 by RecordInvalid`.
fn by_exception(outcomes: &[&Outcome]) -> Option<Node> {
    let mut classes = IndexMap::<String, IndexSet<&str>>::new();
    for outcome in outcomes {
        classes.entry(statuses(outcome)).or_default().extend(outcome.exception.map(last_segment));
    }
    let item = |(status, classes): (String, IndexSet<&str>)| {
        format!("{status} by {}", crate::render::text::some_of(classes.into_iter().map(String::from), 2).join(", "))
    };
    Node::list(Kind::Effect(EffectKind::Response), "", fitting(classes.into_iter().map(item), 2 * LINE))
}

pub fn shared(deeds: &[Deed]) -> Section {
    let items = phrases(deeds.iter().filter(|deed| deed.shared), LINE - 20);
    Section { label: "Shared", nodes: Node::list(Kind::Note, "by inherited filters:", items).into_iter().collect() }
}
