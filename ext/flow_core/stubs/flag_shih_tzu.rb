# frozen_string_literal: true

# gem: flag_shih_tzu
# signs: FlagShihTzu

module FlagShihTzu
  def self.included(model) = model.extend(ClassMethods)

  module ClassMethods
    # A model may have hundreds of flags, so their methods are aliases of a few.
    def has_flags(flags, options = flags) # rubocop:disable Naming/PredicateName
      column = (options[:column] || "flags").to_s
      define_flag_column(column)
      flags.each do |bit, flag|
        next unless bit.is_a?(Integer)

        [flag, "#{flag}?", "not_#{flag}", "not_#{flag}?"].each { |name| alias_method name, :flag_enabled? }
        ["#{flag}=", "not_#{flag}="].each { |name| alias_method name, "selected_#{column}=" }
        ["#{flag}!", "not_#{flag}!"].each { |name| alias_method name, "selected_#{column}=" } if options[:bang_methods]
        alias_method "#{flag}_changed?", "bit_of_#{column}_changed?"
        alias_method "saved_change_to_#{flag}?", "bit_of_#{column}_saved?"
        ["#{flag}_condition", "not_#{flag}_condition", "set_#{flag}_sql", "unset_#{flag}_sql"].each do |name|
          singleton_class.alias_method name, :set_flag_sql
        end
        [flag, "not_#{flag}"].each { |name| scope name, -> { all } } unless options[:named_scopes] == false
      end
    end

    def chained_flags_with(*) = all

    %i[set_flag_sql chained_flags_condition flag_keys flag_mapping flag_options flag_columns].each do |name|
      define_method(name) { |*| FlowStub.value }
    end

    private

    def define_flag_column(column)
      ["selected_#{column}=", "select_all_#{column}", "unselect_all_#{column}"].each do |name|
        define_method(name) { |*| FlowStub.assigns(self, column, FlowStub.value) }
      end
      ["all_#{column}", "selected_#{column}", "has_#{column.singularize}?", "as_#{column.singularize}_collection",
       "chained_#{column}_with_signature"].each { |name| alias_method name, :flag_enabled? }
      define_method("bit_of_#{column}_changed?") { will_save_change_to_attribute?(column) }
      define_method("bit_of_#{column}_saved?") { saved_change_to_attribute?(column) }
      FlowStub.hook(self, :change_flags) { FlowStub.assigns(self, column, FlowStub.value) }
    end
  end

  def flag_enabled?(*) = FlowStub.value
  alias flag_disabled? flag_enabled?
  alias flag_mapping flag_enabled?

  def enable_flag(*) = FlowStub.run(self, :change_flags)
  alias disable_flag enable_flag
  alias set_flags enable_flag

  def update_flag!(flag, _value, update_instance = nil)
    enable_flag(flag) if update_instance
    self.class.update_all(FlowStub.value)
  end
end
