# frozen_string_literal: true

require "set"

module Bench
  module Accuracy
    # What a running app did. A method is "path:line:name", and a site is "path:line".
    class Recording
      # Stands for the action in a chain of filters.
      ACTION = "ACTION"
      KINDS = %w[chains endings enqueues methods reads routes statuses templates view_methods writes].freeze

      # @!attribute entries [Hash] for each action, a set of each of KINDS
      # @!attribute calls [Hash] the methods that each site called
      # @!attribute lines [Hash] the lines that ran in each file
      # @!attribute order [Set] pairs of calls that one method made one after the other
      attr_reader :entries, :calls, :lines, :order

      # The recordings of several processes, as one.
      def self.read(paths)
        paths.each_with_object(new) { |path, all| all.merge(JSON.parse(File.read(path, encoding: "UTF-8"))) }
      end

      # The "path:line" of a method or a call.
      def self.place(method) = method.split(":").first(2).join(":")

      def initialize
        @entries = {}
        @calls, @lines = Array.new(2) { Hash.new { |sets, key| sets[key] = Set.new } }
        @order = Set.new
      end

      def entry(name) = entries[name] ||= KINDS.to_h { |kind| [kind, Set.new] }

      def add_routes(routes)
        routes.each { |name, *route| entries.dig(name, "routes")&.add(route) }
      end

      def merge(data)
        data["entries"].each { |name, seen| add_sets(entry(name), seen) }
        add_sets(calls, data["calls"])
        add_sets(lines, data["lines"])
        order.merge(data["order"])
      end

      def write(path)
        # Not sooner, since the app's Bundler has to choose their versions first.
        %w[fileutils json].each { |library| require library }
        data = { entries: entries.transform_values { |seen| lists(seen) }, calls: lists(calls), lines: lists(lines) }
        FileUtils.mkdir_p(File.dirname(path))
        File.write(path, JSON.generate({ **data, order: order.to_a }))
      end

      private

      def add_sets(sets, lists) = lists.each { |key, list| sets[key].merge(list) }
      def lists(sets) = sets.transform_values(&:to_a)
    end
  end
end
