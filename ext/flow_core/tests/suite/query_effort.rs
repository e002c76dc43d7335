//! A question about the whole app reads its largest flows without context, and says so.

use flow_core::App;
use flow_core::render::{self, Format};
use flow_core::source::Sources;
use flow_core::workers::Interrupt;

const CALLS: usize = 41_000;

/// Each large action makes more calls than a question spends on a flow at first. No action can write.
fn app(large_actions: usize) -> App {
    let large = |line: fn(usize) -> String| (0..large_actions).map(line).collect::<String>();
    let routes = large(|number| format!("get 'large{number}', to: 'orders#large{number}'\n"));
    let routes = format!("Rails.application.routes.draw do\nget 'small', to: 'orders#small'\n{routes}end");
    let actions = large(|number| format!("def large{number} = [Order.work, Order.clear(false)]\n"));
    let controller =
        format!("class OrdersController < ActionController::API\ndef small = Order.clear(false)\n{actions}end");
    let model = format!(
        "class Order < ActiveRecord::Base
           def self.clear(really) = really && delete_all
           def self.reset = clear(true)
           def self.rest = nil
           def self.work\n{}end
         end",
        "rest\n".repeat(CALLS)
    );
    let files = [
        ("config/routes.rb", routes.as_str()),
        ("app/controllers/orders_controller.rb", &controller),
        ("app/models/order.rb", &model),
    ];
    App::from_sources(Sources::in_memory(&files), None, &Interrupt::default()).unwrap()
}

#[test]
fn a_few_large_flows_are_read_in_context() {
    let reach = app(2).reach("table:orders", &Interrupt::default()).unwrap();
    assert!(reach.entries.is_empty());
}

#[test]
fn many_large_flows_are_read_without_context_and_are_not_certain() {
    let reach = app(40).reach("table:orders", &Interrupt::default()).unwrap();
    assert_eq!(reach.entries.len(), 40);
    assert!(reach.entries.iter().all(|entry| entry.endpoint.without_context && !entry.certain));
    let text = render::reach(&reach, Format::Tree, render::ReachDetail::Entries);
    assert!(text.contains("OrdersController#large0 (without context)"), "{text}");
    assert!(text.contains("Its own flow tells."), "{text}");
    assert!(!text.contains("#small"), "{text}");
}

#[test]
fn a_flow_that_loses_its_context_in_one_version_has_not_changed() {
    let diff = app(40).diff_from(&app(1), "main", &Interrupt::default()).unwrap();
    let text = render::diff(&diff, Format::Tree);
    assert!(text.contains("#large1"), "{text}");
    assert!(!text.contains("#large0"), "{text}");
}
