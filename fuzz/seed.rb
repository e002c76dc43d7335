# frozen_string_literal: true

# Fills fuzz/corpus from the Markdown cases and the example app. Run `rake compile` first.

require "digest"
require "fileutils"
require "json"
require "tmpdir"

$LOAD_PATH.unshift(File.expand_path("../lib", __dir__))
require "codebase_index_flow"

ROOT = File.expand_path("..", __dir__)
EXAMPLE = File.join(ROOT, "examples/checkout")
BASE_CLASSES = <<~RUBY
  # app/models/base.rb
  class ApplicationController < ActionController::Base; end
  class ApplicationRecord < ActiveRecord::Base; self.abstract_class = true; end
  class ApplicationJob < ActiveJob::Base; end
  class ApplicationMailer < ActionMailer::Base; end
  # app/models/example.rb
RUBY

def read(pattern, base) = Dir.glob(pattern, base:).map { |path| File.read(File.join(base, path), encoding: "UTF-8") }

def seed(target, text)
  folder = File.join(__dir__, "corpus", target)
  FileUtils.mkdir_p(folder)
  File.write(File.join(folder, Digest::SHA1.hexdigest(text)), text)
end

def ruby_in(markdown) = markdown.scan(/^```ruby\n(.*?)^```$/m).join

def seed_flows(code, entry_points)
  Dir.mktmpdir do |root|
    FileUtils.mkdir_p(File.join(root, "app/models"))
    File.write(File.join(root, "app/models/example.rb"), code)
    app = CodebaseIndexFlow::App.load(root:)
    entry_points.each do |entry_point|
      seed("renderers", app.flow(entry_point).to_json)
    rescue CodebaseIndexFlow::Error
      next # Some cases are refusals.
    end
  end
end

read("*.md", File.join(ROOT, "ext/flow_core/tests/cases")).each do |page|
  page.scan(%r{^# \S*app/views/\S+\n(.*?)(?=^# \S+/|^```)}m) { |(template)| seed("templates", template) }
  shared, *examples = page.split(/^## /)
  examples.each do |example|
    code = BASE_CLASSES + ruby_in(shared) + ruby_in(example)
    entry_points = example.scan(/^> ([^,\n]+)/).flatten
    seed("lowering", ruby_in(example))
    seed("evaluator", [*entry_points, code].join("\n"))
    seed_flows(code, entry_points)
  end
end

route_tests = read("route*.rs", File.join(ROOT, "ext/flow_core/tests/suite")).join
requests = route_tests.scan(%r{^ *\("([^"\n]*/[^"\n]*)", "}).flatten.cycle
route_tests.scan(/r#"(.*?)"#/m).flatten.each do |routes|
  10.times { seed("route_matching", "#{requests.next}\n#{routes}") }
end

flows = CodebaseIndexFlow::App.load(root: EXAMPLE).flows
flows.each { |flow| seed("renderers", flow.to_json) }
of_steps = flows.flat_map(&:steps).flat_map { |step| [step[:id], step[:unit], "#{step[:file_path]}:#{step[:line]}"] }
others = ["POST /checkouts", "https://example.com/checkouts/1.json?a=b", "checkouts#create", "table:checkouts",
          "Checkout#status", "app/models/checkout.rb:3-9", "CheckoutWorker#perform(id)"]
(of_steps + others).each { |text| seed("entry_points", text) }

extraction = File.join(EXAMPLE, "tmp/codebase_index")
route, *rest = read("{routes/POST*,dependency_graph,manifest}.json", extraction)
read("{controllers,jobs,mailers,models,routes,services}/[A-Z]*.json", extraction).each do |unit|
  compact = JSON.generate(JSON.parse(unit).except("chunks"))
  [compact, unit, [compact, route].join("\0"), [compact, route, *rest, "{}"].join("\0")].each { seed("extraction", _1) }
end
