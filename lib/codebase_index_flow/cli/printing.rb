# frozen_string_literal: true

module CodebaseIndexFlow
  module CLI
    # How a Command writes its answer and its warnings.
    module Printing
      private

      # What the extension's renderers take. Escapes are written only to a terminal.
      def rendering
        styled = out.tty? && ENV.fetch("TERM", "") != "dumb" && ENV.fetch("NO_COLOR", "").empty?
        { **settings.slice(:format, :detail, :expand, :budget), color: styled, links: styled, width: terminal_width }
      end

      def terminal_width
        return unless out.tty?

        require "io/console"
        out.winsize.last.nonzero? if out.respond_to?(:winsize)
      end

      # Prints the result, and then the diagnostics beside it.
      def answer(text, diagnostics)
        write(text)
        diagnostics.each do |diagnostic|
          place = diagnostic.values_at(:file_path, :line).compact.join(":")
          line = ["warning", place, diagnostic[:message]].reject(&:empty?).join(": ")
          err.puts(line.gsub(/[[:cntrl:]]/) { |character| character.dump[1..-2] })
        end
        ANSWERED
      rescue Errno::EPIPE
        # A reader that has seen enough, such as `head`, must not change the exit status.
        ANSWERED
      end

      def write(text)
        # Unbuffered, so that nothing is left to fail later.
        out.sync = true
        out.write(text)
      end
    end
  end
end
