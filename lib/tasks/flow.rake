# frozen_string_literal: true

require_relative "../codebase_index_flow/rake_task"

# The rake tasks. Each runs the subcommand of its name.
module CodebaseIndexFlow
  RakeTask.define "flow", "Print what happens from an entry point (FORMAT, MAX_DEPTH, DETAIL)",
                  example: "CheckoutsController#create", format: "markdown"
  RakeTask.define "trace", "Print the control, data and exception flow of a symbol (MODE, FORMAT, LIMIT)",
                  example: "Order#ship"
end
