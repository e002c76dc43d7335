# frozen_string_literal: true

require "json"

module CodebaseIndexFlow
  # A flow document as Ruby data: symbol keys, and a Symbol for the type of each operation.
  module DocumentHash
    # The keys that hold a list of operations.
    BODIES = %i[operations nested then_ops else_ops ensure_ops ops].freeze

    class << self
      def parse(json)
        type_operations(JSON.parse(json, symbolize_names: true, max_nesting: false))
      end

      def generate(keys)
        JSON.generate(keys, max_nesting: false)
      end

      # Pairs of a JSON Pointer and the JSON that belongs there, outer parts first. The extension reads 128 levels
      # at a time, which a long `elsif` chain passes.
      def json_parts(data, pointer = "")
        [[pointer, JSON.generate(data, max_nesting: 100)]]
      rescue JSON::NestingError
        inner = data.is_a?(Hash) ? data : data.each_index.zip(data)
        shell = data.is_a?(Hash) ? data.transform_values { nil } : Array.new(data.size)
        [[pointer, JSON.generate(shell)], *inner.flat_map { |key, value| json_parts(value, "#{pointer}/#{key}") }]
      end

      # A copy: the caller's data is left as it is.
      def symbolize(data)
        type_operations(with_symbol_keys(data))
      end

      private

      def with_symbol_keys(data)
        case data
        when Hash then data.to_h { |key, value| [key.is_a?(String) ? key.to_sym : key, with_symbol_keys(value)] }
        when Array then data.map { |item| with_symbol_keys(item) }
        else data
        end
      end

      def type_operations(data, operation: false)
        return data unless data.is_a?(Hash)

        data[:type] = data[:type].to_sym if operation && data[:type].is_a?(String)
        data.each do |key, list|
          list.each { |item| type_operations(item, operation: BODIES.include?(key)) } if list.is_a?(Array)
        end
      end
    end
  end
  private_constant :DocumentHash
end
