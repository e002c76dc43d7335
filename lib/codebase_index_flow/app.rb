# frozen_string_literal: true

require "json"
require_relative "arguments"
require_relative "document"
require_relative "native"
require_relative "trace"

module CodebaseIndexFlow
  # A Rails app, read once. It does not change afterwards, and threads can share it.
  class App
    # Reads an app. None of its code is run.
    #
    # +root+ alone reads source only. +extracted_dir+ adds the output of codebase_index or woods. Without +root+, the
    # app is the running Rails app, or else the one around +extracted_dir+ or the working directory. With neither,
    # an extraction is used if there is one under the app's tmp/.
    #
    # @return [App]
    def self.load(root: nil, extracted_dir: nil)
      source_only = !root.nil? && extracted_dir.nil?
      root ||= ::Rails.root if defined?(::Rails.root)
      new(Native::App.load(Arguments.path(root, "root"), Arguments.path(extracted_dir, "extracted_dir"), source_only))
    end

    private_class_method :new

    def initialize(native)
      @native = native
    end

    # What happens from one entry point, such as "POST /checkout" or "CheckoutsController#create".
    #
    # @param max_depth [Integer] how many calls on other objects are followed, one inside another
    # @param expand_private [Boolean] whether private methods are followed
    # @return [CodebaseIndex::FlowDocument]
    def flow(entry_point, max_depth: Native::DEFAULT_MAX_DEPTH, expand_private: true)
      entry_point = Arguments.text(entry_point, "entry_point")
      Document.wrap(@native.flow(entry_point, Arguments.count(max_depth, "max_depth"), expand_private))
    end

    # The flow of each routed action. A route to a redirect, a mounted app or a controller that the app does not define
    # has none. A flow that fails has no steps, and a diagnostic.
    #
    # @param kinds [Array<Symbol>] the kinds of entry point, such as +:job+ or +:graphql+. None stands for all.
    # @return [Array<CodebaseIndex::FlowDocument>]
    def flows(max_depth: Native::DEFAULT_MAX_DEPTH, expand_private: true, kinds: [:action])
      natives = @native.flows(Arguments.count(max_depth, "max_depth"), expand_private, Arguments.texts(kinds, "kinds"))
      natives.map { |native| Document.wrap(native) }
    end

    # Every way into the app, or those of some kinds that hold some words.
    #
    # @return [Array<Hash>] each with +:kind+, +:entry_point+, +:file_path+ and +:line+
    def entries(words = "", kinds: [])
      text = @native.render_entries(Arguments.texts(kinds, "kinds"), Arguments.text(words, "words"), { format: "json" })
      JSON.parse(text, symbolize_names: true)
    end

    # The control, data and exception flow of one symbol, such as "Order#ship", "Order#ship(address)" or "order.rb:12".
    #
    # @param mode [Symbol] +:control+, +:data+, +:exception+ or +:all+
    # @param limit [Integer] how many callers and callees are listed
    # @return [Trace]
    def trace(target, mode: :all, limit: Native::DEFAULT_TRACE_LIMIT)
      target = Arguments.text(target, "target")
      Trace.send(:new, Native::Trace.of(@native, target, Arguments.text(mode, "mode"), Arguments.count(limit, "limit")))
    end

    # The route table, in the order Rails tries it.
    #
    # @return [Array<Hash>] each with +:verb+ and +:path+, and +:controller+ and +:action+ where it leads to one
    def routes
      @native.routes
    end

    # Every route and job that can reach a method, a class, a job, "table:NAME" or "FILE:LINE".
    # With +reads+, a table stands for the queries that read it.
    #
    # @return [Hash] with +:entries+, each with +:entry_point+, +:routes+, +:certain+, +:crosses_enqueue+ and +:path+
    def reach(target, reads: false)
      report = Native::Report.reach(@native, Arguments.text(target, "target"), reads ? true : false, true,
                                    { format: "json" })
      JSON.parse(report.text, symbolize_names: true)
    end

    # What could not be read or understood, and so may leave a gap in an answer.
    #
    # @return [Array<Hash>] each with +:kind+ and +:message+, and +:file_path+ and +:line+ where it has a place
    def diagnostics
      @native.diagnostics
    end

    # Names the app's root.
    def inspect
      "#<#{self.class} #{@native.root || "(extraction only)"}>"
    end
  end
end
