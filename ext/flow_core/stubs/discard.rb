# frozen_string_literal: true

# gem: discard
# signs: Discard

module Discard
  class DiscardError < StandardError; end
  class RecordNotDiscarded < DiscardError; end
  class RecordNotUndiscarded < DiscardError; end

  module Model
    extend ActiveSupport::Concern

    included do
      class_attribute :discard_column, default: :discarded_at
      %i[kept undiscarded discarded with_discarded].each { |name| scope name, -> { all } }
      define_model_callbacks :discard, :undiscard
    end

    def discard
      return false if FlowStub.maybe("it is already discarded")

      run_callbacks(:discard) { update_attribute(self.class.discard_column, Time.current) }
    end
  end
end
