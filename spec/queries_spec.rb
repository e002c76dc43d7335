# frozen_string_literal: true

RSpec.describe "questions about a whole app" do
  let(:controller) { "app/controllers/checkouts_controller.rb" }

  describe "reach" do
    it "gives Ruby what the command prints as JSON" do
      reach = CodebaseIndexFlow::App.load(root: Helpers::EXAMPLE).reach("CheckoutWorker")
      expect(reach[:entries].first)
        .to include(entry_point: "CheckoutsController#create", certain: true, crosses_enqueue: true)
      expect(cli(*%w[reach CheckoutWorker --format json --no-extraction]).json).to eq(reach)
    end

    it "refuses a table that the app lacks" do
      expect(cli("reach", "table:checkout")).to have_attributes(status: 2, out: "", err: /Did you mean checkouts/)
    end
  end

  describe "coverage" do
    it "gives the shares of calls, and names a gem that is not modelled" do
      root = example_with
      File.write(File.join(root, "Gemfile.lock"), "GEM\n  specs:\n    rodauth (2.0.0)\n\nDEPENDENCIES\n  rodauth\n")
      expect(cli("coverage", chdir: root)).to have_attributes(status: 0, err: "", out: /certain.*rodauth/m)
    end
  end

  describe "diff" do
    it "finds no change in a clean tree, with or without an extraction" do
      root = committed(example_with)
      [[], ["--extracted-dir", File.join(root, "tmp/codebase_index")]].each do |words|
        expect(cli("diff", "--exit-code", *words, chdir: root)).to have_attributes(status: 0, out: /\ANo change/)
      end
    end

    it "tells an edit of an app in a subfolder, and leaves the repository as it was" do
      root = example_with
      committed(folder)
      edit(root, controller, "CheckoutWorker.perform_async", "log")
      before = git(folder, "status", "--porcelain")
      expect(cli("diff", chdir: root)).to have_attributes(status: 0, out: /gone: enqueue CheckoutWorker/)
      expect(cli(*%w[diff --exit-code --format markdown], chdir: root)).to have_attributes(status: 1, out: /^- gone/)
      expect(git(folder, "status", "--porcelain")).to eq(before)
    end

    it "refuses a folder outside git, an unknown revision and three revisions" do
      root = example_with
      expect(cli("diff", chdir: root)).to have_attributes(status: 2, err: /Run this in a git clone/)
      expect(cli("diff", "nope", chdir: committed(root))).to have_attributes(status: 2, err: /no revision "nope"/)
      expect(cli(*%w[diff HEAD HEAD HEAD], chdir: root)).to have_attributes(status: 2, err: /one revision, two/)
    end
  end

  describe "audit" do
    it "exits with 1 only when asked, and only with findings" do
      root = example_with(extraction: false)
      expect(cli("audit", "--exit-code", chdir: root)).to have_attributes(status: 0, out: /\A1 finding/)
      edit(root, controller, /^  def show/, "  skip_before_action :authenticate, only: :show\n  def show")
      words = %w[audit --require-filter authenticate]
      expect(cli(*words, chdir: root)).to have_attributes(status: 0, out: /is skipped by .*CheckoutsController#show/m)
      expect(cli(*words, "--exit-code", chdir: root).status).to eq(1)
    end
  end

  describe "flow --all" do
    let(:output) { File.join(folder, "flows") }

    it "writes each flow and an index that links to it, beside the folder's other files" do
      write_files({ "flows/notes.txt" => "mine" })
      expect(cli("flow", "--all", "--output", output)).to have_attributes(status: 0, err: "", out: /Wrote 7 flows/)
      links = File.read(File.join(output, "index.md")).scan(/\]\((.+?)\)/).flatten
      expect(Dir.children(output)).to contain_exactly("index.md", "notes.txt", *links)
      expect(File.read(File.join(output, "CheckoutsController-create.md"), encoding: "UTF-8"))
        .to eq(cli(*%w[flow CheckoutsController#create --format markdown]).out)
    end

    it "keeps apart names that differ only in case, and escapes a route in the index" do
      routes = "Rails.application.routes.draw do\n get '<b>', to: 'checkouts#aB'\n get 'c', to: 'checkouts#ab'\nend"
      root = example_with({ "config/routes.rb" => routes }, extraction: false)
      cli("flow", "--all", "--output", output, "--format", "HTML", chdir: root)
      expect(Dir.children(output).grep(/Controller/).map(&:downcase).uniq.size).to eq(2)
      expect(File.read(File.join(output, "index.html"))).not_to include("<b>")
    end

    it "replaces what it wrote, in any format, and never a file of someone else's" do
      runs = [[], %w[--format mermaid], [], %w[--format html], %w[--format html], %w[--format json], %w[--format json]]
      expect(runs.map { |words| cli("flow", "--all", "--output", output, *words).status }).to all(eq(0))
      %w[index.md CheckoutsController-show.md].each do |name|
        mine = write_files({ name => "# My notes" }, under: File.join(folder, name))
        expect(cli("flow", "--all", "--output", mine)).to have_attributes(status: 2, err: /#{name} was not written/)
        expect(Dir.children(mine).map { File.read(File.join(mine, _1)) }).to eq(["# My notes"])
      end
    end

    it "knows a folder of the first release by its index" do
      name = "CheckoutsController-show.md"
      write_files({ "index.md" => "# The flows of 1 action\n\n| Action |\n| [x](#{name}) |", name => "old" },
                  under: output)
      expect(cli("flow", "--all", "--output", output).status).to eq(0)
      expect(File.read(File.join(output, name))).to start_with("## GET")
    end

    it "changes nothing when it cannot finish" do
      write_files({ "flows/index.md" => "old" })
      expect(cli("flow", "--all", "--output", output, "--detail", "most")).to have_attributes(status: 2)
      expect(Dir.children(output).map { |name| File.read(File.join(output, name)) }).to eq(["old"])
      expect(cli("flow", "--all", "--output", File.join(output, "index.md")).err).to include("Cannot write to")
      expect(cli("flow", "--all").err).to include("--output DIR")
    end
  end
end
