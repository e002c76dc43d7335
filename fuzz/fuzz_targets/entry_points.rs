//! Whatever is typed as an entry point or a target of the example app gets an answer or a refusal.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use flow_core::App;
use flow_core::source::Location;
use flow_core::workers::Interrupt;
use flow_fuzz::ask;

static APP: LazyLock<App> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/checkout");
    App::load(&Location { root: Some(root), extracted_dir: None, no_extraction: true }, &Interrupt::default()).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| ask(&APP, text));
