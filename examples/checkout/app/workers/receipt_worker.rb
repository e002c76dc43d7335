# frozen_string_literal: true

class ReceiptWorker
  include Sidekiq::Worker

  def perform(checkout_id)
    CheckoutMailer.receipt(Checkout.find(checkout_id)).deliver_now
  end
end
