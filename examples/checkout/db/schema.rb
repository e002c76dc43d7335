# frozen_string_literal: true

ActiveRecord::Schema.define(version: 1) do
  create_table "customers" do |t|
    t.string "email", null: false
    t.string "token", null: false
  end

  create_table "carts" do |t|
    t.integer "customer_id", null: false
    t.integer "total_cents", default: 0, null: false
  end

  create_table "checkouts" do |t|
    t.integer "cart_id", null: false
    t.integer "amount_cents", null: false
    t.string "reference"
    t.string "state", default: "pending", null: false
    t.timestamps
  end
end
