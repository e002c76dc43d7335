//! `Native::Report`: the answer to a question about a whole app, already written out. Also the MCP server.

use std::path::PathBuf;

use flow_core::source::Location;
use flow_core::{Question, Reply};
use magnus::prelude::*;
use magnus::{Error, RModule, RString, Ruby, Value, function, method};

use crate::app::App;
use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    native.define_singleton_method("serve_mcp", function!(serve_mcp, 3))?;
    let class = convert::class::<Report>(ruby, native, "Report")?;
    class.define_singleton_method("of", function!(Report::of, 3))?;
    class.define_singleton_method("diff", function!(Report::diff, 4))?;
    class.define_method("text", method!(Report::text, 0))?;
    class.define_method("findings?", method!(Report::has_findings, 0))?;
    class.define_method("diagnostics", method!(Report::diagnostics, 0))
}

fn serve_mcp(
    ruby: &Ruby,
    root: Option<PathBuf>,
    extracted_dir: Option<PathBuf>,
    no_extraction: bool,
) -> Result<(), Error> {
    work::run(ruby, move |_| flow_mcp::serve(Location { root, extracted_dir, no_extraction }))
}

#[magnus::wrap(class = "CodebaseIndexFlow::Native::Report", free_immediately)]
struct Report(Reply);

impl Report {
    /// `question` is a `Question` as JSON.
    fn of(ruby: &Ruby, app: &App, question: RString, format: RString) -> Result<Self, Error> {
        let (question, format) = (convert::text(question), convert::text(format));
        app.ask(ruby, move |core, interrupt| {
            let question: Question = serde_json::from_str(&question).map_err(convert::json_fault)?;
            core.answer(&question, &format, interrupt).map(Self)
        })
    }

    /// With no app read beforehand, so that both versions are read at the same time.
    fn diff(
        ruby: &Ruby,
        root: Option<PathBuf>,
        extracted_dir: Option<PathBuf>,
        revisions: Vec<String>,
        format: RString,
    ) -> Result<Self, Error> {
        let (location, format) =
            (Location { root, no_extraction: extracted_dir.is_none(), extracted_dir }, convert::text(format));
        work::run(ruby, move |interrupt| {
            let format = format.parse()?;
            Ok(Self(Reply::of_diff(flow_core::diff(&location, &revisions, interrupt)?, format)))
        })
    }

    fn text(&self) -> String {
        self.0.text.clone()
    }

    fn has_findings(&self) -> bool {
        self.0.has_findings
    }

    fn diagnostics(ruby: &Ruby, report: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, &report.0.diagnostics)
    }
}
