//! What a tree says of calls that lie past its depth.

use flow_core::render::{Format, Options, render};
use flow_core::source::Sources;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};

#[test]
fn a_branch_stays_whose_only_write_lies_past_the_depth() {
    let code = "class Refund < ActiveRecord::Base; end
      class Wallet; def self.credit = Refund.delete_all; def self.balance = 1; end
      class Void; def self.run(late) = late ? Wallet.credit : Wallet.balance; end";
    let app = App::from_sources(Sources::in_memory(&[("app/models/void.rb", code)]), None, &Interrupt::default());
    let flow = app.unwrap().flow("Void.run", &FlowOptions { max_depth: 0, ..FlowOptions::default() }).unwrap();
    let text = render(&flow, Format::Tree, &Options::default());
    assert!(text.contains("if late: Wallet.credit  (writes or enqueues past max depth)"), "{text}");
    assert_eq!(text.matches("writes or enqueues").count(), 1, "{text}");
}
