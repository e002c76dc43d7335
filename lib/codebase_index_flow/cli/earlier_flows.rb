# frozen_string_literal: true

module CodebaseIndexFlow
  module CLI
    # Tells the files that `flow --all` wrote into a folder from someone's own. Every release has left an index there.
    class EarlierFlows
      TITLE = /The flows of \d+ (action|entry point)s?/
      INDEXES = {
        "index.md" => /\A\W*# #{TITLE}\s+\|/,
        "index.html" => %r{<title>#{TITLE}</title>},
        "index.json" => /\A\W*\[\s*(\]\s*\z|\{\s*"entry_point":.*\s*"file":)/
      }.freeze

      def initialize(path)
        @path = path
        @indexes = INDEXES.to_h { |name, _| [name, read(name)] }.select { |name, text| text.match?(INDEXES[name]) }
      end

      # Whether the file that is there, if any, may give way to the one at +staged+.
      def replaceable?(name, staged)
        there = File.join(@path, name)
        return true unless File.exist?(there) || File.symlink?(there)
        return @indexes.key?(name) if INDEXES.key?(name)

        # A run for other kinds or in another format may have written the index anew without it.
        listed?(name) || (@indexes.any? && read(name)[/.*/] == File.binread(staged)[/.*/])
      end

      private

      def listed?(name)
        @indexes.values.any? { |index| index.include?("#{name})") || index.include?(%("#{name}")) }
      end

      def read(name)
        File.file?(File.join(@path, name)) ? File.binread(File.join(@path, name)) : ""
      end
    end
  end
end
