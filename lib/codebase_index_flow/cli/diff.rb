# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints how behaviour differs between two versions of the app.
    class Diff < Command
      describe "How behaviour differs from a git revision (default: HEAD), or within main...HEAD or two revisions",
               operands: "[REVISION [REVISION]]"
      report_options "behaviour changed"

      private

      # A revision has no extraction, so one is used only to find the app.
      def call
        folder = settings[:extracted_dir] unless source_only?
        report(Native::Report.diff(settings[:root], folder, arguments, format_name))
      end
    end
  end
end
