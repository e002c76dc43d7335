# frozen_string_literal: true

require "rack"

RSpec.describe CodebaseIndex::FlowAnalysis::ResponseCodeMapper do
  {
    "render json: order, status: :created" => 201, "render :new, status: 422" => 422, "render json: order" => 200,
    "head :no_content" => 204, "redirect_to root_path" => 302, "redirect_to cart, status: :see_other" => 303,
    "render_not_found" => 404, "render json: order, status: outcome" => nil, "order.save!" => nil,
    "render json: { status: :gone }" => 200, "Audit.record(head(:ok))" => nil, "head(:ok).to_s" => nil
  }.each do |source, status|
    it "gives #{status.inspect} for `#{source}`" do
      program = CodebaseIndex::FlowAnalysis::AstParser.new.parse(source)
      call = program.children.first
      by_hand = CodebaseIndex::FlowAnalysis::AstNode.new(**call.to_h.except(:children, :line))
      expect([program, call, by_hand].map { |node| described_class.resolve(node) }).to all(eq(status))
    end
  end

  it "knows every status of the installed Rack" do
    statuses = Rack::Utils::SYMBOL_TO_STATUS_CODE
    expect(statuses.to_h { |symbol, _| [symbol, described_class.resolve_status(symbol)] }).to eq(statuses)
  end

  it "knows both names of a status that Rack renamed" do
    names = %i[unprocessable_entity unprocessable_content payload_too_large content_too_large]
    expect(names.map { |name| described_class.resolve_status(name) }).to eq([422, 422, 413, 413])
  end

  it "takes a status however it is written" do
    expect([201, :created, "created", ":created", "201"].map { described_class.resolve_status(_1) }).to all(eq(201))
    expect([nil, :unheard_of, "", "201 or so", 2.5].map { described_class.resolve_status(_1) }).to all(be_nil)
  end
end
