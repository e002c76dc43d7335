# frozen_string_literal: true

class Cart < ApplicationRecord
  belongs_to :customer
  has_many :checkouts
end
