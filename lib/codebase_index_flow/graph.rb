# frozen_string_literal: true

require "json"
require_relative "arguments"

module CodebaseIndexFlow
  # What CodebaseIndex::DependencyGraph can do without the codebase_index gem, and what that gem lacks.
  module Graph
    # Class methods of CodebaseIndex::DependencyGraph.
    module ClassMethods
      # Reads an extraction's dependency_graph.json.
      #
      # @return [CodebaseIndex::DependencyGraph]
      def load(path)
        data = Graph.read(Arguments.path(path, "path"))
        feature = "codebase_index/dependency_graph"
        require feature if $LOAD_PATH.resolve_feature_path(feature)
        respond_to?(:from_h) ? from_h(data) : new(data["edges"])
      end
    end

    # The file's data, with each edge as the name of its target: woods writes an edge as an object.
    def self.read(path)
      data = JSON.parse(File.read(path.to_s, encoding: "bom|utf-8"))
      raise JSON::ParserError unless data.is_a?(Hash) && data["edges"].is_a?(Hash)

      data.merge("edges" => data["edges"].transform_values { |edges| targets(edges) })
    rescue SystemCallError, JSON::ParserError => e
      cause = e.is_a?(SystemCallError) ? e.class.new.message : "it is not a whole dependency graph in JSON"
      raise ExtractionError, "Cannot read #{path}: #{cause}. Run `rake codebase_index:extract` to write it."
    end

    def self.targets(edges)
      Array(edges).map { |edge| edge.is_a?(Hash) ? edge["target"] : edge }.uniq
    end
    private_class_method :targets

    # +edges+ has, for each unit, the names of those that it uses.
    def initialize(edges = {})
      @edges = edges
    end

    # The units that +identifier+ uses.
    def dependencies_of(identifier)
      @edges.fetch(identifier, []).dup
    end

    # The units that use +identifier+.
    def dependents_of(identifier)
      @edges.select { |_, targets| targets.include?(identifier) }.keys
    end

    # A shortest chain of dependencies, with both ends, or nil if there is none.
    def path_between(from, to)
      paths = { from => [from] }
      queue = [from]
      while !paths.key?(to) && (unit = queue.shift)
        dependencies_of(unit).reject { |target| paths.key?(target) }.each do |target|
          paths[target] = [*paths[unit], target]
          queue << target
        end
      end
      paths[to]
    end
  end
  private_constant :Graph
end
