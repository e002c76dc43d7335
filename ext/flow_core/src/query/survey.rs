//! Asks one question of the flow of every entry point.

use super::effort::{Effort, Reading};
use crate::Result;
use crate::document::Diagnostic;
use crate::document::query::Endpoint;
use crate::flow::{Flow, Flows};
use crate::workers::Interrupt;

pub struct Survey<T> {
    /// In the order of `Flows::entries`.
    pub answers: Vec<(Endpoint, T)>,
    /// The flows that failed or were cut.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T: Send> Survey<T> {
    pub fn of(flows: &Flows, effort: Effort, interrupt: &Interrupt, ask: impl Fn(&Flow) -> T + Sync) -> Result<Self> {
        let routines: Vec<_> = flows.entries.iter().map(|(_, routine)| *routine).collect();
        let ask = |flow: &Flow| (ask(flow), flow.graph.is_cut);
        let mut survey = Self { answers: vec![], diagnostics: vec![] };
        for ((entry, _), reading) in flows.entries.iter().zip(effort.ask_each(flows, &routines, false, interrupt, ask)?)
        {
            let name = entry.entry_point;
            let Some(Reading { answer: (answer, is_cut), without_context }) = reading else {
                survey.diagnostics.push(not_traced(&name));
                continue;
            };
            let cut =
                is_cut.then(|| Diagnostic::new("limit", format!("the flow of {name} is too large to search whole")));
            survey.diagnostics.extend(cut);
            survey.answers.push((Endpoint { without_context, ..Endpoint::from(entry) }, answer));
        }
        Ok(survey)
    }
}

pub fn not_traced(name: &str) -> Diagnostic {
    Diagnostic::new("not_traced", format!("{name} is left out because of a fault in this tool. Please report it."))
}
