//! A flow as a tree: what is kept, what is folded, and how it is opened.

use flow_core::document::Document;
use flow_core::render::{Detail, Format, Options, render};
use serde_json::{Value, json};

use crate::documents::{booking, call, doubling, holding, of_steps, write};

fn tree(document: &Document) -> String {
    render(document, Format::Tree, &Options::default())
}

fn expanded(document: &Document, id: &str) -> String {
    render(document, Format::Tree, &Options { expand: vec![id.into()], ..Options::default() })
}

/// The lines of the Flow section, without their places.
fn flow(steps: impl IntoIterator<Item = Value>) -> Vec<String> {
    let text = tree(&of_steps(steps));
    let lines = text.lines().skip(1).enumerate().take_while(|(number, line)| *number == 0 || line.starts_with(' '));
    let place = regex::Regex::new(r" +(s\.rb)?:\d+$").unwrap();
    lines.map(|(_, line)| place.replace(&line[9..], "").into_owned()).collect()
}

#[test]
fn a_request_reads_as_gates_flow_and_summary() {
    assert_eq!(tree(&booking()), include_str!("documents/booking.txt"));
}

#[test]
fn a_branch_keeps_its_polarity_when_the_other_is_pruned() {
    let branch = |kind: &str, then: &Value, otherwise: &Value| json!({ "type": "conditional", "kind": kind, "condition": "x", "line": 1, "then_ops": then, "else_ops": otherwise });
    let (quiet, writes) = (json!([call(1)]), json!([write("insert a")]));
    let chain = branch("if", &writes, &json!([branch("unless", &writes, &writes)]));
    let entry =
        json!([branch("if", &quiet, &writes), branch("unless", &quiet, &writes), chain, branch("if", &quiet, &quiet)]);
    assert_eq!(
        flow([entry, json!([])]),
        [
            "unless x: insert a  save",
            "if x: insert a  save",
            "if x: insert a  save",
            "else unless x: insert a  save",
            "else: insert a  save",
            "also calls: s.run"
        ]
    );
}

#[test]
fn an_early_return_is_kept_only_before_an_effect() {
    let guard = |condition| json!({ "type": "conditional", "kind": "if", "condition": condition, "then_ops": [{ "type": "return" }] });
    assert_eq!(
        flow([json!([guard("done?"), write("insert a"), guard("late?")])]),
        ["if done?: return", "insert a  save"]
    );
}

#[test]
fn calls_that_only_pass_on_collapse_and_repeats_fold() {
    let steps = [json!([call(1), call(1)]), json!([call(2)]), json!([call(3)]), json!([write("insert a")])];
    assert_eq!(flow(steps), ["S#1 › S#3 › insert a  save", "S#1 ⇒ insert a [as above]"]);
}

#[test]
fn a_guess_on_a_collapsed_call_is_not_lost() {
    let guess = json!([{ "type": "call", "target": "s", "step": "S#2", "inferred": true }]);
    let steps = [json!([call(1)]), guess, json!([call(3)]), json!([write("insert a")])];
    assert_eq!(flow(steps), ["S#1 › ~S#3 › insert a  save"]);
}

#[test]
fn a_shared_helper_shows_only_its_callers_status() {
    let respond = |status: u16| json!({ "type": "response", "status_code": status, "render_method": "head" });
    let entry = json!([{ "type": "call", "target": "s", "step": "S#1", "status_codes": [403] }]);
    let lines = flow([entry, json!([write("insert logs"), respond(403), respond(404)])]);
    assert_eq!(lines, ["S#1", "├ insert logs  save", "└ respond 403  head"]);
}

#[test]
fn formats_that_only_respond_share_a_line_under_their_own_branch() {
    let arm =
        |format: &str, status: u16| json!({ "when": format, "ops": [{ "type": "response", "status_code": status }] });
    let formats =
        |html: Value| json!([{ "type": "conditional", "kind": "respond_to", "branches": [html, arm("json", 422)] }]);
    let saving = json!({ "when": "html", "ops": [write("insert a")] });
    let entry = json!([{ "type": "conditional", "kind": "if", "condition": "x", "then_ops": formats(arm("html", 302)), "else_ops": formats(saving) }]);
    let lines = flow([entry]);
    assert_eq!(lines[..3], ["if x: respond 302 for html · 422 for json", "else", "├ format html: insert a  save"]);
}

#[test]
fn a_record_made_on_first_use_by_a_widely_used_reader_is_named_apart() {
    let reader = json!([{ "type": "conditional", "kind": "unless", "condition": "find_by(guest: true)", "then_ops": [write("insert users")] }]);
    let used = |times: usize| of_steps([json!(vec![call(1); times]), reader.clone()]);
    assert!(tree(&used(1)).contains("Writes   insert users\n"));

    let text = tree(&used(4));
    assert!(text.contains("first use: insert users\n") && text.contains("makes a record in: S#1\n"), "{text}");
    assert!(!text.contains("find_by"));
    let effects = render(&used(4), Format::Tree, &Options { detail: Detail::Effects, ..Options::default() });
    assert!(effects.contains("unless find_by(guest: true): insert users"));
}

#[test]
fn a_choice_is_a_guess_unless_every_candidate_writes_the_same_table() {
    let save = json!([{ "type": "call", "method": "save", "effect": "write", "candidates": ["S#1", "S#2"] }]);
    let either = |other: &str| tree(&of_steps([save.clone(), json!([write("insert a")]), json!([write(other)])]));
    assert!(either("update a").contains("Writes   insert a\n         update a\n"));
    assert!(either("update b").contains("Writes   insert ~a\n         update ~b\n"));
}

#[test]
fn a_cascading_write_stays_folded() {
    let save = |step: &str| json!({ "type": "call", "method": "save", "effect": "write", "step": step });
    let steps =
        [json!([save("S#1")]), json!([write("insert a"), save("S#2")]), json!([write("insert b"), write("insert c")])];
    assert_eq!(flow(steps), ["save", "├ insert a  save", "└ save  S#2 ⇒ insert b, insert c [+1]"]);
}

#[test]
fn a_large_flow_fits_a_screen_and_still_names_every_write() {
    let text = tree(&doubling(3000));
    assert!((50..=60).contains(&text.lines().count()), "{text}");
    assert!(text.contains("Writes   update t0 · t1 · t2 · t3 · t4 · t5 · t6\n"));
    assert!(text.contains("steps not shown"));
}

#[test]
fn expand_opens_a_step_wherever_it_is() {
    assert!(!tree(&booking()).contains("sync_worker.rb"));
    assert!(expanded(&booking(), "SyncWorker#perform").contains("http Net::HTTP.post  "));
    assert_eq!(expanded(&booking(), "perform"), expanded(&booking(), "SyncWorker#perform"));
    assert!(expanded(&doubling(300), "S#290").contains("\nStep     S#290"));
    assert!(
        expanded(&booking(), "Nope#x").contains("no such step in this flow (`--detail all` shows them all): Nope#x")
    );
}

#[test]
fn detail_all_shows_every_step_however_deep() {
    let text = render(&doubling(3000), Format::Tree, &Options { detail: Detail::All, ..Options::default() });
    assert_eq!(text.matches("  save").count(), 3000);
    assert!(!text.contains("not shown"));
}

#[test]
fn escapes_appear_only_when_asked_for() {
    assert!(!tree(&booking()).contains('\x1b'));
    let colored = render(&booking(), Format::Tree, &Options { color: true, ..Options::default() });
    assert!(colored.contains('\x1b'));
    assert_eq!(regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&colored, ""), tree(&booking()));

    let options = Options { link_root: Some("/my app".into()), ..Options::default() };
    let linked = render(&holding("é\x1b.rb"), Format::Tree, &options);
    assert!(linked.contains("\x1b]8;;file:///my%20app/%C3%A9%1B.rb\x1b\\é\\u{1b}.rb:1\x1b]8;;\x1b\\"), "{linked:?}");
}
