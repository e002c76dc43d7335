# frozen_string_literal: true

# gem: cancancan
# signs: CanCan load_and_authorize_resource authorize_resource

module CanCan
  class Error < StandardError; end

  class AccessDenied < Error
    attr_reader :action, :subject, :conditions
    attr_writer :default_message
  end

  module Ability
    # A rule's block runs at a later check. It is shown where it is written.
    def can(_action = nil, subject = nil, *)
      yield FlowStub.stored(subject) if FlowStub.maybe("a check reaches this rule")
    end
    alias cannot can

    def can?(*) = FlowStub.value
    def cannot?(*arguments) = !can?(*arguments)

    def authorize!(action, subject, *)
      raise AccessDenied, unauthorized_message(action, subject) if cannot?(action, subject)

      subject
    end

    def merge(_other) = self

    %i[alias_action aliased_actions clear_aliased_actions attributes_for permitted_attributes permissions has_block?
       has_raw_sql? unauthorized_message].each { |name| define_method(name) { |*| FlowStub.value } }
  end

  module Macros
    def load_resource(*arguments) = cancan_filter(arguments, loads: true, checks: false)
    def authorize_resource(*arguments) = cancan_filter(arguments, loads: false, checks: true)
    def load_and_authorize_resource(*arguments) = cancan_filter(arguments, loads: true, checks: true)
    def skip_load_resource(*arguments) = cancan_skip("load", arguments)
    def skip_authorize_resource(*arguments) = cancan_skip("authorize", arguments)
    def skip_load_and_authorize_resource(*arguments) = %w[load authorize].each { cancan_skip(_1, arguments.dup) }

    # The check raises only where the programmer forgot to authorize, which is no outcome of a working action.
    def check_authorization(*) = nil
    def skip_authorization_check(*) = nil

    def inherited(controller)
      super
      resource = controller.name.demodulize.delete_suffix("Controller")
      model = controller.cancan_class_nearby(resource) || FlowStub.find_class(resource.singularize)
      is_found = !model.nil?
      controller.class_eval { private define_method(:cancan_own_model) { is_found ? model : FlowStub.unknown } }
    end

    def cancan_class_nearby(resource)
      FlowStub.find_class(name.delete_suffix(name.demodulize) + resource.singularize.camelize)
    end

    private

    def cancan_skip(part, arguments)
      options = arguments.extract_options!
      is_only = options.key?(:only)
      actions = Array(options[:only] || options[:except]).map(&:to_s)
      private define_method("cancan_skips_#{part}_#{arguments.first}?") { action_name.in?(actions) == is_only }
    end

    # Without a name, the resource is that of the controller which runs the filter, and that may be a subclass.
    def cancan_filter(arguments, loads:, checks:)
      options = arguments.extract_options!
      given = arguments.first&.to_s
      rules = cancan_rules(given, options).merge(checks:)
      skips_load = "cancan_skips_load_#{given}?"
      skips_check = "cancan_skips_authorize_#{given}?"
      macro = options[:prepend] ? :prepend_before_action : :before_action
      send(macro, options.slice(:only, :except, :if, :unless)) do
        name = given || controller_name.singularize
        load_cancan_resource(name, rules) if loads && !cancan_skips?(skips_load)
        authorize!(cancan_action(name, rules), cancan_model(name, rules)) if checks && !cancan_skips?(skips_check)
      end
    end

    def cancan_rules(given, options)
      model = options[:class]
      model = model.constantize if model.is_a?(String)
      model = cancan_class_nearby(given) || FlowStub.find_class(given.camelize) if given && model.nil?
      parents = Array(options[:through])
      options.merge(
        param_proc: (options[:param_method] if options[:param_method].is_a?(Proc)),
        class: model, has_class: !model.nil?, has_no_class: model == false,
        through: (parents.first if parents.size == 1 && !options[:shallow]),
        new: %w[new create] + Array(options[:new]).map(&:to_s),
        collection: %w[index] + Array(options[:collection]).map(&:to_s)
      )
    end
  end

  module ControllerAdditions
    def self.included(base) = base.extend(Macros)

    private

    def current_ability = @current_ability ||= ::Ability.new(current_user)
    def authorize!(action, subject, *) = current_ability.authorize!(action, subject)
    def can?(*arguments) = current_ability.can?(*arguments)
    def cannot?(*arguments) = current_ability.cannot?(*arguments)

    def load_cancan_resource(name, rules)
      variable = (rules[:instance_name] || name).to_s
      is_parent = cancan_parent?(name, rules)
      if !is_parent && action_name.in?(rules[:new])
        instance_variable_set("@#{variable}", build_cancan_resource(name, rules))
      elsif rules[:singleton] && rules[:through]
        instance_variable_set("@#{variable}", cancan_owner(rules[:through]).public_send(name))
      else
        is_listing = !is_parent && action_name.in?(rules[:collection])
        has_id = !is_listing && (is_parent || rules[:id_param] || cancan_path_has_id?)
        base = cancan_base(name, rules)
        # Where the path has no id, one can still come in the query or the body.
        record = has_id ? base.find(FlowStub.value) : FlowStub.stored(base)
        instance_variable_set("@#{variable}", record) unless is_listing
        instance_variable_set("@#{variable.pluralize}", base.all) unless has_id
        current_ability unless rules[:checks] || has_id
      end
    end

    def build_cancan_resource(name, rules)
      attributes = cancan_params(name, rules) if action_name == "create" || FlowStub.maybe("attributes are sent")
      record = (rules[:singleton] ? cancan_model(name, rules) : cancan_base(name, rules)).new(attributes)
      # The conditions of the rules are assigned too.
      current_ability
      FlowStub.changes(record)
      record
    end

    def cancan_params(name, rules)
      return rules[:param_proc].call(self) if rules[:param_proc]
      return send(rules[:param_method]) if rules[:param_method]
      return send("#{action_name}_params") if FlowStub.defines?(self, "#{action_name}_params")
      return send("#{name}_params") if FlowStub.defines?(self, "#{name}_params")

      resource_params if FlowStub.defines?(self, :resource_params)
    end

    def cancan_skips?(test) = FlowStub.defines?(self, test) && send(test)
    def cancan_parent?(name, rules) = rules.key?(:parent) ? rules[:parent] : name != controller_name.singularize
    def cancan_action(name, rules) = cancan_parent?(name, rules) ? rules[:parent_action] || :show : action_name.to_sym
    def cancan_owner(name) = FlowStub.defines?(self, name) ? send(name) : instance_variable_get("@#{name}")

    # These compare the patterns of the action's routes, where only a parameter takes "0", and ":any" is any segment.
    def cancan_path_has_id?
      path = request.path
      path.end_with?("/0") || path.end_with?("/0/:any") || path.end_with?("/#{controller_name}/0/:any/:any")
    end

    def cancan_model(name, rules)
      return name.to_sym if rules[:has_no_class]

      rules[:has_class] ? rules[:class] : cancan_own_model
    end

    def cancan_base(name, rules)
      return cancan_model(name, rules) unless rules[:through]

      model = cancan_model(name, rules)
      association = rules[:through_association] || name.pluralize
      cancan_owner(rules[:through]).instance_exec { FlowStub.defines?(self, association) ? send(association) : model }
    end
  end
end

ActiveSupport.on_load(:action_controller) { include CanCan::ControllerAdditions }
# An engine's controllers inherit from one that only its host defines.
FlowStub.after_initializers do
  ApplicationController.include(CanCan::ControllerAdditions) unless FlowStub.find_class("ApplicationController")
end
