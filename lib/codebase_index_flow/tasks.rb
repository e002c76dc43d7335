# frozen_string_literal: true

# Defines the rake tasks in a Rakefile that does not load Rails.

require "rake"

load File.expand_path("../tasks/flow.rake", __dir__)
