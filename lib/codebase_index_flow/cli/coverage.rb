# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints how well the app is understood.
    class Coverage < Command
      describe "How much of the app is understood, which gems are not, and which hints would help most"
      location_options
      option "--format FORMAT", "One of tree (plain text), markdown, json (default: tree)"

      private

      def call
        report(Native::Report.coverage(app, rendering))
      end
    end
  end
end
