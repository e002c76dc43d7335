//! Asks one question of the flow of every routed action and job.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::prelude::*;

use crate::document::query::{Endpoint, Hop, Position};
use crate::document::{Diagnostic, Document, Operation, OperationType, Step};
use crate::flow::{FlowOptions, Flows};
use crate::infer::Routine;
use crate::program::NamespaceId;
use crate::workers::Interrupt;
use crate::{Name, Result};

const WHOLE: FlowOptions = FlowOptions { max_depth: u32::MAX, expand_private: true };

pub struct Survey<T> {
    /// Actions in the order of their routes, then jobs by name.
    pub answers: Vec<(Endpoint, T)>,
    /// The flows that failed or were cut.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T: Send> Survey<T> {
    /// Each flow is dropped as soon as it has been asked.
    pub fn of(flows: &Flows, interrupt: &Interrupt, ask: impl Fn(&Document) -> T + Sync) -> Result<Self> {
        let one = |(name, routine): (String, Routine)| {
            interrupt.check()?;
            let answer = catch_unwind(AssertUnwindSafe(|| {
                let mut flow = flows.document_of(routine, &name, &WHOLE);
                // So that the entry step names its class, as every other does.
                flow.steps[0].unit = flows.world().name(routine.receiver.class());
                let answer = ask(&flow);
                let is_cut = flow.diagnostics.iter().any(|diagnostic| diagnostic.kind == "limit");
                (Endpoint { entry_point: Name::new(&name), routes: flow.routes }, answer, is_cut)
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
            && matches!(world.rails.unit_type(&world.program, class).as_str(), "job" | "worker")
    };
    let perform = |class| {
        let routine = flows.entry(&format!("{}#perform", world.name(class))).ok()?.routine;
        Some((format!("{}{}perform", world.name(class), routine.receiver.side.sign()), routine))
    };
    let mut jobs: Vec<_> = world.program.namespace_ids().filter(is_job).filter_map(perform).collect();
    jobs.sort_by(|a, b| a.0.cmp(&b.0));
    jobs
}

pub fn hop((step, operation): (&Step, &Operation)) -> Hop {
    Hop {
        step: step.id.unwrap_or(step.unit),
        position: Position::of(step, operation),
        enqueues: operation.op_type == OperationType::Async,
        uncertain: !operation.is_certain(),
    }
}

/// The last place on a path that the app wrote: for a write, the `save` and not the model's sequence.
pub fn written_position(calls: &[(&Step, &Operation)]) -> Position {
    let is_written = |(step, _): &&(&Step, &Operation)| !step.generated || step.method.is_none();
    let call = calls.iter().rev().find(is_written).or(calls.first());
    call.map(|(step, operation)| Position::of(step, operation)).unwrap_or_default()
}
