//! Every search ends: by itself, at its limit, or when it is interrupted.

use flow_core::Error;
use flow_core::document::trace::{CatchKind, Mode, TraceReport};
use flow_core::workers::Interrupt;

use super::{Traced, joined};

fn limits(report: &TraceReport) -> Vec<&str> {
    report.diagnostics.iter().filter(|it| it.kind == "limit").map(|it| it.message.as_str()).collect()
}

/// `run` calls each of the other methods, which calls `run`, rescues and raises again.
fn tangle(count: usize) -> String {
    let calls = joined((0..count).map(|n| format!("step{n};")));
    let steps = joined((0..count).map(|n| format!("def step{n}; run; rescue KeyError; raise; end\n")));
    format!("def run; {calls} raise KeyError; end\n{steps}")
}

#[test]
fn clauses_that_raise_again_in_a_cycle_give_one_row_each() {
    let app = Traced::class(&format!("{}def start; run; rescue IndexError; end", tangle(40)));
    let report = app.trace("KeyError");
    assert_eq!(limits(&report), [""; 0]);
    let raises = report.exception_flow.unwrap().raises;
    assert_eq!(raises.total, 41);
    assert!(raises.rows.iter().all(|path| path.ending.method == "A#start"));
    let passed = raises.rows.iter().flat_map(|path| &path.passes).map(|catch| catch.method);
    assert_eq!(joined(passed), joined((0..40).map(|n| format!("A#step{n}"))));

    let report = app.trace("A#step7");
    assert_eq!(limits(&report), [""; 0]);
    assert_eq!(report.exception_flow.unwrap().propagation.rows[0].ending.method, "A#start");
}

#[test]
fn an_exception_is_uncaught_in_a_cycle_that_nothing_calls() {
    let raises = Traced::class(&tangle(10)).trace("KeyError").exception_flow.unwrap().raises;
    let endings: Vec<_> = raises.rows.iter().map(|path| (path.ending.kind, path.ending.method.as_str())).collect();
    assert_eq!(endings, [(CatchKind::Uncaught, "A#run")]);
}

#[test]
fn a_search_for_exceptions_says_where_it_stopped() {
    let methods = (0..4500).map(|n| format!("def m{n}; m{}; raise KeyError; end\n", n + 1));
    let report = Traced::class(&joined(methods)).trace("A#m0");
    assert_eq!(
        limits(&report),
        ["the search for the endings of raises stopped after 30000000 steps, so rows are missing"]
    );
    assert!(report.summary.iter().any(|sentence| sentence.contains("this trace is incomplete")));
    let raises = report.exception_flow.unwrap().raises;
    assert!((1000..4500).contains(&raises.total), "{}", raises.total);
    assert_eq!((raises.rows.len(), raises.rows[0].chain.len()), (100, 1));
}

#[test]
fn a_slice_says_when_it_follows_no_more_calls() {
    let calls = joined((0..450).map(|n| format!("take{n}(value);")));
    let methods = joined((0..450).map(|n| format!("def take{n}(given) = given\n")));
    let report = Traced::class(&format!("def m(value); {calls} end\n{methods}")).trace("A#m(value)");
    assert_eq!(limits(&report), ["the value is followed into 400 calls, and no more"]);
}

#[test]
fn a_slice_says_where_it_stopped() {
    // Each pass over the loop takes the value one variable further.
    let copies = joined((0..400).rev().map(|n| format!("v{} = v{n};", n + 1)));
    let (locals, filler) = (joined((1..=400).map(|n| format!("v{n} ="))), "1, ".repeat(8000));
    let app = Traced::class(&format!("def m(v0); {locals} nil; while more?; {copies} [{filler}]; end; end"));
    assert_eq!(
        limits(&app.trace("A#m(v0)")),
        ["the search for the uses of the value stopped after 2000000 steps, so rows are missing"]
    );
}

#[test]
fn an_interrupted_trace_gives_no_answer_and_spoils_no_later_one() {
    let app = Traced::class("def m(value); @kept = value; raise KeyError; end");
    let interrupt = Interrupt::default();
    interrupt.set();
    // The first is stopped while the index is made, and the others in their searches.
    for target in ["A#m", "KeyError", "A#m(value)", "A#@kept", "A"] {
        assert!(matches!(app.app.trace(target, Mode::All, &interrupt), Err(Error::Interrupted)), "{target}");
        assert_eq!(app.trace("A#m").exception_flow.unwrap().uncaught_here, ["KeyError"]);
    }
}
