# frozen_string_literal: true

# gem: paranoia
# signs: acts_as_paranoid Paranoia

module Paranoia
  def self.default_sentinel_value=(_value); end

  module Macros
    def acts_as_paranoid(options = {})
      column = options[:column] || :deleted_at
      define_model_callbacks :restore, :real_destroy
      alias_method :really_delete, :delete
      alias_method :destroy_without_paranoia, :destroy
      include Paranoia
      extend Query
      %i[with_deleted only_deleted deleted without_deleted paranoia_scope].each { |name| scope name, -> { all } }
      define_method(:paranoia_column) { column }
      define_singleton_method(:paranoia_column) { column }
    end

    def paranoid? = false

    # A soft delete needs the commit callbacks of a destroy, and the associations that depend on the record. Either may
    # be declared above the macro, so they are noted for every model.
    def after_commit(*callbacks, **options, &block)
      note_paranoia_commit(callbacks + [block], options) if Array(options[:on] || :destroy).include?(:destroy)
      super
    end

    def after_destroy_commit(*callbacks, **options, &block)
      note_paranoia_commit(callbacks + [block], options)
      super
    end

    def has_many(name, *, **options) # rubocop:disable Naming/PredicateName
      note_paranoia_dependent(name) if options[:dependent] == :destroy
      super
    end

    def has_one(name, *, **options) # rubocop:disable Naming/PredicateName
      note_paranoia_dependent(name) if options[:dependent] == :destroy
      super
    end

    def belongs_to(name, *, **options)
      note_paranoia_dependent(name) if options[:dependent] == :destroy
      super
    end

    private

    def note_paranoia_commit(callbacks, options)
      in_order = FlowStub.setting(:run_after_transaction_callbacks_in_order_defined,
                                  !FlowStub.before?("railties", "7.1"))
      hook = options.slice(:if, :unless).merge(as: "after_commit", prepend: !in_order)
      callbacks.compact.each { |callback| FlowStub.hook(self, :paranoia_commit, callback, **hook) }
    end

    def note_paranoia_dependent(name)
      FlowStub.hook(self, :really_destroy_dependents, as: "dependent") do
        Array(send(name)).each { |record| record.really_destroy! if FlowStub.defines?(record, :paranoia_destroy) }
      end
      FlowStub.hook(self, :restore_dependents, as: "dependent") do
        Array(send(name)).each { |row| row.restore!(recursive: true) if FlowStub.defines?(row, :paranoia_column) }
      end
    end
  end

  module Query
    def paranoid? = true
    def restore(ids, options = {}) = Array(ids).map { |id| find(id).restore!(options) }
  end

  def paranoid? = true
  def paranoia_destroyed? = FlowStub.value
  def deleted? = FlowStub.value
  def really_destroyed? = FlowStub.value

  # The callbacks run in another method, since a dependent that is destroyed inside `destroy` would show as deleted.
  def destroy = paranoia_destroy

  def paranoia_destroy
    transaction do
      run_callbacks(:destroy) do
        paranoia_delete
        run_callbacks(:counter) { nil }
      end
      FlowStub.run(self, :paranoia_commit)
    end
    FlowStub.maybe("no callback halts it") ? self : false
  end

  def paranoia_destroy! = destroy!

  def delete
    update_columns(paranoia_destroy_attributes)
    self
  end
  alias paranoia_delete delete

  def restore!(options = {})
    transaction do
      run_callbacks(:restore) do
        window = options[:recovery_window] || options[:recovery_window_range]
        unless window && FlowStub.maybe("it was deleted too long ago")
          update_columns(paranoia_restore_attributes)
          run_callbacks(:counter) { nil } if FlowStub.maybe("it was deleted")
        end
        FlowStub.run(self, :restore_dependents) if options[:recursive]
      end
    end
    self
  end
  alias restore restore!

  def really_destroy!(update_destroy_attributes: true)
    transaction do
      run_callbacks(:real_destroy) do
        FlowStub.run(self, :really_destroy_dependents)
        paranoia_delete if update_destroy_attributes
        destroy_without_paranoia
      end
    end
  end

  private

  def paranoia_destroy_attributes = { paranoia_column => Time.current }
  def paranoia_restore_attributes = { paranoia_column => nil }
end

ActiveSupport.on_load(:active_record) { extend Paranoia::Macros }
