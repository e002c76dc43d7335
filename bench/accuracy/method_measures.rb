# frozen_string_literal: true

require_relative "../median"
require_relative "recording"

module Bench
  module Accuracy
    # Scores which of the methods that ran are in the flows, and how many others are.
    class MethodMeasures
      def initialize(recording, tally)
        @tally = tally
        @entries = recording.entries.size
        methods = recording.entries.values.flat_map { |seen| seen["methods"].to_a }
        @ran_in = methods.reject { |method| method.start_with?("config/") }.tally
        @found_in = Hash.new(0)
        @sizes = []
      end

      def add(name, methods, flow)
        methods.select { |method| @ran_in.key?(method) }.each do |method|
          found = flow.places.include?(Recording.place(method))
          @found_in[method] += 1 if found
          # Methods that run in most requests would swamp the rest.
          @tally.check("methods", found, "#{method} ran in #{name}") if @ran_in[method] * 2 <= @entries
        end
        add_size(methods, flow)
      end

      def score
        @ran_in.each do |method, count|
          found = @found_in[method]
          @tally.check("methods_distinct", found * 2 >= count, "#{method} ran in #{count} actions, found in #{found}")
        end
      end

      def size = Bench.median(@sizes)

      private

      def add_size(methods, flow)
        @sizes << flow.places.size.fdiv(methods.map { |method| Recording.place(method) }.uniq.size) if methods.any?
      end
    end
  end
end
