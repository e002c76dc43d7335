# frozen_string_literal: true

require_relative "errors"
require_relative "version"

module CodebaseIndexFlow
  # The `codebase-index-flow` command: picks a subcommand, and turns whatever goes wrong into an exit status.
  module CLI
    PROGRAM = "codebase-index-flow"

    # Each is the class of that name in cli/NAME.rb, which is loaded only when it is needed.
    JOBS = {
      "Understand" => %w[flow routes entries], "Debug" => %w[why callers reach trace],
      "Review" => %w[diff access audit], "Clean up" => %w[unused coverage], "For an agent" => %w[mcp]
    }.freeze
    COMMANDS = JOBS.values.flatten.freeze

    ANSWERED = 0
    FINDINGS = 1
    CANNOT_ANSWER = 2
    INTERRUPTED = 130

    class << self
      # @return [Integer] the exit status
      def run(argv, out: $stdout, err: $stderr)
        name, *words = argv.map { |word| with_hyphens(utf8(word)) }
        guard(out, err) do
          case name
          when nil then raise InvalidArgumentError, help
          when "-h", "--help", "help" then show_help(words.first, out, err)
          when "-v", "--version" then show(VERSION, out)
          else command(name).from_command_line(words, out:, err:).run
          end
        end
      end

      def command(name)
        unless COMMANDS.include?(name)
          raise InvalidArgumentError, "Unknown command #{name.inspect}. Start with one of: #{COMMANDS.join(", ")}."
        end

        require_relative "cli/#{name}"
        const_get(name.capitalize, false)
      end

      # Gives the block's exit status, or prints its one message.
      def guard(out, err)
        yield.tap { out.flush }
      rescue Errno::EPIPE
        ANSWERED
      rescue Error, LoadError, SystemCallError => e
        err.puts(e.is_a?(SystemCallError) ? "The answer could not be written: #{e.class.new.message}." : e.message)
        CANNOT_ANSWER
      rescue Interrupt
        INTERRUPTED
      end

      def show(text, out)
        out.puts(text)
        ANSWERED
      end

      def extraction_in_environment
        ENV.values_at("CODEBASE_INDEX_OUTPUT", "WOODS_OUTPUT").compact.reject(&:empty?).map { utf8(_1) }.first
      end

      # Under LANG=C, Ruby takes arguments to be ASCII whatever bytes they hold.
      def utf8(word)
        word.dup.force_encoding(Encoding::UTF_8).scrub
      end

      private

      # A word processor makes one dash of the two hyphens before an option.
      def with_hyphens(word)
        word.sub(/\A[\u2010-\u2015\u2212-]{1,2}(?=[a-z]{2})/) { |dashes| dashes.ascii_only? ? dashes : "--" }
      end

      def listing(job, names)
        ["#{job}:", *names.map { |name| "  #{name.ljust(8)} #{command(name).summary}" }].join("\n")
      end

      # What follows `help` is a command, unless it is an option.
      def show_help(topic, out, err)
        return show(help, out) if topic.nil? || topic == "help" || topic.start_with?("-")

        command(topic).from_command_line(["--help"], out:, err:).run
      end

      def help
        <<~TEXT
          Usage: #{PROGRAM} COMMAND [options]

          Tells what happens when a request arrives at a Rails app, without running the app.

          #{JOBS.map { |job, names| listing(job, names) }.join("\n")}

          `#{PROGRAM} COMMAND --help` lists a command's options.
        TEXT
      end
    end
  end
  private_constant :CLI
end
