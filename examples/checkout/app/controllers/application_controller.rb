# frozen_string_literal: true

class ApplicationController < ActionController::API
  before_action :authenticate

  rescue_from ActiveRecord::RecordInvalid, with: :render_invalid

  private

  def authenticate
    @customer = Customer.find_by(token: request.headers["X-Token"])
    head :unauthorized unless @customer
  end

  def render_created(record)
    render json: record, status: :created
  end

  def render_invalid(error)
    render json: { errors: error.record.errors.full_messages }, status: 422
  end
end
