//! The sets of data flow, and the slice of one value.

use super::{Traced, joined};

/// The sets that are not empty.
fn sets(method: &str, target: &str) -> Vec<String> {
    let flow = Traced::class(method).trace(target).body.data_flow.unwrap();
    let sets = flow.sets().into_iter().filter(|(_, names)| !names.is_empty());
    sets.map(|(title, names)| format!("{title}: {}", joined(names))).collect()
}

fn set(title: &str, method: &str, target: &str) -> String {
    let found = sets(method, target).into_iter().find_map(|set| Some(set.strip_prefix(title)?[2..].to_owned()));
    found.unwrap_or_default()
}

fn slice(app: &Traced, target: &str) -> Vec<String> {
    let steps = app.trace(target).value_flow.unwrap().rows;
    steps.iter().map(|it| format!("{} {} {}", it.place.line, it.kind.word(), joined(it.to)).trim().to_owned()).collect()
}

#[test]
fn a_span_has_every_set() {
    let method = "def m(a, b)
                    c = 1
                    d = a + c
                    e = 2 if b
                    a.each { |item| @sum += item * d }
                    c = 3
                    -> { b + d }
                  end";
    assert_eq!(
        sets(method, "lib/a.rb:3-5"),
        [
            "Declared: d e item",
            "Definitely assigned on entry: a b c",
            "Definitely assigned on exit: a b c d",
            "Always assigned: d",
            "Flows in: a b c @sum",
            "Flows out: d @sum",
            "Read inside: a b c d item @sum",
            "Read outside: b d",
            "Written inside: d e item @sum",
            "Written outside: a b c",
            "Captured inside: d",
            "Captured outside: b d",
        ]
    );
}

#[test]
fn only_what_every_path_assigns_is_definite() {
    let on_exit = |body: &str| set("Definitely assigned on exit", &format!("def m; {body}; end"), "A#m");
    assert_eq!(on_exit("if f then a = 1; b = 1 else a = 2 end"), "a");
    assert_eq!(on_exit("raise unless f && (a = g)"), "a");
    assert_eq!(on_exit("begin; a = f; ensure; b = 1; end"), "a b");
    assert_eq!(on_exit("begin; a = f; rescue => error; end"), "");
    assert_eq!(on_exit("@a ||= 1; @b &&= 1; f { @c = 1 }; f&.g(@d = 1)"), "@a");
    assert_eq!(set("Always assigned", "def m = @a ||= 1", "A#m"), "");
}

#[test]
fn a_value_flows_round_a_loop_and_into_a_lambda_made_earlier() {
    assert_eq!(set("Flows out", "def m\na = 0\nwhile f(a)\na = g\nb = g\nend\nend", "lib/a.rb:4-5"), "a");
    assert_eq!(set("Flows out", "def m\na = 0\nshow = -> { a }\na = 1\nshow.call\nend", "lib/a.rb:4-4"), "a");
    assert_eq!(set("Flows out", "def m\na = 0\na = 1\nf(a)\nend", "lib/a.rb:2-2"), "");
}

#[test]
fn a_slice_stops_where_the_value_is_replaced() {
    let app = Traced::class(
        "def m(value, other)
           copy, rest = value, other
           log(rest)
           @kept = \"#{copy}!\" if value
           value = 0
           log(value)
           pick(other, key: copy)
         end
         def log(text) = text
         def pick(first, key:) = key",
    );
    assert_eq!(
        slice(&app, "A#m(value)"),
        [
            "2 variable copy",
            "4 condition",
            "4 instance_variable @kept",
            "7 argument A#pick(key)",
            "10 return",
            "7 return"
        ]
    );
}

#[test]
fn a_slice_goes_through_objects_to_a_write_an_enqueue_and_a_response() {
    let app = Traced::files(&[
        ("config/routes.rb", "Rails.application.routes.draw { resources :orders }"),
        ("app/models/order.rb", "class Order < ApplicationRecord; end"),
        ("app/jobs/note_job.rb", "class NoteJob < ActiveJob::Base; def perform(text) = Order.delete_all; end"),
        (
            "app/controllers/orders_controller.rb",
            "class OrdersController < ActionController::Base
               def create
                 note = params[:note]
                 Annotate.new(note, params[:status]).call
                 render json: { note: }, status: :created
               end
             end",
        ),
        (
            "app/services/annotate.rb",
            "class Annotate
               def initialize(note, status)
                 @note = note
                 @status = status
               end
               def call
                 Order.create!(status: @status)
                 order = Order.first
                 order.note = @note
                 order.save!
                 NoteJob.perform_later(@note.strip)
               end
             end",
        ),
    ]);
    assert_eq!(
        slice(&app, "OrdersController#create(note)"),
        [
            "4 argument Annotate#initialize(note)",
            "3 instance_variable @note",
            "9 stored order",
            "10 write update orders",
            "11 enqueue NoteJob",
            "5 response 201",
        ]
    );
}
