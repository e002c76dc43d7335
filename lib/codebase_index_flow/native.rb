# frozen_string_literal: true

require_relative "errors"

begin
  # RubyGems may keep the library outside this folder, so it is looked for on the load path.
  require "codebase_index_flow/codebase_index_flow"
rescue LoadError => e
  raise LoadError, "#{e.message}\nBuild the extension of codebase_index_flow for this Ruby: " \
                   "`rake compile` in a checkout, or `gem pristine codebase_index_flow`."
end

module CodebaseIndexFlow
  # Defined by ext/codebase_index_flow.
  private_constant :Native
end
