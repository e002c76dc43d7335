# frozen_string_literal: true

# Loads an app and prints the seconds and the memory that it took: load.rb ROOT

require "codebase_index_flow"
require "json"

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def peak_bytes = File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1].to_i * 1024

before = peak_bytes
start = now
CodebaseIndexFlow::App.load(root: ARGV.first)
puts JSON.generate(load: now - start, peak: peak_bytes, added: peak_bytes - before)
