//! Any routes can be drawn, listed and matched against any request.
//!
//! The first line is the request, and the rest is the body of `config/routes.rb`.

#![no_main]

use flow_core::rails::routes::matching;
use flow_core::render::{self, Format};
use flow_fuzz::{check_text, load};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (request, body) = text.split_once('\n').unwrap_or((text, ""));
    let routes = load(&[("config/routes.rb", &format!("Rails.application.routes.draw do\n{body}\nend\n"))]).routes();
    check_text(&render::routes(&routes, Format::Tree));
    let found = matching(&routes, request).unwrap_or_default();
    assert!(found.is_sorted_by_key(|&route| std::ptr::from_ref(route)), "not in the order of the table");
});
