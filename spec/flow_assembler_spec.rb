# frozen_string_literal: true

RSpec.describe CodebaseIndex::FlowAssembler do
  let(:graph) { CodebaseIndex::DependencyGraph.load(File.join(Helpers::EXTRACTION, "dependency_graph.json")) }
  let(:assembler) { described_class.new(graph:, extracted_dir: Helpers::EXTRACTION) }
  let(:flow) { assembler.assemble("CheckoutsController#create") }

  def step(id) = flow.steps.find { |step| step[:id] == id }

  it "gives the route, the filters, and then the action's operations with their lines" do
    expect(flow).to have_attributes(route: { verb: "POST", path: "/checkouts" }, max_depth: 5, diagnostics: [])
    expect(flow.steps.first).to include(unit: "CheckoutsController#create", type: "controller",
                                        file_path: "app/controllers/checkouts_controller.rb")
    expect(flow.steps.first[:operations].first(5)).to match(
      [include(filter: "before", method: "authenticate", halts: [401]), include(filter: "before", method: "load_cart"),
       include(type: :call, target: "CheckoutFindOrCreate", method: "call", line: 8),
       include(type: :async, target: "CheckoutWorker", args_hint: ["checkout.id"], line: 9),
       include(type: :response, status_code: 201, render_method: "render_created", line: 10)]
    )
  end

  it "follows a service into its transaction, and a job past its enqueue" do
    expect(step("CheckoutFindOrCreate#call")[:operations]).to match(
      [include(type: :transaction, receiver: "Checkout", nested: include(include(method: "lock!", effect: "lock")))]
    )
    expect(step("CheckoutWorker#perform")).to include(deferred: true)
  end

  it "marks where max_depth cuts the flow" do
    shallow = assembler.assemble("CheckoutsController#create", max_depth: 0)
    expect(shallow.steps.map { |step| step[:unit] }).not_to include("CheckoutFindOrCreate")
    expect(shallow.steps.first[:operations]).to include(include(method: "call", resolved: false, reason: "max_depth"))
  end

  it "gives the same steps from the extraction alone, with no source on disk" do
    FileUtils.cp_r(Helpers::EXTRACTION, folder)
    alone = described_class.new(extracted_dir: File.join(folder, "codebase_index"))
    expect(alone.assemble("CheckoutsController#create").steps.first).to eq(flow.steps.first)
  end

  context "with units that a program other than codebase_index wrote" do
    let(:assembler) { described_class.new(extracted_dir: folder) }
    let(:flow) { assembler.assemble("RefundsController#create") }

    def write_unit(type, identifier, body, **metadata)
      unit = { type:, identifier:, file_path: "app/#{type}s/#{identifier.downcase}.rb", metadata:,
               source_code: "class #{identifier} < Unseen\n  #{body}\nend\n" }
      write_files({ "#{type}s/#{identifier}.json" => unit.to_json })
    end

    before do
      write_unit("controller", "RefundsController", "def create = [Refund.call(1), Notice.call, Refund.run]",
                 routes: [{ action: "new", verb: "GET", path: "/" }, { action: "create", verb: "POST", path: "/" }])
      write_unit("service", "Refund", "def call = Bank.pay; def run = Bank.pay")
      write_unit("service", "Notice", "def deliver = Bank.pay")
    end

    it "takes the route from a flat list" do
      expect(flow.routes).to eq([{ verb: "POST", path: "/" }])
    end

    it "infers that Service.call runs the instance's call, and infers no other link" do
      links = flow.steps.first[:operations].select { |operation| operation[:step] }
      expect(links).to match([include(target: "Refund", method: "call", step: "Refund#call", inferred: true)])
    end
  end

  it "reads nothing until it is asked for a flow" do
    late = described_class.new(graph: Object.new, root: File.join(folder, "checkout"))
    example_with
    expect(late.assemble("CheckoutsController#show").route).to eq(verb: "GET", path: "/checkouts/:id")
  end
end
