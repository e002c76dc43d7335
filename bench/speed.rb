# frozen_string_literal: true

# What `rake bench` runs. docs/performance.md describes its settings and each row.

require "tmpdir"
require_relative "speed/report"

$stdout.sync = true
Dir.mktmpdir("flow-bench") { |folder| Bench::Speed::Report.new(ENV, File.realpath(folder)).print }
