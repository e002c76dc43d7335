# frozen_string_literal: true

class Checkout < ApplicationRecord
  belongs_to :cart

  validates :amount_cents, numericality: { greater_than: 0 }

  before_create :assign_reference

  def self.find_pending_or_successful(cart)
    where(state: %w[pending paid]).find_or_initialize_by(cart: cart)
  end

  def paid?
    state == "paid"
  end

  private

  def assign_reference
    self.reference = SecureRandom.alphanumeric(8).upcase
  end
end
