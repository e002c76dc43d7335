//! Any extraction is read or refused, and what is read gives flows.
//!
//! The input is the contents of `FILES`, with a NUL between one and the next.

#![no_main]

use std::fs;

use flow_core::source::Location;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};
use flow_fuzz::check_text;

const FILES: [&str; 5] = ["units/a.json", "units/b.json", "dependency_graph.json", "manifest.json", "generation.json"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("units")).unwrap();
    for (path, content) in FILES.iter().zip(bytes.split(|&byte| byte == 0)) {
        fs::write(folder.path().join(path), content).unwrap();
    }
    let location = Location { root: None, extracted_dir: Some(folder.path().into()), no_extraction: false };
    let interrupt = Interrupt::default();
    match App::load(&location, &interrupt).and_then(|app| app.flows(&FlowOptions::default(), &interrupt)) {
        Ok(flows) => assert!(flows.iter().all(|(_, flow)| flow.is_ok())),
        Err(refusal) => check_text(&refusal.to_string()),
    }
});
