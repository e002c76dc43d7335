# frozen_string_literal: true

Rails.application.routes.draw do
  resources :checkouts, only: %i[create show destroy]
  resources :receipts, only: :update
end
