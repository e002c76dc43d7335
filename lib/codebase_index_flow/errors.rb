# frozen_string_literal: true

module CodebaseIndexFlow
  # A question that cannot be answered. The message gives the cause and the next step.
  class Error < StandardError; end

  # There is no app at or above the folder, or there are several below it.
  class AppNotFoundError < Error; end

  # Extraction output is missing or cannot be read.
  class ExtractionError < Error; end

  # `.codebase_index_flow.yml` has a fault.
  class ConfigError < Error; end

  # An entry point or a target names nothing.
  class NotFoundError < Error; end

  # An entry point or a target names several things.
  class AmbiguousError < Error; end

  # Any other argument that cannot be used.
  class InvalidArgumentError < Error; end

  # A bug in this gem.
  class InternalError < Error; end
end
