# frozen_string_literal: true

# gem: active_interaction
# signs: ActiveInteraction

# An input that is known to be an object keeps its own class and state.
class Object
  def interaction_input? = true
end

module ActiveInteraction
  class Error < StandardError; end
  class Interrupt < Error; end

  class InvalidInteractionError < Error
    attr_accessor :interaction
  end

  # Answers the block of an array with the class of its elements.
  module Elements
    def self.object(options = {}) = options[:class]
    def self.record(options = {}) = options[:class]
  end

  class Base
    include ActiveModel::Validations

    IS_OBJECT = "FlowStub.defines?(given, :interaction_input?)"

    class << self
      def run(values = {})
        outcome = new(values, true)
        outcome.run_interaction
        outcome
      end

      def run!(values = {})
        outcome = new(values, true)
        outcome.run_interaction
        raise InvalidInteractionError if FlowStub.maybe("it has errors")

        outcome.result
      end

      %i[array boolean date date_time decimal file float hash integer interface object record string symbol
         time].each do |kind|
        define_method(kind) { |*arguments| add_inputs(kind, arguments) }
      end

      def array(*arguments, &block)
        add_inputs(:array, arguments, block && Elements.instance_exec(&block))
      end

      def import_filters(other, only: nil, except: nil)
        chosen = other.filters.except(*except)
        chosen = chosen.slice(*only) if only
        chosen.each { |name, (kind, options, element)| add_input(name, kind, options, element) }
      end

      def filters = @filters ||= self == Base ? {} : superclass.filters.dup
      def desc(*) = nil

      # The gem's own chain holds `execute` alone, so these become hooks, among which an around one wraps the rest.
      def set_callback(chain, *arguments, &block)
        return super unless chain == :execute

        options = arguments.extract_options!.slice(:if, :unless)
        kind = %i[before after around].include?(arguments.first) ? arguments.shift : :before
        [*arguments, block].compact.each do |hook|
          wrapper = proc { |&rest| instance_exec(self, rest, &hook) } if kind == :around && hook.is_a?(Proc)
          FlowStub.hook(self, :callbacks, wrapper || hook, as: "#{kind}_execute", around: kind == :around,
                                                           phase: kind == :after ? 2 : 0, prepend: kind == :after,
                                                           pass_self: true, **options)
        end
      end

      private

      def add_inputs(kind, arguments, element = nil)
        options = arguments.extract_options!
        arguments.each { add_input(_1, kind, options, element) }
        nil
      end

      def add_input(name, kind, options, element)
        filters[name] = [kind, options, element]
        model = (options[:class] || name).to_s.camelize
        value = case kind
                when :object then "#{IS_OBJECT} ? given.presence : ::#{model}.allocate.presence"
                when :record then "#{IS_OBJECT} ? given.presence : FlowStub.stored(::#{model})"
                when :array, :hash, :interface, :file then "given.presence || FlowStub.unknown"
                else "FlowStub.value"
                end
        value = "Array(FlowStub.stored(::#{element})) + Array(given)" if element.is_a?(Class)
        attr_writer name

        class_eval <<~RUBY, __FILE__, __LINE__ + 1
          def #{name} = (given = @given[:#{name}]; @#{name} || (#{value}))
          def inputs = { #{filters.keys.map { "#{_1}: self.#{_1}" }.join(", ")} }
        RUBY
        alias_method "#{name}?", name if kind == :boolean
        add_conversion(name, model, options[:converter] || options[:finder])
        add_default(name, options[:default])
      end

      def add_conversion(name, model, converter)
        return unless converter

        writer = "#{name}="
        is_proc = converter.is_a?(Proc)
        FlowStub.hook(self, :inputs, as: "converter", when: "if #{name} must be converted") do
          send(writer, is_proc ? converter.call(@given[name]) : model.constantize.public_send(converter, @given[name]))
        rescue StandardError
          nil
        end
      end

      def add_default(name, default)
        return unless default.is_a?(Proc)

        writer = "#{name}="
        FlowStub.hook(self, :inputs, as: "default", when: "unless #{name} is given") do
          send(writer, instance_exec(&default))
        end
      end
    end

    FlowStub.hook(self, :execute, :run_interaction, as: "run")
    FlowStub.hook(self, :execute, :result, main: true)
    FlowStub.hook(self, :callbacks, :keep_result, main: true, phase: 1)

    attr_accessor :result

    def initialize(values = {}, has_run = nil)
      @given = values
      @has_run = has_run
      FlowStub.run(self, :inputs)
    end

    alias run_validators valid?

    # An outcome remembers whether it was valid.
    def valid?(*) = @has_run ? FlowStub.value : check_inputs
    def invalid?(*) = !valid?
    def execute = FlowStub.unknown
    def inputs = {}
    def given?(*) = FlowStub.value

    def run_interaction
      FlowStub.run(self, :callbacks) if check_inputs
    end

    private

    def check_inputs
      # The first chain was renamed in 5.0.
      run_callbacks(:type_check) { nil }
      run_callbacks(:filter) { nil }
      FlowStub.maybe("the inputs have their types") && run_validators
    end

    def keep_result
      @result = execute
    rescue Interrupt
      nil
    end

    def compose(other, values = {})
      outcome = other.run(values)
      raise Interrupt if FlowStub.maybe("the composed interaction has errors")

      outcome.result
    end
  end
end
