//! Broken, endless and enormous code: each costs a diagnostic, and the rest of the app is still traced.

use flow_core::document::Document;
use flow_core::render::{Format, Options, render};
use flow_core::source::Sources;
use flow_core::workers::{Interrupt, on_large_stack};
use flow_core::{App, FlowOptions};

/// An app whose one action runs `action` and then writes, with `library` in lib/odd.rb and `routes` after its route.
fn app(library: &str, action: &str, routes: &str) -> App {
    let controller =
        format!("class PagesController < ActionController::Base\ndef go\n{action}\nUser.create!\nend\nend");
    let routes = format!("Rails.application.routes.draw do\nget 'go', to: 'pages#go'\n{routes}\nend");
    let files = [
        ("app/controllers/pages_controller.rb", controller.as_str()),
        ("app/models/user.rb", "class User < ActiveRecord::Base; end"),
        ("config/routes.rb", &routes),
        ("lib/odd.rb", library),
    ];
    App::from_sources(Sources::in_memory(&files), None, &Interrupt::default()).unwrap()
}

#[track_caller]
fn flow(app: &App) -> Document {
    let flow = app.flow("GET /go", &FlowOptions::default()).unwrap();
    assert!(flow.summary.iter().any(|summary| summary.writes.contains(&"insert users".into())));
    flow
}

fn has_step(flow: &Document, id: &str) -> bool {
    flow.steps.iter().any(|step| step.id == Some(id.into()))
}

/// Each as `kind path:line`.
fn diagnostics(app: &App) -> Vec<String> {
    let all = app.diagnostics().iter();
    let mut lines: Vec<_> = all
        .map(|it| format!("{} {}:{}", it.kind, it.file_path.unwrap_or_default(), it.line.unwrap_or_default()))
        .collect();
    lines.dedup();
    lines
}

/// `code` stands on line 2 of a class, between two methods that must both be found.
#[track_caller]
fn assert_costs(code: &str, expected: &[&str]) {
    let library = format!("class Odd; def before; end\n{code}\ndef after; end\nend");
    let app = app(&library, "Odd.new.before; Odd.new.after", "");
    let (flow, start) = (flow(&app), &code[..code.len().min(80)]);
    assert_eq!(diagnostics(&app), expected, "{start}");
    assert!(has_step(&flow, "Odd#before") && has_step(&flow, "Odd#after"), "{start}");
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n")
}

const LIMIT: &[&str] = &["limit lib/odd.rb:2"];

#[test]
fn keeps_what_prism_recovers_from_a_syntax_error() {
    for code in ["def broken; 1 +; end", "list = [1, 2 3]", "call(a, b))", "def broken; a ? b; end"] {
        assert_costs(code, &["syntax_error lib/odd.rb:2"]);
    }
}

#[test]
fn a_place_that_prism_gives_backwards_costs_only_its_syntax_error() {
    assert_eq!(diagnostics(&app("??????<<s s ", "", "")), ["syntax_error lib/odd.rb:1"]);
}

#[test]
fn names_merge_markers() {
    let code = "<<<<<<< HEAD\ndef ours; end\n=======\ndef theirs; end\n>>>>>>> topic";
    assert_costs(code, &["syntax_error lib/odd.rb:2"]);
    let app = app(code, "", "");
    assert!(flow(&app).diagnostics[0].message.contains("merge conflict"));
}

#[test]
fn leaves_out_code_that_nests_too_deep() {
    let around = |open: &str, close: &str| format!("{}a{}", open.repeat(2_000), close.repeat(2_000));
    let shapes = [("[", "]"), ("(", ")"), ("a { ", "}"), ("\"#{", "}\""), ("a = ", ""), ("a ? b : ", "")];
    let chains = [".b", " + b", " && b", " if b", " rescue b", "::B"];
    for (open, close) in shapes.into_iter().chain(chains.map(|link| ("", link))) {
        assert_costs(&around(open, close), LIMIT);
    }
    assert_costs(&format!("if a then {} end", "elsif b then ".repeat(2_000)), LIMIT);
    assert_costs(&format!("a{}", ".b".repeat(400)), &[]);
}

#[test]
fn survives_the_deepest_file_that_is_read() {
    for unit in ["[", ".b", "+b", "(", "{"] {
        let app = app(&format!("def a\na{}", unit.repeat(1_000_000 / unit.len())), "", "");
        assert_eq!(flow(&app).diagnostics.len(), 1, "{unit}");
    }
}

#[test]
fn leaves_out_runs_that_are_slow_to_parse() {
    for unit in ["!", "~", "-", "not ", "9"] {
        assert_costs(&format!("x = ({}1)", unit.repeat(200_000)), LIMIT);
    }
    assert_costs(&format!("# {}\nx = {}\n{}", "-".repeat(1_000), "9".repeat(8_000), " ".repeat(5_000)), &[]);
}

#[test]
fn breaks_cycles_of_inheritance() {
    assert_costs("class A < B; end; class B < A; end", &["cyclic_inheritance lib/odd.rb:2"]);
    assert_costs("class Own < Odd::Own; end", &["cyclic_inheritance lib/odd.rb:2"]);
}

#[test]
fn follows_cycles_of_constants_mixins_and_generated_methods_once() {
    let library = "
        X = Y; Y = X
        module M; include N; def run = super; end
        module N; include M; prepend N; def run = super; end
        module P; extend ActiveSupport::Concern; include Q; included { include P, Q }; end
        module Q; extend ActiveSupport::Concern; include P; included { include P }; end
        class Odd < ActiveRecord::Base
          include M, P
          delegate :a, to: :b; delegate :b, to: :a; alias c d; alias d c
          has_many :hens, through: :eggs; has_many :eggs, through: :hens
          scope :up, -> { down }; scope :down, -> { up }
          after_save { save }
        end";
    let app = app(library, "X.run; odd = Odd.up.first; odd.a; odd.c; odd.hens.first.save; Odd.new.run; Odd.create", "");
    let flow = flow(&app);
    assert!(has_step(&flow, "Odd#run") && has_step(&flow, "Odd.down"));
    assert!(flow.steps.len() < 20);
}

#[test]
fn ends_macros_that_never_end() {
    let cases = [
        "def self.again; again; again; end; again",
        "1000.times { later }; def self.later; later; later; end",
        "def self.inherited(child) = 2.times { Class.new(child) }; Class.new(self)",
        "module M; def self.included(base) = base.include(M, M, Module.new); end; include M",
        "CODE = 'class_eval CODE; class_eval CODE'; class_eval CODE",
        "9999.times { |a| 9999.times { |b| define_method(\"m#{a}_#{b}\") {} } }",
        "9999.times { |a| 9999.times { |b| before_action \"m#{a}_#{b}\" } }",
        "9999.times { 9999.times { include Module.new } }",
    ];
    for code in cases {
        assert_costs(code, LIMIT);
    }
}

#[test]
fn ends_values_that_grow_without_end() {
    let large = "text = 'a'; 15.times { text += text }; list = 500.times.map { |number| number }";
    let endless =
        ["\"#{text}#{b}\"", "text.gsub('a', 'bbbbbbbb')", "[*list]", "list.uniq", "list.join(text)", "x = [x]"];
    for step in endless {
        assert_costs(&format!("{large}; x = []; 9999.times {{ 9999.times {{ |b| {step} }} }}"), LIMIT);
    }
    assert_costs("text = 'a'; list = [1]; 99.times { text += text; list += list }", &[]);
    let library = "ALL = []; 2000.times { ALL << ALL }
                   def grow(a) = [grow([a, a]), grow({ a: a, b: a }), grow(\"#{a}x\"), grow(-> { a })]";
    assert!(has_step(&flow(&app(library, "grow(ALL)", "")), "PagesController#grow"));
}

#[test]
fn cuts_a_very_deep_hierarchy() {
    let library = numbered(300, |number| format!("class A{} < A{number}; end", number + 1));
    let app = app(&library, "A300.new", "");
    flow(&app);
    assert_eq!(diagnostics(&app), ["limit lib/odd.rb:200"]);
}

#[test]
fn ends_route_loops_and_keeps_the_routes_before_them() {
    let cases = [
        "9999.times { |a| 9999.times { |b| get \"r#{a}_#{b}\", to: 'a#b' } }",
        "concern(:twice) { resources :parts, concerns: %i[twice twice] }; concerns :twice",
    ];
    for routes in cases {
        let app = app("", "", routes);
        flow(&app);
        assert!(diagnostics(&app).contains(&"limit config/routes.rb:3".into()), "{routes}");
    }
}

/// In each, the paths double with every method.
#[test]
fn lists_each_instance_once_however_many_paths_reach_it() {
    let bodies = [
        ("NEXT(code); NEXT(code) if a", 101),
        ("a ? NEXT(code) : NEXT(code || 400)", 101),
        // Each method but the first is read for two statuses.
        ("NEXT(code) { yield }; NEXT(1) { yield }", 201),
    ];
    for (body, steps) in bodies {
        let methods = numbered(100, |number| {
            format!("def m{number}(code); {}; end", body.replace("NEXT", &format!("m{}", number + 1)))
        });
        let library = format!(
            "module Steps\n{methods}\ndef m100(code) = User.transaction {{ yield; head code }}\nend\nPagesController.include Steps"
        );
        let app = app(&library, "m0(201) { User.delete_all }", "");
        let flow = flow(&app);
        let count = flow.steps.iter().filter(|step| step.method.is_some_and(|it| it.starts_with('m'))).count();
        assert_eq!(count, steps, "{body}");
        assert!(flow.diagnostics.is_empty());
        for (name, format) in Format::NAMES {
            let text = on_large_stack(|| Ok(render(&flow, format, &Options::default()))).unwrap();
            assert!(text.len() < 1_000_000, "{name}");
        }
    }
}

#[test]
fn reads_conditions_inside_conditions_once() {
    for test in ["include?(a)", "is_a?(User)", "b ||= c"] {
        let code = format!("{}a{}", "(if ".repeat(60), format!(".{test} then a end)").repeat(60));
        assert!(flow(&app("", &format!("a = params[:a]\n{code}"), "")).diagnostics.is_empty());
    }
}

#[test]
fn cuts_a_very_long_chain_of_calls_and_says_so() {
    let methods = numbered(21_000, |number| format!("def m{number} = m{}", number + 1));
    let app = app(&format!("class Odd\n{methods}\nend"), "Odd.new.m0", "");
    let flow = app.flow("GET /go", &FlowOptions::default()).unwrap();
    assert_eq!(flow.steps.len(), 20_000);
    assert_eq!(flow.diagnostics.iter().map(|it| it.kind).collect::<Vec<_>>(), ["limit"]);
    assert!(flow.summary.unwrap().incomplete);
}

#[test]
fn traces_a_route_to_a_class_that_is_no_controller() {
    let app = app("class OddController; def show = User.create!; end", "", "get 'odd', to: 'odd#show'");
    let flow = app.flow("GET /odd", &FlowOptions::default()).unwrap();
    assert_eq!(flow.summary.unwrap().writes, ["insert users"]);
}

/// Each round of inference finds one more class for `node`, and tries every call again on all of them.
#[test]
fn stops_inferring_types_that_do_not_settle_and_says_so() {
    let classes = numbered(50, |number| format!("class A{number}; def following = A{}.new; end", number + 1));
    let calls = "node.following;".repeat(2_000);
    let app = app(&format!("{classes}\ndef visit(node); {calls} visit(node.following); end"), "visit(A0.new)", "");
    assert!(flow(&app).diagnostics.iter().any(|it| it.kind == "limit" && it.message.contains("did not settle")));
}
