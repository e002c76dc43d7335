//! The tools. Each is a struct of arguments, whose field comments the agent reads in the tool's schema.

use flow_core::document::trace::Mode;
use flow_core::document::{DEFAULT_MAX_DEPTH, RouteEntry};
use flow_core::query::Narrowing;
use flow_core::render::{self, Detail, Format, Options, ReachDetail, TraceFormat};
use flow_core::trace::{DEFAULT_LIMIT, TraceOptions};
use flow_core::workers::Interrupt;
use flow_core::{App, Error, FlowOptions, Name, Question as Asked, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::tools::{Budget, Question, warned};

/// Padding costs tokens, so columns are only parted.
fn ask(app: &App, question: &Asked, interrupt: &Interrupt) -> Result<String> {
    let reply = app.answer(question, "tree", interrupt)?;
    let columns = |row: &str| {
        row.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" | ") + "\n"
    };
    if matches!(question, Asked::Entries { .. } | Asked::Access { .. }) {
        return Ok(reply.text.lines().map(columns).collect::<String>() + &warned(&reply.diagnostics, ""));
    }
    Ok(warned(&reply.diagnostics, &reply.text))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    /// "POST /orders", a URL, OrdersController#create, "mutation placeOrder", "rake db:x", a method, a job or FILE:LINE.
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
    const ABOUT: &str = "What an endpoint, a GraphQL field, a job, a task or a method does, in order: who may call \
        it, its calls, writes, jobs and outside I/O, how it can end, the templates that it renders, the tables that \
        it reads and its N+1 queries, each with its file and line.";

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
pub struct Routes {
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
pub struct Trace {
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
pub struct Why {
    /// As flow takes it.
    entry_point: String,
    /// A table that is written or read, a job, a method, a status such as 422, or an exception.
    effect: String,
    #[serde(default)]
    budget: Budget,
}

impl Question for Why {
    const NAME: &str = "why";
    const ABOUT: &str = "How one entry point comes to one effect: the chain of calls, and the conditions on the way.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        ask(app, &Asked::Why { entry_point: self.entry_point.clone(), effect: self.effect.clone() }, interrupt)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entries {
    /// Such as action, graphql, grape, job, task, schedule, channel, mailer or middleware. All by default.
    #[serde(default)]
    kind: String,
    /// Words that the name, the route, the time or the path must all hold.
    #[serde(default)]
    words: String,
    #[serde(default)]
    budget: Budget,
}

impl Question for Entries {
    const NAME: &str = "entries";
    const ABOUT: &str = "Lists the ways into the app with their places: actions, GraphQL fields, jobs, rake tasks, \
        what is scheduled and when, channels, mailers and middleware. Use it to find the name that flow takes.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        ask(app, &Asked::Entries { kinds: vec![self.kind.clone()], words: self.words.clone() }, interrupt)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Callers {
    /// Class#method, Class.method, a class, a job, or column:TABLE.NAME.
    target: String,
    /// Levels of callers to go up. 1 by default.
    depth: Option<usize>,
    #[serde(default)]
    budget: Budget,
}

impl Question for Callers {
    const NAME: &str = "callers";
    const ABOUT: &str = "The lines that call a method, use a class, or enqueue a job or a mail, each with its certainty. For \
        a column, every line that reads, sets or names it: what breaks if it is renamed or dropped.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        ask(app, &Asked::Callers { target: self.target.clone(), depth: self.depth.unwrap_or(1) }, interrupt)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reach {
    /// Class#method, Class.method, a class, a job, table:NAME, column:TABLE.NAME, or FILE:LINE.
    target: String,
    /// With table:NAME, find what reads the table instead of what writes to it.
    #[serde(default)]
    reads: bool,
    /// Only insert, update or delete; or only the requests with a verb such as POST.
    verb: Option<String>,
    /// Leave out the paths that rest on a guess.
    #[serde(default)]
    certain: bool,
    #[serde(default)]
    budget: Budget,
}

impl Question for Reach {
    const NAME: &str = "reach";
    const ABOUT: &str = "What a change can break: every entry point that can reach a method, a class, a template or \
        a line. For a table, the lines that write or read it, and for a column the saves that can set it, with their \
        entry points.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        let narrowing = Narrowing { reads: self.reads, verb: self.verb.clone(), certain: self.certain };
        let reach = app.reach_for(&self.target, &narrowing, interrupt)?;
        let [whole, brief] = [ReachDetail::Paths, ReachDetail::Places]
            .map(|detail| warned(&reach.diagnostics, &render::reach(&reach, Format::Tree, detail)));
        // Who reaches it matters more than how.
        Ok(if render::within_budget(&whole, self.budget.0) == whole { whole } else { brief })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diff {
    /// A git revision to compare with the working tree (HEAD by default), or a range such as main...HEAD.
    revision: Option<String>,
    #[serde(default)]
    budget: Budget,
}

impl Question for Diff {
    const NAME: &str = "diff";
    const ABOUT: &str = "What an edit changed: authorization, routes, gates, writes, jobs, outside I/O, statuses, reads \
        and N+1 queries, and then each edited method with the entry points that run it.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        ask(app, &Asked::Diff { revisions: Vec::from_iter(self.revision.clone()) }, interrupt)
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Topic {
    Access,
    Unused,
    Audit,
    Coverage,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    topic: Topic,
    /// For access, words that an entry point must hold. For audit, rules such as repeated_read, parted by commas.
    #[serde(default)]
    filter: String,
    #[serde(default)]
    budget: Budget,
}

impl Question for Report {
    const NAME: &str = "report";
    const ABOUT: &str = "A report on the whole app. access: the authentication and the policy of each route and field. \
        unused: dead code. audit: N+1 queries, I/O in transactions and GETs that write. coverage: how much of the \
        app is understood.";

    fn budget(&self) -> Budget {
        self.budget
    }

    fn answer(&self, app: &App, interrupt: &Interrupt) -> Result<String> {
        let question = match self.topic {
            Topic::Access => Asked::Access { words: self.filter.clone() },
            Topic::Unused => Asked::Unused { all: false },
            Topic::Audit => Asked::Audit {
                required_filters: vec![],
                rules: vec![self.filter.clone()],
                baseline: None,
                as_baseline: false,
            },
            Topic::Coverage => Asked::Coverage,
        };
        ask(app, &question, interrupt)
    }
}
