# frozen_string_literal: true

require_relative "commands"

module Bench
  module Speed
    # Talks to an MCP server that it starts.
    class Client
      GREETING = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } }.freeze

      def self.open(*command, chdir: Commands::PROJECT)
        Open3.popen2(Commands::PLAIN, *command, chdir:) { |input, output| yield new(input, output) }
      end

      def self.for_app(root, &) = self.open(*Commands::CLI, "mcp", "--root", root, "--no-extraction", &)

      def initialize(input, output)
        @input = input
        @output = output
        @id = 0
        request("initialize", **GREETING)
        write(method: "notifications/initialized")
      end

      # The answer as a line of JSON.
      def call(name, **arguments) = request("tools/call", name:, arguments:)

      private

      def request(method, **params)
        write(id: @id += 1, method:, params:)
        @output.each_line.find { |line| JSON.parse(line)["id"] == @id } || abort("The MCP server ended early.")
      end

      def write(**message) = @input.puts(JSON.generate(jsonrpc: "2.0", **message))
    end
  end
end
