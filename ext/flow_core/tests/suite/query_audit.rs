//! What the audit reports, and what it must leave alone.

use flow_core::workers::Interrupt;

use crate::queries::store;

const ENQUEUE: (&str, &str) = ("ShipJob.perform_later(order)", "Order.transaction { ShipJob.perform_later(order) }");
const DEFAULTS: &str = "config.load_defaults 7.1";

/// Each finding as its rule, its subject and the actions that have it.
fn audit(edits: &[(&str, &str)], filters: &[&str]) -> String {
    let filters: Vec<_> = filters.iter().map(|&name| name.to_owned()).collect();
    let findings = match store(edits).audit(&filters, &Interrupt::default()) {
        Ok(audit) => audit.findings,
        Err(refusal) => return refusal.to_string(),
    };
    let texts = findings.iter().map(|it| {
        let actions = it.endpoints.iter().map(|endpoint| endpoint.entry_point.replace("OrdersController", " "));
        format!("{:?} {}{}", it.rule, it.subject, actions.collect::<String>())
    });
    texts.collect::<Vec<_>>().join("; ")
}

#[test]
fn io_counts_until_the_transaction_ends() {
    let with = |callback: &str| audit(&[("def unused; end", &format!("{callback} {{ File.write('a', 'b') }}"))], &[]);
    assert_eq!(audit(&[], &[]), "");
    assert_eq!(with("after_create"), "IoInTransaction file File.write #create");
    assert_eq!(with("after_commit"), "");
    assert_eq!(with("after_rollback"), "");
}

#[test]
fn a_block_counts_where_every_way_to_run_it_is_in_a_transaction() {
    let found = "IoInTransaction file File.write #create";
    let opener = "def atomically = transaction { yield }";
    for (methods, expected) in [
        ("def wrap(flag) = transaction { yield }", found),
        ("def wrap(flag, &work) = transaction(&work)", found),
        ("def wrap(flag, &work) = atomically(&work)", found),
        ("def wrap(flag, &work) = relay(&work)\n def relay(&work) = atomically(&work)", found),
        ("def wrap(flag) = atomically { yield }", found),
        ("def wrap(flag) = transaction { yield }\n prepend(Relay)", found),
        ("def wrap(flag) = flag ? atomically { yield } : transaction { yield }", found),
        ("def wrap(flag) = flag ? atomically { yield } : yield", ""),
        ("def wrap(flag)\n atomically { flag }\n yield\n end", ""),
        ("def wrap(flag) = transaction { yield }\n def transaction = yield", ""),
    ] {
        let methods = format!("{opener}\n {methods}");
        let edits = [
            ("class Order <", "module Relay\n def wrap(flag) = super\n end\n class Order <"),
            ("def unused; end", &methods),
            ("Receipt.create!", "order.wrap(params[:flag]) { File.write('a', 'b') }"),
        ];
        assert_eq!(audit(&edits, &[]), expected, "{methods}");
    }
}

#[test]
fn the_block_of_a_create_runs_before_its_transaction() {
    assert_eq!(audit(&[("Receipt.create!", "Receipt.create { File.write('a', 'b') }")], &[]), "");
}

#[test]
fn an_around_callback_puts_what_it_wraps_in_its_transaction() {
    let io = ("head :created", "File.write('a', 'b')");
    let filter = "after_action { File.delete('a') }\n around_action :atomically\n def show";
    let opener = "def atomically = Order.transaction { yield }\n def authorize";
    let in_action = [io, ("ShipJob.perform_later(order)", ""), ("def show", filter), ("def authorize", opener)];
    assert_eq!(audit(&in_action, &[]), "IoInTransaction file File.write #create");

    let callback = "around_perform :atomically\n def atomically = Order.transaction { yield }\n def perform";
    let in_job = [("def perform", callback), ("order.ship", "File.write('a', 'b')")];
    assert_eq!(audit(&in_job, &[]), "IoInTransaction file File.writeShipJob#perform");
}

#[test]
fn a_job_that_runs_itself_in_a_transaction_counts() {
    let again = "File.write('a', 'b')\n Order.transaction { ShipJob.perform_now(order) } if order.late";
    assert_eq!(audit(&[("order.ship", again)], &[]), "IoInTransaction file File.writeShipJob#perform");
}

#[test]
fn each_mail_that_a_call_can_deliver_counts() {
    let mailer = "class Post < ActionMailer::Base\n def gift; end\n def bill; end\n end\n class Receipt <";
    let delivery = "Order.transaction { (params[:gift] ? Post.gift : Post.bill).deliver_now }";
    let found = audit(&[("class Receipt <", mailer), ("Receipt.create!", delivery)], &[]);
    assert_eq!(found, "IoInTransaction Post#bill #create; IoInTransaction Post#gift #create");
}

#[test]
fn a_path_shows_a_request_and_its_action_as_one_step() {
    let edits = [
        ("Receipt.create!", "Order.transaction { order.unused }"),
        ("def unused;", "def unused; File.write('a', 'b');"),
    ];
    let finding = store(&edits).audit(&[], &Interrupt::default()).unwrap().findings.remove(0);
    let path: Vec<_> = finding.path.iter().map(|hop| (hop.step.as_str(), hop.position.line)).collect();
    assert_eq!(path, [("OrdersController#create", Some(9)), ("Order#unused", Some(8))]);
    assert_eq!(finding.transaction.as_ref(), finding.path.first());
}

#[test]
fn a_guess_proves_nothing() {
    let io = ("def unused;", "def unused; File.write('a', 'b');");
    let through =
        |receiver: &str| audit(&[io, ("Receipt.create!", &format!("Order.transaction {{ {receiver}.unused }}"))], &[]);
    assert_eq!(through("order"), "IoInTransaction file File.write #create");
    assert_eq!(through("@thing"), "");
}

#[test]
fn an_enqueue_counts_unless_it_waits_for_the_commit() {
    let found = "EnqueueInTransaction ShipJob #create";
    for (settings, expected) in [
        (DEFAULTS, found),
        ("config.load_defaults 7.2", ""),
        ("config.load_defaults 8.0", found),
        ("config.load_defaults 8.2", ""),
        ("config.active_job.enqueue_after_transaction_commit = :always", ""),
        ("config.load_defaults 7.2\n config.active_job.enqueue_after_transaction_commit = :never", found),
        ("ActiveSupport.on_load(:active_job) { self.enqueue_after_transaction_commit = true }", ""),
        ("config.active_job.queue_adapter = :good_job", ""),
    ] {
        assert_eq!(audit(&[ENQUEUE, (DEFAULTS, settings)], &[]), expected, "{settings}");
    }
    assert_eq!(
        audit(&[ENQUEUE, ("  def perform", "self.enqueue_after_transaction_commit = true\n def perform")], &[]),
        ""
    );

    let sidekiq = [ENQUEUE, ("perform_later", "perform_async"), (" < ActiveJob::Base", "\n include Sidekiq::Job")];
    assert_eq!(audit(&[&sidekiq[..], &[(DEFAULTS, "config.load_defaults 8.2")]].concat(), &[]), found);
    assert_eq!(audit(&[&sidekiq[..], &[(DEFAULTS, "Sidekiq.transactional_push!")]].concat(), &[]), "");
}

#[test]
fn a_get_counts_for_its_own_writes() {
    let writes = ("head :ok", "Order.first.cancel");
    let filter_writes = ("def authorize", "def authorize\n Order.first.cancel");
    assert_eq!(audit(&[writes], &[]), "WriteInGet update orders #show");
    assert_eq!(audit(&[filter_writes], &[]), "");
    assert_eq!(audit(&[writes, filter_writes], &[]), "");
    assert_eq!(audit(&[writes, ("  resources", "post 'x', to: 'orders#show'\n resources")], &[]), "");
    assert_eq!(audit(&[("head :ok", "ShipJob.perform_later(Order.first)")], &[]), "");
}

#[test]
fn an_associations_setter_counts_on_a_record_that_was_loaded() {
    let assigning = |owner: &str| {
        let assignment = format!("{owner}.receipt_ids = [1]");
        audit(&[("head :ok", &assignment), ("def unused; end", "has_and_belongs_to_many :receipts")], &[])
    };
    assert_eq!(assigning("Order.find(1)"), "WriteInGet insert orders_receipts #show");
    assert_eq!(assigning("Order.new"), "");
    assert_eq!(assigning("Order.find_or_initialize_by(id: 1)"), "WriteInGet insert orders_receipts #show");
    let own_setter = ("def unused; end", "has_many :receipts\n def paid=(flag)\n receipts.clear\n end");
    assert_eq!(audit(&[("head :ok", "Order.new.paid = false"), own_setter], &[]), "");
}

#[test]
fn a_route_needs_an_action() {
    let routed = (":show, ", ":show, :index, ");
    assert_eq!(audit(&[routed], &[]), "MissingAction OrdersController #index");
    assert_eq!(audit(&[routed, ("private", "private\n def action_missing(name) = head(:ok)")], &[]), "");
    assert_eq!(audit(&[routed, ("ActionController::API", "Admin::GemController")], &[]), "");
}

#[test]
fn a_required_filter() {
    let skipped = [("  def show", "skip_before_action :authorize, only: :show\n def show")];
    assert_eq!(audit(&skipped, &["authenticate"]), "");
    assert_eq!(audit(&skipped, &[":authorize"]), "MissingFilter authorize #show");
    let limited = [("before_action :authorize", "before_action :authorize, only: :show")];
    assert_eq!(audit(&limited, &["authorize"]), "MissingFilter authorize #create #destroy");
    assert!(audit(&[], &["authorise"]).contains("Did you mean authorize"));
}
