# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints how an entry point comes to an effect.
    class Why < Command
      describe "The calls and guards that lead to a table, a job, a method, a status or an exception",
               operands: "ENTRY_POINT EFFECT"
      report_options "there is a way"

      private

      # The effect is the last word, so that `why POST /orders 422` needs no quotes.
      def call
        *entry_point, effect = arguments
        raise InvalidArgumentError, self.class.usage if entry_point.empty?

        report(ask(:why, entry_point: entry_point.join(" "), effect:))
      end
    end
  end
end
