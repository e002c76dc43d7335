# frozen_string_literal: true

# Draws each route file on standard input with real Rails. Prints its table, and where some URLs lead.

require "active_support/all"
require "action_controller"
require "json"

# Two routes may not share a name, and names do not matter here.
class UnnamedRoutes < ActionDispatch::Routing::RouteSet
  def add_route(mapping, _name) = super(mapping, nil)
end

def path_of(route) = route.path.spec.to_s.delete_suffix("(.:format)")

def rows(route)
  target = ["#{route.defaults[:controller].camelize}Controller", route.defaults[:action]]
  (route.verb.presence || "ANY").split("|").map { |verb| [verb, path_of(route), *target] }
end

def url_for(route, random)
  path = route.path.spec.to_s.dup
  nil while path.sub!(/\(([^()]*)\)/) { random.rand(2).zero? ? Regexp.last_match(1) : "" }
  path.gsub(/[:*]\w+/) { %w[7 7 new en a.b rss].sample(random:) }
end

def recognize(routes, verb, url)
  request = ActionDispatch::Request.new(Rack::MockRequest.env_for(url, method: verb))
  request.path_info = ActionDispatch::Journey::Router::Utils.normalize_path(request.path_info)
  routes.router.recognize(request) { |route, _| return rows(route).first.drop(2).join("#") }
  nil
end

def requests(routes)
  random = Random.new(1)
  routes.routes.to_a.sample(5, random:).map do |route|
    request = [route.verb[/\w+/] || "POST", "/#{url_for(route, random)}".squeeze("/")]
    [request.join(" "), recognize(routes, *request)]
  end
end

answers = JSON.parse($stdin.read).map do |source|
  routes = UnnamedRoutes.new
  routes.draw { instance_eval(source) }
  { table: routes.routes.flat_map { |route| rows(route) }.uniq, requests: requests(routes) }
rescue ArgumentError, RegexpError
  nil
end
puts JSON.generate(answers)
