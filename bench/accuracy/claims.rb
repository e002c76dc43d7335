# frozen_string_literal: true

require_relative "recording"

module Bench
  module Accuracy
    # What the flows say about each call, pooled over all actions.
    class Claims
      Call = Struct.new(:path, :line, :name) do
        def site = "#{path}:#{line}"
        def to_s = "#{site}:#{name}"
      end
      Link = Struct.new(:call, :target_name, :target, :certain)

      # @!attribute written [Set] the calls in methods that have a `def`
      # @!attribute links [Hash] whether each link's target ran in an action whose flow has the link
      attr_reader :written, :links

      def initialize
        @written = Set.new
        @links = {}
        @first_choices = {}
        @ranks = {}
      end

      def add(flow, methods)
        ran = methods.to_set { |method| Recording.place(method) }
        flow.steps.each_value do |step|
          step.operations.each_with_index do |operation, rank|
            next unless (call = call_of(operation, step))

            add_call(call, step, rank)
            flow.target(operation)&.then { |target| add_link(call, operation, target, ran) }
          end
        end
      end

      # The places that a call is linked to.
      def first_choices(call) = @first_choices.fetch(call, [])

      # A call's position in each step that holds it.
      def ranks(call) = @ranks.fetch(call, {})

      private

      def call_of(operation, step)
        return unless call?(operation, step)

        name = operation[:method] || operation[:render_method]
        Call.new(operation[:file_path] || step[:file_path], operation[:line], name) if name && operation[:line]
      end

      def call?(operation, step)
        return false if operation[:filter] || operation[:callback]

        operation[:type] == :call || (operation[:type] == :response && step.written?)
      end

      def add_call(call, step, rank)
        (@ranks[call.to_s] ||= {})[step.place] ||= rank
        @written << call if step.written?
      end

      def add_link(call, operation, target, ran)
        (@first_choices[call.to_s] ||= Set.new) << target.place
        return unless operation[:step]

        @links[Link.new(call, target[:method], target.place, !operation[:inferred])] ||= ran.include?(target.place)
      end
    end
  end
end
