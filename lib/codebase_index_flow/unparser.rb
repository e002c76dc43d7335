# frozen_string_literal: true

module CodebaseIndexFlow
  # Writes AstNodes that were built by hand as Ruby, each on its own line, so that the core can read them.
  class Unparser
    def initialize(first_line)
      @line = first_line || 1
      @text = +""
    end

    def write(node)
      return @text unless node.is_a?(CodebaseIndex::FlowAnalysis::AstNode)

      add("\n" * (node.line - @line)) if node.line&.>(@line)
      node.instance_variable_defined?(:@origin) ? add(node.to_source) : write_fields(node, *node.children)
      @text
    end

    private

    def write_fields(node, *children)
      head, body, otherwise = children
      case node.type
      when :send then add(call(node))
      when :block then join([head, " do ", *statements(children.drop(1)), "; end"])
      when :if, :unless then join(["#{node.type} ", head, "; ", body, "; else ", otherwise, "; end"])
      when :def then join(["def #{node.method_name}; ", *statements(children), "; end"])
      else join(statements(children))
      end
    end

    def call(node)
      arguments = Array(node.arguments).map { |argument| argument.is_a?(String) ? argument : argument.inspect }
      name = [node.receiver, node.method_name].compact.join(".")
      arguments.empty? ? name : "#{name}(#{arguments.join(", ")})"
    end

    def statements(nodes)
      nodes.flat_map { |node| ["; ", node] }.drop(1)
    end

    def join(parts)
      parts.each { |part| part.is_a?(String) ? add(part) : write(part) }
    end

    def add(text)
      @line += text.count("\n")
      @text << text
    end
  end
  private_constant :Unparser
end
