# frozen_string_literal: true

require "json"

module CodebaseIndexFlow
  # The control, data and exception flow of one symbol, as App#trace gives it. docs/trace-format.md lists its keys.
  class Trace
    private_class_method :new

    def initialize(native)
      @native = native
    end

    # Symbol keys throughout.
    def to_h = JSON.parse(@native.json, symbolize_names: true)

    # The same, for Active Support.
    def as_json(*) = to_h

    # One line of JSON.
    def to_json(*options) = options.empty? ? @native.json : to_h.to_json(*options)

    # A section for each analysis that ran, within 300 lines unless +detail+ is +:all+.
    def to_markdown(detail: :summary) = @native.render("markdown", detail.to_s)

    # The control-flow graph. Raises InvalidArgumentError where the trace has none.
    def to_mermaid = @native.render("mermaid", "all")

    # The Markdown, so that a console shows the trace.
    def inspect = to_markdown.chomp
  end
end
