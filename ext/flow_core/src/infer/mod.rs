//! The possible classes of each expression, the targets of each call, and how sure that is.
//!
//! One walker reads a routine's body against slots for parameters, results and variables. It runs over the whole
//! app until no slot grows, then again with names standing in for what is still unknown. A request walks its
//! controller's methods once more with slots of its own, so that one action's variables do not leak into another's.

mod atoms;
mod calls;
mod facts;
mod hints;
mod request;
mod shape;
mod sharing;
mod store;
mod types;
mod walker;
mod world;

pub use facts::{CallFacts, CallKind, Code, Facts, HookFacts, Implicit, Routine, Staged, Statuses};
pub use request::{RequestFacts, RequestPlan};
pub use types::Receiver;
pub use world::World;

use crate::program::{Body, MethodId, NamespaceId, Visibility};
use crate::rails::{Role, Sequence};
use crate::syntax::Node;
use crate::workers::Interrupt;
use crate::{Name, Result};
use store::{Store, Tables};
use walker::Walker;

/// The work of one pass for each routine, and for any app however small. After it, types are taken as they stand.
const MOST_WORK_EACH: usize = 200;
const MOST_WORK_ANYHOW: usize = 200_000;

#[derive(Debug)]
pub struct Inference {
    pub world: World,
    tables: Tables,
    /// The limit on work was reached, so a value may have classes that were not found.
    pub is_cut: bool,
}

impl Inference {
    /// `actions` are the routed ones, each with its controller's name.
    pub fn solve(world: World, actions: &[(Name, Name)], interrupt: &Interrupt) -> Result<Self> {
        let mut store = Store::new(Some(Tables::default()), &[]);
        for routine in seeds(&world, actions) {
            interrupt.check()?;
            walker::reach(&world, &mut store, routine);
        }
        settle(&world, &mut store, interrupt)?;
        store.start_guessing();
        let is_cut = !settle(&world, &mut store, interrupt)?;
        let tables = store.into_tables();
        Ok(Self { world, tables, is_cut })
    }

    /// Of an app with no files.
    pub fn empty() -> Self {
        let evaluator = crate::program::Evaluator::new(vec![], crate::rails::Rails::default(), Interrupt::default());
        Self {
            world: World::new(evaluator.program, evaluator.macros, &Default::default()),
            tables: Tables::default(),
            is_cut: false,
        }
    }

    pub fn facts(&self, routine: Routine) -> Facts {
        Walker::facts_of(&self.world, &mut Store::new(None, &[&self.tables]), routine, None)
    }

    pub fn facts_with_subjects(&self, routine: Routine) -> Facts {
        Walker::facts_with_subjects(&self.world, &mut Store::new(None, &[&self.tables]), routine)
    }

    /// For code that belongs to no method of the app.
    pub fn facts_in(&self, node: &Node) -> Facts {
        Walker::facts_in(&self.world, &mut Store::new(None, &[&self.tables]), node)
    }

    /// Every routine that inference reached, in a fixed order.
    pub fn routines(&self) -> impl Iterator<Item = Routine> {
        self.tables.routines()
    }

    pub fn heap_bytes(&self) -> usize {
        self.tables.heap_bytes()
    }
}

/// False if the limit was reached. What is still waiting then stays waiting.
fn settle(world: &World, store: &mut Store, interrupt: &Interrupt) -> Result<bool> {
    store.work = 0;
    while let Some((number, routine)) = store.next_waiting() {
        interrupt.check()?;
        walker::walk(world, store, number, routine);
        store.work += 1;
        let routines = store.growing.as_ref().map_or(0, |tables| tables.routines().len());
        if store.work > MOST_WORK_ANYHOW + MOST_WORK_EACH * routines {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Requests come first, so that a method has its callers' arguments by the time it is first walked.
fn seeds(world: &World, actions: &[(Name, Name)]) -> Vec<Routine> {
    let program = &world.program;
    let request = |&(controller, action): &(Name, Name)| {
        Some(Routine {
            code: Code::Request(action),
            receiver: Receiver::exactly(program.namespace_named(&controller)?.instances()),
        })
    };
    let own_method = |id: MethodId| {
        let method = &program[id];
        let (owner, class) = (method.owner, &program[method.owner.namespace]);
        let is_public = world.find(owner, method.name).is_some_and(|entry| entry.visibility == Visibility::Public);
        let is_action = world.rails.role(owner.namespace) == Role::Controller && !owner.singleton;
        let stands_alone = owner.singleton || (class.is_class && (is_public || !is_action));
        let has_code = matches!(method.body, Body::Def(..) | Body::Block(_));
        (has_code && stands_alone).then(|| Routine { code: Code::Method(id), receiver: world.receiver(owner, false) })
    };
    let routed: rustc_hash::FxHashSet<Name> = actions.iter().map(|(controller, _)| *controller).collect();
    let callbacks = |class: NamespaceId| {
        let code = match world.rails.role(class) {
            Role::Model if world.rails.has_own_callbacks(class) => {
                vec![Sequence::Create { validate: true }, Sequence::Destroy].into_iter().map(Code::Sequence).collect()
            }
            Role::Controller if !routed.contains(&world.name(class)) && world.rails.has_own_callbacks(class) => {
                vec![Code::Request(Name::default())]
            }
            _ => vec![],
        };
        code.into_iter().map(move |code| Routine { code, receiver: world.receiver(class.instances(), false) })
    };
    let classes = program.namespace_ids().filter(|&class| program[class].is_app());
    actions
        .iter()
        .filter_map(request)
        .chain(classes.flat_map(callbacks))
        .chain(program.method_ids().filter_map(own_method))
        .collect()
}
