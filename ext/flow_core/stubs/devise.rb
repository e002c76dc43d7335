# frozen_string_literal: true

# gem: devise
# signs: Devise devise devise_for devise_group

module Devise
  # The order in which modules are included, whatever the order in which a model names them.
  ALL = %i[database_authenticatable rememberable omniauthable recoverable registerable validatable confirmable lockable
           timeoutable trackable].freeze

  @models = []
  @scopes = {}
  @controllers = {}

  class << self
    attr_reader :models, :scopes, :controllers

    # The second run is for the settings that are not plain assignments to `config`.
    def setup(&block)
      Responders.read_settings
      super
      block.call(Setup)
    end
  end

  module Setup
    class << self
      attr_accessor :failure_app

      def warden(&block) = block.call(self)
      def responder = Controllers::Responder
    end
  end

  module Models
    def devise(*modules, **options)
      super
      Devise.models << self
      self.devise_options = devise_options.merge(options)
      include Authenticatable
      ((modules - ALL) + ALL.select { |name| modules.include?(name) }).each do |name|
        include "Devise::Models::#{name.to_s.camelize}".constantize
      end
    end

    def devise_setting(name, default) = devise_options.fetch(name) { FlowStub.setting(name, default) }

    module Authenticatable
      extend ActiveSupport::Concern

      class_methods do
        def find_for_authentication(conditions) = find_first_by_auth_conditions(conditions)
        def find_first_by_auth_conditions(conditions, _options = {}) = find_by(conditions)
        def find_for_database_authentication(_conditions) = nil
        def serialize_from_session(_key, _salt) = FlowStub.stored(self)

        def find_or_initialize_with_errors(_keys, attributes, _error = nil)
          find_first_by_auth_conditions(attributes) || new
        end

        def find_or_initialize_with_error_by(key, value, _error = nil)
          find_or_initialize_with_errors([key], { key => value })
        end
      end

      def valid_for_authentication? = block_given? ? yield : true
      def active_for_authentication? = true
      def unlocks_by_email? = false
      def inactive_message = :inactive
      def unauthenticated_message = :invalid
      def authenticatable_salt = FlowStub.value

      protected

      def send_devise_notification(notification, *args) = devise_mailer.send(notification, self, *args).deliver_now
    end

    module DatabaseAuthenticatable
      extend ActiveSupport::Concern

      attr_reader :password, :current_password
      attr_accessor :password_confirmation

      included do
        if devise_setting(:send_email_changed_notification, false)
          after_update :send_email_changed_notification, if: :send_email_changed_notification?
        end
        if devise_setting(:send_password_change_notification, false)
          after_update :send_password_change_notification, if: :send_password_change_notification?
        end
      end

      class_methods do
        def find_for_database_authentication(conditions) = find_for_authentication(conditions)
      end

      def password=(password)
        @password = password
        self.encrypted_password = password_digest(password) if password.present?
      end

      def update_with_password(params, *)
        return update(params) if valid_password?(params[:current_password])

        assign_attributes(params)
        valid?
        false
      end

      def destroy_with_password(password)
        return destroy if valid_password?(password)

        valid?
        false
      end

      def update_without_password(params, *) = update(params)
      def valid_password?(_password) = FlowStub.maybe("the password is right")
      def credentials_valid? = valid_password?(FlowStub.value)
      def clean_up_passwords = nil
      def after_database_authentication = nil
      def skip_email_changed_notification! = nil
      def skip_password_change_notification! = nil
      def send_email_changed_notification = send_devise_notification(:email_changed, {})
      def send_password_change_notification = send_devise_notification(:password_change)

      protected

      def password_digest(_password) = FlowStub.value
      def send_email_changed_notification? = saved_change_to_email? && FlowStub.maybe("it is not skipped")

      def send_password_change_notification?
        saved_change_to_encrypted_password? && FlowStub.maybe("it is not skipped")
      end
    end

    module Rememberable
      attr_accessor :remember_me

      def self.included(model)
        FlowStub.hook(model, :sign_in, :remember_me!, when: "if it asks to be remembered")
        FlowStub.hook(model, :sign_out, :forget_me!)
      end

      def remember_me!
        return unless FlowStub.maybe("it is not remembered yet")

        self.remember_created_at = Time.current
        save(validate: false)
      end

      def forget_me!
        self.remember_created_at = nil
        save(validate: false) if FlowStub.maybe("it was remembered")
      end

      def remember_me?(*) = FlowStub.value
      def remember_expires_at = FlowStub.value
      def rememberable_value = FlowStub.value
      def after_remembered = nil
    end

    module Omniauthable; end

    module Recoverable
      extend ActiveSupport::Concern

      included do
        signs_in = devise_setting(:sign_in_after_reset_password, true)
        define_singleton_method(:signs_in_after_reset?) { signs_in }
      end

      class_methods do
        def with_reset_password_token(token) = find_by(reset_password_token: token)

        def send_reset_password_instructions(attributes = {})
          record = find_first_by_auth_conditions(attributes)
          record&.send_reset_password_instructions
          record || new
        end

        def reset_password_by_token(attributes = {})
          record = find_first_by_auth_conditions(reset_password_token: attributes[:reset_password_token])
          record.reset_password(FlowStub.value, FlowStub.value) if record&.reset_password_period_valid?
          record || new
        end
      end

      def reset_password(password, confirmation)
        return false if password.blank?

        self.password = password
        self.password_confirmation = confirmation
        clear_reset_password_token
        save
      end

      def send_reset_password_instructions
        token = set_reset_password_token
        send_reset_password_instructions_notification(token)
        token
      end

      def reset_password_period_valid? = FlowStub.maybe("the token has not expired")

      protected

      def clear_reset_password_token
        self.reset_password_token = nil
        self.reset_password_sent_at = nil
      end

      def set_reset_password_token
        self.reset_password_token = FlowStub.value
        self.reset_password_sent_at = Time.current
        save(validate: false)
        FlowStub.value
      end

      def send_reset_password_instructions_notification(token)
        send_devise_notification(:reset_password_instructions, token, {})
      end
    end

    module Registerable
      extend ActiveSupport::Concern

      class_methods do
        def new_with_session(params, _session) = new(params)
      end
    end

    module Validatable
      extend ActiveSupport::Concern

      included do
        validates_presence_of :email, if: :email_required?
        validates_uniqueness_of :email, allow_blank: true, if: :will_save_change_to_email?
        validates_presence_of :password, if: :password_required?
        validates_confirmation_of :password, if: :password_required?
        validates_length_of :password, within: 6..128, allow_blank: true
      end

      protected

      def email_required? = true
      def password_required? = FlowStub.maybe("it is new or has a new password")
    end

    module Confirmable
      extend ActiveSupport::Concern

      included do
        before_create :generate_confirmation_token, if: :confirmation_required?
        after_commit :send_on_create_confirmation_instructions, on: :create, if: :send_confirmation_notification?
        if devise_setting(:reconfirmable, true)
          before_update :postpone_email_change_until_confirmation_and_regenerate_confirmation_token,
                        if: :postpone_email_change?
          after_commit :send_reconfirmation_instructions, on: :update, if: :reconfirmation_required?
        end
      end

      class_methods do
        def send_confirmation_instructions(attributes = {})
          record = find_first_by_auth_conditions(attributes)
          record&.resend_confirmation_instructions
          record || new
        end

        def confirm_by_token(token)
          record = find_first_by_auth_conditions(confirmation_token: token)
          record&.confirm
          record || new
        end
      end

      def confirm(_options = {})
        return false if FlowStub.maybe("it is already confirmed") || confirmation_period_expired?

        self.confirmed_at = Time.current
        if pending_reconfirmation?
          self.email = unconfirmed_email
          self.unconfirmed_email = nil
          return false unless save
        else
          return false unless save(validate: false)
        end
        after_confirmation
        true
      end

      # The gem's own callbacks come here with a token that is already saved.
      def send_confirmation_instructions(has_token: false)
        generate_confirmation_token! if !has_token && FlowStub.maybe("it needs a new token")
        send_devise_notification(:confirmation_instructions, FlowStub.value, {})
      end

      def resend_confirmation_instructions
        send_confirmation_instructions unless FlowStub.maybe("it is already confirmed")
      end

      def send_reconfirmation_instructions = send_confirmation_instructions(has_token: true)
      def confirmed? = FlowStub.maybe("it is confirmed")
      def pending_reconfirmation? = FlowStub.maybe("a new email awaits confirmation")
      def active_for_authentication? = super && (!confirmation_required? || confirmed? || confirmation_period_valid?)
      def skip_confirmation! = (self.confirmed_at = Time.current)
      def skip_confirmation_notification! = nil
      def skip_reconfirmation! = nil

      protected

      def send_on_create_confirmation_instructions = send_confirmation_instructions(has_token: true)
      def confirmation_required? = !confirmed?
      def confirmation_period_valid? = FlowStub.maybe("it may sign in unconfirmed")
      def confirmation_period_expired? = FlowStub.maybe("the token has expired")
      def send_confirmation_notification? = confirmation_required? && FlowStub.maybe("it is not skipped")
      def postpone_email_change? = will_save_change_to_email? && FlowStub.maybe("it is not skipped")
      def reconfirmation_required? = saved_change_to_email? && FlowStub.maybe("it is not skipped")
      def after_confirmation = nil

      def generate_confirmation_token
        self.confirmation_token = FlowStub.value
        self.confirmation_sent_at = Time.current
      end

      def generate_confirmation_token!
        generate_confirmation_token
        save(validate: false)
      end

      def postpone_email_change_until_confirmation_and_regenerate_confirmation_token
        self.unconfirmed_email = email
        generate_confirmation_token
      end
    end

    module Lockable
      extend ActiveSupport::Concern

      included do
        by_email = %i[email both].include?(devise_setting(:unlock_strategy, :both))
        counts = devise_setting(:lock_strategy, :failed_attempts) == :failed_attempts
        define_method(:unlocks_by_email?) { by_email }
        define_method(:counts_failed_attempts?) { counts }
        FlowStub.hook(self, :sign_in, :reset_failed_attempts!) if counts
      end

      class_methods do
        def send_unlock_instructions(attributes = {})
          record = find_first_by_auth_conditions(attributes)
          record&.resend_unlock_instructions
          record || new
        end

        def unlock_access_by_token(token)
          record = find_first_by_auth_conditions(unlock_token: token)
          record&.unlock_access!
          record || new
        end
      end

      def lock_access!(send_instructions: true)
        self.locked_at = Time.current
        unlocks_by_email? && send_instructions ? send_unlock_instructions : save(validate: false)
      end

      def unlock_access!
        self.locked_at = nil
        self.failed_attempts = 0 if counts_failed_attempts?
        self.unlock_token = nil if unlocks_by_email?
        save(validate: false)
      end

      def reset_failed_attempts!
        return unless FlowStub.maybe("earlier attempts failed")

        self.failed_attempts = 0
        save(validate: false)
      end

      def send_unlock_instructions
        self.unlock_token = FlowStub.value
        save(validate: false)
        send_devise_notification(:unlock_instructions, FlowStub.value, {})
        FlowStub.value
      end

      def valid_for_authentication?
        return super unless counts_failed_attempts?

        unlock_access! if lock_expired?
        return true if super && !access_locked?

        increment_failed_attempts
        attempts_exceeded? ? lock_access! : save(validate: false)
        false
      end

      def resend_unlock_instructions = (send_unlock_instructions if access_locked?)
      def increment_failed_attempts = self.class.increment_counter(:failed_attempts, id)
      def access_locked? = FlowStub.maybe("it is locked")
      def active_for_authentication? = super && !access_locked?

      protected

      def attempts_exceeded? = FlowStub.maybe("too many attempts have failed")
      def lock_expired? = FlowStub.maybe("the lock has expired")
    end

    module Timeoutable
      def self.included(model) = FlowStub.hook(model, :session_check) { |warden| warden.refuse if timedout?(nil) }

      def timedout?(_last_access) = timeout_in && FlowStub.maybe("the session has timed out")
      def timeout_in = FlowStub.value
    end

    module Trackable
      def self.included(model) = FlowStub.hook(model, :sign_in, :update_tracked_fields!)

      def update_tracked_fields(request)
        self.last_sign_in_at = self.current_sign_in_at = Time.current
        self.last_sign_in_ip = self.current_sign_in_ip = extract_ip_from(request)
        self.sign_in_count = FlowStub.value
      end

      def update_tracked_fields!(request)
        return if new_record?

        update_tracked_fields(request)
        save(validate: false)
      end

      protected

      def extract_ip_from(_request) = FlowStub.value
    end
  end

  class FailureApp < ActionController::Metal
    def respond = http_auth? ? http_auth : redirect
    def http_auth = head(:unauthorized)
    def redirect = redirect_to(redirect_url)
    def recall = head(Controllers::Responder.error_status)

    protected

    def http_auth? = FlowStub.maybe("the request is not for a page")
    def redirect_url = route(FlowStub.value)
    def route(_scope) = FlowStub.value
  end

  module Controllers
    class Responder
      class_attribute :error_status, default: :ok
      class_attribute :redirect_status, default: :found
    end

    module Rememberable
      def remember_me(record) = record.remember_me!
      def forget_me(record) = record.forget_me!
      def remember_me_is_active?(_record) = FlowStub.value
    end

    module Helpers
      extend ActiveSupport::Concern

      class_methods do
        def devise_group(name, contains: [])
          define_method("current_#{name}") { |*| FlowStub.stored(contains.map { |it| Devise.model_of(it) }.sample) }
          define_method("current_#{name.to_s.pluralize}") { contains.map { |it| FlowStub.stored(Devise.model_of(it)) } }
          define_method("#{name}_signed_in?") { FlowStub.maybe("someone is signed in") }
          define_method("authenticate_#{name}!") do |*|
            warden.require_user(contains.map { |it| Devise.model_of(it) }.sample) unless devise_controller?
          end
        end
      end

      def self.define_helpers(scope, model)
        Devise.scopes[scope] = model
        define_method("current_#{scope}") { FlowStub.stored(model) }
        define_method("#{scope}_signed_in?") { FlowStub.maybe("someone is signed in") }
        define_method("#{scope}_session") { session }
        define_method("authenticate_#{scope}!") do |force: false, **|
          warden.require_user(model) if force || !devise_controller?
        end
      end

      def sign_in(record_or_scope, record = nil, *)
        return true if FlowStub.maybe("it is already signed in")

        warden.set_user(record_or_scope.is_a?(Symbol) ? record : record_or_scope)
      end

      def sign_in_and_redirect(record_or_scope, record = nil, *)
        record = record_or_scope unless record_or_scope.is_a?(Symbol)
        sign_in(record)
        redirect_to after_sign_in_path_for(record)
      end

      def sign_out_and_redirect(record_or_scope)
        path = after_sign_out_path_for(record_or_scope)
        sign_out
        redirect_to path
      end

      def sign_out(_record_or_scope = nil) = warden.logout
      def sign_out_all_scopes(*) = warden.logout
      def warden = Warden::Proxy.new
      def devise_controller? = false
      def signed_in?(_scope = nil) = FlowStub.maybe("someone is signed in")
      def is_navigational_format? = FlowStub.maybe("the request is for a page") # rubocop:disable Naming/PredicateName
      alias is_flashing_format? is_navigational_format?
      def after_sign_in_path_for(record) = stored_location_for(record) || signed_in_root_path(record)
      def devise_parameter_sanitizer = ParameterSanitizer.new

      %i[bypass_sign_in after_sign_out_path_for signed_in_root_path stored_location_for store_location_for
         allow_params_authentication! expire_data_after_sign_in! expire_data_after_sign_out!
         request_format].each { |name| define_method(name) { |*| FlowStub.value } }
    end
  end

  class ParameterSanitizer
    def permit(*) = nil
    # The app may permit more keys, but a client cannot choose them.
    def sanitize(_action) = { FlowStub.value => FlowStub.value }
  end

  module Mailers
    module Helpers
      protected

      def devise_mail(_record, action, options = {}) = mail(headers_for(action, options))
      def headers_for(action, _options) = { subject: subject_for(action) }
      def subject_for(_action) = FlowStub.value
    end
  end
end

module Warden
  module Manager
    def self.after_set_user(only: %i[fetch set_user authentication], except: [], &block)
      (Array(only) - Array(except)).each { |event| FlowStub.hook(Proxy, event, as: "after_set_user", &block) }
    end

    def self.after_authentication(*, &block) = FlowStub.hook(Proxy, :authentication, as: "after_authentication", &block)
    def self.after_fetch(*, &block) = FlowStub.hook(Proxy, :fetch, as: "after_fetch", &block)
    def self.before_logout(*, &block) = FlowStub.hook(Proxy, :before_logout, &block)
    def self.before_failure(*, &block) = FlowStub.hook(Proxy, :before_failure, &block)
  end

  class Proxy
    def user(scope = nil) = FlowStub.stored(Devise.model_of(scope))
    def authenticated?(*) = FlowStub.maybe("someone is signed in")
    def authenticate?(*) = FlowStub.maybe("someone is signed in")
    def session(*) = FlowStub.value

    def authenticate(*, scope: nil, **)
      model = Devise.model_of(scope)
      FlowStub.maybe("someone is signed in") ? FlowStub.stored(model) : check_credentials(model)
    end

    def authenticate!(*, scope: nil, recall: nil, **)
      authenticate(scope: scope) || refuse(recall: recall)
    end

    def require_user(model)
      record = FlowStub.stored(model)
      refuse unless FlowStub.maybe("someone is signed in") && record.active_for_authentication?
      FlowStub.run(record, :session_check, self)
      FlowStub.run(self, :fetch, record, self, {})
      record
    end

    def set_user(record, _options = {}, event = :set_user)
      refuse unless record.active_for_authentication?
      FlowStub.run(record, :sign_in, FlowStub.value)
      FlowStub.run(self, event, record, self, {})
      record
    end

    def logout(*)
      return unless FlowStub.maybe("someone is signed in")

      FlowStub.run(user, :sign_out)
      FlowStub.run(self, :before_logout, user, self, {})
      FlowStub.value
    end

    def check_credentials(model)
      record = model.find_for_database_authentication(FlowStub.value)
      return unless record&.valid_for_authentication? { record.credentials_valid? }

      record.after_database_authentication
      set_user(record, {}, :authentication)
    end

    def refuse(recall: nil)
      FlowStub.run(self, :before_failure, FlowStub.value, {})
      app = Devise.failure_app.allocate
      recall && FlowStub.maybe("the request is for a page") ? app.recall : app.respond
      throw :warden
    end
  end
end

module ActionDispatch
  module Routing
    class Mapper
      def devise_for(*names, **options)
        names.each do |name|
          model = FlowStub.find_class((options[:class_name] || name.to_s.classify).to_s.delete_prefix("::"))
          next unless model

          scope = (options[:singular] || [options[:as], name].compact.join("_").tr("/", "_").singularize).to_sym
          Devise::Controllers::Helpers.define_helpers(scope, model)
          (options[:controllers] || {}).each_value do |path|
            Devise.controllers[path.to_s] = (Devise.controllers[path.to_s] || []) + [scope]
          end
        end
        super
      end
    end
  end
end

ActiveSupport.on_load(:action_controller) { include Devise::Controllers::Helpers }
ActiveSupport.on_load(:active_record) do
  extend Devise::Models
  class_attribute :devise_options, default: {}
end

# The superclass is given once the app has named it.
class DeviseController
  attr_accessor :resource

  def devise_controller? = true

  protected

  def scope_name = resource_name
  def resource_class = Devise.model_of(resource_name)
  def signed_in_resource = FlowStub.stored(resource_class)
  def resource_params = params.fetch(resource_name, {})
  def successfully_sent?(_record) = FlowStub.maybe("the instructions were sent")

  %i[set_flash_message set_flash_message! set_minimum_password_length clean_up_passwords find_message devise_mapping
     navigational_formats translation_scope assert_is_devise_resource!].each do |name|
    define_method(name) { |*| FlowStub.value }
  end

  def require_no_authentication
    redirect_to after_sign_in_path_for(signed_in_resource) if FlowStub.maybe("someone is signed in")
  end

  def respond_with_navigational(record, status: nil, outcome: nil)
    return yield if !responds_with_data? || is_navigational_format?

    respond_with_data(record, status, outcome)
  end

  def respond_to_instructions
    return respond_with(resource, outcome: :failed) unless successfully_sent?(resource)

    respond_with({}, location: yield, outcome: :saved)
  end

  def respond_to_token
    return respond_with_navigational(resource) { redirect_to yield } if FlowStub.maybe("the token is valid")

    respond_with_navigational(FlowStub.value, status: :unprocessable_entity) { render :new }
  end
end

module Devise
  class SessionsController < DeviseController
    def new
      self.resource = resource_class.new(sign_in_params)
      yield resource if block_given?
      respond_with(resource)
    end

    def create
      auth_options
      self.resource = warden.check_credentials(resource_class) || warden.refuse(recall: true)
      sign_in(resource_name, resource)
      yield resource if block_given?
      respond_with(resource, location: after_sign_in_path_for(resource), outcome: :saved)
    end

    def destroy
      sign_out
      yield if block_given?
      respond_to_on_destroy
    end

    protected

    def sign_in_params = devise_parameter_sanitizer.sanitize(:sign_in)
    def auth_options = { scope: resource_name, recall: "new" }
    def serialize_options(_record) = {}
    def all_signed_out? = FlowStub.maybe("no one is signed in")

    if FlowStub.before?("devise", "5.0")
      def verify_signed_out_user = (respond_to_on_destroy if all_signed_out?)
    else
      def verify_signed_out_user = (respond_to_on_destroy(non_navigational_status: :unauthorized) if all_signed_out?)
    end

    def respond_to_on_destroy(non_navigational_status: :no_content)
      return head(non_navigational_status) unless is_navigational_format?

      redirect_to after_sign_out_path_for(resource_name), status: Controllers::Responder.redirect_status
    end
  end

  class RegistrationsController < DeviseController
    def new
      build_resource
      yield resource if block_given?
      respond_with(resource)
    end

    def create
      build_resource(sign_up_params)
      is_saved = resource.save
      yield resource if block_given?
      if !is_saved
        respond_with(resource, outcome: :failed)
      elsif resource.active_for_authentication?
        sign_up(resource_name, resource)
        respond_with(resource, location: after_sign_up_path_for(resource), outcome: :saved)
      else
        resource.inactive_message
        respond_with(resource, location: after_inactive_sign_up_path_for(resource), outcome: :saved)
      end
    end

    def update
      self.resource = signed_in_resource
      is_saved = update_resource(resource, account_update_params)
      yield resource if block_given?
      return respond_with(resource, outcome: :failed) unless is_saved

      respond_with(resource, location: after_update_path_for(resource), outcome: :saved)
    end

    def destroy
      resource.destroy
      sign_out
      yield resource if block_given?
      respond_with_navigational(resource, outcome: :saved) do
        redirect_to after_sign_out_path_for(resource_name), status: Controllers::Responder.redirect_status
      end
    end

    def edit = render(:edit)
    def cancel = redirect_to(FlowStub.value)

    protected

    def authenticate_scope! = (self.resource = warden.require_user(resource_class))
    def build_resource(attributes = {}) = (self.resource = resource_class.new_with_session(attributes, session))
    def update_resource(record, attributes) = record.update_with_password(attributes)
    def sign_up(scope, record) = sign_in(scope, record)
    def sign_up_params = devise_parameter_sanitizer.sanitize(:sign_up)
    def account_update_params = devise_parameter_sanitizer.sanitize(:account_update)
    def after_sign_up_path_for(record) = (after_sign_in_path_for(record) if is_navigational_format?)
    def after_inactive_sign_up_path_for(_record) = FlowStub.value
    def after_update_path_for(record) = signed_in_root_path(record)
    def update_needs_confirmation?(*) = FlowStub.value
  end

  class PasswordsController < DeviseController
    def new = (self.resource = resource_class.new)
    def edit = (self.resource = resource_class.new)

    def create
      self.resource = resource_class.send_reset_password_instructions(resource_params)
      yield resource if block_given?
      respond_to_instructions { after_sending_reset_password_instructions_path_for(resource_name) }
    end

    def update
      self.resource = resource_class.reset_password_by_token(resource_params)
      yield resource if block_given?
      return respond_with(resource, outcome: :failed) unless FlowStub.maybe("the password was reset")

      resource.unlock_access! if unlockable?(resource)
      if resource_class.signs_in_after_reset?
        resource.after_database_authentication
        sign_in(resource_name, resource)
      end
      respond_with(resource, location: after_resetting_password_path_for(resource), outcome: :saved)
    end

    protected

    def assert_reset_token_passed = (redirect_to FlowStub.value if params[:reset_password_token].blank?)
    def unlockable?(record) = record.unlocks_by_email?
    def after_resetting_password_path_for(record) = after_sign_in_path_for(record)
    def after_sending_reset_password_instructions_path_for(_scope) = FlowStub.value
  end

  class ConfirmationsController < DeviseController
    def new = (self.resource = resource_class.new)

    def create
      self.resource = resource_class.send_confirmation_instructions(resource_params)
      yield resource if block_given?
      respond_to_instructions { after_resending_confirmation_instructions_path_for(resource_name) }
    end

    def show
      self.resource = resource_class.confirm_by_token(params[:confirmation_token])
      yield resource if block_given?
      respond_to_token { after_confirmation_path_for(resource_name, resource) }
    end

    protected

    def after_resending_confirmation_instructions_path_for(_scope) = FlowStub.value
    def after_confirmation_path_for(_scope, record) = (signed_in_root_path(record) if signed_in?)
  end

  class UnlocksController < DeviseController
    def new = (self.resource = resource_class.new)

    def create
      self.resource = resource_class.send_unlock_instructions(resource_params)
      yield resource if block_given?
      respond_to_instructions { after_sending_unlock_instructions_path_for(resource) }
    end

    def show
      self.resource = resource_class.unlock_access_by_token(params[:unlock_token])
      yield resource if block_given?
      respond_to_token { after_unlock_path_for(resource) }
    end

    protected

    def after_sending_unlock_instructions_path_for(_record) = FlowStub.value
    def after_unlock_path_for(_record) = FlowStub.value
  end

  class OmniauthCallbacksController < DeviseController
    def passthru = head(:not_found)
    def failure = redirect_to(after_omniauth_failure_path_for(resource_name))

    protected

    def after_omniauth_failure_path_for(_scope) = FlowStub.value
    def failure_message = FlowStub.value
    def failed_strategy = FlowStub.value
  end

  class Mailer
    include Mailers::Helpers

    %i[confirmation_instructions reset_password_instructions unlock_instructions email_changed
       password_change].each { |name| define_method(name) { |record, *| devise_mail(record, name) } }
  end
end

# rubocop:disable Lint/ConstantDefinitionInBlock, Style/ClassAndModuleChildren
FlowStub.after_initializers do
  class DeviseController < FlowStub.setting(:parent_controller, "ApplicationController").constantize
    self.responder = Devise::Controllers::Responder
    respond_to :html if mimes_for_respond_to.empty?
  end

  class Devise::Mailer < FlowStub.setting(:parent_mailer, "ActionMailer::Base").constantize; end

  Devise::SessionsController.prepend_before_action :require_no_authentication, only: %i[new create]
  Devise::SessionsController.prepend_before_action :verify_signed_out_user, only: :destroy
  Devise::RegistrationsController.prepend_before_action :require_no_authentication, only: %i[new create cancel]
  Devise::RegistrationsController.prepend_before_action :authenticate_scope!, only: %i[edit update destroy]
  Devise::PasswordsController.prepend_before_action :require_no_authentication
  Devise::PasswordsController.before_action :assert_reset_token_passed, only: :edit
  Devise::UnlocksController.prepend_before_action :require_no_authentication
end
# rubocop:enable Lint/ConstantDefinitionInBlock, Style/ClassAndModuleChildren

FlowStub.after_boot do
  # Where no route that could be read names a model, its own name is its scope.
  (Devise.models - Devise.scopes.values).each do |model|
    scope = model.name.demodulize.underscore.to_sym
    Devise::Controllers::Helpers.define_helpers(scope, model) unless Devise.scopes.key?(scope)
  end

  scopes = Devise.scopes
  names = scopes.keys
  models = scopes.values
  failure_app = Devise::Setup.failure_app || Devise::FailureApp
  mailer = FlowStub.setting(:mailer, "Devise::Mailer").to_s.constantize
  Devise.define_singleton_method(:model_of) { |scope| scopes[scope] || models.sample }
  Devise.define_singleton_method(:failure_app) { failure_app }
  Devise.define_singleton_method(:mailer) { mailer }
  Devise::Models::Authenticatable.define_method(:devise_mailer) { mailer }

  # A controller serves any scope, unless `devise_for` names it.
  DeviseController.include(Module.new { define_method(:resource_name) { names.sample } })
  Devise.controllers.each do |path, own|
    controller = FlowStub.find_class("#{path.camelize}Controller")
    controller&.include(Module.new { define_method(:resource_name) { own.sample } })
  end
end
