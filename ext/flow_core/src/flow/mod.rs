//! What runs, in order. Each routine's operations are built once and shared by all flows; a flow is a walk over
//! them. Reads no file and knows nothing of Prism.

mod assembly;
pub mod body;
mod builder;
mod entries;
mod entry;
mod export;
pub mod graph;
mod printer;
mod queued;
mod request;
mod suggestions;
pub mod summary;
mod whole;

use std::sync::{Arc, OnceLock};

pub use assembly::{Flow, Links};
use body::Body;
pub use entry::{Entry, file_and_line, unquoted};
use graph::Graph;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
pub use suggestions::nearest;

use crate::document::query::Position;
use crate::document::{DEFAULT_MAX_DEPTH, EntryPoint, Operation, RouteEntry};
use crate::infer::{Inference, Routine, World};
use crate::syntax::{File, Kind, Node};

/// A routine, with the line at which it is shown if it is a stub's.
type Lowered = (Routine, Option<Position>);
/// None where the limit on work was too low.
pub type Kept = RwLock<FxHashMap<Reading, Option<Arc<Flow>>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Within { entry: Routine, is_queued: bool, most_work: usize },
    WithoutContext(Routine, Links),
}

#[derive(Clone, Copy, Debug)]
pub struct FlowOptions {
    /// Counts calls on another object.
    pub max_depth: u32,
    pub expand_private: bool,
}

impl Default for FlowOptions {
    fn default() -> Self {
        Self { max_depth: DEFAULT_MAX_DEPTH, expand_private: true }
    }
}

/// Every flow of one app.
#[derive(Debug)]
pub struct Flows {
    pub inference: Inference,
    /// In the order that Rails tries them.
    pub routes: Vec<RouteEntry>,
    /// Every way into the app, by kind.
    pub entries: Vec<(EntryPoint, Routine)>,
    /// For what is asked with no context.
    bodies: RwLock<FxHashMap<Lowered, Arc<Body>>>,
    whole: OnceLock<Graph>,
    /// The flows of earlier questions about the whole app, where more are expected.
    pub kept: Option<Kept>,
}

impl Flows {
    pub fn new(inference: Inference, routes: Vec<RouteEntry>, keeps_flows: bool) -> Self {
        Self {
            entries: entries::list(&inference.world),
            inference,
            routes,
            bodies: RwLock::default(),
            whole: OnceLock::new(),
            kept: keeps_flows.then(Kept::default),
        }
    }

    pub fn world(&self) -> &World {
        &self.inference.world
    }

    /// What the routine can do for any of its callers.
    pub fn body(&self, routine: Routine) -> Arc<Body> {
        self.body_at(routine, None)
    }

    /// A routine of a stub is shown at the line that calls it.
    fn body_at(&self, routine: Routine, shown_at: Option<Position>) -> Arc<Body> {
        let known = self.bodies.read().get(&(routine, shown_at)).cloned();
        known.unwrap_or_else(|| {
            let body = Arc::new(Body::of(self.world(), routine, &self.inference.facts(routine), shown_at));
            self.bodies.write().entry((routine, shown_at)).or_insert(body).clone()
        })
    }
}

/// The operations of one method or snippet with no app around it, where only names can tell what a call does.
pub fn operations_in(file: &Arc<File>, node: &Node) -> Vec<Operation> {
    let inference = Inference::empty();
    let facts = inference.facts_in(node);
    let body = if let Kind::Def(def) = &node.kind { &def.body } else { node };
    export::snippet(&Body::of_snippet(&inference.world, file, body, &facts))
}
