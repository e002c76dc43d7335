# frozen_string_literal: true

# gem: acts-as-taggable-on
# signs: acts_as_taggable acts_as_taggable_on acts_as_ordered_taggable acts_as_ordered_taggable_on ActsAsTaggableOn

module ActsAsTaggableOn
  class << self
    attr_accessor :remove_unused_tags, :tags_counter, :tags_table, :taggings_table, :force_lowercase,
                  :force_parameterize, :force_binary_collation, :strict_case_match, :delimiter, :default_parser,
                  :base_class

    def setup = yield(self)
  end

  class Tag < ActiveRecord::Base
    has_many :taggings, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging"
    %i[most_used least_used named named_any named_like named_like_any for_context for_tenant].each do |name|
      scope name, ->(*) { all }
    end

    def self.find_or_create_with_like_by_name(name) = find_or_create_by(name: name)
    def self.find_or_create_all_with_like_by_name(*) = [find_or_create_by(name: FlowStub.value)]

    def count = FlowStub.value
  end

  class Tagging < ActiveRecord::Base
    %i[taggable tagger].each { |name| belongs_to name, polymorphic: true, optional: true }
    %i[owned_by not_owned by_context by_contexts by_tenant].each { |name| scope name, ->(*) { all } }
  end

  FlowStub.after_initializers do
    Tag.table_name = (tags_table || "tags").to_s
    Tagging.table_name = (taggings_table || "taggings").to_s
    counter = tags_counter == false ? {} : { counter_cache: true }
    Tagging.belongs_to :tag, class_name: "ActsAsTaggableOn::Tag", optional: true, **counter
    Tagging.after_destroy { tag.destroy if FlowStub.maybe("nothing else has the tag") } if remove_unused_tags
  end

  # Changing the list in place gives its record's next save something to write.
  class TagList < Array
    def initialize(record = nil, *)
      super()
      @record = record
    end

    %i[add remove << push concat delete clear replace].each do |name|
      define_method(name) do |*|
        FlowStub.assigns(@record, :tag_lists, FlowStub.value)
        self
      end
    end
  end

  module Macros
    def acts_as_taggable = acts_as_taggable_on(:tags)
    def acts_as_ordered_taggable = acts_as_taggable_on(:tags)
    def acts_as_ordered_taggable_on(*contexts) = acts_as_taggable_on(*contexts)
    def acts_as_taggable_tenant(_column); end

    def acts_as_taggable_on(*contexts)
      include Taggable unless include?(Taggable)
      contexts.flatten.each { |context| define_tag_context(context.to_s, context.to_s.singularize) }
    end

    def acts_as_tagger(*)
      has_many :owned_taggings, as: :tagger, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging"
      has_many :owned_tags, through: :owned_taggings, source: :tag, class_name: "ActsAsTaggableOn::Tag"
      define_method(:tag) do |record, options = {}|
        record.set_owner_tag_list_on(self, options[:on], options[:with])
        record.save unless options[:skip_save]
      end
    end

    private

    def define_tag_context(tags, tag)
      list = :"#{tag}_list"
      has_many :"#{tag}_taggings", as: :taggable, class_name: "ActsAsTaggableOn::Tagging"
      has_many tags.to_sym, through: :"#{tag}_taggings", source: :tag, class_name: "ActsAsTaggableOn::Tag"
      attribute list
      methods = Module.new
      methods.define_method(list) { TagList.new(self) }
      methods.define_method("#{list}=") do |names|
        FlowStub.assigns(self, list, FlowStub.value)
        set_tag_list_on(tags, names)
      end
      include methods
      ["all_#{tags}_list", "#{tags}_from"].each { |name| alias_method name, :all_tags_list_on }
      ["#{tag}_counts", "top_#{tags}"].each do |name|
        alias_method name, :tags_on
        define_singleton_method(name) { |*| Tag.all }
      end
      define_method("find_related_#{tags}") { |*| self.class.all }
      define_method("find_related_#{tags}_for") { |model, *| model.all }
    end
  end

  module Taggable
    def self.included(model)
      model.has_many :taggings, as: :taggable, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging"
      model.has_many :base_tags, through: :taggings, source: :tag, class_name: "ActsAsTaggableOn::Tag"
      model.scope :tagged_with, ->(*) { all }
      model.after_update :remove_old_taggings, if: :tag_lists_changed?
      model.after_save :save_tags, if: :tag_lists_changed?
      %i[tag_counts_on tags_on all_tags all_tag_counts].each do |name|
        model.define_singleton_method(name) { |*| Tag.all }
      end
    end

    %i[tags_on all_tags_on tag_counts_on owner_tags owner_tags_on].each { |name| define_method(name) { |*| Tag.all } }

    def tag_list_on(*) = TagList.new(self)
    def owner_tag_list_on(*) = TagList.new(self)
    def all_tags_list_on(*) = FlowStub.value
    def set_tag_list_on(*) = FlowStub.assigns(self, :tag_lists, FlowStub.value)
    def set_owner_tag_list_on(*) = set_tag_list_on

    def save_tags
      find_or_create_tags_from_list_with_context(FlowStub.value, FlowStub.value)
      taggings.create(context: FlowStub.value) if FlowStub.maybe("a tag was added")
    end

    private

    def remove_old_taggings = taggings.where(context: FlowStub.value).destroy_all
    def tag_lists_changed? = saved_change_to_attribute?(:tag_lists)
    def find_or_create_tags_from_list_with_context(names, _context) = Tag.find_or_create_all_with_like_by_name(names)
  end
end

ActiveSupport.on_load(:active_record) { extend ActsAsTaggableOn::Macros }
