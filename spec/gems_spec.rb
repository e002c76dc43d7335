# frozen_string_literal: true

require "bundler"
require_relative "gems/support/flow"
require_relative "gems/support/page"
require_relative "gems/support/stub"
require_relative "properties/support/real_rails"

# It boots an app for each example: `rake test:gems` runs it.
RSpec.configure { |config| config.filter_run_excluding :real_gems }

# spec/gems/README.md describes the pages and the settings.
RSpec.describe "The stubs of gems" do
  include RealRails

  picked = ->(name) { ENV.fetch("GEM", "*").split(",").any? { |pattern| File.fnmatch?(pattern, name) } }

  def app_of(example)
    stubs = ENV.key?("STUBS") ? GemCases::Stub.files_for(example.files) : {}
    CodebaseIndexFlow::App.load(root: write_files(stubs.merge(example.files), under: File.join(folder, "read")))
  end

  def really_run(page)
    apps = page.examples.each_with_index.map do |example, index|
      { root: write_files(example.files, under: File.join(folder, index.to_s)), entries: example.cases.map(&:trials) }
    end
    folders = ENV.fetch("GEMS_DIR", "").split(File::PATH_SEPARATOR).map { |path| File.expand_path(path) }
    input = { apps:, folders:, gems: page.gems.map(&:to_h) }
    # These gems are not in the Gemfile, so that the other specs run without them.
    Bundler.with_unbundled_env { real_rails("../../gems/support/run_examples.rb", input) }
  end

  def skip_without(missing)
    return if missing.empty?

    packaged = File.read(File.join(Helpers::ROOT, "bin/setup")).scan(/\bruby-([\w-]+)/).flatten
    due = missing.select { |gem| packaged.include?(gem.tr("_", "-")) }
    raise "#{due.join(", ")} could not be found, although bin/setup installs it" if due.any? && ENV["CI"] == "true"

    skip "#{missing.join(", ")} is not installed. GEMS_DIR adds a folder of gems."
  end

  def faults(app, entry, runs)
    flow = GemCases::Flow.new(app, entry.entry_point)
    shown = %i[status exception writes enqueues mails methods]
    runs.flat_map do |run|
      puts run[:title], "  #{run.slice(*shown).reject { |_, seen| seen == [] }}" if ENV["SHOW_RUNS"]
      flow.faults(run).map { |fault| "#{run[:title]}: #{fault}" }
    end
  end

  GemCases::Stub.all.select { |stub| picked[stub.name] }.each do |stub|
    it "has a page, a header and no diagnostic for #{stub.name}" do
      expect(GemCases::Page.names).to include(stub.name)
      expect(stub.text).to match(/\A# frozen_string_literal: true\n\n(# gem: \S.*\n)+# signs: \S/)
      root = write_files([stub.file, *GemCases::Page::DEFAULTS])
      expect(CodebaseIndexFlow::App.load(root:).diagnostics).to eq([])
    end
  end

  GemCases::Page.names.select(&picked).map { |name| GemCases::Page.new(name) }.each do |page|
    describe "#{page.name}.md" do
      real = nil

      it("has examples") { expect(page.examples.map(&:cases)).to be_any.and all(be_any) }

      page.examples.each_with_index do |example, index|
        it example.title, :aggregate_failures do
          app = app_of(example)
          actual = ->(entry) { entry.actual(GemCases::Flow.new(app, entry.entry_point)) }
          expect(app.diagnostics).to eq([])
          next page.rewrite(example, &actual) if ENV["REWRITE_CASES"]

          example.cases.each do |entry|
            expect(entry.text_with(actual[entry])).to eq(entry.text_with(entry.expected))
          end
        end

        next unless page.gems && example.cases.flat_map(&:trials).any?

        it "#{example.title}, when it is really run", :real_gems do
          real ||= really_run(page)
          skip_without(real[:missing])
          runs = real[:apps][index].fetch(:runs) { raise "Rails could not run it: #{real[:apps][index][:error]}" }
          app = app_of(example)
          found = example.cases.zip(runs).flat_map { |entry, its_runs| faults(app, entry, its_runs) }
          expect(found).to be_empty, found.join("\n")
        end
      end
    end
  end
end
