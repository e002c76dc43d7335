# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the flow of one entry point.
    class Flow < Command
      describe "What happens from an entry point, such as \"POST /checkout\" or CheckoutsController#create",
               operands: "ENTRY_POINT"
      location_options
      option "--format FORMAT", "One of #{Native::FORMATS.join(", ")} (default: tree)", env: "FORMAT"
      option "--max-depth N", "Calls on other objects to follow (default: #{Native::DEFAULT_MAX_DEPTH})",
             type: :count, env: "MAX_DEPTH"
      option "--no-private", "Do not follow private methods"
      option "--detail LEVEL", "One of #{Native::DETAILS.join(", ")} (default: summary)", env: "DETAIL"
      option "--expand STEP", "Show this step in full; can be repeated", type: :list, env: "EXPAND"
      option "--budget TOKENS", "The size of the context format (default: #{Native::DEFAULT_BUDGET})",
             type: :count, env: "BUDGET"

      private

      def call
        entry_point = operand
        document = app.flow(entry_point, settings.fetch(:max_depth, Native::DEFAULT_MAX_DEPTH), !settings[:no_private])
        # A flow shows its own diagnostics, so a terminal would get them twice.
        answer(document.render(rendering), out.tty? ? [] : document.overview.fetch(:diagnostics, []))
      end
    end
  end
end
