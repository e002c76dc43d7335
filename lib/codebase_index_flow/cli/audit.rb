# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the places that break the audit's rules.
    class Audit < Command
      describe "N+1 queries, I/O and enqueues inside transactions, GET actions that write, and what is missing"
      report_options "there are findings; those of repeated_read and missing_template only with --rule",
                     formats: "markdown, json, sarif"
      option "--rule NAME", "Only this rule, such as repeated_read; can be repeated", type: :list
      option "--require-filter NAME", "Also report routes without this filter, or without any of A,B; can be repeated",
             type: :list
      option "--baseline FILE", "Leave out the findings that this file accepts"
      option "--update-baseline", "Write the file so that it accepts every finding of today"

      private

      def call
        return update_baseline if settings[:update_baseline]

        report(ask(:audit, **choice, baseline: settings[:baseline] && baseline))
      end

      def choice
        { rules: settings.fetch(:rule, []), required_filters: settings.fetch(:require_filter, []) }
      end

      def baseline
        File.read(settings[:baseline], mode: "rb:bom|utf-8").encode("UTF-8")
      rescue SystemCallError, EncodingError => e
        cause = e.is_a?(SystemCallError) ? e.class.new.message : e.message
        raise InvalidArgumentError, "Cannot read #{settings[:baseline]}: #{cause}. Make it with --update-baseline."
      end

      def update_baseline
        path = settings[:baseline] or raise InvalidArgumentError, "--update-baseline needs --baseline FILE."
        if File.size?(path) && !baseline.include?('"accepted"')
          raise InvalidArgumentError, "#{path} is not a baseline, so it was left alone. Name another file."
        end

        accepted = ask(:audit, **choice, as_baseline: true)
        File.binwrite(path, accepted.text)
        answer("Wrote #{path}\n", accepted.diagnostics)
      end
    end
  end
end
