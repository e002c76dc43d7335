# frozen_string_literal: true

# gem: pundit
# signs: Pundit

# An object is never known to be true, but it is known to have this method, which nil and a symbol lack.
class Object
  def pundit_object? = true
end

module Pundit
  class Error < StandardError; end

  class NotAuthorizedError < Error
    attr_reader :query, :record, :policy

    def initialize(options = {}) # rubocop:disable Lint/MissingSuper
      @query = options[:query]
      @record = options[:record]
      @policy = options[:policy]
    end
  end

  # Each controller has these as its own, so that the records of one are not taken for another's.
  module Lookup
    private

    def pundit_model(subject) = subject.is_a?(Array) ? subject.last : subject

    # As `self` the record is of a sure class, so that the questions about it are decided.
    def pundit_policy_class(subject)
      pundit_model(subject).instance_exec do
        is_symbol = !FlowStub.defines?(self, :pundit_object?) && is_a?(Symbol)
        owner = is_symbol || FlowStub.defines?(self, :policy_class) ? self : FlowStub.class_of(self)
        if FlowStub.defines?(owner, :policy_class)
          name = owner.policy_class.to_s
          FlowStub.class_named_after(subject.is_a?(Array) ? [subject.first, name] : name, "")
        else
          FlowStub.class_named_after(subject, "Policy")
        end
      end
    end

    def pundit_policy_class_for(subject, given)
      FlowStub.defines?(given, :pundit_object?) ? given : given || pundit_policy_class(subject)
    end

    def pundit_scope_class(subject, given = nil)
      FlowStub.defines?(given, :pundit_object?) ? given : given || pundit_policy_class(subject).const_get(:Scope)
    end
  end

  extend Lookup

  def self.included(base) = base.include(Authorization)

  class << self
    def authorize(user, subject, query, policy_class: nil, **)
      record = pundit_model(subject)
      policy = pundit_policy_class_for(subject, policy_class).new(user, record)
      raise NotAuthorizedError.new(query:, record:, policy:) unless policy.public_send(query)

      record
    end

    def policy!(user, subject) = pundit_policy_class(subject).new(user, pundit_model(subject))
    def policy(user, subject) = pundit_policy_class(subject).new(user, pundit_model(subject)).presence
    def policy_scope!(user, subject) = pundit_scope_class(subject).new(user, pundit_model(subject)).resolve
    alias policy_scope policy_scope!
  end

  module Authorization
    include Lookup

    protected

    def pundit_user = current_user

    def authorize(subject, query = nil, policy_class: nil)
      query ||= "#{action_name}?"
      record = pundit_model(subject)
      policy = pundit_policy_class_for(subject, policy_class).new(pundit_user, record)
      raise NotAuthorizedError.new(query:, record:, policy:) unless policy.public_send(query)

      record
    end

    def policy(subject) = pundit_policy_class(subject).new(pundit_user, pundit_model(subject))

    def policy_scope(subject, policy_scope_class: nil)
      pundit_scope_class(subject, policy_scope_class).new(pundit_user, pundit_model(subject)).resolve
    end

    def permitted_attributes(subject, action = action_name)
      reader = "permitted_attributes_for_#{action}"
      keys = policy(subject).instance_exec do
        FlowStub.defines?(self, reader) ? public_send(reader) : public_send(:permitted_attributes)
      end
      pundit_params_for(subject).permit(keys)
    end

    def pundit_params_for(subject) = params.require(pundit_param_key(subject))
    def pundit_param_key(subject) = FlowStub.class_of(pundit_model(subject)).name.demodulize.underscore

    # The checks raise only where the programmer forgot to authorize, which is no outcome of a working action.
    %i[verify_authorized verify_policy_scoped skip_authorization skip_policy_scope pundit_reset!].each do |name|
      define_method(name) { nil }
    end
    %i[pundit_policy_authorized? pundit_policy_scoped? policies policy_scopes].each do |name|
      define_method(name) { FlowStub.value }
    end
  end
end
