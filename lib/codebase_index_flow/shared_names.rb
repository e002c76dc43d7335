# frozen_string_literal: true

require_relative "assembler"
require_relative "ast_node"
require_relative "ast_parser"
require_relative "document"
require_relative "graph"
require_relative "operation_extractor"
require_relative "response_code_mapper"

# The codebase_index gem defines classes of these names too, before or after this file is loaded. A module that is
# prepended answers in either order, where a method defined on the class itself would be replaced.
module CodebaseIndex
  # Assembles flows from an app's source, its extraction output, or both.
  class FlowAssembler; end

  # What happens from one entry point.
  class FlowDocument; end

  # Which units of an extraction depend on which.
  class DependencyGraph; end

  # The parts of a flow that need no app around them.
  module FlowAnalysis
    # Parses Ruby into AstNodes.
    class AstParser; end

    # Lists what one method or snippet does.
    class OperationExtractor; end

    # Gives the HTTP status of a call that responds.
    class ResponseCodeMapper; end
  end
end

module CodebaseIndexFlow
  CodebaseIndex::FlowAssembler.prepend(Assembler)
  CodebaseIndex::FlowDocument.prepend(Document).singleton_class.prepend(Document::ClassMethods)
  CodebaseIndex::FlowAnalysis::AstParser.prepend(AstParsing)
  CodebaseIndex::FlowAnalysis::OperationExtractor.prepend(OperationExtraction)
  CodebaseIndex::FlowAnalysis::ResponseCodeMapper.singleton_class.prepend(ResponseCodeMapping)
  # Included, because here it is codebase_index's methods that must answer where there are any.
  CodebaseIndex::DependencyGraph.include(Graph).extend(Graph::ClassMethods)
end
