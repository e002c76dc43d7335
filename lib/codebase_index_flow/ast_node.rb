# frozen_string_literal: true

require_relative "document_hash"
require_relative "native"
require_relative "unparser"

module CodebaseIndex
  module FlowAnalysis
    # One node of parsed Ruby. +receiver+ and +arguments+ are source text, and are set for a +:send+.
    AstNode = Struct.new(:type, :children, :line, :receiver, :method_name, :arguments, keyword_init: true)
  end
end

module CodebaseIndexFlow
  # Ties an AstNode to its source. A node from the parser has @origin: its snippet, and its index there.
  module NodeSource
    # The node's text. For a node that was built by hand, Ruby that says the same.
    def to_source
      snippet, index = @origin
      snippet ? snippet.source(index) : Unparser.new(line).write(self)
    end

    # The operations under a node.
    def self.operations(node)
      snippet, index = node.instance_variable_get(:@origin)
      snippet ||= Native::Snippet.parse(Unparser.new(1).write(node))
      DocumentHash.parse(%({"operations":#{snippet.operations(index || 0)}}))[:operations]
    end
  end
  private_constant :NodeSource

  CodebaseIndex::FlowAnalysis::AstNode.include(NodeSource)
end
