# frozen_string_literal: true

# Loads Rails and the gems on standard input, boots each app there, and prints what each of its trials really did.

require "etc"
require "json"

ENV.update("RAILS_ENV" => "production", "DATABASE_URL" => "sqlite3::memory:", "SECRET_KEY_BASE" => "0" * 64)
ANSWER = $stdout.dup
$stdout.reopen($stderr)

# A folder may hold installed gems, checkouts of gems, or both.
def add_gems(folders)
  Gem.paths = { "GEM_PATH" => [*folders, *Gem.path].join(File::PATH_SEPARATOR) }
  $LOAD_PATH.unshift(*folders.flat_map { |folder| Dir.glob(File.join(folder, "*/lib")) })
end

def features_of(gem)
  usual = [gem[:name], gem[:name].tr("-", "/"), gem[:name].tr("-", "_")]
  there = ->(feature) { Gem.find_files("#{feature}.rb").any? }
  return usual.select(&there).first(1) if gem[:features].empty?

  gem[:features].all?(&there) ? gem[:features] : []
end

def load_rails(features)
  %w[logger rails active_record/railtie active_job/railtie action_controller/railtie action_mailer/railtie
     action_view/railtie].each { |feature| require feature }
  features.each { |feature| require feature }
  require "sidekiq/testing" if defined?(Sidekiq::Worker)
  require_relative "trial"
end

# What is loaded here is not loaded again by each child. The base classes wait, because gems hook into their loading.
def preload
  %w[active_record/connection_adapters/sqlite3_adapter mail rails-html-sanitizer zeitwerk].each { require _1 }
  [ActiveSupport, ActiveModel, ActiveRecord, AbstractController].each(&:eager_load!)
end

def configure(config)
  config.root = Dir.pwd
  config.eager_load = false
  config.cache_classes = true
  config.cache_store = :memory_store
  config.logger = Logger.new(nil)
  config.action_dispatch.show_exceptions = false
  config.action_controller.allow_forgery_protection = false
  config.active_job.queue_adapter = :test
  config.action_mailer.merge!(delivery_method: :test, default_url_options: { host: "example.org" })
end

def boot
  require "./config/application"
  configure(Rails.application.config)
  Rails.application.initialize!
  ActiveRecord::Migration.verbose = false
  load "db/schema.rb" if File.exist?("db/schema.rb")
  ActiveRecord::Persistence.prepend(Recording::NotesSaves)
  # What a class does as it loads is not the work of a request.
  Rails.autoloaders.main.eager_load
end

def run_app(app)
  Dir.chdir(app[:root])
  boot
  { runs: app[:entries].map { |trials| trials.map { |plan| Trial.new(plan).run } } }
rescue StandardError, ScriptError, SystemStackError => e
  { error: e.full_message(highlight: false).lines.first(12).join }
end

# A process can boot only one app.
def start(app)
  fork { File.write(File.join(app[:root], "runs.json"), JSON.generate(run_app(app))) }
end

def run_apps(apps)
  preload
  apps.each_slice(Etc.nprocessors) { |some| some.map { |app| start(app) }.each { |child| Process.wait(child) } }
  apps.map { |app| JSON.parse(File.read(File.join(app[:root], "runs.json"))) }
end

input = JSON.parse($stdin.read, symbolize_names: true)
add_gems(input[:folders])
features = input[:gems].to_h { |gem| [gem[:name], features_of(gem)] }
missing = features.select { |_, found| found.empty? }.keys
load_rails(features.values.flatten) if missing.empty?
ANSWER.puts JSON.generate(missing:, apps: missing.empty? ? run_apps(input[:apps]) : [])
