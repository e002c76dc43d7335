# frozen_string_literal: true

# Writes every action's flow as JSON, and prints the size of each: flows.rb ROOT [EXTRACTED_DIR]

require "codebase_index_flow"
require "json"

flows = CodebaseIndexFlow::App.load(root: ARGV[0], extracted_dir: ARGV[1]).flows
puts JSON.generate(flows.to_h { |flow| [flow.entry_point, flow.to_json.bytesize] })
