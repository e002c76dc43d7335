//! A small app for `reach`, `diff` and `audit` to ask about, and the edits that their tests make to it.

use flow_core::App;
use flow_core::source::Sources;
use flow_core::workers::Interrupt;

const FILES: [(&str, &str); 6] = [
    (
        "config/application.rb",
        "module Store\n  class Application < Rails::Application\n    config.load_defaults 7.1\n  end\nend",
    ),
    (
        "config/routes.rb",
        "Rails.application.routes.draw do\n  resources :orders, only: [:show, :create, :destroy]\nend",
    ),
    (
        "app/controllers/orders_controller.rb",
        "class OrdersController < ActionController::API
  before_action :authenticate
  before_action :authorize
  def show
    head :ok
  end
  def create
    order = Order.create!
    Receipt.create!
    ShipJob.perform_later(order)
    head :created
  end
  def destroy
    Order.first.cancel
    head :no_content
  end
  private
  def authenticate
    head :unauthorized unless session[:user]
  end
  def authorize
    head :forbidden unless session[:admin]
  end
end",
    ),
    (
        "app/models/order.rb",
        "class Order < ActiveRecord::Base
  def cancel
    update_column(:state, 0)
  end
  def ship
    Receipt.delete_all
  end
  def unused; end
end",
    ),
    ("app/models/receipt.rb", "class Receipt < ActiveRecord::Base\nend"),
    ("app/jobs/ship_job.rb", "class ShipJob < ActiveJob::Base\n  def perform(order)\n    order.ship\n  end\nend"),
];

/// Each edit replaces text that stands in exactly one file.
#[track_caller]
pub fn store(edits: &[(&str, &str)]) -> App {
    let mut files = FILES.map(|(path, text)| (path, text.to_owned()));
    for (from, to) in edits {
        let mut holders: Vec<_> = files.iter_mut().filter(|(_, text)| text.contains(from)).collect();
        assert_eq!(holders.len(), 1, "{from}");
        holders[0].1 = holders[0].1.replace(from, to);
    }
    let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
    App::from_sources(Sources::in_memory(&files), None, &Interrupt::default()).unwrap()
}
