# frozen_string_literal: true

RSpec.describe "rake codebase_index:flow" do
  let(:task) { "codebase_index:flow[CheckoutsController#create]" }
  let(:markdown) do
    CodebaseIndexFlow::App.load(extracted_dir: Helpers::EXTRACTION).flow("CheckoutsController#create").to_markdown
  end

  it "prints Markdown in a Rails app, which it does not boot" do
    root = example_with({ "config/environment.rb" => "abort 'booted'" })
    expect(rake(task, chdir: root)).to have_attributes(out: markdown, err: "", status: 0)
  end

  it "works in a plain Rakefile, with no extraction" do
    root = example_with({ "Rakefile" => 'require "codebase_index_flow/tasks"' }, extraction: false)
    expect(rake("codebase_index:flow[GET /checkouts/7?with=a,b]", chdir: root))
      .to have_attributes(out: include("CheckoutsController#show"), err: "", status: 0)
  end

  it "takes FORMAT and MAX_DEPTH" do
    expect(rake(task, "FORMAT=json", env: { "MAX_DEPTH" => "1" }).json).to include(max_depth: 1)
  end

  it "reads the extraction that CODEBASE_INDEX_OUTPUT names" do
    write_files({ "models/Broken.json" => "{" })
    FileUtils.cp_r("#{Helpers::EXTRACTION}/.", folder)
    expect(rake(task, env: { "CODEBASE_INDEX_OUTPUT" => folder })).to have_attributes(status: 0, err: /Broken.json/)
  end

  {
    %w[codebase_index:flow] => 'Usage: rake "codebase_index:flow[CheckoutsController#create]"',
    %w[codebase_index:flow[A] MAX_DEPTH=-1] => "MAX_DEPTH must be a whole number",
    %w[codebase_index:flow[CheckoutWorker] FORMAT=xml] => 'Unknown format "xml"',
    %w[codebase_index:flow[CheckoutWorker] FORMAT=tree DETAIL=most] => 'Unknown detail "most"',
    %w[codebase_index:flow[A] CODEBASE_INDEX_OUTPUT=nowhere] => "Cannot read the extraction in nowhere"
  }.each do |words, message|
    it "refuses `#{words.join(" ")}` with one message" do
      run = rake(*words)
      expect(run).to have_attributes(status: 2, out: "", err: start_with(message))
      expect(run.err.lines.size).to eq(1)
    end
  end
end
