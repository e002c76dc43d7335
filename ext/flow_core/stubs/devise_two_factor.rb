# frozen_string_literal: true

# gem: devise-two-factor
# signs: validate_and_consume_otp! otp_required_for_login otp_secret_encryption_key generate_otp_secret
# signs: generate_otp_backup_codes! invalidate_otp_backup_code! otp_provisioning_uri

module Devise
  module Models
    module Authenticatable
      def backup_code_valid? = false
    end

    module TwoFactorAuthenticatable
      extend ActiveSupport::Concern
      include DatabaseAuthenticatable

      attr_accessor :otp_attempt

      class_methods do
        def generate_otp_secret(*) = FlowStub.value
      end

      def validate_and_consume_otp!(_code, _options = {})
        FlowStub.maybe("the code is right") ? consume_otp! : false
      end

      # Signing in checks the code before the password.
      def credentials_valid? = (!otp_required_for_login || second_factor_valid?) && super
      def second_factor_valid? = validate_and_consume_otp!(FlowStub.value) || backup_code_valid?

      %i[otp current_otp current_otp_timestep otp_provisioning_uri].each do |name|
        define_method(name) { |*| FlowStub.value }
      end

      protected

      def consume_otp!
        return false if FlowStub.maybe("the code has been used")

        self.consumed_timestep = current_otp_timestep
        save(validate: false)
      end
    end

    module TwoFactorBackupable
      def generate_otp_backup_codes!
        self.otp_backup_codes = FlowStub.value
      end

      def backup_code_valid? = invalidate_otp_backup_code!(FlowStub.value) && save!

      def invalidate_otp_backup_code!(_code)
        return false unless FlowStub.maybe("it is a backup code")

        self.otp_backup_codes = FlowStub.value
        save!(validate: false) if saves_used_backup_code?
        true
      end

      if FlowStub.before?("devise-two-factor", "6.0")
        def saves_used_backup_code? = false
      else
        def saves_used_backup_code? = true
      end
    end
  end
end
