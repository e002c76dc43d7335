# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the entry points that can reach a target.
    class Reach < Command
      describe "Who can reach a method, a class, a job, table:NAME, column:TABLE.NAME or FILE:LINE", operands: "TARGET"
      report_options "anything reaches it"
      option "--reads", "With table:NAME, find what reads the table instead of what writes to it"
      option "--verb VERB", "Only insert, update or delete; or only the requests with a verb such as POST"
      option "--certain", "Leave out the paths that have a guess"
      option "--no-paths", "List every entry point, and no place or path"

      private

      def call
        detail = settings[:no_paths] ? "entries" : "paths"
        report(ask(:reach, target: operand, detail:, **settings.slice(:reads, :verb, :certain)))
      end
    end
  end
end
