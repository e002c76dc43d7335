# frozen_string_literal: true

# gem: paper_trail
# signs: has_paper_trail PaperTrail

module PaperTrail
  module Config
    class << self
      attr_accessor :enabled, :version_limit, :has_paper_trail_defaults, :serializer, :object_changes_adapter,
                    :track_associations, :version_error_behavior
    end
  end

  module Request
    class << self
      %i[whodunnit controller_info enabled? enabled_for_model?].each do |name|
        define_method(name) { |*| FlowStub.value }
      end
      %i[whodunnit= controller_info= enabled= enable_model disable_model enabled_for_model].each do |name|
        define_method(name) { |*| nil }
      end
    end
  end

  class << self
    def config
      yield Config if block_given?
      Config
    end
    alias configure config

    def request(*) = block_given? ? yield : Request

    def enabled? = FlowStub.value
    def serializer = FlowStub.value
    def enabled=(_value); end
    def serializer=(_value); end
  end

  module VersionConcern
    extend ActiveSupport::Concern

    included do
      belongs_to :item, polymorphic: true, optional: true
      %i[with_item_keys creates updates destroys not_creates between preceding subsequent where_object
         where_object_changes where_object_changes_from where_object_changes_to where_attribute_changes].each do |name|
        scope name, ->(*) { all }
      end
    end

    def reify(*) = item
    def next = self.class.first
    def previous = self.class.first

    %i[changeset index terminator version_author paper_trail_originator].each do |name|
      define_method(name) { FlowStub.value }
    end
  end

  class Version < ActiveRecord::Base
    self.table_name = "versions"
    include VersionConcern
  end

  class RecordTrail
    def initialize(record)
      @record = record
    end

    def live? = FlowStub.value
    def originator = FlowStub.value
    def version_at(*) = FlowStub.maybe("it existed then") ? FlowStub.stored(@record) : nil
    def previous_version = version_at
    def next_version = version_at
    def versions_between(*) = [FlowStub.stored(@record)]
    def update_column(name, value) = update_columns(name => value)

    def update_columns(attributes)
      @record.update_columns(attributes)
      @record.record_version
    end

    def save_with_version(**options)
      @record.save(**options)
      @record.record_version
    end
  end

  # `paper_trail.on_update` in a class body adds a callback to the model that was last asked for its trail.
  module ModelConfig
    class << self
      attr_accessor :model

      def on_create = model.after_create(:record_first_version, **model.paper_trail_conditions)
      def on_touch = model.after_touch(:record_version, **model.paper_trail_conditions)
      def on_update = model.after_update(:record_changed_version, **model.paper_trail_conditions)
      def on_destroy(order = "before") = model.send("#{order}_destroy", :record_version, **model.paper_trail_conditions)
    end
  end

  module Macros
    def has_paper_trail(given = {}) # rubocop:disable Naming/PredicateName
      options = (Config.has_paper_trail_defaults || {}).merge(given)
      versions = options[:versions].is_a?(Hash) ? options[:versions] : { name: options[:versions] }
      class_name = versions[:class_name] || options[:class_name] || "PaperTrail::Version"
      conditions = options.slice(:if, :unless)
      has_many versions[:name] || :versions, as: :item, **versions.except(:name, :scope).merge(class_name: class_name)
      attr_accessor :paper_trail_event, options[:version] || :version

      define_singleton_method(:paper_trail_conditions) { conditions }
      define_method(:paper_trail) { RecordTrail.new(self) }
      define_version_writers(class_name, options)
      Array(options[:on] || %i[create update destroy touch]).each { |event| paper_trail.send("on_#{event}") }
    end

    def paper_trail
      ModelConfig.model = self
      ModelConfig
    end

    private

    def define_version_writers(class_name, options)
      limited = options.fetch(:limit, Config.version_limit) ? true : false
      only = [options[:only]].flatten.compact.flat_map { |name| name.is_a?(Hash) ? name.keys : [name] }
      (options[:meta] || {}).each_value do |value|
        if value.is_a?(Symbol) || value.is_a?(Proc)
          FlowStub.hook(self, :version_meta, value, as: "meta",
                                                    pass_self: true)
        end
      end
      define_method(:version_class) { class_name.constantize }
      define_method(:record_first_version) { record_version(prunes: false) }
      define_method(:record_version) do |prunes: limited|
        if FlowStub.maybe("versioning is on")
          FlowStub.run(self, :version_meta)
          version_class.create(item: self)
          version_class.all.destroy_all if prunes && FlowStub.maybe("it has more versions than the limit")
        end
      end
      if only.empty?
        define_method(:record_changed_version) { record_version if saved_changes? }
      else
        define_method(:record_changed_version) { record_version if (saved_changes.keys & only).any? }
      end
    end
  end

  module Controller
    private

    def user_for_paper_trail = FlowStub.defines?(self, :current_user) ? current_user : nil
    def set_paper_trail_enabled_for_controller = paper_trail_enabled_for_controller

    def set_paper_trail_whodunnit
      user_for_paper_trail if FlowStub.maybe("versioning is on")
    end

    def set_paper_trail_controller_info
      info_for_paper_trail if FlowStub.maybe("versioning is on")
    end
  end
end

ActiveSupport.on_load(:active_record) { extend PaperTrail::Macros }

ActiveSupport.on_load(:action_controller) do
  include PaperTrail::Controller
  # These filters do nothing that a flow shows unless the app has the method that they ask.
  before_action :set_paper_trail_enabled_for_controller,
                if: -> { FlowStub.defines?(self, :paper_trail_enabled_for_controller) }
  before_action :set_paper_trail_controller_info, if: -> { FlowStub.defines?(self, :info_for_paper_trail) }
end
