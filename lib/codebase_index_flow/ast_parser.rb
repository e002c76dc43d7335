# frozen_string_literal: true

require_relative "arguments"
require_relative "ast_node"
require_relative "native"

module CodebaseIndexFlow
  # The behaviour of CodebaseIndex::FlowAnalysis::AstParser. Prism is compiled in, so every Ruby gives the same tree.
  module AstParsing
    # @return [CodebaseIndex::FlowAnalysis::AstNode] a +:program+ whose children are the statements
    # @raise [InvalidArgumentError] if +source+ has a syntax error
    def parse(source)
      nodes(source).first
    end

    # The first +def+ of that name. An instance method is preferred; "self.call" asks for the class method.
    #
    # @return [CodebaseIndex::FlowAnalysis::AstNode, nil]
    def extract_method(source, method_name)
      receiver, _, name = Arguments.text(method_name, "method_name").rpartition(".")
      named = nodes(source).select { |node| node.type == :def && node.method_name == name }
      named.find { |node| node.receiver.to_s == receiver } || (named.first if receiver.empty?)
    end

    private

    # Every node, parents before their children.
    def nodes(source)
      snippet = Native::Snippet.parse(Arguments.text(source, "source"))
      nodes = snippet.nodes.map { |fields| CodebaseIndex::FlowAnalysis::AstNode.new(**fields) }
      nodes.each_with_index do |node, index|
        node.type = node.type.to_sym
        node.children.map! { |child| child && nodes[child] }
        node.instance_variable_set(:@origin, [snippet, index]) if snippet.written?(index)
      end
    end
  end
  private_constant :AstParsing
end
