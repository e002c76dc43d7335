# frozen_string_literal: true

require_relative "commands"

module Bench
  module Speed
    # An agent's loop against the MCP server: edit an action, then ask for its flow.
    class EditingSession
      include Commands

      GREETING = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } }.freeze

      def self.open(root, entry_point)
        Open3.popen2(PLAIN, *CLI, "mcp", "--root", root, "--no-extraction") do |input, output|
          yield new(root, entry_point, input, output)
        end
      end

      def initialize(root, entry_point, input, output)
        @entry_point = entry_point
        @input = input
        @output = output
        @id = 0
        flow = JSON.parse(run(*CLI, "flow", entry_point, "--root", root, "--no-extraction", "--format", "json"))
        @path, @line = flow["steps"].first.then { |step| [File.join(root, step["file_path"]), step["line"]] }
        request("initialize", **GREETING)
        write(method: "notifications/initialized")
        ask
      end

      # The edit adds a job to the action, which the answer must then name.
      def seconds_after_edit(number)
        seconds_after(number, "")
      end

      # As that, and the action passes a value to a new method, so that the app has other methods than before.
      def seconds_after_new_method(number)
        File.write(@path, "\ndef added_#{number}(value) = value\n", mode: "a")
        seconds_after("Method#{number}", "added_#{number}(params)\n")
      end

      private

      def seconds_after(label, more)
        job = "Edit#{label}Job"
        File.write(@path, File.readlines(@path).insert(@line, "#{job}.perform_later\n#{more}").join)
        seconds { ask.include?(job) || abort("The server's answer does not show the edit to #{@path}.") }
      end

      def ask = request("tools/call", name: "flow", arguments: { entry_point: @entry_point })

      def request(method, **params)
        write(id: @id += 1, method:, params:)
        @output.each_line.find { |line| JSON.parse(line)["id"] == @id } || abort("The MCP server ended early.")
      end

      def write(**message) = @input.puts(JSON.generate(jsonrpc: "2.0", **message))
    end
  end
end
