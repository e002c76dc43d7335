# frozen_string_literal: true

require_relative "errors"

module CodebaseIndexFlow
  # Checks what a caller gives, whether it comes from Ruby, the command line or the environment.
  module Arguments
    LARGEST_COUNT = (2**32) - 1

    # A whole number of zero or more, from an Integer or its digits. +name+ is what the caller knows it as.
    def self.count(value, name)
      digits = value.to_s.b.strip
      return [digits.to_i, LARGEST_COUNT].min if digits.match?(/\A\d+\z/)

      raise InvalidArgumentError, "#{name} must be a whole number, 0 or more, not #{value.inspect}."
    end

    def self.text(value, name)
      return value.to_s if value.is_a?(String) || value.is_a?(Symbol)

      raise InvalidArgumentError, "#{name} must be a String, not #{value.inspect}."
    end

    def self.texts(values, name)
      Array(values).map { |value| text(value, name) }
    end

    def self.path(value, name)
      return value.to_path if value.respond_to?(:to_path)

      text(value, name) unless value.nil?
    end
  end
  private_constant :Arguments
end
