# frozen_string_literal: true

require_relative "arguments"
require_relative "document_hash"
require_relative "native"

module CodebaseIndexFlow
  # The behaviour of CodebaseIndex::FlowDocument: what happens from one entry point, as data and as text.
  #
  # An assembled document stays in the extension, and becomes Ruby hashes only when they are asked for.
  module Document
    # Class methods of CodebaseIndex::FlowDocument.
    module ClassMethods
      # A document from #to_h, or from its JSON once parsed.
      def from_h(hash)
        keys = DocumentHash.symbolize(hash)
        return new(**keys) if keys.is_a?(Hash) && keys.key?(:entry_point)

        raise InvalidArgumentError, "A flow document is a Hash with an entry_point. Pass what to_h returned."
      end
    end

    # A document that the extension assembled.
    def self.wrap(native)
      CodebaseIndex::FlowDocument.allocate.tap { |document| document.instance_variable_set(:@native, native) }
    end

    # Keeps every key that it is given, known or not.
    def initialize(entry_point:, route: nil, max_depth: nil, generated_at: nil, steps: nil, **others)
      @keys = { entry_point:, route:, max_depth: max_depth || Native::DEFAULT_MAX_DEPTH,
                generated_at: generated_at || Native.timestamp, **others, steps: steps || [] }
    end

    # A reader for each key, which docs/document-format.md describes. A list that the JSON leaves out is empty here.
    def format = overview.fetch(:format, Native::DOCUMENT_FORMAT)
    def entry_point = overview[:entry_point]
    def route = overview[:route]
    def routes = overview[:routes] || [route].compact
    def max_depth = overview[:max_depth]
    def generated_at = overview[:generated_at]
    def summary = overview[:summary]
    def access = overview[:access] || []
    def before_routing = overview[:before_routing] || []
    def outcomes = overview[:outcomes] || []
    def left_out = overview[:left_out] || []
    def not_modelled = overview[:not_modelled] || []
    def skipped_filters = overview[:skipped_filters] || []
    def permitted_params = overview[:permitted_params] || []
    def effects = @keys ? @keys[:effects] || [] : (@effects ||= @native.effects)
    def diagnostics = overview[:diagnostics] || []
    def steps = keys[:steps]

    # Symbol keys throughout. The +:type+ of an operation is a Symbol.
    def to_h = keys.dup

    # The same, for Active Support.
    def as_json(*) = to_h

    # One line of JSON.
    def to_json(*options)
      return to_h.to_json(*options) unless options.empty?

      @native ? @native.json : DocumentHash.generate(keys)
    end

    # Each text format takes +detail+ (+:summary+, +:effects+ or +:all+) and +expand+ (ids of steps to show in full).
    def to_markdown(detail: nil, expand: []) = render("markdown", detail, expand)
    def to_tree(detail: nil, expand: [], color: false) = render("tree", detail, expand, color: color ? true : false)
    def to_mermaid(detail: nil, expand: []) = render("mermaid", detail, expand)

    # One self-contained page.
    def to_html = render("html", nil, [])

    # Text for a language model, of at most +budget+ tokens.
    def to_context(budget: Native::DEFAULT_BUDGET, expand: [])
      render("context", nil, expand, budget: Arguments.count(budget, "budget"))
    end

    # The tree, so that a console shows the flow.
    def inspect
      to_tree.chomp
    rescue InvalidArgumentError
      "#<#{self.class} #{keys}>"
    end

    # The same, for +pp+ and IRB.
    def pretty_print(printer)
      printer.text(inspect)
    end

    # Documents are equal when all their keys are, +generated_at+ included.
    def ==(other)
      other.is_a?(Document) && to_h == other.to_h
    end

    private

    def keys
      @keys ||= DocumentHash.parse(@native.json)
    end

    # Every key but the steps and the effects, which are nearly all of the size.
    def overview
      @keys || (@overview ||= DocumentHash.symbolize(@native.overview))
    end

    def render(format, detail, expand, **options)
      expand = Array(expand).map { |id| Arguments.text(id, "expand") }
      detail &&= Arguments.text(detail, "detail")
      native = @native || Native::Document.from_json(DocumentHash.json_parts(keys))
      native.render({ format:, detail:, expand:, **options })
    end

    def marshal_dump = keys

    def marshal_load(keys)
      @keys = keys
    end
  end
  private_constant :Document
end
