//! Write sites and mutation sites.

use flow_core::document::trace::WriteSite;

use super::{Traced, joined};

fn sites(app: &Traced, target: &str) -> Vec<String> {
    let sites = app.trace(target).write_sites.unwrap().rows;
    let text = |it: &WriteSite| {
        let doubt = if it.inferred { "?" } else { "" };
        format!("{} {}{doubt} {}", it.place.line, it.kind.word(), joined(&it.conditions)).trim().to_owned()
    };
    sites.iter().map(text).collect()
}

#[test]
fn an_instance_variable_is_written_in_many_ways() {
    let app = Traced::files(&[(
        "lib/cart.rb",
        "class Cart
           attr_accessor :items
           def initialize = @items = []
           def add(item) = (@items << item unless item.nil?)
           def swap(pair) = (@items, @other = pair)
           def fill = @items ||= []
           def self.reset = @items = nil
         end
         class Shelf
           def clear = @items = []
           def empty = Cart.new.items = []
         end",
    )]);
    let expected = ["3 direct", "4 mutation unless item.nil?", "5 multiple", "6 compound", "11 direct"];
    assert_eq!(sites(&app, "Cart#@items"), expected);
    assert_eq!(sites(&app, "Cart#items"), expected);
    assert_eq!(sites(&app, "Cart.@items"), ["7 direct"]);
    assert_eq!(sites(&app, "Cart"), ["4 mutation unless item.nil?", "5 multiple", "6 compound", "11 direct"]);
    let methods = app.trace("Cart#@items").methods.unwrap().rows;
    assert_eq!(methods[1].body.control_flow.as_ref().map(|flow| flow.branches.len()), Some(1));
}

#[test]
fn a_column_is_written_by_mass_assignment_too() {
    let app = Traced::files(&[
        ("config/routes.rb", "Rails.application.routes.draw { resources :orders }"),
        ("app/models/order.rb", "class Order < ApplicationRecord; enum status: %i[open paid]; end"),
        ("app/models/user.rb", "class User < ApplicationRecord; end"),
        (
            "app/controllers/orders_controller.rb",
            "class OrdersController < ActionController::Base
               def update
                 order = Order.find(params[:id])
                 order.status = 'open'
                 order.update!(status: 'paid')
                 order.update(order_params)
                 order.update_column(:status, 1)
                 order.paid!
                 Order.where(note: nil).update_all(status: 0)
                 order.assign_attributes(params[:order])
                 order.update(note: 'no')
                 order.update(note_params)
                 User.first.update(status: 'no')
                 User.first.status = 'no'
                 Order.where(status: 'no')
               end
               def order_params = params.require(:order).permit(:status)
               def note_params = params.require(:order).permit(:note)
             end",
        ),
    ]);
    assert_eq!(
        sites(&app, "Order#status"),
        [
            "4 direct",
            "5 mass_assignment",
            "6 mass_assignment",
            "7 by_name",
            "8 by_name",
            "9 mass_assignment",
            "10 possible_mass_assignment"
        ]
    );
    assert_eq!(sites(&app, "User"), ["13 persistence", "14 direct"]);
}

#[test]
fn a_foreign_key_is_written_by_its_association_and_by_sql_that_names_it() {
    let model = "class Order < ApplicationRecord
                   belongs_to :user
                   def give(other) = self.user = other
                   def self.orphan(id) = update_all(['user_id = ?', id])
                   def self.blank(text) = update_all(['note = ?', text])
                 end";
    let app = Traced::files(&[("app/models/order.rb", model)]);
    assert_eq!(sites(&app, "Order#user_id"), ["3 direct", "4 possible_mass_assignment"]);
}
