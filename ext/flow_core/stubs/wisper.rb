# frozen_string_literal: true

# gem: wisper
# signs: Wisper

module Wisper
  # Holds the chain of the listeners that hear every publisher. It also stands for no listener, so that none is guessed.
  class Listeners; end

  def self.publisher = Publisher
  def self.unsubscribe(*) = nil
  def self.clear = nil
  def self.configure = nil

  def self.subscribe(*listeners, scope: Listeners, prefix: nil, on: nil, with: nil, **options)
    if block_given?
      @temporary = listeners
      return yield
    end

    start = { nil => "", false => "", true => "on_" }.fetch(prefix, "#{prefix}_")
    queued = options.key?(:async) || options.key?(:broadcaster)
    condition = on ? "if it listens to this event" : nil
    listeners.each do |listener|
      tell = ->(event, *arguments) { Wisper.tell(listener, :"#{start}#{with || event}", queued, *arguments) }
      Array(scope).each do |it|
        publisher = it.is_a?(Module) ? it : FlowStub.find_class(it.to_s)
        FlowStub.hook(publisher, :listeners, tell, as: "listener", when: condition)
      end
    end
  end

  def self.temporary = @temporary ||= [Listeners.new]

  def self.tell(listener, name, queued, *arguments)
    return unless FlowStub.defines?(listener, name)

    queued ? FlowStub.not_followed : listener.public_send(name, *arguments)
  end

  module Publisher
    def self.included(base) = base.extend(ClassMethods)

    module ClassMethods
      def subscribe(listener, **options) = Wisper.subscribe(listener, **options, scope: self)
    end

    def listeners = FlowStub.value

    def subscribe(listener, prefix: nil, with: nil, **)
      @wisper_method = with if with
      if with then @wisper_with = listener
      elsif prefix == true then @wisper_on = listener
      elsif prefix then FlowStub.not_followed
      else
        @wisper_listener = listener
      end
      self
    end

    # The block runs at a later broadcast, and is shown where it is given.
    def on(*)
      yield FlowStub.unknown, FlowStub.unknown if FlowStub.maybe("the event is then broadcast")
      self
    end

    private

    def broadcast(event, *arguments)
      if FlowStub.maybe("the listener is subscribed")
        Wisper.tell(@wisper_listener ||= Listeners.new, event, false, *arguments)
        Wisper.tell(@wisper_on ||= Listeners.new, :"on_#{event}", false, *arguments)
        Wisper.tell(@wisper_with ||= Listeners.new, @wisper_method ||= :none, false, *arguments)
      end
      FlowStub.run(self, :listeners, event, *arguments)
      FlowStub.run(Listeners.new, :listeners, event, *arguments)
      Wisper.temporary.each { |listener| Wisper.tell(listener, event, false, *arguments) }
      self
    end
    alias publish broadcast
  end
end
