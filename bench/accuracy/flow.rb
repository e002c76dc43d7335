# frozen_string_literal: true

module Bench
  module Accuracy
    # The part of a flow document that a recording can confirm: what links lead to without crossing an enqueue.
    class Flow
      Step = Struct.new(:fields, :operations) do
        def [](key) = fields[key]
        def place = "#{fields[:file_path]}:#{fields[:line]}"
        def written? = !fields[:generated]
      end

      attr_reader :steps

      # Without +views+ it enters no template.
      def initialize(document, views: false)
        @document = document
        @all = document[:steps].select { |step| views || step[:type] != "template" }.to_h { |step| [step[:id], step] }
        @steps = {}
        waiting = @all.keys.first(1)
        waiting.concat(add(waiting.pop)) until waiting.empty?
      end

      def written_steps = steps.values.select(&:written?)
      def places = @places ||= written_steps.to_set(&:place)
      def filters = steps.values.first(1).flat_map(&:operations).select { |operation| operation[:filter] }
      def routes = @document.fetch(:routes, []).map { |route| route.values_at(:verb, :path) }
      def outcomes = @document.fetch(:outcomes, [])
      def with_views = Flow.new(@document, views: true)
      def summary(kind) = @document.dig(:summary, kind.to_sym) || []

      # The written method that an operation's link, or its first candidate, leads to.
      def target(operation)
        step = steps[operation[:step] || operation[:candidates]&.first]
        step if step&.written?
      end

      private

      # Gives the ids that the step links to.
      def add(id)
        return [] if steps.key?(id) || !@all.key?(id)

        step = steps[id] = Step.new(@all[id], flatten(@all[id][:operations]))
        inline = step.operations.reject { |operation| operation[:type] == :async }
        inline.flat_map { |operation| [*operation[:step], *operation[:candidates]] }
      end

      # Every operation at any depth, parents first.
      def flatten(value)
        case value
        when Array then value.flat_map { |item| flatten(item) }
        when Hash then (value.key?(:type) ? [value] : []) + flatten(value.values)
        else []
        end
      end
    end
  end
end
