# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the code that no entry point reaches.
    class Unused < Command
      describe "The methods, templates, jobs and actions that no entry point reaches"
      report_options "anything is unused"
      option "--all", "Also list what may still be used by its name, or by Rails or a gem"

      private

      def call
        report(ask(:unused, all: settings.fetch(:all, false)))
      end
    end
  end
end
