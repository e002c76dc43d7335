# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints how well the app is understood.
    class Coverage < Command
      describe "How much of the app is understood, which gems are not, and which hints would help most"
      report_options

      private

      def call
        report(ask(:coverage))
      end
    end
  end
end
