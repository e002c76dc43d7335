//! Questions about what is no method: a column, an initializer, a table that is only read, a job that enqueues itself.

use flow_core::source::Sources;
use flow_core::workers::Interrupt;
use flow_core::{App, Question, Result};

const FILES: [(&str, &str); 7] = [
    ("config/initializers/sweep.rb", "Engine.on_init { SweepJob.perform_later }"),
    (
        "db/schema.rb",
        "ActiveRecord::Schema.define do
           create_table(:orders) { |t| t.string :state }
           create_table(:carts) { |t| t.string :state }
         end",
    ),
    ("config/routes.rb", "Rails.application.routes.draw { resources :orders }"),
    (
        "app/models/order.rb",
        "class Order < ApplicationRecord
           validates :state, presence: true
           def moved? = saved_change_to_state?
           def statement = estate
         end",
    ),
    (
        "app/models/cart.rb",
        "class Cart < ApplicationRecord
           validates :state, presence: true
           def open? = state.nil?
           def self.ordered = where('orders.state = 1')
         end",
    ),
    (
        "app/controllers/orders_controller.rb",
        "class OrdersController < ActionController::API
           def show
             Order.first.state
             Cart.first.state
             params.permit(:state)
           end
         end",
    ),
    (
        "app/jobs/sweep_job.rb",
        "class SweepJob < ApplicationJob\n  def perform = self.class.set(wait: 1.hour).perform_later\nend",
    ),
];

fn ask(question: Question) -> Result<String> {
    let app = App::from_sources(Sources::in_memory(&FILES), None, &Interrupt::default())?;
    let text = app.answer(&question, "tree", &Interrupt::default())?.text;
    Ok(text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
}

fn callers(target: &str) -> Result<String> {
    ask(Question::Callers { target: target.into(), depth: 1 })
}

#[test]
fn a_column_has_the_lines_that_name_it_and_none_of_its_namesake() {
    let expected = [
        "5 places name column:orders.state",
        "Certain (4)",
        "OrdersController#show: Order.first.state (app/controllers/orders_controller.rb:3)",
        "Cart.ordered: where('orders.state = 1') (app/models/cart.rb:4)",
        "validates :state, presence: true (app/models/order.rb:2)",
        "Order#moved?: saved_change_to_state? (app/models/order.rb:3)",
        "Guessed from a name (1)",
        "OrdersController#show: params.permit(:state) (app/controllers/orders_controller.rb:5)",
    ];
    assert_eq!(callers("column:orders.state").unwrap(), expected.join("\n"));
    assert_eq!(callers("Order#state").unwrap(), expected.join("\n"));
    assert!(callers("Order#stat").is_err() && callers("column:ordres.state").is_err());
}

#[test]
fn why_a_table_is_its_read_where_nothing_writes_it() {
    let why = ask(Question::Why { entry_point: "OrdersController#show".into(), effect: "carts".into() }).unwrap();
    assert!(why.contains("Cart.first (app/controllers/orders_controller.rb:4)"), "{why}");
}

#[test]
fn a_job_that_enqueues_itself_is_among_the_schedules() {
    let listed = ask(Question::Entries { kinds: vec!["schedule".into()], words: String::new() }).unwrap();
    assert!(listed.contains("SweepJob#perform") && listed.contains("enqueues itself to run after 1.hour"), "{listed}");
    assert!(!listed.contains("OrdersController"), "{listed}");
}

#[test]
fn an_initializer_is_among_the_callers_of_a_class() {
    let listed = callers("SweepJob").unwrap();
    assert!(listed.contains("SweepJob.perform_later (config/initializers/sweep.rb:1)"), "{listed}");
    assert!(!callers("Cart").unwrap().contains("config/"));
}
