//! One entry point's flow: its graph, and the answers that it can give.

use super::builder::Builder;
use super::graph::{ENTRY, Graph, MOST_NODES};
use super::request::Request;
use super::{FlowOptions, Flows, export};
use crate::Result;
use crate::document::{Answer, Diagnostic, Document, Route, RouteEntry, SkippedFilter};
use crate::infer::{Code, Routine};
use crate::rails::Role;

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

impl Flows {
    /// The document lacks its time and the app's own diagnostics.
    pub fn document(&self, entry_point: &str, options: &FlowOptions) -> Result<Document> {
        let entry = self.entry(entry_point)?;
        let mut document = self.document_of(entry.routine, entry_point, options);
        document.route = entry.route.map(RouteEntry::route).or(document.route);
        document.diagnostics.extend(entry.note);
        Ok(document)
    }

    pub fn document_of(&self, entry: Routine, entry_point: &str, options: &FlowOptions) -> Document {
        export::document(self.flow(entry), entry_point, options)
    }

    pub fn flow(&self, entry: Routine) -> Flow {
        let world = self.world();
        let is_controller =
            world.role(entry.receiver) == Role::Controller && !entry.receiver.side.singleton && !entry.receiver.open;
        let is_request = matches!(entry.code, Code::Request(_));
        // A route can lead to a class that is not known to be a controller.
        let facts = if is_controller || is_request { self.inference.request(entry) } else { Default::default() };
        let (mut builder, mut flow) = (Builder::new(self, &facts), Flow::default());
        match (entry.code, facts.get(&entry)) {
            (Code::Request(action), Some(facts)) => {
                Request::assemble(self, entry, action, facts, &mut builder, &mut flow)
            }
            _ => builder.start(entry, builder.body_of(entry)),
        }
        flow.graph = builder.graph;
        for (id, node) in flow.graph.nodes.iter().enumerate().filter(|(_, node)| node.inline) {
            // The statuses of a controller's own methods are counted at the calls that lead to them.
            let is_counted = if id == ENTRY { is_request } else { flow.graph.is_own(id) };
            if !is_counted {
                let answer = |&code: &u16| Answer { status: Some(code), filter: None, exception: None };
                flow.answers.extend(node.body.statuses.codes.iter().map(answer));
            }
        }
        flow.answers.sort();
        flow.answers.dedup();
        if flow.graph.is_cut {
            flow.diagnostics.push(Diagnostic::new("limit", format!("the flow is cut at {MOST_NODES} steps")));
        }
        flow
    }
}
