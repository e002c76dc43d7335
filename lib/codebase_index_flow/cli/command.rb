# frozen_string_literal: true

require_relative "../cli"
require_relative "../native"
require_relative "option"
require_relative "printing"

module CodebaseIndexFlow
  module CLI
    # What every subcommand shares. A subclass declares itself with .describe and .option, and answers in #call.
    class Command
      include Printing

      class << self
        attr_reader :operands, :summary

        def options
          @options ||= []
        end

        def from_command_line(words, out:, err:)
          settings = {}
          new(parser(settings).parse(words), settings, out:, err:)
        rescue OptionParser::ParseError => e
          raise InvalidArgumentError, "#{e.message}\nSee `#{PROGRAM} #{command_name} --help`."
        end

        # For a rake task, whose options are environment variables that replace +defaults+.
        def from_environment(arguments, defaults, out:, err:)
          settings = options.select(&:env).each_with_object(defaults.dup) do |option, found|
            value = CLI.utf8(ENV.fetch(option.env, ""))
            option.store(found, value, option.env) unless value.empty?
          end
          new(arguments, settings, out:, err:)
        end

        def usage
          ["Usage:", PROGRAM, command_name, operands, "[options]"].compact.join(" ")
        end

        private

        def describe(summary, operands: nil)
          @summary = summary
          @operands = operands
        end

        def option(switch, help, type: nil, env: nil)
          options << Option.new(switch:, help:, type:, env:)
        end

        def location_options
          option "--root DIR", "The app (default: the one around the working directory)"
          option "--extracted-dir DIR", "Output of codebase_index or woods (default: looked for under tmp/)"
          option "--no-extraction", "Read source alone"
        end

        def report_options(findings = nil, formats: "markdown, json")
          location_options
          option "--format FORMAT", "One of tree (plain text), #{formats} (default: tree)"
          option "--exit-code", "Exit with 1 if #{findings}" if findings
        end

        def command_name
          name.split("::").last.downcase
        end

        def parser(settings)
          require "optparse"
          OptionParser.new("#{usage}\n\n#{summary}\n\n", 24, "  ") do |parser|
            options.each { |option| add_option(parser, option, settings) }
            parser.on("-h", "--help", "Show this") { settings[:show] = parser.help }
            parser.on("--version", "Show the version") { settings[:show] = VERSION }
          end
        end

        def add_option(parser, option, settings)
          parser.on(option.switch, *option.help) { |value| option.store(settings, value, option.switch.split.first) }
          # An option with no help still works, and is left out of the list.
          parser.top.list.pop unless option.help
        end
      end

      def initialize(arguments, settings, out:, err:)
        @arguments = arguments
        @settings = settings
        @out = out
        @err = err
      end

      # @return [Integer] the exit status
      def run
        return CLI.show(settings[:show], out) if settings[:show]
        return call if self.class.operands || arguments.empty?

        raise InvalidArgumentError, "Unexpected #{arguments.first.inspect}.\n#{self.class.usage}"
      end

      private

      attr_reader :arguments, :settings, :out, :err

      # All the words as one, so that `flow POST /checkout` needs no quotes.
      def operand
        text = arguments.join(" ")
        text.strip.empty? ? raise(InvalidArgumentError, self.class.usage) : text
      end

      # +only_lists+ skips the inference of types, which routes and entry points do not need.
      def app(only_lists: false)
        @app ||= Native::App.load(settings[:root], extracted_dir, source_only?, only_lists)
      end

      def extracted_dir
        settings[:extracted_dir] || (CLI.extraction_in_environment unless source_only?)
      end

      def source_only?
        return false unless settings[:no_extraction]
        return true unless settings[:extracted_dir]

        raise InvalidArgumentError, "--no-extraction and --extracted-dir contradict each other. Leave one out."
      end

      def format_name = settings.fetch(:format, "tree")

      def ask(question, **arguments)
        require_relative "../question"
        Question.ask(app, question, format_name, **arguments)
      end

      def report(report)
        answer(report.text, report.diagnostics)
        settings[:exit_code] && report.findings? ? FINDINGS : ANSWERED
      end
    end
  end
end
