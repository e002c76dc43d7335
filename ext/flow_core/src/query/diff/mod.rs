//! How the behaviour of two versions of an app differs, endpoint by endpoint.

mod behaviour;
mod changes;
mod gates;
mod order;
mod routes;

use crate::document::{EntryKind, EntryPoint};
use indexmap::{IndexMap, IndexSet};

use super::effort::Effort;
use super::survey::Survey;
use crate::document::query::{Change, ChangeGroup, Diff, Endpoint, PlacedChange, Position};
use crate::document::{Diagnostic, RouteEntry};
use crate::flow::Flows;
use crate::workers::Interrupt;
use crate::{Name, Result};
use behaviour::Behaviour;
use routes::constraints;

pub fn diff(old: &Flows, new: &Flows, revision: &str, interrupt: &Interrupt) -> Result<Diff> {
    let (mut before, mut after) = (Version::of(old, interrupt)?, Version::of(new, interrupt)?);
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
            told.add(&known.map_or_else(alone, |(endpoint, _)| endpoint.clone()), PlacedChange { change, position });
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
                    PlacedChange {
                        change: Change::Rescheduled { from: earlier.schedule, to: endpoint.schedule },
                        position: Position::default(),
                    },
                );
            }
            changes::compare(was, now, &is_renamed).into_iter().for_each(|change| told.add(endpoint, change));
        }
    }
    let unplaced = |change| PlacedChange { change, position: Position::default() };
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
        diagnostics: [before.diagnostics, after.diagnostics].concat(),
    })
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
    diagnostics: Vec<Diagnostic>,
}

impl Version {
    fn of(flows: &Flows, interrupt: &Interrupt) -> Result<Self> {
        let Survey { answers, diagnostics } = Survey::of(flows, Effort::THOROUGH, interrupt, Behaviour::of)?;
        Ok(Self { behaviours: answers.into_iter().map(|answer| (answer.0.entry_point, answer)).collect(), diagnostics })
    }

    /// A flow that is read in context in one version only would seem to have changed.
    fn drop_context_as(&mut self, other: &Self, flows: &Flows, interrupt: &Interrupt) -> Result<()> {
        for &(EntryPoint { entry_point: name, .. }, routine) in &flows.entries {
            if other.behaviours.get(&name).is_some_and(|(endpoint, _)| endpoint.without_context)
                && let Some((endpoint, behaviour)) = self.behaviours.get_mut(&name)
                && !endpoint.without_context
            {
                interrupt.check()?;
                (endpoint.without_context, *behaviour) = (true, Behaviour::of(&flows.flow_without_context(routine)));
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
struct Told(IndexMap<Change, (Position, IndexSet<Endpoint>)>);

impl Told {
    fn add(&mut self, endpoint: &Endpoint, PlacedChange { change, position }: PlacedChange) {
        self.0.entry(change).or_insert_with(|| (position, IndexSet::new())).1.insert(endpoint.clone());
    }

    /// Changes that have the same endpoints stand together, the most widely shared first.
    fn groups(self) -> Vec<ChangeGroup> {
        let mut groups = IndexMap::<Vec<Endpoint>, Vec<PlacedChange>>::new();
        for (change, (position, endpoints)) in self.0 {
            groups.entry(endpoints.into_iter().collect()).or_default().push(PlacedChange { change, position });
        }
        groups.sort_by(|a, _, b, _| b.len().cmp(&a.len()));
        groups.into_iter().map(|(endpoints, changes)| ChangeGroup { endpoints, changes }).collect()
    }
}
