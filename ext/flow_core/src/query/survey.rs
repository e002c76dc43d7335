//! Asks one question of the flow of every routed action and job.

use super::effort::{Effort, Reading};
use crate::document::Diagnostic;
use crate::document::query::Endpoint;
use crate::flow::{Flow, Flows};
use crate::infer::Routine;
use crate::program::NamespaceId;
use crate::rails::JOB_METHOD;
use crate::workers::Interrupt;
use crate::{Name, Result};

pub struct Survey<T> {
    /// Actions in the order of their routes, then jobs by name.
    pub answers: Vec<(Endpoint, T)>,
    /// The flows that failed or were cut.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T: Send> Survey<T> {
    pub fn of(flows: &Flows, effort: Effort, interrupt: &Interrupt, ask: impl Fn(&Flow) -> T + Sync) -> Result<Self> {
        let (names, routines): (Vec<_>, Vec<_>) = entries(flows).into_iter().unzip();
        let ask = |flow: &Flow| (ask(flow), flow.routes.clone(), flow.graph.is_cut);
        let mut survey = Self { answers: vec![], diagnostics: vec![] };
        for (name, reading) in names.into_iter().zip(effort.ask_each(flows, &routines, false, interrupt, ask)?) {
            let Some(Reading { answer: (answer, routes, is_cut), without_context }) = reading else {
                survey.diagnostics.push(not_traced(&name));
                continue;
            };
            let cut =
                is_cut.then(|| Diagnostic::new("limit", format!("the flow of {name} is too large to search whole")));
            survey.diagnostics.extend(cut);
            survey.answers.push((Endpoint { entry_point: Name::new(&name), routes, without_context }, answer));
        }
        Ok(survey)
    }
}

pub fn not_traced(name: &str) -> Diagnostic {
    Diagnostic::new("not_traced", format!("{name} is left out because of a fault in this tool. Please report it."))
}

/// Actions in the order of their routes, then jobs by name.
pub fn entries(flows: &Flows) -> Vec<(String, Routine)> {
    [flows.actions(), jobs(flows)].concat()
}

fn jobs(flows: &Flows) -> Vec<(String, Routine)> {
    let world = flows.world();
    let is_job = |&class: &NamespaceId| {
        let namespace = &world.program[class];
        namespace.is_class
            && namespace.is_own()
            && !namespace.name.is_empty()
            && world.rails.is_job(&world.program, class)
    };
    let perform = |class| {
        let routine = flows.entry(&format!("{}#{JOB_METHOD}", world.name(class))).ok()?.routine;
        Some((format!("{}{}{JOB_METHOD}", world.name(class), routine.receiver.side.sign()), routine))
    };
    let mut jobs: Vec<_> = world.program.namespace_ids().filter(is_job).filter_map(perform).collect();
    jobs.sort_by(|a, b| a.0.cmp(&b.0));
    jobs
}
