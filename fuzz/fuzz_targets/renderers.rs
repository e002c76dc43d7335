//! Any JSON that is read as a flow document can be rendered in every format.

#![no_main]

use flow_fuzz::{render_every_way, with_large_stack};

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    if let Ok(flow) = serde_json::from_slice(json) {
        with_large_stack(|| render_every_way(&flow));
    }
});
