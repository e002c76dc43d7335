# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints how behaviour differs between a git revision and the working tree.
    class Diff < Command
      describe "How behaviour differs between a git revision (default: HEAD) and the working tree",
               operands: "[REVISION]"
      report_options "anything changed"

      private

      def call
        if arguments.size > 1 || arguments.first&.match?(/\A[^:]*\.\./)
          raise InvalidArgumentError, "diff compares one revision with the working tree. For a branch's own " \
                                      "changes, check it out and give \"$(git merge-base main HEAD)\"."
        end

        report(Native::Report.diff(app, arguments.fetch(0, "HEAD"), rendering))
      end

      # A revision has no extraction, so one is read only where it is needed to find the app.
      def source_only?
        super || !settings[:extracted_dir]
      end
    end
  end
end
