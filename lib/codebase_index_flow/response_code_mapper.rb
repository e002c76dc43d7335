# frozen_string_literal: true

require_relative "ast_node"
require_relative "native"

module CodebaseIndexFlow
  # The class methods of CodebaseIndex::FlowAnalysis::ResponseCodeMapper.
  module ResponseCodeMapping
    # The status that a call responds with.
    #
    # @param node [CodebaseIndex::FlowAnalysis::AstNode] a +:send+, or a +:program+ of just that
    # @return [Integer, nil] nil if it is computed at run time, or if the call does not respond
    def resolve(node)
      return unless node.is_a?(CodebaseIndex::FlowAnalysis::AstNode)
      return resolve(node.children.first) if node.type == :program && node.children&.one?

      status_of_call(node) if node.type == :send
    end

    # The number of a status given as 201, :created, "created", ":created" or "201".
    #
    # @return [Integer, nil]
    def resolve_status(value)
      return value if value.is_a?(Integer)
      return unless value.is_a?(String) || value.is_a?(Symbol)

      name = value.to_s.b.strip.delete_prefix(":")
      name.match?(/\A\d+\z/) ? name.to_i : Native.status_code(name)
    end

    private

    # A call runs after its receiver and its arguments, so if it is an operation at all it is the last.
    def status_of_call(node)
      last = NodeSource.operations(node).last
      last[:status_code] if last && last[:render_method] == node.method_name.to_s
    end
  end
  private_constant :ResponseCodeMapping
end
