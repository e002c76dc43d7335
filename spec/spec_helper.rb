# frozen_string_literal: true

require "codebase_index_flow" unless RSpec.configuration.inclusion_filter[:install]
require_relative "support/helpers"

RSpec.configure do |config|
  config.include Helpers
  config.disable_monkey_patching!
  config.order = :random
  config.fail_if_no_examples = true
  # It builds the extension from nothing, which takes minutes: `rake test:install` runs it.
  config.filter_run_excluding :install
  # It needs the official Python client: `rake test:mcp` runs it.
  config.filter_run_excluding :official_client
  config.expect_with(:rspec) { |expectations| expectations.max_formatted_output_length = 2000 }
end
