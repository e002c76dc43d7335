//! How the behaviour of two versions of an app differs, endpoint by endpoint.

mod behaviour;
mod changes;
mod checks;
mod edits;
mod gates;
mod order;
mod pieces;
mod routes;
mod working_filters;

use behaviour::Behaviour;
use edits::{Edits, Runs};
use indexmap::{IndexMap, IndexSet};
use routes::constraints;
use rustc_hash::FxHashSet;

use super::effort::Effort;
use super::survey::Survey;
use crate::document::query::{Change, ChangeGroup, Diff, EditKind, Edited, Endpoint, PlacedChange, Position};
use crate::document::{Diagnostic, EntryKind, EntryPoint, RouteEntry};
use crate::flow::Flows;
use crate::rails::access::holds_rules;
use crate::workers::Interrupt;
use crate::{Name, Result};

/// What differs between two versions besides their Ruby.
#[derive(Default)]
pub struct OtherFiles {
    /// The templates whose text differs.
    pub templates: Vec<Name>,
    /// The lockfile, the config, the schedules or the SQL of the schema differs.
    pub has_other_data: bool,
}

pub fn diff(old: &Flows, new: &Flows, other: &OtherFiles, revision: &str, interrupt: &Interrupt) -> Result<Diff> {
    let edits = Edits::between(old.world(), new.world(), &other.templates);
    let affected = (edits.are_local && !other.has_other_data).then(|| affected(new, &edits, interrupt)).transpose()?;
    let is_wanted = |entry: &EntryPoint| affected.as_ref().is_none_or(|names| names.contains(&entry.entry_point));
    let mut before = Version::of(old, &edits, true, is_wanted, interrupt)?;
    let mut after = Version::of(new, &edits, false, is_wanted, interrupt)?;
    before.drop_context_as(&after, old, interrupt)?;
    after.drop_context_as(&before, new, interrupt)?;
    let (mut told, mut pairs) = (Told::default(), IndexSet::new());
    let name = |route: &RouteEntry| Name::from(route.target());
    for (was, now) in routes::pair(&old.routes, &new.routes) {
        pairs.extend(was.map(name).zip(now.map(name)));
        let Some((route, version)) = now.map(|it| (it, &after)).or(was.map(|it| (it, &before))) else { continue };
        let known = version.behaviours.get(&name(route));
        let alone = || Endpoint {
            entry_point: name(route),
            kind: EntryKind::Action,
            routes: vec![route.route()],
            schedule: None,
            without_context: false,
        };
        let position = Position { file_path: route.file_path, line: route.line };
        for change in route_changes(was, now, known.map(|(_, behaviour)| behaviour)) {
            told.add(&known.map_or_else(alone, |(endpoint, _)| endpoint.clone()), change.at(position));
        }
    }
    pairs.extend(after.behaviours.keys().map(|&name| (name, name)));

    let defines = |flows: &Flows, name: &str| !flows.world().hierarchy.definers(name.into()).is_empty();
    let is_renamed =
        |from: &str, to: &str| defines(old, from) && !defines(new, from) && defines(new, to) && !defines(old, to);
    for (from, to) in pairs {
        if let Some(((earlier, was), (endpoint, now))) = before.behaviours.get(&from).zip(after.behaviours.get(&to)) {
            if earlier.schedule != endpoint.schedule {
                told.add(
                    endpoint,
                    Change::Rescheduled { from: earlier.schedule, to: endpoint.schedule }.at(Position::default()),
                );
            }
            changes::compare(was, now, &is_renamed).into_iter().for_each(|change| told.add(endpoint, change));
        }
    }
    let edited = tell_edits(&edits, &before, &after, &mut told);
    let unplaced = |change: Change| change.at(Position::default());
    for (entry, behaviour) in after.unrouted_not_in(&before) {
        let does = behaviour.outline();
        told.add(
            entry,
            unplaced(if entry.kind == EntryKind::Job {
                Change::JobAdded { does }
            } else {
                Change::EntryAdded { does }
            }),
        );
    }
    for (entry, _) in before.unrouted_not_in(&after) {
        told.add(entry, unplaced(if entry.kind == EntryKind::Job { Change::JobRemoved } else { Change::EntryRemoved }));
    }
    Ok(Diff {
        revision: revision.into(),
        groups: told.groups(),
        edited,
        diagnostics: [before.diagnostics, after.diagnostics].concat(),
    })
}

/// The entry points that run any of the edited code.
fn affected(flows: &Flows, edits: &Edits, interrupt: &Interrupt) -> Result<FxHashSet<Name>> {
    if edits.all.is_empty() {
        return Ok(FxHashSet::default());
    }
    let survey = Survey::of(flows, Effort::QUICK, interrupt, |flow| edits.is_any_run_by(&flow.graph))?;
    Ok(survey.answers.into_iter().filter(|(_, runs_any)| *runs_any).map(|(endpoint, _)| endpoint.entry_point).collect())
}

/// An edit of a policy is also a change of authorization, for each endpoint that has a check and runs it.
fn tell_edits(edits: &Edits, before: &Version, after: &Version, told: &mut Told) -> Vec<Edited> {
    let mut edited = vec![];
    for (index, edit) in edits.all.iter().enumerate() {
        let version = if edit.kind == EditKind::Removed { before } else { after };
        let runners: Vec<Name> =
            version.runs.iter().filter(|(_, run)| run.contains_key(&index)).map(|(name, _)| *name).collect();
        for name in runners.iter().filter(|_| edit.kind == EditKind::Changed && holds_rules(&edit.holder())) {
            let (endpoint, behaviour) = &after.behaviours[name];
            let is_of_class = |check: &Name| {
                check.starts_with(edit.holder().as_str())
                    || !check.contains("Policy")
                    || !edit.name().contains("Policy#")
                    || behaviour.checks.contains_key(&edit.name())
            };
            if before.behaviours.contains_key(name) && behaviour.checks.keys().any(is_of_class) {
                told.add(endpoint, Change::AuthorizationChanged { check: edit.name() }.at(edit.position()));
            }
        }
        let guessed = runners.iter().copied().filter(|name| !version.runs[name][&index]).collect();
        let entry_points = runners.iter().map(|name| version.behaviours[name].0.clone()).collect();
        edited.push(Edited { guessed, ..edit.told(entry_points) });
    }
    edited.sort_by_key(|it| (it.entry_points.is_empty(), it.edit, it.position));
    edited
}

fn route_changes(was: Option<&RouteEntry>, now: Option<&RouteEntry>, behaviour: Option<&Behaviour>) -> Vec<Change> {
    match (was, now) {
        (Some(was), Some(now)) => {
            let (from, to) = (constraints(was), constraints(now));
            let retargeted = (was.target() != now.target())
                .then(|| Change::RouteRetargeted { route: now.route(), from: was.target().into() });
            retargeted
                .into_iter()
                .chain((from != to).then(|| Change::RouteConstrained { route: now.route(), from, to }))
                .collect()
        }
        (None, Some(now)) => {
            let does = behaviour.map(Behaviour::outline);
            vec![Change::RouteAdded { route: now.route(), constraints: constraints(now), does }]
        }
        (Some(was), None) => vec![Change::RouteRemoved { route: was.route(), constraints: constraints(was) }],
        (None, None) => vec![],
    }
}

struct Version {
    behaviours: IndexMap<Name, (Endpoint, Behaviour)>,
    /// The edits that each runs.
    runs: IndexMap<Name, Runs>,
    diagnostics: Vec<Diagnostic>,
}

impl Version {
    fn of(
        flows: &Flows,
        edits: &Edits,
        is_old: bool,
        is_wanted: impl Fn(&EntryPoint) -> bool,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let ask = |flow: &crate::flow::Flow| (Behaviour::of(flows.world(), flow), edits.run_by(&flow.graph, is_old));
        let Survey { answers, diagnostics, .. } = Survey::of_some(flows, Effort::THOROUGH, is_wanted, interrupt, ask)?;
        let mut version = Self { behaviours: IndexMap::new(), runs: IndexMap::new(), diagnostics };
        for (endpoint, (behaviour, runs)) in answers {
            version.runs.insert(endpoint.entry_point, runs);
            version.behaviours.insert(endpoint.entry_point, (endpoint, behaviour));
        }
        Ok(version)
    }

    /// A flow that is read in context in one version only would seem to have changed.
    fn drop_context_as(&mut self, other: &Self, flows: &Flows, interrupt: &Interrupt) -> Result<()> {
        for &(EntryPoint { entry_point: name, .. }, routine) in &flows.entries {
            if other.behaviours.get(&name).is_some_and(|(endpoint, _)| endpoint.without_context)
                && let Some((endpoint, behaviour)) = self.behaviours.get_mut(&name)
                && !endpoint.without_context
            {
                interrupt.check()?;
                (endpoint.without_context, *behaviour) =
                    (true, Behaviour::of(flows.world(), &flows.flow_without_context(routine, crate::flow::Links::All)));
            }
        }
        Ok(())
    }

    /// An action comes and goes with its routes.
    fn unrouted_not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a (Endpoint, Behaviour)> {
        let is_lacking =
            |job: &Endpoint| job.kind != EntryKind::Action && !other.behaviours.contains_key(&job.entry_point);
        self.behaviours.values().filter(move |(endpoint, _)| is_lacking(endpoint))
    }
}

/// Each distinct change, with its first place and the endpoints that have it.
#[derive(Default)]
struct Told(IndexMap<(Change, bool), (Position, IndexSet<Endpoint>)>);

impl Told {
    fn add(&mut self, endpoint: &Endpoint, PlacedChange { change, position, follows_gate }: PlacedChange) {
        self.0.entry((change, follows_gate)).or_insert_with(|| (position, IndexSet::new())).1.insert(endpoint.clone());
    }

    /// Changes that have the same endpoints stand together: those of access first, then the most widely shared.
    fn groups(self) -> Vec<ChangeGroup> {
        let mut groups = IndexMap::<Vec<Endpoint>, Vec<PlacedChange>>::new();
        for ((change, follows_gate), (position, endpoints)) in self.0 {
            groups.entry(endpoints.into_iter().collect()).or_default().push(PlacedChange {
                change,
                position,
                follows_gate,
            });
        }
        groups.sort_by_cached_key(|endpoints, changes| {
            (!changes.iter().any(|it| it.change.is_of_access()), std::cmp::Reverse(endpoints.len()))
        });
        groups.into_iter().map(|(endpoints, changes)| ChangeGroup { endpoints, changes }).collect()
    }
}
