# frozen_string_literal: true

require "logger"
require "rails"
require "active_record/railtie"
require "active_job/railtie"
require "action_controller/railtie"
require "action_mailer/railtie"
require "sidekiq"
require "codebase_index_flow"

module CheckoutExample
  class Application < Rails::Application
    config.load_defaults 6.1
    config.root = File.expand_path("..", __dir__)
    config.api_only = true
    config.eager_load = false
    config.hosts.clear
    config.logger = Logger.new(nil)
    config.action_mailer.delivery_method = :test

    # It has no sessions or credentials, so no key is kept between runs.
    def secret_key_base
      @secret_key_base ||= SecureRandom.hex(32)
    end
  end
end
