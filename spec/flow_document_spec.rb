# frozen_string_literal: true

require "pp" # rubocop:disable Lint/RedundantRequireStatement -- pretty_inspect is not loaded without it

RSpec.describe CodebaseIndex::FlowDocument do
  let(:flow) { CodebaseIndexFlow::App.load(root: Helpers::EXAMPLE).flow("POST /checkouts") }

  def stored(name) = JSON.parse(File.read(File.join(__dir__, "fixtures", name), encoding: "UTF-8"))

  it "keeps whatever it is given" do
    steps = [{ unit: "A", note: "mine", operations: [{ type: :of_my_own, line: nil }] }]
    document = described_class.new(entry_point: "A", generated_at: "then", steps:, mine: true)
    expect(document.to_h).to eq(entry_point: "A", route: nil, max_depth: 5, generated_at: "then", mine: true, steps:)
    expect(described_class.from_h(JSON.parse(document.to_json))).to eq(document)
  end

  it "needs only an entry point" do
    expect(described_class.from_h({ "entry_point" => "A" })).to have_attributes(
      format: 1, route: nil, routes: [], max_depth: 5, steps: [], summary: nil, diagnostics: [],
      generated_at: match(/\A\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\z/)
    )
    expect { described_class.from_h({}) }.to raise_error(CodebaseIndexFlow::InvalidArgumentError, /entry_point/)
  end

  it "gives the outcomes, and none for a document that was stored without them" do
    expect(flow.outcomes.flat_map { |outcome| outcome[:statuses] }).to include(201, 422)
    expect(described_class.from_h(stored("format_1.json"))).to have_attributes(outcomes: [], left_out: [])
  end

  it "renders a document that has only the basic keys" do
    expect(described_class.from_h(stored("plain_flow.json")).to_markdown).to eq(<<~MARKDOWN)
      ## POST /refunds → RefundsController#create

      ### 1. RefundsController#create
      _app/controllers/refunds_controller.rb_

      | # | Operation | Target | Line |
      |---|-----------|--------|------|
      | 1 | transaction | Refund.transaction | 4 |
      | 1.1 | call | Refund.create! | 5 |
      | 2 | async | RefundJob.perform_later(refund.id) | 7 |
      | 3 | response | 202 Accepted (via head) | 8 |
    MARKDOWN
  end

  it "says why it cannot render a document, and can still be inspected" do
    document = described_class.new(entry_point: "A", steps: [{ operations: [{ type: :of_my_own }] }])
    expect { document.to_markdown }.to raise_error(CodebaseIndexFlow::InvalidArgumentError, /of_my_own/)
    expect(document.inspect).to include("of_my_own")
  end

  it "has a reader for each key, which gives the same before and after the steps are built" do
    read = ->(keys) { keys.to_h { |key| [key, flow.public_send(key)] } }
    keys = JSON.parse(flow.to_json).keys.map(&:to_sym)
    expect([read.call(keys), read.call(keys)]).to all(eq(flow.to_h))
  end

  it "has a Symbol for the type of each operation, at any depth, and a String for a step's" do
    expect(flow.steps.map { |step| step[:type] }).to all(be_a(String))
    types = flow.steps.flat_map { |step| each_operation(step[:operations]).map { |operation| operation[:type] } }
    expect(types).to all(be_a(Symbol)).and include(:transaction, :conditional, :response)
  end

  it "is the same after a trip through JSON or Marshal" do
    copies = [described_class.from_h(JSON.parse(flow.to_json)), Marshal.load(Marshal.dump(flow))]
    expect(copies).to all(eq(flow).and(have_attributes(to_markdown: flow.to_markdown, to_tree: flow.to_tree)))
  end

  it "is read back however deep its operations nest" do
    code = "class Cart < ActiveRecord::Base\ndef fill\nif a then b\n#{"elsif c then save!\n" * 200}end\nend\nend"
    deep = CodebaseIndexFlow::App.load(root: example_with({ "app/models/cart.rb" => code })).flow("Cart#fill")
    expect { JSON.parse(deep.to_json, max_nesting: 400) }.to raise_error(JSON::NestingError)
    expect(described_class.from_h(deep.to_h).to_markdown).to eq(deep.to_markdown)
  end

  it "is one line of JSON, unless the generator asks for more" do
    expect(flow.to_json.lines.size).to eq(1)
    expect(JSON.pretty_generate([flow])).to include(%(\n    "entry_point": "POST /checkouts"))
  end

  it "renders each format" do
    expect(flow.to_tree).to include("POST /checkouts", "CheckoutWorker")
    expect(flow.to_tree).not_to include("\e")
    expect(flow.to_tree(color: true)).to include("\e[")
    expect(flow.to_tree(detail: :all).size).to be > flow.to_tree.size
    expect(flow.to_mermaid).to match(/^(flowchart|sequenceDiagram)/)
    expect(flow.to_html).to match(/\A<!doctype html/i).and include("params.require(:cart_id)")
    expect(flow.to_context(budget: 150).size).to be < flow.to_context.size
  end

  it "shows the tree in a console" do
    expect([flow.inspect, flow.pretty_inspect.chomp]).to all(eq(flow.to_tree.chomp))
  end
end
