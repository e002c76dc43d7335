//! What differs between releases of Rails, each tried with the Gemfile.lock of every release.

use flow_core::App;
use flow_core::source::Sources;
use flow_core::workers::Interrupt;

use crate::routes::draw;

const RELEASES: [&str; 7] = ["6.1.7", "7.0.8", "7.1.5", "7.2.2.1", "8.0.2", "8.1.0.rc1", "8.2.0.alpha"];

/// The releases, such as `7.2 8.0`, on which `holds` is true of an app with this configuration and these files.
fn releases_where(config: &str, files: &[(&str, &str)], holds: impl Fn(Sources) -> bool) -> String {
    let application = format!("class Application < Rails::Application\n{config}\nend");
    let found = RELEASES.iter().filter(|release| {
        let lock =
            format!("GEM\r\n  specs:\r\n    devise (4.9.4)\r\n      railties (5.0.0)\r\n    railties ({release})\r\n");
        let own = [("Gemfile.lock", lock.as_str()), ("config/application.rb", &application)];
        holds(Sources::in_memory(&[&own, files].concat()))
    });
    found.map(|release| &release[..3]).collect::<Vec<_>>().join(" ")
}

fn routes_where(config: &str, routes: &str, holds: impl Fn(&[flow_core::document::RouteEntry]) -> bool) -> String {
    let routes = format!("Rails.application.routes.draw do\n{routes}\nend");
    releases_where(config, &[("config/routes.rb", &routes)], |sources| holds(&draw(&sources).0))
}

/// The releases on which the flow of `entry_point`, as JSON, has `text`.
fn flows_with(config: &str, code: &str, entry_point: &str, text: &str) -> String {
    releases_where(config, &[("app/models/all.rb", code)], |sources| {
        let app = App::from_sources(sources, None, &Interrupt::default()).unwrap();
        serde_json::to_string(&app.flow(entry_point, &Default::default()).unwrap()).unwrap().contains(text)
    })
}

#[test]
fn a_job_waits_for_the_commit_by_the_rule_of_its_release() {
    let setting = |owner: &str, value: &str| format!("{owner}.enqueue_after_transaction_commit = {value}");
    let (of_app, of_job) = (|value| setting("config.active_job", value), |value| setting("self", value));
    let defaults = || "config.load_defaults 7.2".to_owned();
    for (config, job, expected) in [
        (String::new(), String::new(), ""),
        (defaults(), String::new(), "7.2"),
        (defaults(), "self.queue_adapter = :delayed_job".into(), ""),
        (defaults(), of_job(":never"), "8.1 8.2"),
        (defaults(), of_job("false"), "7.2"),
        ("config.load_defaults Rails::VERSION::STRING.to_f".into(), String::new(), "7.2 8.2"),
        (of_app(":always"), String::new(), "7.2 8.0 8.2"),
        (of_app("true"), String::new(), "7.2 8.2"),
        (String::new(), of_job("true"), "7.2 8.0 8.1 8.2"),
    ] {
        let code = format!(
            "class ShipJob < ActiveJob::Base\n{job}\ndef perform; end\nend
             class Order < ActiveRecord::Base; def ship = transaction {{ ShipJob.perform_later }}; end"
        );
        assert_eq!(flows_with(&config, &code, "Order#ship", "after_commit"), expected, "{config} / {job}");
    }
}

#[test]
fn a_mailer_can_have_its_own_delivery_job() {
    let code = "class PatientJob < ActiveJob::Base; self.enqueue_after_transaction_commit = true; end
        class Notes < ActionMailer::Base; self.delivery_job = PatientJob; def sent; end; end
        class Order < ActiveRecord::Base; def ship = transaction { Notes.sent.deliver_later }; end";
    assert_eq!(flows_with("", code, "Order#ship", "after_commit"), "7.2 8.0 8.1 8.2");
}

#[test]
fn an_attribute_alias_stops_calling_the_method() {
    let code = "class Book < ActiveRecord::Base; alias_attribute :name, :title; def title; end; def show = name; end";
    assert_eq!(flows_with("", code, "Book#show", "Book#title"), "6.1 7.0 7.1");
}

#[test]
fn an_association_comes_to_have_methods_that_hide_a_parents() {
    let code = "class Item < ActiveRecord::Base; def reset_key; end; def key_changed?; end; end
        class Book < Item; belongs_to :key; def show = [reset_key, key_changed?]; end";
    assert_eq!(flows_with("", code, "Book#show", "Book#reset_key"), "6.1 7.0");
    assert_eq!(flows_with("", code, "Book#show", "Book#key_changed?"), "6.1");
}

#[test]
fn a_rate_limit_becomes_an_exception_that_can_be_rescued() {
    let code = |rescued: &str| {
        format!(
            "class AController < ActionController::API
               rate_limit to: 1, within: 1.minute
               rescue_from({rescued}) {{ head 503 }}
               def b; end
             end"
        )
    };
    assert!(flows_with("", &code("StandardError"), "AController#b", "429").ends_with("7.2 8.0"));
    assert!(flows_with("", &code("KeyError"), "AController#b", "429").ends_with("7.2 8.0 8.1 8.2"));
}

#[test]
fn the_longest_acronym_comes_to_win() {
    let code = "ActiveSupport::Inflector.inflections { |words| words.acronym 'USD'; words.acronym 'USDC' }
        class USDCRate < ActiveRecord::Base; def drop = delete; end";
    assert_eq!(flows_with("", code, "USDCRate#drop", "delete usdc_rates"), "8.0 8.1 8.2");
}

#[test]
fn routes_follow_their_release() {
    let api = |routes| routes_where("config.api_only = true", routes, |routes| !routes.is_empty());
    assert_eq!(api("scope(only: :new) { resources :books }"), "6.1 7.0 7.1 7.2");
    assert_eq!(api("resources :books, only: :new"), "6.1 7.0 7.1 7.2 8.0 8.1 8.2");

    let open_ended = |routes| routes_where("", routes, |routes| routes[0].prefix);
    assert_eq!(open_ended("mount Docs::Web, at: '/docs', anchor: true"), "6.1");
    assert_eq!(open_ended("options 'books', to: 'books#allow'"), "8.1 8.2");

    let bare_target = "get 'all', controller: 'books', to: 'index'";
    assert_eq!(routes_where("", bare_target, |routes| routes[0].action == Some("all".into())), "6.1 7.0");
}
