# frozen_string_literal: true

require_relative "app"

module CodebaseIndexFlow
  # The behaviour of CodebaseIndex::FlowAssembler. It reads the app at the first #assemble, and only then.
  module Assembler
    # +root+ and +extracted_dir+ are those of App.load. +graph+ is not used: the extraction has its own copy.
    def initialize(graph: nil, extracted_dir: nil, root: nil) # rubocop:disable Lint/UnusedMethodArgument
      @location = { root:, extracted_dir: }
      @loading = Mutex.new
    end

    # The same as App#flow.
    #
    # @return [CodebaseIndex::FlowDocument]
    def assemble(entry_point, max_depth: Native::DEFAULT_MAX_DEPTH, expand_private: true)
      @loading.synchronize { @app ||= App.load(**@location) }.flow(entry_point, max_depth:, expand_private:)
    end
  end
  private_constant :Assembler
end
