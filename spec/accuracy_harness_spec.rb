# frozen_string_literal: true

RSpec.describe "bench/accuracy, on examples/checkout" do
  let(:root) { example_with }
  let(:recording) { File.join(folder, "recording") }

  def script(name) = File.join(Helpers::ROOT, "bench/accuracy", name)
  def score(*options) = ruby(script("score.rb"), root, recording, *options)
  def figures(run) = run.out.scan(/^(\w+) +([\d.]+) [%x]/).to_h.transform_values(&:to_f)

  def record(*requests)
    driver = File.join(__dir__, "support/record_requests.rb")
    run = ruby("-r", script("record.rb"), driver, requests.to_json, chdir: root, env: { "RECORDING" => recording })
    expect(run.status).to eq(0), run.err
  end

  def record_in_two_processes
    record(*[1, 2, 4, 99].map { |id| ["POST", "/checkouts?cart_id=#{id}", "known"] })
    record(%w[GET /checkouts/1 known], %w[GET /checkouts/1 unknown])
  end

  it "gives full marks for what ran, and counts the statuses that no request brought" do
    record_in_two_processes
    run = score("--misses", "statuses_seen")
    exact = %w[methods sites targets lines routes filter_order statuses writes writes_seen enqueues enqueues_seen]
    expect(figures(run)).to include(exact.to_h { |measure| [measure, 100.0] })
    expect(run.out.lines(chomp: true).grep(/never seen/)).to eq(
      ["create claims 400", "create claims 401", "show claims 404"].map { |s| "CheckoutsController##{s}, never seen" }
    )
  end

  it "scores views, reads and outcomes" do
    record(%w[PATCH /receipts/2 known], %w[PATCH /receipts/1 known])
    exact = %w[templates templates_seen reads reads_seen outcomes always_true]
    expect(figures(score)).to include(exact.to_h { |measure| [measure, 100.0] })
    edit(root, "app/controllers/receipts_controller.rb", "render :show", "head :accepted")
    expect(figures(score)).to include("templates" => 0.0, "outcomes" => 50.0)
  end

  it "counts what a flow lacks" do
    record_in_two_processes
    controller = File.join(root, "app/controllers/checkouts_controller.rb")
    File.write(controller, File.read(controller).sub("CheckoutFindOrCreate", "Elsewhere").sub("perform_async", "name"))
    run = score("--misses", "writes")
    expect(run.out).to include("CheckoutsController#create misses insert checkouts")
    expect(figures(run)).to include("enqueues" => 0.0, "methods" => be < 100, "sites" => be < 100, "routes" => 100.0)
  end

  it "says when there is no recording" do
    expect(score).to have_attributes(status: 1, err: include("holds no recording"))
  end
end
