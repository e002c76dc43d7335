# frozen_string_literal: true

# gem: faraday http httpx rest-client excon typhoeus net-http-persistent
# signs: Faraday HTTP HTTPX RestClient Excon Typhoeus Persistent

verbs = %w[get post put patch delete head trace]

# A connection's `options` is nearly always the reader of its settings, and not the verb.
FlowStub.client "Faraday", methods: %w[options], io: "http"
FlowStub.client "Faraday", "Faraday::Connection", methods: verbs + %w[run_request], io: "http"
FlowStub.client "Faraday", "Faraday::Connection", methods: %w[new default_connection],
                                                  gives: "Faraday::Connection", yields: "Faraday.settings"
FlowStub.client "Faraday", "Faraday::Connection", methods: %w[headers params options ssl builder build_* url_prefix],
                                                  gives: "Faraday.settings", yields: "Faraday.settings"

FlowStub.client "HTTP", "HTTP::Client", methods: verbs + %w[options connect request perform], io: "http"
FlowStub.client "HTTPX", "HTTPX::Session", methods: verbs + %w[options connect request], io: "http"

# A subresource, as in `site["orders"]`, is a resource too.
FlowStub.client "RestClient::Resource", methods: %w[[]], gives: "RestClient::Resource"
FlowStub.client "RestClient::Resource", "RestClient::Request", methods: %w[headers options],
                                                               gives: "RestClient.settings"
FlowStub.client "RestClient", "RestClient::Resource", methods: verbs + %w[options], io: "http"
FlowStub.client "RestClient::Request", methods: %w[execute], io: "http"

FlowStub.client "Excon", "Excon::Connection", methods: %w[defaults data params], gives: "Excon.settings"
FlowStub.client "Excon", "Excon::Connection", methods: verbs + %w[options connect request requests batch_requests],
                                              io: "http"

FlowStub.client "Typhoeus", methods: verbs + %w[options], io: "http"
FlowStub.client "Typhoeus::Request", methods: %w[options response on_*], gives: "Typhoeus.data"
FlowStub.client "Typhoeus::Request", "Typhoeus::Hydra", methods: verbs + %w[run], io: "http"

FlowStub.client "Net::HTTP::Persistent", methods: %w[request pipeline], io: "http"
