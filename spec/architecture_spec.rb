# frozen_string_literal: true

RSpec.describe "the core's architecture" do
  core = File.join(Helpers::ROOT, "ext/flow_core/src")
  common = %w[document error name workers]
  # The table of stages in the manual is the rule: a stage, and in the last column what it may import.
  table = File.read(File.join(Helpers::ROOT, "docs/architecture.md"), encoding: "UTF-8")[/^## The stages$.*?^## /m]
  stages = table.scan(/^\| `(\w+)` \|.*\|(.*)\|$/).to_h.transform_values { |cell| cell.scan(/\w+/) }
  sources = Dir.glob("**/*.rs", base: core).to_h do |path|
    [path, File.read(File.join(core, path), encoding: "UTF-8").gsub(%r{^\s*//.*}, "")]
  end

  def top_module(path) = path[/\A\w+/]

  # The first name of each path from the crate's root, whether it is reached by `crate::` or by enough `super::`.
  def imports(path, code)
    depth = path.delete_suffix("/mod.rs").count("/") + 1
    code.scan(/(?<!:)\b(?:crate::|(?:super::){#{depth}})(\w+|\*|(?:\{(?:[^{}]|\g<1>)*\}))/).flatten.flat_map do |tree|
      tree.sub(/\A\{(.*)\}\z/m, '\1').gsub(/(\{(?:[^{}]|\g<1>)*\})/, "").split(",").filter_map { _1[/\w+|\*/] }
    end
  end

  it "finds an import however it is written" do
    code = "use crate::{Name, flow::{a, b}, rails}; use super::super::infer::X; use super::near; crate::query::ask();"
    expect(imports("render/tree.rs", code)).to eq(%w[Name flow rails infer query])
  end

  it "has a row for each stage, which imports only from rows above it" do
    expect(sources.keys.map { top_module(_1) }.uniq - common - %w[app lib]).to match_array(stages.keys)
    expect(stages.reject { |stage, allowed| (allowed - stages.keys.take_while { _1 != stage }).empty? }).to eq({})
  end

  it "imports only what the table allows" do
    faults = sources.except("app.rs", "lib.rs").flat_map do |path, code|
      allowed = [top_module(path), *stages[top_module(path)], *common, "Error", "Name", "Result"]
      (imports(path, code).uniq - allowed).map { |name| "#{path} imports #{name}" }
    end
    expect(faults).to eq([])
  end

  { "Prism" => [/\bruby_prism\b/, "syntax"], "files and processes" => [/\b(fs|process)::/, "source"] }
    .each do |what, (pattern, stage)|
      it "leaves #{what} to #{stage}" do
        expect(sources.select { |_, code| code.match?(pattern) }.keys.map { top_module(_1) }.uniq).to eq([stage])
      end
    end

  it "has unsafe code only in the bridge" do
    unsafe = Dir.glob("ext/*/{src,tests}/**/*.rs", base: Helpers::ROOT).select do |path|
      File.binread(File.join(Helpers::ROOT, path)).match?(/\bunsafe\s+(\{|fn|impl|trait|extern)/)
    end
    expect(unsafe.map { |path| path.split("/")[1] }.uniq).to eq(["codebase_index_flow"])
  end

  it "opens each file by saying what it is for" do
    expect(sources.keys.reject { |path| File.read(File.join(core, path), 4) == "//! " }).to eq([])
  end
end
