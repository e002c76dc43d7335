//! A change of behaviour in words, under the endpoints that have it.

use indexmap::{IndexMap, IndexSet};

use super::{Item, Page, endpoint_text, entry_points, placed, some_of, write};
use crate::Name;
use crate::document::effects::Timing;
use crate::document::query::{
    Change, ChangeGroup, Diff, EditKind, Edited, EffectName, Endpoint, Outline, PlacedChange, Rewrite,
};
use crate::document::{EffectKind, Route, WHEN_IT_DISPATCHES};
use crate::render::Format;
use crate::render::text::{self, count, effect_text, join, marked};

/// JSON has them all.
const MOST_FOLLOWING: usize = 8;
const MOST_EDITS: usize = 12;

pub fn diff(report: &Diff, format: Format) -> String {
    write(report, format, || {
        let causes = |group: &ChangeGroup| ChangeGroup {
            endpoints: group.endpoints.clone(),
            changes: group.changes.iter().filter(|it| !it.follows_gate).cloned().collect(),
        };
        let groups: Vec<_> = report.groups.iter().map(causes).filter(|group| !group.changes.is_empty()).collect();
        let revision = if report.revision.contains("..") {
            format!("in {}", report.revision)
        } else {
            format!("since {}", report.revision)
        };
        let title = match (groups.iter().map(|group| group.changes.len()).sum(), report.edited.len()) {
            (0, 0) => format!("No change in routes, gates, effects, statuses or code {revision}"),
            (0, edits) => {
                format!(
                    "{} {revision}, with no change seen in routes, gates, effects or statuses",
                    count(edits, "edit")
                )
            }
            (changes, _) => format!("{} of behaviour {revision}", count(changes, "change")),
        };
        let mut sections: Vec<_> = groups.iter().map(group).collect();
        let following: IndexSet<_> = report
            .groups
            .iter()
            .flat_map(|group| &group.changes)
            .filter(|it| it.follows_gate)
            .map(|it| change_text(&it.change))
            .collect();
        sections.extend((!following.is_empty()).then(|| {
            Item::new("Following from those filters", [text::some_of(following, MOST_FOLLOWING).join(" · ")])
        }));
        sections.extend(edited(&report.edited));
        Page { title, sections, notes: vec![] }
    })
}

fn runners_text(runners: &[Endpoint], guessed: &[Name]) -> String {
    let named = |runners: &[Endpoint]| match runners {
        [only] => endpoint_text(only),
        _ => format!("{} entry points: {}", runners.len(), entry_points(runners)),
    };
    let sure: Vec<_> = runners.iter().filter(|it| !guessed.contains(&it.entry_point)).cloned().collect();
    match (sure.len(), guessed.len()) {
        (0, _) => format!("by a guess, run by {}", named(runners)),
        (_, 0) => format!("run by {}", named(runners)),
        (_, others) => format!("run by {}; by a guess, also by {}", named(&sure), count(others, "other")),
    }
}

fn edited(all: &[Edited]) -> Vec<Item> {
    let name = |it: &Edited| {
        let word = match it.edit {
            EditKind::Changed => "",
            EditKind::Added => "added ",
            EditKind::Removed => "removed ",
        };
        let named = format!("{word}{}", it.name);
        let named = if it.position.file_path == Some(it.name) { named } else { placed(&named, it.position) };
        match it.rewrite {
            Some(Rewrite { from, to }) => format!("{named}: now {to}; was {from}"),
            None => named,
        }
    };
    let mut by_runners = IndexMap::<(&[Endpoint], &[Name]), Vec<&Edited>>::new();
    for edit in all.iter().filter(|it| !it.entry_points.is_empty()) {
        by_runners.entry((&edit.entry_points, &edit.guessed)).or_default().push(edit);
    }
    let run = |((runners, guessed), edits): ((&[Endpoint], &[Name]), Vec<&Edited>)| {
        Item::new(runners_text(runners, guessed), text::some_of(edits.iter().map(|it| name(it)), MOST_EDITS))
    };
    let unrun = |at_load: bool| {
        text::some_of(all.iter().filter(|it| it.entry_points.is_empty() && it.at_load == at_load).map(name), MOST_EDITS)
    };
    let sections = [
        Item { text: "Edited code".into(), children: by_runners.into_iter().map(run).collect() },
        Item::new("Edited declarations, which take effect as the app loads", unrun(true)),
        Item::new("Edited code that no entry point is seen to run", unrun(false)),
    ];
    sections.into_iter().filter(|section| !section.children.is_empty()).collect()
}

fn group(ChangeGroup { endpoints, changes }: &ChangeGroup) -> Item {
    let text = match &endpoints[..] {
        [only] => endpoint_text(only),
        several => format!("{}: {}", count(several.len(), "endpoint"), entry_points(several)),
    };
    let mut outlined = false;
    let item = |PlacedChange { change, position, .. }: &PlacedChange| {
        let does = match change {
            Change::RouteAdded { does: Some(does), .. } | Change::JobAdded { does } | Change::EntryAdded { does } => {
                Some(does)
            }
            _ => None,
        };
        // PATCH and PUT lead to one action.
        let lines = does.filter(|_| !std::mem::replace(&mut outlined, true)).map(outline).unwrap_or_default();
        Item::new(placed(&change_text(change), *position), lines)
    };
    Item { text, children: changes.iter().map(item).collect() }
}

fn outline(Outline { gates, asks, effects, uncertain, statuses }: &Outline) -> Vec<String> {
    let gates = if gates.is_empty() && !statuses.is_empty() { "none".into() } else { join(gates, ", ") };
    let effects = join(effects.iter().map(|it| marked(&effect(it), uncertain.contains(it))), ", ");
    let lines =
        [("gates", gates), ("also asks", join(asks, ", ")), ("effects", effects), ("answers", join(statuses, ", "))];
    lines.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}: {text}")).collect()
}

fn change_text(change: &Change) -> String {
    let when = |condition: &Option<Name>| condition.map_or("always", Name::as_str);
    let needs = |constraints: &[Name]| if constraints.is_empty() { "nothing".into() } else { join(constraints, ", ") };
    let halting =
        |halts: &[u16]| if halts.is_empty() { String::new() } else { format!(", halts {}", join(halts, " or ")) };
    match change {
        Change::RouteAdded { route, constraints, .. } => format!("route added: {}", route_text(route, constraints)),
        Change::RouteRemoved { route, constraints } => format!("route removed: {}", route_text(route, constraints)),
        Change::RouteRetargeted { route, from } => format!("{} used to lead to {from}", route_text(route, &[])),
        Change::RouteConstrained { route, from, to } => {
            format!("{} now requires {}; was {}", route_text(route, &[]), needs(to), needs(from))
        }
        Change::JobAdded { .. } => "job added".into(),
        Change::JobRemoved => "job removed".into(),
        Change::EntryAdded { .. } => "entry point added".into(),
        Change::EntryRemoved => "entry point removed".into(),
        Change::Rescheduled { from, to } => format!("now runs {}; was {}", when(to), when(from)),
        Change::AuthorizationGained { check } => format!("authorization gained: {check}"),
        Change::AuthorizationLost { check } => format!("authorization lost: {check}"),
        Change::AuthorizationReplaced { check, by } => format!("authorization is now by {by}; was by {check}"),
        Change::AuthorizationChanged { check } => format!("authorization changed: {check} was edited"),
        Change::Reads { gained, lost } => now_and_no_longer("reads", gained, lost),
        Change::Templates { gained, lost } => now_and_no_longer("renders", gained, lost),
        Change::RepeatedReadGained { table, fix } => format!("new N+1 on {table}; mend with {fix}"),
        Change::RepeatedReadLost { table } => format!("no longer an N+1 on {table}"),
        Change::GateGained { gate, condition, halts } => {
            format!("gate gained: {}{}", join([gate].into_iter().chain(condition), " "), halting(halts))
        }
        Change::GateLost { gate, halts } => format!("gate lost: {gate}{}", halting(halts)),
        Change::FilterGained { filter } => format!("filter gained: {filter}"),
        Change::FilterLost { filter } => format!("filter lost: {filter}"),
        Change::GateCondition { gate, from: None, to: Some(to) } if *to == WHEN_IT_DISPATCHES => {
            format!("gate {gate} has moved to the controller that it dispatches to")
        }
        Change::GateCondition { gate, from, to } => format!("gate {gate} now runs {}; was {}", when(to), when(from)),
        Change::GatesReordered { from, to } => format!("gates reordered: {}; was {}", join(to, ", "), join(from, ", ")),
        Change::EffectGained { effect: it, timings, certain } => {
            let is_plain = timings == &[Timing::Inline] || it.kind == EffectKind::Write;
            let timing = if is_plain { String::new() } else { format!(", {}", timing_text(timings)) };
            format!("new: {}{timing}", marked(&effect(it), !certain))
        }
        Change::EffectLost { effect: it, certain } => format!("gone: {}", marked(&effect(it), !certain)),
        Change::WriteGained { effect: it, call } => format!("new: {} by {call}", effect(it)),
        Change::WriteLost { effect: it, call } => format!("gone: {} by {call}", effect(it)),
        Change::Retimed { effect: it, from, to, certain } => {
            format!("{} now runs {}; was {}", marked(&effect(it), !certain), timing_text(to), timing_text(from))
        }
        Change::TransactionGained { effects } => {
            format!("now in a transaction block: {}", some_of(effects.iter().map(effect)))
        }
        Change::TransactionLost { effects } => {
            format!("no longer in a transaction block: {}", some_of(effects.iter().map(effect)))
        }
        Change::Reordered { effect: it, now_before } => {
            format!("{} now comes before {}", effect(it), some_of(now_before.iter().map(effect)))
        }
        Change::Statuses { gained, lost } => now_and_no_longer("answers", gained, lost),
        Change::ActionStatuses { gained } => format!("the action itself now answers {}", join(gained, ", ")),
        Change::PermittedParams { gained, lost } => now_and_no_longer("permits", gained, lost),
    }
}

fn route_text(Route { verb, path }: &Route, constraints: &[Name]) -> String {
    format!("{verb} {path}{}", join(constraints.iter().map(|constraint| format!(", {constraint}")), ""))
}

fn effect(effect: &EffectName) -> String {
    effect_text(effect.kind, &effect.name)
}

fn timing_text(timings: &[Timing]) -> String {
    let word = |timing: &Timing| match timing {
        Timing::Inline => "outside a transaction",
        Timing::Transaction => "in a transaction",
        Timing::AfterCommit => "after the commit",
        Timing::Deferred => "after an enqueue",
    };
    join(timings.iter().map(word), " or ")
}

fn now_and_no_longer<T: std::fmt::Display>(verb: &str, gained: &[T], lost: &[T]) -> String {
    let parts = [("now", gained), ("no longer", lost)].into_iter().filter(|(_, items)| !items.is_empty());
    join(
        parts.map(|(word, items)| {
            format!("{word} {verb} {}", text::some_of(items.iter().map(T::to_string), MOST_EDITS).join(", "))
        }),
        "; ",
    )
}
