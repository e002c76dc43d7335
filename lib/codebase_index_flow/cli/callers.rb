# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the places that call a target.
    class Callers < Command
      describe "The places that call a method, use a class or enqueue a job", operands: "TARGET"
      report_options "anything calls it"
      option "--depth N", "Levels of callers to go up (default: 1)", type: :count

      private

      def call
        report(ask(:callers, target: operand, depth: settings.fetch(:depth, 1)))
      end
    end
  end
end
