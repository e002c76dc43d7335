# frozen_string_literal: true

# gem: elasticsearch
# signs: Elasticsearch

namespaces = %w[cat cluster dangling_indices features indices ingest nodes remote security shutdown snapshot tasks]

request = { io: "http", service: "Elasticsearch" }

FlowStub.client "Elasticsearch::Client", methods: %w[new] + namespaces, gives: "Elasticsearch::Client"
FlowStub.client "Elasticsearch::Client", methods: %w[transport *=], gives: "Elasticsearch.settings"
FlowStub.client "Elasticsearch::Client", methods: %w[count], **request
FlowStub.client "Elasticsearch::Client", **request
