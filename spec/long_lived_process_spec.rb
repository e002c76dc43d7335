# frozen_string_literal: true

require "objspace"

RSpec.describe "in a long-lived Ruby process" do
  let(:app) { CodebaseIndexFlow::App.load(root: Helpers::EXAMPLE) }
  let(:entry_points) { ["POST /checkouts", "DELETE /checkouts/1", "CheckoutWorker", "Checkout#paid?"] }

  def answers(app, order = entry_points) = order.to_h { |entry| [entry, app.flow(entry).steps] }

  # Runs a script that has `load_app`, and ends it if it hangs.
  def script(code, root: Helpers::EXAMPLE, env: {})
    ruby("-rcodebase_index_flow", "-rtimeout", "-e", <<~RUBY, env:)
      Thread.new { sleep 120; exit! 3 }
      def load_app = CodebaseIndexFlow::App.load(root: #{root.inspect})
      #{code}
    RUBY
  end

  # Loads until it is interrupted, which is nearly always inside the extension.
  def interrupted_by(code)
    script("#{code}; puts load_app.routes.size").then { |run| [run.out, run.err, run.status] }
  end

  it "gives threads that share an app the same answers, in any order of questions" do
    expected = answers(CodebaseIndexFlow::App.load(root: Helpers::EXAMPLE))
    shared = app
    threads = entry_points.permutation.map { |order| Thread.new { answers(shared, order) } }
    expect(threads.map(&:value)).to all(eq(expected))
  end

  it "gives the same bytes with any number of worker threads" do
    runs = %w[1 2 7].map { |count| script("puts load_app.flows.map(&:to_json)", env: { "RAYON_NUM_THREADS" => count }) }
    expect(runs.uniq).to contain_exactly(have_attributes(status: 0, out: include("CheckoutWorker")))
  end

  it "reads deeply nested code from inside a Fiber" do
    source = "class Deep\n  def call\n#{"if a\n" * 150}Cart.create!\n#{"end\n" * 152}"
    root = example_with({ "app/services/deep.rb" => source })
    steps = Fiber.new { CodebaseIndexFlow::App.load(root:).flow("Deep#call").steps }.resume
    expect(each_operation(steps.first[:operations]).to_a.last).to include(method: "create!", line: 153)
  end

  it "works in a child that is forked while other threads are at work" do
    run = script(<<~RUBY)
      app = load_app
      Thread.new { loop { load_app.flows } }
      children = Array.new(10) do
        sleep 0.005
        fork do
          Thread.new { sleep 60; exit! 3 }
          exit!(app.flow("POST /checkouts") == load_app.flow("POST /checkouts"))
        end
      end
      p children.map { |pid| Process.wait2(pid).last.exitstatus }.uniq
    RUBY
    expect(run).to have_attributes(out: "[0]\n", err: "", status: 0)
  end

  it "survives GC.stress and compaction" do
    run = script(<<~RUBY)
      ask = lambda do |app|
        ast = CodebaseIndex::FlowAnalysis::AstParser.new.parse("head :ok")
        flow = app.flow("GET /checkouts/1")
        [app.routes, flow.summary, flow.to_tree, ast.children.first.to_source, (app.flow("None") rescue $!.class)]
      end
      expected = ask.call(app = load_app)
      GC.compact if GC.respond_to?(:compact)
      GC.stress = true
      same = ask.call(app) == expected
      GC.stress = false
      p same
    RUBY
    expect(run).to have_attributes(out: "true\n", err: "", status: 0)
  end

  it "can be stopped by Timeout or Ctrl-C, and used afterwards" do
    expect(interrupted_by("(Timeout.timeout(0.05) { loop { load_app } } rescue puts $!.class)"))
      .to eq(["Timeout::Error\n5\n", "", 0])
    expect(interrupted_by(<<~RUBY.chomp)).to eq(["Interrupt\n5\n", "", 0])
      trap("INT", "DEFAULT")
      Thread.new { sleep 0.05; Process.kill("INT", $$) }
      begin; loop { load_app }; rescue Interrupt; puts $!.class; end
    RUBY
  end

  it "can be stopped in a trace, which the same app then answers in full" do
    expect(interrupted_by(<<~RUBY.chomp)).to eq(["Timeout::Error\ntrue\n5\n", "", 0])
      app = load_app
      begin; Timeout.timeout(0.05) { loop { app.trace("StandardError") } }; rescue Timeout::Error; puts $!.class; end
      puts app.trace("StandardError").to_h == load_app.trace("StandardError").to_h
    RUBY
  end

  it "goes on through signals that raise nothing" do
    expect(interrupted_by(<<~RUBY.chomp)).to eq(["5\n", "", 0])
      trap("USR1") {}
      Thread.new { loop { Process.kill("USR1", $$); sleep 0.001 } }
      20.times { load_app.flows }
    RUBY
  end

  it "tells the garbage collector how much it holds" do
    source_bytes = Dir.glob("#{Helpers::EXAMPLE}/app/**/*.rb").sum { |path| File.size(path) }
    expect(ObjectSpace.memsize_of(app.instance_variable_get(:@native))).to be > source_bytes
  end

  it "does not grow from load to load", if: File.exist?("/proc/self/statm") do
    run = script(<<~RUBY)
      pages = Array.new(4) do
        25.times { 10.times { load_app.flow("POST /checkouts").to_json }; GC.start }
        File.read("/proc/self/statm").split[1].to_i
      end
      p pages
    RUBY
    expect(run.json.last).to be < run.json.first * 1.2
  end
end
