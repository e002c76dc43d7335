# frozen_string_literal: true

# gem: slack-ruby-client slack-notifier
# signs: Slack

request = { io: "http", service: "Slack" }

# Each method of the Web API has its family before an underscore, as `chat_postMessage` has.
settings = %w[*= user_agent ca_path ca_file open_timeout default_* web_client]
FlowStub.client "Slack::Web::Client", methods: %w[*_* get post put delete],
                                      except: settings + %w[to_* as_json is_a? respond_to?], **request
FlowStub.client "Slack::RealTime::Client", methods: %w[web_client], gives: "Slack::Web::Client"
FlowStub.client "Slack::Notifier", methods: %w[ping post], **request
