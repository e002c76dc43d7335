# frozen_string_literal: true

require_relative "ast_node"

module CodebaseIndexFlow
  # The behaviour of CodebaseIndex::FlowAnalysis::OperationExtractor.
  module OperationExtraction
    # What a method or a snippet does, in the order Ruby evaluates it. No call is followed, since there is no app
    # around it, and for the same reason +context+ is not used.
    #
    # @param ast [CodebaseIndex::FlowAnalysis::AstNode, nil]
    # @return [Array<Hash>] operations, as in a flow document
    def extract(ast, context: {})
      return NodeSource.operations(ast) if ast.is_a?(CodebaseIndex::FlowAnalysis::AstNode)

      # The codebase_index gem passes nodes of its own, which only it can read.
      defined?(super) ? super(ast) : []
    end
  end
  private_constant :OperationExtraction
end
