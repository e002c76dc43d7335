# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints who may call each route and field.
    class Access < Command
      describe "Each route and field with its authentication and its policy, those with none first", operands: "[WORDS]"
      report_options

      private

      def call
        report(ask(:access, words: arguments.join(" ")))
      end
    end
  end
end
