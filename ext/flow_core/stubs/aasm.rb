# frozen_string_literal: true

# gem: aasm
# signs: AASM

module AASM
  class InvalidTransition < RuntimeError; end
  class NoDirectAssignmentError < RuntimeError; end

  # Stands for a state that could not be read, and so may be any.
  UNREAD = :"?"

  # The chains of an event, each with its callbacks in the order that they run.
  CHAINS = {
    "before the transaction of" => %i[before_transaction before_all_transactions],
    "before" => %i[before_all_events before guard],
    "guards of" => %i[guard],
    "transition" => %i[before_exit exit after_all_transitions transition_after before_enter enter],
    "success of" => %i[before_success transition_success success],
    "after" => %i[after_exit after_enter after after_all_events],
    "error in" => %i[error error_on_all_events],
    "end of" => %i[ensure ensure_on_all_events],
    "commit of" => %i[after_commit],
    "after the transaction of" => %i[after_transaction after_all_transactions]
  }.freeze

  # A state gets no scope where Active Record has a class method of its name.
  TAKEN = %i[all count create delete destroy first last lock new none order readonly select update].freeze

  def self.included(model)
    model.extend(ClassMethods)
  end

  def self.list(given)
    [given].flatten.map { |it| FlowStub.known?(it) && (it.is_a?(Symbol) || it.is_a?(String)) ? it.to_sym : UNREAD }
  end

  module ClassMethods
    def aasm(*args, &block)
      options = args.extract_options!
      name = args.first && FlowStub.known?(args.first) ? args.first.to_sym : :default
      @aasm ||= {}
      unless @aasm[name]
        above = ancestors.map { |it| it.instance_variable_get(:@aasm)&.fetch(name, nil) }.compact.first
        @aasm[name] = Module.new.extend(Machine)
        @aasm[name].start(self, name, above)
      end
      @aasm[name].configure(options, block)
      @aasm[name]
    end

    # In a request it only describes the machine.
    FlowStub.after_boot { define_method(:aasm) { |*| FlowStub.value } }

    # The methods behind `aasm.fire` and `aasm.fire!`, by event.
    def aasm_methods
      above = ancestors.map { |it| it.instance_variable_get(:@aasm_methods) }.compact.first
      @aasm_methods ||= ["", "!"].to_h { |bang| [bang, above ? above[bang].merge({}) : {}] }
    end
  end

  def aasm(*) = InstanceBase.new(self)
  def aasm_read_state(*) = FlowStub.value

  class InstanceBase
    def initialize(record)
      @record = record
    end

    %i[current_state from_state to_state current_event human_state].each do |name|
      define_method(name) { FlowStub.value }
    end

    def fire(event, *args) = @record.aasm_fire(event, *args)
    def fire!(event, *args) = @record.aasm_fire!(event, *args)
    def may_fire_event?(*) = FlowStub.run(@record, "guards")
    def permitted_transitions = FlowStub.run(@record, "guards")
    def events(options = nil, *) = options ? FlowStub.run(@record, "guards") : FlowStub.value
    def states(options = nil, *) = options ? FlowStub.run(@record, "guards") : FlowStub.value
  end

  # Each machine is a module that is extended with this one.
  module Machine
    attr_reader :klass, :options, :declared, :callbacks

    def start(model, name, parent)
      @klass = model
      @name = name
      @options = parent ? parent.options.merge({}) : {}
      @declared = parent ? parent.declared.merge({}) : {}
      @callbacks = parent ? parent.callbacks.dup : []
      @is_record = !(model.ancestors.map { |it| it.name.to_s } & %w[ActiveRecord::Base ApplicationRecord]).empty?
      FlowStub.after_boot { @declared.each_value { |event| hook_event(event) } }
    end

    def configure(options, block)
      @options.merge!(options)
      @fresh = []
      instance_eval(&block) if block
      @fresh.each { |event| define_event(event) }
      return unless block && option(:no_direct_assignment, false)

      @klass.define_method("#{attribute_name}=") { |_| raise NoDirectAssignmentError }
    end

    def attribute_name(column = nil)
      @options[:column] = column if column
      @options.fetch(:column, @name == :default ? :aasm_state : @name)
    end

    def initial_state(initial = nil)
      return unless initial && @is_record

      column = attribute_name
      chain = "initial #{@name} state"
      is_dynamic = FlowStub.known?(initial) && initial.is_a?(Proc)
      FlowStub.hook(@klass, chain, initial, as: "initial_state", pass_self: true) if is_dynamic
      FlowStub.after_boot do
        @callbacks.select { |it| %i[before_enter after_enter].include?(it[:kind]) }.each do |callback|
          hook(chain, callback, share(callback[:states], AASM.list(initial)), callback[:kind] == :before_enter ? 1 : 2)
        end
      end
      @klass.after_initialize do
        if new_record? && FlowStub.maybe("it has no state yet")
          FlowStub.assigns(self, column, FlowStub.value)
          FlowStub.run(self, chain)
        end
      end
    end

    def state(*names)
      options = names.extract_options!
      names = AASM.list(names)
      add_options(options, %i[before_enter enter after_enter before_exit exit after_exit], states: names)
      initial_state(names.first) if options[:initial]
      (names - [UNREAD]).each do |name|
        full = [namespace, name].compact.join("_")
        @klass.define_method("#{full}?") { FlowStub.value }
        @klass.const_set("STATE_#{full.upcase}", name)
        next unless @is_record && option(:create_scopes, true)

        ([name, full.to_sym].uniq - TAKEN).each do |scope|
          @klass.scope(scope, -> { all }) unless FlowStub.known?(@klass.respond_to?(scope))
        end
      end
    end

    def event(name, options = {}, &block)
      label = FlowStub.known?(name) ? name.to_s : "an event"
      # An event that is declared again replaces the first, so it needs chains of its own.
      label = "#{label} in #{@klass.name}" if @declared.key?(label)
      label = "#{label} of #{@name}" unless @name == :default
      @event = { name:, label:, from: [], to: [], count: 0, machine: self, binding: options[:binding_event] }
      @declared[label] = @event
      @fresh << @event
      add_options(options, %i[before after success before_success error ensure after_commit before_transaction
                              after_transaction guard guards if unless], event: label)
      instance_eval(&block) if block
      @event = nil
    end

    def transitions(options = {}, &block)
      @event[:from].concat(AASM.list(options[:from] || UNREAD))
      @event[:to].concat(AASM.list(options[:to]))
      @event[:count] += 1
      @in_transition = true
      add_options(options, %i[guard guards if unless after on_transition success], event: @event[:label])
      instance_eval(&block) if block
      @in_transition = false
    end

    %i[before after success before_success error ensure after_commit before_transaction after_transaction
       guard on_transition].each do |kind|
      class_eval "def #{kind}(*code, &block) = add(:#{kind}, [block, code], event: @event[:label])", __FILE__, __LINE__
    end

    %i[before_all_events after_all_events after_all_transitions before_all_transactions after_all_transactions
       error_on_all_events ensure_on_all_events].each do |kind|
      class_eval "def #{kind}(*code, &block) = add(:#{kind}, [code, block], {})", __FILE__, __LINE__
    end

    private

    def option(key, default)
      given = @options.fetch(key, default)
      FlowStub.known?(given) ? given : default
    end

    def namespace = option(:namespace, nil) == true ? @name : option(:namespace, nil) || nil

    def add_options(options, kinds, limits)
      options.each do |kind, code|
        next add(kinds.first, kind, limits) unless FlowStub.known?(kind)

        add(kind, code, limits) if kinds.include?(kind)
      end
    end

    def add(kind, code, limits)
      kind = :guard if %i[guards if unless].include?(kind)
      kind = kind == :success ? :transition_success : :transition_after if @in_transition && kind != :guard
      @callbacks << limits.merge(kind:, code: [code].flatten, at: FlowStub.here, machine: self)
    end

    # Whether the states of a callback are all, some or none of those that an event may pass.
    def share(states, passed)
      return :some if (states + passed).include?(UNREAD) || passed.empty?
      return :none if (passed & states).empty?

      (passed - states).empty? ? :all : :some
    end

    def callbacks_of(event, kinds)
      @callbacks.select { |it| kinds.include?(it[:kind]) && [nil, event[:label]].include?(it[:event]) }
    end

    def hook_event(event)
      CHAINS.each do |part, kinds|
        callbacks_of(event, kinds).each do |callback|
          next unless callback[:machine] == self || event[:machine] == self

          kind = callback[:kind]
          share = :all
          share = share(callback[:states], event[kind.end_with?("exit") ? :from : :to]) if callback[:states]
          share = :some if kind == :guard || (kind.start_with?("transition") && event[:count] > 1)
          kinds.each_with_index { |it, phase| hook("#{part} #{event[:label]}", callback, share, phase) if it == kind }
          hook("guards", callback, share, 0) if part == "guards of"
        end
      end
    end

    def hook(chain, callback, share, phase)
      return if share == :none

      callback[:code].each do |code|
        FlowStub.hook(@klass, chain, callable(code), as: callback[:kind], at: callback[:at], phase:,
                                                     when: share == :all ? [] : "if the transition matches")
      end
    end

    def callable(code)
      return -> { FlowStub.not_followed } unless FlowStub.known?(code)

      code.is_a?(Module) ? ->(*args) { code.new(self, *args).call } : code
    end

    def define_event(event)
      name = event[:name]
      bodies = { name => firing(event, nil), "may_#{name}?" => run("guards of", event),
                 "#{name}!" => committing(event, option(:skip_validation_on_save, false) ? :column : :save),
                 "#{name}_without_validation!" => committing(event, :column) }
      bodies.each { |method, body| @klass.class_eval("def #{method}(*args, &block)\n#{body}\nend", __FILE__, __LINE__) }
      if namespace
        @klass.alias_method("#{name}_#{namespace}", name)
        @klass.alias_method("#{name}_#{namespace}!", "#{name}!")
        @klass.alias_method("may_#{name}_#{namespace}?", "may_#{name}?")
      end
      define_firing_by_name(name)
    end

    def define_firing_by_name(name)
      @klass.aasm_methods.each do |bang, methods|
        [name, name.to_s].each { |key| methods[key] = "#{name}#{bang}" }
        @klass.define_method("aasm_fire#{bang}") { |event, *args| send(methods[event], *args) }
      end
    end

    # The rest writes an event's methods as code, so that each holds only what the options ask for.
    def run(part, event, arguments = "*args") = "FlowStub.run(self, :'#{part} #{event[:label]}', #{arguments})"

    def committing(event, how)
      return firing(event, :plain) unless @is_record

      body = firing(event, how)
      if option(:use_transactions, true)
        body = "self.class.transaction do\n#{"lock!" if option(:requires_lock, false)}\n#{body}\nend"
      end
      body = <<~RUBY
        #{run("before the transaction of", event)}
        #{body}
        #{run("commit of", event)} if FlowStub.maybe("the event succeeds")
        FlowStub.value
      RUBY
      ensuring(body, "after the transaction of", event)
    end

    def firing(event, how)
      failed = "aasm_event_failed(FlowStub.value, FlowStub.value) if FlowStub.defines?(self, :aasm_event_failed)"
      fired = <<~RUBY
        block&.call
        #{run("success of", event) if how}
        #{"self.#{event[:binding]}#{"!" if how}" if FlowStub.known?(event[:binding]) && event[:binding]}
        #{run("after", event)}
        aasm_event_fired(*[FlowStub.value] * 3) if FlowStub.defines?(self, :aasm_event_fired)
      RUBY
      body = <<~RUBY
        #{run("before", event)}
        if FlowStub.maybe("a transition is allowed")
          #{run("transition", event)}
          #{assignments(event)}
          #{saving(how, fired, failed)}
        else
          #{failed}
          #{refusal}
        end
      RUBY
      unless callbacks_of(event, CHAINS["error in"]).empty?
        body = "begin\n#{body}\nrescue StandardError => e\n#{run("error in", event, "e, *args")}\nend"
      end
      "#{ensuring(body, "end of", event)}\nFlowStub.value"
    end

    def refusal
      is_whiny = @options.fetch(:whiny_transitions, true)
      return "raise AASM::InvalidTransition if FlowStub.maybe(\"it is whiny\")" unless FlowStub.known?(is_whiny)

      "raise AASM::InvalidTransition" if is_whiny
    end

    def ensuring(body, part, event)
      callbacks_of(event, CHAINS[part]).empty? ? body : "begin\n#{body}\nensure\n#{run(part, event)}\nend"
    end

    def assignments(event)
      targets = event[:to].uniq
      is_unread = targets.empty? || targets.include?(UNREAD)
      has_times = option(:timestamps, false)
      return "FlowStub.changes(self)" if !FlowStub.known?(attribute_name) || (is_unread && has_times)
      return "FlowStub.assigns(self, :#{attribute_name}, FlowStub.value)" if is_unread

      lines = targets.map { |to| "FlowStub.assigns(self, :#{attribute_name}, '#{to}')" }
      lines += targets.map { |to| "FlowStub.assigns(self, :'#{to}_at', FlowStub.value)" } if has_times
      lines.join("\n")
    end

    def saving(how, fired, failed)
      return "self.class.unscoped.update_all(FlowStub.value)\n#{fired}" if how == :column
      return fired unless how == :save

      is_whiny = option(:whiny_persistence, !FlowStub.known?(@options[:whiny_persistence]))
      is_whiny ? "save!\n#{fired}" : "saved = save\nif saved\n#{fired}\nelse\n#{failed}\nend"
    end
  end
end
