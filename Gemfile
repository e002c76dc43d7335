# frozen_string_literal: true

source "https://rubygems.org"

gemspec

# Older releases of rake need it, and Ruby 4.0 does not load it unless it is listed.
gem "ostruct" if Gem::Version.new(RUBY_VERSION) >= Gem::Version.new("3.5")
gem "rake", ">= 13.0"
gem "rbs", ">= 2.1"
gem "rspec", "~> 3.12"
gem "rubocop", "~> 1.39"

# What examples/checkout runs on.
gem "actionmailer", ">= 6.1"
gem "activejob", ">= 6.1"
gem "activerecord", ">= 6.1"
gem "railties", ">= 6.1"
gem "sidekiq", ">= 6.4"
gem "sqlite3", ">= 1.4"
