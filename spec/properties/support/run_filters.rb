# frozen_string_literal: true

# Loads the controllers in the files given, runs each action on standard input with real Rails, and prints the
# filters that started: once with `on?` false and once with it true.

require "action_controller"
require "json"

RAN = Queue.new
ARGV.each { |path| load path }

answers = JSON.parse($stdin.read).map do |entry_point|
  controller, action = entry_point.split("#")
  ["/", "/?on=1"].map do |url|
    Object.const_get(controller).action(action).call(Rack::MockRequest.env_for(url))
    Array.new(RAN.size) { RAN.pop }
  end
end
puts JSON.generate(answers)
