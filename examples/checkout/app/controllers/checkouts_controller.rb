# frozen_string_literal: true

class CheckoutsController < ApplicationController
  before_action :load_cart, only: :create
  before_action :load_checkout, except: :create

  def create
    checkout = CheckoutFindOrCreate.call(@cart)
    CheckoutWorker.perform_async(checkout.id)
    render_created(checkout)
  end

  def show
    render json: @checkout
  end

  def destroy
    return head :conflict if @checkout.paid?

    @checkout.destroy!
    head :no_content
  end

  private

  def load_cart
    @cart = @customer.carts.find(params.require(:cart_id))
  end

  def load_checkout
    @checkout = @customer.checkouts.find(params[:id])
  end
end
