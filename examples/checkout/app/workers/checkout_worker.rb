# frozen_string_literal: true

class CheckoutWorker
  include Sidekiq::Worker

  def perform(checkout_id)
    checkout = Checkout.find(checkout_id)
    return if checkout.paid?

    checkout.update!(state: "paid")
    CheckoutMailer.receipt(checkout).deliver_later
  end
end
