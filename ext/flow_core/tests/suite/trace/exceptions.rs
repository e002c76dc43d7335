//! Who rescues what.

use flow_core::document::trace::{Catch, RaisePath};

use super::{Traced, joined};

fn catch(catch: &Catch) -> String {
    let place = catch.place.map(|place| format!("@{}", place.line)).unwrap_or_default();
    let head = format!("{}{}{place}", if catch.certain { "" } else { "?" }, catch.kind.word());
    let details =
        catch.outcomes.iter().map(|it| it.word().to_owned()).chain(catch.wrapped_in.iter().map(ToString::to_string));
    joined([head].into_iter().chain(details).chain(catch.statuses.iter().map(u16::to_string)))
}

/// `class lines-of-the-chain: what it meets, how it ends`
fn path(path: &RaisePath) -> String {
    let rollbacks = path.rolls_back.iter().map(|place| format!("rollback@{}", place.line));
    let ensures = path.ensures.iter().map(|place| format!("ensure@{}", place.line));
    let way: Vec<_> = rollbacks.chain(ensures).chain(path.passes.iter().chain([&path.ending]).map(catch)).collect();
    let chain = joined(path.chain.iter().map(|frame| frame.place.line));
    format!("{} {chain}: {}", path.exception.unwrap_or("?".into()), way.join(", "))
}

fn raises(app: &Traced, target: &str) -> Vec<String> {
    app.trace(target).exception_flow.unwrap().raises.rows.iter().map(path).collect()
}

#[test]
fn the_first_clause_with_an_ancestor_takes_it() {
    let app = Traced::class(
        "LIST = [TypeError, IndexError]; class Fatal < Exception; end
         def m(a, b)
           raise KeyError if a
           raise 'plain' if b
           raise Fatal
         rescue *LIST
           retry
         rescue KeyError
           nil
         rescue
           (raise ArgumentError) rescue nil
         end",
    );
    assert_eq!(
        raises(&app, "A#m"),
        [
            "KeyError 3: rescue@6 retried",
            "RuntimeError 4: rescue@10 swallowed",
            "A::Fatal 5: leaves",
            "ArgumentError 11: rescue@11 swallowed",
        ]
    );
}

#[test]
fn an_exception_is_followed_when_raised_again_and_ends_when_wrapped() {
    let app = Traced::class(
        "def inner
           raise KeyError
         rescue IndexError => error
           raise error
         ensure
           tidy
         end
         def m
           inner
         rescue KeyError
           raise TypeError
         end",
    );
    assert_eq!(
        raises(&app, "A#m"),
        ["TypeError 11: leaves", "KeyError 2 4 9: ensure@6, rescue@3 raised_again, rescue@10 wrapped TypeError"]
    );
    let flow = app.trace("A#m").exception_flow.unwrap();
    assert_eq!((joined(flow.caught_here), joined(flow.uncaught_here)), ("KeyError".into(), "TypeError".into()));
}

#[test]
fn a_block_is_inside_the_clauses_around_its_yield() {
    let app = Traced::class(
        "def quietly
           yield
         rescue KeyError
         end
         def m(a)
           quietly { raise(a ? KeyError : TypeError) }
           suppress(IOError) { raise EOFError }
         end
         def lost
           raise KeyError
         ensure
           return 1
         end",
    );
    assert_eq!(
        raises(&app, "A#m"),
        ["KeyError 6: rescue@3 swallowed", "TypeError 6: leaves", "EOFError 7: rescue@7 swallowed"]
    );
    assert_eq!(raises(&app, "A#lost"), ["KeyError 10: ensure@12, ensure@12"]);
}

#[test]
fn what_cannot_be_told_is_marked() {
    let app = Traced::class(
        "def m(error, classes)
           raise error if error
           raise Stripe::CardError
         rescue Stripe::StripeError
         rescue *classes
         end",
    );
    assert_eq!(
        raises(&app, "A#m"),
        [
            "? 2: ?rescue@4 swallowed, ?rescue@5 swallowed, leaves",
            "Stripe::CardError 3: ?rescue@4 swallowed, ?rescue@5 swallowed, leaves"
        ]
    );
}

fn shop() -> Traced {
    Traced::files(&[
        ("config/routes.rb", "Rails.application.routes.draw { resources :orders }"),
        (
            "app/models/order.rb",
            "class Order < ApplicationRecord
               class Frozen < StandardError; end
               validates :status, presence: true
               before_update { raise Frozen if note }
               def ship
                 transaction do
                   update!(status: 'shipped')
                   raise ActiveRecord::Rollback if note
                 end
               end
             end",
        ),
        (
            "app/controllers/orders_controller.rb",
            "class OrdersController < ActionController::Base
               rescue_from(StandardError) { head 500 }
               rescue_from(Order::Frozen) { head :conflict }
               def update
                 Order.find(params[:id]).ship
                 ShipJob.perform_later
               rescue ActiveRecord::RecordInvalid
                 head 422
               end
             end",
        ),
        (
            "app/jobs/ship_job.rb",
            "class ShipJob < ActiveJob::Base
               retry_on Order::Frozen
               discard_on ActiveRecord::RecordNotFound
               def perform = Order.find(1).ship
             end",
        ),
    ])
}

#[test]
fn it_rolls_back_transactions_and_ends_in_the_controller_or_the_job() {
    let app = shop();
    assert_eq!(
        raises(&app, "Order::Frozen"),
        [
            "Order::Frozen 4 4 7 4: rollback@1, rollback@6, retry_on@2",
            "Order::Frozen 4 4 7 5 4: rollback@1, rollback@6, rescue_from@3 409"
        ]
    );
    assert_eq!(raises(&app, "ActiveRecord::Rollback"), ["ActiveRecord::Rollback 8: rollback@6, rails@6"]);
    // The controller's `rescue` is not around the job that it enqueues.
    assert_eq!(
        raises(&app, "ActiveRecord::RecordInvalid"),
        [
            "ActiveRecord::RecordInvalid 7 5: rollback@6, rescue@7 swallowed",
            "ActiveRecord::RecordInvalid 7 4: rollback@6, uncaught"
        ]
    );
}

#[test]
fn a_method_shows_where_its_exceptions_go_and_who_calls_it() {
    let app = shop();
    let propagation = app.trace("ShipJob#perform").exception_flow.unwrap().propagation.rows;
    assert!(propagation.iter().map(path).any(|path| path == "ActiveRecord::RecordNotFound 4: discard_on@3"));
    let report = app.trace("OrdersController#update");
    let callees = report.callees.unwrap().rows;
    assert_eq!(
        joined(callees.iter().map(|it| format!("{}:{}", it.method, it.kind))),
        "Order#ship:direct ShipJob#perform:enqueue"
    );
    let callers = app.trace("Order#ship").callers.unwrap().rows;
    assert_eq!(joined(callers.iter().map(|it| it.method)), "OrdersController#update ShipJob#perform");
}

#[test]
fn an_inherited_method_is_not_uncaught_on_a_class_that_never_calls_it() {
    let classes = "class Base; def check = raise(KeyError); end
                   class Child < Base
                     def run
                       check
                     rescue KeyError
                     end
                   end";
    assert_eq!(raises(&Traced::files(&[("lib/a.rb", classes)]), "KeyError"), ["KeyError 1 4: rescue@5 swallowed"]);
}

#[test]
fn it_comes_out_where_a_lambda_is_called_or_a_helper_raises_it_again() {
    let app = Traced::class(
        "def m(a)
           later = -> { fail KeyError }
           begin
             later.call
           rescue KeyError => error
             report(error)
           end
           case a
           in Integer then 1
           end
         end
         def report(error) = (raise error if loud?)",
    );
    let rows = app.trace("A#m").exception_flow.unwrap().raises.rows;
    let row = |word: &str| rows.iter().find(|row| row.raised_by == word).map(path).unwrap();
    assert_eq!(row("fail"), "KeyError 2 4 6: rescue@5 swallowed raised_again, leaves");
    assert_eq!(row("in"), "NoMatchingPatternError 8: leaves");
}

#[test]
fn a_save_takes_an_invalid_record_from_its_callbacks_and_a_method_of_that_name_does_not() {
    let app = Traced::files(&[(
        "app/models/order.rb",
        "class Order < ApplicationRecord
           before_save { raise ActiveRecord::RecordInvalid if note }
           def self.quietly = new.save
           def self.suppress(_) = yield
           def self.loudly = suppress(KeyError) { raise KeyError }
         end",
    )]);
    assert_eq!(raises(&app, "Order.quietly"), ["ActiveRecord::RecordInvalid 2 2 3: rollback@1, rails@3"]);
    assert_eq!(raises(&app, "Order.loudly"), ["KeyError 5: leaves"]);
}
