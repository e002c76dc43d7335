# frozen_string_literal: true

require_relative "codebase_index_flow/app"
require_relative "codebase_index_flow/shared_names"
require_relative "codebase_index_flow/version"
require_relative "codebase_index_flow/railtie" if defined?(Rails::Railtie)

# Tells what happens when a request arrives at a Rails app, without running the app.
#
#   CodebaseIndexFlow::App.load.flow("POST /checkout")
module CodebaseIndexFlow
end
