//! Any bytes give a tree whose places are all inside the file.

#![no_main]

use flow_core::analysis::Snippet;
use flow_core::syntax::File;
use flow_fuzz::with_large_stack;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| with_large_stack(|| check(bytes)));

fn check(bytes: &[u8]) {
    let lines = 1..=bytes.split(|&byte| byte == b'\n').count() as u32;
    File::parse("any.rb".into(), bytes.into()).root.walk(&mut |node| {
        assert!(node.span.start <= node.span.end && node.span.end as usize <= bytes.len(), "{:?}", node.span);
        assert!(lines.contains(&node.line), "line {}", node.line);
    });
    if let Ok(snippet) = Snippet::parse(bytes) {
        snippet.operations(0);
    }
}
