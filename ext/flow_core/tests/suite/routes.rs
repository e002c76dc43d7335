//! Route files in, a table out. The plain DSL is also compared with real Rails, in spec/properties.

use std::sync::Arc;

use flow_core::document::{Diagnostic, RouteEntry};
use flow_core::rails;
use flow_core::render::{self, Format};
use flow_core::source::{ExtractedRoute, Extraction, Sources};
use flow_core::syntax::File;
use flow_core::workers::{Interrupt, on_large_stack};

pub fn app(routes: &str, others: &[(&str, &str)]) -> Sources {
    Sources::in_memory(
        &[&[("config/routes.rb", &*format!("Rails.application.routes.draw do\n{routes}\nend"))], others].concat(),
    )
}

pub fn draw(sources: &Sources) -> (Vec<RouteEntry>, Vec<Diagnostic>) {
    let booted = on_large_stack(|| {
        let files = sources.files.iter().map(|file| Arc::new(File::parse(file.path, file.bytes.clone())));
        rails::boot(files.collect(), sources, &Interrupt::default())
    });
    let (program, rails) = booted.unwrap();
    (rails.routes, program.diagnostics)
}

/// `expected` has a line for each route, then one for each diagnostic.
#[track_caller]
fn check(sources: Sources, expected: &str) {
    let (routes, diagnostics) = draw(&sources);
    let rows = routes.iter().map(|route| {
        let constraints: String = route.constraints.iter().map(|constraint| format!(" [{constraint}]")).collect();
        format!("{} {} {}{constraints}", route.verb, route.path, route.target().replace("Controller#", "#"))
    });
    let actual: Vec<_> =
        rows.chain(diagnostics.iter().map(|it| format!("{}: {}", it.line.unwrap_or(0), it.message))).collect();
    assert_eq!(actual, expected.trim().lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn a_namespace_ends_with_its_block_and_rails_root_is_no_route() {
    let routes = r#"namespace(:ops) { resources :queues, only: :index }
        get "docs", to: "docs#index", defaults: { dir: Rails.root.to_s }
        get "carts/items", to: "carts/items#index""#;
    check(
        app(routes, &[]),
        "GET /ops/queues Ops::Queues#index\nGET /docs Docs#index\nGET /carts/items Carts::Items#index",
    );
}

#[test]
fn names_controllers_with_the_apps_inflections() {
    let inflections = [(
        "config/initializers/inflections.rb",
        "ActiveSupport::Inflector.inflections { |words| words.acronym 'SMS' }",
    )];
    check(app("post 'sms', to: 'sms/replies#create'", &inflections), "POST /sms SMS::Replies#create");
}

#[test]
fn an_api_only_app_has_no_form_routes() {
    let application = [("config/application.rb", "class App < Rails::Application; config.api_only = true; end")];
    check(app("resource :key, except: %i[update destroy]", &application), "GET /key Keys#show\nPOST /key Keys#create");
}

#[test]
fn reads_routes_from_other_files_however_they_are_named() {
    let routes = r#"namespace(:a) { draw :drawn }
        instance_eval(File.read(Rails.root.join("config", "routes", "read.rb")))
        Dir[Rails.root.join("config/routes/all/**/*.rb")].sort.each { |file| load file }
        draw :missing"#;
    let files = [
        ("config/routes/drawn.rb", "get 'x/drawn'\ndraw :drawn"),
        ("config/routes/read.rb", "get 'x/read'"),
        ("config/routes/all/one.rb", "get 'x/globbed'"),
        ("config/routes/whole.rb", "Rails.application.routes.draw { get 'x/whole' }"),
        ("config/routes/unused.rb", "get 'x/unused'"),
        (
            "config/initializers/more.rb",
            "Rails.application.routes.append { get 'x/last' }\nRails.application.routes.prepend { get 'x/first' }",
        ),
        ("a_plugin/config/routes.rb", "get 'x/plugin'"),
    ];
    check(
        app(routes, &files),
        "GET /x/first X#first
         GET /a/x/drawn A::X#drawn
         GET /x/read X#read
         GET /x/globbed X#globbed
         GET /x/plugin X#plugin
         GET /x/whole X#whole
         GET /x/last X#last
         2: config/routes/drawn.rb draws itself
         5: the route file that is read here was not found
         1: no `draw` that could be replayed names this file, so its routes are missing",
    );
}

#[test]
fn runs_the_apps_own_route_helpers() {
    let routes = "extend Listing\ndef ping(name) = get(name, to: 'pings#show')\nlisting(:books) { get :top, on: :collection }\nping 'up'";
    let helper = [("lib/listing.rb", "module Listing; def listing(name, &) = resources(name, only: :index, &); end")];
    check(app(routes, &helper), "GET /books/top Books#top\nGET /books Books#index\nGET /up Pings#show");
}

#[test]
fn follows_an_apps_own_draw_and_reports_a_gems() {
    let files = [
        (
            "config/initializers/draw.rb",
            r#"class ActionDispatch::Routing::Mapper
                 def draw(name)
                   path = Rails.root.join("config/routes/#{name}_routes.rb")
                   instance_eval(File.read(path)) if File.exist?(path)
                 end
               end"#,
        ),
        ("config/routes/a_routes.rb", "get 'a/b'"),
        ("store/config/routes.rb", "Store::Engine.add_routes { get 'c/d' }"),
    ];
    check(
        app("draw :a", &files),
        "GET /a/b A#b\n1: the routes that `add_routes` draws here depend on code that cannot be replayed",
    );
}

#[test]
fn puts_an_engines_routes_under_its_mount() {
    let routes = r#"mount Blog::Engine => "/news", constraints: { subdomain: "www" }
        mount Sidekiq::Web, at: "jobs" if Rails.env.development?
        get "old", to: redirect("/news")
        get "bare", to: PagesController.action(:show)"#;
    let files = [
        (
            "engines/blog/lib/blog/engine.rb",
            "module Blog; class Engine < Rails::Engine; isolate_namespace Blog; end; end",
        ),
        ("engines/blog/config/routes.rb", "Blog::Engine.routes.draw { root 'posts#index' }"),
        ("engines/idle/lib/idle.rb", "class Idle < Rails::Engine; end"),
        ("engines/idle/config/routes.rb", "Idle.routes.draw { root 'idle#index' }"),
    ];
    check(
        app(routes, &files),
        r#"GET /news Blog::Posts#index [subdomain: "www"]
           ANY /jobs Sidekiq::Web [if Rails.env.development?]
           GET /old redirect /news
           GET /bare Pages#show
           1: nothing here mounts Idle, so its routes are left out"#,
    );
}

#[test]
fn says_what_it_could_not_follow() {
    let routes = r#"localized { get "a/b" }
        ActiveAdmin.routes(self)
        Page.all.each { |page| get page.slug, to: "pages#show" }
        scope(ENV["PREFIX"]) { get "c/d" }
        get "e", to: ENV["TARGET"].to_s + "x"
        direct(:home) { route_for :root }"#;
    check(
        app(routes, &[]),
        "GET /a/b A#b [inside localized]
         GET /*?/c/d C#d
         2: `localized` is not understood, so any routes that it draws or changes are missing
         3: the routes that `routes` draws here depend on code that cannot be replayed
         4: the routes that `each` draws here depend on code that cannot be replayed
         5: a part of this path is computed, and is shown as *?
         6: the verb or the target of /e is computed or missing",
    );
}

#[test]
fn draws_devises_routes_for_the_models_modules() {
    let routes = r#"devise_for :users, skip: :passwords, path_names: { sign_in: "login" }, controllers: { sessions: "logins" }
        authenticate(:user, ->(user) { user.admin? }) { get "a/b" }
        devise_scope(:user) { get "c/d" }"#;
    let user = [(
        "app/models/user.rb",
        "class User < ActiveRecord::Base; devise :database_authenticatable, :recoverable, :confirmable; end",
    )];
    check(
        app(routes, &user),
        "GET /users/login Logins#new
         POST /users/login Logins#create
         DELETE /users/sign_out Logins#destroy
         GET /users/confirmation/new Devise::Confirmations#new
         GET /users/confirmation Devise::Confirmations#show
         POST /users/confirmation Devise::Confirmations#create
         GET /a/b A#b [authenticate :user, -> { user.admin? }]
         GET /c/d C#d",
    );
}

#[test]
fn an_extraction_fills_gaps_but_does_not_bring_back_a_removed_route() {
    let with_extraction = |routes| {
        let extracted =
            [("/a/b", "AController"), ("/old/:id", "AController"), ("/old/new", "AController"), ("/gem", "gem/keys")];
        let extracted = extracted.map(|(path, key)| ExtractedRoute {
            verb: "GET".into(),
            path: path.into(),
            controller: key.into(),
            action: "b".into(),
        });
        let mut sources = app(routes, &[("app/controllers/a_controller.rb", "class AController; end")]);
        sources.extraction = Some(Extraction { routes: extracted.into(), ..Extraction::default() });
        sources
    };
    check(
        with_extraction("use_gem\nget 'a/b'"),
        "GET /gem Gem::Keys#b
         GET /old/new A#b
         GET /old/:id A#b
         GET /a/b A#b
         2: `use_gem` is not understood, so any routes that it draws or changes are missing",
    );
    check(
        with_extraction("get 'a/b'"),
        "GET /a/b A#b
         GET /gem Gem::Keys#b
         0: the extraction has routes, such as GET /old/:id, that the route files do not draw; they are left out",
    );
}

#[test]
fn a_concern_that_never_ends_is_cut_off() {
    let (routes, diagnostics) =
        draw(&app("get 'a/b'\nconcern(:loop) { 2.times { scope('x') { concerns :loop } } }\nconcerns :loop", &[]));
    assert_eq!(routes.len(), 1);
    assert!(diagnostics.iter().any(|diagnostic| diagnostic.kind == "limit"));
}

#[test]
fn renders_the_table_with_its_text_kept_as_text() {
    let (routes, _) = draw(&app("get ':id', to: 'a#b', id: /x|y/\ndelete 'old', to: redirect(\"/\\e[2J\")", &[]));
    assert_eq!(
        render::routes(&routes, Format::Tree),
        "GET     /:id  AController#b        id: /x|y/\nDELETE  /old  redirect /\\u{1b}[2J\n"
    );
    assert!(render::routes(&routes, Format::Markdown).contains("\n| GET | /:id | AController#b | id: /x\\|y/ |\n"));
    assert_eq!(serde_json::from_str::<Vec<RouteEntry>>(&render::routes(&routes, Format::Json)).unwrap(), routes);
    assert_eq!([Format::Tree, Format::Json].map(|format| render::routes(&[], format)), ["No routes.\n", "[]\n"]);
}
