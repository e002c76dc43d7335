# frozen_string_literal: true

# gem: doorkeeper
# signs: Doorkeeper use_doorkeeper doorkeeper_authorize! doorkeeper_token

module Doorkeeper
  module Errors
    class DoorkeeperError < StandardError; end
    class BaseResponseError < DoorkeeperError; end
    class InvalidToken < BaseResponseError; end
    class TokenExpired < InvalidToken; end
    class TokenRevoked < InvalidToken; end
    class TokenUnknown < InvalidToken; end
    class TokenForbidden < InvalidToken; end
  end

  # What `configure` and `use_doorkeeper` are told.
  module Options
    @given = {}

    class << self
      attr_reader :given

      %i[base_controller base_metal_controller access_token_class access_grant_class application_class grant_flows
         handle_auth_errors allow_token_introspection controllers].each do |name|
        define_method(name) { |value| given[name] = name == :controllers ? given.fetch(name, {}).merge(value) : value }
      end

      %i[api_only use_refresh_token reuse_access_token enable_application_owner default_scopes enforce_content_type
         use_polymorphic_resource_owner].each { |name| define_method(name) { |*| given[name] = true } }

      def skip_controllers(*names) = (given[:skipped] = names)

      def resource_owner_authenticator(&) = Helpers::Controller.define_method(:current_resource_owner, &)
      def admin_authenticator(&) = Helpers::Controller.define_method(:authenticate_admin!, &)
      def resource_owner_from_credentials(&) = Helpers::Controller.define_method(:resource_owner_from_credentials, &)
      def skip_authorization(&) = Helpers::Controller.define_method(:skip_authorization?, &)

      %i[before_successful_authorization after_successful_authorization before_successful_strategy_response
         after_successful_strategy_response custom_access_token_expires_in custom_introspection_response].each do |name|
        define_method(name) { |&block| Helpers::Controller.define_method(name, &block) }
      end
    end
  end

  def self.configure(&) = Options.instance_eval(&)

  module Models
    module Token
      extend ActiveSupport::Concern

      class_methods do
        def by_token(token) = find_by(token: token)
        def by_resource_owner(owner) = where(resource_owner_id: owner)

        def revoke_all_for(application_id, owner, *)
          by_resource_owner(owner).where(application_id: application_id).update_all(revoked_at: Time.current)
        end
      end

      def revoke(*) = update_attribute(:revoked_at, Time.current)

      %i[revoked? expired? accessible? acceptable? includes_scope? expires_in_seconds expires_at scopes scopes_string
         plaintext_token plaintext_refresh_token token_type].each { |name| define_method(name) { |*| FlowStub.value } }
    end
  end

  module Orm
    module ActiveRecord
      module Mixins
        module AccessGrant
          extend ActiveSupport::Concern
          include Models::Token

          included do
            self.table_name = "oauth_access_grants"
            belongs_to :application, class_name: Doorkeeper.class_name(:application), optional: true
          end
        end

        module AccessToken
          extend ActiveSupport::Concern
          include Models::Token

          attr_writer :use_refresh_token

          included do
            self.table_name = "oauth_access_tokens"
            belongs_to :application, class_name: Doorkeeper.class_name(:application), optional: true
            if Options.given[:use_polymorphic_resource_owner]
              belongs_to :resource_owner, polymorphic: true,
                                          optional: true
            end
          end

          class_methods do
            def by_refresh_token(token) = find_by(refresh_token: token)
            def active_for(owner) = by_resource_owner(owner).where(revoked_at: nil)
            def authorized_tokens_for(_application_id, owner) = active_for(owner)
            def last_authorized_token_for(_application_id, owner) = active_for(owner).first
            def matching_token_for(_application, owner, *) = active_for(owner).first
            def create_for(**) = create!(FlowStub.value)

            def find_or_create_for(*, **)
              (matching_token_for(nil, FlowStub.value) if Doorkeeper.reuse_access_token?) || create_for
            end
          end

          def revoke_previous_refresh_token!
            return unless FlowStub.defines?(self, :previous_refresh_token)

            update_attribute(:previous_refresh_token, "") if FlowStub.maybe("it is the first use of a refreshed token")
          end
        end

        module Application
          extend ActiveSupport::Concern

          included do
            self.table_name = "oauth_applications"
            tokens = { class_name: Doorkeeper.class_name(:access_token), foreign_key: :application_id }
            has_many :access_grants, class_name: Doorkeeper.class_name(:access_grant), foreign_key: :application_id,
                                     dependent: :delete_all
            has_many :access_tokens, dependent: :delete_all, **tokens
            has_many :authorized_tokens, **tokens
            belongs_to :owner, polymorphic: true, optional: true if Options.given[:enable_application_owner]
            validates :name, :secret, :uid, presence: true
            validates :uid, uniqueness: true
            before_validation :generate_uid, :generate_secret, on: :create
          end

          class_methods do
            def by_uid(uid) = find_by(uid: uid)
            def by_uid_and_secret(uid, _secret) = by_uid(uid)
            def authorized_for(_owner) = all
            def ordered_by(*) = all

            def revoke_tokens_and_grants_for(id, owner)
              Doorkeeper.access_token_model.revoke_all_for(id, owner)
              Doorkeeper.access_grant_model.revoke_all_for(id, owner)
            end
          end

          def renew_secret = (self.secret = FlowStub.value)
          def plaintext_secret = FlowStub.value

          private

          def generate_uid = (self.uid = FlowStub.value)
          def generate_secret = renew_secret
        end
      end
    end
  end

  def self.class_name(model) = Options.given.fetch(:"#{model}_class", "Doorkeeper::#{model.to_s.camelize}").to_s

  class AccessGrant < ::ActiveRecord::Base; end
  class AccessToken < ::ActiveRecord::Base; end
  class Application < ::ActiveRecord::Base; end

  module Rails
    module Helpers
      def doorkeeper_authorize!(*)
        doorkeeper_token.revoke_previous_refresh_token! if Doorkeeper.use_refresh_token?
        doorkeeper_render_error unless valid_doorkeeper_token?
      end

      def doorkeeper_unauthorized_render_options(**) = nil
      def doorkeeper_forbidden_render_options(**) = nil
      def valid_doorkeeper_token? = doorkeeper_token&.acceptable?(FlowStub.value)

      private

      def doorkeeper_token = FlowStub.stored(Doorkeeper.access_token_model)

      def doorkeeper_render_error
        if Doorkeeper.raises?
          raise Errors::TokenExpired if FlowStub.maybe("the token has expired")
          raise Errors::TokenRevoked if FlowStub.maybe("the token is revoked")
          raise Errors::TokenUnknown if FlowStub.maybe("the token is unknown")

          raise Errors::TokenForbidden
        elsif FlowStub.maybe("the token is missing, expired or revoked")
          doorkeeper_unauthorized_render_options(error: FlowStub.value)
          head :unauthorized
        else
          options = doorkeeper_forbidden_render_options(error: FlowStub.value)
          head(options && options[:respond_not_found_when_forbidden] ? :not_found : :forbidden)
        end
      end
    end
  end

  module Helpers
    # The blocks that the app configures take the place of these.
    module Controller
      def authenticate_resource_owner! = current_resource_owner
      def current_resource_owner = FlowStub.unknown
      def authenticate_admin! = head(:forbidden)
      def resource_owner_from_credentials = nil
      def skip_authorization? = false
      def enforce_content_type = (head :unsupported_media_type if FlowStub.maybe("the body is not a form"))

      %i[before_successful_authorization after_successful_authorization before_successful_strategy_response
         after_successful_strategy_response custom_access_token_expires_in
         custom_introspection_response].each { |name| define_method(name) { |*| nil } }
    end
  end

  # The superclasses of these two are given once the app has named them.
  class ApplicationController
    include Helpers::Controller
  end

  class ApplicationMetalController
    include Helpers::Controller
  end

  class TokensController < ApplicationMetalController
    def create
      before_successful_authorization(self, FlowStub.value)
      owner = resource_owner_from_credentials if Doorkeeper.password? && FlowStub.maybe("the grant is a password")
      return head(:unauthorized) if FlowStub.maybe("the client is unknown")
      return head(:bad_request) if FlowStub.maybe("the grant is not valid")

      issue_token(owner)
      after_successful_authorization(self, FlowStub.value)
      head :ok
    end

    def revoke
      return head(:forbidden) unless FlowStub.maybe("the client may revoke the token")

      revoke_token
      head :ok
    end

    def introspect
      return head(:unauthorized) if FlowStub.maybe("the client is unknown")
      return head(:bad_request) if FlowStub.maybe("there are no credentials")

      custom_introspection_response(token, FlowStub.value)
      head :ok
    end

    private

    def token = Doorkeeper.access_token_model.by_token(params[:token])
    def revoke_token = (token.revoke if token&.accessible?)

    def issue_token(owner)
      custom_access_token_expires_in(FlowStub.value)
      if Doorkeeper.authorization_code? && FlowStub.maybe("the grant is an authorization code")
        exchange(FlowStub.stored(Doorkeeper.access_grant_model))
      elsif Doorkeeper.use_refresh_token? && FlowStub.maybe("the grant is a refresh token")
        exchange(token)
      else
        Doorkeeper.access_token_model.find_or_create_for(resource_owner: owner)
      end
      before_successful_strategy_response(FlowStub.value)
      after_successful_strategy_response(FlowStub.value, FlowStub.value)
    end

    def exchange(grant)
      grant.transaction do
        grant.revoke
        Doorkeeper.access_token_model.find_or_create_for
      end
    end
  end

  class TokenInfoController < ApplicationMetalController
    def show = head(doorkeeper_token&.accessible? ? :ok : :unauthorized)
  end

  class AuthorizationsController < ApplicationController
    def new
      return render_error unless FlowStub.maybe("the request can be authorized")

      skip_authorization? || FlowStub.maybe("a token was already granted") ? create : render(:new)
    end

    def create
      return head(FlowStub.maybe("the client is unknown") ? :unauthorized : :bad_request) unless authorize_response

      redirect_or_render(FlowStub.value)
    end

    def show = render(:show)
    def destroy = FlowStub.maybe("the request is valid") ? redirect_or_render(FlowStub.value) : head(:bad_request)

    private

    def pre_auth = FlowStub.value
    def redirect_or_render(_response) = Doorkeeper.api_only? ? head(:ok) : redirect_to(FlowStub.value)

    def render_error
      return head(:ok) if Doorkeeper.shows_errors_as_ok?

      head(FlowStub.maybe("the client is unknown") ? :unauthorized : :bad_request)
    end

    def authorize_response
      return unless FlowStub.maybe("the request can be authorized")

      before_successful_authorization(self, FlowStub.value)
      if Doorkeeper.implicit? && FlowStub.maybe("a token is asked for")
        Doorkeeper.access_token_model.find_or_create_for
      else
        Doorkeeper.access_grant_model.create!(FlowStub.value)
      end
      after_successful_authorization(self, FlowStub.value)
      true
    end
  end

  class ApplicationsController < ApplicationController
    def index
      @applications = Doorkeeper.application_model.all
      head(page? ? :ok : :no_content)
    end

    def show = render(:show)
    def edit = render(:edit)
    def new = (@application = Doorkeeper.application_model.new)

    def create
      @application = Doorkeeper.application_model.new(application_params)
      respond_to_save(@application.save)
    end

    def update = respond_to_save(@application.update(application_params))

    def destroy
      @application.destroy
      page? ? redirect_to(FlowStub.value) : head(:no_content)
    end

    private

    def page? = FlowStub.maybe("the format is html")
    def set_application = (@application = Doorkeeper.application_model.find(params[:id]))
    def application_params = params.require(:doorkeeper_application).permit(:name, :redirect_uri, :scopes)

    def respond_to_save(is_saved)
      return head(page? ? :ok : :unprocessable_entity) unless is_saved

      page? ? redirect_to(FlowStub.value) : head(:ok)
    end
  end

  class AuthorizedApplicationsController < ApplicationController
    def index = (@applications = Doorkeeper.application_model.authorized_for(current_resource_owner))

    def destroy
      Doorkeeper.application_model.revoke_tokens_and_grants_for(params[:id], current_resource_owner)
      FlowStub.maybe("the format is html") ? redirect_to(FlowStub.value) : head(:no_content)
    end
  end
end

module ActionDispatch
  module Routing
    class Mapper
      def use_doorkeeper(options = {}, &block)
        given = Doorkeeper::Options.given.merge!(controllers: {}, skipped: [])
        Doorkeeper::Options.instance_eval(&block) if block
        named = (%i[authorizations tokens applications authorized_applications token_info] - given[:skipped])
                .index_with { |name| given[:controllers][name] || "doorkeeper/#{name}" }
        scope options[:scope] || "oauth", as: "oauth" do
          if named[:authorizations]
            get "authorize/native", controller: named[:authorizations], action: :show
            get "authorize", controller: named[:authorizations], action: :new, as: :authorization
            delete "authorize", controller: named[:authorizations], action: :destroy
            post "authorize", controller: named[:authorizations], action: :create
          end
          if named[:tokens]
            post "token", controller: named[:tokens], action: :create
            post "revoke", controller: named[:tokens], action: :revoke
            if given[:allow_token_introspection] != false
              post "introspect", controller: named[:tokens],
                                 action: :introspect
            end
          end
          resources :applications, controller: named[:applications] if named[:applications]
          if named[:authorized_applications]
            resources :authorized_applications, only: %i[index destroy], controller: named[:authorized_applications]
          end
          get "token/info", controller: named[:token_info], action: :show if named[:token_info]
        end
      end
    end
  end
end

ActiveSupport.on_load(:action_controller) { include Doorkeeper::Rails::Helpers }

FlowStub.after_initializers do
  module Doorkeeper # rubocop:disable Lint/ConstantDefinitionInBlock
    given = Options.given
    base = given.fetch(:base_controller, given[:api_only] ? "ActionController::API" : "ActionController::Base")
    metal = given.fetch(:base_metal_controller, "ActionController::API")
    class ApplicationController < base.to_s.constantize; end
    class ApplicationMetalController < metal.to_s.constantize; end

    ApplicationMetalController.before_action :enforce_content_type if given[:enforce_content_type]
    AuthorizationsController.before_action :authenticate_resource_owner!
    AuthorizedApplicationsController.before_action :authenticate_resource_owner!
    ApplicationsController.before_action :authenticate_admin!
    ApplicationsController.before_action :set_application, only: %i[show edit update destroy]

    AccessGrant.include Orm::ActiveRecord::Mixins::AccessGrant
    AccessToken.include Orm::ActiveRecord::Mixins::AccessToken
    Application.include Orm::ActiveRecord::Mixins::Application
    %i[access_grant access_token application].each do |name|
      model = class_name(name).constantize
      define_singleton_method("#{name}_model") { model }
    end

    flows = given.fetch(:grant_flows, %w[authorization_code client_credentials])
    answers = %w[authorization_code password implicit].index_with { |flow| flows.include?(flow) }
    %i[api_only use_refresh_token reuse_access_token].each { |name| answers[name] = given.key?(name) }
    answers[:raises] = given[:handle_auth_errors] == :raise
    answers[:shows_errors_as_ok] = !given[:api_only] && FlowStub.before?("doorkeeper", "5.7")
    answers.each { |name, answer| define_singleton_method("#{name}?") { answer } }
  end
end
