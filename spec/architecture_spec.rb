# frozen_string_literal: true

require "open3"
require "set"

RSpec.describe "the core's architecture" do
  core = File.join(Helpers::ROOT, "ext/flow_core/src")
  common = %w[document error name spread workers]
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
    faults = sources.reject { |path, _| path.start_with?("app/", "lib.rs") }.flat_map do |path, code|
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

  it "makes a document's operations only in flow/export" do
    # A literal or a constructor. After `->` the brace opens a function's body.
    making = /(?<!-> |&|impl |for )\bOperation(?: \{|::(?:new|default|from)\b)/
    makers = sources.select { |_, code| code.match?(making) }
    expect(makers.keys.map { _1[%r{\A(flow/export|document)/}, 1] || _1 }.uniq).to match_array(%w[document flow/export])
  end

  it "answers queries from the flow's own types" do
    naming = /\b(Document|Operations?|Step|StepIndex|document_of)\b/
    readers = sources.select { |path, code| path.start_with?("query/", "flow/summary/") && code.match?(naming) }
    expect(readers.keys).to eq([])
  end

  describe "the names of Rails' methods and exceptions" do
    # Rails has methods of these names, but here they are English, a folder or a kind of diagnostic.
    plain_words = %w[and changes config limit model none only or status table without]
    allowed = {
      # These are only shown, as a label or in a message.
      "flow/body/calls.rs" => %w[delegate],
      "flow/export/operations.rs" => %w[respond_to],
      "flow/request.rs" => %w[render],
      "query/audit.rs" => %w[before_action],
      "query/why.rs" => %w[enqueue],
      # These decide something. The list may only get shorter.
      "trace/slice/calls.rs" => %w[attributes find_each presence reload],
      "trace/writes/attributes.rs" => %w[reverse_merge with_defaults],
      "trace/writes/mod.rs" => %w[assign_attributes attributes=]
    }

    before(:context) do
      output, status = Open3.capture2(RbConfig.ruby, File.join(__dir__, "support/list_rails_names.rb"))
      raise "Rails' names could not be listed" unless status.success?

      @rails_names = output.split.to_set
    end

    # In a sentence, which has a capital, a stop or a placeholder, a plain word such as `update` is only English.
    def rails_names_in(code)
      code.gsub(/'\\?"'/, "").scan(/"((?:[^"\\]|\\.)*)"/m).flatten.flat_map do |text|
        words = text.gsub(/\{.*?\}/, " ").scan(/\w+(?:::\w+)*[?!=]?/).select { @rails_names.include?(_1) }
        text.match?(/ /) && text.match?(/[A-Z.{]/) ? words.grep(/_|::|[!=]/) : words
      end
    end

    it "are found alone, in a list and in a sentence" do
      code = %(a == "save"; is_among("push touch", b); "ActiveRecord::Rollback"; "It may update, or deliver_later.")
      expect(rails_names_in(code)).to eq(%w[save touch ActiveRecord::Rollback deliver_later])
    end

    it "stay out of flow, trace and query" do
      readers = sources.select { |path, _| %w[flow trace query].include?(top_module(path)) }
      faults = readers.flat_map do |path, code|
        (rails_names_in(code).uniq - plain_words - allowed.fetch(path, [])).map { |name| "#{path} names #{name}" }
      end
      expect(faults).to eq([])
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
