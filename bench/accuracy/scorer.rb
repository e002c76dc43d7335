# frozen_string_literal: true

require_relative "call_measures"
require_relative "claims"
require_relative "entry_measures"
require_relative "flow"
require_relative "method_measures"
require_relative "tally"

module Bench
  module Accuracy
    # Scores an app's flows against a recording. docs/accuracy.md defines each measure.
    class Scorer
      MAX_DEPTH = 20

      attr_reader :tally

      def initialize(recording, app, root)
        @tally = Tally.new
        @methods = MethodMeasures.new(recording, tally)
        @claims = Claims.new
        recording.entries.each { |name, seen| add(name, seen, flow_of(app, name)) }
        @methods.score
        CallMeasures.new(recording, @claims, root, tally).score
      end

      def lines = [*tally.lines, format("size%21.1f x", @methods.size)]

      private

      def add(name, seen, flow)
        EntryMeasures.new(name, seen, flow, tally).score
        @methods.add(name, seen["methods"], flow)
        @claims.add(flow, seen["methods"])
        score_views(name, seen["view_methods"], flow.with_views.places) if seen["view_methods"].any?
      end

      def score_views(name, methods, places)
        methods.each { tally.check("view_methods", places.include?(Recording.place(_1)), "#{_1} ran in #{name}") }
      end

      # An action that cannot be traced misses everything.
      def flow_of(app, name)
        Flow.new(app.flow(name, max_depth: MAX_DEPTH).to_h)
      rescue CodebaseIndexFlow::Error => e
        warn "#{name}: #{e.message.lines.first}"
        Flow.new({ steps: [] })
      end
    end
  end
end
