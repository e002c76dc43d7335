# frozen_string_literal: true

# As flows.rb, but by codebase_index: peer_flows.rb EXTRACTED_DIR ENTRY_POINT...

require "json"
require "prism"
require "codebase_index/dependency_graph"
require "codebase_index/flow_assembler"

extracted_dir, *entry_points = ARGV
graph = CodebaseIndex::DependencyGraph.from_h(JSON.load_file(File.join(extracted_dir, "dependency_graph.json")))
assembler = CodebaseIndex::FlowAssembler.new(graph:, extracted_dir:)
puts JSON.generate(entry_points.to_h { |name| [name, JSON.generate(assembler.assemble(name).to_h).bytesize] })
