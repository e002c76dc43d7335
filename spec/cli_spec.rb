# frozen_string_literal: true

require "pty"

RSpec.describe "codebase-index-flow" do
  def on_terminal(env)
    text = +""
    PTY.spawn({ "TERM" => "xterm", "NO_COLOR" => nil, **env }, RbConfig.ruby, Helpers::EXE, "flow", "POST /checkouts",
              chdir: Helpers::EXAMPLE) do |out, _, pid|
      out.each_line { |line| text << line }
    rescue Errno::EIO
      Process.wait(pid)
    end
    text
  end

  it "prints the tree from any folder of the app, with or without quotes" do
    tree = CodebaseIndexFlow::App.load(extracted_dir: Helpers::EXTRACTION).flow("POST /checkouts").to_tree
    expect(cli("flow", "POST", "/checkouts", chdir: File.join(Helpers::EXAMPLE, "app/models")))
      .to have_attributes(out: tree, err: "", status: 0)
  end

  it "passes its options on" do
    flow = cli(*%w[flow CheckoutsController#create --format=JSON --max-depth 0 --no-private --root], Helpers::EXAMPLE,
               chdir: folder).json
    expect(flow).to include(max_depth: 0, generated_at: "2026-02-13T10:30:00Z")
    expect(flow[:steps].first[:operations].filter_map { _1[:reason] }.uniq).to eq(%w[max_depth private])
  end

  it "prints the routes" do
    expect(cli("routes").out).to match(%r{POST +/checkouts +CheckoutsController#create})
    expect(cli("routes", "--format", "json").json.map { |route| route[:verb] }).to eq(%w[POST GET DELETE PATCH PUT])
  end

  it "looks for an extraction under the root, unless it is told not to" do
    root = example_with({ "tmp/codebase_index/models/Broken.json" => "{" })
    expect(cli("routes", "--root", root).err).to start_with("warning: tmp/codebase_index/models/Broken.json: ")
    expect(cli("routes", "--root", root, "--no-extraction").err).to eq("")
  end

  it "still answers beside a broken file, and says so on stderr" do
    root = example_with({ "app/models/cart.rb" => "class Cart < ApplicationRecord\n  def (" }, extraction: false)
    run = cli("flow", "POST /checkouts", "--format", "json", chdir: root)
    expect(run).to have_attributes(status: 0, err: start_with("warning: app/models/cart.rb:2: "))
    expect(run.json[:summary][:statuses]).to include(201)
  end

  {
    [] => "Usage: codebase-index-flow COMMAND", %w[flwo] => "Start with one of: flow, routes",
    %w[flow] => "Usage: codebase-index-flow flow ENTRY_POINT", %w[routes extra] => 'Unexpected "extra"',
    %w[flow A --colour] => "invalid option: --colour", %w[flow A --format] => "missing argument: --format",
    %w[flow A --max-depth deep] => "--max-depth must be a whole number",
    %w[flow CheckoutsController#show --format xml] => "Use one of: tree, markdown",
    %w[flow CheckoutController#show] => "mean CheckoutsController", %w[routes --root nowhere] => "Cannot read nowhere",
    %w[routes --extracted-dir nowhere] => "Cannot read the extraction in nowhere",
    %w[routes --extracted-dir tmp --no-extraction] => "contradict"
  }.each do |words, message|
    it "refuses `#{words.join(" ")}` with one message" do
      run = cli(*words)
      expect(run).to have_attributes(status: 2, out: "", err: include(message))
      expect(run.err).not_to match(/\.rb:\d+:in/)
    end
  end

  it "has --help and --version" do
    expect(cli("--help")).to have_attributes(status: 0, out: include("flow", "routes"))
    expect(cli("help", "flow")).to eq(cli("flow", "--help")).and have_attributes(out: include("--max-depth N"))
    expect(cli("--version")).to have_attributes(status: 0, out: "#{CodebaseIndexFlow::VERSION}\n")
  end

  it "gives the same help whatever options follow" do
    expect([%w[--help --root nowhere], %w[--help --help], %w[help help]].map { cli(*_1) }).to all(eq(cli("--help")))
  end

  it "colours and links only on a terminal, and not with NO_COLOR" do
    expect(on_terminal({})).to include("\e[", "\e]8;")
    expect([on_terminal({ "NO_COLOR" => "1" }), cli("flow", "POST /checkouts").out])
      .to all(include("CheckoutWorker").and(satisfy { |text| !text.include?("\e") }))
  end

  it "ends quietly when its reader has gone" do
    reader, writer = IO.pipe
    reader.close
    errors = File.join(folder, "errors")
    answered = system(RbConfig.ruby, Helpers::EXE, "routes", chdir: Helpers::EXAMPLE, out: writer, err: errors)
    expect([answered, File.read(errors)]).to eq([true, ""])
  end

  it "takes spaces and accents in any locale" do
    root = example_with({ "app/services/café.rb" => "class Café\n  def payé = Cart.create!\nend\n" }, name: "mon été")
    runs = %w[C C.UTF-8].map { |locale| cli("flow", "Café#payé", "--root", root, env: { "LC_ALL" => locale }) }
    expect(runs.uniq).to contain_exactly(have_attributes(status: 0, out: include("Café#payé", "carts")))
  end

  it "starts without RubyGems, Bundler or Rails" do
    run = capture(RbConfig.ruby, "--disable-gems", Helpers::EXE, "flow", "POST /checkouts",
                  env: { "RUBYOPT" => nil, "RUBYLIB" => nil }, chdir: Helpers::EXAMPLE)
    expect(run).to have_attributes(status: 0, err: "", out: include("CheckoutWorker"))
  end
end
