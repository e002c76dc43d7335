//! One entry point's flow: its graph, and the answers that it can give.

use indexmap::IndexSet;

use super::builder::Builder;
use super::entry::Entry;
use super::graph::{ENTRY, Graph, MOST_NODES};
use super::request::Request;
use super::{FlowOptions, Flows, export, queued};
use crate::document::query::Position;
use crate::document::{Answer, Diagnostic, Document, Route, RouteEntry, SkippedFilter};
use crate::infer::{Code, MOST_WORK, Routine, Solution, Start};
use crate::rails::Sequence;
use crate::rails::routes::comparable_path;
use crate::{Name, Result};

/// The most root fields that the flow of the action which executes them holds.
const MOST_FIELDS: usize = 40;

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

/// Which links a flow without context follows. It is the guesses that join most of a monolith into one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Links {
    All,
    Certain,
}

#[derive(Clone, Copy)]
enum Basis<'a> {
    Solved(&'a Solution),
    AnyCaller(Links),
}

/// How an entry point is reached, where its routine does not say.
#[derive(Clone, Copy)]
pub(super) enum Via<'a> {
    AnyWay,
    /// `POST /disputes` asks about that route alone, whichever others lead to the same action.
    Route(&'a RouteEntry),
    Queue,
    /// As one of all entry points, so without the GraphQL fields that are entry points of their own.
    Survey,
}

impl Flows {
    /// The document lacks its time and the app's own diagnostics.
    pub fn document(&self, entry_point: &str, options: &FlowOptions) -> Result<Document> {
        let entry = match (self.entry(entry_point), self.redirect_for(entry_point)) {
            (Err(_), Some(route)) => return Ok(export::redirect(route, entry_point, options)),
            (entry, _) => entry?,
        };
        let mut document =
            self.document_via(entry.routine, entry.route.map_or(Via::AnyWay, Via::Route), entry_point, options);
        document.route = entry.route.map(RouteEntry::route).or(document.route);
        document.diagnostics.extend(entry.note);
        Ok(document)
    }

    pub fn document_of(&self, entry: Routine, entry_point: &str, options: &FlowOptions) -> Document {
        self.document_via(entry, Via::AnyWay, entry_point, options)
    }

    /// The flow that `why` searches. With `options` it also has what is enqueued.
    pub fn flow_of(&self, entry: &Entry, options: Option<&FlowOptions>) -> Flow {
        self.whole_flow(entry.routine, entry.route.map_or(Via::AnyWay, Via::Route), options)
    }

    fn whole_flow(&self, entry: Routine, via: Via, options: Option<&FlowOptions>) -> Flow {
        let mut flow = self.assemble(entry, Basis::Solved(&self.solve(entry, via, MOST_WORK)), options);
        let fields = self.fields_apart(entry);
        if fields > 0 {
            let message = format!(
                "this runs any of {fields} GraphQL fields, too many for one flow: each is an entry point, and `entries --kind graphql` lists them"
            );
            flow.diagnostics.push(Diagnostic::new("limit", message));
            flow.graph.is_cut = true;
        }
        flow
    }

    /// How many root fields the action can execute, where they are too many to follow together.
    fn fields_apart(&self, entry: Routine) -> usize {
        let (entries, Code::Request(name)) = (&self.world().rails.entries, entry.code) else { return 0 };
        let is_run_by_it = |(_, field): &&(_, Routine)| {
            field.receiver == entry.receiver
                && matches!(field.code, Code::Request(it) if it != name && entries.request(it).0 == name)
        };
        Some(self.entries.iter().filter(is_run_by_it).count()).filter(|&count| count > MOST_FIELDS).unwrap_or(0)
    }

    fn document_via(&self, entry: Routine, via: Via, entry_point: &str, options: &FlowOptions) -> Document {
        let flow = self.whole_flow(entry, via, Some(options));
        let routes = if let Via::Route(route) = via { vec![route] } else { self.routes_to(entry).collect() };
        Document {
            before_routing: self.before_routing(&routes),
            ..export::document(self.world(), flow, entry_point, options)
        }
    }

    /// It ends at each enqueue. None if it would cost more than `most_work`.
    pub fn flow_within(&self, entry: Routine, is_queued: bool, most_work: usize) -> Option<Flow> {
        let solution = self.solve(entry, if is_queued { Via::Queue } else { Via::Survey }, most_work);
        (!solution.is_cut).then(|| self.assemble(entry, Basis::Solved(&solution), None))
    }

    /// The same with each routine as it is for any caller, which costs little and claims more.
    pub fn flow_without_context(&self, entry: Routine, links: Links) -> Flow {
        self.assemble(entry, Basis::AnyCaller(links), None)
    }

    /// `shown` is for a document, which also has what is enqueued and what is known of each instance.
    fn assemble(&self, entry: Routine, basis: Basis, shown: Option<&FlowOptions>) -> Flow {
        let routes: IndexSet<_> = self.routes_to(entry).map(RouteEntry::route).collect();
        let mut flow = Flow { routes: routes.into_iter().collect(), ..Flow::default() };
        let (solution, links) = match basis {
            Basis::Solved(solution) => (Some(solution), Links::All),
            Basis::AnyCaller(links) => (None, links),
        };
        let mut builder = Builder::new(self, solution, Graph::default());
        builder.links = links;
        let general = solution.is_none().then(|| self.inference.facts(entry));
        match (entry.code, solution.and_then(|it| it.instances.first()?.facts()).or(general.as_ref())) {
            (Code::Request(action), Some(facts)) => Request::assemble(
                self,
                entry,
                self.world().rails.entries.request(action).0,
                facts,
                &mut builder,
                &mut flow,
            ),
            _ => {
                builder.start(entry, None);
                let answer = |&code: &u16| Answer { status: Some(code), filter: None, exception: None };
                let halts = self.entry_point_of(entry).into_iter().flat_map(|entry| &entry.halts);
                flow.answers.extend(builder.graph[ENTRY].body.statuses.codes.iter().chain(halts).map(answer));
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
        let missing: IndexSet<_> = flow.graph.nodes.iter().flat_map(|node| &node.body.missing_templates).collect();
        for &(Position { file_path, line }, name) in missing {
            let diagnostic = Diagnostic::new("missing_template", format!("the app has no template {name}"));
            flow.diagnostics.push(Diagnostic { file_path, line, ..diagnostic });
        }
        if flow.graph.is_cut {
            let message = match flow.graph.nodes.len() >= MOST_NODES {
                true => format!("the flow is cut at {MOST_NODES} steps"),
                false => "the flow is too large to work out whole, so it may lack calls that can happen".into(),
            };
            flow.diagnostics.push(Diagnostic::new("limit", message));
        }
        flow
    }

    pub(super) fn solve(&self, entry: Routine, via: Via, most_work: usize) -> Solution {
        let routes: Vec<_> = if let Via::Route(route) = via { vec![route] } else { self.routes_to(entry).collect() };
        let verb = |route: &&RouteEntry| (route.verb != "ANY").then_some(route.verb);
        let verbs: Vec<Name> = routes.iter().map(verb).collect::<Option<_>>().unwrap_or_default();
        let paths: Vec<Name> = routes.iter().copied().map(comparable_path).collect::<Option<_>>().unwrap_or_default();
        let is_job = || self.world().rails.is_job(&self.world().program, entry.receiver.class());
        let start = match entry.code {
            Code::Request(name) => {
                let (action, field) = self.world().rails.entries.request(name);
                let alone =
                    (field.is_some() || matches!(via, Via::Survey) || self.fields_apart(entry) > 0).then_some(name);
                Start::Request { action, alone, verbs: &verbs, paths: &paths }
            }
            Code::Sequence(Sequence::Entry(_)) => Start::Queue,
            _ if matches!(via, Via::Queue) || is_job() => Start::Queue,
            _ => Start::Anywhere,
        };
        self.inference.specialise(entry, start, most_work)
    }

    pub fn routes_to(&self, entry: Routine) -> impl Iterator<Item = &RouteEntry> {
        let target = super::entries::target_of(self.world(), entry);
        self.world()
            .rails
            .entries
            .routes
            .iter()
            .filter(move |route| target.is_some() && route.controller.zip(route.action) == target)
    }
}
