# frozen_string_literal: true

module Bench
  module Accuracy
    # The checks of each measure. A miss is kept as a line that a person can act on.
    class Tally
      attr_reader :misses

      def initialize
        @totals = Hash.new(0)
        @misses = Hash.new { |all, measure| all[measure] = [] }
      end

      def check(measure, holds, miss)
        @totals[measure] += 1
        @misses[measure] << miss unless holds
      end

      def measures = @totals.keys.sort

      def lines
        @totals.sort.map do |measure, total|
          share = 100.0 * (total - @misses[measure].size) / total
          format("%<measure>-18s%<share>7.1f %% of %<total>d", measure:, share:, total:)
        end
      end
    end
  end
end
