# frozen_string_literal: true

# gem: responders devise
# signs: respond_with Responders devise devise_for

module Responders
  module FlashResponder; end
  module HttpCacheResponder; end
  module CollectionResponder; end
  module LocationResponder; end

  # Devise has settings of the same names, so it calls this before it is set up.
  def self.read_settings
    return if @is_read

    @is_read = true
    ActionController::Responder.error_status = FlowStub.setting(:error_status, :ok)
    ActionController::Responder.redirect_status = FlowStub.setting(:redirect_status, :found)
  end

  class Collector
    %i[html js json xml csv text pdf atom rss turbo_stream].each do |format|
      test = "block_given? && FlowStub.maybe('the format is #{format}')"
      class_eval "def #{format} = (yield if #{test})", __FILE__, __LINE__
    end

    def any(*) = (yield if block_given? && FlowStub.maybe("no other format fits"))
    alias all any
  end
end

module ActionController
  class Responder
    class_attribute :error_status, :redirect_status
  end

  module RespondWith
    extend ActiveSupport::Concern

    included do
      class_attribute :mimes_for_respond_to, default: []
    end

    class_methods do
      def respond_to(*formats, only: nil, except: nil)
        self.mimes_for_respond_to = mimes_for_respond_to + formats
        is_listed = Array(except || only).map { |action| "action_name == '#{action}'" }.join(" || ")
        test = except ? "!(#{is_listed})" : is_listed
        formats.each do |format|
          kind = %w[html js json].include?(format.to_s) ? format : "other"
          class_eval "def responds_with_#{kind}? = (#{is_listed.empty? ? true : test})", __FILE__, __LINE__
        end
      end

      def clear_respond_to
        self.mimes_for_respond_to = []
        %w[html js json other].each { |format| define_method("responds_with_#{format}?") { false } }
      end

      def responder=(chosen)
        define_method(:chosen_responder) { chosen }
      end

      def responders(*) = nil
    end

    # A stub that knows how its action went gives `outcome:` as :saved or :failed.
    def respond_with(*resources, status: nil, outcome: nil, responder: nil, **)
      if block_given?
        yield Responders::Collector.new
        return if performed?
      end
      FlowStub.not_followed if responder_overrides?(chosen_responder.allocate)
      if responds_with_html? && (!(responds_with_js? || responds_with_data?) || FlowStub.maybe("the format is html"))
        respond_with_page(responder || chosen_responder, status, outcome)
      elsif responds_with_js? && (!responds_with_data? || FlowStub.maybe("the format is js"))
        render status: status
        nil
      else
        respond_with_data(resources.last, status, outcome)
      end
    end

    private

    def chosen_responder = Responder
    def responds_with_html? = false
    def responds_with_js? = false
    def responds_with_json? = false
    def responds_with_other? = false
    def responds_with_data? = responds_with_json? || responds_with_other?

    def verify_requested_format! = (raise ActionController::UnknownFormat if FlowStub.maybe("no format fits"))
    alias verify_request_format! verify_requested_format!

    def responder_overrides?(responder)
      FlowStub.defines?(responder, :respond) || FlowStub.defines?(responder, :to_html) ||
        FlowStub.defines?(responder, :to_json) || FlowStub.defines?(responder, :to_format) ||
        FlowStub.defines?(responder, :api_behavior) || FlowStub.defines?(responder, :navigation_behavior)
    end

    # Unlike `request.get?`, this test is decided for an action that takes two verbs.
    def only_shows? = %w[GET HEAD].include?(request.request_method)

    def resource_failed?(outcome) = outcome ? outcome == :failed : FlowStub.maybe("the resource has errors")

    def respond_with_page(responder, status, outcome)
      if only_shows?
        render status: status
      elsif !request.delete? && resource_failed?(outcome)
        render status: responder.error_status
      elsif !outcome && FlowStub.maybe("the action has a template")
        render status: status
      else
        redirect_to FlowStub.value, status: responder.redirect_status
      end
    end

    def respond_with_data(resource, status, outcome)
      if only_shows?
        render json: resource, status: status
      elsif resource_failed?(outcome)
        head :unprocessable_entity
      elsif !outcome && FlowStub.maybe("the action has a template")
        render status: status
      elsif request.post?
        render json: resource, status: status || :created
      else
        head :no_content
      end
    end
  end
end

ActiveSupport.on_load(:action_controller) { include ActionController::RespondWith }
FlowStub.after_initializers { Responders.read_settings }
