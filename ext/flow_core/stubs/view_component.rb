# frozen_string_literal: true

# gem: view_component
# signs: ViewComponent

module ViewComponent
  class Collection
    def initialize(component, collection, options)
      @component = component
      @collection = collection
      @options = options
    end

    def render_in(view, &)
      @collection.each { |item| @component.for_item(item, @options).render_in(view, &) }
    end
  end

  # What fills a slot is shown as rendered where it is set, though the component's template is what asks for it.
  module Slots
    def renders_one(name, filler = nil) = slot(name, name, filler)

    def renders_many(name, filler = nil)
      one = name.to_s.singularize
      slot(name, one, filler)
      setter = :"with_#{one}"
      define_method("with_#{name}") { |all = nil, &block| all.each { |given| send(setter, given, &block) } }
    end

    def slot(name, one, filler)
      define_method(name) { FlowStub.value }
      define_method("#{name}?") { FlowStub.value }
      define_method("with_#{one}_content") { |_content| self }
      return slot_setter(one, filler) unless filler.is_a?(Hash)

      filler[:types].each do |type, kind|
        if kind.is_a?(Hash)
          slot_setter(kind[:as], kind[:renders])
        else
          slot_setter("#{one}_#{type}", kind)
        end
      end
    end

    def slot_setter(one, filler)
      if filler.is_a?(Proc)
        filling = :"_call_#{one}"
        define_method(filling, &filler)
        define_method("with_#{one}") { |*args, &block| fill_slot(send(filling, *args, &block), &block) }
      elsif filler.is_a?(String)
        define_method("with_#{one}") do |*args, &block|
          self.class.const_get(filler).new(*args).render_in(helpers, &block)
        end
      elsif filler
        define_method("with_#{one}") { |*args, &block| filler.new(*args).render_in(helpers, &block) }
      else
        define_method("with_#{one}") { |*, &block| block.call }
      end
    end
  end

  class Base
    extend Slots
    delegate_missing_to :helpers

    class << self
      def inherited(component)
        super
        component.with_collection_parameter(component.name.demodulize.underscore.delete_suffix("_component").to_sym)
      end

      def with_collection_parameter(parameter)
        define_singleton_method(:for_item) { |item, options| new(parameter => item, **options) }
      end

      def with_collection(collection, **options) = Collection.new(self, collection, options)
      def erb_template(*) = define_method(:call) { FlowStub.not_followed }
      def strip_trailing_whitespace(*) = nil
    end

    def render_in(view)
      @view_context = view
      before_render
      return unless render?

      yield self
      FlowStub.template(self)
    end

    def helpers = FlowStub.view(@view_context)
    def view_context = helpers
    def before_render = nil
    def render? = true
    def content = FlowStub.value
    def content? = FlowStub.value
    def with_content(_content) = self

    private

    def fill_slot(value, &block)
      value.instance_exec(helpers) { |view| render_in(view, &block) if FlowStub.defines?(self, :render_in) }
    end
  end
end
