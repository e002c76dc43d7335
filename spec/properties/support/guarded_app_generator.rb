# frozen_string_literal: true

require_relative "action_grammar"
require_relative "model_grammar"

# Writes a random app: models with guarded callbacks, and a controller whose actions save them.
class GuardedAppGenerator
  RULES = ModelGrammar::RULES.merge(ActionGrammar::RULES).freeze
  ACTIONS = Array.new(8) { |number| "act#{number}" }.freeze
  KEYS = { customers: [], orders: [:customer_id], items: [:order_id], invoices: [:order_id], audits: [] }.freeze
  COLUMNS = <<~RUBY
    t.string "name"
    t.string "note"
    t.integer "state", default: 0
    t.integer "quantity", default: 0
    t.boolean "flagged", default: false
    t.datetime "seen_at"
    t.datetime "updated_at"
  RUBY

  # The text of each file by its path, in an order in which they can be loaded.
  attr_reader :files

  def initialize(seed)
    @random = Random.new(seed)
    @count = 0
    code = { "app/models/models.rb" => models, "app/services/reviser.rb" => expand(ActionGrammar::SERVICE),
             "app/controllers/orders_controller.rb" => controller }
    @files = { "db/schema.rb" => schema, "config/routes.rb" => routes, "app/jobs/jobs.rb" => jobs(code), **code }
  end

  # The jobs of the callbacks that an order's update runs, guards aside. Each is enqueued at one place only.
  def jobs_of_order_updates
    callbacks = files["app/models/models.rb"][/^class Order .*?^class /m].split(/^(?=before_|after_)/)
    job_names(callbacks.grep(/\A(before|after)_(save|update)\b/).join)
  end

  private

  def schema
    tables = KEYS.map do |table, keys|
      "create_table \"#{table}\" do |t|\n#{COLUMNS}#{keys.map { |key| "t.integer \"#{key}\"\n" }.join}end\n"
    end
    "ActiveRecord::Schema.define(version: 1) do\n#{tables.join}end\n"
  end

  def routes
    lines = ACTIONS.map { |action| "post \"#{action}\", to: \"orders##{action}\"\n" }
    "Rails.application.routes.draw do\n#{lines.join}end\n"
  end

  def jobs(code)
    job_names(code.values.join).map { |name| "class #{name} < ActiveJob::Base; def perform; end; end\n" }.join
  end

  def job_names(source) = source.scan(/Step\d+Job/).uniq

  def models
    classes = ModelGrammar::ASSOCIATIONS.map do |name, associations|
      callbacks = "<callback>\n" * (name == "Order" ? 9 : 3)
      expand("class #{name} < ActiveRecord::Base\nenum state: %i[draft paid void]\n#{associations}\n" \
             "<default>\n<validation>\n<writer>\n#{callbacks}<halt>\nend\n")
    end
    "class Audit < ActiveRecord::Base; end\n#{classes.join}"
  end

  def controller
    actions = ACTIONS.map { |action| "def #{action}\n<action>\nend\n" }
    expand("class OrdersController < ActionController::API\n#{actions.join}private\n#{ActionGrammar::HELPERS}end\n")
  end

  # Every <n> of one template is the same number, which no other template has.
  def expand(template)
    numbered = template.gsub("<n>", (@count += 1).to_s)
    numbered.gsub(/<(\w+)>/) { expand(RULES.fetch(Regexp.last_match(1).to_sym).sample(random: @random)) }.squeeze("\n")
  end
end
