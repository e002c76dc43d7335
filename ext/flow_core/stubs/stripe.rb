# frozen_string_literal: true

# gem: stripe
# signs: Stripe

actions = %w[
  create retrieve update delete list search save refresh accept approve attach cancel capture close confirm decline
  detach expire migrate pay persons reject release resume reverse verify verify_microdeposits apply_customer_balance
  increment_authorization delete_discount finalize_* mark_uncollectible send_invoice void_* add_lines remove_lines
  update_lines create_* list_* retrieve_* next_page previous_page deauthorize
]
request = { io: "http", service: "Stripe", gives: "Stripe.object" }

# Checking a webhook and building an object from its payload send nothing.
FlowStub.client "Stripe::*", methods: %w[construct_* convert_to_stripe_object parse_*], gives: "Stripe.object"
FlowStub.client "Stripe::*Error", "Stripe::Webhook", "Stripe::Webhook::*", "Stripe::Util", "Stripe::StripeObject",
                "Stripe::StripeConfiguration", gives: "Stripe.value"
FlowStub.client "Stripe::*", "Stripe.object", methods: %w[metadata id to_h to_hash as_json to_json to_s keys values],
                                              gives: "Stripe.value"
FlowStub.client "Stripe::*", "Stripe.object", methods: %w[auto_paging_each], yields: "Stripe.object", **request
FlowStub.client "Stripe.object", methods: %w[each first last []], gives: "Stripe.object", yields: "Stripe.object"
FlowStub.client "Stripe::*", "Stripe.object", methods: actions, **request

# On a class these are requests too. On a response, some are readers.
FlowStub.client "Stripe::*", methods: %w[update_* delete_* upcoming* preview pdf token raw_request],
                             except: %w[update_attributes], **request
FlowStub.client "Stripe", methods: %w[raw_request], **request
