//! A flow as Markdown tables.

use flow_core::document::Document;
use flow_core::render::{Detail, Format, Options, render};
use serde_json::json;

use crate::documents::{booking, from, holding, of_steps, write};

fn markdown(document: &Document) -> String {
    render(document, Format::Markdown, &Options::default())
}

#[test]
fn a_document_with_only_the_basic_keys_gives_only_the_tables() {
    let call = |target: &str, method: &str, line: u32| json!({ "type": "call", "target": target, "method": method, "line": line });
    let document = from(json!({
        "entry_point": "LoansController#update",
        "route": { "verb": "PATCH", "path": "/loans/:id" },
        "steps": [
            { "unit": "LoansController#update", "type": "controller", "file_path": "app/controllers/loans_controller.rb", "operations": [
                call("RenewLoan", "call", 7),
                { "type": "async", "target": "DueDateJob", "method": "perform_later", "args_hint": ["loan.id", "true"], "line": 8 },
                { "type": "response", "status_code": 202, "render_method": "render_accepted", "line": 9 },
            ] },
            { "unit": "RenewLoan", "type": "service", "file_path": "app/services/renew_loan.rb", "operations": [
                { "type": "transaction", "receiver": "Loan", "line": 3, "nested": [
                    call("book", "lock!", 4),
                    { "type": "conditional", "kind": "if", "condition": "book.reserved?", "line": 5,
                      "then_ops": [call("loan", "close", 6)], "else_ops": [call("loan", "extend_term", 8)] },
                ] },
            ] },
        ],
    }));
    assert_eq!(
        markdown(&document),
        "\
## PATCH /loans/:id → LoansController#update

### 1. LoansController#update
_app/controllers/loans_controller.rb_

| # | Operation | Target | Line |
|---|-----------|--------|------|
| 1 | call | RenewLoan.call | 7 |
| 2 | async | DueDateJob.perform_later(loan.id, true) | 8 |
| 3 | response | 202 Accepted (via render_accepted) | 9 |

### 2. RenewLoan
_app/services/renew_loan.rb_

| # | Operation | Target | Line |
|---|-----------|--------|------|
| 1 | transaction | Loan.transaction | 3 |
| 1.1 | lock | book.lock! | 4 |
| 1.2 | if book.reserved? | | 5 |
| 1.2a | call | loan.close | 6 |
| 1.2b | call | loan.extend_term | 8 |
"
    );
}

#[test]
fn the_summary_comes_first_and_steps_without_effect_fold_into_a_line() {
    let text = markdown(&booking());
    assert!(text.find("- **Answers**\n  - 201 · 422 · 401 by sign_in").unwrap() < text.find("### 1.").unwrap());
    assert!(text.contains("| 5a.1 | response | 422 Unprocessable") && text.contains("| 5a.2 | return | | 8 |"));
    assert!(text.contains("| place.close (inferred) → 8. Room#close |"));
    assert!(text.contains("| gateway.charge (not followed: unknown receiver) |"));
    assert!(text.ends_with("in 2 steps (`--detail all` shows each): BookingsController#set_locale, Quote.for.\n"));
    assert!(!text.contains(". Quote.for\n"));
    let all = render(&booking(), Format::Markdown, &Options { detail: Detail::All, ..Options::default() });
    assert!(all.contains("### 5. Quote.for\n"));
}

#[test]
fn arms_of_a_case_and_a_rescue_say_when_they_run() {
    let text = markdown(&of_steps([json!([
        { "type": "conditional", "kind": "case", "condition": "kind", "line": 1,
          "branches": [{ "when": ":a", "line": 2, "ops": [write("a")] }], "else_ops": [write("b")] },
        { "type": "rescue", "line": 4, "nested": [write("c")],
          "handlers": [{ "exceptions": ["A", "B"], "line": 5, "ops": [] }], "ensure_ops": [write("d")] },
    ])]));
    let rows: Vec<&str> = text.lines().skip_while(|line| !line.starts_with("| 1 ")).collect();
    assert_eq!(
        rows,
        [
            "| 1 | case kind | | 1 |",
            "| 1a | when :a | | 2 |",
            "| 1a.1 | write | save (a) | 3 |",
            "| 1b | else | | |",
            "| 1b.1 | write | save (b) | 3 |",
            "| 2 | begin | | 4 |",
            "| 2.1 | write | save (c) | 3 |",
            "| 2a | rescue A, B | | 5 |",
            "| 2b | ensure | | |",
            "| 2b.1 | write | save (d) | 3 |",
        ]
    );
}

#[test]
fn source_text_is_escaped_only_where_it_could_be_markup() {
    let text = markdown(&holding("a_b[:c] || `d`\n<e> && f&.g < 1"));
    assert!(text.contains(r"| 2 | if a_b[:c] \|\| \`d\` \<e> && f&.g < 1 | | 2 |"), "{text}");
}
