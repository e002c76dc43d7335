//! Any tiny app loads, and answers or refuses each question.
//!
//! A line such as `# app/models/order.rb` starts a file. Each line before the first file is a question.

#![no_main]

use flow_core::FlowOptions;
use flow_core::render::{self, Format};
use flow_core::workers::Interrupt;
use flow_fuzz::{ask, check_text, load, with_large_stack};

const MOST_QUESTIONS: usize = 3;

libfuzzer_sys::fuzz_target!(|text: &str| with_large_stack(|| check(text)));

fn check(text: &str) {
    let mut parts = text.split("\n# ");
    let questions = parts.next().unwrap_or_default().lines().take(MOST_QUESTIONS);
    // `Sources::in_memory` takes no config file with a fault.
    let files: Vec<_> =
        parts.filter_map(|part| part.split_once('\n')).filter(|(path, _)| !path.starts_with('.')).collect();
    let (app, interrupt) = (load(&files), Interrupt::default());
    questions.for_each(|question| ask(&app, question));
    assert!(app.flows(&FlowOptions::default(), &interrupt).unwrap().iter().all(|(_, flow)| flow.is_ok()));
    check_text(&render::audit(&app.audit(&[], &interrupt).unwrap(), Format::Tree));
}
