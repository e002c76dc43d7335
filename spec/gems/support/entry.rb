# frozen_string_literal: true

module GemCases
  # A `>` line of a flow block, with the lines under it.
  class Entry
    REQUIRED = %w[statuses writes enqueues io runs].freeze
    OPTIONAL = %w[always other later incomplete].freeze
    DIRECTIONS = %w[first header also call skip].freeze
    REQUEST = %r{\A(?<verb>[A-Z]+) (?<path>/\S*)(?: (?<body>[\{\[].*?))?(?: => (?<ending>[\w:]+))?\z}

    def self.all_in(block) = block.split(/^(?=> )/).grep(/\S/).map { |text| new(text) }

    attr_reader :title

    def initialize(text)
      first, *rest = text.lines.map(&:strip).reject(&:empty?)
      @title = first.delete_prefix("> ")
      @lines = rest.map { |line| line.split(/: */, 2) }
      unknown = @lines.map(&:first) - REQUIRED - OPTIONAL - DIRECTIONS
      raise ArgumentError, "#{first} has a line that means nothing: #{unknown.first}" if unknown.any?
    end

    def entry_point = title.match?(REQUEST) ? title[/\A\S+ [^\s?]+/] : title

    def expected = @lines.to_h.slice(*REQUIRED, *OPTIONAL)

    # The lines that are true of +flow+. An optional one is there only if the page has it.
    def actual(flow)
      keys = REQUIRED.reject { |key| flow.line(key).empty? } + (OPTIONAL & expected.keys)
      keys.to_h { |key| [key, flow.line(key).empty? ? "none" : flow.line(key).join(", ")] }
    end

    def text_with(lines)
      directions = @lines.select { |key, _| DIRECTIONS.include?(key) }
      ["> #{title}", *(directions + lines.to_a).map { |pair| pair.join(": ") }, ""].join("\n")
    end

    # What a real run does for this entry, each on fresh rows.
    def trials
      return [] if values("skip").any?

      requests = [*(title if title.match?(REQUEST)), *values("also")].map { |line| request(line) }
      calls = values("call").map { |code| { title: code, code: } }
      (requests + calls).map { |trial| { **trial, **session } }
    end

    private

    def values(name) = @lines.filter_map { |key, value| value.to_s if key == name }

    def session
      { first: values("first").map { |line| request(line) },
        headers: values("header").to_h { |line| line.split(/: */, 2) } }
    end

    def request(line)
      parts = REQUEST.match(line) or raise ArgumentError, "This is not a request: #{line}"
      { title: line, **parts.named_captures.transform_keys(&:to_sym) }
    end
  end
end
