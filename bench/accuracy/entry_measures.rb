# frozen_string_literal: true

require_relative "recording"

module Bench
  module Accuracy
    # Scores the routes, filters, effects and outcomes of one action's flow.
    class EntryMeasures
      def initialize(name, seen, flow, tally)
        @name = name
        @seen = seen
        @flow = flow
        @tally = tally
      end

      def score
        score_routes
        score_filter_order
        completed = @seen["chains"].select { |chain| chain.include?(Recording::ACTION) }
        score_filter_conditions(completed.map { |chain| chain - [Recording::ACTION] }) if completed.any?
        %w[statuses enqueues writes reads templates].each { |kind| score_effects(kind) }
        @seen["endings"].each { |status, sent| score_ending(status, sent) }
      end

      private

      def check(measure, holds, miss) = @tally.check(measure, holds, "#{@name} #{miss}")

      def score_routes
        real, claimed = [@seen["routes"], @flow.routes].map do |routes|
          routes.flat_map { |verbs, path| (verbs.empty? ? ["ANY"] : verbs.split("|")).map { |verb| "#{verb} #{path}" } }
        end
        real.uniq.each { |route| check("routes", claimed.include?(route), "misses #{route}") }
        (claimed.uniq - real).each { |route| check("routes", false, "invents #{route}") }
      end

      def score_filter_order
        listed = @flow.filters.map { |filter| filter[:method] }
        @seen["chains"].each do |chain|
          ran = chain - [Recording::ACTION]
          unmatched = listed.reduce(ran) { |rest, filter| rest.first == filter ? rest.drop(1) : rest }
          check("filter_order", unmatched.empty?, "ran #{ran}, but the flow lists #{listed}")
        end
      end

      def score_filter_conditions(chains)
        certain = @flow.filters.filter_map { |filter| filter[:method] unless filter[:condition] }
        (certain & @flow.written_steps.map { |step| step[:method] }).each do |filter|
          check("filter_precision", chains.flatten.include?(filter), "never ran #{filter}")
        end
        chains.reduce(:&).uniq.each do |filter|
          check("filter_certainty", certain.include?(filter), "always ran #{filter}")
        end
      end

      # The recording does not say which response it was, so the outcome that fits best is taken.
      def score_ending(status, sent)
        outcomes = @flow.outcomes.select { |outcome| outcome[:statuses].include?(status) }
        check("outcomes", outcomes.any?, "has no outcome for #{status}")
        promised = outcomes.map { |outcome| outcome[:always] }.min_by { |always| [(always - sent).size, -always.size] }
        promised&.each { |effect| check("always_true", sent.include?(effect), "promises #{effect} with #{status}") }
      end

      def score_effects(kind)
        claimed = @flow.summary(kind)
        @seen[kind].each { |effect| check(kind, claimed.include?(effect), "misses #{effect}") }
        claimed.each { |effect| check("#{kind}_seen", @seen[kind].include?(effect), "claims #{effect}, never seen") }
      end
    end
  end
end
