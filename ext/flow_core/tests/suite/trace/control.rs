//! The control-flow graph.

use flow_core::document::trace::{ControlFlow, NodeKind};

use super::{Traced, joined};

fn flow_of(methods: &str, target: &str) -> ControlFlow {
    Traced::class(methods).trace(target).body.control_flow.unwrap()
}

fn flow(method: &str) -> ControlFlow {
    flow_of(method, "A#m")
}

fn exits(flow: &ControlFlow) -> String {
    joined(flow.exit_points.iter().map(|exit| format!("{}@{}", exit.kind.word(), exit.at.line)))
}

/// Each node as `code>successors`.
fn edges(method: &str) -> String {
    let nodes = flow(method).nodes;
    let name = |id: usize| if nodes[id].code.is_empty() { nodes[id].kind.word() } else { nodes[id].code.as_str() };
    let rows = nodes.iter().filter(|node| !node.successors.is_empty());
    joined(rows.map(|node| {
        let successors: Vec<_> = node.successors.iter().map(|edge| name(edge.node)).collect();
        format!("{}>{}", name(node.id), successors.join(","))
    }))
}

#[test]
fn short_circuits_and_safe_navigation_skip_their_right_side() {
    assert_eq!(edges("def m; c if a && b; end"), "entry>a a>b,exit b>c,exit c>exit");
    assert_eq!(edges("def m; a&.b(c); d; end"), "entry>a a>a&.b(c),d a&.b(c)>d d>exit");
    assert_eq!(edges("def m; c unless !(a || b); end"), "entry>a a>b,c b>c,exit c>exit");
}

#[test]
fn loops_repeat_and_jumps_land_where_ruby_puts_them() {
    assert_eq!(
        edges("def m; while a; next if b; break if c; redo if d; end; e; end"),
        "entry>a a>b,e b>next,c next>a c>break,d break>e d>redo,a redo>b e>exit"
    );
    assert_eq!(edges("def m; begin; a; end until b; end"), "entry>a a>b b>a,exit");
    assert_eq!(edges("def m; begin; a; rescue E; retry; end; end"), "entry>a a>E,exit E>retry,unwind retry>a");
}

#[test]
fn exits_are_told_apart_by_kind() {
    let flow = flow(
        "def m(list)
           return if list.nil?
           raise 'empty' if list.empty?
           list.each { |item| return item if item.ok? }
           check = -> { return 1 }
           catch(:done) { throw :done }
           throw :abort if check.call
           case list
           in [one] then one
           end
         end",
    );
    assert_eq!(exits(&flow), "return@2 raise@3 non_local_return@4 throw@7 fall_through@9 raise@8");
    assert_eq!(joined(flow.loops.iter().map(|it| it.kind)), "each");
    assert_eq!(joined(flow.branches.iter().map(|it| it.kind)), "if if if if in");
}

#[test]
fn a_raise_that_the_method_rescues_is_no_exit() {
    let method = "def m(a)\nraise KeyError if a\nraise TypeError\nrescue IndexError\nnil\nend";
    assert_eq!(exits(&flow(method)), "raise@3 fall_through@5");
}

#[test]
fn unreachable_code_is_found_and_nothing_else() {
    assert_eq!(flow("def m(a)\nif a\nreturn\nb\nc\nend\nd\nraise\ne\nend").unreachable, [[4, 5], [9, 9]]);
    assert_eq!(flow("def m\nwhile true\na\nend\nb\nend").unreachable, [[5, 5]]);
    assert_eq!(flow("def m\nbegin\nreturn\nensure\na\nend\nb\nend").unreachable, [[7, 7]]);
    for live in [
        "def m\nloop { a }\nb\nend",
        "def m\nx = a or raise\nb\nend",
        "def m\nlater = -> { raise }\nb\nend",
        "def fail = nil\ndef m\nfail\nb\nend",
    ] {
        assert!(flow(live).unreachable.is_empty(), "{live}");
    }
}

#[test]
fn a_span_has_its_own_entries_and_exits() {
    let method = "def m(a)\nwhile a\nb\nbreak if c\nreturn if d\ne\nend\nend";
    let flow = flow_of(method, "lib/a.rb:4-6");
    assert_eq!(joined(flow.entry_points.iter().map(|point| point.line)), "4");
    assert_eq!(exits(&flow), "break@4 return@5 fall_through@6");
    assert_eq!(exits(&flow_of(method, "lib/a.rb:2-7")), "fall_through@2 return@5");
}

#[test]
fn ensures_inside_ensures_do_not_multiply_without_end() {
    let nested = "begin; return if a; throw :x if b; ensure; ".repeat(30) + &"end; ".repeat(30);
    let flow = flow(&format!("def m; {nested} end"));
    assert!(flow.nodes.iter().any(|node| node.kind == NodeKind::Ensure && node.construct.is_none()));
    assert!(flow.nodes.len() < 30_000, "{}", flow.nodes.len());
}
