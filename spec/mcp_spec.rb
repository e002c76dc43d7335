# frozen_string_literal: true

RSpec.describe "codebase-index-flow mcp" do
  let(:root) { committed(example_with(extraction: false)) }
  let(:calls) do
    {
      flow: [{ entry_point: "POST /checkouts" }, "enqueue CheckoutWorker"],
      routes: [{ filter: "delete" }, "DELETE /checkouts/:id CheckoutsController#destroy"],
      trace: [{ target: "CheckoutFindOrCreate#call" }, "checkout_find_or_create.rb"],
      reach: [{ target: "table:checkouts" }, "POST /checkouts"],
      diff: [{}, "No change"],
      why: [{ entry_point: "POST /checkouts", effect: "CheckoutWorker" }, "checkouts_controller.rb"],
      entries: [{ words: "Worker" }, "CheckoutWorker#perform"],
      callers: [{ target: "CheckoutFindOrCreate#call" }, "CheckoutsController#create"],
      report: [{ topic: "access" }, "POST /checkouts"]
    }
  end

  def session(chdir: root)
    Open3.popen3(RbConfig.ruby, Helpers::EXE, "mcp", chdir:) do |input, output, errors, server|
      @pipes = [input, output]
      request("initialize", protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "spec", version: "1" })
      input.puts(JSON.generate(jsonrpc: "2.0", method: "notifications/initialized"))
      yield
      input.close
      expect([output.read, errors.read, server.value.exitstatus]).to eq(["", "", 0])
    end
  end

  def request(method, **params)
    @pipes.first.puts(JSON.generate(jsonrpc: "2.0", id: @id = @id.to_i + 1, method:, params:))
    reply.fetch(:result)
  end

  # A call that is cancelled too late is still answered.
  def reply
    message = JSON.parse(@pipes.last.gets.force_encoding("UTF-8"), symbolize_names: true)
    message[:id] == "gone" ? reply : message
  end

  def call(name, **arguments)
    result = request("tools/call", name:, arguments:)
    "#{"refused: " if result[:isError]}#{result.dig(:content, 0, :text)}"
  end

  it "answers a trace in full after one was cancelled" do
    session do
      params = { name: "trace", arguments: calls[:trace].first }
      @pipes.first.puts(JSON.generate(jsonrpc: "2.0", id: "gone", method: "tools/call", params:),
                        JSON.generate(jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: "gone" }))
      expect(call(:trace, **calls[:trace].first)).to include(calls[:trace].last)
    end
  end

  it "lists read-only tools, and answers each within its budget" do
    session do
      tools = request("tools/list")[:tools]
      expect(tools.to_h { |tool| [tool[:name].to_sym, tool.dig(:annotations, :readOnlyHint)] })
        .to eq(calls.transform_values { true })
      calls.each do |name, (arguments, words)|
        expect(call(name, **arguments)).to include(words)
        expect(call(name, **arguments, budget: 20).size).to be <= 70
      end
    end
  end

  it "sees an edit, a new file and a mended config file in the next answer" do
    session do
      expect(call(:reach, target: "Audit")).to start_with("refused: The app has no class Audit")
      write_files({ "app/models/audit.rb" => "class Audit < ApplicationRecord; end" }, under: root)
      expect(call(:reach, target: "Audit")).to start_with("No entry point")
      edit(root, "app/controllers/checkouts_controller.rb", "CheckoutWorker.perform_async", "Audit.create!")
      expect(call(:diff)).to include("new: insert audits")
      write_files({ ".codebase_index_flow.yml" => "paths: [" }, under: root)
      expect(call(:routes)).to start_with("refused: ")
      write_files({ ".codebase_index_flow.yml" => "paths: []" }, under: root)
      expect(call(:routes)).to include("POST /checkouts")
    end
  end

  it "gives a trace its warnings, and the limit that it is asked for" do
    write_files({ "app/models/broken.rb" => "def (" }, under: root)
    session do
      expect(call(:trace, target: "CheckoutFindOrCreate#call", limit: 0))
        .to include("Warning: ", "app/models/broken.rb:1", "a limit of")
    end
  end

  it "refuses with a tool error that says what to try" do
    session do
      expect(call(:flow, entry_point: "CheckoutsController#craete")).to match(/\Arefused: .*Did you mean/)
      expect(call(:flow, entry: "POST /checkouts")).to match(/\Arefused: .*entry_point/)
      expect(call(:diff, revision: "nope")).to match(/\Arefused: .*Name a branch/)
    end
    session(chdir: Dir.mktmpdir(nil, folder)) { expect(call(:routes)).to match(/\Arefused: .*--root/) }
  end

  it "answers malformed JSON with a parse error, and takes null for an argument that is left out" do
    session do
      @pipes.first.puts("{ not json")
      expect(reply.dig(:error, :code)).to eq(-32_700)
      expect(call(:flow, entry_point: "POST /checkouts", expand: nil)).to include("enqueue CheckoutWorker")
      expect(call(:routes, budget: 0)).not_to be_empty
    end
  end

  it "serves the official client", :official_client do
    run = capture(ENV.fetch("MCP_PYTHON"), File.join(__dir__, "support/mcp_client.py"),
                  JSON.generate(calls.transform_values(&:first)), RbConfig.ruby, Helpers::EXE, "mcp", "--root", root)
    expect(run).to have_attributes(status: 0, err: "")
    expect(run.json).to match(calls.transform_values { |_, words| include(words) })
  end
end
