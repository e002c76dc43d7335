# frozen_string_literal: true

# gem: httparty
# signs: HTTParty

FlowStub.client "HTTParty", methods: %w[get post put patch delete head options move copy mkcol lock unlock], io: "http"

module HTTParty
  def self.included(base) = base.extend(ClassMethods)

  module ClassMethods
    %i[get post put patch delete head options move copy mkcol lock unlock].each do |verb|
      class_eval <<~RUBY, __FILE__, __LINE__ + 1
        def #{verb}(*, &block) = HTTParty.#{verb}(&block) # def get(*, &block) = HTTParty.get(&block)
      RUBY
    end

    %i[
      base_uri basic_auth ciphers connection_adapter cookies debug_output default_options default_params default_timeout
      digest_auth disable_rails_query_string_format follow_redirects format headers http_proxy logger
      maintain_method_across_redirects no_follow open_timeout parser pem pkcs12 query_string_normalizer raise_on
      read_timeout resend_on_redirect skip_decompression ssl_ca_file ssl_ca_path ssl_version uri_adapter write_timeout
    ].each { |setting| define_method(setting) { |*| {} } }
  end
end
