# frozen_string_literal: true

class Customer < ApplicationRecord
  has_many :carts
  has_many :checkouts, through: :carts
end
