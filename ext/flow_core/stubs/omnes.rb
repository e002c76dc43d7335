# frozen_string_literal: true

# gem: omnes
# signs: Omnes

module Omnes
  # Holds a chain for each event's name. All buses share it.
  class Subscriptions; end

  class UnstructuredEvent
    attr_reader :omnes_event_name, :payload

    def initialize(omnes_event_name:, payload:)
      @omnes_event_name = omnes_event_name
      @payload = payload
    end

    def [](key) = payload[key]
  end

  module Publishing
    def publish(event, **payload)
      if event.is_a?(Symbol)
        omnes_notify(event, UnstructuredEvent.new(omnes_event_name: event, payload: payload))
      else
        omnes_notify(event.omnes_event_name, event)
      end
    end

    def subscribe(name, callable = nil, **,
                  &block) = FlowStub.hook(Subscriptions, name, callable || block, as: "subscriber")

    def subscribe_to_all(callable = nil, **, &block) = subscribe(:omnes_any, callable || block)

    def subscribe_with_matcher(_matcher, callable = nil, **, &block)
      FlowStub.hook(Subscriptions, :omnes_any, callable || block, as: "subscriber", when: "if the event matches")
    end

    def performing_only(*) = yield
    def performing_nothing = yield
    %i[register unsubscribe subscription subscriptions registry clear].each { |name| define_method(name) { |*| self } }

    def omnes_notify(name, event)
      FlowStub.run(Subscriptions.new, name, event)
      FlowStub.run(Subscriptions.new, :omnes_any, event)
    end
  end

  def self.included(base) = base.include(Publishing)

  class Bus
    extend Publishing

    # The class stands for its instances, so that what an initializer subscribes is replayed.
    def self.new(**) = self
  end

  module Event
    def self.included(base)
      name = base.name.delete_suffix("Event").underscore.tr("/", "_").to_sym
      base.include(Module.new { define_method(:omnes_event_name) { name } })
    end
  end

  module Subscriber
    def self.included(base) = base.extend(ClassMethods)
    def self.[](**) = self
    def subscribe_to(_bus) = nil

    module Adapter
      module ActiveJob
        def self.[](**) = self
        def self.call(subscriber, event) = subscriber.class.perform_later(event.payload)
      end

      module Sidekiq
        def self.[](**) = self
        def self.in(_seconds) = self
        def self.call(subscriber, event) = subscriber.class.perform_async(event.payload)
      end
    end

    module ClassMethods
      def handle(event_name, with:, **) = omnes_handle(event_name, with, "if #{name} is subscribed")
      def handle_all(with:, **) = omnes_handle(:omnes_any, with, "if #{name} is subscribed")
      def handle_with_matcher(_matcher, with:, **) = omnes_handle(:omnes_any, with, "if #{name} matches the event")

      def omnes_handle(chain, with, condition)
        subscriber = self
        handler = if with.is_a?(Symbol)
                    ->(event) { subscriber.allocate.send(with, event) }
                  else
                    lambda { |event|
                      with.call(
                        subscriber.allocate, event
                      )
                    }
                  end
        FlowStub.hook(Subscriptions, chain, handler, as: "subscriber", when: condition)
      end
    end
  end
end
