# frozen_string_literal: true

require_relative "support/controller_generator"
require_relative "support/real_rails"
require_relative "support/route_generator"

# CASES=2000 makes a longer run.
RSpec.describe "Generated apps, against real Rails" do
  include RealRails

  let(:seeds) { 1..Integer(ENV.fetch("CASES", 40)) }

  def routed_app(source, table)
    controllers = table.map do |_, _, controller, action|
      "class #{controller} < ActionController::Base; def #{action}; end; end"
    end
    files = { "config/routes.rb" => "Rails.application.routes.draw do\n#{source}\nend",
              "app/all.rb" => controllers.join("\n") }
    CodebaseIndexFlow::App.load(root: write_files(files))
  end

  def action_for(app, request)
    app.flow(request).steps.first[:id]
  rescue CodebaseIndexFlow::Error
    nil
  end

  def filters(flow, on:)
    running = flow.steps.first[:operations].select do |operation|
      operation[:filter] && !operation[:condition]&.include?(on ? "unless on?" : "if on?")
    end
    running.map { |operation| operation[:method] }
  end

  it "draws the same routes in the same order, and sends a URL to the same action" do
    sources = seeds.map { |seed| RouteGenerator.new(seed).source }
    cases = sources.zip(real_rails("draw_routes.rb", sources)).select(&:last)
    expect(cases.size).to be > sources.size / 2

    cases.each do |source, real|
      app = routed_app(source, real[:table])
      table = app.routes.map { |route| route.values_at(:verb, :path, :controller, :action) }.uniq
      expect(source => table).to eq(source => real[:table])
      real[:requests].each do |request, action|
        expect([source, request, action_for(app, request)]).to eq([source, request, action])
      end
    end
  end

  it "lists the filters that run, in the order they start" do
    generators = seeds.map { |seed| ControllerGenerator.new(seed) }
    files = { "app/base.rb" => ControllerGenerator::BASE, "app/cases.rb" => generators.map(&:source).join }
    app = CodebaseIndexFlow::App.load(root: write_files(files))
    actions = generators.flat_map(&:controllers).product(ControllerGenerator::ACTIONS).map { |pair| pair.join("#") }
    real = real_rails("run_filters.rb", actions, *files.keys.map { |path| File.join(folder, path) })
    expect(real.flatten.size).to be > actions.size

    actions.zip(real) do |action, started|
      flow = app.flow(action)
      expect(action => [false, true].map { |on| filters(flow, on:) }).to eq(action => started)
    end
  end
end
