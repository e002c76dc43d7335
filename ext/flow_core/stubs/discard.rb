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

    class_methods do
      def discard_all = kept.each(&:discard)
      def discard_all! = kept.each(&:discard!)
      def undiscard_all = discarded.each(&:undiscard)
      def undiscard_all! = discarded.each(&:undiscard!)
    end

    def discarded? = FlowStub.maybe("it is discarded")
    def undiscarded? = !discarded?
    def kept? = !discarded?

    def discard
      return false if discarded?

      run_callbacks(:discard) { update_attribute(self.class.discard_column, Time.current) }
    end

    def undiscard
      return false unless discarded?

      run_callbacks(:undiscard) { update_attribute(self.class.discard_column, nil) }
    end

    def discard! = discard || raise(RecordNotDiscarded)
    def undiscard! = undiscard || raise(RecordNotUndiscarded)
  end
end
