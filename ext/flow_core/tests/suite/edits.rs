//! An app that is read again after an edit answers as one that is read afresh, with less work where it can.

use flow_core::render::{Format, Options, render};
use flow_core::source::Sources;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};

const FILES: [(&str, &str); 5] = [
    ("config/routes.rb", "Rails.application.routes.draw { resources :orders }"),
    (
        "app/controllers/orders_controller.rb",
        "class OrdersController < ActionController::Base
           def self.guarded
             before_action :check
           end
           guarded
           def create
             @thing = Order.new
             choose
             Store.keep(@thing)
           end
           private
           def choose
             :nothing
           end
           def check = params[:a] && head(:forbidden)
           def audit = params[:a] && head(:gone)
         end",
    ),
    (
        "app/services/store.rb",
        "class Store
           def self.keep(thing)
             thing.finish
           end
           def self.patch
             :none
           end
         end",
    ),
    ("app/models/order.rb", "class Order < ActiveRecord::Base\n def finish = save!\n def other = 1\n end"),
    (
        "app/models/item.rb",
        "class Item < ActiveRecord::Base\n def finish = destroy\n end\n module Held\n def finish = lock!\n end",
    ),
];

fn load(files: &[(&str, String)], earlier: Option<&App>) -> App {
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    App::from_sources(Sources::in_memory(&files), earlier, &Interrupt::default()).unwrap()
}

fn answer(app: &App) -> String {
    let mut flow = app.flow("POST /orders", &FlowOptions::default()).unwrap();
    flow.generated_at.clear();
    render(&flow, Format::Json, &Options::default())
}

fn walks(app: &App) -> usize {
    app.analysis().inference.fresh_walks().unwrap()
}

/// The answer after the edit, and whether earlier work was used for it.
fn after_edit(old: &str, new: &str) -> (String, bool) {
    let original = FILES.map(|(path, text)| (path, text.to_owned()));
    let edited = FILES.map(|(path, text)| (path, text.replace(old, new)));
    assert_ne!(original, edited);
    let nothing = load(&[], None);
    let (before, afresh) = (load(&original, Some(&nothing)), load(&edited, Some(&nothing)));
    let after = load(&edited, Some(&before));
    assert_eq!(answer(&after), answer(&afresh));
    assert_eq!(answer(&load(&original, Some(&after))), answer(&before), "after the edit is undone");
    (answer(&after), walks(&after) < walks(&afresh))
}

#[test]
fn an_argument_of_another_class_reaches_a_file_that_was_not_edited() {
    let (flow, reused) = after_edit("Order.new", "Item.new");
    assert!(flow.contains("delete items") && !flow.contains("insert orders"), "{flow}");
    assert!(reused);
}

#[test]
fn a_caller_sees_the_variable_that_an_edited_method_now_sets() {
    let (flow, reused) = after_edit(":nothing", "@thing = Item.new");
    assert!(flow.contains("delete items"), "{flow}");
    assert!(reused);
}

#[test]
fn nothing_is_reused_after_an_edit_to_a_macro_that_a_class_body_calls() {
    let (flow, reused) = after_edit("before_action :check", "before_action :audit");
    assert!(flow.contains("410") && !flow.contains("403"), "{flow}");
    assert!(!reused);
}

#[test]
fn nothing_is_reused_after_a_method_starts_to_mix_a_module_in() {
    let (flow, reused) = after_edit(":none", "Order.prepend Held");
    assert!(flow.contains("lock!") && !flow.contains("insert orders"), "{flow}");
    assert!(!reused);
}

#[test]
fn nothing_is_reused_after_an_edit_outside_the_bodies_of_methods() {
    for (old, new) in [
        ("def other = 1", "def another = 1"),
        ("def other = 1", "def other(a) = 1"),
        ("def other = 1", "def self.other = 1"),
        ("def other = 1", "def other = 1\n after_save :other"),
        ("def other = 1", "def other = (1"),
    ] {
        assert!(!after_edit(old, new).1, "{new}");
    }
}

#[test]
fn nothing_is_reused_after_rails_is_upgraded() {
    let on = |release: &str| {
        let lock = ("Gemfile.lock", format!("GEM\n  specs:\n    railties ({release})\n"));
        FILES.iter().map(|&(path, text)| (path, text.to_owned())).chain([lock]).collect::<Vec<_>>()
    };
    let before = load(&on("7.1.5"), Some(&load(&[], None)));
    assert!(walks(&load(&on("7.1.5"), Some(&before))) < walks(&before));
    assert_eq!(walks(&load(&on("8.1.0"), Some(&before))), walks(&before));
}
