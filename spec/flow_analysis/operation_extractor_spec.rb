# frozen_string_literal: true

RSpec.describe CodebaseIndex::FlowAnalysis::OperationExtractor do
  let(:parser) { CodebaseIndex::FlowAnalysis::AstParser.new }

  def extract(ast) = described_class.new.extract(ast, context: {})
  def node(type, line, **fields) = CodebaseIndex::FlowAnalysis::AstNode.new(type:, line:, **fields)

  it "lists a method's calls, enqueues and responses in order, with the lines of the whole source" do
    ast = parser.extract_method(<<~RUBY, "create")
      class RefundsController
        def create
          refund = IssueRefund.call(order)
          RefundWorker.perform_async(refund.id)
          render_accepted(refund)
        end
      end
    RUBY
    expect(extract(ast)).to match(
      [include(type: :call, target: "IssueRefund", method: "call", line: 3),
       include(type: :async, target: "RefundWorker", args_hint: ["refund.id"], line: 4),
       include(type: :response, status_code: 202, line: 5)]
    )
  end

  it "nests what a transaction holds, under its receiver" do
    ast = parser.parse("Refund.transaction do\n  order.lock!\n  refund = Refund.create!(order: order)\nend")
    expect(extract(ast)).to match(
      [include(type: :transaction, receiver: "Refund", nested: [include(method: "lock!"), include(method: "create!")])]
    )
  end

  it "reads any node of a tree, even one whose text is not whole Ruby" do
    elsif_node = parser.parse("if a then Mail.ping\nelsif b.c? then head :gone end").children.first.children.last
    expect(extract(elsif_node)).to match([include(type: :conditional, then_ops: [include(status_code: 410, line: 2)])])
  end

  it "reads nodes that were built by hand" do
    save = node(:send, 14, receiver: "order", method_name: "save!")
    guard = node(:unless, 13, children: [node(:send, 13, receiver: "order", method_name: "paid?"), save])
    block = node(:block, 12, children: [node(:send, 12, receiver: "Order", method_name: "transaction"), guard])
    expect(each_operation(extract(node(:def, 11, method_name: "pay", children: [block]))).to_a).to match(
      [include(type: :transaction, receiver: "Order", line: 12),
       include(kind: "unless", condition: "order.paid?", line: 13), include(method: "save!", line: 14)]
    )
  end

  it "finds nothing in noise, or in a method that was not found" do
    expect([extract(parser.parse("name.to_s if name.present?")), extract(nil)]).to eq([[], []])
  end
end
