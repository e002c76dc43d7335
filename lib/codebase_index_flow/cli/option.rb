# frozen_string_literal: true

require_relative "../arguments"

module CodebaseIndexFlow
  module CLI
    # One setting of a command: its switch, and the variable that stands for it in a rake task.
    #
    # +type+ is +:count+ for a whole number, +:list+ for a switch that can be repeated, and otherwise nil.
    Option = Struct.new(:switch, :help, :type, :env, keyword_init: true) do
      # "--max-depth N" has the key +:max_depth+.
      def key
        switch[/[\w-]+/].delete_prefix("--").tr("-", "_").to_sym
      end

      def flag?
        !switch.include?(" ")
      end

      # Adds a value to +settings+. +name+ is how the user wrote the option, for an error's message.
      def store(settings, value, name)
        settings[key] =
          case type
          when :count then Arguments.count(value, name)
          when :list then [*settings[key], value]
          else flag? || value
          end
      end
    end
  end
end
