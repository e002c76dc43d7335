# frozen_string_literal: true

require_relative "command"

module CodebaseIndexFlow
  module CLI
    # Serves the other commands to an agent, until it closes standard input.
    class Mcp < Command
      describe "Serve the other commands to an MCP client, on standard input and output"
      location_options

      private

      def call
        err.puts("Waiting for an MCP client on standard input. Ctrl-C stops it.") if $stdin.tty?
        Native.serve_mcp(settings[:root], extracted_dir, source_only?)
        ANSWERED
      end
    end
  end
end
