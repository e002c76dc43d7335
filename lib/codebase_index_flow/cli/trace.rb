# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the trace of one symbol.
    class Trace < Command
      describe "Control, data and exception flow of a method, a variable, a column, a class or file:line",
               operands: "TARGET"
      location_options
      option "--mode MODE", "One of #{Native::TRACE_MODES.join(", ")} (default: all)", env: "MODE"
      option "--format FORMAT", "One of #{Native::TRACE_FORMATS.join(", ")} (default: markdown)", env: "FORMAT"
      option "--limit N", "Callers and callees to list (default: #{Native::DEFAULT_TRACE_LIMIT})",
             type: :count, env: "LIMIT"
      option "--detail LEVEL", "summary, which fits 300 lines, or all (default: summary)"

      private

      def call
        target = operand
        limit = settings.fetch(:limit, Native::DEFAULT_TRACE_LIMIT)
        trace = Native::Trace.of(app, target, settings.fetch(:mode, "all"), limit)
        answer(trace.render(settings.fetch(:format, "markdown"), settings.fetch(:detail, "summary")), trace.diagnostics)
      end
    end
  end
end
