//! Who reaches a method, a class, a job, a table or a line.

use flow_core::render::{self, Format};
use flow_core::workers::Interrupt;

use crate::queries::store;

/// Each entry point, with `~` before an uncertain one and `later` after one that crosses an enqueue.
fn reach(edits: &[(&str, &str)], target: &str) -> String {
    let entries = match store(edits).reach(target, &Interrupt::default()) {
        Ok(reach) => reach.entries,
        Err(refusal) => return refusal.to_string(),
    };
    let texts = entries.iter().map(|it| {
        let name = it.endpoint.entry_point.replace("OrdersController", "");
        format!("{}{name}{}", if it.certain { "" } else { "~" }, if it.crosses_enqueue { " later" } else { "" })
    });
    texts.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_path_starts_at_the_routed_name_of_an_aliased_action() {
    let app = store(&[("def destroy", "def remove"), ("  private", "alias destroy remove\n private")]);
    let entries = app.reach("Order#cancel", &Interrupt::default()).unwrap().entries;
    let steps: Vec<_> = entries[0].path.iter().map(|hop| hop.step.as_str()).collect();
    assert_eq!(steps, ["OrdersController#destroy", "Order#cancel"]);
}

#[test]
fn each_kind_of_target() {
    for (target, expected) in [
        ("Order#cancel", "#destroy"),
        (" `Order#ship` ", "#create later, ShipJob#perform"),
        ("Order#unused", ""),
        ("Order#create", "#create"),
        ("orders#show", "#show"),
        ("OrdersController#authorize", "#create, #show, #destroy"),
        ("ShipJob", "#create later, ShipJob#perform"),
        ("Order", "#create, #destroy, ShipJob#perform"),
        ("table:orders", "#create, #destroy"),
        ("TABLE: Receipt", "#create, ShipJob#perform"),
        ("app/models/order.rb:3", "#destroy"),
        ("orders_controller.rb:2", "#create, #show, #destroy"),
    ] {
        assert_eq!(reach(&[], target), expected, "{target}");
    }
}

#[test]
fn a_target_that_names_nothing_is_refused() {
    for (target, words) in [
        ("table:order", "Did you mean orders?"),
        ("Order#cancle", "Did you mean Order#cancel"),
        ("cancel", "A target is Class#method"),
        ("", "A target is Class#method"),
        ("app/models/order.rb:40", "No method is defined at"),
    ] {
        assert!(reach(&[], target).contains(words), "{}", reach(&[], target));
    }
}

#[test]
fn a_guess_is_marked_and_a_longer_certain_path_is_preferred() {
    assert_eq!(reach(&[("head :ok", "@thing.cancel")], "Order#cancel"), "~#show, #destroy");
    let both = [("head :ok", "@thing.cancel; Order.first.unused"), ("def unused;", "def unused; cancel;")];
    assert_eq!(reach(&both, "Order#cancel"), "#show, #destroy");
}

#[test]
fn an_inherited_method_counts_only_on_the_class_that_is_asked_about() {
    let edits = [
        (
            "class Receipt <",
            "class Base; def self.run = Order.delete_all; end\nclass A < Base; end\nclass B < Base; end\nclass Receipt <",
        ),
        ("head :ok", "A.run"),
        ("head :no_content", "B.run"),
    ];
    assert_eq!(reach(&edits, "A.run"), "#show");
    assert_eq!(reach(&edits, "Base.run"), "#show, #destroy");
}

#[test]
fn a_path_has_the_line_of_each_call() {
    let reach = store(&[]).reach("Order#ship", &Interrupt::default()).unwrap();
    let expected = "
app/jobs/ship_job.rb:3 order.ship
  ← ShipJob#perform ← OrdersController#create
    ShipJob#perform (app/jobs/ship_job.rb:3)
    → Order#ship (app/models/order.rb:5)
";
    assert!(render::reach(&reach, Format::Tree, render::ReachDetail::Paths).contains(expected));
    assert!(!render::reach(&reach, Format::Tree, render::ReachDetail::Entries).contains(".rb"));
}
