//! From `VERB /path`, as people type or paste it, to routes.

use flow_core::App;
use flow_core::document::RouteEntry;
use flow_core::rails::routes::matching;
use flow_core::workers::Interrupt;

use crate::routes::{app, draw};

const ROUTES: &str = r#"
    root "pages#root"
    get "home", to: "pages#partner", constraints: { subdomain: "partner" }
    get "home", to: "pages#guest"
    get "home", to: "pages#never"
    resources :orders, only: %i[new show create]
    get "sites/:host", to: "pages#site", host: /(?!new)[a-z.]+/i
    get "(:locale)/café", to: "pages#cafe", locale: /en|fr/
    get "gems/:name", to: "pages#gem", constraints: { name: Names.pattern }
    get "raw", to: "pages#raw", format: false
    match "files/*path", to: "pages#file", via: :all
"#;

fn actions(routes: &[RouteEntry], text: &str) -> Option<String> {
    let found = matching(routes, text)?;
    Some(found.iter().map(|route| route.action.unwrap().as_str()).collect::<Vec<_>>().join(" "))
}

#[test]
fn finds_what_rails_would_try() {
    let (routes, _) = draw(&app(ROUTES, &[]));
    let cases = [
        ("GET /orders/new", "new"),
        ("GET /orders/:id", "show"),
        ("GET /orders/{order_id}", "show"),
        ("GET /orders/:id(.:format)", "show"),
        ("get /Orders/7/", "show"),
        ("HEAD orders/7.json?a=/b#c", "show"),
        (r#"Started POST "/orders" for 127.0.0.1 at 2024-01-01"#, "create"),
        (r#"10.0.0.1 - - "POST /orders HTTP/1.1" 201"#, "create"),
        ("method=POST path=/orders format=html", "create"),
        ("https://shop.example.com:3000", "root"),
        ("GET localhost:3000/orders/7", "show"),
        ("GET /home", "partner guest"),
        ("GET https://partner.example.com/home", "partner"),
        ("GET https://www.example.com/home", "guest"),
        ("GET /sites/Example.com", "site"),
        ("GET /sites/new", ""),
        ("GET /gems/a.b.c", "gem"),
        ("GET /fr/café", "cafe"),
        ("GET /caf%c3%a9", "cafe"),
        ("GET /de/café", ""),
        ("GET /FR/café", ""),
        ("GET /raw.json", ""),
        ("DELETE /files/a/b.tar.gz", "file"),
        ("DELETE /orders/7", ""),
    ];
    for (text, expected) in cases {
        assert_eq!(actions(&routes, text).as_deref(), Some(expected), "{text}");
    }
    for text in ["OrdersController#show", "admin/orders#show", "/srv/app/order.rb:12", "Get", ""] {
        assert_eq!(actions(&routes, text), None, "{text}");
    }
}

#[test]
fn a_url_made_from_a_pattern_finds_its_route_and_one_with_another_ending_does_not() {
    let mut random = fastrand::Rng::with_seed(3);
    let parts = [
        ("/a-b", "/a-b"),
        ("/:id", "/7"),
        ("(/:page)", ""),
        ("(/p/:n)", "/p/2"),
        ("/*rest", "/x/y"),
        ("/v:n", "/v1"),
        ("/a+b", "/a+b"),
    ];
    for _ in 0..100 {
        let (pattern, url): (String, String) =
            (0..random.usize(..5)).map(|_| parts[random.usize(..parts.len())]).unzip();
        let routes =
            [RouteEntry { verb: "GET".into(), path: format!("{pattern}/end").into(), ..RouteEntry::default() }];
        let ending = ["", "/", ".json", "?q=a.b/c"][random.usize(..4)];
        let count = |text: String| matching(&routes, &text).unwrap().len();
        let texts = [
            format!("GET {url}/end{ending}"),
            format!("GET {pattern}/end"),
            format!("GET {url}/end/more"),
            format!("PUT {url}/end"),
        ];
        assert_eq!(texts.map(count), [1, 1, 0, 0], "{pattern} {url}{ending}");
    }
}

#[test]
fn any_text_is_answered_with_routes_of_its_verb() {
    let (routes, _) = draw(&app(ROUTES, &[]));
    let mut random = fastrand::Rng::with_seed(4);
    let pieces = ["/", "orders", "files", "://", "%", "é", "(", ")", ":", "*", "{", "?", ".", "\"", "@", "\0"];
    for _ in 0..500 {
        let url: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let found = matching(&routes, &format!("POST /{url}")).unwrap();
        assert!(found.iter().all(|route| route.verb == "POST" || route.verb == "ANY"), "{url}");
    }
}

#[test]
fn a_flow_goes_past_a_mounted_app_and_says_so() {
    let controller =
        [("app/controllers/a_controller.rb", "class AController < ActionController::Base; def b; end; end")];
    let app =
        App::from_sources(app("mount Docs::Web => '/'\nget 'a/b'", &controller), None, &Interrupt::default()).unwrap();
    let flow = app.flow("GET /a/b", &Default::default()).unwrap();
    assert_eq!(flow.steps[0].id.unwrap(), "AController#b");
    assert_eq!(flow.diagnostics[0].message, "the request is first offered to Docs::Web");
    assert!(app.flow("GET /other", &Default::default()).unwrap_err().to_string().contains("goes to Docs::Web"));
}

#[test]
fn of_routes_that_a_url_cannot_decide_the_likeliest_is_first() {
    let drawn = r#"
        match "(*rest)", to: "pages#local", via: :all if Rails.env.development?
        constraints(host: /pixel/) { get ":code", to: "pages#pixel" }
        constraints(Staff) { get "shelf", to: "pages#staff" }
        constraints(Member) { get "shelf", to: "pages#member" }
    "#;
    let (routes, _) = draw(&app(drawn, &[]));
    assert_eq!(actions(&routes, "GET /shelf").unwrap(), "staff member pixel local");
    assert_eq!(actions(&routes, "GET https://example.com/shelf").unwrap(), "staff member local");
}
