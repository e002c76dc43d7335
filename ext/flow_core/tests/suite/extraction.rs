//! Reading the extraction output of each version.

use flow_core::source::Sources;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};
use serde_json::{Value, json};

use crate::folder::{Folder, assert_refused, diagnostics, paths};

const BILL: &str =
    "# frozen_string_literal: true\n\nclass Bill < ApplicationRecord\n  include Taxed\n\n  def total = tax\nend\n";
const BILL_PATH: &str = "app/models/bill.rb";
const BANNER: &str = "# ╔══╗\n# ║ A ║\n# ╚══╝\n";

fn unit(unit_type: &str, identifier: &str, path: Option<&str>, code: &str, metadata: Value) -> String {
    let keys = json!({"type": unit_type, "identifier": identifier, "file_path": path, "source_code": code, "metadata": metadata, "dependencies": []});
    format!("{},\n  \"chunks\": [{{}}]\n}}", format!("{keys:#}").trim_end_matches(['\n', '}']))
}

fn bill(path: &str, code: &str) -> String {
    unit("model", "Bill", Some(path), code, json!({"table_name": "bills"}))
}

fn alone(units: &[String]) -> Sources {
    let folder = Folder::with(&[]);
    units.iter().enumerate().for_each(|(index, unit)| folder.write(&format!("units/{index}.json"), unit));
    folder.load(None, Some("")).unwrap()
}

fn text(sources: &Sources) -> &str {
    str::from_utf8(&sources.files[0].bytes).unwrap().trim_end()
}

#[test]
fn any_annotated_file_comes_back_with_its_own_lines() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let lines = ["", "# note", "# == Schema Information", "#", "  def a; end", "X = 'é'"];
        let mut some_lines =
            || (0..random.usize(..4)).map(|_| format!("{}\n", lines[random.usize(..6)])).collect::<String>();
        let (head, tail) = (some_lines() + "class A", format!("\n{}end", some_lines()));
        let block = "# ┌──┐\n# │ Included from: B │\n# └──┘\n  # module B\n  # \n  # end\n# ── End B ──\n";
        let blocks = vec![block; random.usize(..3)].join("\n\n");
        let with_blocks = if blocks.is_empty() { format!("{head}{tail}") } else { format!("{head}\n\n{blocks}{tail}") };
        let mut maybe = |text: &str| if random.bool() { text.to_owned() } else { String::new() };
        let listing = format!("{BANNER}#\n#   before :a\n#\n");
        let annotated = [
            ("controller", format!("{}\n{}\n{with_blocks}", maybe(&listing), maybe(&listing))),
            ("model", maybe("# == Schema Information\n#\n# Table: as\n#\n\n") + &with_blocks),
            ("job", format!("{BANNER}\n{head}{tail}\n")),
            ("component", format!("{head}{tail}")),
        ];
        for (unit_type, code) in annotated {
            assert_eq!(
                text(&alone(&[unit(unit_type, "A", Some("app/a.rb"), &code, json!({}))])),
                format!("{head}{tail}"),
                "{code}"
            );
        }
    }
}

#[test]
fn prefers_the_line_map_to_the_markers() {
    let map = json!({"source_line_map": [[2, 1, 1], [4, 2, 1]]});
    assert_eq!(
        text(&alone(&[unit("model", "A", Some("app/a.rb"), "# new\nclass A\n# new\nend\n", map)])),
        "class A\nend"
    );
}

#[test]
fn reads_filters_and_routes_in_every_shape() {
    let filters = json!([
        {"kind": "before", "filter": "a", "only": ["show"], "if": ":x?, Proc"},
        {"kind": "around", "filter": 1234},
        {"kind": "after", "filter": "#<Proc app/a.rb:3>", "if": "Proc", "applies_to": [], "applicability": "resolved"},
    ]);
    let routes = json!({"show": [{"verb": "GET|POST", "path": "/a"}, {"verb": "", "path": "/b"}]});
    let route = |path, key| json!({"http_method": "GET", "path": path, "controller": key, "action": "show"});
    let extraction = alone(&[
        unit("controller", "A", None, "", json!({"filters": filters, "routes": routes})),
        unit("controller", "B", None, "", json!({"callbacks": [{"kind": "before", "name": "old", "except": ["new"]}]})),
        unit("route", "GET /b", None, "", route("/b", "a"))
            .replace("[]", r#"[{"target": "A", "via": "route_dispatch"}]"#),
        unit("route", "GET /c", None, "", route("/c", "rails/health")),
        unit("route", "ANY /jobs", None, "", json!({"kind": "mount", "path": "/jobs"})),
    ]);
    let extraction = extraction.extraction.unwrap();
    let filters = extraction.units.iter().flat_map(|unit| &unit.filters);
    assert_eq!(
        Vec::from_iter(
            filters
                .map(|it| format!("{:?} {:?} {:?} {:?} {:?}", it.kind, it.method, it.only, it.except, it.conditions))
        ),
        [
            r#"Before Some("a") Some(["show"]) [] ["if x?", "if Proc"]"#,
            "Around None None [] []",
            "After None Some([]) [] []",
            r#"Before Some("old") None ["new"] []"#,
        ]
    );
    let routes = extraction.routes.iter().map(|route| format!("{} {} {}", route.verb, route.path, route.controller));
    assert_eq!(Vec::from_iter(routes), ["GET /a A", "POST /a A", "ANY /b A", "GET /c rails/health"]);
}

#[test]
fn a_changed_file_wins_and_one_diagnostic_says_so() {
    let folder = Folder::with(&[
        ("config/application.rb", ""),
        (BILL_PATH, &format!("\u{feff}# new\n{BILL}").replace('\n', "\r\n")),
    ]);
    folder.write("tmp/codebase_index/models/Bill.json", bill("/srv/app/app/models/bill.rb", BILL));
    let fresh = folder.load(None, Some("tmp/codebase_index")).unwrap();
    assert_eq!((paths(&fresh), diagnostics(&fresh)), (vec![BILL_PATH, "config/application.rb"], vec![]));

    folder.write(BILL_PATH, "class Bill; end");
    folder.write(
        "tmp/codebase_index/libs/Gone.json",
        unit("lib", "Gone", Some("lib/gone.rb"), "module Gone; end", json!({})),
    );
    let stale = folder.app();
    assert_eq!(text(&stale), "class Bill; end");
    assert!(
        matches!(&diagnostics(&stale)[..], [one] if one.contains("stale: app/models/bill.rb and 1 other file have"))
    );
    assert!(stale.extraction.unwrap().units[0].stale);
}

#[test]
fn a_unit_that_its_index_leaves_out_is_of_a_deleted_class() {
    let folder = Folder::with(&[("config/application.rb", ""), (BILL_PATH, BILL)]);
    folder.write("tmp/woods/models/Bill.json", bill(BILL_PATH, BILL));
    folder
        .write("tmp/woods/models/Gone.json", unit("model", "Gone", Some("app/gone.rb"), "class Gone; end", json!({})));
    let units_and_warnings = |index: &str| {
        folder.write("tmp/woods/models/_index.json", index);
        let sources = folder.app();
        (sources.extraction.unwrap().units.len(), sources.diagnostics.len())
    };
    assert_eq!(units_and_warnings(r#"[{"identifier": "Bill"}]"#), (1, 0));
    assert_eq!(units_and_warnings(r#"[{"identifier": "Bill"}, {"identifier": "Gone"}]"#), (2, 1));
    assert_eq!(units_and_warnings(r#"[{"identifier": "Bi"#), (2, 1));
}

#[test]
fn reads_nothing_outside_the_root_for_a_unit() {
    let folder = Folder::with(&[("web/app/a.rb", ""), ("secret.rb", "secret")]);
    let absolute = folder.path("secret.rb").display().to_string();
    for (index, path) in ["../secret.rb", &absolute, "/usr/gems/a-1.0/app/models/bill.rb"].into_iter().enumerate() {
        folder.write(&format!("web/tmp/woods/models/{index}.json"), bill(path, BILL));
    }
    assert_eq!(paths(&folder.load(Some("web"), None).unwrap()), ["app/a.rb"]);
}

#[test]
fn follows_the_generation_pointer_and_never_the_highest_number() {
    let folder =
        Folder::with(&[("x/payloads/gen-1/manifest.json", r#"{"rails_version": "8.0"}"#), ("manifest.json", "{}")]);
    for (place, code) in [("x", "left_over"), ("x/payloads/gen-1", "published"), ("x/payloads/gen-2", "unfinished")] {
        folder.write(&format!("{place}/models/Bill.json"), bill(BILL_PATH, code));
    }
    let load = |pointer: &str| {
        folder.write("x/generation.json", pointer);
        folder.load(None, Some("x"))
    };
    let published = load(r#"{"number": 1, "payload": "payloads/gen-1"}"#).unwrap();
    assert_eq!(text(&published), "published");
    assert_eq!(published.extraction.unwrap().rails_version.unwrap(), "8.0");
    assert_eq!(text(&load(r#"{"payload": null}"#).unwrap()), "left_over");
    assert_refused(load(r#"{"payload": "payloads/gen-9"}"#), "generation.json names payloads/gen-9");
    assert_refused(load(r#"{"payload": ".."}"#), "not a path inside the extraction");
    assert_refused(load("{"), "generation.json: EOF");
}

#[test]
fn a_missing_empty_or_corrupt_extraction_is_an_error_only_where_it_is_needed() {
    let folder = Folder::with(&[("web/app/a.rb", ""), ("empty/SUMMARY.md", ""), ("web/tmp/woods/models/a.json", "{")]);
    assert_refused(folder.load(Some("web"), Some("none")), "Cannot read the extraction in");
    assert_refused(folder.load(None, Some("empty")), "holds no extracted units");
    assert_refused(folder.load(Some("web"), Some("web/tmp/woods")), "none of its units can be read");
    assert!(folder.load(Some("web"), Some("empty")).unwrap().extraction.is_none());
    assert_eq!(folder.load(Some("web"), None).unwrap().diagnostics.len(), 1);
}

#[test]
fn a_damaged_unit_costs_at_most_one_diagnostic() {
    let mut random = fastrand::Rng::with_seed(2);
    let folder = Folder::with(&[("models/Bill.json", &bill(BILL_PATH, BILL))]);
    let metadata =
        json!({"filters": [{"kind": "before"}], "routes": {"a": [{"path": "/"}]}, "source_line_map": [[1, 1, 9]]});
    let whole = unit("controller", "C", Some("app/c.rb"), "class C; end", metadata);
    let mut refused = 0;
    for _ in 0..200 {
        let (mut bytes, at) = (whole.clone().into_bytes(), random.usize(..whole.len()));
        if random.bool() {
            bytes.truncate(at)
        } else {
            bytes[at] = *random.choice(b"0[]{}\"/.\xff").unwrap()
        }
        folder.write("controllers/C.json", bytes);
        let sources = folder.load(None, Some("")).unwrap();
        assert!(paths(&sources).contains(&BILL_PATH));
        assert_eq!(sources.extraction.unwrap().units.len() + sources.diagnostics.len(), 2);
        refused += sources.diagnostics.len();
    }
    assert!(refused > 100);
}

#[test]
fn a_changed_parent_outdates_its_childs_filters_and_a_document_is_no_code() {
    let (parent, child) = ("app/controllers/base_controller.rb", "app/controllers/bills_controller.rb");
    let (was, now) = (
        "class BaseController < ActionController::API\nbefore_action :guard\nend",
        "class BaseController < ActionController::API\nend",
    );
    let action = "class BillsController < BaseController\ndef show = head(:ok)\nend";
    let filters = || json!({"filters": [{"kind": "before", "filter": "guard"}]});
    let filters_with = |parent_code| {
        let folder = Folder::with(&[]);
        folder.write(parent, parent_code);
        folder.write(child, action);
        folder.write("out/units/0.json", unit("controller", "BaseController", Some(parent), was, filters()));
        folder.write("out/units/1.json", unit("controller", "BillsController", Some(child), action, filters()));
        folder.write("out/units/2.json", unit("doc", "notes.md", Some("notes.md"), "# Notes\nclass Bill", json!({})));
        let sources = folder.load(Some(""), Some("out")).unwrap();
        assert_eq!(sources.files.len(), 2);
        let app = App::from_sources(sources, None, &Interrupt::default()).unwrap();
        let flow = app.flow("BillsController#show", &FlowOptions::default()).unwrap();
        flow.steps[0].operations.iter().filter(|operation| operation.filter.is_some()).count()
    };
    assert_eq!((filters_with(was), filters_with(now)), (1, 0));
}
