# frozen_string_literal: true

# gem: flipper
# signs: Flipper

module Flipper
  # Every release is before this one, so these ask only which adapter's gem is locked.
  IN_DATABASE = FlowStub.locked?("flipper-active_record")
  IN_REDIS = FlowStub.locked?("flipper-redis")

  SETTERS = %i[enable_actor enable_group].freeze
  REPLACERS = %i[
    enable enable_percentage_of_actors enable_percentage_of_time enable_expression add_expression
    disable_percentage_of_actors disable_percentage_of_time remove_expression
  ].freeze
  CLEARERS = %i[disable disable_actor disable_group disable_expression clear].freeze

  # Flags are preloaded and memoized for a request, so a check is not shown as I/O.
  class Feature
    def enabled?(actor = nil, *)
      FlowStub.run(self, :groups, actor) if actor
      FlowStub.maybe("the feature is enabled")
    end

    %i[exist? on? off? conditional? state name key gate_values enabled_gate_names actors_value groups_value
       boolean_value percentage_of_actors_value percentage_of_time_value].each do |name|
      define_method(name) { FlowStub.value }
    end

    def add
      FlowStub.io("redis", "Flipper") if IN_REDIS
      FlowStub.write(:insert, "flipper_features") if IN_DATABASE && FlowStub.maybe("the feature is new")
      true
    end

    def remove
      FlowStub.io("redis", "Flipper") if IN_REDIS
      FlowStub.write(:delete, "flipper_features") if IN_DATABASE && FlowStub.maybe("the feature exists")
      FlowStub.write(:delete, "flipper_gates") if IN_DATABASE && FlowStub.maybe("it has gates")
      true
    end

    (SETTERS + REPLACERS + CLEARERS).each do |name|
      deletes = IN_DATABASE && !SETTERS.include?(name)
      inserts = IN_DATABASE && !CLEARERS.include?(name)
      define_method(name) do |*|
        add
        FlowStub.write(:delete, "flipper_gates") if deletes && FlowStub.maybe("it has such a gate")
        FlowStub.write(:insert, "flipper_gates") if inserts && FlowStub.maybe("the gate is not there")
        true
      end
    end
  end

  module Features
    def feature(_name) = Feature.new
    def [](_name) = Feature.new
    def features = [Feature.new]
    def preload(_names) = features
    def preload_all = features
    def enabled?(_name, actor = nil, *) = Feature.new.enabled?(actor)
    def exist?(_name) = FlowStub.value

    (SETTERS + REPLACERS + CLEARERS + %i[add remove]).each do |name|
      define_method(name) { |*| Feature.new.public_send(name) }
    end
  end

  class DSL
    include Features
  end

  extend Features

  def self.new(*) = DSL.new
  def self.instance = DSL.new
  def self.configure = nil

  def self.register(name, &block) = FlowStub.hook(Feature, :groups, block, as: "group",
                                                                           when: "if the feature is on for #{name}")

  module Identifier
    def flipper_id = FlowStub.value
  end
end

ActiveSupport.on_load(:active_record) { include Flipper::Identifier }
