//! Asks one question of the flow of every routed action and job.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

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
    /// Each flow is dropped as soon as it has been asked.
    pub fn of(flows: &Flows, interrupt: &Interrupt, ask: impl Fn(&Flow) -> T + Sync) -> Result<Self> {
        let one = |(name, routine): (String, Routine)| {
            interrupt.check()?;
            let answer = catch_unwind(AssertUnwindSafe(|| {
                let flow = flows.flow(routine);
                let answer = ask(&flow);
                (Endpoint { entry_point: Name::new(&name), routes: flow.routes }, answer, flow.graph.is_cut)
            }));
            Ok((name, answer.ok()))
        };
        let entries = [flows.actions(), jobs(flows)].concat();
        let mut survey = Self { answers: vec![], diagnostics: vec![] };
        for (name, answer) in entries.into_par_iter().map(one).collect::<Result<Vec<_>>>()? {
            let Some((endpoint, answer, is_cut)) = answer else {
                let message = format!("{name} is left out because of a fault in this tool. Please report it.");
                survey.diagnostics.push(Diagnostic::new("not_traced", message));
                continue;
            };
            let cut =
                is_cut.then(|| Diagnostic::new("limit", format!("the flow of {name} is too large to search whole")));
            survey.diagnostics.extend(cut);
            survey.answers.push((endpoint, answer));
        }
        Ok(survey)
    }
}

fn jobs(flows: &Flows) -> Vec<(String, Routine)> {
    let world = flows.world();
    let is_job = |&class: &NamespaceId| {
        let namespace = &world.program[class];
        namespace.is_class
            && namespace.is_app()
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
