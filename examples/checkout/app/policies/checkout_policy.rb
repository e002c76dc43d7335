# frozen_string_literal: true

class CheckoutPolicy
  def initialize(customer, checkout)
    @customer = customer
    @checkout = checkout
  end

  def receipt?
    @checkout.cart.customer_id == @customer.id
  end
end
