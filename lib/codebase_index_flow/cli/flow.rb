# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the flow of one entry point, or writes that of every route to a folder.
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
      option "--all", "Instead of one entry point, write the flow of each and an index to --output"
      option "--kind KIND", "With --all, only this kind of entry point; can be repeated", type: :list
      option "--output DIR", "The folder for --all, whose default format is markdown"
      option "--inspect STEP", nil

      private

      def call
        return write_all if settings[:all] || settings[:output]

        entry_point = operand
        settings[:inspect] ? answer(app.inspect_steps(entry_point, settings[:inspect]), []) : show(entry_point)
      end

      def show(entry_point)
        document = app.flow(entry_point, *limits)
        # A flow shows its own diagnostics, so a terminal would get them twice.
        answer(document.render(rendering), out.tty? ? [] : document.overview.fetch(:diagnostics, []))
      end

      def limits
        [settings.fetch(:max_depth, Native::DEFAULT_MAX_DEPTH), !settings[:no_private]]
      end

      def write_all
        require_relative "flow_folder"
        plain = { format: "markdown", **rendering, color: false, links: false, width: nil }
        folder = FlowFolder.new(output, plain, progress: (err if err.tty?))
        source = app
        answer(folder.write { source.flows(*limits, settings.fetch(:kind, [])) }, folder.diagnostics)
      end

      def output
        return settings[:output] if settings[:all] && arguments.empty? && !settings.fetch(:output, "").empty?

        raise InvalidArgumentError, "Give either an entry point, or both --all and --output DIR."
      end
    end
  end
end
