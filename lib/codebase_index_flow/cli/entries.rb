# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Prints the ways into the app.
    class Entries < Command
      describe "Every way into the app: actions, jobs, GraphQL fields, tasks, schedules and more", operands: "[WORDS]"
      location_options
      option "--format FORMAT", "One of tree (a plain table), markdown, json (default: tree)"
      option "--kind KIND", "Only this kind, such as graphql, task or schedule; can be repeated", type: :list

      private

      def call
        app(only_lists: true)
        report(ask(:entries, kinds: settings.fetch(:kind, []), words: arguments.join(" ")))
      end
    end
  end
end
