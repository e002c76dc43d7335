# frozen_string_literal: true

# What is listed here has been released, so it may be added to but not changed.
RSpec.describe "the public API" do
  def pinned(name) = File.read(File.join(__dir__, "fixtures", name), encoding: "UTF-8")

  # Such as ".steps.operations.line Integer", for each value at any depth.
  def shapes(data, path = "")
    case data
    when Hash then data.flat_map { |key, value| shapes(value, "#{path}.#{key}") }.uniq
    when Array then data.flat_map { |item| shapes(item, path) }
    else ["#{path} #{data.class}"]
    end
  end

  it "is these constants, methods and keywords" do
    expect(ruby(File.join(__dir__, "support/list_public_api.rb")).out).to eq(pinned("public_api.txt"))
  end

  it "is these commands and options" do
    commands = cli("--help").out.scan(/^  (\w+) /).flatten
    lines = commands.map { |name| "#{name} #{cli(name, "--help").out.scan(/^ +(?:-\w, )?(--[\w-]+)/).join(" ")}\n" }
    expect(lines.join).to eq(pinned("commands.txt"))
  end

  it "still writes each key of that format, with the same type" do
    written = JSON.parse(cli("flow", "POST /checkouts", "--format", "json").out)
    expect(shapes(JSON.parse(pinned("format_1.json"))) - shapes(written)).to eq([])
  end

  it "still reads and renders a stored document of format 1" do
    stored = JSON.parse(pinned("format_1.json"))
    document = CodebaseIndex::FlowDocument.from_h(stored)
    expect(JSON.parse(document.to_json)).to eq(stored)
    expect([document.to_markdown, document.to_tree]).to all(include("POST /checkouts", "CheckoutWorker", "201"))
  end
end
