# frozen_string_literal: true

require_relative "cli"

module CodebaseIndexFlow
  # A subcommand run as `rake codebase_index:NAME[operand]`, with environment variables for its options.
  class RakeTask
    extend Rake::DSL

    # Replaces any task of that name: the codebase_index gem has a flow task too.
    def self.define(name, description, example:, **defaults)
      namespace :codebase_index do
        Rake.application.lookup("codebase_index:#{name}", Rake::Scope.make)&.clear
        desc description
        task(name, [:entry_point]) { |task, words| new(name, defaults).run(words, "rake \"#{task}[#{example}]\"") }
      end
    end

    def initialize(name, defaults)
      @name = name
      @defaults = defaults
    end

    def run(words, usage)
      # Rake splits at commas, which a URL can hold.
      operand = CLI.utf8(words.to_a.join(","))
      status = CLI.guard($stdout, $stderr) do
        raise InvalidArgumentError, "Usage: #{usage}" if operand.strip.empty?

        settings = { **@defaults, root:, extracted_dir: configured_extraction }
        CLI.command(@name).from_environment([operand], settings, out: $stdout, err: $stderr).run
      end
      exit status unless status == CLI::ANSWERED
    end

    private

    def root
      ::Rails.root&.to_s if defined?(::Rails.root)
    end

    # The folder that codebase_index is set to write to, once it has. Without one, the core looks under tmp/.
    def configured_extraction
      return if CLI.extraction_in_environment || !defined?(::CodebaseIndex.configuration)

      Rake::Task[:environment].invoke if Rake::Task.task_defined?(:environment) && sets_output_dir?
      folder = File.expand_path(::CodebaseIndex.configuration.output_dir, root)
      folder if File.directory?(folder)
    end

    # Booting takes seconds, so the app is booted only if its configuration names the setting.
    def sets_output_dir?
      Dir.glob("config/**/*.rb", base: root).any? do |path|
        File.binread(File.expand_path(path, root)).match?(/^[^#\n]*output_dir/)
      rescue SystemCallError
        false
      end
    end
  end
  private_constant :RakeTask
end
