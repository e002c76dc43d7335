//! One entry point's flow: its graph, and the answers that it can give.

use indexmap::IndexSet;

use super::builder::{self, Builder};
use super::graph::{ENTRY, Graph, MOST_NODES};
use super::request::Request;
use super::summary::effects::Horizon;
use super::{FlowOptions, Flows, export};
use crate::document::{Answer, Diagnostic, Document, Route, RouteEntry, SkippedFilter};
use crate::infer::{Code, Instance, Routine, Solution, Start};
use crate::{Name, Result};

#[derive(Debug, Default)]
pub struct Flow {
    pub graph: Graph,
    /// Empty unless the entry point is a routed action.
    pub routes: Vec<Route>,
    /// Sorted, each once.
    pub answers: Vec<Answer>,
    pub skipped_filters: Vec<SkippedFilter>,
    pub diagnostics: Vec<Diagnostic>,
    /// The controller inherits from a class whose filters and actions cannot be read.
    pub has_unknown_ancestor: bool,
    /// The route leads to an action that the controller does not have.
    pub lacks_action: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Document,
    Search(Horizon),
}

impl Flows {
    /// The document lacks its time and the app's own diagnostics.
    pub fn document(&self, entry_point: &str, options: &FlowOptions) -> Result<Document> {
        let entry = self.entry(entry_point)?;
        // `POST /disputes` asks about that verb alone, whichever others lead to the same action.
        let flow = self.assemble(entry.routine, entry.route.map(|route| route.verb), Purpose::Document);
        let mut document = export::document(self.world(), flow, entry_point, options);
        document.route = entry.route.map(RouteEntry::route).or(document.route);
        document.diagnostics.extend(entry.note);
        Ok(document)
    }

    pub fn document_of(&self, entry: Routine, entry_point: &str, options: &FlowOptions) -> Document {
        export::document(self.world(), self.assemble(entry, None, Purpose::Document), entry_point, options)
    }

    pub fn flow(&self, entry: Routine, horizon: Horizon) -> Flow {
        self.assemble(entry, None, Purpose::Search(horizon))
    }

    fn assemble(&self, entry: Routine, verb: Option<Name>, purpose: Purpose) -> Flow {
        let mut flow = Flow { routes: self.routes_to(entry), ..Flow::default() };
        let solution = self.solve(entry, verb);
        let mut builder = Builder::new(self, &solution, Graph::default());
        match (entry.code, solution.instances.first().and_then(Instance::facts)) {
            (Code::Request(action), Some(facts)) => {
                Request::assemble(self, entry, action, facts, &mut builder, &mut flow)
            }
            _ => {
                builder.start(None);
                let answer = |&code: &u16| Answer { status: Some(code), filter: None, exception: None };
                flow.answers.extend(builder.graph[ENTRY].body.statuses.codes.iter().map(answer));
            }
        }
        if purpose == Purpose::Document {
            builder.describe_contexts();
        }
        flow.graph = match purpose {
            Purpose::Search(Horizon::UpToEnqueues) => builder.graph,
            _ => builder::add_enqueued(self, builder.graph, purpose == Purpose::Document),
        };
        flow.answers.sort();
        flow.answers.dedup();
        if flow.graph.is_cut {
            flow.diagnostics.push(Diagnostic::new("limit", format!("the flow is cut at {MOST_NODES} steps")));
        }
        flow
    }

    /// Without a verb, a request may have that of any route to its action.
    pub(super) fn solve(&self, entry: Routine, verb: Option<Name>) -> Solution {
        let mut verbs: Vec<Name> =
            verb.map_or_else(|| self.routes_to(entry).iter().map(|route| route.verb).collect(), |verb| vec![verb]);
        if verbs.iter().any(|verb| *verb == "ANY") {
            verbs.clear();
        }
        let start = match entry.code {
            Code::Request(action) => Start::Request { action, verbs: &verbs },
            _ if self.world().rails.is_job(&self.world().program, entry.receiver.class()) => Start::Job,
            _ => Start::Anywhere,
        };
        self.inference.specialise(&[entry], start)
    }

    fn routes_to(&self, entry: Routine) -> Vec<Route> {
        let Code::Request(action) = entry.code else { return vec![] };
        let controller = self.world().name(entry.receiver.class());
        let routes =
            self.routes.iter().filter(|route| route.action == Some(action) && route.controller == Some(controller));
        routes.map(RouteEntry::route).collect::<IndexSet<_>>().into_iter().collect()
    }
}
