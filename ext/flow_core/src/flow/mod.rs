//! What runs, in order. Each routine's operations are built once and shared by all flows; a flow is a walk over
//! them. Reads no file and knows nothing of Prism.

mod assembly;
pub mod body;
mod builder;
mod entry;
mod export;
pub mod graph;
mod request;
mod suggestions;
pub mod summary;
mod whole;

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

pub use assembly::Flow;
pub use entry::{file_and_line, unquoted};
pub use suggestions::nearest;

use crate::Name;
use crate::document::{DEFAULT_MAX_DEPTH, Operation, RouteEntry};
use crate::infer::{Code, Facts, Inference, Routine, World};
use crate::syntax::{File, Kind, Node};
use body::Body;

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

/// With the facts that it was made from.
type OwnBody = (Arc<Facts>, Arc<Body>);

/// Every flow of one app.
#[derive(Debug)]
pub struct Flows {
    pub inference: Inference,
    /// In the order that Rails tries them.
    pub routes: Vec<RouteEntry>,
    /// None when the app's views are not there to look at.
    templates: Option<BTreeSet<Name>>,
    /// A model's sequence has one body for each set of its autosaves that a flow can need.
    bodies: RwLock<FxHashMap<(Routine, u64), Arc<Body>>>,
    /// A controller's method as the last request had it. A filter is mostly the same for every action.
    own_bodies: RwLock<FxHashMap<Routine, OwnBody>>,
}

impl Flows {
    pub fn new(inference: Inference, routes: Vec<RouteEntry>, templates: Option<BTreeSet<Name>>) -> Self {
        Self { inference, routes, templates, bodies: RwLock::default(), own_bodies: RwLock::default() }
    }

    pub fn world(&self) -> &World {
        &self.inference.world
    }

    /// The routine's step and links, with all of a model's autosaves in place.
    pub fn body(&self, routine: Routine) -> Arc<Body> {
        self.body_with(routine, if matches!(routine.code, Code::Sequence(_)) { u64::MAX } else { 0 })
    }

    fn own_body(&self, routine: Routine, facts: &Arc<Facts>) -> Arc<Body> {
        let last = self.own_bodies.read().get(&routine).cloned();
        last.filter(|(known, _)| known.is_same_as(facts)).map(|(_, body)| body).unwrap_or_else(|| {
            let body = Arc::new(Body::of(self.world(), routine, facts, 0));
            self.own_bodies.write().insert(routine, (Arc::clone(facts), Arc::clone(&body)));
            body
        })
    }

    /// `met` has a bit for each of the body's `needs`.
    fn body_with(&self, routine: Routine, met: u64) -> Arc<Body> {
        let known = self.bodies.read().get(&(routine, met)).cloned();
        known.unwrap_or_else(|| {
            let body = Arc::new(Body::of(self.world(), routine, &self.inference.facts(routine), met));
            self.bodies.write().entry((routine, met)).or_insert(body).clone()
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
