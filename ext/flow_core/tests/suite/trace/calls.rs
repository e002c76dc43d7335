//! Who calls what.

use super::{Traced, joined};

fn callers(app: &Traced, target: &str) -> String {
    let rows = app.trace(target).callers.unwrap().rows;
    joined(rows.iter().map(|call| format!("{}@{}:{}", call.method, call.place.line, call.kind)))
}

#[test]
fn a_method_that_a_gem_calls_has_the_caller_that_reach_gives() {
    let app = Traced::files(&[
        ("config/routes.rb", "Rails.application.routes.draw { resources :orders, only: :update }"),
        ("app/models/order.rb", "class Order < ApplicationRecord; end"),
        ("app/policies/order_policy.rb", "class OrderPolicy; def initialize(*); end; def update? = true; end"),
        (
            "app/controllers/orders_controller.rb",
            "class OrdersController < ActionController::Base
               include Pundit::Authorization
               def update
                 authorize Order.find(params[:id])
                 head :ok
               end
             end",
        ),
    ]);
    let rows = app.trace("OrderPolicy#update?").callers.unwrap().rows;
    assert_eq!(joined(rows.iter().map(|it| format!("{}@{}", it.method, it.place.line))), "OrdersController#update@4");
    let reach = app.app.reach("OrderPolicy#update?", &Default::default()).unwrap();
    assert!(serde_json::to_string(&reach.entries).unwrap().contains("OrdersController#update"));
}

#[test]
fn super_and_a_delegation_are_calls() {
    let app = Traced::files(&[(
        "lib/a.rb",
        "class Base; def size = 1; end
         class Child < Base; def size = super; end
         class Box
           delegate :size, to: :child
           def child = Child.new
           def report = size
         end",
    )]);
    assert_eq!(callers(&app, "Base#size"), "Child#size@2:super");
    assert_eq!(callers(&app, "Child#size"), "Box#size@4:direct");
}
