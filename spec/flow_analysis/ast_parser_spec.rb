# frozen_string_literal: true

RSpec.describe CodebaseIndex::FlowAnalysis::AstParser do
  subject(:parser) { described_class.new }

  def statement(source) = parser.parse(source).children.first

  it "gives a call its receiver and its arguments as written, on the line of its name" do
    expect(statement("Order.open\n  .pay(1, { a: 2 }, note: \"é\", user:, **rest, &:id)")).to have_attributes(
      type: :send, line: 2, receiver: "Order.open", method_name: "pay",
      arguments: ["1", "{ a: 2 }", 'note: "é"', "user:", "**rest", "&:id"]
    )
  end

  it "gives a block its call and then its body" do
    block = statement("Order.transaction(joinable: false) { |a| a.save! }")
    expect(block).to have_attributes(type: :block, arguments: ["a"])
    expect(block.children.map(&:to_source)).to eq(["Order.transaction(joinable: false)", "a.save!"])
  end

  it "keeps the condition and each branch in its place" do
    expect(statement("if a.b? then else c end").children.map { _1&.to_source }).to eq(["a.b?", nil, "c"])
    expect(statement("c unless a").then { [_1.type, *_1.children.map(&:to_source)] }).to eq([:unless, "a", "c"])
  end

  it "parses an empty source, and syntax newer than the running Ruby's" do
    expect(parser.parse("")).to have_attributes(type: :program, children: [])
    expect(statement("def a(*, **) = b(*, **)").children.first.arguments).to eq(%w[* **])
  end

  it "finds a method, preferring the instance's" do
    source = "class A\n  def self.call = 1\n  def call(b) = 2\n  def self.build = 3\nend"
    lines = [:call, "self.call", "build", "self.missing", "missing"].map { parser.extract_method(source, _1)&.line }
    expect(lines).to eq([3, 2, 4, nil, nil])
    expect(parser.extract_method(source, "call")).to have_attributes(type: :def, to_source: "def call(b) = 2")
  end

  it "refuses a syntax error, code nested too deep and a huge source" do
    causes = { "a\ndef b(" => /line 2/, ("[" * 9000) + ("]" * 9000) => /nested/, "a\n" * 600_000 => /bytes/ }
    causes.each do |source, cause|
      expect { parser.parse(source) }.to raise_error(CodebaseIndexFlow::InvalidArgumentError, cause)
    end
  end
end
