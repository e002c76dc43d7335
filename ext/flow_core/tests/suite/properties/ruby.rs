//! Made-up Rails apps, grown from grammar.txt. They use few names, so that calls meet definitions and cycles form.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;

pub const ENTRY_POINTS: [&str; 7] =
    ["POST /orders", "GET /orders/7", "OrdersController#show", "Order#run", "Item#run", "Task.call", "SyncJob#perform"];

const FILES: [(&str, &str); 7] = [
    (
        "app/controllers/orders_controller.rb",
        "class OrdersController < ActionController::Base\n«filter»\n«filter»\n«members»\ndef create\n«body»\nend\ndef show\n«body»\nend\nend",
    ),
    ("app/jobs/sync_job.rb", "class SyncJob < ActiveJob::Base\n«members»\ndef perform(a)\n«body»\nend\nend"),
    (
        "app/models/concerns/shared.rb",
        "module Shared\nextend ActiveSupport::Concern\nincluded do\n«model»\nend\n«members»\nend",
    ),
    ("app/models/item.rb", "class Item < «superclass»\n«model»\n«model»\n«members»\ndef run(a = 1)\n«body»\nend\nend"),
    ("app/models/order.rb", "class Order < «superclass»\n«model»\n«model»\n«members»\ndef run(*a)\n«body»\nend\nend"),
    ("app/services/task.rb", "class Task\n«members»\ndef self.call(a)\n«body»\nend\nend\n«value»"),
    ("config/routes.rb", "Rails.application.routes.draw do\nresources :orders\n«route»\n«route»\nend"),
];

/// Deeper than this, each rule takes one of its first two choices, which end soon.
const DEPTH: usize = 6;

static RULES: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let rule = |text: &'static str| {
        let (name, choices) = text.split_once(":\n").unwrap();
        (name, choices.lines().flat_map(|line| line.trim().split(" ¦ ")).collect())
    };
    include_str!("grammar.txt").split("\n\n").map(rule).collect()
});

pub fn app(random: &mut Rng) -> Vec<(&'static str, String)> {
    FILES.iter().map(|(path, outline)| (*path, grow(random, outline, 0))).collect()
}

/// The text with more statements at the start of one of its methods. None if it has no method of several lines.
pub fn edit_method(random: &mut Rng, text: &str) -> Option<String> {
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    let is_heading = |index: &usize| lines[*index].trim_start().starts_with("def ") && !lines[*index].contains(" = ");
    let headings: Vec<_> = (0..lines.len()).filter(is_heading).collect();
    lines.insert(random.choice(headings)? + 1, grow(random, "«body»", 0));
    Some(lines.join("\n"))
}

fn grow(random: &mut Rng, text: &str, depth: usize) -> String {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            return part.to_owned();
        }
        let choices = &RULES[part];
        let ends_soon = depth >= DEPTH && choices.iter().any(|choice| choice.contains('«'));
        let choice = choices[random.usize(..if ends_soon { 2 } else { choices.len() })];
        grow(random, choice, depth + 1)
    };
    text.split(['«', '»']).enumerate().map(part).collect()
}
