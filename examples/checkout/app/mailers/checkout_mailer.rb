# frozen_string_literal: true

class CheckoutMailer < ActionMailer::Base
  default from: "shop@example.com"

  def receipt(checkout)
    mail to: checkout.cart.customer.email, subject: "Your receipt", body: "Checkout #{checkout.reference} is paid."
  end
end
