//! A flow and a trace agree on where an exception ends and on who calls a method.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use flow_core::document::trace::{CatchKind, Mode, TraceReport};
use flow_core::document::{Document, Operation};
use flow_core::source::Sources;
use flow_core::trace::TraceOptions;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};

use super::{for_each_case, load};

const METHODS: usize = 5;

/// Each with the status of its handler.
const RAISED: [(&str, u16); 4] = [("Late", 408), ("Gone", 410), ("Locked", 423), ("Fatal", 503)];
const RESCUED: [&str; 7] = ["Late", "Gone", "Locked", "Refusal", "Late, Gone", "StandardError", "Exception"];

const CLASSES: &str = "class Refusal < StandardError; end
    class Late < StandardError; end
    class Gone < Refusal; end
    class Locked < Refusal; end
    class Fatal < Exception; end
    class Order < ActiveRecord::Base; end";

const HELPERS: &str = "def quietly; yield; rescue Refusal; end
    def loudly; yield; rescue Late; raise; end
    def forward(&block) = quietly(&block)
    def either; params[:either] ? quietly { yield } : yield; end
    def report(error); raise error if params[:report]; end";

struct Writer<'a> {
    random: &'a mut Rng,
    names: usize,
}

impl Writer<'_> {
    fn pick<const N: usize>(&mut self, choices: [&'static str; N]) -> &'static str {
        choices[self.random.usize(..N)]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// No two tests are the same, and none can be decided without the request.
    fn test(&mut self) -> String {
        format!("params[:{}]", self.name())
    }

    fn body(&mut self, depth: u32) -> String {
        (0..self.random.usize(1..3)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (test, name) = (self.test(), self.name());
        match self.random.u8(..if depth == 0 { 2 } else { 8 }) {
            0 => format!("raise {} if {test}", self.pick(RAISED.map(|(class, _)| class))),
            1 => format!("step{} if {test}", self.random.usize(..METHODS)),
            2 | 3 => {
                let clauses: String = (0..self.random.usize(1..3)).map(|_| self.clause(depth - 1)).collect();
                format!("begin\n{}{clauses}end", self.body(depth - 1))
            }
            4 => {
                let runner =
                    self.pick(["quietly", "loudly", "forward", "either", "suppress(Late)", "Order.transaction"]);
                format!("{runner} do\n{}end", self.body(depth - 1))
            }
            5 => {
                let (body, clause) = (self.body(depth - 1), self.clause(0));
                format!("{name} = lambda do\n{body}end\nbegin\n{name}.call\n{clause}end")
            }
            6 => {
                let (body, cleanup) = (self.body(depth - 1), self.pick(["return", "puts 1"]));
                format!("if {test}\nbegin\n{body}ensure\n{cleanup}\nend\nend")
            }
            _ => format!("if {test}\n{}else\n{}end", self.body(depth - 1), self.body(depth - 1)),
        }
    }

    fn clause(&mut self, depth: u32) -> String {
        let (classes, error, test) = (self.pick(RESCUED), self.name(), self.test());
        let last = match self.random.u8(..6) {
            0 => format!("raise if {test}"),
            1 => format!("raise {error} if {test}"),
            2 => format!("report({error})"),
            3 => self.body(depth),
            _ => String::new(),
        };
        format!("rescue {classes} => {error}\n{last}\n")
    }

    fn controller(&mut self) -> String {
        let handlers = RAISED.map(|(class, status)| format!("rescue_from({class}) {{ head {status} }}\n")).concat();
        let steps: String = (0..METHODS).map(|n| format!("def step{n}\n{}end\n", self.body(2))).collect();
        let filter = self.pick(["", "before_action :step0", "around_action :quietly", "around_action :loudly"]);
        let action = format!("def index\n{}head :ok\nend", self.body(2));
        format!(
            "class OrdersController < ActionController::Base\n{handlers}{filter}\n{action}\nprivate\n{steps}{HELPERS}\nend"
        )
    }
}

fn trace(app: &App, target: &str) -> TraceReport {
    app.trace(target, TraceOptions { mode: Mode::All, limit: 100_000 }, &Interrupt::default()).unwrap()
}

/// The line of each call of the method, from the steps of the flow.
fn calls_in(flow: &Document, method: &str) -> BTreeSet<u32> {
    let ids: Vec<_> = flow.steps.iter().filter(|step| step.method == Some(method.into())).map(|step| step.id).collect();
    let mut lines = BTreeSet::new();
    for step in &flow.steps {
        Operation::walk(&step.operations, &mut |operation| {
            lines.extend(operation.line.filter(|_| operation.step.is_some() && ids.contains(&operation.step)));
        });
    }
    lines
}

#[test]
fn a_flow_and_a_trace_agree_on_endings_and_callers() {
    let [handled, stopped, called] = [(); 3].map(|()| AtomicUsize::new(0));
    for_each_case(150, |random| {
        let controller = Writer { random, names: 0 }.controller();
        let sources = Sources::in_memory(&[
            ("config/routes.rb", "Rails.application.routes.draw { resources :orders, only: :index }"),
            ("app/models/order.rb", CLASSES),
            ("app/controllers/orders_controller.rb", &controller),
        ]);
        let app = load(&sources, None);
        let flow = app.flow("GET /orders", &FlowOptions::default()).unwrap();
        for (class, status) in RAISED {
            let paths = trace(&app, class).exception_flow.unwrap().raises.rows;
            let is_handled =
                paths.iter().any(|it| it.ending.kind == CatchKind::RescueFrom && it.ending.statuses == [status]);
            assert_eq!(
                flow.summary.as_ref().unwrap().statuses.contains(&status),
                is_handled,
                "{class} in\n{controller}"
            );
            let counter = if is_handled { &handled } else { &stopped };
            counter.fetch_add(usize::from(!paths.is_empty()), Ordering::Relaxed);
        }
        let runs = |caller: &str| match caller.split_once("#step") {
            Some((_, number)) => flow.steps.iter().any(|step| step.method == Some(format!("step{number}").into())),
            None => true,
        };
        for method in (0..METHODS).map(|n| format!("step{n}")) {
            let callers = trace(&app, &format!("OrdersController#{method}")).callers.unwrap().rows;
            let lines: BTreeSet<_> = callers.iter().filter(|it| runs(&it.method)).map(|it| it.place.line).collect();
            assert_eq!(calls_in(&flow, &method), lines, "{method} in\n{controller}");
            called.fetch_add(lines.len(), Ordering::Relaxed);
        }
    });
    assert!([handled, stopped, called].into_iter().all(|count| count.into_inner() > 0));
}
