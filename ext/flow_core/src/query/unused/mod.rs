//! The code that no entry point reaches.
//!
//! To call code dead that is not is the worse fault here. So what is reached is taken widely, and of the rest
//! whatever live code so much as names is kept apart, and counts as live in turn.

mod mentions;

use mentions::Mentions;
use rustc_hash::{FxHashMap, FxHashSet};

use super::effort::Effort;
use super::survey::Survey;
use crate::Result;
use crate::document::EntryKind;
use crate::document::lookups::{Leftover, LeftoverKind, Unused};
use crate::document::query::Position;
use crate::flow::Flows;
use crate::infer::{Code, Routine, World};
use crate::program::{Body, MethodId, Place, Visibility};
use crate::rails::{JOB_METHOD, Role, outside};
use crate::workers::Interrupt;

/// So many classes with a method of one name that nothing calls are taken to answer a gem.
const CONVENTION: usize = 4;

/// `scripts` are the texts of migrations and scripts, which no flow holds.
pub fn unused(flows: &Flows, scripts: &[String], interrupt: &Interrupt) -> Result<Unused> {
    let (world, program) = (flows.world(), &flows.world().program);
    let survey = Survey::of(flows, Effort::PROOF, interrupt, |flow| {
        let links = flow.graph.nodes.iter().flat_map(|node| &node.body.links).map(|link| link.routine);
        flow.graph.nodes.iter().map(|node| node.routine).chain(links).collect::<FxHashSet<_>>()
    })?;
    let graph = flows.shared_whole_graph(interrupt)?;
    let mut leads_to: FxHashMap<Routine, Vec<Routine>> = graph
        .nodes
        .iter()
        .map(|node| (node.routine, node.body.links.iter().map(|link| link.routine).collect()))
        .collect();
    for ((_, routines), entry) in survey.answers.iter().zip(&survey.routines) {
        leads_to.entry(*entry).or_default().extend(routines);
    }
    let reached_from = |is_start: fn(EntryKind) -> bool| {
        let mut waiting: Vec<Routine> =
            flows.entries.iter().filter(|(entry, _)| is_start(entry.kind)).map(|(_, routine)| *routine).collect();
        let mut seen: FxHashSet<Routine> = waiting.iter().copied().collect();
        while let Some(routine) = waiting.pop() {
            waiting.extend(leads_to.get(&routine).into_iter().flatten().filter(|&&next| seen.insert(next)));
        }
        // One `def` can be several methods, as in `included do`.
        seen.iter()
            .filter_map(|routine| if let Code::Method(id) = routine.code { Some(program[id].place) } else { None })
            .collect::<FxHashSet<Place>>()
    };
    let (live, reached_at_all) = (reached_from(|kind| !kind.is_internal()), reached_from(|_| true));

    let mut places = FxHashSet::default();
    let defs: Vec<MethodId> =
        program.method_ids().filter(|&id| is_written(world, id) && places.insert(program[id].place)).collect();
    let in_app = || {
        defs.iter().filter(|&&id| {
            world.template(Code::Method(id)).is_none()
                && program[program[id].place.file].path.split('/').any(|folder| folder == "app")
        })
    };
    let (methods, reached) =
        (in_app().count(), in_app().filter(|&&id| reached_at_all.contains(&program[id].place)).count());

    let is_convention = |id: MethodId| {
        let tables = world.hierarchy.definers(program[id].name);
        let mut namesakes = tables.iter().filter_map(|&side| world.find(side, program[id].name));
        tables.len() >= CONVENTION && namesakes.all(|entry| !reached_at_all.contains(&program[entry.method].place))
    };
    let (outside, mut rest): (Vec<_>, Vec<_>) = defs
        .iter()
        .copied()
        .filter(|&id| !live.contains(&program[id].place))
        .partition(|&id| is_convention(id) || outside::may_call(program, &world.rails, &world.hierarchy, id));
    let mut mentions = Mentions::at_load(world);
    scripts.iter().for_each(|text| mentions.add_text(text));
    defs.iter().filter(|&&id| live.contains(&program[id].place)).for_each(|&id| mentions.add_method(id));
    let mut unnamed = outside.clone();
    let mut named = vec![];
    loop {
        interrupt.check()?;
        let hooks: Vec<_> = unnamed.extract_if(.., |id| mentions.has_class_of(*id)).collect();
        let found: Vec<_> = rest.extract_if(.., |id| mentions.may_mean(*id)).collect();
        if hooks.is_empty() && found.is_empty() {
            break;
        }
        hooks.iter().chain(&found).for_each(|&id| mentions.add_method(id));
        named.extend(found);
    }
    let list = |ids: Vec<MethodId>| {
        let mut leftovers: Vec<_> = ids.into_iter().map(|id| leftover(world, id)).collect();
        leftovers.sort_by_key(|it| (it.kind, it.position));
        leftovers
    };
    Ok(Unused {
        methods,
        reached,
        unused: list(rest),
        named: list(named),
        called_from_outside: list(outside),
        diagnostics: survey.diagnostics,
    })
}

fn is_written(world: &World, id: MethodId) -> bool {
    let (program, file) = (&world.program, world.program[id].place.file);
    matches!(program[id].body, Body::Def(..))
        && !program[file].is_stub
        && !program.is_evaluated_string(file)
        && !program[file].path.starts_with("db/")
}

fn leftover(world: &World, id: MethodId) -> Leftover {
    let (program, method) = (&world.program, &world.program[id]);
    let (class, is_public) = (
        method.owner.namespace,
        world.find(method.owner, method.name).is_some_and(|entry| entry.visibility == Visibility::Public),
    );
    let kind = match world.rails.role(class) {
        _ if world.template(Code::Method(id)).is_some() => LeftoverKind::Template,
        Role::Controller if is_public && !method.owner.singleton => LeftoverKind::Action,
        _ if method.name == JOB_METHOD && world.rails.is_job(program, class) => LeftoverKind::Job,
        _ => LeftoverKind::Method,
    };
    Leftover {
        kind,
        name: world.method_name(id),
        position: Position { file_path: Some(program[method.place.file].path), line: Some(method.place.line) },
    }
}
