# frozen_string_literal: true

# gem: ancestry
# signs: has_ancestry

module Ancestry
  class AncestryException < RuntimeError; end
  class AncestryIntegrityException < AncestryException; end

  class << self
    attr_accessor :default_ancestry_format, :default_update_strategy, :default_primary_key_format
  end

  module HasAncestry
    def has_ancestry(options = {}) # rubocop:disable Naming/PredicateName
      model = self
      column = options[:ancestry_column] || :ancestry
      include InstanceMethods
      extend ClassMethods
      define_method(:ancestry_base_class) { model }
      define_method(:ancestry_column) { column }
      %i[roots ancestors_of children_of descendants_of indirects_of subtree_of siblings_of path_of inpath_of
         before_depth to_depth at_depth from_depth after_depth ordered_by_ancestry
         ordered_by_ancestry_and].each do |name|
        scope name, ->(*) { all }
      end
      validate :ancestry_exclude_self
      in_sql = (options[:update_strategy] || Ancestry.default_update_strategy) == :sql
      after_update in_sql ? :update_descendants_in_sql : :update_descendants_with_new_ancestry, if: :ancestry_changed?
      strategy = options[:orphan_strategy] || :destroy
      before_destroy :"apply_orphan_strategy_#{strategy}" unless strategy == :none
      add_ancestry_caches(options)
    end

    private

    def add_ancestry_caches(options)
      if options[:cache_depth]
        named = options[:depth_cache_column] || options[:cache_depth]
        depth = named == true ? :ancestry_depth : named
        define_method(:cache_depth) { FlowStub.assigns(self, depth, FlowStub.value) }
        before_validation :cache_depth, if: :ancestry_changed?
        before_save :cache_depth, if: :ancestry_changed?
      end
      if options[:counter_cache]
        %i[after_create after_update].each { |event| send(event, :update_parent_counter_cache, if: :ancestry_changed?) }
        after_destroy :update_parent_counter_cache
      end
      return unless options[:touch]

      %i[after_touch after_destroy].each { |event| send(event, :touch_ancestors_callback) }
      after_save :touch_ancestors_callback, if: :saved_changes?
    end
  end

  module ClassMethods
    def arrange(*) = { first => FlowStub.unknown }
    def arrange_nodes(_nodes) = arrange
    def sort_by_ancestry(nodes) = nodes.to_a
    def arrange_serializable(*) = all.map { |node| block_given? ? yield(node, FlowStub.value) : node.serializable_hash }

    def check_ancestry_integrity!(*)
      raise AncestryIntegrityException if FlowStub.maybe("the tree is broken")
    end

    def rebuild_depth_cache! = find_each { |node| node.update_attribute(:ancestry_depth, FlowStub.value) }
    def restore_ancestry_integrity! = find_each { |node| node.update_attribute(:ancestor_ids, FlowStub.value) }
    def build_ancestry_from_parent_ids!(*) = restore_ancestry_integrity!
  end

  module InstanceMethods
    %i[parent_id root_id ancestor_ids path_ids child_ids sibling_ids descendant_ids indirect_ids subtree_ids
       depth child_ancestry ancestor_ids_before_last_save ancestor_ids_in_database parent_id_before_last_save
       parent_id_in_database has_parent? parent_id? ancestors? root? is_root? has_children? children?
       is_childless? childless? has_siblings? siblings? is_only_child? only_child? ancestor_of? parent_of?
       root_of? child_of? sibling_of? descendant_of? indirect_of? in_subtree_of?
       ancestry_callbacks_disabled?].each do |name|
      define_method(name) { |*| FlowStub.value }
    end

    %i[ancestors path children siblings descendants indirects subtree].each do |name|
      define_method(name) { |*| ancestry_base_class.all }
    end

    def parent = ancestry_base_class.unscoped.find_by(id: parent_id)
    def root = parent || self
    def without_ancestry_callbacks = yield

    def ancestry_changed?
      will_save_change_to_attribute?(ancestry_column) || saved_change_to_attribute?(ancestry_column)
    end

    def parent=(_node)
      FlowStub.assigns(self, ancestry_column, FlowStub.value)
    end
    alias ancestor_ids= parent=

    def parent_id=(id)
      self.parent = id.present? ? ancestry_base_class.unscoped.find(id) : nil
    end

    private

    def ancestry_exclude_self
      errors.add(:base, :invalid) if FlowStub.maybe("it would be its own ancestor")
    end

    def update_descendants_with_new_ancestry
      ancestry_base_class.unscoped.each { |node| node.update_attribute(:ancestor_ids, FlowStub.value) }
    end
    alias apply_orphan_strategy_rootify update_descendants_with_new_ancestry
    alias apply_orphan_strategy_adopt update_descendants_with_new_ancestry

    def update_descendants_in_sql = ancestry_base_class.unscoped.update_all(ancestry_column => FlowStub.value)
    def apply_orphan_strategy_destroy = ancestry_base_class.unscoped.each(&:destroy)
    def touch_ancestors_callback = ancestry_base_class.unscoped.each(&:touch)

    def apply_orphan_strategy_restrict
      raise AncestryException if FlowStub.maybe("it has children")
    end

    def update_parent_counter_cache
      ancestry_base_class.update_counters(parent_id, FlowStub.value) if FlowStub.maybe("it has or had a parent")
    end
  end
end

ActiveSupport.on_load(:active_record) { extend Ancestry::HasAncestry }
