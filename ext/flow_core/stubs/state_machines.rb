# frozen_string_literal: true

# gem: state_machines state_machines-activemodel state_machines-activerecord
# signs: state_machine StateMachines

module StateMachines
  class Error < StandardError; end
  class InvalidTransition < Error; end
  class InvalidParallelTransition < Error; end

  # Stands for a state or an event that could not be read, and so may be any.
  UNREAD = :"?"

  # A matcher is a list of names. One that starts with this module takes all but the rest.
  module Any
    def self.-(other) = [self] + StateMachines.list(other)
  end

  module Same; end

  def self.list(given)
    items = FlowStub.known?(given) && given.is_a?(Array) ? given : [given]
    items.map do |item|
      next UNREAD unless FlowStub.known?(item)
      next item if [Any, Same].include?(item)
      next :nil if item.nil?

      item.is_a?(Symbol) || item.is_a?(String) ? item.to_sym : UNREAD
    end
  end

  # Gives :yes, :maybe or :no.
  def self.fit(matcher, name)
    return :yes if matcher.size == 1 && matcher.first == Any
    return :maybe if name == UNREAD
    return matcher.first == Any ? :no : :yes if matcher.include?(name)
    return :maybe if matcher.include?(UNREAD)

    matcher.first == Any ? :yes : :no
  end

  def self.matcher(options, key)
    given = options.fetch(key, Any)
    excluded = options[:"except_#{key}"]
    FlowStub.known?(excluded) && excluded ? Any - excluded : list(given)
  end

  # The pairs of matchers in `from: :a, to: :b` or in `:a => :b, :c => :d`.
  def self.pairs(options)
    return [[[UNREAD], [UNREAD]]] unless FlowStub.known?(options)

    short = options.except(:from, :to, :on, :except_from, :except_to, :except_on, :if, :unless, :do, :bind_to_object)
    return [[matcher(options, :from), matcher(options, :to)]] if short.empty?

    short.map { |from, to| [list(from), list(to)] }
  end

  class Transition
    attr_reader :object, :args

    def initialize(object, args)
      @object = object
      @args = args
    end

    %i[attribute action event qualified_event human_event from from_name qualified_from_name human_from_name
       to to_name qualified_to_name human_to_name loopback? transient? result attributes].each do |name|
      define_method(name) { FlowStub.value }
    end
  end

  # Each machine is a module that is extended with this one.
  module Machine
    attr_reader :name, :owner_class, :options, :states, :transitions, :callbacks, :methods_by_event, :chains_by_event

    def start(model, name, options, parent)
      @owner_class = model
      @name = name
      @parent = parent
      @options = parent ? parent.options : options
      @states = parent ? parent.states.merge({}) : {}
      @transitions = parent ? parent.transitions.dup : []
      @callbacks = parent ? parent.callbacks.dup : []
      @methods_by_event = parent ? parent.methods_by_event : {}
      @chains_by_event = parent ? parent.chains_by_event : {}
      @events = []
      @helpers = Module.new
      model.include(@helpers)
      @is_record = !(model.ancestors.map { |it| it.name.to_s } & %w[ActiveRecord::Base ApplicationRecord]).empty?
      @column = option(:attribute, name)
      parent ? parent.event_names.each { |event| plan(event) } : define_helpers
      start_in(options[:initial])
    end

    def event_names = @events
    def any = Any
    def all = Any
    def same = Same
    def attribute(part = :state) = part == :state ? @column : :"#{@name}_#{part}"

    def state(*names, &block)
      options = names.extract_options!
      @has_values = true if options.key?(:value)
      names = names.flat_map { |it| StateMachines.list(it) }
      add_states(names)
      return unless block

      machine = self
      @owner_class.define_singleton_method(:transition) do |given|
        machine.transition(given.merge(given.key?(:to) ? { from: names } : { to: names }))
      end
      # What the block declares holds in these states alone, so it is replayed under an undecided condition.
      in_that_state = names.sample
      @owner_class.class_eval(&block) if in_that_state
      @owner_class.singleton_class.remove_method(:transition)
    end
    alias other_states state

    def event(*names, &block)
      names.extract_options!
      partial = names.reject { |it| FlowStub.known?(it) }.first
      names = names.flat_map { |it| StateMachines.list(it) }
      names = @events - names if names.first == Any
      names.each do |name|
        define_event(name, name == UNREAD ? partial : name) if name == UNREAD || !@events.include?(name)
        @event = name
        instance_eval(&block) if block
        @event = nil
      end
    end
    alias on event

    def transition(options)
      return event(options[:on]) { transition(options) } unless @event

      pairs = StateMachines.pairs(options)
      add_states(pairs.flatten)
      guards = FlowStub.known?(options) ? options.slice(:if, :unless) : {}
      @transitions << { event: @event, pairs:, guards:, at: FlowStub.here, machine: self }
    end

    def before_transition(*args, &block) = add_callback(:before_transition, args, block)
    def around_transition(*args, &block) = add_callback(:around_transition, args, block)
    def after_transition(*args, &block) = add_callback(:after_transition, args, block)
    def after_failure(*args, &block) = add_callback(:after_failure, args, block)

    # The states that an event may leave and enter.
    def moves(event)
      own = @transitions.select { |it| it[:event] == event }
      return [[UNREAD, UNREAD]] if own.empty?

      own.flat_map { |it| it[:pairs] }.flat_map do |from, to|
        sources = from.first == Any ? @states.keys.flat_map { |it| StateMachines.list(it) } - from : from
        (sources.empty? ? [UNREAD] : sources).map { |source| [source, target(source, to)] }
      end
    end

    # Whether a callback runs for all of these moves, for some or for none.
    def verdict(callback, event, moves)
      on = StateMachines.fit(callback[:on], event)
      return :no if on == :no

      fits = moves.map do |from, to|
        each = callback[:pairs].map do |sources, targets|
          both = [StateMachines.fit(sources, from), StateMachines.fit(targets.first == Same ? [from] : targets, to), on]
          ((%i[no maybe] & both) + [:yes]).first
        end
        (%i[yes maybe no] & each).first
      end
      fits.uniq.size == 1 ? fits.first : :maybe
    end

    private

    def option(key, default)
      given = @options.fetch(key, default)
      FlowStub.known?(given) ? given : default
    end

    def target(source, matcher)
      return source if matcher.first == Same
      return matcher.first unless matcher.first == Any

      matcher.include?(source) ? UNREAD : source
    end

    def qualified(event) = [event, option(:namespace, nil)].compact.join("_")
    def chain(part, event) = :"#{part} #{qualified(event)}"

    # A namespace that could not be read may be any, or none.
    def spellings(plain, namespaced)
      return [plain, namespaced] unless FlowStub.known?(@options[:namespace])

      [@options[:namespace] ? namespaced : plain]
    end

    def add_states(names)
      (names - [Any, Same] - @states.keys.select { |it| FlowStub.known?(it) }).each do |name|
        # An unknown key keeps `if states[:paid]` undecided.
        next @states.store(names.sample, true) if name == UNREAD

        @states[name] = true
        spellings("#{name}?", "#{@options[:namespace]}_#{name}?").each do |predicate|
          @helpers.define_method(predicate) { FlowStub.value } unless %i[nil new valid invalid].include?(name)
        end
      end
    end

    def add_callback(kind, args, block)
      options = args.extract_options!
      pairs = StateMachines.pairs(options)
      add_states(pairs.flatten)
      code = args.empty? ? [options[:do]] : args
      @callbacks << { kind:, pairs:, on: StateMachines.matcher(options, :on), code: (code + [block]).flatten,
                      tests: options.slice(:if, :unless), at: FlowStub.here, machine: self }
    end

    def start_in(initial)
      return if FlowStub.known?(initial) && initial.nil?

      is_dynamic = FlowStub.known?(initial) && initial.is_a?(Proc)
      add_states(StateMachines.list(initial)) unless is_dynamic
      return unless @is_record

      column = @column
      start = "initial #{@name}"
      FlowStub.hook(@owner_class, start, initial, as: "initial", pass_self: true) if is_dynamic
      @owner_class.after_initialize do
        if new_record?
          FlowStub.run(self, start)
          FlowStub.assigns(self, column, FlowStub.value)
        end
      end
    end

    def define_helpers
      name = @name
      events = @methods_by_event
      guards = "guards of #{name}"
      @helpers.attr_accessor(@column) unless @is_record
      ["#{name}?", "#{name}_name", "human_#{name}_name", "#{name}_event"].each do |reader|
        @helpers.define_method(reader) { |*| FlowStub.value }
      end
      %w[events transitions paths].each do |list|
        @helpers.define_method("#{name}_#{list}") { |*| FlowStub.run(self, guards) }
      end
      @helpers.define_method("fire_#{name}_event") { |event, first = nil| send(events[event], first) }
      ["human_#{name}_name", "human_#{name}_event_name"].each do |reader|
        @owner_class.define_singleton_method(reader) { |*| FlowStub.value }
      end
      return unless @is_record

      [name.to_s, option(:plural, name.to_s.pluralize).to_s].uniq.each do |word|
        ["with_#{word}", "without_#{word}"].each { |scope| @owner_class.scope(scope, ->(*) { all }) }
      end
      define_event_writer if option(:action, :save) == :save
    end

    # The writer only notes which chains the next save is to run.
    def define_event_writer
      chains = @chains_by_event
      attribute = attribute(:event)
      guards, before, after = %w[guards before after].map { |part| :"@#{part}_of_#{attribute}" }
      # A writer that delegates is not taken to be called by every hash whose keys are unknown.
      @helpers.def_delegator(:self, "assign_#{attribute}", "#{attribute}=")
      @helpers.define_method("assign_#{attribute}") do |event|
        FlowStub.assigns(self, attribute, FlowStub.value)
        instance_variable_set(guards, chains[event][:guards])
        instance_variable_set(before, chains[event][:before])
        instance_variable_set(after, chains[event][:after])
      end
      FlowStub.after_boot do
        @owner_class.before_validation(prepend: true) do
          next unless attribute_changed?(attribute)

          FlowStub.run(self, instance_variable_get(guards))
          FlowStub.run(self, instance_variable_get(before), Transition.new(self, []))
        end
        @owner_class.after_save do
          next unless saved_change_to_attribute?(attribute)

          FlowStub.run(self, instance_variable_get(after), Transition.new(self, []))
        end
      end
    end

    def define_event(event, word)
      plan(event) unless @events.include?(event)
      spellings(word, "#{word}_#{@options[:namespace]}").each { |name| define_event_methods(event, name) }
      [event, event.to_s].each do |key|
        @methods_by_event[key] = qualified(event)
        @chains_by_event[key] = { guards: chain("guards of", event), before: chain("before", event),
                                  after: chain("after", event) }
      end
    end

    def define_event_methods(event, name)
      parts = ["guards of", "transition", "after", "failure of"]
      guards, main, after, failure = parts.map { |part| chain(part, event) }
      in_transaction = @is_record && option(:use_transactions, true)
      @helpers.define_method("can_#{name}?") { |*| FlowStub.run(self, guards) }
      @helpers.define_method("#{name}_transition") { |*| FlowStub.run(self, guards) }
      fire = proc do |first = nil, *rest, &block|
        transition = Transition.new(self, [first, *rest])
        # An argument of false skips the save.
        skips = first == false
        FlowStub.run(self, guards)
        if FlowStub.maybe("a transition is allowed")
          if in_transaction
            self.class.transaction do
              FlowStub.run(self, main, transition, block, skips)
              FlowStub.run(self, after, transition) if FlowStub.maybe("the transition succeeds")
            end
          else
            FlowStub.run(self, main, transition, block, skips)
            FlowStub.run(self, after, transition) if FlowStub.maybe("the transition succeeds")
          end
        end
        FlowStub.run(self, failure, transition) unless FlowStub.maybe("the transition succeeds")
        FlowStub.value
      end
      plain = FlowStub.known?(name) ? name : :fire_unread_event
      [plain, name].uniq.each { |method| @helpers.define_method(method, fire) }
      @helpers.define_method("#{name}!") do |first = nil, *rest|
        send(plain, first, *rest)
        raise InvalidTransition unless FlowStub.maybe("the transition succeeds")

        true
      end
    end

    # Callbacks may be declared before their events, or in a later block, so they are matched at the end.
    def plan(event)
      @events << event
      at = FlowStub.here
      FlowStub.after_boot do
        moves = moves(event)
        inherited = @parent&.event_names&.include?(event) && @parent.moves(event)
        hook_guards(event)
        @callbacks.each do |callback|
          next if inherited && callback[:machine] != self && @parent.verdict(callback, event, inherited) != :no

          hook_callback(callback, event, verdict(callback, event, moves))
        end
        hook_assignment(event, moves.map { |_, to| to }.uniq)
        hook_action(event, at) unless inherited
      end
    end

    def hook_guards(event)
      @transitions.select { |it| it[:event] == event && it[:machine] == self }.each do |transition|
        transition[:guards].each_value do |guards|
          [chain("guards of", event), "guards of #{@name}"].each do |name|
            [guards].flatten.each do |guard|
              hook(name, guard, as: "guard", at: transition[:at], when: "if the state fits")
            end
          end
        end
      end
    end

    def hook_callback(callback, event, verdict)
      return if verdict == :no

      kind = callback[:kind]
      parts = { after_transition: ["after"], after_failure: ["failure of"] }.fetch(kind, %w[transition before])
      options = callback[:tests].merge(as: kind, at: callback[:at], phase: 1, around: kind == :around_transition,
                                       when: verdict == :yes ? [] : "if the transition matches")
      parts.each { |part| callback[:code].each { |code| hook(chain(part, event), code, options) } }
    end

    def hook(name, code, options)
      code = -> { FlowStub.not_followed } unless FlowStub.known?(code)
      FlowStub.hook(@owner_class, name, code, options.merge(pass_self: true))
    end

    def hook_assignment(event, targets)
      column = @column
      targets.each do |target|
        value = target.to_s unless @has_values || target == UNREAD
        assign = -> { FlowStub.assigns(self, column, value || FlowStub.value) }
        %w[transition before].each { |part| FlowStub.hook(@owner_class, chain(part, event), assign, phase: 2) }
      end
    end

    def hook_action(event, at)
      action = option(:action, @is_record ? :save : nil)
      FlowStub.hook(@owner_class, chain("transition", event), action || -> {},
                    phase: 3, main: true, at:, unless: ->(_transition, _block, told_not_to_save) { told_not_to_save })
    end
  end

  module Owner
    def fire_events(*events)
      events.each { |event| send(event) unless [true, false].include?(event) }
      FlowStub.value
    end

    def fire_events!(*events)
      fire_events(*events)
      raise InvalidParallelTransition unless FlowStub.maybe("the transitions succeed")

      true
    end
  end

  def self.machines_of(model)
    found = model.ancestors.reverse.map { |it| it.instance_variable_get(:@state_machines) }
    found.compact.each_with_object({}) { |machines, all| all.merge!(machines) }
  end

  def self.declare(model, args, block)
    options = args.extract_options!
    machines = machines_of(model)
    name = args.first || machines.keys.first || :state
    name = :state unless FlowStub.known?(name)
    machine = machines[name]
    if machine.nil? || (machine.owner_class != model && block)
      parent = machine
      machine = Module.new.extend(Machine)
      machine.start(model, name, options, parent)
      model.instance_variable_set(:@state_machines, machines.merge(name => machine))
      model.include(Owner)
    end
    machine.instance_eval(&block) if block
    machine
  end

  module MacroMethods
    def state_machine(*args, &block) = StateMachines.declare(self, args, block)
    def state_machines = StateMachines.machines_of(self)

    # In a request these only describe the machine.
    FlowStub.after_boot do
      %i[state_machine state_machines].each { |name| define_method(name) { |*| FlowStub.value } }
    end
  end
end

Object.include(StateMachines::MacroMethods)
