//! Two versions of an app in, the changes of behaviour out.

use flow_core::render::{self, Format};
use flow_core::workers::Interrupt;

use crate::queries::store;

type Edits<'a> = &'a [(&'a str, &'a str)];

const CREATE: &str = "POST /orders → OrdersController#create";
const ALL: &str = "3 endpoints: OrdersController#create, OrdersController#show, OrdersController#destroy";
const GATES: &str = "before_action :authenticate\n  before_action :authorize";
const WRITES: &str = "order = Order.create!\n    Receipt.create!";

/// The report's lines, without its title, its places and the edited code.
#[track_caller]
fn check(old: Edits, new: Edits, expected: &[&str]) {
    let diff = store(new).diff_from(&store(old), "main", &Interrupt::default()).unwrap();
    let text = render::diff(&flow_core::document::query::Diff { edited: vec![], ..diff }, Format::Tree);
    let lines = text.lines().skip(1).filter(|line| !line.is_empty());
    assert_eq!(lines.filter_map(|line| line.trim().split(" (").next()).collect::<Vec<_>>(), expected);
}

#[test]
fn moving_renaming_and_extracting_are_no_change() {
    check(&[], &[("  def show", "\n\n  # Shows it.\n  def show")], &[]);
    check(&[], &[("authenticate", "require_user")], &[]);
    check(&[], &[("Receipt.create!", "receipt"), ("private", "private\n def receipt = Receipt.create!")], &[]);
    let extracted = [
        (":authorize", ":admins_only"),
        ("def authorize", "def admins_only"),
        ("head :forbidden", "deny"),
        ("private", "private\ndef deny = head(:forbidden)"),
    ];
    check(&[], &extracted, &[]);
    let conditional = |name| format!("before_action :authorize, if: :{name}\n def {name} = params[:x]\n");
    check(
        &[("before_action :authorize", &conditional("a?"))],
        &[("before_action :authorize", &conditional("b?"))],
        &[],
    );
    let posting = |name| format!("{name} = Net::HTTP.new('a'); {name}.post('/', '')");
    check(&[("head :ok", &posting("http"))], &[("head :ok", &posting("client"))], &[]);
}

#[test]
fn swapped_branches_are_no_change_of_order() {
    let old = [("Receipt.create!", "if params[:a] then Receipt.create! else Receipt.delete_all end")];
    check(&old, &[("Receipt.create!", "if !params[:a] then Receipt.delete_all else Receipt.create! end")], &[]);
    let old = [("head :ok", "return Receipt.create! if params[:a]\n Receipt.delete_all")];
    check(&old, &[("head :ok", "return Receipt.delete_all unless params[:a]\n Receipt.create!")], &[]);
}

#[test]
fn a_change_of_gates_is_told_once() {
    check(&[], &[("before_action :authorize", "")], &[ALL, "gate lost: authorize, halts 403"]);
    let swapped = "gates reordered: authorize, authenticate; was authenticate, authorize";
    check(&[], &[(GATES, "before_action :authorize, :authenticate")], &[ALL, swapped]);
    let weakened = "gate authorize now runs unless api?; was always";
    check(&[], &[("before_action :authorize", "before_action :authorize, unless: :api?")], &[ALL, weakened]);
    let only_show = [("before_action :authorize", "before_action :authorize, except: :create")];
    check(&only_show, &[], &[CREATE, "gate gained: authorize, halts 403"]);
}

#[test]
fn a_filter_with_effects_is_told_before_what_follows_from_it() {
    let noting = |name| format!("before_action :authorize, :{name}\n def {name} = Receipt.delete_all\n");
    let (note, stamp) = (noting("note"), noting("stamp"));
    let following = ["Following from those filters", "gone: delete receipts"];
    check(&[("before_action :authorize", &note)], &[], &[&[ALL, "filter lost: note"], &following[..]].concat());
    check(&[("before_action :authorize", &note)], &[("before_action :authorize", &stamp)], &[]);
}

#[test]
fn a_status_that_only_a_gate_gave_is_told_when_the_action_gives_it() {
    let refusing = [("Receipt.create!", "return head(:forbidden) if params[:a]\n Receipt.create!")];
    check(
        &[],
        &refusing,
        &[CREATE, "authorization gained: refuses if params[:a]", "the action itself now answers 403"],
    );
}

#[test]
fn a_filter_that_refuses_through_another_object_is_a_check() {
    let checked = [(
        "before_action :authorize",
        "include CanCan::ControllerAdditions\n authorize_resource only: :create\n before_action :authorize",
    )];
    let diff = store(&[]).diff_from(&store(&checked), "main", &Interrupt::default()).unwrap();
    assert!(render::diff(&diff, Format::Tree).contains(" lost: authorize_resource"));
}

#[test]
fn a_check_that_takes_the_place_of_another_is_no_loss() {
    let asking = |code| format!("{code}\n Receipt.create!");
    let (insists, asks) = (asking("authorize! :read, Order"), asking("return unless can?(:read, order)"));
    let replaced = "authorization is now by can? :read, order; was by authorize! :read, Order";
    let text = |old: Edits, new: Edits| {
        let diff = store(new).diff_from(&store(old), "main", &Interrupt::default()).unwrap();
        render::diff(&diff, Format::Tree)
    };
    let told = text(&[("Receipt.create!", &insists)], &[("Receipt.create!", &asks)]);
    assert!(told.contains(replaced) && !told.contains("lost") && !told.contains("gained"), "{told}");
    check(
        &[("Receipt.create!", &asks)],
        &[],
        &[CREATE, "authorization lost: can? :read, order", "no longer answers 204"],
    );
    let other = asks.replace(":read", ":update");
    let swapped = [CREATE, "authorization lost: can? :read, order", "authorization gained: can? :update, order"];
    check(&[("Receipt.create!", &asks)], &[("Receipt.create!", &other)], &swapped);

    let declaring = |name| format!("include CanCan::ControllerAdditions\n {name} only: :create\n def show");
    let told = text(
        &[("def show", &declaring("authorize_resource"))],
        &[("def show", &declaring("load_and_authorize_resource"))],
    );
    assert!(told.contains("is now by load_and_authorize_resource") && !told.contains("lost"), "{told}");
}

#[test]
fn a_second_write_to_a_table_is_told_by_its_columns() {
    let second = [("update_column(:state, 0)", "update_column(:state, 0)\n Order.update_all(paid_at: nil)")];
    let destroy = "DELETE /orders/:id → OrdersController#destroy";
    check(&[], &second, &[destroy, "new: update orders by update_all of paid_at"]);
    check(&second, &[], &[destroy, "gone: update orders by update_all of paid_at"]);
    check(&[], &[("update_column(:state, 0)", "update_column(:state, 1)")], &[]);
}

#[test]
fn an_edit_of_one_short_expression_is_shown_as_it_is_and_as_it_was() {
    let edited = |edits: Edits| {
        let diff = store(edits).diff_from(&store(&[]), "main", &Interrupt::default()).unwrap();
        render::diff(&diff, Format::Tree).lines().last().unwrap().split_once(')').unwrap().1.to_owned()
    };
    assert_eq!(edited(&[("session[:admin]", "session[:staff]")]), ": now session[:staff]; was session[:admin]");
    assert_eq!(edited(&[(":state, 0", ":state, 1")]), ": now update_column(:state, 1); was update_column(:state, 0)");
    assert_eq!(edited(&[("order = Order.create!", "order = Order.create!(a: 1)"), ("head :created", "head 201")]), "");
}

#[test]
fn a_gate_that_moves_to_a_dispatched_controller_is_neither_lost_nor_gained() {
    let inner = "class InnerController < ActionController::API
        before_action :authorize
        def authorize = session[:admin] || head(:forbidden)
        def go = head(:ok)
      end
      class OrdersController";
    let moved = [
        ("before_action :authorize", "before_action :authorize, except: :create"),
        ("Receipt.create!", "Receipt.create!\n InnerController.dispatch(:go, request, response)"),
        ("class OrdersController", inner),
    ];
    let diff = store(&moved).diff_from(&store(&[]), "main", &Interrupt::default()).unwrap();
    let text = render::diff(&diff, Format::Tree);
    assert!(text.contains("gate authorize has moved to the controller"), "{text}");
    assert!(!text.contains("gained") && !text.contains("lost") && !text.contains("itself"), "{text}");
}

#[test]
fn an_edit_of_what_an_ability_is_built_from_is_a_change_of_authorization() {
    let told = |holder: &str| {
        let code = |rule| format!("module {holder}; def self.open? = {rule}; end\nclass OrdersController");
        let (asks, rules) = (format!("authorize! :read, Order if {holder}.open?"), ["rand > 1", "rand > 2"].map(code));
        let [old, new] = [0, 1].map(|it| store(&[("class OrdersController", &rules[it]), ("Receipt.create!", &asks)]));
        render::diff(&new.diff_from(&old, "main", &Interrupt::default()).unwrap(), Format::Tree)
    };
    assert!(told("Abilities").contains("authorization"), "{}", told("Abilities"));
    assert!(!told("Hours").contains("authorization"), "{}", told("Hours"));
}

#[test]
fn a_gate_with_a_new_name_and_a_new_test_is_another_gate() {
    let edits = [
        (":authorize", ":members_only"),
        ("def authorize", "def members_only"),
        ("session[:admin]", "session[:member]"),
    ];
    check(&[], &edits, &[ALL, "gate lost: authorize, halts 403", "gate gained: members_only, halts 403"]);
}

#[test]
fn effects_transactions_order_and_statuses() {
    let io = [("Receipt.create!", "File.write('a', 'b')")];
    check(&[], &io, &[CREATE, "gone: insert receipts", "new: file File.write"]);
    let inside = [("Receipt.create!", "Order.transaction { File.write('a', 'b') }")];
    check(&io, &inside, &[CREATE, "file File.write now runs in a transaction; was outside a transaction"]);
    let atomic = [(WRITES, "order = Order.transaction { Receipt.create!; Order.create! }")];
    let order = "insert receipts now comes before insert orders";
    check(&[], &atomic, &[CREATE, "now in a transaction block: insert orders, insert receipts", order]);
    check(&[], &[("head :created", "head :accepted")], &[CREATE, "now answers 202; no longer answers 201"]);
    let permits = |keys| format!("Order.create!(params.permit({keys}))");
    check(
        &[("Order.create!", &permits(":note"))],
        &[("Order.create!", &permits(":note, :price"))],
        &[CREATE, "now permits price"],
    );
}

#[test]
fn a_change_in_a_job_is_the_jobs_alone() {
    check(&[], &[("Receipt.delete_all", "")], &["ShipJob#perform", "gone: delete receipts"]);
}

#[test]
fn routes_come_and_go() {
    let fewer = [(":show, :create,", ":show,")];
    check(&[], &fewer, &[CREATE, "route removed: POST /orders"]);
    let does = [
        "gates: authenticate, authorize",
        "effects: enqueue ShipJob, insert orders, insert receipts",
        "answers: 201, 401, 403",
    ];
    check(&fewer, &[], &[&[CREATE, "route added: POST /orders"], &does[..]].concat());
    let moved = [("  resources", "  get 'x', to: 'orders#show'\n  resources")];
    let expected = [
        "GET /x → OrdersController#destroy",
        "GET /x used to lead to OrdersController#show",
        "new: update orders",
        "now answers 204; no longer answers 200",
        "now reads orders",
    ];
    check(&moved, &[("  resources", "  get 'x', to: 'orders#destroy'\n  resources")], &expected);
}

#[test]
fn source_text_stays_text_in_markdown() {
    let new = store(&[("before_action :authorize", "before_action :authorize, if: -> { x == '<img>*' }")]);
    let diff = new.diff_from(&store(&[]), "main", &Interrupt::default()).unwrap();
    assert!(
        render::diff(&diff, Format::Markdown).contains(r"- gate authorize now runs if x == '\<img>\*'; was always")
    );
}
