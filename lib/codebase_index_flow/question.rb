# frozen_string_literal: true

require "json"
require_relative "native"

module CodebaseIndexFlow
  # Puts a question to the core, whose `Question` lists the names and their arguments.
  module Question
    # @return [Native::Report]
    def self.ask(app, question, format, **arguments)
      Native::Report.of(app, JSON.generate({ question:, **arguments.transform_values { as_utf8(_1) } }), format)
    end

    def self.as_utf8(value)
      case value
      when Array then value.map { as_utf8(_1) }
      when String then value.dup.force_encoding(Encoding::UTF_8).scrub
      else value
      end
    end
    private_class_method :as_utf8
  end
  private_constant :Question
end
