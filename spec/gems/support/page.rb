# frozen_string_literal: true

require_relative "entry"

module GemCases
  # One of spec/gems/*.md. The README there describes the format.
  class Page
    FOLDER = File.expand_path("..", __dir__)
    BLOCK = /^```(\w*)\n(.*?)^```$/m
    PATH = %r{^# (Gemfile(?:\.lock)?|\.[\w.]+\.yml|[\w.-]+(?:/[\w.-]+)+\.\w+)\n}
    DEFAULTS = {
      "app/controllers/application_controller.rb" => "class ApplicationController < ActionController::Base\nend\n",
      "app/jobs/application_job.rb" => "class ApplicationJob < ActiveJob::Base\nend\n",
      "app/mailers/application_mailer.rb" =>
        "class ApplicationMailer < ActionMailer::Base\n  default from: \"app@example.com\"\nend\n",
      "app/models/application_record.rb" =>
        "class ApplicationRecord < ActiveRecord::Base\n  self.abstract_class = true\nend\n",
      "config/application.rb" =>
        "module Example\n  class Application < Rails::Application\n    config.load_defaults 6.1\n  end\nend\n"
    }.freeze

    Example = Struct.new(:title, :files, :cases)
    Dependency = Struct.new(:name, :version, :features)

    def self.names = Dir.glob("*.md", base: FOLDER).map { |file| File.basename(file, ".md") }.sort - ["README"]

    attr_reader :name, :examples
    # Nil for a page that is only read.
    attr_reader :gems

    def initialize(name)
      @name = name
      shared, *rest = sections
      @gems = blocks(shared, "gems").first&.lines&.map { |line| dependency(*line.split) }
      @examples = rest.map do |text|
        entries = blocks(text, "flow").flat_map { |block| Entry.all_in(block) }
        Example.new(text[/\A## (.*)/, 1], { **DEFAULTS, **lockfile, **files(shared), **files(text) }, entries)
      end
    end

    def path = File.join(FOLDER, "#{name}.md")

    # Gives each entry of the example the lines that the block returns for it.
    def rewrite(example)
      parts = sections
      parts[examples.index(example) + 1].gsub!(/^```flow\n(.*?)^```$/m) do
        entries = Entry.all_in(Regexp.last_match(1)).map { |entry| entry.text_with(yield(entry)) }
        "```flow\n#{entries.join("\n")}```"
      end
      File.write(path, parts.join)
    end

    private

    def sections = File.read(path, encoding: "UTF-8").split(/^(?=## )/)
    def blocks(text, kind) = text.scan(BLOCK).filter_map { |language, body| body if language == kind }

    def dependency(name, *words)
      versions, features = words.partition { |word| word.match?(/\A\d/) }
      Dependency.new(name, versions.first || "99.0", features)
    end

    def files(text)
      text.scan(BLOCK).each_with_object({}) do |(language, body), found|
        next if %w[gems flow].include?(language)

        stray, *parts = body.split(PATH, -1)
        raise ArgumentError, "#{path}: a block starts with #{stray.lines.first.inspect}, not a path" if stray != ""

        found.update(parts.each_slice(2).to_h)
      end
    end

    def lockfile
      return {} unless gems

      specs = [*gems, dependency("railties", "6.1.7")].map { |gem| "    #{gem.name} (#{gem.version})\n" }
      { "Gemfile.lock" => "GEM\n  specs:\n#{specs.join}" }
    end
  end
end
