# frozen_string_literal: true

# gem: friendly_id
# signs: FriendlyId

module FriendlyId
  def self.extended(model) = model.extend(Base)
  def self.included(model) = model.extend(Base)
  def self.defaults = yield(Defaults)

  module Defaults
    class << self
      attr_accessor :base, :slug_column, :slug_limit, :sequence_separator, :reserved_words,
                    :treat_reserved_as_conflict, :routes

      def addons = @addons || []
      def use(*more) = @addons = addons + more.flatten
      def query_field = FlowStub.value
    end
  end

  class Slug < ActiveRecord::Base
    self.table_name = "friendly_id_slugs"
    belongs_to :sluggable, polymorphic: true, optional: true
  end

  module Base
    def friendly_id(given = nil, options = {})
      addons = Defaults.addons + [options[:use]].flatten.compact
      slugged = (addons & %i[slugged history scoped sequentially_slugged simple_i18n]).any?
      base = given || Defaults.base
      column = slugged ? options[:slug_column] || Defaults.slug_column || :slug : base
      define_method(:friendly_id_base) { send(base) }
      define_method(:friendly_id_candidates?) { FlowStub.defines?(self, base) }
      define_method(:friendly_id_column) { column }
      include Model
      include Slugged if slugged
      if addons.include?(:history)
        has_many :slugs, as: :sluggable, class_name: "FriendlyId::Slug", **slug_dependence(options)
        include History
      end
      validates_exclusion_of :friendly_id, in: [] if options[:reserved_words] || Defaults.reserved_words
      addons.each { |addon| include addon if addon.is_a?(Module) }
    end

    def friendly_id_config = Defaults
    def find_by_friendly_id(id) = find(id)
    def exists_by_friendly_id?(_id) = FlowStub.value

    private

    def slug_dependence(options) = options[:dependent] == false ? {} : { dependent: options[:dependent] || :destroy }
  end

  module Model
    def friendly_id = FlowStub.value
    def friendly_id_config = Defaults
  end

  module Slugged
    def self.included(model)
      model.before_validation :set_slug
      model.before_save :set_slug
    end

    def should_generate_new_friendly_id? = FlowStub.maybe("it has no slug") && !friendly_id_base.nil?
    def normalize_friendly_id(_text) = FlowStub.value
    def resolve_friendly_id_conflict(_candidates) = FlowStub.value

    private

    def set_slug(*)
      return unless should_generate_new_friendly_id?

      call_slug_candidates if friendly_id_candidates?
      normalize_friendly_id(FlowStub.value)
      resolve_friendly_id_conflict([FlowStub.value]) if FlowStub.maybe("every candidate is taken")
      send("#{friendly_id_column}=", FlowStub.value)
    end

    def call_slug_candidates
      [friendly_id_base].flatten.each do |candidate|
        case candidate
        when Symbol then send(candidate)
        when Proc then candidate.call
        end
      end
    end
  end

  module History
    def self.included(model)
      model.after_update :remove_reused_slug
      model.after_save :create_slug
    end

    private

    # The gem asks the table, not the record's changes, so a slug from before the history began is added by any save.
    def create_slug
      slugs.create(slug: friendly_id) if FlowStub.maybe("its slug is not the last in its history")
    end

    def remove_reused_slug
      slugs.where(slug: friendly_id).destroy_all if saved_change_to_attribute?(friendly_id_column)
    end
  end
end
