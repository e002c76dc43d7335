# frozen_string_literal: true

# gem: action_policy
# signs: ActionPolicy

module ActionPolicy
  class Error < StandardError; end

  class Unauthorized < Error
    attr_reader :policy, :rule, :result
  end

  # Has a method with the name of each policy.
  module Policies; end

  # What policies have in common with those who ask them.
  module Lookup
    private

    def policy_for(record:, with: nil, namespace: authorization_namespace, context: {}, **)
      chosen = FlowStub.defines?(with, :pre_check) ? with : with || policy_class_for(record, namespace.to_s)
      chosen.new(record, authorization_context.merge(context))
    end

    # As `self` the record is of a sure class, so that the questions about it are decided.
    def policy_class_for(record, inner)
      outer = outer_authorization_namespace
      record.instance_exec do
        is_symbol = !FlowStub.defines?(self, :policy_scope_type) && is_a?(Symbol)
        owner = is_symbol || FlowStub.defines?(self, :policy_class) ? self : FlowStub.class_of(self)
        name = FlowStub.defines?(owner, :policy_name) ? owner.policy_name.to_s : "#{owner.to_s.camelize}Policy"
        if FlowStub.defines?(owner, :policy_class) then owner.policy_class
        elsif FlowStub.defines?(Policies, "#{inner}::#{name}") then "#{inner}::#{name}".constantize
        elsif FlowStub.defines?(Policies, "#{outer}::#{name}") then "#{outer}::#{name}".constantize
        elsif FlowStub.defines?(Policies, name) then name.constantize
        else
          FlowStub.class_named_after(record, "Policy")
        end
      end
    end

    def authorized_scope(target, type: target.policy_scope_type, as: :default, scope_options: {}, **options)
      policy = policy_for(record: target.policy_scope_record(implicit_authorization_target), **options)
      policy.send("scope_#{type}_#{as}", target, **scope_options)
    end
    alias authorized authorized_scope

    def authorization_namespace = "Object"
    def outer_authorization_namespace = "Object"
    def implicit_authorization_target = nil
  end

  class Base
    include Lookup

    class << self
      def inherited(policy)
        super
        Policies.define_singleton_method(policy.name) { policy }
      end

      def authorize(*names, **)
        names.each { |name| define_method(name) { @authorization_context[name] } }
      end

      def default_rule(rule) = define_method(:default_rule) { rule }

      def alias_rule(*rules, to:)
        rules.each do |rule|
          rule_aliases[rule] = to
          define_method(rule) { send(resolve_rule(to)) }
        end
        write_pre_checks
      end

      def pre_check(*names, **options)
        names.each { pre_checks[_1] = [options] }
        write_pre_checks
      end

      def skip_pre_check(*names, only: nil, except: nil)
        names.each do |name|
          next pre_checks.delete(name) unless only || except

          pre_checks[name] = [*pre_checks[name], only ? { except: only } : { only: except }]
        end
        write_pre_checks
      end

      def scope_for(type, name = :default, callable = nil, &block)
        return define_method("scope_#{type}_#{name}", &block) if block

        scope = callable || name
        define_method("scope_#{type}_#{callable ? name : :default}") { |target, **| scope.call(self, target) }
      end

      def relation_scope(*arguments, &) = scope_for(:active_record_relation, *arguments, &)
      def params_filter(*arguments, &) = scope_for(:action_controller_params, *arguments, &)
      def scope_matcher(*) = nil
      def cache(*) = nil
      def pre_checks = @pre_checks ||= self == Base ? {} : superclass.pre_checks.dup
      def rule_aliases = @rule_aliases ||= self == Base ? {} : superclass.rule_aliases.dup

      private

      # The checks are written out in their order, since a subclass may skip one for some rules.
      def write_pre_checks
        return if pre_checks.empty? && superclass.pre_checks.empty?

        calls = pre_checks.map do |name, limits|
          tests = limits.flat_map { |limit| limit.map { |kind, rules| rule_test(kind, Array(rules)) } }
          "(#{name}; return true if FlowStub.maybe(\"#{name} decides\")) if #{["true", *tests].join(" && ")}"
        end
        class_eval("def run_pre_checks(rule) = (#{calls.join("; ")}; false)", __FILE__, __LINE__)
      end

      def rule_test(kind, rules)
        aliased = rule_aliases.select { |_, rule| rules.include?(rule) }.keys
        "#{"!" if kind == :except}rule.in?(%i[#{(rules + aliased).join(" ")}])"
      end
    end

    attr_reader :record, :authorization_context

    def initialize(record = nil, context = {})
      @record = record
      @authorization_context = context
    end

    def user = @authorization_context[:user]
    def default_rule = :manage?
    def resolve_rule(rule) = FlowStub.defines?(self, rule) ? rule : default_rule
    def run_pre_checks(_rule) = false
    def new? = create?

    # `allow!` and `deny!` can end a rule anywhere, so its own value does not decide.
    def apply(rule)
      resolved = resolve_rule(rule.to_sym)
      send(resolved) unless run_pre_checks(resolved)
      FlowStub.value
    end

    # The third item tells whether a record was given, which the record's own truth cannot.
    def allowed_to?(*arguments, **options)
      return apply(arguments[0]) unless [*arguments, true, false][2] || options.key?(:with)

      policy_for(record: arguments[1], **options).apply(arguments[0])
    end
    alias check? allowed_to?

    %i[index? create? manage? allow! deny! result details].each do |name|
      define_method(name) { |*| FlowStub.value }
    end
    def cache(*) = yield
  end

  module Behaviour
    include Lookup

    def self.included(base) = base.extend(ClassMethods)

    module ClassMethods
      def authorize(key, through: key)
        reader = through.is_a?(Proc) ? "authorization_#{key}" : through
        private define_method(reader, &through) if through.is_a?(Proc)
        @authorization_targets = authorization_targets.merge(key => reader)
        pairs = @authorization_targets.map { |name, source| "#{name}: #{source}()" }
        class_eval("private def authorization_context = { #{pairs.join(", ")} }", __FILE__, __LINE__)
      end

      def authorization_targets
        @authorization_targets || (superclass.include?(Behaviour) ? superclass.authorization_targets : {})
      end
    end

    private

    def authorize!(record = implicit_authorization_target, to: "#{action_name}?", **options)
      policy_for(record:, **options).apply(to)
      raise Unauthorized if FlowStub.maybe("the policy denies it")

      record
    end

    def allowed_to?(rule, record = implicit_authorization_target, **options)
      policy_for(record:, **options).apply(rule)
    end
    alias allowance_to allowed_to?

    def authorization_context = {}
  end

  module Controller
    include Behaviour

    def self.included(base) = base.extend(Behaviour::ClassMethods, ClassMethods)

    module ClassMethods
      # The checks raise only where the programmer forgot to authorize, which is no outcome of a working action.
      %i[verify_authorized skip_verify_authorized verify_authorized_scoped skip_verify_authorized_scoped].each do |name|
        define_method(name) { |*| nil }
      end

      def inherited(controller)
        super
        inner = controller.name.delete_suffix("::#{controller.name.demodulize}")
        outer = inner.split("::").first
        controller.class_eval do
          private define_method(:controller_namespace) { inner }
          private define_method(:outer_authorization_namespace) { outer }
        end
      end
    end

    private

    def authorization_namespace = controller_namespace
    def implicit_authorization_target = controller_name.classify.safe_constantize

    %i[verify_authorized verify_authorized_scoped skip_verify_authorized! skip_verify_authorized_scoped!].each do |name|
      define_method(name) { nil }
    end
  end
end

ActiveSupport.on_load(:action_controller_base) do
  include ActionPolicy::Controller
  authorize :user, through: :current_user
end

# What is not a relation is taken for parameters.
class Object
  def policy_scope_type = :action_controller_params
  def policy_scope_record(implicit) = implicit
end

ActiveSupport.on_load(:active_record) do
  def self.policy_scope_type = :active_record_relation
  def self.policy_scope_record(_implicit) = self
end
