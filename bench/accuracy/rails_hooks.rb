# frozen_string_literal: true

require_relative "request"

module Bench
  module Accuracy
    # Tells the current request what Rails does in it. Enqueued work is outside a request's flow.
    module RailsHooks
      WRITE = /\A\s*(INSERT|UPDATE|DELETE)(?: OR \w+)?(?: INTO| FROM)?\s+["`]?(\w+)/i
      READ = /\b(?:FROM|JOIN)\s+["`](\w+)/i

      class << self
        attr_reader :recorder

        def install(recorder)
          @recorder = recorder
          ActiveSupport.on_load(:action_controller) { prepend Controller }
          ActiveSupport.on_load(:action_view) { ActionView::Template.prepend(Template) }
          ActiveSupport.on_load(:active_job) { prepend Job }
          Sidekiq::Client.prepend(SidekiqClient) if defined?(Sidekiq::Client)
          ActiveSupport::Notifications.subscribe("sql.active_record") { |*, query| note_query(query) }
          # Rails ends the workers of a parallel test run without running their `at_exit` blocks.
          require "active_support/testing/parallelization"
          ActiveSupport::Testing::Parallelization.run_cleanup_hook { recorder.save }
        end

        # Each as its action, its verb and its path.
        def routes
          Rails.application.routes.routes.map do |route|
            controller, action = route.defaults.values_at(:controller, :action)
            ["#{controller&.camelize}Controller##{action}", route.verb, route.path.spec.to_s.sub("(.:format)", "")]
          end
        end

        # The status that Rails answers with when nothing rescues the error, unless that is its general 500.
        def status_for(error)
          status = ActionDispatch::ExceptionWrapper.status_code_for_exception(error.class.name)
          status unless status == 500
        end

        def enqueuing(name, &)
          Request.current&.saw("enqueues", name)
          Request.outside_flow(&)
        end

        private

        def note_query(query)
          return if query[:name] == "SCHEMA"

          verb, table = query[:sql].b.match(WRITE)&.captures
          return Request.current&.saw("writes", "#{verb.downcase} #{table}") if verb

          query[:sql].b.scan(READ) { |(name)| Request.current&.saw("reads", name) }
        end
      end

      # Marks the start and end of a request, and the place of the action among its filters.
      module Controller
        def dispatch(action, *) = RailsHooks.recorder.record(self, action) { super }

        private

        def send_action(*)
          Request.current&.reach_action
          super
        end
      end

      # Keeps what runs in a view apart.
      module Template
        def render(*, **) = Request.current ? Request.current.in_view(identifier) { super } : super
      end

      # Mail is named by its mailer.
      module Job
        def enqueue(*)
          is_mail = self.class.name.end_with?("DeliveryJob") && arguments.first.is_a?(String)
          RailsHooks.enqueuing(is_mail ? arguments.first : self.class.name) { super }
        end
      end

      # Jobs that do not go through Active Job.
      module SidekiqClient
        def push(job) = RailsHooks.enqueuing(job["class"].to_s) { super }
      end
    end
  end
end
