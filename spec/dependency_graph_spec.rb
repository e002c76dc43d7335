# frozen_string_literal: true

RSpec.describe CodebaseIndex::DependencyGraph do
  def load_graph(text) = described_class.load(File.join(write_files({ "graph.json" => text }), "graph.json"))

  it "reads what codebase_index writes" do
    graph = described_class.load(File.join(Helpers::EXTRACTION, "dependency_graph.json"))
    expect(graph.dependencies_of("Customer")).to include("Cart")
    expect(graph.dependents_of("Cart")).to include("Customer", "Checkout")
    expect([graph.dependencies_of("Nothing"), graph.dependents_of("Nothing")]).to eq([[], []])
  end

  it "reads the edges that woods writes, and a file with a byte order mark" do
    graph = load_graph("\uFEFF#{{ edges: { A: [{ target: "B", via: "has_many" }, { target: "B" }, "É"] } }.to_json}")
    expect(graph.dependencies_of("A")).to eq(%w[B É])
  end

  it "finds a shortest path, in the direction of the edges" do
    graph = load_graph({ edges: { A: %w[B C], B: %w[A E], C: %w[D], E: %w[D], D: %w[F] } }.to_json)
    expect(graph.path_between("A", "F")).to eq(%w[A C D F])
    expect(graph.path_between("A", "A")).to eq(%w[A])
    expect(graph.path_between("D", "A")).to be_nil
  end

  it "names a file that is missing, cut short or of another kind" do
    expect { described_class.load("no.json") }.to raise_error(CodebaseIndexFlow::ExtractionError, /no.json: No such/)
    ['{"edges": {"A"', "[]", ""].each do |text|
      expect { load_graph(text) }.to raise_error(CodebaseIndexFlow::ExtractionError, /not a whole dependency graph/)
    end
  end
end
