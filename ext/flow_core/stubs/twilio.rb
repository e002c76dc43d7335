# frozen_string_literal: true

# gem: twilio-ruby
# signs: Twilio

request = { io: "http", service: "Twilio", gives: "Twilio.record", yields: "Twilio.record" }

# The calls before the last, as in `client.verify.v2.services(sid)`, only build a path.
actions = %w[create fetch update delete list stream each page get_page request *_with_metadata]
FlowStub.client "Twilio::REST::Client", methods: actions, **request
FlowStub.client "Twilio.record", methods: %w[each first last], gives: "Twilio.record", yields: "Twilio.record"
FlowStub.client "Twilio.record", methods: %w[fetch update delete], **request
FlowStub.client "Twilio.record", gives: "Twilio.value"
