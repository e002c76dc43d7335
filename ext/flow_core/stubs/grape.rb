# frozen_string_literal: true

# gem: grape
# signs: Grape

module Grape
  module Exceptions
    class Base < StandardError; end
    class ValidationErrors < Base; end
  end

  # What the block of an endpoint, its filters and its helpers run on.
  class Endpoint < ActionController::Metal
    def error!(_message = nil, code = nil, *)
      head(code || default_error_status)
      throw :error
    end

    def http_authenticate
      FlowStub.not_followed
      error!(nil, 401) if FlowStub.maybe("the credentials are wrong")
    end

    def error_response(error = {}) = head(error[:status] || default_error_status)
    def rack_response(_body, code = nil, *) = head(code || default_error_status)
    def status(code = nil) = code ? head(code) : FlowStub.value
    def body(content = nil) = (head(204) if content.is_a?(FalseClass))
    def return_no_content = head(204)
    def declared(*) = FlowStub.unknown

    def redirect(_url, permanent: false, **)
      return head(301) if permanent

      request.get? ? head(302) : head(303)
    end

    def present(*values, with: nil, **)
      with ? with.represent(values.last) : values.last.to_json
    end

    %i[header content_type env route version configuration].each { |name| define_method(name) { |*| FlowStub.value } }

    private

    def default_error_status = 500
    def default_rescue_handler(*) = head(default_error_status)

    def validate_params
      raise Exceptions::ValidationErrors if FlowStub.maybe("a parameter is not valid")
    end
  end
end
