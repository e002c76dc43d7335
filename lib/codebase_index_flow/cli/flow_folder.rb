# frozen_string_literal: true

require "fileutils"
require "tmpdir"

require_relative "../native"
require_relative "earlier_flows"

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
        @site = Native::Site.new if @extension == "html"
        @taken = Hash.new(0).merge("index" => 1)
        @diagnostics = []
      end

      # Writes the documents that the block gives. Nothing in the folder changes until all are written.
      #
      # @return [String] a line that says what was written
      def write(&)
        FileUtils.mkdir_p(@path)
        *flows, index = Dir.mktmpdir(".flows", @path) { |staging| stage(staging, &).tap { move_all(staging) } }
        "Wrote #{flows.size} flow#{"s" unless flows.size == 1}. Start at #{File.join(@path, index)}\n"
      rescue SystemCallError => e
        raise InvalidArgumentError, "Cannot write to #{@path}: #{e.class.new.message}. Give --output another folder."
      ensure
        show("")
      end

      private

      # @return [Array<String>] the files' names, the index last
      def stage(staging)
        show("Tracing every entry point")
        documents = yield
        files = documents.each.with_index(1).map do |document, number|
          show("Writing flow #{number} of #{documents.size}")
          stage_flow(document, staging)
        end
        stage_shared(documents.first, staging) if @site && documents.any?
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
          File.binwrite(File.join(staging, file), @site&.page(document, @rendering) || document.render(@rendering))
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

      def stage_shared(document, staging)
        @site.shared_files(document).each { |name, text| File.binwrite(File.join(staging, name), text) }
      end

      def move_all(staging)
        earlier = EarlierFlows.new(@path)
        names = Dir.children(staging).sort
        foreign = names.find { |name| !earlier.replaceable?(name, File.join(staging, name)) }
        if foreign
          raise InvalidArgumentError, "#{File.join(@path, foreign)} was not written by this command, so nothing was " \
                                      "changed. Move it, or give --output another folder."
        end

        names.each { |name| File.rename(File.join(staging, name), File.join(@path, name)) }
      end

      def show(text)
        @progress&.write("\r#{text.ljust(40)}\r")
      end
    end
  end
end
