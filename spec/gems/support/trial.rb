# frozen_string_literal: true

require "rack/test"
require_relative "recording"

# Sends one request, or makes one call, on fresh rows and in a fresh session.
class Trial
  def initialize(plan)
    @plan = plan
    @session = Rack::Test::Session.new(method(:serve))
  end

  def run
    seed
    @plan[:first].each { |request| prepare(request) }
    ending = nil
    recorded = Recording.of { ending = @plan[:code] ? call(@plan[:code]) : send_request(@plan) }
    { **@plan.slice(:title, :ending), **ending, **recorded }
  end

  private

  def seed
    database = ActiveRecord::Base.connection
    tables = database.select_values("SELECT name FROM sqlite_master WHERE type = 'table'")
    database.disable_referential_integrity { tables.each { |table| database.execute(%(DELETE FROM "#{table}")) } }
    Rails.cache.clear
    load "db/seeds.rb" if File.exist?("db/seeds.rb")
  end

  def prepare(request)
    ended = send_request(request)
    return if request[:ending] ? ended.values.map(&:to_s).include?(request[:ending]) : ended[:status] < 400

    raise "#{request[:title]} ended with #{ended[:status]} #{ended[:error]}"
  end

  def call(code)
    Object.new.instance_eval(code)
    {}
  rescue StandardError => e
    failure(e)
  end

  def send_request(request)
    @failure = {}
    options = { method: request[:verb], **body(request), **headers }
    { status: @session.request(request[:path], options).status, **@failure }
  end

  def headers
    @plan[:headers].transform_keys { |name| "HTTP_#{name.upcase}".tr("-", "_").sub(/\AHTTP_(?=CONTENT_)/, "") }
  end

  def body(request)
    text = request[:body] or return {}
    form = request[:verb] == "GET" || text.include?('"@') || @plan[:headers].value?("application/x-www-form-urlencoded")
    form ? { params: with_uploads(JSON.parse(text)) } : { input: text, "CONTENT_TYPE" => "application/json" }
  end

  def with_uploads(value)
    case value
    when Hash then value.transform_values { |inner| with_uploads(inner) }
    when Array then value.map { |inner| with_uploads(inner) }
    when /\A@(.+\.\w+)\z/ then Rack::Test::UploadedFile.new(StringIO.new("text"), original_filename: value[1..])
    else value
    end
  end

  # An exception that is not rescued becomes a status, as it does in production.
  def serve(env)
    Rails.application.call(env)
  rescue StandardError, ScriptError => e
    @failure = failure(e)
    [ActionDispatch::ExceptionWrapper.status_code_for_exception(e.class.name), {}, []]
  end

  def failure(error)
    { exception: error.class.name, error: ["#{error.class}: #{error.message}", *error.backtrace.first(4)].join("\n  ") }
  end
end
