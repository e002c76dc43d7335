# frozen_string_literal: true

require_relative "rails_hooks"
require_relative "recording"
require_relative "request"

module Bench
  module Accuracy
    # Watches the app's files as Ruby compiles them, and saves what each process saw.
    class Recorder
      def initialize(root, folder)
        @root = "#{root}/"
        @folder = folder
        @app_file = %r{\A#{Regexp.escape(@root)}((?:app|lib|config|packs)/.*\.rb)\z}
        @recording = Recording.new
      end

      def start
        TracePoint.new(:script_compiled) do |event|
          watch(event.instruction_sequence) if !event.eval_script && relative(event.instruction_sequence.absolute_path)
        end.enable
        at_exit { save }
      end

      # Nil for a file that is not the app's.
      def relative(path) = path&.[](@app_file, 1)

      # Nil for a gem's template.
      def template(identifier) = identifier[%r{\A#{Regexp.escape(@root)}((?:app|lib|packs)/.*)}, 1]

      def record(controller, action)
        outer = Request.current
        request = Request.current = Request.new(controller, self, @recording, "#{controller.class.name}##{action}")
        yield.tap { request.saw("statuses", controller.response.status) }
      rescue StandardError => e
        RailsHooks.status_for(e)&.then { |status| request.saw("statuses", status) }
        raise
      ensure
        request.finish
        Request.current = outer
      end

      def save
        return if @recording.entries.empty?

        @recording.add_routes(RailsHooks.routes)
        @recording.write(File.join(@folder, "#{Process.pid}.json"))
      end

      private

      def watch(code)
        @hooked ||= RailsHooks.install(self) if defined?(Rails.application) && Rails.application
        TracePoint.new(:call, :return, :line) { |event| Request.current&.trace(event) }.enable(target: code)
      rescue ArgumentError
        # Ruby refuses to trace a file that holds no code.
      end
    end
  end
end
