# frozen_string_literal: true

# gem: audited
# signs: audited has_associated_audits Audited

module Audited
  class << self
    attr_accessor :auditing_enabled, :current_user_method, :ignored_attributes, :ignored_default_callbacks,
                  :max_audits, :store_synthesized_enums
    attr_writer :audit_class

    def audit_class = @audit_class || Audit
    def config = yield(self)
    def store = FlowStub.value
  end

  class Audit < ActiveRecord::Base
    self.table_name = "audits"
    %i[auditable user associated].each { |name| belongs_to name, polymorphic: true, optional: true }
    %i[ascending descending creates updates destroys up_until from_version to_version auditable_finder].each do |name|
      scope name, ->(*) { all }
    end

    def self.as_user(_user) = yield
    def self.audited_class_names = FlowStub.value
    def self.audited_classes = FlowStub.unknown

    def ancestors = self.class.all
    def revision = auditable
    def new_attributes = FlowStub.value
    def old_attributes = FlowStub.value
    def user_as_model = user
    def user_as_string = user

    def undo = FlowStub.not_followed
  end

  module Auditor
    module ClassMethods
      def audited(options = {})
        only = Array(options[:only])
        define_audit_writer(options)
        if only.empty?
          define_method(:changes_to_audit) { changes }
        else
          define_method(:changes_to_audit) { changes.slice(only) }
        end
        # A second call only changes the options.
        return if include?(AuditedInstanceMethods)

        include AuditedInstanceMethods
        extend AuditedClassMethods
        class_attribute :audited_options, default: options
        has_many :audits, as: :auditable, class_name: Audited.audit_class.to_s
        add_audit_callbacks(options)
      end

      def has_associated_audits # rubocop:disable Naming/PredicateName
        has_many :associated_audits, as: :associated, class_name: Audited.audit_class.to_s
      end

      private

      def add_audit_callbacks(options)
        defaults = FlowStub.before?("audited", "5.3") ? %i[create update destroy] : %i[create update touch destroy]
        events = Array(options[:on] || (defaults - Array(Audited.ignored_default_callbacks)))
        if options[:comment_required]
          validate :presence_of_audit_comment
          before_destroy :require_comment if events.include?(:destroy)
        end
        after_create :audit_create if events.include?(:create)
        before_update :audit_update if events.include?(:update)
        after_touch :audit_touch if events.include?(:touch)
        before_destroy :audit_destroy if events.include?(:destroy)
      end

      def define_audit_writer(options)
        owner = options[:associated_with] || :itself
        wanted = options[:if] || :itself
        unwanted = options[:unless] || :nil?
        limited = options[:max_audits] || Audited.max_audits ? true : false
        define_method(:audit_associated) { send(owner) }
        define_method(:audits_limited?) { limited }
        define_method(:auditing_enabled) do
          audit_condition(wanted) && !audit_condition(unwanted) && FlowStub.maybe("auditing is on")
        end
      end
    end

    module AuditedClassMethods
      def without_auditing = yield
      def with_auditing = yield
      def audit_as(_user) = yield

      %i[non_audited_columns= auditing_enabled= enable_auditing disable_auditing].each do |name|
        define_method(name) { |*| nil }
      end
      %i[audited_columns non_audited_columns default_ignored_attributes auditing_enabled].each do |name|
        define_method(name) { FlowStub.value }
      end
    end

    module AuditedInstanceMethods
      attr_accessor :audit_version

      def audit_comment = FlowStub.value
      def without_auditing = yield
      def with_auditing = yield
      def save_with_auditing = save
      def save_without_auditing = save
      def audited_attributes = attributes
      def own_and_associated_audits = audits.all
      def revisions(*) = [FlowStub.stored(self)]
      def revision(*) = FlowStub.maybe("it has that revision") ? FlowStub.stored(self) : nil
      def revision_at(*) = revision

      # A comment alone is reason enough for an audit.
      def audit_comment=(comment)
        FlowStub.assigns(self, :audit_comment, comment)
      end

      private

      def audited_changes(**) = changes_to_audit
      def audit_create = write_audit(action: "create", audited_changes: audited_attributes)
      def audit_destroy = write_audit(action: "destroy", audited_changes: audited_attributes)
      def audit_condition(test) = test.is_a?(Symbol) ? send(test) : test.call(self)

      def audit_update
        write_audit(action: "update") if audited_changes.any? || attribute_changed?(:audit_comment)
      end

      def audit_touch
        return unless FlowStub.maybe("an audited column was touched")

        write_audit(action: "update",
                    audited_changes: audited_changes)
      end

      def write_audit(attributes)
        return unless auditing_enabled

        audit_associated
        FlowStub.defines?(self, :around_audit) ? around_audit { audits.create(attributes) } : audits.create(attributes)
        combine_audits if audits_limited? && attributes[:action] != "create" && FlowStub.maybe("it has too many audits")
        after_audit if FlowStub.defines?(self, :after_audit)
      end

      def combine_audits
        audits.last.update!(comment: FlowStub.value)
        audits.all.delete_all
      end

      def presence_of_audit_comment
        errors.add(:audit_comment, :blank) if FlowStub.maybe("it has no audit comment")
      end

      def require_comment
        throw :abort if FlowStub.maybe("it has no audit comment")
      end
    end
  end
end

ActiveSupport.on_load(:active_record) { extend Audited::Auditor::ClassMethods }
