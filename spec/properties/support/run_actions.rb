# frozen_string_literal: true

# Loads each generated app on standard input with real Rails, sends its actions some requests, and prints what each of
# those did.

require "action_controller"
require "active_job"
require "active_record"
require "json"

STATUSES = { "ActiveRecord::RecordNotFound" => 404, "ActiveRecord::RecordInvalid" => 422,
             "ActiveRecord::RecordNotSaved" => 422 }.freeze
VALID = { name: "Ada", note: "new", state: "paid", quantity: 4, flagged: true }.freeze
REQUESTS = [
  { id: 1, order: VALID },
  { id: 1, left: 1, order: { **VALID, items_attributes: [{ name: "Ink" }] } },
  { id: 1, right: 1, order: { **VALID, items_attributes: [{ id: 1, name: "Ink" }] } },
  { id: 1, order: { name: "Old", items_attributes: [{ id: 1, _destroy: true }] } },
  { id: 1, order: { **VALID, name: "" } },
  { id: 1, right: 1, order: { **VALID, note: "halt" } },
  { id: 2, left: 1, right: 1, order: VALID },
  { id: 3, order: VALID },
  { id: 4, order: VALID },
  { id: 9, order: VALID }
].freeze

# The first order is ordinary, the second has no customer and no invoice, the third halts and the fourth is invalid.
ROWS = <<~SQL
  DELETE FROM customers; DELETE FROM orders; DELETE FROM items; DELETE FROM invoices;
  INSERT INTO customers (id, name) VALUES (1, 'Old'), (2, 'Old');
  INSERT INTO orders (id, customer_id, name, note, state, flagged)
    VALUES (1, 1, 'Old', NULL, 0, 0), (2, NULL, 'Old', 'old', 1, 1), (3, 1, 'Old', 'halt', 0, 0), (4, 1, '', NULL, 0, 0);
  INSERT INTO items (id, order_id, name, note)
    VALUES (1, 1, 'Old', NULL), (2, 2, 'Old', 'halt'), (3, 3, 'Old', NULL), (4, 4, 'Old', NULL);
  INSERT INTO invoices (id, order_id, name) VALUES (1, 1, 'Old');
SQL

SENT = Queue.new
SAVED = Queue.new

# A flow counts a save as its update, although Rails sends no statement if the values turn out to be the same.
module NotesSaves
  private

  def _update_record(*)
    SAVED << "update #{self.class.table_name}"
    super
  end
end

def drain(queue) = Array.new(queue.size) { queue.pop }.uniq

def status_of(action, params)
  env = Rack::MockRequest.env_for("/#{action}", method: "POST", params:)
  OrdersController.action(action).call(env).first
rescue ActiveRecord::ActiveRecordError, RuntimeError => e
  # Rails raises a bare RuntimeError when it is asked to lock a record that has unsaved changes.
  STATUSES.fetch(e.class.name, 500)
end

def run(action, params)
  ActiveRecord::Base.connection.raw_connection.execute_batch(ROWS)
  { params:, status: status_of(action, params), sent: drain(SENT), saved: drain(SAVED) }
end

def run_app(paths, actions)
  ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
  paths.each { |path| load path }
  actions.map { |action| REQUESTS.map { |params| run(action, params) } }
end

# The apps use the same class names, so each has a process of its own.
def in_child
  IO.pipe do |reader, writer|
    child = fork { writer.write(JSON.generate(yield)) }
    writer.close
    answer = reader.read
    Process.wait2(child).last.success? ? JSON.parse(answer) : exit(1)
  end
end

ActiveRecord::Persistence.prepend(NotesSaves)
ActiveRecord::Migration.verbose = false
ActiveJob::Base.logger = Logger.new(nil)
ActiveJob::Base.queue_adapter = :test
ActiveSupport::Notifications.subscribe("enqueue.active_job") { |*, event| SENT << "enqueue #{event[:job].class}" }
ActiveSupport::Notifications.subscribe("sql.active_record") do |*, event|
  write = event[:sql].match(/\A(INSERT|UPDATE|DELETE)\b[A-Z ]*"(customers|orders|items|invoices|audits)"/)
  SENT << write.captures.join(" ").downcase if write
end

# What is loaded here is not loaded again by each child.
require "active_record/connection_adapters/sqlite3_adapter"
[ActiveRecord::Base, ActiveRecord::Schema, ActionController::API, ActionDispatch::Request].each(&:name)
ActiveRecord.eager_load!
I18n.t(:errors)

answers = JSON.parse($stdin.read).map do |paths|
  in_child do
    run_app(paths, ARGV)
  rescue StandardError, ScriptError, SystemStackError => e
    { error: e.full_message(highlight: false).lines.first(8).join }
  end
end
puts JSON.generate(answers)
