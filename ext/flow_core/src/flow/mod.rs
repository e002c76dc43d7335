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

use crate::document::EntryPoint;
use crate::document::query::Position;
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

pub use assembly::Flow;
pub use entry::{Entry, file_and_line, unquoted};
pub use suggestions::nearest;

use crate::document::{DEFAULT_MAX_DEPTH, Operation, RouteEntry};
use crate::infer::{Inference, Routine, World};
use crate::syntax::{File, Kind, Node};
use body::Body;
use graph::Graph;

/// By the entry, whether it is queued, and the limit on work. None where that was too little.
pub type Kept = RwLock<FxHashMap<(Routine, bool, usize), Option<Arc<Flow>>>>;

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
    bodies: RwLock<FxHashMap<Routine, Arc<Body>>>,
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

    /// The same as `body` for a routine of a stub, which is shown at the line that calls it.
    fn stub_body(&self, routine: Routine, position: Position) -> Arc<Body> {
        Body::of(self.world(), routine, &self.inference.facts(routine), Some(position)).into()
    }

    /// What the routine can do for any of its callers.
    pub fn body(&self, routine: Routine) -> Arc<Body> {
        let known = self.bodies.read().get(&routine).cloned();
        known.unwrap_or_else(|| {
            let body = Arc::new(Body::of(self.world(), routine, &self.inference.facts(routine), None));
            self.bodies.write().entry(routine).or_insert(body).clone()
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
