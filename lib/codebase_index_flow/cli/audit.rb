# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the places that break the audit's rules.
    class Audit < Command
      describe "N+1 queries, I/O and enqueues inside transactions, GET actions that write, and what is missing"
      report_options "there are findings"
      option "--require-filter NAME", "Also report routes without this filter; can be repeated", type: :list

      private

      def call
        report(Native::Report.audit(app, settings.fetch(:require_filter, []), rendering))
      end
    end
  end
end
