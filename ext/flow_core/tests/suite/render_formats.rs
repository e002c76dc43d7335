//! What holds for every format, and the limits of the context, Mermaid and HTML formats.

use flow_core::document::Document;
use flow_core::render::{Detail, Format, Options, render};
use serde_json::json;

use crate::documents::{booking, doubling, holding, of_steps, random, write};

fn context(document: &Document, budget: usize) -> String {
    render(document, Format::Context, &Options { budget, ..Options::default() })
}

fn wide() -> Document {
    of_steps([(0..3000).map(|number| write(&format!("insert table_{number}"))).collect()])
}

#[test]
fn names_of_formats_and_details_are_read_as_people_type_them() {
    assert_eq!(" HTML ".parse::<Format>().unwrap(), Format::Html);
    assert_eq!("md".parse::<Format>().unwrap(), Format::Markdown);
    let refusal = "Unknown format \"yaml\". Use one of: tree, markdown, json, mermaid, html, context.";
    assert_eq!("yaml".parse::<Format>().unwrap_err().to_string(), refusal);
    assert_eq!(
        "x".parse::<Detail>().unwrap_err().to_string(),
        "Unknown detail \"x\". Use one of: summary, effects, all."
    );
}

#[test]
fn any_document_renders_in_every_format_and_comes_back_from_json() {
    for seed in 0..150 {
        let document = random(seed);
        let detail = Detail::NAMES[seed as usize % 3].1;
        let options = Options { detail, expand: vec![format!("S#{}", seed % 20).into()], ..Options::default() };
        for (name, format) in Format::NAMES {
            assert!(
                render(&document, format, &options).contains(if name == "mermaid" { "S#35;0" } else { "S#0" }),
                "{name} {seed}"
            );
        }
        assert_eq!(serde_json::from_str::<Document>(&render(&document, Format::Json, &options)).unwrap(), document);
    }
}

#[test]
fn no_format_passes_on_a_control_character_or_a_line_break() {
    let document = holding("a\x1b[2J\u{9b}\u{202e}\r\nBREAK");
    for (name, format) in Format::NAMES {
        let text = render(&document, format, &Options::default());
        assert!(text.contains("BREAK") && !text.contains("\nBREAK"), "{name}");
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']), "{name}");
    }
}

#[test]
fn context_is_never_over_its_budget() {
    for document in [booking(), doubling(200), wide(), random(1), random(2)] {
        for budget in [0, 1, 10, 30, 60, 100, 200, 250, 1000] {
            let characters = context(&document, budget).chars().count();
            assert!(characters * 2 <= budget * 7, "{characters} characters for {budget} tokens");
        }
    }
}

#[test]
fn context_drops_lesser_lines_first_and_answers_last_and_says_so() {
    let (roomy, tight, least) = (context(&booking(), 4000), context(&booking(), 330), context(&booking(), 110));
    assert!(roomy.contains("lock room @:6") && roomy.contains("@app/services/reserve.rb:5"));
    assert!(
        tight.contains("2 lesser lines") && tight.contains("Reserve.call") && tight.contains("expand a step"),
        "{tight}"
    );
    assert!(least.contains("201 · 422") && !least.contains("Flow:"), "{least}");
    assert!(least.contains(" of Flow") && least.contains("Raise the budget"), "{least}");
}

#[test]
fn a_diagram_has_branches_transactions_and_async_arrows() {
    let diagram = render(&booking(), Format::Mermaid, &Options::default());
    for part in [
        "opt unless quote.valid?\n",
        "critical transaction Room\n",
        "P1-)P5: enqueue SyncWorker",
        "P1-->>P0: respond 201",
    ] {
        assert!(diagram.contains(part), "{part} in {diagram}");
    }
}

#[test]
fn a_diagram_stays_within_mermaids_size_limit_and_says_what_it_cut() {
    for document in [wide(), doubling(1500)] {
        let diagram = render(&document, Format::Mermaid, &Options { detail: Detail::All, ..Options::default() });
        assert!(diagram.len() <= 50_000 && diagram.contains("cut to fit"), "{}", diagram.len());
    }
}

#[test]
fn a_page_holds_only_the_source_around_its_steps_and_as_text() {
    let source = format!("</script><b>near\n{}far away\n", "\n".repeat(40));
    let options = Options { sources: [("s.rb".into(), source)].into(), ..Options::default() };
    let page = render(&of_steps([json!([write("insert a")])]), Format::Html, &options);
    assert!(page.contains(r"\u003c/script>\u003cb>near") && !page.contains("far away"));
    assert_eq!(page.matches("</script>").count(), 2);
}
