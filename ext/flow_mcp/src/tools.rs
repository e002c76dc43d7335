//! The tools. Each is a struct of arguments, whose field comments the agent reads in the tool's schema.

use flow_core::document::trace::Mode;
use flow_core::document::{DEFAULT_MAX_DEPTH, Diagnostic, RouteEntry};
use flow_core::render::{self, DEFAULT_BUDGET, Detail, Format, Options, TraceFormat};
use flow_core::trace::{DEFAULT_LIMIT, TraceOptions};
use flow_core::workers::Interrupt;
use flow_core::{App, Error, FlowOptions, Name, Result};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::workspace::Workspace;

pub const ALL: [Tool; 5] =
    [Tool::of::<Flow>(), Tool::of::<Routes>(), Tool::of::<Trace>(), Tool::of::<Reach>(), Tool::of::<Diff>()];

/// How many diagnostics stand before an answer.
const MOST_WARNINGS: usize = 3;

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

trait Question: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const ABOUT: &str;

    fn budget(&self) -> Budget;
    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String>;
}

fn describe<Q: Question>() -> model::Tool {
    let hints = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
    model::Tool::new(Q::NAME, Q::ABOUT, JsonObject::new()).with_input_schema::<Q>().with_annotations(hints)
}

fn call<Q: Question>(arguments: JsonObject, workspace: &Workspace, interrupt: &Interrupt) -> Result<String> {
    let question: Q = serde_json::from_value(arguments.into()).map_err(|cause| {
        Error::Invalid(format!("The arguments do not fit: {cause}. Follow the input schema of {}.", Q::NAME))
    })?;
    let answer = question.answer(&*workspace.current(interrupt)?, interrupt)?;
    Ok(render::within_budget(&answer, question.budget().0))
}

/// Warnings come first, so that the budget does not cut them.
fn warned(diagnostics: &[Diagnostic], answer: &str) -> String {
    render::warnings(diagnostics, MOST_WARNINGS) + answer
}

/// The most tokens that the answer may take. 4000 by default.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[schemars(inline)]
struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(DEFAULT_BUDGET)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Flow {
    /// "POST /orders", a URL, OrdersController#create, Class.method, a job or service class, or FILE:LINE.
    entry_point: String,
    /// Calls on other objects to follow, one inside another. 5 by default.
    max_depth: Option<u32>,
    /// summary (the default), effects (every path to an effect) or all (every call).
    detail: Option<String>,
    /// Steps to show in full, such as Order#charge.
    #[serde(default)]
    expand: Vec<Name>,
    #[serde(default)]
    budget: Budget,
}

impl Question for Flow {
    const NAME: &str = "flow";
    const ABOUT: &str = "What happens from a request or a method, in order: filters, calls, transactions, writes, \
        jobs, outside I/O and every status, each with its file and line.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, _: &Interrupt) -> Result<String> {
        let detail = self.detail.as_deref().map_or(Ok(Detail::default()), str::parse)?;
        let depth = FlowOptions { max_depth: self.max_depth.unwrap_or(DEFAULT_MAX_DEPTH), ..FlowOptions::default() };
        let options = Options { detail, expand: self.expand.clone(), budget: self.budget.0, ..Options::default() };
        Ok(render::render(&app.flow(&self.entry_point, &depth)?, Format::Context, &options))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Routes {
    /// Words that a route's verb, path or target must all hold, in any case, such as "post orders".
    #[serde(default)]
    filter: String,
    #[serde(default)]
    budget: Budget,
}

impl Question for Routes {
    const NAME: &str = "routes";
    const ABOUT: &str = "The route table, in the order Rails tries it: verb, path, and the action that each leads to.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, _: &Interrupt) -> Result<String> {
        let filter = self.filter.to_lowercase();
        let fits = |route: &RouteEntry| {
            let row = format!("{} {} {}", route.verb, route.path, route.target()).to_lowercase();
            filter.split_whitespace().all(|word| row.contains(word))
        };
        let routes: Vec<_> = app.routes().into_iter().filter(fits).collect();
        if routes.is_empty() && !filter.is_empty() {
            return Err(Error::NotFound(format!("No route holds {filter:?}. Try fewer words, or no filter.")));
        }
        // Padding costs tokens.
        let table = render::routes(&routes, Format::Tree);
        let rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ") + "\n");
        Ok(warned(app.diagnostics(), &rows.collect::<String>()))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Trace {
    /// A method such as Order#total, a variable, a column, a class, or FILE:LINE.
    target: String,
    /// control, data, exception or all (the default).
    mode: Option<String>,
    /// Callers and callees to list. 10 by default.
    limit: Option<usize>,
    #[serde(default)]
    budget: Budget,
}

impl Question for Trace {
    const NAME: &str = "trace";
    const ABOUT: &str = "One symbol in depth: its branches and callers, where its values come from and go, and what \
        it can raise and who rescues that.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        let mode = self.mode.as_deref().map_or(Ok(Mode::All), str::parse)?;
        let options = TraceOptions { mode, limit: self.limit.unwrap_or(DEFAULT_LIMIT) };
        let report = app.trace(&self.target, options, interrupt)?;
        Ok(warned(&report.diagnostics, &render::trace(&report, TraceFormat::Markdown)?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reach {
    /// Class#method, Class.method, a class, a job, table:NAME for the writes to a table, or FILE:LINE.
    target: String,
    /// With table:NAME, find what reads the table instead.
    #[serde(default)]
    reads: bool,
    #[serde(default)]
    budget: Budget,
}

impl Question for Reach {
    const NAME: &str = "reach";
    const ABOUT: &str = "Every route and job that can reach a method, a class, a job, a template or a line, or use a table, \
        each with its shortest path. Shows what a change there can affect.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        let reach = app.reach_for(&self.target, self.reads, interrupt)?;
        let [whole, brief] =
            [true, false].map(|paths| warned(&reach.diagnostics, &render::reach(&reach, Format::Tree, paths)));
        // Who reaches it matters more than how.
        Ok(if render::within_budget(&whole, self.budget.0) == whole { whole } else { brief })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Diff {
    /// A git branch, tag or commit. HEAD by default.
    revision: Option<String>,
    #[serde(default)]
    budget: Budget,
}

impl Question for Diff {
    const NAME: &str = "diff";
    const ABOUT: &str = "How behaviour differs between a git revision and the working tree: routes, gates, writes, \
        jobs, outside I/O, transactions, statuses and the order of effects. A refactoring shows no change.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        let diff = app.diff(self.revision.as_deref().unwrap_or("HEAD"), interrupt)?;
        Ok(warned(&diff.diagnostics, &render::diff(&diff, Format::Tree)))
    }
}
