# frozen_string_literal: true

# gem: braintree
# signs: Braintree

actions = %w[
  all find find_all search create create! create_* update update! update_* delete sale sale! credit credit! refund
  refund! void void! submit_for_* adjust_authorization* clone_transaction* cancel cancel! cancel_release* retry_charge
  generate accept finalize add_*_evidence remove_evidence grant revoke revoke_access_token expired expiring_between
  from_nonce package_tracking* register_domain unregister_domain registered_domains confirm_micro_transfer_amounts
]

# Webhooks are checked and parsed with no request, and what they hold is only read.
FlowStub.client "Braintree::Configuration", methods: %w[gateway], gives: "Braintree::Gateway"
FlowStub.client "Braintree::Gateway", methods: %w[webhook_* config], gives: "Braintree.value"
FlowStub.client "Braintree::Configuration", "Braintree::Webhook*", "Braintree::*Error", "Braintree::*Result",
                "Braintree::Util", gives: "Braintree.value"
FlowStub.client "Braintree::*", methods: actions, io: "http", service: "Braintree"
