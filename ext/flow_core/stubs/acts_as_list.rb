# frozen_string_literal: true

# gem: acts_as_list
# signs: acts_as_list

module ActsAsList
  module Macros
    def acts_as_list(options = {})
      column = options[:column] || :position
      names = options[:scope].is_a?(String) ? [] : [options[:scope]].flatten.select { |name| name.is_a?(Symbol) }
      keys = names + names.map { |name| :"#{name}_id" }
      include Item
      scope :in_list, -> { all }
      define_method(:position_column) { column }
      define_method(:scope_changed?) { (changed & keys).any? } unless keys.empty?
      before_update :check_scope, if: :scope_changed? unless keys.empty?
      after_update :update_positions
      after_destroy :shift_other_items
      add_new_at = options.fetch(:add_new_at, :bottom)
      before_create :"add_to_list_#{add_new_at}" if add_new_at
      after_create :take_position if add_new_at
    end

    def acts_as_list_no_update(*) = yield
    def acts_as_list_top = FlowStub.value
  end

  module Item
    %i[current_position first? last? in_list? not_in_list? default_position default_position?
       acts_as_list_top].each do |name|
      define_method(name) { FlowStub.value }
    end

    def higher_items(*) = self.class.unscoped
    def lower_items(*) = self.class.unscoped
    def higher_item = higher_items.first
    def lower_item = lower_items.first
    def insert_at(position = 1) = insert_at_position(position, false)
    def insert_at!(position = 1) = insert_at_position(position, true)

    def move_to_top
      insert_at if FlowStub.maybe("it is in the list")
    end
    alias move_to_bottom move_to_top

    def move_higher
      return unless FlowStub.maybe("it has a neighbour on that side")

      transaction do
        FlowStub.stored(self).set_list_position(current_position)
        set_list_position(FlowStub.value)
      end
    end
    alias move_lower move_higher

    def increment_position
      set_list_position(FlowStub.value) if FlowStub.maybe("it is in the list")
    end
    alias decrement_position increment_position
    alias remove_from_list increment_position

    def move_within_scope(_id)
      FlowStub.changes(self)
      save!
    end

    def set_list_position(position, raises = nil)
      self[position_column] = position
      raises ? save! : save
    end

    private

    def insert_at_position(position, raises)
      return set_list_position(position, raises) if new_record?

      with_lock { set_list_position(position, raises) unless FlowStub.maybe("it is already there") }
    end

    def take_position = FlowStub.assigns(self, position_column, FlowStub.value)
    def add_to_list_top = shift_other_items

    def add_to_list_bottom
      shift_other_items if will_save_change_to_attribute?(position_column)
    end

    def check_scope
      shift_other_items
      take_position
    end

    def update_positions
      shift_other_items if saved_change_to_attribute?(position_column)
    end

    def shift_other_items
      self.class.unscoped.update_all(position_column => FlowStub.value) if FlowStub.maybe("other items have to move")
    end
  end
end

ActiveSupport.on_load(:active_record) { extend ActsAsList::Macros }
