# frozen_string_literal: true

require_relative "recording"

module Bench
  module Accuracy
    # One request while it runs: turns Ruby's trace events into the facts of a recording.
    class Request
      # A running method of the app's, and the calls that it has made so far.
      Frame = Struct.new(:path, :calls)

      # The recorder's own frames are skipped when a caller is looked for.
      OWN_FOLDER = "#{File.dirname(__FILE__)}/".freeze

      class << self
        def current = Thread.current.thread_variable_get(:recorded_request)

        def current=(request)
          Thread.current.thread_variable_set(:recorded_request, request)
        end

        def outside_flow(&) = current ? current.outside_flow(&) : yield
      end

      def initialize(controller, recorder, recording, name)
        @controller = controller
        @recorder = recorder
        @recording = recording
        @entry = recording.entry(name)
        @frames = []
        @filters = []
        @in_flow = true
        @views = []
        @sent = Set.new
      end

      def trace(event)
        path = @recorder.relative(event.path)
        case event.event
        when :line then @recording.lines[path] << event.lineno
        when :return then @frames.pop
        else enter(event, path)
        end
      end

      def saw(kind, effect)
        return unless @in_flow

        @entry[kind] << effect
        @sent << (kind == "enqueues" ? "enqueue #{effect}" : effect) if %w[writes enqueues].include?(kind)
        # A request that a filter halts has no outcome.
        @entry["endings"] << [effect, @sent.sort] if kind == "statuses" && @filters.include?(Recording::ACTION)
      end

      def in_view(identifier)
        @recorder.template(identifier)&.then { |path| saw("templates", path) }
        @views.push(identifier)
        yield
      ensure
        @views.pop
      end

      def outside_flow
        was_in_flow = @in_flow
        @in_flow = false
        yield
      ensure
        @in_flow = was_in_flow
      end

      def reach_action = @filters << Recording::ACTION
      def finish = @entry["chains"] << @filters

      private

      def enter(event, path)
        method = "#{path}:#{event.lineno}:#{event.method_id}"
        _, *callers = caller_locations(1, 24).reject { |frame| frame.path.start_with?(OWN_FOLDER) }
        saw(@views.empty? ? "methods" : "view_methods", method)
        from = @recorder.relative(callers.first.path)
        from ? note_call(from, callers.first.lineno, event.callee_id, method) : note_filter(event, callers)
        @frames << Frame.new(path, [])
      end

      def note_call(path, line, name, method)
        @recording.calls["#{path}:#{line}"] << method
        note_order(path, "#{path}:#{line}:#{name}") if @in_flow && @views.empty?
      end

      def note_order(path, call)
        frame = @frames.last
        return if frame&.path != path || frame.calls.include?(call)

        @recording.order << [frame.calls.last, call] if frame.calls.any?
        frame.calls << call
      end

      # Rails calls a filter's `if:` or `unless:` method in the same way as the filter, but from `all?` or `skip?`.
      def note_filter(event, callers)
        return unless @in_flow && event.self.equal?(@controller)
        return unless callers.first.path.end_with?("active_support/callbacks.rb")

        @filters << event.callee_id.to_s unless callers.first(10).map(&:base_label).intersect?(%w[all? skip?])
      end
    end
  end
end
