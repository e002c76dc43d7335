//! What all tools share: their description, their arguments and their budget.

use flow_core::document::Diagnostic;
use flow_core::render::{self, DEFAULT_BUDGET};
use flow_core::workers::Interrupt;
use flow_core::{App, Error, Result};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::questions::{Callers, Diff, Entries, Flow, Reach, Report, Routes, Trace, Why};
use crate::workspace::Workspace;

pub const ALL: [Tool; 9] = [
    Tool::of::<Flow>(),
    Tool::of::<Why>(),
    Tool::of::<Entries>(),
    Tool::of::<Routes>(),
    Tool::of::<Callers>(),
    Tool::of::<Reach>(),
    Tool::of::<Trace>(),
    Tool::of::<Diff>(),
    Tool::of::<Report>(),
];
/// How many diagnostics come with an answer.
const MOST_WARNINGS: usize = 2;
const LEAST_BUDGET: usize = 10;

#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    pub describe: fn() -> model::Tool,
    pub call: fn(JsonObject, &Workspace, &Interrupt) -> Result<String>,
}

impl Tool {
    const fn of<Q: Question>() -> Self {
        Self { name: Q::NAME, describe: describe::<Q>, call: call::<Q> }
    }
}

pub trait Question: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const ABOUT: &str;

    fn budget(&self) -> Budget;
    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String>;
}

fn describe<Q: Question>() -> model::Tool {
    let hints = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
    model::Tool::new(Q::NAME, Q::ABOUT, JsonObject::new()).with_input_schema::<Q>().with_annotations(hints)
}

fn call<Q: Question>(mut arguments: JsonObject, workspace: &Workspace, interrupt: &Interrupt) -> Result<String> {
    // Some clients send null for what they leave out.
    arguments.retain(|_, value| !value.is_null());
    let question: Q = serde_json::from_value(arguments.into()).map_err(|cause| {
        Error::Invalid(format!("The arguments do not fit: {cause}. Follow the input schema of {}.", Q::NAME))
    })?;
    if question.budget().0 < LEAST_BUDGET {
        return Err(Error::Invalid(format!(
            "A budget under {LEAST_BUDGET} tokens holds no answer. Raise it, or leave it out."
        )));
    }
    let answer = question.answer(&*workspace.current(interrupt)?, interrupt)?;
    Ok(render::within_budget(&answer, question.budget().0))
}

/// Warnings stand after the answer's first line, so that the budget cuts neither.
pub fn warned(diagnostics: &[Diagnostic], answer: &str) -> String {
    let (first, rest) = answer.split_at(answer.find('\n').map_or(answer.len(), |end| end + 1));
    format!("{first}{}{rest}", render::warnings(diagnostics, MOST_WARNINGS))
}

/// The most tokens that the answer may take. 4000 by default.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Budget(pub usize);

impl Default for Budget {
    fn default() -> Self {
        Self(DEFAULT_BUDGET)
    }
}
