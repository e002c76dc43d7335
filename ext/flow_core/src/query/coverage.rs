//! How much of an app is understood, and what would help most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::document::coverage::{Calls, Coverage, Gem, TypeHint, Use};
use crate::document::query::Position;
use crate::document::{Unmodelled, UnmodelledKind};
use crate::flow::Flows;
use crate::flow::body::{Call, Op};
use crate::flow::graph::Node;
use crate::infer::World;
use crate::program::NamespaceId;
use crate::rails::{self, Role};
use crate::workers::Interrupt;
use crate::{Name, Result};

const MOST_HINTS: usize = 10;

/// A method is read once for each class that it runs on, and its call counts by the worst of those readings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    None,
    Guessed,
    NotFollowed,
}

/// With its receiver as written, and its method.
type Site = (Position, Option<Name>, Name);

#[derive(Default)]
struct Tally {
    sites: BTreeMap<Site, Doubt>,
    /// By the key that a hint would have.
    untyped: BTreeMap<Name, BTreeSet<Site>>,
    marks: BTreeSet<Unmodelled>,
}

pub fn coverage(flows: &Flows, interrupt: &Interrupt) -> Result<Coverage> {
    let (world, mut tally) = (flows.world(), Tally::default());
    for node in flows.shared_whole_graph(interrupt)?.nodes.iter().filter(|node| !world.is_stub(node.routine)) {
        tally.add(node);
    }
    for class in world.program.namespace_ids().filter(|&class| world.program[class].is_own()) {
        let has_hooks = matches!(world.rails.role(class), Role::Model | Role::Controller);
        tally.marks.extend(world.rails.unmodelled_in(&world.program, class, has_hooks));
    }
    let count = |wanted| tally.sites.values().filter(|doubt| **doubt == wanted).count();
    let constants = tally.uses(UnmodelledKind::Constant);
    Ok(Coverage {
        calls: Calls {
            certain: count(Doubt::None),
            guessed: count(Doubt::Guessed),
            not_followed: count(Doubt::NotFollowed),
        },
        gems: gems(world, &constants),
        constants,
        macros: tally.uses(UnmodelledKind::Macro),
        mixins: tally.uses(UnmodelledKind::Mixin),
        hints: tally.hints(world),
        diagnostics: vec![],
    })
}

impl Tally {
    fn add(&mut self, Node { body, .. }: &Node) {
        self.marks.extend(&body.unmodelled);
        Op::walk(&body.ops, &mut |op| {
            let Some(call) = op.as_call().filter(|call| call.cause.is_none()) else { return };
            let Some((method, doubt)) = call.method.zip(doubt_of(call)) else { return };
            let site = (Position { file_path: body.heading.file_path, line: op.line }, call.receiver, method);
            self.sites.entry(site).and_modify(|known| *known = doubt.max(*known)).or_insert(doubt);
            if let Some(name) = call.untyped {
                let holder = body.heading.owner.unwrap_or(body.heading.unit);
                let key = if name.starts_with('@') { format!("{holder}#{name}").into() } else { name };
                self.untyped.entry(key).or_default().insert(site);
            }
        });
    }

    fn uses(&self, kind: UnmodelledKind) -> Vec<Use> {
        let marks: Vec<_> = self.marks.iter().filter(|mark| mark.kind == kind).collect();
        let one = |marks: &[&Unmodelled]| {
            let Unmodelled { name, file_path, line, .. } = *marks[0];
            Use { name, count: marks.len(), position: Position { file_path, line } }
        };
        let mut uses: Vec<_> = marks.chunk_by(|a, b| a.name == b.name).map(one).collect();
        uses.sort_by_key(|it| Reverse(it.count));
        uses
    }

    fn hints(&self, world: &World) -> Vec<TypeHint> {
        let mut untyped: Vec<_> = self.untyped.iter().collect();
        untyped.sort_by_key(|(_, sites)| Reverse(sites.len()));
        untyped.into_iter().filter_map(|(&key, sites)| hint(world, key, sites)).take(MOST_HINTS).collect()
    }
}

/// None for a call that is known to stay outside the app.
fn doubt_of(call: &Call) -> Option<Doubt> {
    match call.targets.is_empty() {
        true => call.is_gap().then_some(Doubt::NotFollowed),
        false if call.inferred => Some(Doubt::Guessed),
        false => Some(Doubt::None),
    }
}

fn hint(world: &World, key: Name, sites: &BTreeSet<Site>) -> Option<TypeHint> {
    let (program, inflector) = (&world.program, &world.rails.inflector);
    let methods: BTreeSet<Name> = sites.iter().map(|site| site.2).collect();
    let answered =
        |class: NamespaceId| methods.iter().filter(|&&method| world.find(class.instances(), method).is_some()).count();
    let word = key.rsplit(['#', '@']).next().unwrap_or_default();
    let is_named_so = |class| word.ends_with(&inflector.underscore(&inflector.demodulize(&world.name(class))));
    // One method in common is chance, unless the name fits too.
    let fits = |&class: &NamespaceId| match answered(class) {
        0 => false,
        count => count == methods.len() && count > 1 || count * 2 >= methods.len() && is_named_so(class),
    };
    let classes = program.namespace_ids().filter(|&class| program[class].is_class && program[class].is_own());
    let rank =
        |&class: &NamespaceId| (is_named_so(class), answered(class), Reverse(program.superclasses(class).count()));
    let class = classes.filter(|&class| world.rails.role(class) != Role::Controller).filter(fits).max_by_key(rank);
    Some(TypeHint { key, class: class.map(|class| world.name(class)), calls: sites.len(), position: sites.first()?.0 })
}

fn gems(world: &World, constants: &[Use]) -> Option<Vec<Gem>> {
    let program = &world.program;
    let has_stub = |gem: &str| rails::has_stub_for(program.file_ids().map(|file| &*program[file]), gem);
    let letters = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let gem = |&name: &Name| {
        let own = letters(name.trim_end_matches("-ruby").trim_end_matches("-rails").trim_start_matches("ruby-"));
        Gem { name, calls: constants.iter().filter(|it| letters(&it.name) == own).map(|it| it.count).sum() }
    };
    let direct = world.rails.stubs.lockfile.as_ref()?.direct.iter();
    let mut gems: Vec<_> =
        direct.filter(|gem| !rails::is_modelled_without_stub(gem) && !has_stub(gem)).map(gem).collect();
    gems.sort_by_key(|gem| Reverse(gem.calls));
    Some(gems)
}
