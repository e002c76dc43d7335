//! `Native::Trace`: the trace of one symbol, which stays in Rust until Ruby asks for its text or its data.

use std::sync::Arc;

use flow_core::document::trace::{Mode, TraceReport};
use flow_core::render::{self, Detail, TraceFormat};
use flow_core::trace::{DEFAULT_LIMIT, TraceOptions};
use magnus::prelude::*;
use magnus::{Error, RModule, RString, Ruby, Value, function, method};

use crate::app::App;
use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    native.const_set("TRACE_MODES", Mode::NAMES.iter().map(|(name, _)| *name).collect::<Vec<_>>())?;
    native.const_set("TRACE_FORMATS", TraceFormat::NAMES.map(|(name, _)| name).to_vec())?;
    native.const_set("DEFAULT_TRACE_LIMIT", DEFAULT_LIMIT)?;
    let class = convert::class::<Trace>(ruby, native, "Trace")?;
    class.define_singleton_method("of", function!(Trace::of, 4))?;
    class.define_method("json", method!(Trace::json, 0))?;
    class.define_method("diagnostics", method!(Trace::diagnostics, 0))?;
    class.define_method("render", method!(Trace::render, 2))
}

#[magnus::wrap(class = "CodebaseIndexFlow::Native::Trace", free_immediately)]
struct Trace(Arc<TraceReport>);

impl Trace {
    fn of(ruby: &Ruby, app: &App, target: RString, mode: RString, limit: usize) -> Result<Self, Error> {
        let (target, mode) = (convert::text(target), convert::text(mode));
        app.ask(ruby, move |core, interrupt| {
            Ok(Self(Arc::new(core.trace(&target, TraceOptions { mode: mode.parse()?, limit }, interrupt)?)))
        })
    }

    fn json(ruby: &Ruby, trace: &Self) -> Result<String, Error> {
        let report = Arc::clone(&trace.0);
        work::run(ruby, move |_| convert::json(&report))
    }

    fn diagnostics(ruby: &Ruby, trace: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, &trace.0.diagnostics)
    }

    fn render(ruby: &Ruby, trace: &Self, format: RString, detail: RString) -> Result<String, Error> {
        let (report, format, detail) = (Arc::clone(&trace.0), convert::text(format), convert::text(detail));
        work::run(ruby, move |_| match detail.parse()? {
            Detail::Summary => render::trace(&report, format.parse()?),
            _ => render::trace_in_full(&report, format.parse()?),
        })
    }
}
