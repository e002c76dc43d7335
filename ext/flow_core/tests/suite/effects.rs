//! The list of a flow's effects: what, when, by whom and how surely.

use flow_core::document::Document;
use flow_core::document::effects::{Effects, records};
use serde_json::json;

use crate::documents::{booking, call, doubling, of_steps, write};

fn listed(document: &Document) -> Vec<String> {
    let effects = Effects::of(document);
    let line = |found: &flow_core::document::effects::Found| {
        let site = found.site;
        let path: Vec<String> = effects.path(&site).iter().skip(1).map(|step| step.id.unwrap().to_string()).collect();
        let guess = if site.certain { "" } else { "~" };
        format!("{guess}{} {:?} {:?} [{}]", found.name, site.timing, site.origin, path.join(" "))
    };
    effects.found.iter().map(line).collect()
}

#[test]
fn each_effect_has_its_timing_origin_and_path() {
    assert_eq!(
        listed(&booking()),
        [
            // The 500 of the helper that these two share is not theirs.
            "401 Inline InheritedFilter []",
            "422 Inline Action []",
            "SyncWorker Inline Action []",
            "201 Inline Action []",
            "update sessions Inline InheritedFilter [BookingsController#sign_in]",
            "http Net::HTTP.post Deferred Action [SyncWorker#perform]",
            "room Transaction Action [Reserve.call Reserve#call]",
            "insert bookings Transaction Action [Reserve.call Reserve#call Booking#(create)]",
            "~update rooms Transaction Action [Reserve.call Reserve#call Room#close]",
            "ConfirmJob AfterCommit Action [Reserve.call Reserve#call Booking#(create) Booking#confirm]",
        ]
    );
}

#[test]
fn only_calls_that_may_hide_app_code_are_gaps() {
    let document = booking();
    let gaps: Vec<String> = Effects::of(&document).gaps.iter().map(|site| site.operation.call_text()).collect();
    assert_eq!(gaps, ["gateway.charge"]);
}

#[test]
fn a_longer_certain_path_is_preferred_to_a_guess() {
    let guess = json!({ "type": "call", "candidates": ["S#2"] });
    let document = of_steps([json!([guess, call(1)]), json!([call(2)]), json!([write("insert a")])]);
    assert_eq!(listed(&document), ["insert a Inline Action [S#1 S#2]"]);
}

#[test]
fn a_step_reached_inside_and_outside_a_transaction_is_listed_for_both() {
    let wrapper = json!({ "type": "call", "yields_in_transaction": true, "nested": [call(1)] });
    let document = of_steps([json!([wrapper, call(1)]), json!([write("insert a")])]);
    assert_eq!(listed(&document), ["insert a Transaction Action [S#1]", "insert a Inline Action [S#1]"]);
}

#[test]
fn an_around_filter_puts_only_what_it_wraps_in_its_transaction() {
    let with = |key: &str, value: &str, what: &str| {
        let mut operation = write(what);
        operation[key] = json!(value);
        operation
    };
    let around = json!({ "type": "call", "filter": "around", "yields_in_transaction": true });
    let entry = [
        with("filter", "before", "a"),
        around,
        with("filter", "before", "b"),
        write("c"),
        with("callback", "rescue_from", "d"),
    ];
    let expected =
        ["a Inline Filter []", "b Transaction Filter []", "c Transaction Action []", "d Inline RescueFrom []"];
    assert_eq!(listed(&of_steps([json!(entry)])), expected);
}

#[test]
fn a_job_that_follows_a_cascading_write_waits_for_the_commit() {
    let cascade = json!({ "type": "call", "callback": "dependent", "effect": "write", "writes": ["delete a"], "enqueues": ["PurgeJob"] });
    let document = of_steps([json!([{ "type": "transaction", "nested": [cascade] }])]);
    assert_eq!(listed(&document), ["delete a Transaction Action []", "PurgeJob AfterCommit Action []"]);
}

#[test]
fn recursion_carries_its_timing_back_into_the_step() {
    let again = json!({ "type": "transaction", "nested": [{ "type": "cycle", "target": "S#1" }] });
    let document = of_steps([json!([call(1)]), json!([write("a"), again])]);
    assert_eq!(listed(&document), ["a Inline Action [S#1]", "a Transaction Action [S#1 S#1]"]);
}

#[test]
fn exponentially_many_paths_give_one_entry_for_each_operation() {
    let document = doubling(5000);
    assert_eq!(Effects::of(&document).found.len(), 5000);
    assert_eq!(records(&document).len(), 7);
}

#[test]
fn a_record_names_its_filter_and_place() {
    let record = json!({
        "kind": "write", "name": "update sessions", "timing": "inline", "origin": "inherited_filter", "filter": "sign_in",
        "file_path": "app/controllers/application_controller.rb", "line": 10, "path": ["BookingsController#sign_in"],
    });
    assert_eq!(json!(records(&booking())[1]), record);
}
