//! What the targets share.
//!
//! `libfuzzer_sys` aborts in its panic hook, before any unwinding, so the core's `catch_unwind` hides no panic.

use flow_core::document::Document;
use flow_core::document::trace::Mode;
use flow_core::render::{self, Detail, Format, Options, TraceFormat};
use flow_core::source::Sources;
use flow_core::workers::{Interrupt, on_large_stack};
use flow_core::{App, FlowOptions, Result};

/// Runs `check` with the stack that the core has in the gem.
pub fn with_large_stack(check: impl FnOnce() + Send) {
    let work = || {
        check();
        Ok(())
    };
    on_large_stack(work).unwrap();
}

pub fn load(files: &[(&str, &str)]) -> App {
    App::from_sources(Sources::in_memory(files), None, &Interrupt::default()).unwrap()
}

/// Takes `text` as an entry point, as a target of `trace` and as one of `reach`.
pub fn ask(app: &App, text: &str) {
    check_answer(app.flow(text, &FlowOptions::default()).map(|flow| {
        assert!(!flow.steps.is_empty());
        render::render(&flow, Format::Tree, &Options::default())
    }));
    match app.trace(text, Mode::All, &Interrupt::default()) {
        Ok(report) => TraceFormat::NAMES.iter().for_each(|&(_, format)| check_answer(render::trace(&report, format))),
        Err(refusal) => check_answer(Err(refusal)),
    }
    check_answer(
        app.reach(text, &Interrupt::default()).map(|reach| render::reach(&reach, Format::Tree, Default::default())),
    );
}

pub fn render_every_way(flow: &Document) {
    for (_, detail) in Detail::NAMES {
        for (_, format) in Format::NAMES {
            check_text(&render::render(flow, format, &Options { detail, ..Options::default() }));
        }
    }
}

/// Whatever was read, the output holds no command for a terminal.
pub fn check_text(text: &str) {
    assert!(!text.is_empty() && !text.contains(['\x1b', '\u{9b}']), "{text:?}");
}

fn check_answer(answer: Result<String>) {
    check_text(&answer.unwrap_or_else(|refusal| refusal.to_string()));
}
