# frozen_string_literal: true

require_relative "client"

module Bench
  module Speed
    # An agent's loop against the MCP server: edit an action, then ask for its flow.
    class EditingSession
      include Commands

      def self.open(root, entry_point)
        Client.for_app(root) { |client| yield new(root, entry_point, client) }
      end

      def initialize(root, entry_point, client)
        @entry_point = entry_point
        @client = client
        flow = JSON.parse(run(*CLI, "flow", entry_point, "--root", root, "--no-extraction", "--format", "json"))
        @path, @line = flow["steps"].first.then { |step| [File.join(root, step["file_path"]), step["line"]] }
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

      def ask = @client.call("flow", entry_point: @entry_point)
    end
  end
end
