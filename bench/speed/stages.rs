//! Times one load of an app and prints the seconds as JSON: `stages ROOT`, or `stages ROOT prism` for the baseline.
//!
//! A process does one load, since a second would find its names already interned.

use std::hint::black_box;
use std::time::Instant;

use flow_core::source::{self, Location};
use flow_core::workers::{Interrupt, in_pool};
use flow_core::{App, Error, Result};
use ruby_prism::Visit;
use serde_json::{Value, json};

/// As in the extension.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Prism's own walk, which visits every node and does nothing with it.
struct Walk;

impl Visit<'_> for Walk {}

fn main() -> Result<()> {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let root = words.next().ok_or_else(|| Error::Invalid("Run this through `rake bench`.".into()))?;
    let location = Location { root: Some(root.into()), extracted_dir: None, no_extraction: true };
    let times = if words.next().as_deref() == Some("prism") { prism(&location)? } else { stages(&location)? };
    println!("{times}");
    Ok(())
}

fn prism(location: &Location) -> Result<Value> {
    let app = App::load(location, &Interrupt::default())?;
    let files = &app.sources().files;
    let ((), seconds) =
        timed(|| files.iter().for_each(|file| black_box(Walk).visit(&ruby_prism::parse(&file.bytes).node())));
    Ok(json!({ "prism": seconds }))
}

fn stages(location: &Location) -> Result<Value> {
    let interrupt = Interrupt::default();
    let (sources, read) = timed(|| in_pool(|| source::load(location, &interrupt)));
    let app = App::from_sources(sources?, None, &interrupt)?;
    let files = &app.sources().files;
    let bytes: usize = files.iter().map(|file| file.bytes.len()).sum();
    let mut times = json!({ "files": files.len(), "bytes": bytes, "read": read });
    for (stage, time) in app.stage_times() {
        times[stage] = time.as_secs_f64().into();
    }
    Ok(times)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}
