# frozen_string_literal: true

# gem: acts_as_paranoid
# signs: ActsAsParanoid destroy_fully! validates_as_paranoid deleted_inside_time_window before_recover after_recover

module ActsAsParanoid
  def validates_as_paranoid; end
  def validates_uniqueness_of_without_deleted(*names) = validates_uniqueness_of(*names)
  def paranoid? = false

  # A soft delete needs the commit callbacks of a destroy, and the associations that depend on the record. Either may
  # be declared above the macro, so they are noted for every model.
  def after_commit(*callbacks, **options, &block)
    note_paranoid_commit(callbacks + [block], options) if Array(options[:on] || :destroy).include?(:destroy)
    super
  end

  def after_destroy_commit(*callbacks, **options, &block)
    note_paranoid_commit(callbacks + [block], options)
    super
  end

  def has_many(name, *, **options) # rubocop:disable Naming/PredicateName
    note_paranoid_dependent(name, options)
    super
  end

  def has_one(name, *, **options) # rubocop:disable Naming/PredicateName
    note_paranoid_dependent(name, options)
    super
  end

  def belongs_to(name, *, **options)
    note_paranoid_dependent(name, options)
    super
  end

  private

  def note_paranoid_commit(callbacks, options)
    in_order = FlowStub.setting(:run_after_transaction_callbacks_in_order_defined,
                                !FlowStub.before?("railties", "7.1"))
    hook = options.slice(:if, :unless).merge(as: "after_commit", prepend: !in_order)
    callbacks.compact.each { |callback| FlowStub.hook(self, :paranoid_commit, callback, **hook) }
  end

  def note_paranoid_dependent(name, options)
    return unless %i[destroy delete_all].include?(options[:dependent])

    FlowStub.hook(self, :destroy_dependents_fully, as: "dependent") do
      Array(send(name)).each { |record| record.destroy_fully! if FlowStub.defines?(record, :destroy_fully!) }
    end
    FlowStub.hook(self, :recover_dependents, as: "dependent") do
      Array(send(name)).each { |record| record.recover if FlowStub.defines?(record, :destroy_fully!) }
    end
  end

  module ClassMethods
    def paranoid? = true
    def before_recover(name) = set_callback(:recover, :before, name)
    def after_recover(name) = set_callback(:recover, :after, name)
    def delete_all(*) = unscoped.update_all(FlowStub.value)
    def delete(*) = delete_all
    def delete_all!(*) = FlowStub.write(:delete, table_name)

    # A second destroy removes the row, so a flow that asks for deleted records has them marked.
    def with_deleted(*)
      all.each { |record| FlowStub.assigns(record, :found_deleted, FlowStub.value) }
      all
    end
    alias only_deleted with_deleted
    alias deleted_inside_time_window with_deleted
    alias deleted_after_time with_deleted
    alias deleted_before_time with_deleted
  end

  module Core
    def deleted? = FlowStub.value
    def deleted_fully? = FlowStub.value
    def destroyed_fully? = FlowStub.value
    def paranoid_value = FlowStub.value
    def recover!(options = {}) = recover(options.merge(raise_error: true))

    def delete
      update_columns(paranoid_column => Time.current)
      self
    end

    def destroy = destroys_fully_twice? && attribute_changed?(:found_deleted) ? destroy_fully! : destroy_softly

    def destroy_softly
      transaction do
        run_callbacks(:destroy) do
          update_columns(paranoid_column => Time.current)
          run_callbacks(:counter) { nil }
        end
        FlowStub.run(self, :paranoid_commit)
      end
      FlowStub.maybe("no callback halts it") ? self : false
    end

    def destroy_fully!
      transaction do
        FlowStub.run(self, :destroy_dependents_fully)
        destroy_without_paranoid
      end
    end

    def recover(options = {})
      return unless FlowStub.maybe("it is deleted")

      transaction do
        run_callbacks(:recover) do
          run_callbacks(:counter) { nil }
          self[paranoid_column] = nil
          saved = options[:raise_error] ? save! : save
          FlowStub.run(self, :recover_dependents) if options.fetch(:recursive, recovers_dependents?)
          saved
        end
      end
    end
  end
end

ActiveSupport.on_load(:active_record) do
  extend ActsAsParanoid

  # With no lockfile the stub of paranoia is loaded too, for the macro's name. This one comes before any module's.
  def self.acts_as_paranoid(options = {})
    column = options[:column] || :deleted_at
    twice = options.fetch(:double_tap_destroys_fully, true)
    recursive = options.fetch(:recover_dependent_associations, true)
    alias_method :destroy_without_paranoid, :destroy
    include ActsAsParanoid::Core
    extend ActsAsParanoid::ClassMethods
    define_callbacks :recover
    define_method(:paranoid_column) { column }
    define_method(:destroys_fully_twice?) { twice }
    define_method(:recovers_dependents?) { recursive }
  end
end
