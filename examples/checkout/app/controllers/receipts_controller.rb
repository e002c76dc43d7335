# frozen_string_literal: true

class ReceiptsController < ActionController::Base
  skip_forgery_protection
  before_action :authenticate, :authorize_checkout

  def update
    return head :conflict unless @checkout.paid?

    @checkout.touch
    ReceiptWorker.perform_async(@checkout.id) if params[:resend]
    render :show
  end

  private

  def authenticate
    @customer = Customer.find_by(token: request.headers["X-Token"])
    head :unauthorized unless @customer
  end

  def authorize_checkout
    @checkout = Checkout.find(params[:id])
    head :forbidden unless CheckoutPolicy.new(@customer, @checkout).receipt?
  end
end
