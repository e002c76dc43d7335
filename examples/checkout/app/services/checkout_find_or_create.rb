# frozen_string_literal: true

class CheckoutFindOrCreate < ApplicationService
  attr_reader :cart

  def initialize(cart)
    super()
    @cart = cart
  end

  def call
    Checkout.transaction do
      cart.lock!
      checkout = Checkout.find_pending_or_successful(cart)
      if checkout.persisted?
        checkout.touch
        checkout
      else
        Checkout.create!(cart: cart, amount_cents: cart.total_cents)
      end
    end
  end
end
