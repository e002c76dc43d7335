# frozen_string_literal: true

# Writes a random route file. A few of them are ones that Rails refuses.
class RouteGenerator
  NAMES = %w[orders people news line_items statuses].freeze
  RESOURCE_OPTIONS = [
    "only: %i[index show]", "only: :new", "only: []", "except: %i[edit update]", 'path: "at"', 'path: ""',
    'controller: "other"', "module: :deep", "param: :slug", "as: :things", "shallow: true",
    "shallow: false", 'path_names: { new: "make", edit: "change" }', 'id: /\d+/', "constraints: { id: /[a-z.]+/ }",
    "format: false", "concerns: :shared", 'shallow_path: "short"', "defaults: { format: :json }"
  ].freeze
  SCOPES = [
    "namespace :admin", 'namespace :api, path: "v1"', "namespace :staff, module: :crew", "namespace :flat, path: nil",
    'scope "in"', "scope module: :mod", 'scope path: ":tenant", as: :tenant', 'scope "(:locale)", locale: /en|fr/',
    "scope only: %i[show create]", "scope shallow: true", 'scope shallow_path: "low"', "scope format: true",
    "controller :named", "constraints(id: /[A-Z]+/)", "defaults(page: 1)", "shallow", "with_options(format: false)",
    "%w[one two].each", 'scope path_names: { new: "add" }', 'scope "a", "b"', 'scope controller: "c", action: "fixed"'
  ].freeze
  ROUTES = [
    'get "about", to: "pages#about"', 'post "pay/:id" => "payments#create"', 'get "reports/year-end"',
    'match "any", to: "pages#any", via: :all', 'match "/two/", to: "pages#two", via: %i[get put]', 'root "home#show"',
    'get "files/*path", to: "files#show"', 'get "list(/:page)", controller: "lists", action: :index',
    'delete "x/(:y)", to: "/top#drop", format: false', 'get "feed", to: "feeds#show", format: "rss"',
    'get "v:major.:minor", to: "versions#show"', 'get "café", to: "pages#cafe"', "concerns :shared, module: :with"
  ].freeze
  RESOURCE_ROUTES = [
    "get :preview", 'post "send-now"', "get :search, on: :collection", "put :lock, on: :member", "get :draft, on: :new",
    'get :show, path: "view", on: :member', "member { get :show; patch :mark }",
    'collection { get "by/:tag" => :tagged }', 'root to: "home#inside"', "nested { get :below }",
    'get "alias" => "other", action: :seen'
  ].freeze

  def initialize(seed)
    @random = Random.new(seed)
  end

  def source
    "concern(:shared) { |options| resources :notes, **options, only: %i[index show] }\n#{body(3, false)}"
  end

  private

  def body(depth, in_resource)
    Array.new(@random.rand(1..3)) { statement(depth, in_resource) }.join("\n")
  end

  def statement(depth, in_resource)
    case @random.rand(depth.zero? ? 2 : 5)
    when 0 then pick(in_resource && @random.rand(4).positive? ? RESOURCE_ROUTES : ROUTES)
    when 1 then resource
    when 2 then "#{pick(SCOPES)} do\n#{body(depth - 1, in_resource)}\nend"
    else "#{resource} do\n#{body(depth - 1, true)}\nend"
    end
  end

  def resource
    options = RESOURCE_OPTIONS.sample(@random.rand(3), random: @random).uniq { |option| option[/\w+/] }
    ["#{pick(%w[resources resources resource])} :#{pick(NAMES)}", *options].join(", ")
  end

  def pick(choices) = choices.sample(random: @random)
end
