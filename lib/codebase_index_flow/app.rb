# frozen_string_literal: true

require "json"
require_relative "arguments"
require_relative "document"
require_relative "native"
require_relative "question"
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
      paths = [Arguments.path(root, "root"), Arguments.path(extracted_dir, "extracted_dir")]
      new(Native::App.load(*paths, source_only, false))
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
      ask(:entries, kinds: Arguments.texts(kinds, "kinds"), words: Arguments.text(words, "words"))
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

    # Every entry point that can reach a method, a class, a job, "table:NAME", "column:TABLE.NAME" or "FILE:LINE".
    #
    # @param reads [Boolean] whether a table stands for the queries that read it
    # @param verb [Symbol, nil] only this kind of write, such as +:insert+, or only requests with this verb
    # @param certain [Boolean] whether the paths that have a guess are left out
    # @return [Hash] with +:entries+, each with its +:path+, and +:places+, the lines that do it
    def reach(target, reads: false, verb: nil, certain: false)
      ask(:reach, target: Arguments.text(target, "target"), verb: verb && Arguments.text(verb, "verb"),
                  reads: reads ? true : false, certain: certain ? true : false)
    end

    # How an entry point comes to a table, a job, a method, a status or an exception.
    #
    # @return [Hash] with +:ways+, the likeliest first, and the number of +:other_ways+
    def why(entry_point, effect)
      effect = effect.to_s if effect.is_a?(Integer)
      ask(:why, entry_point: Arguments.text(entry_point, "entry_point"), effect: Arguments.text(effect, "effect"))
    end

    # The places that call a method or enqueue a job, and with a greater +depth+ their callers too.
    #
    # @return [Hash] with +:callers+, each with its +:certainty+
    def callers(target, depth: 1)
      ask(:callers, target: Arguments.text(target, "target"), depth: Arguments.count(depth, "depth"))
    end

    # How behaviour differs between a git revision and the files on disk, or within a range or two revisions.
    #
    # @return [Hash] with +:groups+ of changes, and the +:edited+ code
    def diff(*revisions) = ask(:diff, revisions: Arguments.texts(revisions, "revisions"))

    # The authentication and the policy of each route and field that holds the words.
    #
    # @return [Hash] with +:entries+, each with its +:checks+
    def access(words = "") = ask(:access, words: Arguments.text(words, "words"))

    # The methods, templates, jobs and actions that no entry point reaches.
    #
    # @return [Hash] with +:unused+, and apart from those +:named+ and +:called_from_outside+
    def unused = ask(:unused)

    # The places that break the audit's rules, or some of them.
    #
    # @return [Hash] with +:findings+
    def audit(rules: [], require_filters: [])
      ask(:audit, rules: Arguments.texts(rules, "rules"),
                  required_filters: Arguments.texts(require_filters, "require_filters"))
    end

    # How much of the app is understood, and which hints would help most.
    #
    # @return [Hash]
    def coverage = ask(:coverage)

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

    private

    def ask(question, **arguments)
      JSON.parse(Question.ask(@native, question, "json", **arguments).text, symbolize_names: true)
    end
  end
end
