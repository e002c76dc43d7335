# frozen_string_literal: true

# Boots examples/checkout, sends it the requests given as JSON, and prints what each one really did.

ENV["RAILS_ENV"] = "test"
require "./config/environment"
require "rack/mock"
require "sidekiq/testing"

ActiveRecord::Schema.verbose = false
load "db/schema.rb"
Rails.application.eager_load!
# Unrescued exceptions become statuses, as they do in production.
Rails.application.env_config["action_dispatch.show_exceptions"] = :all

def seed
  [Checkout, Cart, Customer].each(&:delete_all)
  Sidekiq::Worker.clear_all
  Customer.create!(id: 1, email: "customer@example.com", token: "known")
  { 1 => 900, 2 => 900, 3 => 900, 4 => 0 }.each { |id, total_cents| Cart.create!(id:, customer_id: 1, total_cents:) }
  Customer.create!(id: 2, email: "other@example.com", token: "other")
  Checkout.create!(id: 1, cart_id: 2, amount_cents: 900)
  Checkout.create!(id: 2, cart_id: 3, amount_cents: 900, state: "paid")
end

# The app's methods that the block calls, as "path:line".
def methods_called(&)
  places = []
  TracePoint.new(:call) { |call| places << "#{call.path}:#{call.lineno}" }.enable(&)
  places.uniq.filter_map { |place| place[%r{\A#{Regexp.escape(Rails.root.to_s)}/(app/.*)}, 1] }
end

def writes_made(&)
  queries = []
  ActiveSupport::Notifications.subscribed(->(*, query) { queries << query[:sql] }, "sql.active_record", &)
  queries.filter_map { |sql| sql.match(/\A(INSERT|UPDATE|DELETE)\b[A-Z ]*"(\w+)"/)&.captures&.join(" ")&.downcase }
end

client = Rack::MockRequest.new(Rails.application)
runs = JSON.parse(ARGV.first).map do |verb, path, token|
  seed
  run = {}
  run[:writes] = writes_made do
    run[:methods] = methods_called { run[:status] = client.request(verb, path, "HTTP_X_TOKEN" => token).status }
  end
  { **run, enqueues: Sidekiq::Worker.jobs.map { |job| job["class"] } }
end
puts JSON.generate(runs)
