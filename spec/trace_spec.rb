# frozen_string_literal: true

RSpec.describe "trace" do
  let(:app) { CodebaseIndexFlow::App.load(extracted_dir: Helpers::EXTRACTION) }
  let(:target) { "CheckoutsController#destroy" }

  it "gives the same report from Ruby, the command and rake" do
    trace = app.trace(target)
    expect(trace.to_markdown).to include("## Flow Trace: #{target}", "- Exit points: 2 (1 return at line 18")
    expect([cli("trace", target), rake("codebase_index:trace[#{target}]")])
      .to all(have_attributes(out: trace.to_markdown, err: "", status: 0))
    expect(cli("trace", target, "--format", "mermaid").out).to eq(trace.to_mermaid)
    expect(JSON.parse(trace.to_json, symbolize_names: true)).to eq(trace.to_h)
  end

  it "takes a mode, a format and a limit" do
    report = app.trace(target, mode: :data).to_h
    expect(report.keys).to eq(%i[format target mode data_flow summary follow_ups])
    expect(cli("trace", target, "--mode", "DATA", "--format", "json").json).to eq(report)
    expect(rake("codebase_index:trace[#{target}]", "MODE=data", "FORMAT=json").json).to eq(report)
    expect(app.trace("CheckoutsController#create", limit: 1).to_h[:callees]).to match(total: 3, rows: [Hash])
  end

  it "takes a path from the working directory" do
    run = cli("trace", "../workers/checkout_worker.rb:8", chdir: File.join(Helpers::EXAMPLE, "app/models"))
    expect(run.out).to start_with("## Flow Trace: CheckoutWorker#perform")
  end

  it "warns of a file that it could not read in full" do
    root = example_with({ "app/models/broken.rb" => "class Broken\n  def\n" }, extraction: false)
    expect(cli("trace", target, "--root", root)).to have_attributes(status: 0, err: %r{app/models/broken.rb})
  end

  it "raises the error that fits a refusal" do
    expect { app.trace("Checkout#payd?") }.to raise_error(CodebaseIndexFlow::NotFoundError, /paid\?/)
    expect { app.trace("call") }.to raise_error(CodebaseIndexFlow::AmbiguousError, /ApplicationService\.call/)
    expect { app.trace(target, mode: :flow) }.to raise_error(CodebaseIndexFlow::InvalidArgumentError, /control, data/)
  end

  [%w[Nothing], %w[app/models/cart.rb], %w[Checkout#state --mode exception], %w[Checkout#paid? --format html],
   %w[../../README.md:1], []].each do |words|
    it "refuses `trace #{words.join(" ")}` with status 2 and one message" do
      expect(cli("trace", *words)).to have_attributes(status: 2, out: "", err: /\A.+\n\z/)
    end
  end
end
