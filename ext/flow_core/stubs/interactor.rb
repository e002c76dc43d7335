# frozen_string_literal: true

# gem: interactor
# signs: Interactor

module Interactor
  class Failure < StandardError
    def context = Context.new
  end

  # A failure of the context at hand. `call` swallows only these, and not one that has left another context's `call!`.
  class ContextFailure < Failure; end

  class Context
    delegate_missing_to :"FlowStub::Bag"

    def self.build(values = {})
      FlowStub::Bag.merge!(values)
      new
    end

    def fail!(values = {})
      FlowStub::Bag.merge!(values)
      raise ContextFailure
    end

    %i[success? failure? to_h called! rollback!].each { |name| define_method(name) { |*| FlowStub.value } }
  end

  def self.included(base)
    return if base.instance_variable_get(:@is_interactor) || base.superclass.include?(Interactor)

    base.instance_variable_set(:@is_interactor, true)
    base.extend(ClassMethods)
    FlowStub.hook(base, :call, :call, as: "call", phase: 2)
    # Around hooks wrap all up to the main one, and the gem's wrap the after hooks too.
    FlowStub.hook(base, :call, :finish_call, main: true, phase: 4)
  end

  module ClassMethods
    def call(values = {})
      interactor = new(values)
      begin
        FlowStub.run(interactor, :call)
      rescue ContextFailure
        nil
      end
      interactor.context
    end

    def call!(values = {}, organized: false)
      interactor = new(values)
      if FlowStub.defines?(values, :fail!)
        FlowStub.run(interactor, :call)
        interactor.undo_call if !organized && FlowStub.maybe("the caller fails later")
      else
        interactor.run!
      end
      interactor.context
    end

    def before(*hooks, &block) = [*hooks, block].compact.each { add_call_hook(_1, as: "before", phase: 1) }

    def after(*hooks, &block)
      [*hooks, block].compact.each { add_call_hook(_1, as: "after", phase: 3, prepend: true) }
    end

    def around(*hooks, &block)
      [*hooks, block].compact.each do |hook|
        wrapper = hook.is_a?(Symbol) ? proc { |&rest| send(hook, rest) } : proc { |&rest| instance_exec(rest, &hook) }
        add_call_hook(wrapper, as: "around", around: true)
      end
    end

    private

    # A subclass does not inherit hooks.
    def add_call_hook(hook, **options)
      owner = name
      FlowStub.hook(self, :call, hook, if: -> { owner == self.class.name }, **options)
    end
  end

  def initialize(values = {})
    Context.build(values)
  end

  def context = Context.new
  def call = nil
  def rollback = nil
  def finish_call = nil
  def undo_call = rollback

  def run
    FlowStub.run(self, :call)
  rescue ContextFailure
    nil
  end

  def run!
    FlowStub.run(self, :call)
  rescue ContextFailure
    raise Failure
  end

  module Organizer
    def self.included(base)
      base.include(Interactor)
      base.extend(ClassMethods)
      base.include(InstanceMethods)
    end

    module ClassMethods
      # The steps are written out, because a loop would lose their order.
      def organize(*steps)
        steps = steps.flatten
        define_singleton_method(:organized) { steps }
        undoings = steps.reverse.map { "::#{_1}.allocate.undo_call" }
        class_eval <<~RUBY, __FILE__, __LINE__ + 1
          def call_organized
            #{steps.map { "::#{_1}.call!(context, organized: true)" }.join("; ")}
          ensure
            #{(undoings - [undoings.first]).map { "#{_1} if FlowStub.maybe(\"a later step fails\")" }.join("; ")}
          end

          def undo_call = (rollback; #{undoings.join("; ")})
        RUBY
      end

      def organized = []
    end

    module InstanceMethods
      def call = call_organized
      def call_organized = self.class.organized.each { _1.call!(context) }
    end
  end
end
