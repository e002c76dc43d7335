//! One entry point's flow: its graph, and the answers that it can give.

use indexmap::IndexSet;

use super::builder::Builder;
use super::graph::{ENTRY, Graph, MOST_NODES};
use super::request::Request;
use super::{FlowOptions, Flows, export, queued};
use crate::document::{Answer, Diagnostic, Document, Route, RouteEntry, SkippedFilter};
use crate::infer::{Code, Instance, Routine, Solution, Start};
use crate::rails::routes::comparable_path;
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

/// How an entry point is reached, where its routine does not say.
#[derive(Clone, Copy)]
pub(super) enum Via<'a> {
    AnyWay,
    /// `POST /disputes` asks about that route alone, whichever others lead to the same action.
    Route(&'a RouteEntry),
    Queue,
}

impl Flows {
    /// The document lacks its time and the app's own diagnostics.
    pub fn document(&self, entry_point: &str, options: &FlowOptions) -> Result<Document> {
        let entry = self.entry(entry_point)?;
        let mut document =
            self.document_via(entry.routine, entry.route.map_or(Via::AnyWay, Via::Route), entry_point, options);
        document.route = entry.route.map(RouteEntry::route).or(document.route);
        document.diagnostics.extend(entry.note);
        Ok(document)
    }

    pub fn document_of(&self, entry: Routine, entry_point: &str, options: &FlowOptions) -> Document {
        self.document_via(entry, Via::AnyWay, entry_point, options)
    }

    fn document_via(&self, entry: Routine, via: Via, entry_point: &str, options: &FlowOptions) -> Document {
        export::document(self.world(), self.assemble(entry, via, Some(options)), entry_point, options)
    }

    /// It ends at each enqueue.
    pub fn flow(&self, entry: Routine) -> Flow {
        self.assemble(entry, Via::AnyWay, None)
    }

    /// The same for a routine that another flow enqueues.
    pub fn queued_flow(&self, entry: Routine) -> Flow {
        self.assemble(entry, Via::Queue, None)
    }

    /// `shown` is for a document, which also has what is enqueued and what is known of each instance.
    fn assemble(&self, entry: Routine, via: Via, shown: Option<&FlowOptions>) -> Flow {
        let routes: IndexSet<_> = self.routes_to(entry).map(RouteEntry::route).collect();
        let mut flow = Flow { routes: routes.into_iter().collect(), ..Flow::default() };
        let solution = self.solve(entry, via);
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
        flow.graph = match shown {
            Some(options) => {
                builder.describe_contexts();
                queued::add_to(self, builder.graph, options.max_depth)
            }
            None => builder.graph,
        };
        flow.answers.sort();
        flow.answers.dedup();
        if flow.graph.is_cut {
            flow.diagnostics.push(Diagnostic::new("limit", format!("the flow is cut at {MOST_NODES} steps")));
        }
        flow
    }

    pub(super) fn solve(&self, entry: Routine, via: Via) -> Solution {
        let routes: Vec<_> = if let Via::Route(route) = via { vec![route] } else { self.routes_to(entry).collect() };
        let verb = |route: &&RouteEntry| (route.verb != "ANY").then_some(route.verb);
        let verbs: Vec<Name> = routes.iter().map(verb).collect::<Option<_>>().unwrap_or_default();
        let paths: Vec<Name> = routes.iter().copied().map(comparable_path).collect::<Option<_>>().unwrap_or_default();
        let is_job = || self.world().rails.is_job(&self.world().program, entry.receiver.class());
        let start = match entry.code {
            Code::Request(action) => Start::Request { action, verbs: &verbs, paths: &paths },
            _ if matches!(via, Via::Queue) || is_job() => Start::Queue { most_work: None },
            _ => Start::Anywhere,
        };
        self.inference.specialise(entry, start)
    }

    fn routes_to(&self, entry: Routine) -> impl Iterator<Item = &RouteEntry> {
        let controller = Some(self.world().name(entry.receiver.class()));
        let leads_here = move |route: &&RouteEntry| {
            route.controller == controller && route.action.map(Code::Request) == Some(entry.code)
        };
        self.routes.iter().filter(leads_here)
    }
}
