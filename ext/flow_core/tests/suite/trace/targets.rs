//! What a target names, what is refused, and the three formats.

use flow_core::App;
use flow_core::document::trace::Mode;
use flow_core::render::{self, TraceFormat};
use flow_core::workers::Interrupt;

use super::Traced;

fn app() -> Traced {
    let long = format!("class Long\ndef m\n{}end\nend", "step\n".repeat(2000));
    Traced::files(&[
        ("lib/long.rb", &long),
        (
            "app/models/order.rb",
            "class Order < ApplicationRecord
  LIMIT = 3
  has_many :users
  attr_reader :draft
  before_save { self.note = 'a|b' }
  def ship(address, *rest)
    é = @total = address
    rest.each { |part| part }.map { |part| \"<b>#{part}</b> `x` \\\"\" }
    raise Billing::Error
  end
  def self.ship = nil
end",
        ),
        (
            "lib/errors.rb",
            "module Billing; class Error < StandardError; end; end\nmodule Post; class Error < IOError; end; end",
        ),
    ])
}

#[test]
fn each_form_names_its_kind() {
    let app = app();
    let absolute = format!("{}:7", app.folder.path("app/models/order.rb").display());
    for (target, expected) in [
        (" Order#ship ", "method Order#ship"),
        ("`Order#ship`", "method Order#ship"),
        ("::Order.ship()", "method Order.ship"),
        ("Order#ship(address)", "parameter Order#ship(address)"),
        ("Order#ship(*rest)", "parameter Order#ship(rest)"),
        ("Order#ship(é)", "local Order#ship(é)"),
        ("Order#@total", "instance variable Order#@total"),
        ("Order#draft", "attribute Order#draft"),
        ("Order#note", "column Order#note"),
        ("Billing::Error", "exception class Billing::Error"),
        ("KeyError", "exception class KeyError"),
        ("Order", "class Order"),
        (&absolute, "method Order#ship"),
        ("./app/models/order.rb:10", "method Order#ship"),
        ("order.rb:9:in `ship'", "method Order#ship"),
        ("app/models/order.rb:2", "class Order"),
        ("app/models/order.rb:4", "attribute Order#draft"),
        ("app/models/order.rb:5", "block block at app/models/order.rb:5"),
        ("app/models/order.rb:6:13", "parameter Order#ship(address)"),
        ("app/models/order.rb:7:10", "instance variable Order#@total"),
        ("app/models/order.rb:8:38", "parameter Order#ship(part)"),
        ("app/models/order.rb:9:21", "exception class Billing::Error"),
        ("app/models/order.rb:7-8", "span app/models/order.rb:7-8"),
        ("lib/long.rb:3-2002", "span lib/long.rb:3-2002"),
    ] {
        let found = app.trace(target).target;
        assert_eq!(format!("{} {}", found.kind, found.name), expected, "{target}");
    }
}

#[test]
fn a_refusal_says_what_to_do_instead() {
    let app = app();
    for (target, mode, words) in [
        ("Ordr#ship", Mode::All, "No class or module is named Ordr. Did you mean Order"),
        ("Order#shipp", Mode::All, "Did you mean ship?"),
        ("Order.draft", Mode::All, "Did you mean Order#draft?"),
        ("Order#@totl", Mode::All, "Did you mean @total?"),
        ("Order#ship(adress)", Mode::All, "It has: @total, address, part, rest, é."),
        ("ship", Mode::All, "Name one of them:\n  Order#ship\n  Order.ship"),
        ("Error", Mode::All, "\n  Billing::Error\n"),
        ("Order#ship(part)", Mode::All, "\n  app/models/order.rb:8:18\n  app/models/order.rb:8:38"),
        ("app/models/order.rb", Mode::All, "is a whole file"),
        ("app/models/order.rb:1-12", Mode::All, "is not inside one method"),
        ("app/models/order.rb:99", Mode::All, "has 12 lines"),
        ("app/models/order.rb:0", Mode::All, "counted from 1"),
        ("app/models/order.rb:9-7", Mode::All, "Write app/models/order.rb:7-9."),
        ("app/models/ordr.rb:1", Mode::All, "Did you mean app/models/order.rb"),
        ("lib/long.rb:1-2001", Mode::All, "at most 2000"),
        ("Long#m", Mode::All, "has 2002 lines"),
        ("Order::LIMIT", Mode::All, "no analysis applies"),
        ("Billing", Mode::All, "No analysis applies to Billing"),
        ("Order#ship(address)", Mode::Exception, "Use mode control or data or all, or trace its method."),
        ("Order#note", Mode::Exception, "does not apply to the column"),
        ("Billing::Error", Mode::Data, "Use mode exception or all"),
        ("Order", Mode::Control, "Use mode all"),
        ("../other/app.rb:1", Mode::All, "is outside the app"),
        ("/elsewhere/order.rb:1", Mode::All, "is outside the app"),
        ("what is this", Mode::All, "is not a target. Write Order#ship"),
    ] {
        let message = app.app.trace(target, mode, &Interrupt::default()).map(drop).expect_err(target).to_string();
        assert!(message.contains(words), "{target}: {message}");
    }
}

#[test]
fn a_mode_leaves_the_other_sections_out() {
    let app = app();
    let headings = |target, mode| {
        let text =
            render::trace(&app.app.trace(target, mode, &Interrupt::default()).unwrap(), TraceFormat::Markdown).unwrap();
        text.lines().filter_map(|line| line.strip_prefix("### ")).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(
        headings("Order#ship", Mode::All),
        "Target, Summary, Callers / Callees Context, Control Flow, Data Flow, Exception Flow"
    );
    assert_eq!(headings("Order#ship", Mode::Exception), "Target, Summary, Exception Flow");
    assert_eq!(headings("Order#ship(address)", Mode::Data), "Target, Summary, Data Flow");
    assert_eq!(headings("Order#note", Mode::All), "Target, Summary, Write / Mutation Sites");
}

#[test]
fn source_text_stays_text() {
    let app = app();
    let text = |target, format| render::trace(&app.trace(target), format);
    assert!(text("Order#note", TraceFormat::Markdown).unwrap().contains(r"| self.note = 'a\|b' |"));
    assert!(text("Order#ship", TraceFormat::Markdown).unwrap().contains(r"\<b>#{part}\</b> \`x\`"));
    let diagram = text("Order#ship", TraceFormat::Mermaid).unwrap();
    assert!(diagram.contains("#60;b#62;") && diagram.lines().all(|line| line.matches('"').count() <= 2), "{diagram}");
    assert!(text("Billing::Error", TraceFormat::Mermaid).unwrap_err().to_string().contains("has none"));
}

#[test]
fn json_passes_on_no_command_for_a_terminal() {
    let report = Traced::class("def m = puts('\u{9b}\u{202e}')").trace("A#m");
    let json = render::trace(&report, TraceFormat::Json).unwrap();
    assert!(json.contains(r"\u009b\u202e") && json.is_ascii(), "{json}");
}

#[test]
fn a_column_counts_a_letter_of_another_encoding_once() {
    let Traced { folder, .. } = Traced::class("");
    folder.write(
        "lib/a.rb",
        b"# encoding: iso-8859-1\nclass A\n  def m(left, right) = ['\xe9\xe9\xe9', left, right]\nend",
    );
    let app = App::load(&folder.location(Some(""), None), &Interrupt::default()).unwrap();
    assert_eq!(app.trace("lib/a.rb:3:32", Mode::All, &Interrupt::default()).unwrap().target.name, "A#m(left)");
}
