# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the route table.
    class Routes < Command
      describe "The route table, in the order Rails tries it"
      location_options
      option "--format FORMAT", "One of tree (a plain table), markdown, json (default: tree)"

      private

      def call
        answer(app(only_lists: true).render_routes(rendering), app.diagnostics)
      end
    end
  end
end
