# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the routes and jobs that can reach a target.
    class Reach < Command
      describe "Every route and job that can reach a method, a class, a job, table:NAME or FILE:LINE",
               operands: "TARGET"
      report_options "anything reaches it"
      option "--reads", "With table:NAME, find what reads the table instead of what writes to it"
      option "--no-paths", "List the routes and jobs alone"

      private

      def call
        target = operand
        report(Native::Report.reach(app, target, settings.fetch(:reads, false), !settings[:no_paths], rendering))
      end
    end
  end
end
