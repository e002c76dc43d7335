# frozen_string_literal: true

# gem: octokit
# signs: Octokit

local = %w[
  *= configure setup reset! reset_agent options same_options? agent last_response *_authenticated? access_token
  bearer_token client_id client_secret login *_endpoint auto_paginate per_page middleware connection_options
  user_agent authorize_url
]

FlowStub.client "Octokit", methods: %w[client], gives: "Octokit::Client"
FlowStub.client "Octokit::Client", methods: %w[as_app], yields: "Octokit::Client"
FlowStub.client "Octokit", "Octokit::*Client", methods: local, gives: "Octokit.value"
FlowStub.client "Octokit", "Octokit::*Client", io: "http", service: "GitHub"
