# frozen_string_literal: true

require "rbconfig"
require_relative "errors"

begin
  # A platform gem has a library for each Ruby. One that was built here may be anywhere on the load path.
  precompiled = File.join(__dir__, RUBY_VERSION[/\d+\.\d+/], "codebase_index_flow.#{RbConfig::CONFIG["DLEXT"]}")
  require File.exist?(precompiled) ? precompiled : "codebase_index_flow/codebase_index_flow"
rescue LoadError => e
  raise LoadError, "#{e.message}\nBuild the extension of codebase_index_flow for this Ruby: " \
                   "`rake compile` in a checkout, or `gem pristine codebase_index_flow`."
end

module CodebaseIndexFlow
  # Defined by ext/codebase_index_flow.
  private_constant :Native
end
