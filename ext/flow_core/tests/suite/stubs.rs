//! Which stubs an app gets, where their code is shown, and what is said of the gems that have none.

use flow_core::document::Document;
use flow_core::render::{self, Format};
use flow_core::source::Sources;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};

const CONTROLLER: &str = "app/controllers/notes_controller.rb";

/// The action's code is on line 3.
fn app(model: &str, action: &str, more: &[(&str, &str)]) -> App {
    let model = format!("class Note < ActiveRecord::Base\n{model}\nend");
    let controller = format!("class NotesController < ActionController::API\ndef update\n{action}\nend\nend");
    let files = [&[("app/models/note.rb", model.as_str()), (CONTROLLER, &controller)], more].concat();
    App::from_sources(Sources::in_memory(&files), None, &Interrupt::default()).unwrap()
}

fn flow(model: &str, action: &str, more: &[(&str, &str)]) -> Document {
    app(model, action, more).flow("NotesController#update", &FlowOptions::default()).unwrap()
}

fn effects(flow: &Document) -> Vec<&str> {
    flow.effects.iter().map(|effect| effect.name.as_str()).collect()
}

fn marks(flow: &Document) -> Vec<&str> {
    flow.not_modelled.iter().map(|mark| mark.name.as_str()).collect()
}

#[test]
fn the_lockfile_chooses_the_stubs_and_without_one_the_code_does() {
    let destroy = |more: &[(&str, &str)]| flow("acts_as_paranoid", "Note.first.destroy", more);
    let (with, without) =
        ("GEM\r\n  specs:\r\n    paranoia (2.6.3)\r\n", "GEM\n  specs:\n    rack (3.0.0)\n      paranoia (2.6.3)\n");
    assert_eq!(effects(&destroy(&[])), ["update notes"]);
    assert_eq!(effects(&destroy(&[("Gemfile.lock", with)])), ["update notes"]);
    assert_eq!(effects(&destroy(&[("gems.locked", with)])), ["update notes"]);
    assert!(marks(&destroy(&[])).is_empty());

    let unknown = destroy(&[("Gemfile.lock", without)]);
    assert_eq!((effects(&unknown), marks(&unknown)), (vec!["delete notes"], vec!["acts_as_paranoid"]));
}

#[test]
fn a_macro_that_the_app_defines_is_no_sign_of_a_gem() {
    let own = flow("def self.acts_as_paranoid = nil\nacts_as_paranoid", "Note.first.destroy", &[]);
    assert_eq!(effects(&own), ["delete notes"]);
}

#[test]
fn an_apps_own_stub_is_shown_at_each_line_that_calls_it() {
    let stub = "module Archiver\ndef archive\nupdate_columns(gone: true) if FlowStub.maybe(\"it is there\")\nend\ndef idle = 1\nend";
    let action = "Note.first.archive\nNote.first.idle\nNote.last.archive";
    let flow = flow("include Archiver", action, &[(".codebase_index_flow/stubs/archiver.rb", stub)]);
    let steps: Vec<_> =
        flow.steps[1..].iter().map(|it| (it.id.unwrap().as_str(), it.file_path.unwrap().as_str(), it.line)).collect();
    assert_eq!(steps, [("Note#archive", CONTROLLER, Some(3)), ("Note#archive [2]", CONTROLLER, Some(5))]);
    assert_eq!(flow.effects[0].when.unwrap().condition, "if it is there");
    assert!(!serde_json::to_string(&flow).unwrap().contains("archiver.rb"));
}

#[test]
fn an_apps_own_stub_takes_the_place_of_a_built_in_one() {
    let stub = "class ActiveRecord::Base\ndef self.acts_as_paranoid = nil\nend";
    let flow = flow("acts_as_paranoid", "Note.first.destroy", &[(".codebase_index_flow/stubs/paranoia.rb", stub)]);
    assert_eq!(effects(&flow), ["delete notes"]);
}

#[test]
fn a_stubs_method_is_not_guessed_from_its_name() {
    let stub = "module Archiver\ndef archive = Note.delete_all\nend";
    let flow = flow("include Archiver", "Vault.fetch(1).archive", &[(".codebase_index_flow/stubs/archiver.rb", stub)]);
    assert!(effects(&flow).is_empty());
}

#[test]
fn a_stub_that_misspells_what_it_asks_for_is_told() {
    let app = app("", "", &[(".codebase_index_flow/stubs/vault.rb", "FlowStub.clients 'Vault'")]);
    let report = app.coverage(&Interrupt::default()).unwrap();
    assert!(report.diagnostics[0].message.contains("FlowStub.clients"));
}

#[test]
fn what_is_not_modelled_marks_only_the_flows_that_it_bears_on() {
    let model = "include Geocoded\ninclude Comparable\nhas_closure_tree\nattr_readonly :id\ndef peek = Time.now";
    assert_eq!(
        marks(&flow(model, "Note.first.update!(a: Money.new(1))", &[])),
        ["Money", "Geocoded", "has_closure_tree"]
    );
    assert_eq!(marks(&flow(model, "Note.first.peek", &[])), ["Geocoded"]);
    assert!(marks(&flow(model, "head :ok", &[])).is_empty());
}

#[test]
fn a_wildcard_in_the_config_file_matches_and_a_misspelt_entry_is_told() {
    let config = [(".codebase_index_flow.yml", "io: ['Vault::*', 'Valut::*']\nenqueue: ['Bus.push_*']")];
    let flow = flow("", "Vault::Box.new.store.to_s\nBus.push_later(Note)\nOther.store", &config);
    assert_eq!(effects(&flow), ["Vault::Box.new.store", "Note"]);
    let messages: Vec<_> = flow.diagnostics.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(messages, ["`io` lists Valut::*, which matches nothing in the app's code."]);
}

#[test]
fn coverage_counts_calls_and_names_gems_macros_and_hints() {
    let lockfile =
        "GEM\n  specs:\n    money (6.0)\n    paranoia (2.6)\n\nDEPENDENCIES\n  money (~> 6)\n  paranoia\n  rails\n";
    let model = "has_closure_tree\ndef pin = Money.new(1)\ndef fold = pin";
    let app = app(model, "@held = Box.fetch(1)\n@held.pin\n@held.fold", &[("Gemfile.lock", lockfile)]);
    let text = render::coverage(&app.coverage(&Interrupt::default()).unwrap(), Format::Tree);
    for wanted in [
        "33.3% certain (1), 66.7% guessed (2)",
        "money: 1 call",
        "has_closure_tree: 1 place",
        "\"NotesController#@held\": Note",
    ] {
        assert!(text.contains(wanted), "{wanted} in\n{text}");
    }
    assert!(!text.contains("paranoia") && !text.contains("rails"), "{text}");
}

#[test]
fn structure_sql_is_parsed_past_defaults_functions_and_other_dialects() {
    let sql = "CREATE FUNCTION f() RETURNS trigger AS $$ BEGIN RETURN NEW; END $$;\n\
        CREATE TABLE public.notes (\n id bigint,\n sep varchar DEFAULT ';,'::varchar,\n size numeric(5, 2),\n body text\n);\n";
    let mysql = "CREATE TABLE `notes` (\n `id` bigint NOT NULL AUTO_INCREMENT,\n `body` text,\n PRIMARY KEY (`id`)\n) ENGINE=InnoDB;";
    for sql in [sql, mysql] {
        let read = |name| flow("def method_missing(*) = Note.delete_all", name, &[("db/structure.sql", sql)]);
        assert!(effects(&read("Note.first.body")).is_empty());
        assert_eq!(effects(&read("Note.first.absent")), ["delete notes"]);
    }
}
