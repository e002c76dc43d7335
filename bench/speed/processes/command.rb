# frozen_string_literal: true

# Runs the command and prints only the most memory that it took: command.rb WORD...

require "json"

report = $stdout.dup
$stdout.reopen(File::NULL)
at_exit { report.puts JSON.generate(peak: File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1].to_i * 1024) }
load File.expand_path("../../../exe/codebase-index-flow", __dir__)
