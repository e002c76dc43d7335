# frozen_string_literal: true

# gem: redis redis-client redis-namespace kredis
# signs: Redis RedisClient Kredis

clients = %w[Redis Redis::Namespace Redis::Distributed Redis::Cluster]
local = %w[*= id namespace full_namespace connection connected? close disconnect!]

FlowStub.client(*clients, methods: %w[current redis with with_reconnect without_reconnect], gives: "Redis",
                          yields: "Redis")
FlowStub.client(*clients, methods: local, gives: "Redis.settings")
FlowStub.client(*clients, methods: %w[multi pipelined watch], io: "redis", yields: "Redis")
# These commands have names that every object has, so the next rule leaves them out.
FlowStub.client(*clients, methods: %w[keys scan sort], io: "redis")
FlowStub.client(*clients, io: "redis")

FlowStub.client "RedisClient", "RedisClient::*", methods: %w[multi pipelined], io: "redis", yields: "RedisClient"
FlowStub.client "RedisClient", "RedisClient::*", methods: %w[call call_* blocking_call* scan ?scan next_event],
                                                 io: "redis"
