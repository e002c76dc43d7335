//! Asks one question of the flow of every entry point.

use super::effort::{Effort, Reading};
use crate::Result;
use crate::document::query::Endpoint;
use crate::document::{Diagnostic, EntryPoint};
use crate::flow::{Flow, Flows};
use crate::infer::Routine;
use crate::workers::Interrupt;

pub struct Survey<T> {
    /// In the order of `Flows::entries`.
    pub answers: Vec<(Endpoint, T)>,
    /// The routine of each answer.
    pub routines: Vec<Routine>,
    /// The flows that failed or were cut.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T: Send> Survey<T> {
    pub fn of(flows: &Flows, effort: Effort, interrupt: &Interrupt, ask: impl Fn(&Flow) -> T + Sync) -> Result<Self> {
        Self::of_some(flows, effort, |_| true, interrupt, ask)
    }

    pub fn of_some(
        flows: &Flows,
        effort: Effort,
        is_wanted: impl Fn(&EntryPoint) -> bool,
        interrupt: &Interrupt,
        ask: impl Fn(&Flow) -> T + Sync,
    ) -> Result<Self> {
        let entries: Vec<_> = flows.entries.iter().filter(|(entry, _)| is_wanted(entry)).collect();
        let routines: Vec<_> = entries.iter().map(|(_, routine)| *routine).collect();
        let ask = |flow: &Flow| (ask(flow), flow.graph.is_cut);
        let mut survey = Self { answers: vec![], routines: vec![], diagnostics: vec![] };
        for ((entry, routine), reading) in
            entries.into_iter().zip(effort.ask_each(flows, &routines, false, interrupt, ask)?)
        {
            let name = entry.entry_point;
            let Some(Reading { answer: (answer, is_cut), without_context }) = reading else {
                survey.diagnostics.push(not_traced(&name));
                continue;
            };
            let cut =
                is_cut.then(|| Diagnostic::new("limit", format!("the flow of {name} is too large to search whole")));
            survey.diagnostics.extend(cut);
            survey.routines.push(*routine);
            survey.answers.push((Endpoint { without_context, ..Endpoint::from(entry) }, answer));
        }
        Ok(survey)
    }
}

pub fn not_traced(name: &str) -> Diagnostic {
    Diagnostic::new("not_traced", format!("{name} is left out because of a fault in this tool. Please report it."))
}
