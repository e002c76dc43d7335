# frozen_string_literal: true

require "fileutils"
require "tmpdir"

require_relative "../native"

module CodebaseIndexFlow
  module CLI
    # A folder with a file for each flow, and an index.
    class FlowFolder
      EXTENSIONS = { "markdown" => "md", "json" => "json", "html" => "html", "mermaid" => "mmd" }.freeze
      # File systems allow 255 bytes.
      LONGEST_NAME = 200

      # What could not be read, traced or rendered.
      attr_reader :diagnostics

      # +progress+ is a terminal, or nil.
      def initialize(path, rendering, progress:)
        @path = path
        @rendering = rendering
        @progress = progress
        @extension = EXTENSIONS.fetch(Native.format_name(rendering), "txt")
        @taken = Hash.new(0).merge("index" => 1)
        @diagnostics = []
      end

      # Writes the documents that the block gives. Nothing in the folder changes until all are written.
      #
      # @return [String] a line that says what was written
      def write(&)
        FileUtils.mkdir_p(@path)
        files = Dir.mktmpdir(".flows", @path) { |staging| stage(staging, &).each { |file| move(file, staging) } }
        "Wrote #{files.size - 1} flow#{"s" unless files.size == 2}. Start at #{File.join(@path, files.last)}\n"
      rescue SystemCallError => e
        raise InvalidArgumentError, "Cannot write to #{@path}: #{e.class.new.message}. Give --output another folder."
      ensure
        show("")
      end

      private

      # @return [Array<String>] the files' names, the index last
      def stage(staging)
        show("Tracing every route")
        documents = yield
        files = documents.each.with_index(1).map do |document, number|
          show("Writing flow #{number} of #{documents.size}")
          stage_flow(document, staging)
        end
        index = "index.#{%w[html json].include?(@extension) ? @extension : "md"}"
        File.binwrite(File.join(staging, index), Native::Document.index(documents, files, @rendering))
        [*files.compact, index]
      end

      # @return [String, nil] the file's name, or nil for a flow that failed
      def stage_flow(document, staging)
        overview = document.overview
        @diagnostics |= overview.fetch(:diagnostics, [])
        return unless overview[:summary]

        file_name(overview[:entry_point]).tap do |file|
          File.binwrite(File.join(staging, file), document.render(@rendering))
        end
      rescue InternalError => e
        @diagnostics << { message: "#{overview&.fetch(:entry_point)} is left out. #{e.message}" }
        nil
      end

      # Safe in a URL, and unique even where the file system ignores case.
      def file_name(entry_point)
        name = entry_point.gsub("::", ".").gsub(/[^\w.]/, "-")[0, LONGEST_NAME]
        uses = @taken[name.downcase] += 1
        "#{name}#{"+#{uses}" if uses > 1}.#{@extension}"
      end

      def move(file, staging)
        File.rename(File.join(staging, file), File.join(@path, file))
      end

      def show(text)
        @progress&.write("\r#{text.ljust(40)}\r")
      end
    end
  end
end
