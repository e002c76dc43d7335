//! `Native::Report`: the answer to a question about a whole app, already written out. Also the MCP server.

use std::path::PathBuf;

use flow_core::document::Diagnostic;
use flow_core::render;
use flow_core::source::Location;
use magnus::prelude::*;
use magnus::{Error, RHash, RModule, RString, Ruby, Value, function, method};

use crate::app::App;
use crate::rendering::Rendering;
use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    native.define_singleton_method("serve_mcp", function!(serve_mcp, 3))?;
    let class = convert::class::<Report>(ruby, native, "Report")?;
    class.define_singleton_method("reach", function!(Report::reach, 5))?;
    class.define_singleton_method("diff", function!(Report::diff, 3))?;
    class.define_singleton_method("audit", function!(Report::audit, 3))?;
    class.define_singleton_method("coverage", function!(Report::coverage, 2))?;
    class.define_method("text", method!(Report::text, 0))?;
    class.define_method("empty?", method!(Report::is_empty, 0))?;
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
struct Report {
    text: String,
    is_empty: bool,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    fn reach(
        ruby: &Ruby,
        app: &App,
        target: RString,
        reads: bool,
        paths: bool,
        rendering: RHash,
    ) -> Result<Self, Error> {
        let (target, rendering) = (convert::text(target), Rendering::from_ruby(ruby, rendering)?);
        app.ask(ruby, move |core, interrupt| {
            let (format, reach) = (rendering.format()?, core.reach_for(&target, reads, interrupt)?);
            let text = render::reach(&reach, format, paths);
            Ok(Self { text, is_empty: reach.entries.is_empty(), diagnostics: reach.diagnostics })
        })
    }

    fn diff(ruby: &Ruby, app: &App, revision: RString, rendering: RHash) -> Result<Self, Error> {
        let (revision, rendering) = (convert::text(revision), Rendering::from_ruby(ruby, rendering)?);
        app.ask(ruby, move |core, interrupt| {
            let (format, diff) = (rendering.format()?, core.diff(&revision, interrupt)?);
            Ok(Self {
                text: render::diff(&diff, format),
                is_empty: diff.groups.is_empty(),
                diagnostics: diff.diagnostics,
            })
        })
    }

    fn audit(ruby: &Ruby, app: &App, required_filters: Vec<String>, rendering: RHash) -> Result<Self, Error> {
        let rendering = Rendering::from_ruby(ruby, rendering)?;
        app.ask(ruby, move |core, interrupt| {
            let (format, audit) = (rendering.format()?, core.audit(&required_filters, interrupt)?);
            let text = render::audit(&audit, format);
            Ok(Self { text, is_empty: audit.findings.is_empty(), diagnostics: audit.diagnostics })
        })
    }

    fn coverage(ruby: &Ruby, app: &App, rendering: RHash) -> Result<Self, Error> {
        let rendering = Rendering::from_ruby(ruby, rendering)?;
        app.ask(ruby, move |core, interrupt| {
            let (format, coverage) = (rendering.format()?, core.coverage(interrupt)?);
            Ok(Self { text: render::coverage(&coverage, format), is_empty: true, diagnostics: coverage.diagnostics })
        })
    }

    fn text(&self) -> String {
        self.text.clone()
    }

    fn is_empty(&self) -> bool {
        self.is_empty
    }

    fn diagnostics(ruby: &Ruby, report: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, &report.diagnostics)
    }
}
